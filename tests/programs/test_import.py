"""`tumble import`, on scenes that are made here."""
import json
import math
import random
import subprocess

import pytest

from harness import TUMBLE, add, rotate
from scene_harness import Scene, box, capsule, cylinder, lathed, mapped, png, torus, tub, united
from test_network import WEB, run, until
from web_harness import fetch


def turn(axis, degrees):
    half = math.radians(degrees) / 2
    return [x / math.hypot(*axis) * math.sin(half) for x in axis] + [math.cos(half)]


def try_import(folder, scene, *flags):
    (folder / "level.glb").write_bytes(scene if isinstance(scene, bytes) else scene.glb())
    return run(TUMBLE, "import", folder / "level.glb", "--out", folder / "level.json", *flags)


def imported(folder, scene, *flags):
    """The objects by name."""
    done = try_import(folder, scene, *flags)
    assert done.returncode == 0, done.stderr
    found, waiting = {}, json.loads((folder / "level.json").read_text())["objects"]
    for item in waiting:
        found.setdefault(item["name"], item)
        waiting += item.get("children", [])
    return found


def play(folder, ticks, source="", **include):
    """The lines of a world that includes the level."""
    level = {"class": "Include", "name": "Level", "file": "level.json", **include}
    (folder / "game.json").write_text(
        json.dumps(
            {"version": 1, "workspace": {"units": "meters"}, "objects": [level, {"class": "Script", "source": source}]}
        )
    )
    done = run(TUMBLE, "sim", folder / "game.json", "--ticks", ticks)
    assert done.returncode == 0, done.stderr
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    parts = {path.split("/")[-1]: state for path, state in lines[-2]["parts"].items()}
    return parts, [line["print"] for line in lines if "print" in line]


def with_floor():
    scene = Scene()
    scene.cube = scene.mesh(box())
    scene.node("Floor", mesh=scene.cube, scale=[40, 1, 40], translation=[0, -0.5, 0])
    return scene


def world_points(folder, part):
    lines = (folder / part["collisionMesh"]).read_text().splitlines()
    points = [[float(word) for word in line.split()[1:]] for line in lines if line[0] == "v"]
    spans = [(min(axis), max(axis)) for axis in zip(*points)]
    local = [
        [((x - low) / (high - low) - 0.5) * size for x, (low, high), size in zip(point, spans, part["size"])]
        for point in points
    ]
    return [add(part["position"], rotate(part.get("orientation", [0, 0, 0, 1]), point)) for point in local]


@pytest.mark.parametrize("seed", range(4))
def test_points_land_where_nested_turned_mirrored_and_uneven_transforms_put_them(tmp_path, seed):
    rng, scene, parent = random.Random(seed), Scene(), None
    shape = united(box((0, 0, 0), (1, 2, 3)), box((1, 0, 0), (4, 1, 1)))
    mesh, chain = scene.mesh(shape), []
    for depth in range(5):
        chain.append(
            {
                "translation": [rng.uniform(-5, 5) for _ in "xyz"],
                "rotation": turn([rng.gauss(0, 1) for _ in "xyz"], rng.uniform(0, 360)),
                "scale": [rng.choice([-1, 1]) * rng.uniform(0.5, 2) for _ in "xyz"],
            }
        )
        parent = scene.node(f"N{depth}", parent, mesh=mesh, **chain[-1])
    found = imported(tmp_path, scene)
    for depth in range(5):
        made = world_points(tmp_path, found[f"N{depth}"])
        for point in shape[0]:
            for step in reversed(chain[: depth + 1]):
                point = add(
                    step["translation"], rotate(step["rotation"], [x * s for x, s in zip(point, step["scale"])])
                )
            assert min(math.dist(point, other) for other in made) < 0.005


@pytest.mark.parametrize("askew", [False, True])
@pytest.mark.parametrize(
    "mesh, scale, shape, size",
    [
        (box(), [1, -2, 3], "box", [1, 2, 3]),
        (capsule(1, 0), [2, 2, 2], "sphere", [4, 4, 4]),
        (capsule(0.5, 2), [1, 1, 1], "capsule", [1, 3, 1]),
        (cylinder(1, 3), [2, 1, 2], "cylinder", [4, 3, 4]),
        (cylinder(1, 0.1), [1, 1, 1], "cylinder", [2, 0.1, 2]),
        (capsule(1, 0), [1, 1, 1.3], None, None),
        (cylinder(1, 3), [1, 1, 2], None, None),
        (cylinder(1, 1, sides=6), [1, 1, 1], None, None),
        (lathed([(1, 0), (1, 2)]), [1, 1, 1], None, None),
        ((box()[0], box()[1][2:]), [1, 1, 1], None, None),
        ((box()[0], [face[::-1] for face in box()[1]]), [1, 1, 1], None, None),
    ],
)
def test_only_what_is_really_a_primitive_becomes_one(tmp_path, mesh, scale, shape, size, askew):
    scene, twist = Scene(), turn([1, 2, 3], 50)
    if askew:
        mesh, scale = mapped(mesh, lambda p: rotate(twist, [x * abs(s) for x, s in zip(p, scale)])), [1, 1, 1]
    scene.node("A", mesh=scene.mesh(mapped(mesh, lambda p: add(p, [0, 5, 0]))), scale=scale)
    part = imported(tmp_path, scene)["A"]
    assert part["class"] == ("Part" if shape else "MeshPart")
    if shape:
        assert part.get("shape", "box") == shape and sorted(part["size"]) == pytest.approx(sorted(size), rel=0.01)
        assert part["position"] == pytest.approx([0, 5 * scale[1], 0], abs=1e-3)
    if shape in ("capsule", "cylinder") and askew:
        axis = rotate(part["orientation"], [0, 1, 0])
        assert abs(sum(a * b for a, b in zip(axis, rotate(twist, [0, 1, 0])))) > 0.9999


def test_instances_share_files_colours_carry_over_and_the_bytes_are_the_same_each_time(tmp_path):
    scene = Scene()
    ring = scene.mesh(torus(), color=[1, 0.2159, 0, 1])
    for i in range(3):
        scene.node(f"Ring/{i}", mesh=ring, scale=[1 + i, 1, 1], translation=[0, i, 0])
    found = imported(tmp_path, scene, "--studs")
    assert {(part["collisionMesh"], part["color"], part["collisionFidelity"]) for part in found.values()} == {
        ("level.meshes/Ring_0.obj", "#ff8000", "mesh")
    }
    assert found["Ring_1"]["position"] == pytest.approx([0, 1 / 0.28, 0], abs=1e-4)
    first = {path: path.read_bytes() for path in tmp_path.rglob("*.*") if path.is_file()}
    imported(tmp_path, scene, "--studs")
    assert len(first) == 4 and first == {path: path.read_bytes() for path in tmp_path.rglob("*.*") if path.is_file()}


def test_custom_properties_mark_classes_properties_attributes_and_joints(tmp_path):
    scene = with_floor()
    props = scene.node("Props", extras={"anchored": 0, "friction": 0.9, "tags": "a, b"})
    scene.node("Tub", props, mesh=scene.mesh(tub()), scale=[0.25] * 3, translation=[5, 0, 0])
    scene.node("Ball", props, mesh=scene.mesh(capsule(0.2, 0)), translation=[5, 3, 0], extras={"score": 5, "mas": 1})
    scene.node("Start", translation=[0, 0, 9], extras={"class": "SpawnLocation"})
    scene.node("Sofa", mesh=scene.mesh(torus()), translation=[0, 1, -9], extras={"class": "Seat"})
    scene.node("Beam", mesh=scene.cube, translation=[-5, 6, 0])
    scene.node("Bob", mesh=scene.cube, translation=[-2, 6, 0], extras={"anchored": False})
    scene.node(
        "Pin",
        translation=[-5, 6, 0],
        rotation=turn([1, 0, 0], 90),
        extras={"class": "HingeConstraint", "part0": "Beam", "part1": {"name": "Bob", "type": "Object"}},
    )
    found = imported(tmp_path, scene)
    assert found["Tub"]["collisionFidelity"] == "decomposed" and found["Tub"]["friction"] == 0.9
    assert found["Props"]["tags"] == ["a", "b"] and found["Ball"]["attributes"] == {"score": 5, "mas": 1}
    assert (found["Start"]["class"], found["Sofa"]["class"], found["Art"]["class"]) == (
        "SpawnLocation",
        "Seat",
        "MeshPart",
    )
    parts = play(tmp_path, 70)[0]
    assert parts["Ball"]["position"] == pytest.approx([5, 0.125 + 0.2, 0], abs=0.02)
    assert (
        math.dist(parts["Bob"]["position"], [-5, 6, 0]) == pytest.approx(3, abs=0.01)
        and parts["Bob"]["position"][1] < 4
    )


def test_marks_in_names_choose_what_is_seen_and_what_collides(tmp_path):
    scene = with_floor()
    ring = scene.mesh(torus())
    for name in "Wall-col", "Fence-colonly.001", "Bush-nocol", "Guide-noimp":
        scene.node(name, mesh=ring, translation=[0, 9, 0])
    scene.node("UCX_Crate_01", mesh=scene.cube, translation=[0, 3, 0])
    scene.node("Crate", mesh=ring, translation=[0, 3, 0], extras={"anchored": 0})
    found = imported(tmp_path, scene)
    looks = {name: (part.get("transparency", 0), part.get("canCollide", True)) for name, part in found.items()}
    assert looks["Wall-col"] == (0, True) and looks["Fence-colonly.001"] == (1, True) and "Guide-noimp" not in found
    assert looks["Bush-nocol"] == looks["Crate"] == (0, False) and looks["UCX_Crate_01"] == (1, True)
    assert play(tmp_path, 120)[0]["Crate"]["position"] == pytest.approx([0, 0.5, 0], abs=0.02)


def test_a_rigid_body_of_the_draft_extension_is_loose(tmp_path):
    scene = Scene()
    scene.node("A", mesh=scene.mesh(box()), extensions={"KHR_physics_rigid_bodies": {"motion": {"mass": 7}}})
    part = imported(tmp_path, scene)["A"]
    assert (part["anchored"], part["mass"]) == (False, 7)


@pytest.mark.parametrize("axis", [[0, 1, 0], [1, 0, 0], [1, 1, 1]])
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_node_animation_moves_its_part_and_what_hangs_on_it(tmp_path, axis, mirror):
    scene, tilt = Scene(), turn([0, 0, 1], 30)
    cube = scene.mesh(box())
    mill = scene.node("Mill", translation=[0, 9, 0], rotation=tilt, scale=[2 * mirror, 2, 2], extras={"play": "Spin"})
    hub = scene.node("Hub", mill, mesh=cube, translation=[1, 0, 0])
    scene.node("Tip", hub, mesh=cube, translation=[0, 1, 2])
    scene.animate("Spin", hub, "rotation", [0, 1, 2, 3], [turn(axis, degrees) for degrees in (0, 120, 240, 360)])
    imported(tmp_path, scene)
    source = """local mill = workspace:find("Level/Mill") local track = mill:find("Animator/AnimationTrack")
        track.speed = 0
        for _, time in ipairs({ 0.5, 1.25, 2.6 }) do
            track.timePosition = time task.wait() task.wait()
            local at = mill:find("Hub/Tip").position print(at.x, at.y, at.z)
        end"""
    printed = play(tmp_path, 20, source, position=[100, 0, 0])[1]
    for time, line in zip((0.5, 1.25, 2.6), printed, strict=True):
        x, y, z = add([1, 0, 0], rotate(turn(axis, 120 * time), [0, 1, 2]))
        expected = add([100, 9, 0], rotate(tilt, [2 * mirror * x, 2 * y, 2 * z]))
        assert math.dist(map(float, line.split()), expected) < 0.03


def test_a_skinned_mesh_becomes_a_limb_for_each_bone(tmp_path):
    scene = Scene()
    rig = scene.node("Rig", extras={"play": 1})
    upper = scene.node("Upper", rig)
    lower = scene.node("Lower", upper, translation=[2, 0, 0])
    binds = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, 0, 0, 1] for x in (0, 2)]
    arm = scene.mesh(
        united(box((0, -0.2, -0.2), (2, 0.2, 0.2)), box((2, -0.2, -0.2), (4, 0.2, 0.2))),
        JOINTS_0=scene.accessor([[i // 8, 0, 0, 0] for i in range(16)], "H"),
        WEIGHTS_0=scene.accessor([[1, 0, 0, 0]] * 16),
    )
    scene.node(
        "Skin", rig, mesh=arm, skin=scene.add("skins", joints=[upper, lower], inverseBindMatrices=scene.accessor(binds))
    )
    scene.animate("Bend", lower, "rotation", [0, 0.1, 9], [turn([0, 0, 1], degrees) for degrees in (0, 90, 90)])
    assert imported(tmp_path, scene)["Bend"]["class"] == "Animation"
    printed = play(
        tmp_path, 40, 'task.wait(0.5) local at = workspace:find("Level/Rig/Upper/Lower").position print(at.x, at.y)'
    )[1]
    assert [float(word) for word in printed[0].split()] == pytest.approx([2, 1], abs=0.01)


def spoiled(change):
    scene = with_floor()
    scene.node("Bad", mesh=scene.mesh(torus()))
    change(scene.json)
    return scene


@pytest.mark.parametrize(
    "scene, words",
    [
        (spoiled(lambda file: file["nodes"][1].update(children=[1])), 'node "Bad": it is its own ancestor'),
        (spoiled(lambda file: file["nodes"][1].update(children=[7])), 'node "Bad": it has a child that is not there'),
        (spoiled(lambda file: file["nodes"][1].update(scale=[1, 1])), 'node "Bad": its scale'),
        (spoiled(lambda file: file["accessors"][2].update(count=2**31)), 'node "Bad": its mesh has 2147483648'),
        (spoiled(lambda file: file["accessors"][2].update(count=99999)), 'node "Bad": accessor 2'),
        (
            spoiled(lambda file: file["nodes"][1].update(extras={"class": "Saet"})),
            'node "Bad": unknown class "Saet"; did you',
        ),
        (spoiled(lambda file: file["nodes"][1].update(extras={"friction": "much"})), "Bad.friction: expected a number"),
        (
            spoiled(lambda file: file["nodes"][1].update(extras={"class": "RodConstraint", "part1": "X"})),
            'no node is named "X"',
        ),
        (spoiled(lambda file: file.update(images=[{"uri": "../secret.png"}])), "outside the scene's folder"),
        (spoiled(lambda file: file.update(images=[{"uri": "%2e%2e/secret.png"}])), "outside the scene's folder"),
        (
            spoiled(lambda file: file["nodes"].extend({"children": [i + 3]} if i < 199 else {} for i in range(200))),
            "nest at most",
        ),
        (with_floor().glb()[:100], "cut short"),
        (with_floor().glb()[:-40], "level.glb"),
        (b"", "empty"),
    ],
)
def test_a_bad_scene_is_refused_with_its_place_and_the_old_output_stays(tmp_path, scene, words):
    (tmp_path / "level.json").write_text("old")
    done = try_import(tmp_path, scene)
    assert done.returncode == 2 and words in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["level.glb", "level.json"]
    assert (tmp_path / "level.json").read_text() == "old"


def test_a_world_that_no_import_wrote_is_kept_beside_the_output(tmp_path):
    (tmp_path / "level.json").write_text(
        own := json.dumps({"version": 1, "workspace": {"units": "studs"}, "objects": []})
    )
    for _ in range(2):
        imported(tmp_path, with_floor())
    assert [path.read_text() for path in tmp_path.glob("*.old*")] == [own]


def test_a_picture_behind_a_link_out_of_the_folder_is_not_read(tmp_path):
    (tmp_path / "secret.png").write_bytes(png([[1]]))
    (folder := tmp_path / "scene").mkdir()
    (folder / "a.png").symlink_to(tmp_path / "secret.png")
    scene = Scene()
    scene.node("A", mesh=scene.mesh(torus(), picture="a.png"))
    assert "skipped: the texture" in try_import(folder, scene).stdout and not list(folder.glob("*/*.png"))


def test_watch_imports_again_after_each_save_and_outlives_a_bad_one(tmp_path):
    source, out, scene = tmp_path / "level.glb", tmp_path / "level.json", with_floor()
    source.write_bytes(b"half")
    with subprocess.Popen(
        [TUMBLE, "import", source, "--out", out, "--watch"], stderr=subprocess.PIPE, text=True
    ) as watcher:
        try:
            assert "no glTF" in watcher.stderr.readline()
            for name in "First", "Second":
                scene.node(name)
                source.write_bytes(scene.glb())
                until(lambda name=name: out.exists() and name in out.read_text())
        finally:
            watcher.terminate()


def test_the_web_address_serves_the_art_that_parts_name_and_nothing_else(serve, tmp_path):
    (folder := tmp_path / "levels").mkdir()
    scene, picture = Scene(), png([[1, 2]])
    scene.node("Sign", mesh=scene.mesh(box(), picture=picture))
    imported(folder, scene)
    hidden = {"class": "MeshPart", "mesh": "levels/level.glb"}
    (tmp_path / "game.json").write_text(
        json.dumps(
            {
                "version": 1,
                "workspace": {"units": "meters"},
                "storage": [hidden],
                "objects": [
                    {"class": "Include", "file": "levels/level.json"},
                    {**hidden, "replication": "never"},
                    {"class": "MeshPart", "mesh": "game.json"},
                    {"class": "MeshPart", "mesh": "../out.glb"},
                ],
            }
        )
    )
    (folder / "level.meshes/other.png").write_bytes(picture)
    site = serve("--world", tmp_path / "game.json", *WEB).site
    art = "/art?mesh=levels/level.meshes/Sign.glb"
    assert fetch(site, art)[1] == (folder / "level.meshes/Sign.glb").read_bytes()
    name = next(path.name for path in folder.glob("*/*.png") if path.stem != "other")
    assert fetch(site, f"{art}&uri={name}")[1] == picture
    for path in (
        f"{art}&uri=other.png",
        f"{art}&uri=../level.json",
        "/art?mesh=levels/level.glb",
        "/art?mesh=game.json",
        "/art?mesh=../out.glb",
        "/art",
        "/levels/level.meshes/Sign.glb",
    ):
        assert fetch(site, path)[0] == 404, path
