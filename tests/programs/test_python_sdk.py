"""sdk/python, and the bindings that are generated from the header."""
import re
import subprocess
import sys

import pytest

from harness import BUILD, ROOT, loose, part
from install_harness import needs_a_plain_library
from operating_harness import logged, serve_game
from scene_harness import obj, tub
from test_network import run

ENVIRONMENT = {"PYTHONPATH": str(ROOT / "sdk/python"), "LD_LIBRARY_PATH": str(BUILD / "client"),
               "PYTHONDONTWRITEBYTECODE": "1"}
ECHO = {"class": "RemoteEvent", "name": "Chat"}


def python(source, *words):
    done = run(sys.executable, "-c", source, *words, **ENVIRONMENT)
    assert done.returncode == 0 and not done.stderr, done.stderr


def with_client(server, source):
    python(f"""import sys, pytest
from tumble_client import *
client = Client(sys.argv[1], predict=True)
client.wait_until(lambda: client.own and client.own.grounded, 50)
{source}""", server.game)


@pytest.mark.parametrize("language, path", [("python", "sdk/python/tumble_client/abi.py"),
                                            ("csharp", "sdk/csharp/Runtime/Native.cs")])
def test_the_bindings_are_those_of_the_header(language, path):
    generated = subprocess.check_output([ROOT / "tools/client_bindings.py", language], text=True)
    assert (ROOT / path).read_text() == generated


def test_the_package_uses_every_function_and_godots_generator_knows_them():
    names = set(re.findall(r"tumble_\w+(?=\()", (ROOT / "client/tumble_client.h").read_text())) - {"tumble_version"}
    own = "".join(path.read_text() for path in (ROOT / "sdk/python/tumble_client").glob("*.py") if path.stem != "abi")
    godot = subprocess.check_output([ROOT / "tools/godot_bindings.py"], text=True)
    godot += (ROOT / "tools/godot_bindings.py").read_text()
    assert {name for name in names if not re.search(rf"\b{name}\b", own) or f'"{name}"' not in godot} == set()


@needs_a_plain_library
def test_the_hundred_bots_of_the_manual_walk_and_talk(serve, tmp_path):
    source = """local count = 0
        workspace:find("Chat").received:connect(function(player, text, at)
            count = count + (text == "I am at" and at.y > 0 and 1 or 0)
            if count == 100 then print("all have spoken") end
        end)"""
    server = serve_game(serve, tmp_path, "--max-players", "100", lua=source, objects=[ECHO])
    python(re.search(r"```python\n(.*?)```", (ROOT / "docs/guides/python.md").read_text(), re.S)[1], server.game)
    logged(server, "all have spoken")


@needs_a_plain_library
def test_every_kind_of_value_comes_back_and_what_cannot_be_sent_is_refused(serve, tmp_path):
    server = serve_game(serve, tmp_path, objects=[{"class": "RemoteFunction", "name": "Echo"}],
                        lua="workspace:find('Echo'):handle(function(_, ...) return ... end)")
    with_client(server, r"""
echo = client["Echo"]
sent = (None, True, -2 ** 63, 0.1, "a\0é", b"\xff", Vector3(1, 2, 3), Pose(Vector3(4, 5, 6)), Color(0x123456), echo,
        [1, [2]], {"k": {3: "v"}})
assert echo.call(*sent).result() == sent and echo.call().result() is None
circle = []
circle.append(circle)
for value, error in (2 ** 63, OverflowError), (object(), TypeError), (circle, ValueError), ("x" * 5000, CallError):
    pytest.raises(error, echo.call, value)
pending = echo.call(1)
client.close()
pytest.raises(CallError, pending.result)
pytest.raises(CloseError, lambda: echo.name)""")


@needs_a_plain_library
def test_it_reads_the_tree_casts_and_has_parts_of_its_own(serve, tmp_path):
    (tmp_path / "tub.obj").write_text(obj(tub()))
    shape = {**part("Tub", [8, 4, 8], [40, 2, 0], tags=["wet"], attributes={"litres": 5}), "class": "MeshPart",
             "collisionMesh": "tub.obj", "collisionFidelity": "mesh"}
    server = serve_game(serve, tmp_path, objects=[shape, loose("Crate", [2, 2, 2], [20, 1, 0])],
                        lua="Players.playerAdded:connect(function(p) p.character.rigged = true end)")
    with_client(server, """
tub, crate = client["Tub"], client["Crate"]
assert (tub.path, tub.parent, tub["tags"], tub.attributes) == ("Tub", client.workspace, ["wet"], {"litres": 5})
assert tub.properties["size"] == (8, 4, 8) and tub in client.workspace.children and tub in list(client.instances())
pytest.raises(KeyError, lambda: tub["sise"])
assert client.players == [client.player] and client.poses()[tub].position == (40, 2, 0)
assert len(client.wait_until(tub.get_mesh, 50).triangles) == 60
assert client.raycast((40, 9, 0), (0, -20, 0)).position.y == pytest.approx(0.5)
ball = Query(Pose(Vector3(20, 9, 0)), radius=1)
assert client.cast(ball, (0, -20, 0)).instance == crate
assert client.cast(Query(ball.pose, still=True), (0, -20, 0)).instance == client["Floor"]
ball.pose, ball.ignore = Pose(Vector3(20, 0.5, 0)), [client["Floor"]]
assert client.overlap(ball) == [crate]
own = client.add_part()
assert own.set_property("size", Vector3(2, 2, 2)) and own.set_pose(Pose(Vector3(0, 50, 0)))
assert client.raycast((0, 60, 0), (0, -20, 0)).instance == own and own.remove() and not tub.remove()
assert "Head" in [limb.name for limb in client.character.limbs] and client.character.tracks
client.set_key("w")
client.wait_until(lambda: client.character.position.z < -3, 50)
assert [action.value for action in client.actions if action.name == "forward"] == [1]""")


@needs_a_plain_library
def test_a_push_from_a_script_is_listed_as_a_correction(serve, tmp_path):
    server = serve_game(serve, tmp_path, objects=[ECHO], lua="""workspace:find("Chat").received:connect(function(player)
        player.character:applyImpulse(Vector3.new(40, 0, 0)) end)""")
    with_client(server, """
client.wait_until(lambda: client.own.predicted, 50)
client["Chat"].send()
newest = client.wait_until(lambda: client.corrections, 50)[0]
assert (newest.instance, newest.other) == (client.character, None) and newest.distance > 0 and newest.position.x > 0""")


@needs_a_plain_library
def test_it_follows_a_transfer_and_raises_why_it_cannot_join(serve, tmp_path):
    (second := tmp_path / "second").mkdir()
    there = serve_game(serve, second, objects=[ECHO])
    here = serve_game(serve, tmp_path, objects=[{**ECHO, "name": "Go"}],
                      lua=f"workspace:find('Go').received:connect(function(p) p:sendTo('{there.game}') end)")
    with_client(here, """
go = client["Go"]
go.send()
client.wait_until(lambda: client.workspace.find("Chat"), 50)
assert not go.exists
assert pytest.raises(CloseError, Client("nowhere").wait_until, bool).value.reason == CloseReason.UNUSABLE""")


@needs_a_plain_library
def test_the_first_and_last_messages_are_heard_and_a_failing_handler_stops_nothing(serve, tmp_path):
    server = serve_game(serve, tmp_path, objects=[ECHO], lua="""local chat = workspace:find("Chat")
        Players.playerAdded:connect(function(player) chat:send(player, "welcome") end)
        chat.received:connect(function(_, text) print("heard " .. text) end)""")
    python("""import asyncio, sys, pytest, tumble_client
async def main():
    asyncio.get_running_loop().set_exception_handler(lambda *_: None)
    async with await tumble_client.connect(f" {sys.argv[1]}\\n") as client:
        heard = []
        @client.received.connect
        async def hear(remote, values):
            heard.extend(values)
        client.received.connect(lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            await client.until(lambda: False, 50)
        tick = client.tick
        await client.until(lambda: client.tick > tick and "Chat" in client, 50)
        client["Chat"].send(f"bye after {heard[0]}")
asyncio.run(main())""", server.game)
    logged(server, "heard bye after welcome")
