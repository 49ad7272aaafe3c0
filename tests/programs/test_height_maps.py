"""Terrain from pictures."""
import json
import struct

import pytest

from harness import TUMBLE, script
from scene_harness import png
from test_network import run

ASK = """local t = workspace:find("T") print(t.resolution)
    for _, at in ipairs({ { -10, -10 }, { 10, -10 }, { 0, 0 }, { -10, 10 } }) do print(t:getHeight(at[1], at[2])) end"""
SLOPE = [[0, 51, 255], [0, 102, 0], [153, 0, 0]]
FLAT = [value for row in SLOPE for value in row]


def simulate(folder, files, source=ASK, *flags, **terrain):
    for name, data in files.items():
        (folder / name).write_bytes(data)
    ground = {"class": "Terrain", "name": "T", "size": [20, 10, 20], **terrain}
    (folder / "w.json").write_text(json.dumps({"version": 1, "objects": [ground, script(source)]}))
    return run(TUMBLE, "sim", folder / "w.json", "--ticks", 1, "--quiet", *flags)


def printed(done):
    assert done.returncode == 0, done.stderr
    return [line["print"] for line in map(json.loads, done.stdout.splitlines()) if "print" in line]


@pytest.mark.parametrize(
    "name, data",
    [
        ("h.png", png(SLOPE)),
        ("h.PNG", png([[257 * value for value in row] for row in SLOPE], 16)),
        ("h.png", png([[c for value in row for c in (value,) * 3] for row in SLOPE], color_type=2)),
        ("h.png", png([[c for value in row for c in (257 * value,) * 3 + (9,)] for row in SLOPE], 16, 6)),
        ("h.r16", struct.pack("<9H", *(257 * value for value in FLAT))),
        ("h.raw", struct.pack("<9H", *(257 * value for value in FLAT))),
        ("h.raw", bytes(FLAT)),
    ],
)
def test_every_kind_of_file_gives_the_same_ground_and_replays_without_it(tmp_path, name, data):
    lines = printed(simulate(tmp_path, {name: data}, ASK, "--record", tmp_path / "a.rec", heightMap=name))
    assert list(map(float, lines)) == pytest.approx([3, 0, 10, 4, 6], abs=1e-4)
    (tmp_path / name).unlink()
    assert printed(run(TUMBLE, "replay", tmp_path / "a.rec", "--quiet")) == lines


@pytest.mark.parametrize(
    "width, height, given, resolution", [(2049, 3, {}, 1025), (5, 40, {}, 40), (9, 9, {"resolution": 3}, 3)]
)
def test_the_resolution_follows_the_picture_unless_it_is_set(tmp_path, width, height, given, resolution):
    ramp = png([[round(65535 * x / (width - 1)) for x in range(width)]] * height, 16)
    lines = printed(simulate(tmp_path, {"h.png": ramp}, heightMap="h.png", **given))
    assert list(map(float, lines)) == pytest.approx([resolution, 0, 10, 5, 0], abs=1e-3)


def test_a_second_picture_paints_materials(tmp_path):
    paint = png([[20, 200, 30, 240, 220, 20], [0, 0, 0, 250, 250, 250]], color_type=2)
    source = """for _, at in ipairs({ { -9, -9 }, { 9, -9 }, { -9, 9 }, { 9, 9 } }) do
        print(workspace:raycast(Vector3.new(at[1], 50, at[2]), Vector3.new(0, -99, 0)).material) end"""
    done = simulate(
        tmp_path, {"h.png": png(SLOPE), "m.png": paint}, source, heightMap="h.png", materialMap="m.png", material="mud"
    )
    assert printed(done) == ["grass", "sand", "mud", "snow"]


@pytest.mark.parametrize(
    "name, data, more, words",
    [
        ("h.png", png(SLOPE)[:50], {}, "h.png: the file is cut short"),
        ("h.png", b"GIF89a, and so on", {}, "Not a PNG"),
        ("h.png", png([[0] * 20000]), {}, "at most 16385 pixels"),
        ("h.r16", bytes(12), {}, "no square"),
        ("h.raw", struct.pack("<9f", *(0.113 * i for i in range(9))), {}, "32-bit floats"),
        ("h.jpg", b"", {}, "expected a .png"),
        ("h.png", png(SLOPE), {"generate": {}}, "give one of"),
    ],
)
def test_a_bad_picture_is_refused_with_its_cause(tmp_path, name, data, more, words):
    done = simulate(tmp_path, {name: data}, heightMap=name, **more)
    assert done.returncode == 2 and words in done.stderr and "w.json:1: T" in done.stderr
