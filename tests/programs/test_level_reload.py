"""Edits to the world file, applied to a running server and to a save."""
import copy
import json
import random
import shutil

import pytest

from harness import ROOT, TUMBLE, floor, joint, loose, part
from operating_harness import ctl, logged, lua
from scene_harness import box, obj, png, tub
from test_network import WEB, run, until
from web_harness import node

TOP = "workspace:raycast(Vector3.new(0, 50, 0), Vector3.new(0, -99, 0)).position.y"


class Game:
    def __init__(self, serve, folder, objects, *flags, **workspace):
        self.serve, self.folder, self.flags = serve, folder, flags
        self.write(objects, **workspace)
        self.start()

    def write(self, objects, name="world.json", **workspace):
        (self.folder / name).write_text(json.dumps({"version": 1, "workspace": workspace, "objects": objects}))

    def start(self):
        self.server = self.serve(
            "--world",
            self.folder / "world.json",
            "--admin-token-file",
            self.folder / "token",
            "--record",
            self.folder / "a.rec",
            *self.flags,
        )
        self.server.token_file = self.folder / "token"

    def stop(self):
        self.server.process.terminate()
        self.server.process.wait()
        replay = run(TUMBLE, "replay", self.folder / "a.rec", "--quiet")
        assert replay.returncode == 0, replay.stderr

    def reload(self, objects=None, **workspace):
        if objects is not None:
            self.write(objects, **workspace)
        done = ctl(self.server, "reload")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def ask(self, source):
        return lua(self.server, f"local function W(path) return workspace:find(path) end {source}")

    def numbers(self, source):
        return [float(word) for word in self.ask(source).split()]

    def names(self):
        return self.ask(
            "local all = {} for _, each in ipairs(workspace:getDescendants()) do all[#all + 1] = each.name end "
            "table.sort(all) return table.concat(all, ' ')"
        ).split()


def block(name, x, **more):
    return part(name, [2, 2, 2], [x, 1, 20], **more)


def test_the_file_adds_changes_and_removes_and_what_scripts_made_stays(serve, tmp_path):
    room = {"class": "Model", "name": "Room", "children": [block("Wall", 9)]}
    game = Game(
        serve,
        tmp_path,
        [floor(), room, block("A", 0, color="#ff0000", attributes={"old": 1, "kept": 1}), block("Gone", 4)],
    )
    game.ask(
        """a = W("A") a.transparency = 0.5 a:setAttribute("kept", 2) W("Gone"):destroy()
        W("Room"):add("Part", { name = "Built" }) workspace:add("Folder", { name = "Own" })"""
    )
    assert "no file has changed" in game.reload()
    hello = {"class": "Script", "name": "Hello", "source": "print('hello', workspace:find('New').position.x)"}
    after = [floor(), block("A", 30, attributes={"new": "x", "kept": 1}), block("Gone", 4), block("New", 7), hello]
    assert "world.json" in game.reload(after, gravity=50)
    assert game.names() == ["A", "Built", "Floor", "Hello", "New", "Own"]
    assert (
        game.ask(
            """return a == W("A"), a.position.x, a.color == Instance.new("Part").color, a.transparency,
        a:getAttribute("old"), a:getAttribute("new"), a:getAttribute("kept"), workspace.gravity.y"""
        ).split()
        == ["true", "30.0", "true", "0.5", "nil", "x", "2", "-50.0"]
    )
    logged(game.server, r"hello\W+t?7")
    logged(game.server, "2 added, 2 changed, 2 removed")
    game.reload([block("Gone", 5), {**block("New", 7), "class": "Seat"}])
    assert game.names() == ["Built", "Gone", "New", "Own"]
    logged(game.server, "New was a Part and is now a Seat")
    game.stop()


@pytest.mark.parametrize(
    "spoil, words",
    [
        (lambda game: game.write([block("B", 0), {"class": "Prat"}]), "Prat"),
        (lambda game: game.write([block("B", 0)], units="meters"), "units"),
        (lambda game: (game.folder / "world.json").write_text('{"objects": ['), "world.json:1"),
        (lambda game: (game.folder / "m.obj").write_text("v 1 2"), "m.obj:1"),
        (lambda game: game.write([block("B", 0), {"class": "Script", "source": "if"}]), "Script"),
    ],
)
def test_a_file_with_an_error_changes_nothing(serve, tmp_path, spoil, words):
    (tmp_path / "m.obj").write_text(obj(box()))
    game = Game(
        serve, tmp_path, [{"class": "MeshPart", "name": "A", "collisionMesh": "m.obj", "collisionFidelity": "hull"}]
    )
    spoil(game)
    done = ctl(game.server, "reload")
    assert done.returncode == 1 and words in done.stderr and game.names() == ["A"]


def test_includes_meshes_and_pictures_reload_by_themselves_and_reach_a_client(serve, tmp_path):
    shape = {
        "class": "MeshPart",
        "name": "M",
        "size": [8, 4, 8],
        "position": [0, 2, 0],
        "collisionMesh": "m.obj",
        "collisionFidelity": "decomposed",
    }
    ground = {"class": "Terrain", "name": "T", "size": [9, 10, 9], "position": [50, 0, 0], "heightMap": "h.png"}
    (tmp_path / "m.obj").write_text(obj(box()))
    (tmp_path / "h.png").write_bytes(png([[0]]))
    (tmp_path / "inner.json").write_text(json.dumps({"version": 1, "objects": [shape]}))
    game = Game(serve, tmp_path, [{"class": "Include", "file": "inner.json"}, ground], "--reload", *WEB)
    node(
        """const client = await connect(site, { spectator: true }), fs = await import("node:fs");
        const top = () => client.raycast([0, 50, 0], [0, -99, 0])?.position[1];
        await until(() => client.workspace?.find("Include/M")?.getMesh() && Math.abs(top() - 4) < 0.01);
        fs.writeFileSync(path, text);
        await until(() => Math.abs(top() - 0.5) < 0.01);""",
        site=game.server.site,
        path=str(tmp_path / "m.obj"),
        text=obj(tub()),
    )
    assert game.numbers(f"return {TOP}") == pytest.approx([0.5], abs=0.01)
    (tmp_path / "h.png").write_bytes(png([[255]]))
    until(lambda: game.ask("return W('T'):getHeight(50, 0)") == "10.0")
    game.write([{"class": "Include", "name": "Later", "file": "missing.json"}], "inner.json")
    logged(game.server, "old level goes on.*missing.json")
    game.write([block("B", 0)], "missing.json")
    until(lambda: game.names() == ["B", "Include", "Later", "T"])
    game.stop()


def test_one_more_namesake_does_not_shift_what_the_game_did_to_the_others(serve, tmp_path):
    game = Game(serve, tmp_path, [block("Coin", x) for x in (0, 4, 8)])
    game.ask("W('Coin#3'):setAttribute('gold', true) W('Coin#2'):destroy()")
    game.reload([block("Coin", x) for x in (-4, 0, 4, 8)])
    assert sorted(
        game.ask(
            "for _, c in ipairs(workspace:getChildren()) do print(c.position.x, c:getAttribute('gold')) end"
        ).splitlines()
    ) == ["-4.0\tnil", "0.0\tnil", "8.0\ttrue"]


def door_at(x):
    return [
        part("Post", [1, 6, 1], [x, 9, 0]),
        loose("Door", [4, 6, 0.5], [x + 3, 9, 0]),
        loose("Knob", [1, 1, 1], [x + 4, 9, 1]),
        joint("Hinge", "Post", "Door", pivot1=[-3, 0, 0], servoEnabled=True, targetAngle=90),
        joint("Weld", "Door", "Knob"),
    ]


def test_joined_parts_move_together_and_their_joints_keep_their_zero(serve, tmp_path):
    game = Game(serve, tmp_path, door_at(0))

    def knob_is_at(x):
        return game.numbers("local at = W('Knob').position return at.x, at.z") == pytest.approx([x + 1, -4], abs=0.02)

    until(lambda: knob_is_at(0))
    game.reload(door_at(40))
    until(lambda: knob_is_at(40))
    assert game.numbers("return W('Hinge_Door').currentAngle") == pytest.approx([90], abs=1)
    game.stop()


def test_on_resume_edits_are_applied_to_what_the_game_has_not_changed(serve, tmp_path):
    def crate(name, x):
        return loose(name, [2, 2, 2], [x, 1.05, 0])

    before = [
        floor(),
        block("A", 0),
        block("Old", 4),
        block("Chest", 8),
        block("Taken", 12),
        crate("Still", 0),
        crate("Pushed", 9),
    ]
    game = Game(serve, tmp_path, before, "--save", tmp_path / "save.json")
    game.ask(
        """W("A").friction = 1 W("Chest"):setAttribute("gold", 5) W("Taken"):destroy()
        W("Pushed").position = Vector3.new(-9, 1, 0) workspace:add("Folder", { name = "Built" }) task.wait(0.2)"""
    )
    game.stop()
    after = [
        floor(),
        block("A", 30, friction=0.5, restitution=0.25),
        block("Taken", 13),
        block("New", 16),
        crate("Still", 50),
        crate("Pushed", 60),
        {"class": "Script", "name": "S", "source": "print('sees', workspace:find('A').position.x)"},
    ]
    game.write(after)
    for _ in range(2):
        game.start()
        assert game.names() == ["A", "Built", "Chest", "Floor", "New", "Pushed", "S", "Still"]
        assert game.numbers(
            "return W('A').position.x, W('A').friction, W('A').restitution, W('Still').position.x, "
            "W('Pushed').position.x"
        ) == pytest.approx([30, 1, 0.25, 50, -9], abs=0.01)
        logged(game.server, r"sees\W+t?30")
        game.stop()
    assert "reloaded" not in game.server.log.read_text()
    game.write([{"class": "Prat"}])
    game.start()
    assert "A" in game.names() and "the level is as it was saved" in game.server.log.read_text()


def test_a_save_without_a_level_opens_whole_and_takes_later_edits(serve, tmp_path):
    game = Game(serve, tmp_path, [block("A", 0), block("Taken", 4)], "--save", save := tmp_path / "save.json")
    game.ask("W('Taken'):destroy()")
    game.stop()
    text = json.loads(save.read_text())
    del text["save"]["level"]
    save.write_text(json.dumps(text))
    game.start()
    assert game.names() == ["A"]
    game.reload([block("A", 7), block("Taken", 4)])
    assert game.names() == ["A"] and game.ask("return W('A').position.x") == "7.0"
    game.stop()


DESCRIBE = """local function describe(p)
        local lines = {}
        for i, child in ipairs(p:getChildren()) do lines[i] = describe(child) end
        table.sort(lines)
        local own = p == workspace and {} or { p.className, p.name, p.color, p.size, p.position, p.mass,
            p.density, p.shape, table.concat(p.tags), p:getAttribute("x") or 0, p:getAttribute("y") or 0, p.canCollide }
        for i, value in ipairs(own) do own[i] = tostring(value) end
        return table.concat(own, " ") .. "(" .. table.concat(lines) .. ")"
    end for line in describe(workspace):gmatch("[^(]+") do print(line) end"""


def test_after_random_edits_an_untouched_world_is_as_a_fresh_one(serve, tmp_path):
    rng, objects = random.Random(5), []
    choices = {
        "color": ["#ff0000", "#00ff00"],
        "size": [[1, 2, 3], [4, 4, 4]],
        "position": [[1, 2, 3], [9, 9, 9]],
        "mass": [3, 4],
        "density": [2, 5],
        "tags": [["a"], ["b", "c"]],
        "attributes": [{"x": 1}, {"x": 2, "y": "z"}],
        "canCollide": [False],
        "shape": ["sphere"],
        "name": list("ABC"),
        "class": ["Seat", "Part"],
    }

    def edit(siblings, depth=0):
        chosen, deed = rng.choice(siblings or [None]), rng.random()
        if not chosen or deed < 0.2:
            siblings.insert(rng.randint(0, len(siblings)), {"class": "Part", "name": rng.choice("ABC"), "children": []})
        elif deed < 0.26:
            siblings.remove(chosen)
        elif deed < 0.55 and depth < 3:
            edit(chosen["children"], depth + 1)
        elif (key := rng.choice(list(choices))) in chosen and key not in ("name", "class") and rng.random() < 0.5:
            del chosen[key]
        else:
            chosen[key] = copy.deepcopy(rng.choice(choices[key]))

    game = Game(serve, tmp_path, objects)
    for _ in range(25):
        for _ in range(12):
            edit(objects)
        game.reload(objects)
    (fresh := tmp_path / "fresh").mkdir()
    assert game.ask(DESCRIBE) == Game(serve, fresh, objects).ask(DESCRIBE) and len(game.names()) > 20
    game.stop()


@pytest.mark.parametrize(
    "sample",
    [
        "course/course.json",
        "demo.json",
        *(f"examples/{path.name}" for path in sorted((ROOT / "configs/examples").glob("*.json"))),
    ],
)
def test_a_sample_that_has_not_changed_has_nothing_to_reload(serve, tmp_path, sample):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    server = serve("--world", tmp_path / "configs" / sample, "--admin-token-file", tmp_path / "token", "--threads", "1")
    server.token_file = tmp_path / "token"
    assert "no file has changed" in ctl(server, "reload").stdout
