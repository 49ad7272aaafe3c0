"""The sample game can be played, and keeps to its rules."""
import json
import math
import re
import shutil
import subprocess

import pytest

from harness import ROOT, TUMBLE, rotate, script, within
from player_harness import do, join

COURSE = ROOT / "configs/course"


@pytest.fixture
def play(tmp_path):
    """Runs the course with one more script. Gives what was printed, and the states at every tenth tick."""

    def run(ticks, source, *inputs):
        shutil.copytree(COURSE, tmp_path, dirs_exist_ok=True)
        world, keys = tmp_path / "course.json", tmp_path / "inputs.jsonl"
        described = json.loads("".join(line for line in world.open() if not line.startswith("//")))
        described["objects"].append(script(source))
        world.write_text(json.dumps(described))
        keys.write_text("".join(json.dumps(line) + "\n" for line in inputs))
        command = [TUMBLE, "sim", world, "--ticks", str(ticks), "--every", "10", "--inputs", keys]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert (done.returncode, done.stderr) == (0, "")
        lines = [json.loads(line) for line in done.stdout.splitlines()]
        return [line["print"] for line in lines if "print" in line], [line for line in lines if "parts" in line]

    return run


def test_a_runner_finishes_and_is_on_the_leaderboard(play):
    printed, frames = play(6000, (ROOT / "tests/programs/course_runner.lua").read_text(), join(None))
    assert len(printed) == 3, frames[-1]["characters"]
    finished, board, cracks = printed
    seconds = float(re.fullmatch(r"board\tP#-?\d+\t(.*)", board)[1])
    assert finished == f"P finished in {seconds:.2f} s" and int(cracks.split()[1]) > 0
    within("the lap, of some 410 studs at 16 a second", seconds, 20, 90)
    assert all(frame["characters"]["P"]["state"] != "swimming" for frame in frames)


def test_a_short_cut_from_the_start_to_the_finish_counts_for_nothing(play):
    walk = """task.wait(0.5) local me = Players:getPlayers()[1].character
        for _, at in ipairs({ { -40, 101 }, { -40, 108 }, { 48, 108 }, { 48, 101 } }) do
            me:moveTo(Vector3.new(at[1], 6.5, at[2])) assert(me.arrived:wait())
        end
        print(me:getAttribute("checkpoint"), next(workspace:find("Leaderboard"):getAttributes()))"""
    assert play(700, walk, join(None))[0] == ["0 / 7\tnil"]


def test_the_lake_sends_a_swimmer_back(play):
    frames = play(240, "", join(None), do(10, move=[0.6, -0.8]), do(130, move=[0, 0]))[1]
    assert "swimming" in [frame["characters"]["P"]["state"] for frame in frames]
    assert frames[-1]["characters"]["P"]["position"] == pytest.approx([-40, 6.9, 120], abs=0.1)


def test_a_trapdoor_drops_whoever_stands_on_it(play):
    frames = play(120, "", join((48, 26.2, -40)))[1]
    assert (
        frames[3]["characters"]["P"]["position"][1] > 28
        and min(f["characters"]["P"]["position"][1] for f in frames) < 10
    )


@pytest.mark.parametrize("way, expected", [(1, [pytest.approx(8, abs=0.04)]), (-1, [])])
def test_a_lap_of_the_road_is_timed_if_it_goes_the_right_way(play, way, expected):
    carry = f"""task.wait(0.2)
        local lake = CFrame.new(workspace:find("Lake").position)
        local function place(turns)
            return lake * CFrame.angles(0, {way} * turns * 2 * math.pi, 0) * CFrame.new(0, 60, 140)
        end
        local seat = workspace:add("Seat", {{ cframe = place(-0.1) }})
        Players:getPlayers()[1].character:teleport(seat.position + Vector3.new(0, 3.2, 0))
        task.wait(0.3)
        for tick = -48, 500 do seat.cframe = place(tick / 480) task.wait() end
        for _, seconds in pairs(workspace:find("Best laps"):getAttributes()) do print("best", seconds) end"""
    printed = play(600, carry, join(None))[0]
    assert [float(line.split()[1]) for line in printed if line.startswith("best")] == expected


@pytest.mark.parametrize("car, x", [("RedCar", -24), ("BlueCar", -54)])
def test_a_player_walks_into_a_car_drives_round_a_bend_and_gets_out(play, car, x):
    side = [math.sin(math.radians(35)), -math.cos(math.radians(35))]
    frames = play(
        560,
        "",
        join((x + 7 * side[0], 4, 128 + 7 * side[1])),
        do(10, move=[-side[0], -side[1]]),
        do(60, move=[0, 0], throttle=1),
        do(112, steer=-1),
        do(141, steer=0),
        do(210, throttle=0),
        do(400, jump=True),
        do(402, jump=False),
    )[1]
    chassis = [frame["parts"][f"{car}/Chassis"] for frame in frames]
    states = [frame["characters"]["P"]["state"] for frame in frames]
    # The road begins at z = 138, and a car reaches 7.5 from its middle.
    assert chassis[4]["position"][2] + 7.5 < 138
    assert states[10:39] == ["seated"] * 29 and "seated" not in states[41:]
    assert math.dist(chassis[0]["position"], chassis[-1]["position"]) > 60
    assert rotate(chassis[-1]["orientation"], [0, 0, -1])[2] < 0.1
    assert min(rotate(state["orientation"], [0, 1, 0])[1] for state in chassis) > 0.9
    assert 6 < math.dist(frames[-1]["characters"]["P"]["position"], chassis[-1]["position"]) < 10


def test_walking_from_the_spawn_into_the_back_of_a_car_is_enough(play):
    frames = play(150, "", join((-40, 7, 120)), do(10, move=[0.89, 0.45]))[1]
    assert frames[-1]["characters"]["P"]["state"] == "seated"


def test_records_go_by_user_and_not_by_name_and_are_there_at_the_next_visit(play):
    source = """local Board, board = require("Board"), workspace:find("Leaderboard")
        task.wait() local first, second = table.unpack(Players:getPlayers())
        second.name = first.name
        print(Board.record(board, first, 30), Board.best(board, second), Board.record(board, second, 50))
        first.name = "Ada"
        print(Board.record(board, first, 31), Board.record(board, first, 29), json.encode(board:getAttributes()))
        local back = Players.playerAdded:wait() task.wait(0.3) print(back.character:getAttribute("medal"))"""
    printed = play(80, source, join(None), join(None, "Q"), do(30, "Q", leave=True), join(None, "Q", 40))[0]
    assert printed == ["true\tnil\ttrue", 'false\ttrue\t{"Ada#1":29,"P#2":50}', "silver"]
