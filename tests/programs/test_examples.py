"""Each world in configs/examples does what it says."""
import json
import math
import shutil
import subprocess

from harness import G, ROOT, TUMBLE, near, within
from player_harness import Game, do, join

EXAMPLES = ROOT / "configs" / "examples"


def play(name, seconds, every=1, folder=EXAMPLES):
    """The parts after every `every` ticks, and what was printed."""
    command = [TUMBLE, "sim", folder / f"{name}.json", "--ticks", str(round(seconds * 60)), "--every", str(every)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    return [line["parts"] for line in lines if "parts" in line], [line["print"] for line in lines if "print" in line]


def test_every_example_has_a_test():
    for path in EXAMPLES.glob("*.json"):
        assert any(name.startswith(f"test_{path.stem}_") for name in globals()), path.name


def test_crate_rain_keeps_thirty_crates():
    frames, _ = play("crate_rain", 16, 30)
    assert {len(frame) for frame in frames[5:]} == {30}
    assert all(crate["position"][1] > 0.9 for frame in frames for crate in frame.values())


def test_cannon_hits_its_target():
    assert play("cannon", 2.5)[1] == ["hit by\tBall"]


def test_windmill_turns_at_its_motors_speed():
    parts = play("windmill", 3, 180)[0][-1]
    assert len(parts) == 5
    for name, part in parts.items():
        near(f"the spin of {name}", part["angularVelocity"][2], 1.5, 0.01)
        near(f"how far {name} is from the axle", math.dist(part["position"], [0, 18, 2.5]), 5 * ("Sail" in name), 0.02)


def test_wrecking_ball_goes_through_a_wall_that_stood():
    (before, after), printed = play("wrecking_ball", 1, 30)
    bricks = [name for name in before if "Brick" in name]
    assert len(bricks) == 35 and all(abs(before[name]["position"][0]) < 0.02 for name in bricks)
    in_its_way = [name for name in bricks if math.dist(before[name]["position"], [0, 5, 0]) < 2.5]
    assert printed and len(in_its_way) == 3 and after["Ball"]["position"][0] > 3
    assert all(math.dist(before[name]["position"], after[name]["position"]) > 2 for name in in_its_way)


def test_trapdoor_bears_the_crate_then_drops_it_and_shuts():
    frames, printed = play("trapdoor", 4, 60)
    assert printed == ["open", "shut"]
    near("the crate's height on the door", frames[0]["Crate"]["position"][1], 21.5, 0.05)
    within("the crate's height at the end", frames[-1]["Crate"]["position"][1], 0.9, 1.8)
    near("the door's height at the end", frames[-1]["Door"]["position"][1], 20, 0.01)


def test_forest_stands_on_the_ground(tmp_path):
    world = json.loads((EXAMPLES / "forest.json").read_text())
    world["objects"].append({"class": "Script", "source": """
        for _, tree in ipairs(workspace:find("Forest"):getChildren()) do
            local at = tree:find("Trunk").position
            print(at.y - 2, workspace:find("Terrain"):getHeight(at.x, at.z), tree:find("Crown").position.y - at.y)
        end"""})
    (tmp_path / "forest.json").write_text(json.dumps(world))
    shutil.copy(EXAMPLES / "forest.lua", tmp_path)
    planted, *lines = play("forest", 0.1, folder=tmp_path)[1]
    trees = [[float(number) for number in line.split()] for line in lines]
    assert planted == "planted\t60" and len(trees) == 60 and max(trees)[0] - min(trees)[0] > 3
    for foot, ground, crown in trees:
        near("a tree's foot", foot, ground, 0.001)
        near("its crown above its trunk", crown, 6, 0.001)


def test_explosion_throws_by_distance_and_spares_what_is_sheltered():
    parts = play("explosion", 61 / 60)[0][-1]
    for name, axis, distance in [("Near", 0, 4), ("Far", 2, 14)]:
        speed = 10000 * (1 - distance / 20) * 4 / 60 / 8
        near(f"the outward speed of {name}", parts[name]["velocity"][axis], speed, 0.06 * speed)
    assert math.hypot(*parts["Sheltered"]["velocity"], *parts["Beyond"]["velocity"]) < 0.01


def test_projectile_drops_as_gravity_says_and_stops_at_a_thin_pane():
    name, height = play("projectile", 1)[1][0].split()
    assert name == "Pane"
    near("the height of the hit", float(height), 20 - G * (150 / 600) ** 2 / 2, 0.02)


def test_follower_ends_hovering_above_its_leader():
    frames, _ = play("follower", 7, 60)
    assert all(frame["Drone"]["position"][1] > 8 for frame in frames)
    near("its distance from the spot", math.dist(frames[-1]["Drone"]["position"], [30, 10, -30]), 0, 0.05)


def test_impact_damage_grows_with_the_fall():
    frames, printed = play("impact_damage", 2, 120)
    health = {name: float(left) for name, left in map(str.split, printed)}
    assert set(health) == {"Middle", "High"} and health["High"] == 0
    near("the health left after 9 studs", health["Middle"], 100 - 1.5 * (math.sqrt(2 * G * 9) - 30), 1.5 * G / 60)
    assert set(frames[-1]) == {"Vases/Low", "Vases/Middle"}


def test_level_2d_is_finished_with_every_coin():
    frames, printed = play("level_2d", 4, 10)
    assert printed == ["finished with 3 coins"]
    assert all(frame["Hero"]["position"][2] == 2 for frame in frames if "Hero" in frame)


def test_guard_visits_both_posts():
    assert play("guard", 20, 60)[1] == ["at post 1", "at post 2"]


def test_duel_cuts_and_then_shoots_the_dummy_in_the_head():
    def tap(tick, action, **more):
        return [do(tick, actions={action: True}, **more), do(tick + 1, actions={action: False})]

    game = Game(EXAMPLES / "duel.json", 400, join([0, 0, -2]), *tap(30, "attack"), *tap(90, "swap"),
                *tap(120, "attack", look=[0, 0, -1]))
    assert game.printed == ["P cut Dummy", "P shot Dummy in the Head"]
    assert game.frames[290]["parts"]["Dummy/Ragdoll/Head"]["position"][1] < 3
    assert game.frames[-1]["characters"]["Dummy"]["health"] == 100
