"""--record and tumble replay. The frames are read and forged here by docs/internals/formats.md alone."""
import json
import re
import resource
import shutil
import struct
import subprocess

import pytest
import zstandard

from harness import ROOT, TUMBLE, TUMBLED, floor, script
from test_network import CRATES, LOOPBACK, run, serve, until, world  # noqa: F401

# flake8: noqa: F811
MAGIC = b"\x89TUMBLE\n"
INPUTS, FOOTAGE = 8, 9
FIXTURES = ROOT / "tests/fixtures"


def check(data):
    state = 0xcbf29ce484222325
    for byte in data:
        state = (state ^ byte) * 0x100000001b3 % 2**64
    return struct.pack("<I", (state ^ state >> 32) % 2**32)


def frames_of(path):
    data, at, frames = path.read_bytes(), len(MAGIC), []
    while at < len(data):
        end = at + 12 + struct.unpack_from("<I", data, at)[0]
        frames.append(data[at + 12:end])
        at = end
    return frames


def sealed(frames):
    lengths = [struct.pack("<I", len(frame)) for frame in frames]
    return MAGIC + b"".join(n + check(n) + check(frame) + frame for n, frame in zip(lengths, frames))


def read_varint(data, at):
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7f) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7f | 0x80]) + varint(value >> 7)


def fields_of(data):
    at = 0
    while at < len(data):
        key, at = read_varint(data, at)
        value, at = read_varint(data, at)
        yield key >> 1, data[at:at + value] if key & 1 else value
        at += value if key & 1 else 0


def field(number, data):
    return varint(number << 1 | 1) + varint(len(data)) + data


def entries_of(path, track):
    """Of a recording too short for a second key frame."""
    packed = b"".join(data for frame in frames_of(path)[1:] for number, data in fields_of(frame) if number == track)
    return [entry for _, entry in fields_of(zstandard.ZstdDecompressor().decompressobj().decompress(packed))]


def reframed(path, edit=lambda tick, inputs: inputs):
    """The header, and then a frame for each tick from 0 on, whose inputs have been through `edit`."""
    inputs = [edit(tick, entry) for tick, entry in enumerate(entries_of(path, INPUTS))]
    frames = [field(INPUTS, zstandard.compress(field(INPUTS, entry))) for entry in inputs]
    for entry in entries_of(path, FOOTAGE):
        said = dict(fields_of(entry))
        frames[-1 if 4 in said else said[1]] += field(FOOTAGE, zstandard.compress(field(FOOTAGE, entry)))
    return frames_of(path)[:1] + frames


def expect_same_parts(shown, truth):
    assert set(shown) == set(truth)
    for name, state in truth.items():
        assert shown[name]["position"] == pytest.approx(state["position"], abs=0.02)


def lines(done):
    """Without the timings."""
    found = [json.loads(line) for line in done.stdout.splitlines()]
    return found[:-1] + [{key: value for key, value in found[-1]["summary"].items() if "Ms" not in key}]


def record(folder, objects, ticks=30):
    path, made = folder / "world.json", folder / "match.rec"
    path.write_text(json.dumps({"version": 1, "objects": objects}))
    assert run(TUMBLE, "sim", path, "--ticks", ticks, "--record", made).returncode == 0
    return made


def test_a_replay_prints_what_sim_did_without_the_project(tmp_path):
    project, made, inputs = tmp_path / "game", tmp_path / "match.rec", tmp_path / "inputs.jsonl"
    shutil.copytree(ROOT / "tests/fixtures/match", project)
    inputs.write_text('{"tick": 2, "player": "P", "join": true, "position": [3, 4, 5]}\n'
                      '{"tick": 5, "player": "P", "move": [1, 0], "actions": {"fire": true}}\n')
    first = run(TUMBLE, "sim", project / "world.json", "--ticks", 50, "--every", 10, "--seed", 9, "--no-sleep",
                "--inputs", inputs, "--record", made)
    shutil.rmtree(project)
    again = run(TUMBLE, "replay", made, "--every", 10, "--threads", 2, TUMBLE_SIMD="baseline")
    assert (first.returncode, again.returncode) == (0, 0) and "every hash matches" in again.stderr
    assert lines(again) == lines(first) and "Rock" in lines(again)[-2]["parts"]
    assert lines(run(TUMBLE, "replay", made, "--ticks", 20))[-1]["ticks"] == 20


def test_a_served_match_with_bots_replays_to_the_same_hash(serve, tmp_path):
    made = tmp_path / "match.rec"
    server = serve("--world", ROOT / "configs/players/hitscan.json", "--record", made, "--seed", "3")
    run(TUMBLE, "bots", server.game, "--count", 6, "--seconds", 1.5, "--loss", 5, "--latency", 20)
    server.process.terminate()
    assert server.process.wait(60) == 0
    ticks, expected = re.search(r"recorded (\d+) ticks .* hash is (\w+)", server.log.read_text()).groups()
    done = run(TUMBLE, "replay", made, "--every", 10)
    assert done.returncode == 0 and any(line.get("characters") for line in lines(done))
    assert (lines(done)[-1]["ticks"], lines(done)[-1]["hash"]) == (int(ticks), expected)


def test_a_recording_cut_anywhere_plays_up_to_the_cut(tmp_path):
    made = record(tmp_path, CRATES, 4)
    frames = reframed(made)
    data, ends = sealed(frames), [len(sealed(frames[:n + 2])) for n in range(5)]
    for size in [0, 3, 15, 100, ends[0] - 1, *range(ends[0], len(data), 11)]:
        made.write_bytes(data[:size])
        done, shown = run(TUMBLE, "replay", made, "--quiet"), run(TUMBLE, "replay", made, "--show")
        assert shown.returncode == done.returncode and re.search("empty|cut short", shown.stderr)
        if size < ends[0]:
            assert done.returncode == 2 and re.search("empty|cut short", done.stderr)
        else:
            assert done.returncode == 0 and "cut short" in done.stderr
            assert lines(done)[-1]["ticks"] == sum(end <= size for end in ends) - 1
    made.write_bytes(data[:ends[2] + 20] + bytes(500))
    assert "cut short after tick 2" in run(TUMBLE, "replay", made).stderr


@pytest.mark.parametrize("offset", [0, 3, 5, 9, 20])
def test_damage_is_told_from_a_cut(tmp_path, offset):
    made = record(tmp_path, CRATES)
    frames = reframed(made)
    data = bytearray(sealed(frames))
    data[len(sealed(frames[:9])) + offset] ^= 0x10
    made.write_bytes(data)
    done = run(TUMBLE, "replay", made)
    assert done.returncode == 1 and "damaged after tick 7" in done.stderr


@pytest.mark.parametrize("statement, subject", [
    ("workspace:find('Crate'):applyImpulse(Vector3.new(0, 111, 0))", "the motion of parts"),
    ("workspace:setAttribute('score', 111)", "edits to the world"),
    ("workspace:find('Floor').position = Vector3.new(0, -1, 111)", "edits to the world"),
    ("print(111)", "what scripts print"),
])
def test_another_release_says_where_it_simulates_otherwise_and_shows_the_match_as_it_was(tmp_path, statement, subject):
    made = record(tmp_path, [*CRATES, script(f"for _ = 1, 12 do game.stepped:wait() end {statement}")])
    release, truth = run(TUMBLE, "--version").stdout.split()[1], lines(run(TUMBLE, "replay", made))[-2]
    frames = reframed(made, lambda tick, inputs: inputs if tick else inputs.replace(b"111", b"911"))
    frames[0] = frames[0].replace(release.encode(), b"7" + release[1:].encode())
    made.write_bytes(sealed(frames))
    done = run(TUMBLE, "replay", made)
    assert done.returncode == 1 and lines(done)[-1]["ticks"] == 30
    assert "Tumble 7" in done.stderr and re.search(f"first differs at tick 12, in .*{subject}", done.stderr)
    shown = run(TUMBLE, "replay", made, "--show")
    assert shown.returncode == 0
    expect_same_parts(json.loads(shown.stdout)["parts"], truth["parts"])


def test_what_a_later_release_added_is_skipped_but_a_later_format_is_refused(tmp_path):
    made = record(tmp_path, CRATES)
    unknown = field(60, bytes([9, 9])) + field(4, bytes([1 << 1, 99]))
    frames = reframed(made, lambda tick, inputs: unknown + inputs if tick == 3 else inputs)
    made.write_bytes(sealed(frames))
    done = run(TUMBLE, "replay", made)
    assert done.returncode == 0 and "unknown to this release" in done.stderr
    made.write_bytes(sealed([frames[0][:3] + bytes([3 << 1]) + frames[0][4:]]))
    done = run(TUMBLE, "replay", made)
    assert done.returncode == 2 and "in format 3" in done.stderr


def test_a_stored_match_is_shown_as_it_was():
    """churn-2.json is what `tumble sim --every 60` printed as it made the recording."""
    truths = json.loads((FIXTURES / "churn-2.json").read_text())
    for start in 0, 100:
        done = run(TUMBLE, "replay", FIXTURES / "churn-2.rec", "--show", "--every", 60, "--from", start)
        shown = [json.loads(line) for line in done.stdout.splitlines()]
        assert done.returncode == 0 and [line["tick"] for line in shown] == [t for t in (60, 120, 180) if t >= start]
        for line in shown:
            expect_same_parts(line["parts"], truths[str(line["tick"])])


def as_first_format(made):
    inputs = entries_of(made, INPUTS)
    version = inputs[0].index(bytes([1 << 1, 2 << 1])) + 1
    return sealed([inputs[0][:version] + bytes([1 << 1]) + inputs[0][version + 1:], *inputs[1:]])


def test_a_recording_of_the_first_format_is_converted_and_kept(tmp_path):
    made, old, new = record(tmp_path, CRATES), tmp_path / "old.rec", tmp_path / "new.rec"
    old.write_bytes(as_first_format(made))
    assert run(TUMBLE, "replay", old, "--convert", new).returncode == 0
    assert old.read_bytes() == as_first_format(made) and entries_of(new, FOOTAGE) == entries_of(made, FOOTAGE)
    assert lines(run(TUMBLE, "replay", new)) == lines(run(TUMBLE, "replay", made))
    assert run(TUMBLE, "replay", old, "--show").stdout == run(TUMBLE, "replay", made, "--show").stdout
    done = run(TUMBLE, "replay", old, "--convert", made)
    assert done.returncode == 2 and "is left as it is" in done.stderr


def test_a_conversion_that_would_show_another_match_is_refused(tmp_path):
    made, new = record(tmp_path, [*CRATES, script("game.stepped:wait() print(111)")]), tmp_path / "new.rec"
    made.write_bytes(as_first_format(made))
    made.write_bytes(sealed([frame.replace(b"111", b"911") for frame in frames_of(made)]))
    done = run(TUMBLE, "replay", made, "--convert", new)
    assert done.returncode == 1 and "CHANGELOG.md" in done.stderr and not new.exists()


def test_recordings_keep_to_their_limit_on_the_disk(tmp_path):
    made, first_format = tmp_path / "match.rec", (FIXTURES / "match-1.rec").read_bytes()
    (tmp_path / "match.rec.1").write_bytes(first_format)
    (tmp_path / "match.rec.2").write_text("notes")
    words = [TUMBLE, "sim", FIXTURES / "churn/world.json", "--quiet", "--record", made, "--record-limit", 1]
    for _ in range(4):
        assert run(*words, "--ticks", 13000).returncode == 0
    assert made.stat().st_size > 2**20 / 3
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"match.rec{end}" for end in ("", ".1", ".2", ".5")]
    assert (tmp_path / "match.rec.1").read_bytes() == first_format
    done = run(*words, "--ticks", 50000)
    assert done.returncode != 0 and "--record-limit" in done.stderr and 2**19 < made.stat().st_size <= 2**20
    done = run(TUMBLE, "replay", made, "--show", "--from", 20000, "--ticks", 20000)
    assert done.returncode == 0 and json.loads(done.stdout)["tick"] == 20000


def test_recording_destroys_no_file(tmp_path):
    first = record(tmp_path, [floor()], 5).read_bytes()
    record(tmp_path, [floor()], 6)
    assert (tmp_path / "match.rec.1").read_bytes() == first
    own = tmp_path / "world.json"
    text = own.read_text()
    for words in ([TUMBLE, "sim", own, "--ticks", 1], [TUMBLED, "--world", own, *LOOPBACK]):
        done = run(*words, "--record", own)
        assert done.returncode == 2 and "no recording" in done.stderr and own.read_text() == text
    assert "no recording" in run(TUMBLE, "replay", own).stderr


def test_a_full_disk_stops_no_game_and_loses_nothing_once_there_is_room(serve, world, tmp_path):
    made = tmp_path / "match.rec"
    server = serve("--world", world, "--record", made, "--log-level", "info")
    until(lambda: len(frames_of(made)) > 4)
    most = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (made.stat().st_size + 99, most[1]))
    until(lambda: "cannot write" in server.log.read_text())
    tick = server.status()["tick"]
    until(lambda: server.status()["tick"] > tick + 10)
    assert "cut short" in run(TUMBLE, "replay", made).stderr
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, most)
    server.process.terminate()
    assert server.process.wait(60) == 0
    done = run(TUMBLE, "replay", made)
    assert done.returncode == 0 and "cut short" not in done.stderr and lines(done)[-1]["ticks"] > tick + 10


def test_a_replay_is_served_to_whoever_watches(tmp_path):
    made = record(tmp_path, CRATES, 240)
    words = [TUMBLE, "replay", made, "--listen", "127.0.0.1:0", "--from", "10", "--speed", "2"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            seen = run(TUMBLE, "watch", re.search(r"udp://(\S+),", server.stderr.readline())[1], "--last")
            assert seen.returncode == 0 and server.wait(60) == 0 and "through tick 240" in server.stderr.read()
        finally:
            server.kill()
    expect_same_parts(json.loads(seen.stdout)["parts"], lines(run(TUMBLE, "replay", made))[-2]["parts"])
    assert "--open" in run(TUMBLE, "replay", made, "--listen", "192.0.2.1:0").stderr


def test_a_mistyped_simd_value_is_warned_of(world):
    assert "TUMBLE_SIMD is ignored" in run(TUMBLE, "sim", world, "--ticks", 1, TUMBLE_SIMD="basline").stderr
    assert run(TUMBLE, "sim", world, "--ticks", 1, TUMBLE_SIMD="baseline").stderr == ""
