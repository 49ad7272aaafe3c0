"""What characters do to each other."""
import itertools
import math

import pytest

from harness import floor, near, part
from player_harness import Game, do, join, later

SOLID = {"starterPlayer": {"collideWithCharacters": True}}


def least_distance(game, tick=-1):
    places = [state["position"] for state in game.frames[tick]["characters"].values()]
    return min(math.dist(a, b) for a, b in itertools.combinations(places, 2))


@pytest.mark.parametrize("mass, against, speed", [(14, 0, 8), (42, 0, 12), (14, -1, 0), (42, -1, 8), (4.667, -1, -8)])
def test_two_that_push_go_on_at_the_speed_of_their_momenta(mass, against, speed):
    game = Game([floor(), later(0.02, f"c.mass = {mass}")], 90, join(), join((3, 0, 0), "Q"), do(5, move=[1, 0]),
                do(5, "Q", move=[against, 0]), **SOLID)
    near("the speed", game.speed(0, 90, "Q"), speed, 0.5)
    near("their distance", least_distance(game), 2.1, 0.2)


def test_two_that_overlap_part_by_their_masses():
    game = Game([floor(), {"class": "Character", "name": "P", "position": [0, 2.5, 0], "mass": 42}], 60,
                join((1, 0, 0), "Q"), **SOLID)
    assert [game.axis(0)[-1], game.axis(0, "Q")[-1]] == pytest.approx([-0.25, 1.75], abs=0.02)


@pytest.mark.parametrize("count, ticks", [(12, 60), (300, 600)])
def test_a_crowd_in_one_spot_spreads_out_on_the_floor(count, ticks):
    game = Game([floor()], ticks, *(join(player=f"P{i}") for i in range(count)), **SOLID)
    places = [state["position"] for state in game.frames[-1]["characters"].values()]
    assert least_distance(game) > 1.9 and max(y for _, y, _ in places) < 2.51
    assert max(math.hypot(x, z) for x, _, z in places) < 2 * math.sqrt(count)


def test_a_crowd_jostles_and_touches_alike_on_any_threads():
    joins = [join(player=f"P{i}") for i in range(400)]
    one, three = (Game([floor()], 20, *joins, flags=["--threads", threads], **SOLID) for threads in "13")
    assert one.lines[:-1] == three.lines[:-1] and one.frames[0] != one.frames[-1]


def test_they_appear_apart_on_a_spawn_pad():
    pad = {**part("Pad", [10, 1, 10], [30, 0.5, 0], rotation=[0, 30, 0]), "class": "SpawnLocation"}
    game = Game([floor(), pad], 2, *(join(None, f"P{i}") for i in range(25)), **SOLID)
    assert least_distance(game, 0) > 2
    assert {round(s["position"][1], 2) for s in game.frames[1]["characters"].values()} == {3.5}


@pytest.mark.parametrize("solid", [False, True])
def test_both_are_told_of_a_touch_once(solid):
    game = Game([floor()], 90, join(), join((6, 0, 0), "Q"), do(1, move=[1, 0]), do(22, move=[-1, 0]),
                starterPlayer={"collideWithCharacters": solid})
    assert game.touches("Q") == ["touched", "touchEnded"]
    assert [line["event"] for line in game.lines
            if line.get("part") == "P" and line["other"] == "Q"] == game.touches("Q")


def test_a_touch_ends_when_one_leaves():
    assert Game([floor()], 9, join(), join(player="Q"), do(5, leave=True)).touches("Q") == ["touched", "touchEnded"]
