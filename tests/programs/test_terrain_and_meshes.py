"""Terrains and MeshParts, from their files to where things come to rest."""
import json
import subprocess

import pytest

from harness import TUMBLE, Run, ball, floor, loose, near, script, within

TROUGH = "v -1 1 0\nv 0 0 0\nv 1 1 0\nv -1 1 1\nv 0 0 1\nv 1 1 1\nf 1 2 5 4\nf 2 3 6 5\n"


def cuboid(low, high):
    xs, ys, zs = zip(low, high)
    points = "".join(f"v {x} {y} {z}\n" for z in zs for y in ys for x in xs)
    faces = [(1, 3, 4, 2), (5, 6, 8, 7), (1, 2, 6, 5), (3, 7, 8, 4), (1, 5, 7, 3), (2, 4, 8, 6)]
    return "o piece\n" + points + "".join("f " + " ".join(str(i - 9) for i in face) + "\n" for face in faces)


def terrain(**more):
    return {"class": "Terrain", "name": "Ground", "size": [40, 20, 40], **more}


def mesh(fidelity, size, position, **more):
    return {"class": "MeshPart", "name": "Mesh", "size": size, "position": position, "collisionMesh": "shape.obj",
            "collisionFidelity": fidelity, **more}


def simulate(folder, objects, obj=TROUGH, ticks=180, **workspace):
    (folder / "shape.obj").write_bytes(obj.encode())
    (folder / "world.json").write_text(json.dumps({"version": 1, "workspace": workspace, "objects": objects}))
    return subprocess.run([TUMBLE, "sim", folder / "world.json", "--ticks", str(ticks)], capture_output=True, text=True,
                          timeout=60)


def resting(folder, name, objects, obj=TROUGH, **workspace):
    done = simulate(folder, objects, obj, **workspace)
    assert done.returncode == 0, done.stderr
    frames = [line["parts"] for line in map(json.loads, done.stdout.splitlines()) if "parts" in line]
    return frames[-1][name]["position"]


def test_heights_run_along_x_from_the_low_corner_above_the_position():
    heights = [3 if x >= 3 and z <= 1 else 0 for z in range(5) for x in range(5)]
    crates = [loose("High", [2, 2, 2], [115, 20, -15]), loose("Low", [2, 2, 2], [85, 20, 15])]
    run = Run([terrain(position=[100, 7, 0], resolution=5, heights=heights), *crates], 120)
    near("the high crate", run.last("High")["position"][1], 11, 0.05)
    near("the low crate", run.last("Low")["position"][1], 8, 0.05)
    assert run.events("High", "Ground") == ["touched"]


def test_a_terrain_holds_at_its_border_and_not_beyond():
    run = Run([terrain(), ball("Corner", 1, [19.9, 9, -19.9]), ball("Beyond", 1, [20.6, 9, 0])], 60)
    near("the ball in the corner", run.last("Corner")["position"][1], 0.5, 0.05)
    assert run.last("Beyond")["position"][1] < -10


def test_a_terrain_is_solid_to_every_group():
    ghosts = {"class": "CollisionGroup", "name": "ghosts", "ignores": ["default"]}
    run = Run([terrain(), ghosts, ball("Ghost", 2, [0, 5, 0], collisionGroup="ghosts")], 60)
    near("its height", run.last("Ghost")["position"][1], 1, 0.05)


def test_a_seed_gives_its_own_hills():
    crate = loose("Crate", [2, 2, 2], [0, 14, 0], friction=2)
    grounds = [terrain(size=[400, 20, 400], generate={"seed": seed, "hilliness": 0.5}) for seed in (7, 7, 8)]
    ends = [Run([ground, crate], 90).last("Crate")["position"] for ground in grounds]
    assert ends[0] == ends[1] != ends[2]
    within("its height", ends[0][1], 1, 11.5)


@pytest.mark.parametrize("fidelity, height", [("box", 3), ("hull", 3), ("mesh", -2 + 2 ** 0.5)])
def test_a_ball_gets_into_a_trough_only_as_a_mesh(tmp_path, fidelity, height):
    obj = "\ufeff" + TROUGH.replace("\n", "\r\n")
    position = resting(tmp_path, "Ball", [mesh(fidelity, [8, 4, 8], [0, 0, 0]), ball("Ball", 2, [0, 5, 0])], obj)
    near("its height", position[1], height, 0.05)


def test_a_loose_arch_of_three_objects_stands_over_a_ball(tmp_path):
    arch = cuboid((0, 0, 0), (1, 3, 4)) + cuboid((4, 0, 0), (5, 3, 4)) + cuboid((0, 3, 0), (5, 4, 4))
    objects = [floor(), mesh("hull", [10, 8, 8], [0, 8, 0], anchored=False), ball("Ball", 3, [0, 1.5, 0])]
    assert resting(tmp_path, "Mesh", objects, arch) == pytest.approx([0, 4, 0], abs=0.05)


@pytest.mark.parametrize("thing, words", [
    (terrain(resolution=3, heights=[0] * 8), "heights: expected 9 numbers for a resolution of 3, found 8"),
    (terrain(resolution=5000), "resolution: expected 2 to 1025"),
    (terrain(resolution=2, heights=[0, 0, 1e9, 0]), "item 3"),
    (terrain(resolution=2, heights=[0] * 4, generate={}), "not both"),
    (terrain(generate={"hilliness": 3}), "hilliness: expected 0 to 1"),
    (terrain(generate={"seed": 0.5}), "seed: expected a whole number"),
    (terrain(anchored=False), "always anchored"),
    (mesh("hull", [1, 1, 1], [0, 0, 0], collisionMesh=""), "needs \"collisionMesh\""),
    (mesh("hull", [1, 1, 1], [0, 0, 0], collisionMesh="../shape.obj"), "outside the project"),
    (mesh("hull", [1, 1, 1], [0, 0, 0], collisionMesh="world.json"), "not an .obj file"),
])
def test_a_bad_object_is_refused_with_its_cause(tmp_path, thing, words):
    done = simulate(tmp_path, [thing], ticks=1)
    assert done.returncode == 2 and words in done.stderr and thing["name"] in done.stderr


@pytest.mark.parametrize("obj, words", [
    ("v 0 0 0\nv 1 nan 0\n", "shape.obj:2: expected a coordinate"),
    ("v 0 0 0\r\n\r\nf 1 1 2\r\n", "shape.obj:3: there is no point 2"),
    ("v 0 0 0\nf 1 1\n", "shape.obj:2: a face needs 3 corners"),
    ("solid cube\n", "it has no points"),
    ("v 0 0 0\nv 1 1 1\nv 2 2 2\nf 1 2 3\n", "all on one line"),
    (cuboid((0, 0, 0), (1, 1, 1)) * 257, "at most 256 objects"),
], ids=range(6))
def test_a_bad_obj_file_is_refused_with_its_cause(tmp_path, obj, words):
    done = simulate(tmp_path, [mesh("hull", [1, 1, 1], [0, 0, 0])], obj, ticks=1)
    assert done.returncode == 2 and words in done.stderr


STEPS = cuboid((-4, 0, 3), (0, 1, 4)) + cuboid((0, 0, -4), (4, 3, -3))


@pytest.mark.parametrize("fidelity, anchored", [("hull", True), ("hull", False), ("mesh", True)])
@pytest.mark.parametrize("turn, x, height", [(0, -2, 1), (0, 2, 3), (180, 2, 1), (90, 3.5, 1), (90, 0, 0), (45, 2, 1)])
def test_in_a_flat_world_every_piece_of_a_mesh_collides_at_any_depth(tmp_path, fidelity, anchored, turn, x, height):
    steps = mesh(fidelity, [8, 3, 8], [0, 1.5, 20], rotation=[0, turn, 0], anchored=anchored)
    objects = [floor(), steps, loose("Crate", [0.5, 0.5, 0.5], [x, 5, -7])]
    position = resting(tmp_path, "Crate", objects, STEPS, dimensions=2)
    near("the crate's height", position[1], height + 0.25, 0.05)
    near("its place", position[0], x, 0.05)


def test_in_a_flat_world_a_ball_rolls_into_a_trough_of_triangles(tmp_path):
    objects = [mesh("mesh", [8, 4, 1], [0, 2, 9]), ball("Ball", 1, [2, 6, 0], angularDamping=0.99)]
    near("its height", resting(tmp_path, "Ball", objects, dimensions=2)[1], 0.5 * 2**0.5, 0.05)


def test_in_a_flat_world_a_terrain_is_the_line_along_its_middle_also_once_sculpted():
    valley = terrain(resolution=3, heights=[9, 9, 9, 0, 0, 0, 9, 9, 9])
    lift = script('task.wait(1) workspace:find("Ground"):sculpt{x = 0, z = 0, radius = 1000, strength = 1}')
    run = Run([valley, loose("Crate", [4, 4, 4], [3, 15, 0]), ball("Ball", 4, [-9, 15, 5]), lift], 120, dimensions=2)
    for name in ("Crate", "Ball"):
        near(f"the height of {name}", run.axis(name, 1)[55], 2, 0.05)
        near("its height on the raised ground", run.axis(name, 1)[-1], 3, 0.05)
