"""Parts that are welded or tied to characters."""
import math
from pathlib import Path

import pytest

from harness import G, ball, floor, joint, loose, near, part, peaks, rotate, script, within
from lua_harness import Outcome
from player_harness import Game, do, hop, join, later
from rigs import cart

CHAOS = Path(__file__).with_name("character_chaos.lua")
WEAR = ('local hat = workspace:find("Hat") hat.cframe = c.cframe * CFrame.new(%s) '
        'local weld = hat:add("WeldConstraint", { part0 = c, part1 = hat })')


def tie(kind, other, more=""):
    return later(0, f'c:add("{kind}Constraint", {{ part0 = c, part1 = workspace:find("{other}"), {more} }})')


def npc(position, **more):
    return {"class": "Character", "name": "G", "position": position, **more}


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_welded_part_keeps_its_place_through_turns_jumps_walls_and_teleports(dimensions):
    wear = later(0.1, WEAR % "0, 1, -2" + " task.wait(2) c:teleport(Vector3.new(-50, 9, 0))")
    game = Game([floor(), part("Wall", [1, 20, 99], [15, 10, 0]), loose("Hat", [1, 1, 1], [50, 1, 0]), wear], 200,
                join(),
                do(2, move=[1, 0]), *hop(30), do(100, move=[-1, 0.5]), workspace={"dimensions": dimensions})
    for tick in range(9, 200):
        offset = rotate(game.track("orientation")[tick], [0, 1, -2])
        place = [a + b for a, b in zip(game.track("position")[tick], offset)]
        assert game.track("position", "Hat", "parts")[tick] == pytest.approx(place, abs=0.01)
    near("how near it got to the wall", max(game.axis(0)), 13.5, 0.01)


def test_a_carried_crate_weighs_and_is_dropped_with_its_velocity():
    plate = [part("Base", [1, 1, 1], [0, -9, 0]), loose("Plate", [60, 0.5, 6], [0, 0, 0], mass=2),
             joint("Prismatic", "Base", "Plate"),
             joint("Spring", "Base", "Plate", restLength=9, stiffness=8000, damping=600)]
    drop = " print(hat.assemblyRoot.name) task.wait(3) weld:destroy() print(hat.velocity.x // 1)"
    wear = later(0, WEAR % "0, 4, 0" + drop)
    game = Game([*plate, loose("Hat", [2, 2, 2], [50, 1, 0]), wear], 190, join((0, 0.25, 0)), do(150, move=[1, 0]))
    near("the plate's height", game.axis(1, "Plate", "parts")[140], -(2 + 14 + 8) * G / 8000, 0.02)
    assert game.printed[0] == "P" and float(game.printed[1]) in (15, 16)


def test_a_shield_stops_a_ball_and_passes_the_blow_on():
    wear = later(0, WEAR % "0, 0, -2")
    game = Game([loose("Hat", [5, 5, 0.4], [50, 1, 0], mass=6),
                 ball("A", 1, [2, 2.5, -20], mass=10, velocity=[0, 0, 60]), wear],
                40, join(), workspace={"gravity": 0})
    near("its speed", game.track("velocity")[-1][2], 20, 2)


def test_what_it_wears_sleeps_with_it_and_falls_when_it_is_gone():
    game = Game([floor(), npc([0, 2.5, 0]), loose("Hat", [1, 1, 1], [0, 5.5, 0]), joint("Weld", "G", "Hat"),
                 later(2, "workspace:find('G'):destroy()")], 200)
    assert game.track("sleeping", "Hat", "parts")[100] and game.axis(1, "Hat", "parts")[100] == pytest.approx(5.5)
    near("its height", game.axis(1, "Hat", "parts")[-1], 0.5, 0.02)


def test_a_hat_does_not_push_the_car_that_its_wearer_sits_in():
    seat = {**loose("Seat", [4, 1, 4], [0, 0.5, 0]), "class": "Seat"}
    cab = [seat, loose("Roof", [4, 0.5, 4], [0.8, 6.5, 0], density=0.01), joint("Weld", "Seat", "Roof")]
    wear = later(0, WEAR % "1, 3, 0" + " workspace:find('Seat'):sit(c)")
    game = Game([floor(), *cab, loose("Hat", [1, 1, 1], [50, 1, 0]), wear], 200, join((9, 0, 0)))
    assert game.track("position", "Seat", "parts")[-1] == pytest.approx([0, 0.5, 0], abs=0.05)


@pytest.mark.parametrize("kind, length", [("Rope", "length = 20"), ("Rod", "")])
@pytest.mark.parametrize("mass", [0, 14])
def test_it_swings_as_a_pendulum(kind, length, mass):
    start = (20 * math.sin(0.3), -20 * math.cos(0.3) - 2.5, 0)
    game = Game([part("Hook", [1, 1, 1], [0, 0, 0]), tie(kind, "Hook", length)], 600, join(start),
                starterPlayer={"mass": mass})
    swings = peaks(game.axis(0))
    near("the period", (swings[-1][0] - swings[0][0]) / (len(swings) - 1) / 60,
         2 * math.pi * math.sqrt(20 / G) * 1.0057, 0.03)
    within("the last swing", swings[-1][1] / start[0], 0.9, 1.01)
    within("the length", max(math.hypot(*p) for p in game.track("position")), 19.9, 20.1)


def test_it_hangs_still_from_a_spring_at_its_stretch():
    game = Game([part("Hook", [1, 1, 1], [0, 0, 0]),
                 tie("Spring", "Hook", "restLength = 5, stiffness = 500, damping = 100")],
                400, join((0, -8, 0)))
    assert game.axis(1)[-60:] == pytest.approx([-5 - 14 * G / 500] * 60, abs=0.05)


def test_a_rope_that_is_reeled_in_lifts_it_off_the_floor():
    reel = later(0, """local rope = workspace:add("RopeConstraint", { part0 = c, part1 = workspace:find("Hook"), length
        = 30 })
        while rope.length > 10 do rope.length = rope.length - 0.1 task.wait() end""")
    game = Game([floor(), part("Hook", [1, 1, 1], [0, 30, 0]), reel], 300, join())
    assert game.axis(1)[-30:] == pytest.approx([20] * 30, abs=0.2) and game.states() == ["standing", "falling"]


def test_a_leash_holds_it_and_it_drags_what_is_light():
    held = Game([floor(), part("Post", [1, 5, 1], [-2, 2.5, 0]), tie("Rope", "Post", "length = 10")], 120, join(),
                do(1, move=[1, 0]))
    assert held.axis(0)[-30:] == pytest.approx([8] * 30, abs=0.15) and held.states() == ["running"]
    towing = Game([floor(), loose("Sled", [2, 2, 2], [-4, 1, 0]), tie("Rope", "Sled", "length = 6")], 180, join(),
                  do(1, move=[1, 0]))
    near("its speed", towing.speed(0, 180), 16, 1)
    within("the sled's distance", towing.axis(0)[-1] - towing.axis(0, "Sled", "parts")[-1], 4, 6.1)


def test_a_heavy_part_tows_it():
    tug = ball("Tug", 2, [5, 2.5, 0], mass=1e5, velocity=[40, 0, 0], gravityScale=0)
    game = Game([floor(), tug, tie("Rope", "Tug", "length = 8")], 120, join())
    near("its distance", game.axis(0, "Tug", "parts")[-1] - game.axis(0)[-1], 8, 0.2)


def test_other_joints_refuse_a_character():
    game = Game([floor(),
                 later(0, 'print(select(2, pcall(workspace.add, workspace, "HingeConstraint", { part0 = c })))')], 3,
                join())
    assert "only welds, Motor6Ds, ropes, rods and springs" in game.printed[0]


@pytest.mark.parametrize("seed", range(6))
def test_any_edits_of_characters_and_what_is_joined_to_them_give_the_same_run_on_any_threads(seed):
    world = [floor(), part("Sea", [30, 6, 30], [15, 3, 0], water=True), script(CHAOS.read_text())]
    runs = [Outcome(world, 400, flags=["--seed", str(seed), "--threads", str(threads)],
                    workspace={"dimensions": 2 if seed % 3 == 0 else 3}) for threads in (1, 2)]
    assert (runs[0].status, runs[0].errors) == (0, "")
    assert runs[0].summary["hash"] == runs[1].summary["hash"]


def test_one_that_is_roped_to_its_own_cart_cannot_drive_it():
    game = Game([floor(), *cart(), tie("Rope", "Car", "length = 4.5")], 300, join((0, 2, 0)), do(20, move=[1, 0]))
    assert game.states() == ["standing", "running"]
    near("how far the cart went", game.axis(0, "Car", "parts")[-1], 0, 2)


def test_a_leash_between_two_draws_in_after_one_teleports():
    game = Game([floor(), npc([5, 2.5, 0]), tie("Rope", "G", "length = 8"),
                 later(1, "c:teleport(Vector3.new(-90, 2.5, 0))")], 300, join())
    near("their distance", game.axis(0, "G")[-1] - game.axis(0)[-1], 8, 0.1)
