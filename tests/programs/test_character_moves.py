"""The mover against mechanics and its documented rules."""
import math

import pytest

from harness import G, ball, floor, loose, near, part, ramp, rotate, script, within
from player_harness import Game, do, each_tick, hop, join, later

JUMP = 50**2 / (2 * G)
EAST = do(1, move=[1, 0])


def turned(objects, degrees, origin):
    turn = [0, math.sin(math.radians(degrees / 2)), 0, math.cos(math.radians(degrees / 2))]
    return [{**o, "position": [a + b for a, b in zip(rotate(turn, o["position"]), origin)],
             "rotation": [0, degrees, o.get("rotation", [0, 0, 0])[2]]} for o in objects], rotate(turn, [1, 0, 0])


@pytest.mark.parametrize("fields, speed", [({"sprint": True}, 20.8), ({"sneak": True}, 4.8), ({"move": [0.5, 0]}, 8)])
def test_the_pace_follows_the_input_whatever_the_floors_friction(fields, speed):
    game = Game([floor(friction=0, restitution=1)], 60, join(), EAST, do(1, **fields))
    near("the speed", game.speed(0, 60), speed, 0.01)


@pytest.mark.parametrize("degrees, origin", [(0, [0, 0, 0]), (37, [0, 0, 0]), (200, [5000, 300, -7000])])
def test_steps_and_slopes_are_the_same_turned_and_far_away(degrees, origin):
    def climbed(objects, glance=0):
        world, way = turned([floor(), *objects], degrees, origin)
        move = [way[0] - glance * way[2], way[2] + glance * way[0]]
        return max(Game(world, 150, join(origin), do(1, move=move)).axis(1)) - origin[1] - 2.5

    def slope(angle):
        s, c = math.sin(math.radians(angle)), math.cos(math.radians(angle))
        return [part("Slope", [200, 2, 200], [5 + s, -c, 0], rotation=[0, 0, angle])]

    for glance in (0, 3):
        near("a step of 1.95", climbed([part("Step", [100, 1.95, 200], [55, 0.975, 0])], glance), 1.95, 0.02)
        near("a step of 2.05", climbed([part("Step", [100, 2.05, 200], [55, 1.025, 0])], glance), 0, 0.02)
    assert climbed(slope(45)) > 30 and climbed(slope(45.5)) < 0.1


@pytest.mark.parametrize("rise, tread", [(0.5, 1), (1, 1), (1.9, 1.2)])
def test_stairs_are_walked_at_full_speed_up_and_down(rise, tread):
    stairs = [part(f"S{i}", [tread, rise * i, 9], [4 + tread * i, rise * i / 2, 0]) for i in range(1, 41)]
    game = Game([floor(), *stairs], 260, join(), EAST, do(121, move=[-1, 0]))
    near("the speed up", game.speed(0, 100), 16, 0.2)
    near("the speed down", game.speed(0, 200), -16, 0.2)
    assert all(game.track("grounded")) and game.axis(1)[-1] == pytest.approx(2.5, abs=0.01)


def test_tiles_cost_no_speed_and_cause_no_bumps():
    tiles = [part(f"T{i}_{j}", [2, 1, 2], [2 * i, -0.5, 2 * j]) for i in range(-1, 20) for j in range(-1, 20)]
    game = Game(tiles, 120, join(), do(1, move=[1, 0.7]))
    near("the speed", math.hypot(game.speed(0, 120), game.speed(2, 120)), 16, 0.01)
    near("the bumps", max(game.axis(1)) - min(game.axis(1)), 0, 0.005)


def test_it_keeps_its_feet_on_terrain_and_spawns_above_it():
    hills = {"class": "Terrain", "name": "Hills", "size": [512, 24, 512], "generate": {"seed": 5, "hilliness": 0.8}}
    game = Game([hills], 600, join(None), do(30, move=[1, 0.3]))
    assert all(game.track("grounded")[30:]) and game.touches("Hills") == ["touched"]
    near("the way gone", math.hypot(game.axis(0)[-1], game.axis(2)[-1]), 16 * 9.5, 1.5)


def test_it_walks_over_a_mesh():
    roof = "v -1 0 -1\nv -1 0 1\nv 0 1 1\nv 0 1 -1\nv 1 0 -1\nv 1 0 1\nf 1 2 3 4\nf 4 3 6 5\n"
    mesh = {**part("Roof", [20, 6, 10], [15, 3, 0]), "class": "MeshPart", "collisionMesh": "roof.obj",
            "collisionFidelity": "mesh"}
    game = Game([floor(), mesh], 130, join(), EAST, files={"roof.obj": roof})
    near("the top", max(game.axis(1)), 8.5, 0.02)
    assert all(game.track("grounded")) and game.axis(0)[-1] > 33


def test_jumping_at_a_steep_slope_gains_no_ground():
    game = Game([floor(), ramp(55, 200)[0]], 400, join((6, 0, 0)), do(1, move=[-1, 0], jump=True))
    within("the highest point", max(game.axis(1)) - 2.5, 0, JUMP + 0.1)


def test_it_can_jump_out_of_a_steep_trough():
    sides = [part(f"S{s}", [40, 2, 40], [0, 0, 0], rotation=[0, 0, 60 * s]) for s in (-1, 1)]
    game = Game(sides, 120, join((0, 12, 0)), *hop(90))
    assert all(game.track("grounded")[60:89]) and max(game.axis(1)[90:]) > game.axis(1)[85] + 6


def test_flight_is_the_exact_parabola_and_knockback_a_change_of_velocity():
    game = Game([floor(), later(0.5, "c.gravityScale = 0.5 c:applyImpulse(Vector3.new(30, 60, 0))")], 90, join())
    for tick in range(1, 60):
        t = tick / 60
        assert game.track("position")[29 + tick] == pytest.approx([30 * t, 2.5 + 60 * t - G / 4 * t * t, 0], abs=2e-3)


def test_steering_in_the_air_reaches_air_speed_and_no_more():
    velocity = Game([], 60, join(), EAST).track("velocity")
    assert [velocity[5][0], velocity[-1][0]] == pytest.approx([8, 16], abs=1e-3)


@pytest.mark.parametrize("late, jumps", [(9, True), (10, False)])
def test_coyote_time_is_0_15_seconds(late, jumps):
    ledge = [part("Ledge", [10, 2, 10], [0, -1, 0])]
    left = Game(ledge, 60, join(), EAST).track("grounded").index(False) + 1
    assert ("jumping" in Game(ledge, 60, join(), EAST, *hop(left + late)).states()) == jumps


@pytest.mark.parametrize("early, jumps", [(8, True), (10, False)])
def test_a_jump_waits_0_15_seconds_for_the_ground(early, jumps):
    landed = Game([floor()], 60, join((0, 20, 0))).track("grounded").index(True) + 1
    assert Game([floor()], 120, join((0, 20, 0)), *hop(landed - early)).states().count("jumping") == jumps


def test_a_ceiling_ends_a_jump():
    game = Game([floor(), part("Roof", [9, 1, 9], [0, 7.5, 0])], 40, join(), *hop(5))
    assert max(game.axis(1)) == pytest.approx(4.5, abs=0.01) and game.track("grounded")[25]


@pytest.mark.parametrize("deck", [
    [part("Deck", [20, 2, 20], [0, -1, 0]), each_tick("Deck", "p.position = p.position + Vector3.new(30 * dt, 0, 0)")],
    [part("Ice", [400, 2, 99], [0, -3, 0], friction=0),
     loose("Deck", [20, 2, 20], [0, -1, 0], friction=0, velocity=[30, 0, 0])],
    [part("Belt", [400, 2, 20], [0, -1, 0], surfaceVelocity=[30, 0, 0])],
])
def test_it_rides_along_and_comes_down_where_it_jumped(deck):
    game = Game(deck, 120, join(), *hop(60))
    assert [game.axis(0)[tick] - tick / 2 for tick in (75, 119)] == pytest.approx([game.axis(0)[50] - 25] * 2, abs=0.05)
    assert game.track("velocity")[-1] == pytest.approx([30, 0, 0], abs=0.05)


def test_a_floor_that_teleports_leaves_it_behind():
    game = Game([floor(), later(0.5, 'workspace:find("Floor"):teleport(Vector3.new(5, -1, 0))')], 60, join())
    assert set(game.axis(0)) == {0} and all(game.track("grounded"))


def test_an_anchored_mover_pushes_it_but_not_through_a_wall_and_without_mass_a_loose_part_does_not():
    ram = [part("Ram", [2, 8, 8], [-5, 4, 0]), each_tick("Ram", "p.position = p.position + Vector3.new(10 * dt, 0, 0)")]
    game = Game([floor(), *ram, part("Wall", [0.1, 20, 99], [12, 10, 0])], 150, join())
    assert game.axis(0)[59] == pytest.approx(7, abs=0.02) and max(game.axis(0)) < 11
    crate = loose("Crate", [6, 6, 6], [-8, 3, 0], velocity=[60, 0, 0], density=50)
    assert set(Game([floor(), crate], 60, join(), starterPlayer={"mass": 0}).axis(0)) == {0}


@pytest.mark.parametrize("density, force, low, high", [
    (1, 10000, 20, 32), (1, 0, -0.01, 0.01), (20, 10000, -0.01, 0.05)])
def test_it_shoves_what_its_force_can_move(density, force, low, high):
    game = Game([floor(), loose("Crate", [4, 4, 4], [5, 2, 0], density=density)], 120, join(), EAST,
                starterPlayer={"pushForce": force})
    within("the crate's way", game.axis(0, "Crate", "parts")[-1] - 5, low, high)
    assert all(b - a > 2.95 for a, b in zip(game.axis(0), game.axis(0, "Crate", "parts")))


@pytest.mark.parametrize("degrees, origin", [(0, [0, 0, 0]), (37, [3000, 200, -5000])])
@pytest.mark.parametrize("side", [2.5, 3, 3.5, 4])
def test_it_shoves_a_light_crate_at_about_its_walking_speed(side, degrees, origin):
    world, way = turned([floor(), loose("Crate", [side] * 3, [5, side / 2, 0])], degrees, origin)
    game = Game(world, 120, join(origin), do(1, move=[way[0], way[2]]))
    start = world[1]["position"]
    gone = sum((game.axis(axis, "Crate", "parts")[-1] - start[axis]) * way[axis] for axis in (0, 2))
    within("the crate's way", gone, 24, 32)


def test_groups_and_masks_let_it_through():
    world = [floor(), {"class": "CollisionGroup", "name": "ghosts", "ignores": ["walls"]},
             {"class": "CollisionGroup", "name": "walls"}, part("A", [1, 9, 9], [5, 4, 0], collisionGroup="walls"),
             part("B", [1, 9, 9], [10, 4, 0], collisionLayers=2), part("C", [1, 9, 9], [15, 4, 0])]
    game = Game(world, 90, join(), EAST, starterPlayer={"collisionGroup": "ghosts", "collisionMask": 1})
    assert game.axis(0)[-1] == pytest.approx(13.5, abs=0.01) and not game.touches("A")


@pytest.mark.parametrize("solid", [False, True])
def test_characters_pass_through_each_other_unless_told_not_to(solid):
    game = Game([floor()], 60, join(), join((6, 0, 0), "Q"), EAST,
                starterPlayer={"collideWithCharacters": solid, "mass": 0})
    assert (game.axis(0)[-1] == pytest.approx(4, abs=0.02)) == solid and set(game.axis(0, "Q")) == {6}


@pytest.mark.parametrize("solid", [False, True])
def test_a_ladder_is_climbed_held_and_left_at_the_top(solid):
    world = [floor(), part("Ladder", [0.4, 20, 3], [4.8, 10, 0], climbable=True, canCollide=solid),
             part("Tower", [60, 20, 20], [35, 10, 0])]
    game = Game(world, 280, join(), EAST, do(61, move=[0, 0]), do(121, move=[1, 0]))
    near("the climb", game.speed(1, 60), 10, 0.01)
    near("the slip while holding on", game.speed(1, 120), 0, 1e-3)
    assert game.axis(1)[-1] == pytest.approx(22.5, abs=0.01) and game.states()[-1] == "running"
    down = Game(world, 150, join(), EAST, do(61, move=[-1, 0]))
    assert down.states() == ["running", "climbing", "standing", "running"] and down.axis(0)[-1] < -5
    off = Game(world, 110, join(), EAST, do(61, move=[0, 0]), *hop(70))
    assert "jumping" in off.states() and off.axis(0)[-1] < 0


@pytest.mark.parametrize("shape, degrees", [("box", 10), ("box", -25), ("cylinder", 2), ("cylinder", -8)])
def test_it_climbs_straight_when_steered_roughly_at_a_ladder(shape, degrees):
    way = [math.cos(math.radians(degrees)), math.sin(math.radians(degrees))]
    game = Game([floor(), part("Ladder", [2, 40, 2], [2.5, 20, 0], shape=shape, climbable=True)], 180, join(),
                do(1, move=way))
    assert game.states()[-1] == "climbing" and game.axis(1)[-1] > 25
    near("the drift", game.axis(2)[-1], game.axis(2)[20], 0.02)


def test_it_climbs_sideways_when_steered_well_to_the_side():
    game = Game([floor(), part("Net", [1, 40, 40], [2, 20, 0], climbable=True)], 60, join(), do(1, move=[1, 1]))
    near("the climb", game.speed(1, 60), 10 / math.sqrt(2), 0.1)
    near("the traverse", game.speed(2, 60), 10 / math.sqrt(2), 0.1)


def test_it_swims_dives_and_leaps_ashore():
    world = [part("Bed", [99, 2, 99], [0, -31, 0]), part("Sea", [40, 30, 40], [0, -15, 0], water=True),
             part("Shore", [90, 31, 40], [65, -14.5, 0])]
    game = Game(world, 420, join((0, 3, 0)), do(40, sneak=True), do(101, sneak=False), do(161, move=[1, 0], jump=True),
                do(380, jump=False))
    near("the dive", game.speed(1, 100), -12, 0.01)
    near("the rise at rest", game.speed(1, 160), 0.4 * 12, 1e-3)
    assert game.states()[:2] == ["falling", "swimming"] and game.axis(1)[-1] == pytest.approx(3.5, abs=0.01)


def test_it_flies_where_it_looks_until_told_to_fall():
    game = Game([floor(), later(0.1, 'c:changeState("flying") task.wait(1.5) c:changeState("falling")')], 200,
                join(), do(1, move=[1, 0], look=[1, 1, 0]))
    assert [game.speed(0, 90), game.speed(1, 90)] == pytest.approx([32 / math.sqrt(2)] * 2, abs=0.05)
    assert game.states()[:4] == ["running", "flying", "falling", "running"]


def test_a_flat_world_ignores_z():
    world = [part("Floor", [99, 2, 1], [0, -1, -40]), part("Step", [99, 1, 1], [55, 0.5, 9]),
             part("Rock", [8, 8, 8], [25, 4, 70], shape="sphere")]
    game = Game(world, 120, join((0, 0, 3)), do(1, move=[1, 1]), workspace={"dimensions": 2})
    assert set(game.axis(2)) == {3} and game.track("position")[-1] == pytest.approx([20, 3.5, 3], abs=0.02)


def test_a_world_in_meters_has_its_own_defaults():
    world = [floor(), part("Slab", [4, 0.5, 4], [4, 0.25, 0]), part("Block", [9, 1.5, 4], [10.5, 0.75, 0])]
    game = Game(world, 240, {**join(), "position": [0, 0.9, 0]}, EAST, *hop(120), workspace={"units": "meters"})
    near("the speed", game.speed(0, 60), 4.317, 0.01)
    assert [game.axis(1)[110], game.axis(1)[-1], game.track("health")[0]] == pytest.approx([1.4, 2.4, 20], abs=0.01)


def test_without_follow_slopes_it_runs_off_a_descent():
    game = Game([ramp(30)[0]], 90, join((0, 1, 0)), do(30, move=[1, 0]), starterPlayer={"followSlopes": False})
    assert game.track("grounded")[25] and not all(game.track("grounded")[30:])


def test_touches_are_swept_and_each_one_ends():
    world = [floor(), part("Net", [0.05, 9, 9], [40, 4, 0], canCollide=False), part("Near", [9, 9, 1], [0, 4, 1.6]),
             part("Deaf", [9, 9, 9], [0, 4, 0], canCollide=False, canTouch=False),
             ball("Shot", 0.2, [0, 3, -107], velocity=[0, 0, 900], gravityScale=0, canCollide=False),
             later(0.5, "c:setVelocity(Vector3.new(1500, 0, 0))")]
    game = Game(world, 60, join(), do(34, leave=True))
    assert [game.touches(name) for name in ("Net", "Shot", "Floor")] == [["touched", "touchEnded"]] * 3
    assert not game.touches("Near") and not game.touches("Deaf") and "characters" not in game.frames[-1]


def test_the_hash_covers_characters_and_not_the_threads():
    world = [floor(), *(loose(f"C{i}", [3, 3, 3], [4 + 4 * i, 1.5, i % 3]) for i in range(9))]
    hashes = [Game(world, 90, join(), do(1, move=[x, 0]), flags=["--threads", threads]).lines[-1]["summary"]["hash"]
              for x, threads in [(1, "1"), (1, "3"), (-1, "1"), (-0.5, "1")]]
    assert hashes[0] == hashes[1] and len(set(hashes)) == 3


@pytest.mark.parametrize("speed", [30, 150])
@pytest.mark.parametrize("way", [-1, 1])
def test_hopping_along_a_train_ends_at_its_wall(speed, way):
    walls = [loose(f"Wall{x}", [0.2, 14, 10], [x, 7, 0]) for x in (-5, 5)]
    welds = [{"class": "WeldConstraint", "part0": "Train", "part1": wall["name"]} for wall in walls]
    drive = each_tick("Train", f"v = math.min((v or 0) + 2, {speed}) p.position = p.position + Vector3.new(v*dt, 0, 0)")
    game = Game([part("Train", [10, 1, 10], [0, -0.5, 0]), *walls, *welds, drive], 300, join(),
                do(120, move=[way, 0], jump=True))
    near("its distance from the wall's middle", way * (game.axis(0, f"Wall{5 * way}", "parts")[-1] - game.axis(0)[-1]),
         1.1, 0.05)


def test_a_model_takes_its_characters_along():
    camp = {"class": "Model", "name": "Camp", "children": [
        part("Deck", [10, 1, 10], [0, -0.5, 0]), {"class": "Character", "name": "Guard", "position": [3, 2.5, 0]}]}
    game = Game([camp, script("""local camp = workspace:find("Camp")
        camp:pivotTo(camp:getPivot().position + Vector3.new(100, 20, 0))
        task.wait(0.5)
        print(camp:find("Guard").position.x, camp:find("Guard").position.y)""")], 40)
    assert [float(word) for word in game.printed[0].split()] == pytest.approx([103, 22.5], abs=0.02)
