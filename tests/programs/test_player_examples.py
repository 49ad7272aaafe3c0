"""Each world in configs/players does what it says."""
import math

import pytest

from harness import ROOT, near, part, rotate, within
from player_harness import Game, do, hop, join

FOLDER = ROOT / "configs" / "players"


def test_the_healing_zone_heals_only_those_inside():
    game = Game(FOLDER / "healing_zone.json", 300, join(), do(1, move=[1, 0]))
    health = game.track("health")
    assert health[30] == 30 and health[200] == health[-1]
    near("what crossing 12 studs and its own width heals", health[-1] - 30, 20 * 14 / 16, 0.7)


def test_the_jump_pad_throws_to_its_height():
    game = Game(FOLDER / "jump_pad.json", 120, join(), do(1, move=[1, 0]))
    near("the height", max(game.axis(1)) - 2.5, 30, 0.3)
    near("the speed in flight", game.speed(0, 80), 16, 0.1)


def test_ice_doubles_the_pace_and_lengthens_the_stop():
    game = Game(FOLDER / "ice.json", 360, join(), do(1, move=[1, 0]), do(241, move=[0, 0]))
    near("the speed on grass", game.speed(0, 90), 16, 0.1)
    near("the speed on ice", game.speed(0, 240), 32, 0.1)
    near("the slide", game.axis(0)[-1] - game.axis(0)[239], 32**2 / (2 * 38), 0.4)


def test_checkpoints_bring_the_fallen_back():
    game = Game(FOLDER / "checkpoints.json", 600, join(None), do(1, move=[1, 0]), do(330, move=[0, 0]))
    assert game.printed == ["P reached stage 1", "P reached stage 2"] and "dead" in game.states()
    assert game.track("position")[-1] == pytest.approx([50, 3.5, 0], abs=0.01)


def test_the_spawn_shield_lasts_three_seconds_in_each_life():
    health = Game(FOLDER / "spawn_shield.json", 480, join(None)).track("health")
    born = health.index(100, health.index(0))
    assert health[:179] == [100] * 179 and health[215] < 100 and health[born:born + 179] == [100] * 179


def test_nobody_jumps_or_dies_in_the_lobby():
    game = Game(FOLDER / "lobby.json", 400, join(None), *hop(20), do(60, move=[1, 0]), do(220, move=[0, 0]))
    assert not {"jumping", "dead"} & set(game.states()) and min(game.axis(1)) < -400
    assert game.track("position")[-1] == pytest.approx([0, 3.5, 0], abs=0.01)


def test_the_hitscan_weapon_hurts_reloads_and_stops_at_cover():
    shots = [line for tick in [10, 14, 30, 50] for line in [do(tick, actions={"fire": 1}), do(tick + 1, actions={})]]
    game = Game(FOLDER / "hitscan.json", 90, join(), join((30, 0, 0), "Q"), join((30, 0, 40), "R"),
                do(2, look=[1, 0, 0]), *shots, do(70, look=[30, 0, 40], actions={"fire": True}))
    assert [game.track("health", "Q")[tick] for tick in (5, 20, 40, 60)] == [100, 60, 20, 0]
    assert game.printed == ["P got Q"] and game.track("health", "R")[-1] == 100


GROUNDS = {
    "tiles": [part(f"T{i}_{j}", [8, 2, 8], [8 * i, -1, 8 * j]) for i in range(-2, 12) for j in range(-34, 2)],
    "terrain": [{"class": "Terrain", "size": [768, 16, 768], "position": [0, -9, 0],
                 "generate": {"seed": 7, "hilliness": 0.5}}],
}


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("car, top_speed", [("skid_car", 30), ("sprung_car", 50)])
def test_a_car_drives_turns_right_and_stops(car, top_speed, ground):
    files = {f"{car}.json": (FOLDER / f"{car}.json").read_text()}
    world = [*GROUNDS[ground], {"class": "Include", "name": "Car", "file": f"{car}.json"}]
    game = Game(world, 480, join((0, 5, 0)), do(60, throttle=1), do(300, steer=1), do(345, steer=0, throttle=0),
                files=files)
    turns = game.track("orientation", "Car/Chassis", "parts")
    speeds = [math.hypot(*v) for v in game.track("velocity", "Car/Chassis", "parts")]
    assert set(game.track("state")[59:]) == {"seated"}
    near("the top speed", speeds[295], top_speed, 0.1 * top_speed)
    assert game.axis(2)[295] < -2.5 * top_speed and rotate(turns[295], [0, 0, -1])[2] < -0.95
    within("how far right it points", rotate(turns[-1], [0, 0, -1])[0], 0.5, 1)
    assert speeds[-1] < 1 and min(rotate(turn, [0, 1, 0])[1] for turn in turns) > 0.9
    seat = game.track("position", "Car/Seat", "parts")
    assert all(abs(math.dist(a, b) - 2.75) < 0.01 for a, b in zip(seat[60:], game.track("position")[60:]))
    if ground == "tiles":
        heights = game.axis(1, "Car/Chassis", "parts")[220:295]
        near("the jolts over the seams", max(heights) - min(heights), 0, 0.05)


@pytest.mark.parametrize("x, car", [(-12, "SkidCar"), (12, "SprungCar")])
def test_a_player_jumps_into_a_car_and_drives_out_of_the_yard(x, car):
    game = Game(FOLDER / "driving.json", 500, join((x, 0, 12)), do(10, move=[0, -1]), *hop(20),
                do(100, move=[0, 0], throttle=1))
    assert game.states()[-1] == "seated" and game.axis(2, f"{car}/Chassis", "parts")[-1] < -150


def test_the_boat_takes_its_driver_and_its_crate_round_a_bend():
    game = Game(FOLDER / "boat.json", 600, join(None), do(30, move=[1, 0]), do(90, move=[0, 0], throttle=1),
                do(300, steer=1))
    hull, crate = (game.frames[-1]["parts"][name] for name in ("Hull", "Crate"))
    assert game.states()[-1] == "seated" and game.axis(2, "Hull", "parts")[300] < -50
    assert max(game.axis(0, "Hull", "parts")) > 20
    assert rotate(hull["orientation"], [0, 1, 0])[1] > 0.98 and math.dist(hull["position"], crate["position"]) < 6


def test_a_crate_is_lifted_carried_and_thrown():
    presses = [do(tick, actions={"carry": tick % 2 == 0}) for tick in (16, 17, 100, 101)]
    game = Game(FOLDER / "carrying.json", 200, join(), do(1, move=[1, 0]), *presses[:2], do(99, move=[0, 0]),
                *presses[2:])
    assert game.track("position", "Crate", "parts")[90] == pytest.approx([game.axis(0)[90], 6.1, 0], abs=0.01)
    assert game.axis(0, "Crate", "parts")[-1] > game.axis(0)[-1] + 15


def test_the_mine_hurts_throws_and_breaks():
    game = Game(FOLDER / "mine.json", 120, join(), do(1, move=[1, 0]))
    assert game.printed == ["P found the mine"] and 40 < game.track("health")[-1] < 50 and max(game.axis(1)) > 4
    assert game.axis(1, "Sign", "parts")[-1] != 5


def test_a_wrestler_shoves_an_idle_one_out_of_the_ring():
    game = Game(FOLDER / "sumo.json", 220, join(), join((3, 0, 0), "Q"), do(1, move=[1, 0]), do(104, move=[0, 0]))
    assert game.printed == ["P threw out Q"]
