"""--save. Worlds stop their own server with game:shutdown(), so that the last save is of a known tick."""
import json
import os
import random
import re
import resource
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import ROOT, TUMBLE, TUMBLED, Run, floor, joint, loose, part, script
from operating_harness import ctl, lua, serve_game
from test_network import CRATES, LOOPBACK, Server, run, serve, until, world  # noqa: F401

# flake8: noqa: F811


def write(folder, objects, **top):
    path = folder / "world.json"
    path.write_text(json.dumps({"version": 1, "objects": objects, **top}))
    return path


def stop_at(tick):
    return script(f"if game.resumed then return end while game.tick < {tick} do task.wait() end game:shutdown()")


def play(path, save, *flags):
    done = run(TUMBLED, "--world", path, "--save", save, "--threads", 1, *LOOPBACK, *flags)
    assert done.returncode == 0 and " error " not in done.stderr.lower(), done.stderr
    return done.stderr


def sim(path, ticks):
    done = run(TUMBLE, "sim", path, "--ticks", ticks)
    assert done.returncode == 0, done.stderr
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    return lines[-2]["parts"], [line["print"] for line in lines if "print" in line], lines[-1]["summary"]


def ticks_of(save):
    return json.loads(save.read_text())["save"]["ticks"]


def joints_world():
    """Each kind of joint, away from where it was set up by the time of the save."""
    kinds = {
        "Hinge": dict(axis=[0, 0, 1], limitsEnabled=True, lowerAngle=-70, upperAngle=70),
        "Prismatic": dict(axis=[0, 1, 0], limitsEnabled=True, lowerLimit=-2, upperLimit=2),
        "Cylindrical": dict(spinAxis=[0, 0, 1], limitsEnabled=True, lowerLimit=-1, upperLimit=1),
        "Universal": dict(axis=[1, 0, 0], limitsEnabled=True, maxAngle=50),
        "BallSocket": dict(), "Rod": dict(), "Rigid": dict(),
        "Spring": dict(restLength=1, stiffness=50, damping=20),
    }
    objects = []
    for n, (kind, more) in enumerate(kinds.items()):
        pivots = {} if kind in ("Rod", "Spring", "Rigid") else {"pivot1": [-3, 0, 0]}
        objects += [part(f"Post{n}", [0.5] * 3, [0, 20, 9 * n], canCollide=False),
                    loose(kind, [1, 1, 1], [3, 20, 9 * n]), joint(kind, f"Post{n}", kind, **pivots, **more)]
    return objects + [
        part("Winch", [1, 1, 1], [30, 0, 0]), loose("Drum", [2, 2, 1], [30, 0, 0]),
        joint("Hinge", "Winch", "Drum", axis=[0, 0, 1], servoEnabled=True, targetAngle=800, servoSpeed=30),
        loose("Thrown", [1, 2, 3], [-30, 0, 0], velocity=[3, 20, 0], angularVelocity=[0, 0, 3]),
        loose("Rider", [1, 1, 1], [-28, 0, 0], velocity=[3, 26, 0], angularVelocity=[0, 0, 3]),
        joint("Weld", "Thrown", "Rider"),
        loose("Dropped", [1, 1, 1], [40, 0, 0]), joint("Weld", "Winch", "Dropped", breakForce=1),
    ]


@pytest.mark.parametrize("dimensions", [3, 2])
def test_a_resumed_world_goes_on_as_if_it_had_never_stopped(tmp_path, dimensions):
    objects, save = joints_world(), tmp_path / "save.json"
    if dimensions == 2:
        objects = [{**each, "canCollide": False} if each["class"] == "Part" else each for each in objects]
    workspace = {"gravity": 30, "dimensions": dimensions}
    play(write(tmp_path, [*objects, stop_at(22)], workspace=workspace), save)
    path, ticks = write(tmp_path, objects, workspace=workspace), ticks_of(save)
    for later, tolerance in [(0, 1e-4), (40, 0.05)]:
        resumed, straight = sim(save, later)[0], sim(path, ticks + later)[0]
        assert set(resumed) == set(straight)
        for name, state in straight.items():
            for key in ["position", "orientation"] + ["velocity", "angularVelocity"] * (not later):
                assert resumed[name][key] == pytest.approx(state[key], abs=tolerance), (name, key, later)
    saved = {each["name"]: each for each in json.loads(save.read_text())["objects"]}
    assert saved["Weld_Dropped"]["enabled"] is False and "enabled" not in saved["Weld_Rider"]


def test_a_save_keeps_what_scripts_did_and_opens_anywhere(tmp_path):
    project, save = tmp_path / "game", tmp_path / "save.json"
    shutil.copytree(ROOT / "tests/fixtures/estate", project)
    said = re.findall(r"Report: (.*)", play(project / "world.json", save))
    shutil.rmtree(project)
    assert run(TUMBLE, "check", save).returncode == 0
    assert [line.replace("\t", " ") for line in sim(save, 2)[1]] == said == ESTATE


ESTATE = [
    "5 2.0 0.1 9007199254740993 true true Crate true 0.0 3.0",
    "Crate#2=2 Crate#3=3 Crate#4=first",
    "Old 3.0 true snow",
    "30.0 7 nil nil false",
    "rewritten",
]


def test_a_save_of_the_first_release_still_opens():
    parts, said, _ = sim(ROOT / "tests/fixtures/save-1.json", 2)
    assert said == ESTATE and {"Crate#2", "Crate#3", "Crate#4", "Rock", "Door"} <= set(parts)


def test_a_server_resumes_with_the_projects_present_scripts_and_can_be_recorded(tmp_path):
    save, made, code = tmp_path / "saves" / "save.json", tmp_path / "match.rec", tmp_path / "main.lua"
    save.parent.mkdir()
    path = write(tmp_path, [*CRATES, {"class": "Script", "file": "main.lua"}])
    code.write_text("print('old', game.resumed, math.random(1 << 40)) task.wait(0.1) game:shutdown()")
    first, ticks = play(path, save), ticks_of(save)
    code.write_text("print('new', game.resumed, game.tick, game.time * 60) task.wait(0.1) game:shutdown()")
    second = play(path, save, "--record", made)
    assert "resumed from" in second  and ticks_of(save) == 2 * ticks
    assert re.search(r"old\W+t?false", first) and re.search(r"new\W+t?true", second)
    again = run(TUMBLE, "replay", made, "--quiet")
    said, summary = map(json.loads, again.stdout.splitlines())
    assert again.returncode == 0 and summary["summary"]["hash"] in second
    assert list(map(float, said["print"].split()[2:])) == pytest.approx([0, ticks])
    code.unlink()
    third = play(path, save)
    assert "the copy in the save stands in" in third 


def samples():
    configs = ROOT / "configs"
    return [configs / "course/course.json", configs / "demo.json", *sorted(configs.glob("examples/*.json"))]


@pytest.mark.parametrize("sample", samples(), ids=lambda path: path.stem)
def test_the_samples_build_nothing_twice(serve, tmp_path, sample):
    save = tmp_path / "save.json"
    server = serve("--world", sample, "--save", save, "--threads", "1")
    until(lambda: server.status()["tick"] > (70 if sample.stem in ("cannon", "explosion") else 20))
    server.process.terminate()
    assert server.process.wait(60) == 0
    stored = len(json.loads(save.read_text())["storage"])
    spawned = {"demo": 2, "crate_rain": 1, "level_2d": stored}.get(sample.stem, 0)
    assert sim(save, 5)[2]["parts"] == sim(save, 0)[2]["parts"] + spawned
    if sample.stem == "cannon":
        assert sim(save, 90)[2]["parts"] == sim(save, 0)[2]["parts"]


@pytest.mark.parametrize("damage, cause", [
    (lambda text: text[:len(text) // 2], r"save.json:\d+: "),
    (lambda text: "", "the file ends"),
    (lambda text: "\0" * len(text), "save.json"),
    (lambda text: text.replace('"version": 1', '"version": 2'), "reads version 1"),
    (lambda text: text.replace('"ticks": ', '"ticks": -'), "whole number"),
    (lambda text: '{"version": 1, "objects": []}', "not a save"),
])
def test_a_damaged_save_is_refused_and_left_as_it_is(tmp_path, damage, cause):
    path, save = write(tmp_path, [*CRATES, stop_at(1)]), tmp_path / "save.json"
    play(path, save)
    save.write_text(text := damage(save.read_text()))
    done = run(TUMBLED, "--world", path, "--save", save, *LOOPBACK)
    assert done.returncode == 2 and re.search(cause, done.stderr) and "left as it is" in done.stderr
    assert save.read_text() == text


def test_a_file_that_cannot_serve_is_refused_at_the_start(serve, world, tmp_path):
    serve("--world", world, "--save", tmp_path / "taken.json")
    for flags, cause in [([tmp_path / "taken.json"], "another server"), ([tmp_path / "no/save.json"], "No such file"),
                         ([tmp_path], "not a plain file"), ([world], "not a save"),
                         ([tmp_path / "both", "--record", tmp_path / "both"], "the same file")]:
        done = run(TUMBLED, "--world", world, *LOOPBACK, "--save", *flags)
        assert done.returncode == 2 and cause in done.stderr


def test_a_link_and_the_files_mode_are_kept(tmp_path):
    path, link, save = write(tmp_path, [script("game:shutdown()")]), tmp_path / "link.json", tmp_path / "real.json"
    link.symlink_to("real.json")
    play(path, link)
    save.chmod(0o600)
    ticks = ticks_of(save)
    play(path, link)
    assert link.is_symlink() and save.stat().st_mode & 0o777 == 0o600 and ticks_of(save) > ticks


def test_ctl_saves_and_a_full_disk_leaves_the_last_good_save(serve, tmp_path):
    save, token = tmp_path / "save.json", tmp_path / "token"
    token.write_text("t" * 32)
    path = write(tmp_path, [loose("Crate", [1, 1, 1], [3 * n, 0, 0], gravityScale=0) for n in range(300)])
    server = serve("--world", path, "--save", save, "--save-interval", "0", "--admin-token-file", token)

    def ask():
        return run(TUMBLE, "ctl", "save", "--admin", server.admin, "--admin-token-file", token)

    assert not save.exists() and ask().returncode == 0
    good, most = save.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (len(good) // 2, most[1]))
    refused = ask()
    assert refused.returncode == 1 and "too large" in refused.stderr
    assert "tumble_save_failures_total 1\n" in server.get("/metrics")[1]
    server.process.terminate()
    server.exit_status = 1
    assert server.process.wait(60) == 1 and server.log.read_text().count("cannot save") == 2
    assert save.read_bytes() == good and not Path(f"{save}.tmp").exists()


COUNTER = """
local first, last = workspace:find("First"), workspace:find("Last")
game.stepped:connect(function()
    local count = (first:getAttribute("count") or 0) + 1
    first:setAttribute("count", count)
    last:setAttribute("count", count)
end)"""


def kill_while_saving(folder, kills):
    """Every other kill waits until the new file is being written. Returns how many left one behind."""
    folder.mkdir()
    bricks = [part("Brick", [1, 1, 1], [n, 0, 0], attributes={"note": "x" * 500}) for n in range(100)]
    path = write(folder, [floor() | {"name": "First"}, *bricks, floor() | {"name": "Last"}, script(COUNTER)])
    save, draft, rng, reached, drafts = folder / "save.json", folder / "save.json.tmp", random.Random(folder.name), 0, 0
    for kill in range(kills):
        draft.unlink(missing_ok=True)
        words = [TUMBLED, "--world", path, "--save", save, "--save-interval", "0.001", "--threads", "1", *LOOPBACK]
        with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
            children, deadline = Path(f"/proc/{server.pid}/task/{server.pid}/children"), time.monotonic() + 60
            try:
                while not (draft.exists() if kill % 2 else children.read_text() and save.exists()):
                    assert server.poll() is None and time.monotonic() < deadline
                    time.sleep(0.0002)
                time.sleep(0 if kill % 2 else rng.uniform(0, 0.005))
            finally:
                server.kill()
            assert "cannot" not in server.stderr.read()
        drafts += draft.exists()
        objects = json.loads(save.read_text())["objects"]
        count = objects[0]["attributes"]["count"]
        assert len(objects) == 103 and count == objects[-2]["attributes"]["count"] == ticks_of(save) >= reached
        reached = count
    return drafts


def test_two_hundred_kills_during_saves_each_leave_a_whole_save(tmp_path):
    with ThreadPoolExecutor(4) as lanes:
        assert sum(lanes.map(lambda lane: kill_while_saving(tmp_path / str(lane), 50), range(4))) > 0


@pytest.mark.parametrize("car", ["skid_car", "sprung_car"])
def test_an_example_car_that_fell_off_the_world_raises_no_error_then_or_on_resume(tmp_path, car):
    shutil.copy(ROOT / "configs/players" / f"{car}.json", tmp_path)
    objects = [{"class": "Include", "name": "Car", "file": car + ".json"}, stop_at(40)]
    save = tmp_path / "save.json"
    play(write(tmp_path, objects, workspace={"fallenPartsDestroyHeight": -5}), save)
    assert sim(save, 5)[2]["parts"] == 0


def test_a_save_during_play_leaves_out_players_characters_and_what_they_hold(serve, tmp_path):
    save = tmp_path / "save.json"
    source = """Players.spawned:connect(function(player)
        local copy = player.character:clone()
        copy.name, copy.parent = "Statue", workspace
        workspace:setAttribute("held", player.character:add("Part", { name = "Sword" }))
    end)"""
    npc = {"class": "Character", "name": "Guard", "position": [9, 3, 0]}
    server = serve_game(serve, tmp_path, "--save", save, "--save-interval", "0", lua=source, objects=[npc])
    with server.client("bots", "--count", 1, "--seconds", 60, "--idle") as bot:
        until(lambda: lua(server, "workspace:getAttribute('held') ~= nil") == "true")
        assert ctl(server, "save").returncode == 0
        text = save.read_text()
        bot.terminate()
        bot.communicate(timeout=60)
    assert [each["name"] for each in json.loads(text)["objects"] if each["class"] == "Character"] == ["Guard", "Statue"]
    assert '"name": "Sword"' not in text and "held" not in json.loads(text)["workspace"].get("attributes", {})


def test_without_a_key_no_user_id_passes_to_someone_else(tmp_path):
    """The second and third runs resume the same save, as after a crash or with an older copy."""
    path = write(tmp_path, [floor(), script("""
        Players.playerAdded:connect(function(player)
            print(player.userId .. " has " .. (workspace:getAttribute("coins" .. player.userId) or 0))
            workspace:setAttribute("coins" .. player.userId, 5)
            game:shutdown()
        end)""")])
    seen = []
    for index, name in enumerate(["first.json", "second.json", "third.json"]):
        if index:
            shutil.copy(tmp_path / "first.json", tmp_path / name)
        server = Server(tmp_path / f"{index}.log", ["--world", path, "--save", tmp_path / name], {})
        try:
            run(TUMBLE, "bots", server.wait_until_up().game, "--count", 1, "--seconds", 30)
            assert server.process.wait(60) == 0
        finally:
            server.process.kill()
        seen += re.findall(r"(\S+) has 0", server.log.read_text())
    assert len(set(seen)) == 3 and all(-2 ** 53 < int(each) < 0 for each in seen)


def test_a_failed_last_save_is_an_exit_status_of_1(tmp_path):
    path = write(tmp_path, [script('for _ = 1, 500 do workspace:add("Part") end game:shutdown()')])
    done = subprocess.run([TUMBLED, "--world", path, "--save", tmp_path / "save.json", *LOOPBACK], capture_output=True,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)), timeout=60)
    assert done.returncode == 1 and b"cannot save" in done.stderr


def test_older_saves_are_kept_spaced_in_time(tmp_path):
    path = write(tmp_path, [script("""
        workspace:setAttribute("run", (workspace:getAttribute("run") or 0) + 1)
        game:shutdown()""")])
    save = tmp_path / "save.json"

    def runs_after(seconds):
        for file in tmp_path.glob("save.json*"):
            os.utime(file, (0, file.stat().st_mtime - seconds))
        play(path, save)
        return [json.loads(file.read_text())["workspace"]["attributes"]["run"]
                for file in [save, *sorted(tmp_path.glob("save.json.old*"))]]

    assert runs_after(0) == [1]
    assert runs_after(0) == [2, 1]
    assert runs_after(100) == [3, 1], "a quick restart pushes nothing out"
    assert runs_after(1000) == [4, 3, 1]
    assert runs_after(5000) == [5, 4, 1], "runs 1 and 3 are less than ten minutes apart"
    assert runs_after(100000) == [6, 5, 4, 1]
    assert runs_after(100000) == [7, 6, 5, 1]
    assert runs_after(100000) == [8, 7, 6, 5, 1]
    assert runs_after(100000) == [9, 8, 7, 6, 1], "runs 1 and 5 are less than a day apart"
    assert runs_after(100000) == [10, 9, 8, 7, 6]


def test_a_guard_is_resumed_with_its_mass_its_hat_and_its_leash_and_a_spent_blast_is_not(tmp_path):
    guard = {"class": "Character", "name": "G", "position": [0, 2.5, 0], "mass": 30}
    objects = [floor(), guard, loose("Hat", [1, 1, 1], [0, 5.5, 0]), joint("Weld", "G", "Hat"),
               part("Post", [1, 5, 1], [-3, 2.5, 0]), joint("Rope", "Post", "G", length=9),
               {"class": "Explosion", "position": [-2, 1, 0], "blastPressure": 1}]
    save = tmp_path / "save.json"
    play(write(tmp_path, [*objects, stop_at(2)]), save)
    saved = [each for each in json.loads(save.read_text())["objects"] if each["class"] != "Script"]
    assert [each.get("mass") for each in saved if each["class"] in ("Character", "Explosion")] == [30]
    end = Run([*saved, script("workspace:find('G'):move(Vector3.new(1, 0, 0))")], 120)
    assert end.last("Hat")["position"] == pytest.approx([6, 5.5, 0], abs=0.15)
