"""What the Godot addon draws."""
import subprocess

import pytest

from harness import ROOT
from operating_harness import logged, serve_game

# Headless, Godot keeps no buffers to read back, so this counts the instances of each batch.
COUNT = """extends SceneTree
func _initialize():
    var client = TumbleClient.new()
    client.address = OS.get_cmdline_user_args()[0]
    root.add_child(client)
    await client.joined
    await create_timer(2).timeout
    await process_frame
    var drawn = 0
    var kinds = {}
    for node in client.view.get_children():
        if "multimesh" in node:
            drawn += node.multimesh.instance_count
            kinds[node.get_class()] = true
    var parts = 0
    var waiting = [client.workspace]
    for instance in waiting:
        waiting.append_array(instance.get_children())
        parts += int(instance.is_a("Part") and instance.get_property("transparency") < 1)
    var figure = client.view.node_of(client.character)
    print(kinds.keys(), " ", drawn == parts and parts > 5, " ", figure.get_child_count() > 0)
    quit()
"""


@pytest.mark.parametrize("world, kind", [("course/course.json", "3D"), ("examples/level_2d.json", "2D")])
def test_every_visible_part_is_in_a_batch_and_the_player_has_a_figure(serve, tmp_path, godot, world, kind):
    server = serve("--world", ROOT / "configs" / world, "--data", tmp_path / "data.db")
    (tmp_path / "game/count.gd").write_text(COUNT)
    done = subprocess.run([*godot, "--script", "count.gd", "--", server.game], capture_output=True, text=True,
                          timeout=90)
    assert (done.stdout.splitlines()[-1], done.stderr) == (f'["MultiMeshInstance{kind}"] true true', "")


SESSION = """extends SceneTree
func _initialize():
    var client = TumbleClient.new()
    client.address = OS.get_cmdline_user_args()[0]
    root.add_child(client)
    await client.joined
    print(await client.find("News").received)
    if not client.character: await client.character_added
    var holder = Node.new()
    root.add_child(holder)
    client.reparent(holder)
    paused = true
    var echo = client.find("Echo")
    print((await echo.invoke(["a b".split(" "), PackedByteArray([0, 255]), Vector3i(1, 2, 3)])).values)
    print((await echo.invoke([holder])).error != "")
    client.find("News").send(["bye"])
    client.leave()
    quit()
"""


def test_it_hears_the_first_message_plays_on_when_moved_or_paused_and_sends_the_last(serve, tmp_path, godot):
    remotes = [{"class": "RemoteEvent", "name": "News"}, {"class": "RemoteFunction", "name": "Echo"}]
    server = serve_game(serve, tmp_path, objects=remotes, lua="""local news = workspace:find("News")
        Players.playerAdded:connect(function(player) news:send(player, "welcome") end)
        news.received:connect(function(_, text) print("heard " .. text) end)
        workspace:find("Echo"):handle(function(_, ...) return ... end)""")
    (tmp_path / "game/session.gd").write_text(SESSION)
    done = subprocess.run([*godot, "--script", "session.gd", "--", server.game], capture_output=True, text=True,
                          timeout=90)
    assert done.stdout.splitlines()[-3:] == ['["welcome"]', '[["a", "b"], [0, 255], (1.0, 2.0, 3.0)]', "true"]
    assert "ERROR" not in done.stderr
    logged(server, "heard bye")


VISIT = """extends SceneTree
func _initialize():
    var client = TumbleClient.new()
    client.address = OS.get_cmdline_user_args()[0]
    client.profile = OS.get_cmdline_user_args()[1]
    root.add_child(client)
    await client.joined
    print((await client.find("Visit").invoke()).values)
    client.leave()
    quit()
"""


def test_a_guest_keeps_their_data_from_run_to_run(serve, tmp_path, godot):
    server = serve_game(serve, tmp_path, "--guests", "--data", tmp_path / "data.db",
                        objects=[{"class": "RemoteFunction", "name": "Visit"}], lua="""
        workspace:find("Visit"):handle(function(p) p.data.n = (p.data.n or 0) + 1 return p.data.n end)""")
    (tmp_path / "game/visit.gd").write_text(VISIT)
    printed = [subprocess.check_output([*godot, "--script", "visit.gd", "--", server.game, profile], text=True,
                                       timeout=90).split()[-1] for profile in "aab"]
    assert printed == ["[1]", "[2]", "[1]"]
