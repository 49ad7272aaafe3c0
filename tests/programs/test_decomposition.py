"""collisionFidelity "decomposed"."""
import json
import math
import random

import pytest

from harness import TUMBLE, Run, ball, floor, rotate, script
from operating_harness import logged, serve_game
from scene_harness import box, chair, lathed, mapped, mug, obj, torus, tub, united
from test_import import turn
from test_network import WEB, run
from web_harness import node


def prop(name, size, position, **more):
    return {
        "class": "MeshPart",
        "name": name,
        "size": size,
        "position": position,
        "anchored": False,
        "collisionMesh": "shape.obj",
        "collisionFidelity": "decomposed",
        **more,
    }


def settle(mesh, objects, ticks=180):
    return Run([floor(), *objects], ticks, files={"shape.obj": obj(mesh)}, every=ticks)


def flipped_at_random(mesh):
    rng = random.Random(1)
    return mesh[0], [face[:: rng.choice([1, -1])] for face in mesh[1]]


CUP = lathed([(0, 0), (4, 0), (4, 4), (3.5, 4), (3.5, 0.5), (0, 0.5)])


@pytest.mark.parametrize(
    "mesh, bottom",
    [
        (tub(), 0.5),
        (CUP, 0.5),
        (flipped_at_random(CUP), 0.5),
        ((CUP[0], CUP[1][:50] + CUP[1][51:]), 0.5),
        (lathed([(0, 0), (4, 0), (4, 4)]), 0),
        ((box()[0], box()[1][:6] + box()[1][8:]), 0),
    ],
    ids=["crossing boxes", "round", "wound at random", "with a hole", "one skin", "a box without its lid"],
)
@pytest.mark.parametrize("fidelity", ["decomposed", "mesh"])
def test_a_loose_cup_holds_a_ball_on_its_bottom(mesh, bottom, fidelity):
    done = settle(
        mesh, [prop("Cup", [8, 4, 8], [0, 2, 0], collisionFidelity=fidelity), ball("Ball", 1, [1, 6, 0.5], density=0.1)]
    )
    assert done.last("Ball")["position"][1] == pytest.approx(bottom + 0.5, abs=0.1)


def test_a_ball_falls_through_a_ring_and_rolls_through_an_arch():
    ring = settle(torus(), [prop("Ring", [13, 3, 13], [0, 1.5, 0]), ball("Ball", 6, [0, 9, 0])])
    assert ring.last("Ball")["position"][1] == pytest.approx(3, abs=0.02)
    arch = united(box((-3, 0, 0), (-2, 4, 1)), box((2, 0, 0), (3, 4, 1)), box((-3, 4, 0), (3, 5, 1)))
    rolled = settle(arch, [prop("Arch", [6, 5, 1], [0, 2.5, 0]), ball("Ball", 3.8, [0, 1.9, -5], velocity=[0, 0, 10])])
    assert rolled.last("Ball")["position"][2] > 10 and rolled.last("Arch")["position"] == pytest.approx(
        [0, 2.5, 0], abs=0.02
    )


def test_stools_stack_upside_down_seat_on_seat():
    done = settle(
        chair(),
        [prop("Low", [2, 4.5, 2], [0, 2.25, 0]), prop("High", [2, 4.5, 2], [0, 2.4, -0.4], rotation=[180, 0, 0])],
    )
    assert done.last("High")["position"] == pytest.approx([0, 2.35, -0.4], abs=0.03)


@pytest.mark.parametrize(
    "mesh, size, volume",
    [
        (tub(), [8, 4, 8], 8 * 8 * 4 - 7 * 7 * 3.5),
        (tub(), [16, 2, 8], 8 * 8 * 4 - 7 * 7 * 3.5),
        (torus(rings=64, sides=128), [2.6, 0.6, 2.6], 2 * math.pi**2 * 0.3**2),
    ],
)
def test_mass_comes_from_the_true_volume(mesh, size, volume):
    done = settle(
        mesh, [prop("A", size, [0, 9, 0], collisionPrecision=0), script('print(workspace:find("A").mass)')], 1
    )
    assert float(done.printed()[0]) == pytest.approx(volume, rel=0.01)


def test_inertia_is_a_rings_even_with_rough_hulls():
    source = 'local a = workspace:find("A") a:applyAngularImpulse(Vector3.new(0, a.mass, 0))'
    done = settle(
        torus(rings=32, sides=64),
        [prop("A", [2.6, 0.6, 2.6], [0, 9, 0], collisionPrecision=0, gravityScale=0), script(source)],
        2,
    )
    assert done.last("A")["angularVelocity"][1] == pytest.approx(1 / (1 + 0.75 * 0.3**2), rel=0.01)


@pytest.mark.parametrize("precision, share", [(0, 0.1), (0.5, 0.03), (1, 0.01)])
def test_rays_meet_a_mug_that_lies_askew_in_its_file_within_its_precision(precision, share):
    twist = turn([1, 2, 3], 50)
    mesh = mapped(mug(), lambda point: rotate(twist, point))
    spans = [(min(axis), max(axis)) for axis in zip(*mesh[0])]
    size, middle = [high - low for low, high in spans], [(high + low) / 2 for low, high in spans]
    inside = ", ".join(map(str, rotate(twist, [0, 1.2, 0])))
    source = f"""local least = 9
        for _ = 1, 300 do
            local way = Vector3.new(math.random() - 0.5, math.random() - 0.5, math.random() - 0.5).unit
            local hit = workspace:raycast(Vector3.new({inside}), way * 9)
            if hit then least = math.min(least, hit.distance) end
        end print(least)"""
    done = Run(
        [prop("Mug", size, middle, anchored=True, collisionPrecision=precision), script(source)],
        1,
        files={"shape.obj": obj(mesh)},
    )
    assert 0.86 - share * max(size) <= float(done.printed()[0]) <= 0.87


UNANCHOR = """local tub = workspace:find("Tub") tub.anchored = false
    repeat task.wait() until tub.collisionData ~= ""
    print("top", string.format("%.2f", workspace:raycast(Vector3.new(0, 9, 0), Vector3.new(0, -9, 0)).position.y))"""


def test_a_server_decomposes_what_a_script_unanchors_clients_get_the_hulls_and_the_replay_matches(serve, tmp_path):
    (tmp_path / "shape.obj").write_text(obj(tub()))
    server = serve_game(
        serve,
        tmp_path,
        *WEB,
        "--record",
        tmp_path / "a.rec",
        lua=UNANCHOR,
        XDG_CACHE_HOME=str(tmp_path),
        objects=[prop("Tub", [8, 4, 8], [0, 2, 0], anchored=True, collisionFidelity="mesh")],
    )
    logged(server, r"top\W+t?0\.[45]\d")
    node(
        """const client = await connect(site, { spectator: true });
        const tub = await until(() => client.workspace?.find("Tub"));
        await until(() => tub.getMesh());
        const hit = await until(() => client.raycast([0, 9, 0], [0, -9, 0]));
        assert.ok(Math.abs(hit.position[1] - 0.5) < 0.05);""",
        site=server.site,
    )
    server.process.terminate()
    server.process.wait()
    assert run(TUMBLE, "replay", tmp_path / "a.rec", "--quiet").returncode == 0


def test_the_cache_gives_the_same_bits_and_a_damaged_entry_is_made_again(tmp_path):
    (tmp_path / "shape.obj").write_text(obj(mug()))
    (tmp_path / "w.json").write_text(
        json.dumps({"version": 1, "objects": [floor(), prop("A", [4, 3, 3], [0, 4, 0], rotation=[20, 0, 40])]})
    )

    def final_hash():
        done = run(TUMBLE, "sim", tmp_path / "w.json", "--ticks", 60, "--quiet", XDG_CACHE_HOME=str(tmp_path))
        return json.loads(done.stdout)["summary"]["hash"]

    first = final_hash()
    (entry,) = (tmp_path / "tumble/hulls").iterdir()
    whole, written = entry.read_bytes(), entry.stat().st_mtime_ns
    assert final_hash() == first and entry.stat().st_mtime_ns == written
    entry.write_bytes(whole[:99] + b"?" + whole[100:])
    assert final_hash() == first and entry.read_bytes() == whole


@pytest.mark.parametrize(
    "mesh, warns", [(tub(), True), (torus(), True), (box(), False), (lathed([(0, 0), (1, 0), (0, 2)]), False)]
)
def test_check_warns_of_a_hull_that_hides_a_hollow(tmp_path, mesh, warns):
    (tmp_path / "shape.obj").write_text(obj(mesh))
    (tmp_path / "w.json").write_text(
        json.dumps({"version": 1, "objects": [prop("A", [4, 4, 4], [0, 0, 0], collisionFidelity="hull")]})
    )
    done = run(TUMBLE, "check", tmp_path / "w.json")
    assert done.returncode == 0 and ("large hollow" in done.stderr) == warns
