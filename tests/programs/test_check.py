"""World files as `tumble check` and `tumble sim` read and refuse them."""
import json
import math
import subprocess

import pytest

from harness import TUMBLE, joint, loose, near, part

BOX = loose("Box", [1, 1, 1], [0, 0, 0])
CLEAN = """{
  "version": 1,
  "workspace": {"gravity": 10},
  "objects": [
    {"class": "Part", "name": "Caf\u00e9 \U0001f4e6,]", "material": "//", "position": [1, 2.5, 3], "anchored": false}
  ]
}
"""


def write(folder, name, content):
    if isinstance(content, list):
        content = {"version": 1, "objects": content}
    if isinstance(content, dict):
        content = json.dumps(content)
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def run(folder, *words):
    return subprocess.run([TUMBLE, *words], cwd=folder, capture_output=True, text=True, timeout=120)


def check(folder, content):
    write(folder, "w.json", content)
    done = run(folder, "check", "w.json")
    return done.returncode, done.stderr.splitlines()


def parts(folder, content, ticks=0):
    write(folder, "w.json", content)
    done = run(folder, "sim", "w.json", "--ticks", str(ticks))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-2])["parts"]


def model(name, *children, **more):
    return {"class": "Model", "name": name, "children": list(children), **more}


def include(file, **more):
    return {"class": "Include", "file": file, **more}


@pytest.mark.parametrize("content", [
    CLEAN.encode("utf-8-sig"), CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", " // note\r"),
    CLEAN.replace("\n", "/* a\n, */"),
    CLEAN.replace("3]", "3,]").replace("false}", "false,},"), CLEAN.replace("2.5", '"2.5"').replace("false", '"False"'),
    CLEAN.replace("  ", "\t"), CLEAN.replace("  ", "\u00a0")], ids=range(8))
def test_a_file_as_people_save_it_loads_like_a_clean_one(tmp_path, content):
    assert parts(tmp_path, content, 3) == parts(tmp_path, CLEAN, 3)
    assert list(parts(tmp_path, content)) == ["Caf\u00e9 \U0001f4e6,]"]


@pytest.mark.parametrize("content, message", [
    ("", "w.json:1: expected a JSON value, but the file ends"),
    ("[]", "found a list"),
    ('{"version": 2}', "w.json:1: version: this release reads version 1, not 2"),
    ('{"version": 1,\n"version": 1}', 'w.json:2: the key "version" stands twice'),
    ('{"version": 1}\n}', "w.json:2: expected the end of the file"),
    ('{"version": 1,\n"objects": [\n', "the file ends"),
    ('{"version": 1\n"objects": []}', "w.json:2: expected a comma or }"),
    ("{'version': 1}", "plain double quotes"),
    ('{"version": 1,\r\n\r\n"workspace": {"gravity": 1e999}}', "w.json:3: the number 1e999 is too large"),
    ('{"version": 1, "workspace": {"gravity": NaN}}', "found NaN"),
    (b'{"version": 1,\n"objects": [{"name": "Caf\xe9"}]}', "w.json:2: byte 0xE9 is not valid UTF-8"),
    ("{}".encode("utf-16"), "w.json: it holds zero bytes, as UTF-16 and binary files do; save the file as UTF-8"),
    ('{"a": "x\\u0000y"}', "cannot hold \\u0000"),
    ("[" * 100000, "nest at most 256 deep"),
    ('{"version": 1, "object": []}', 'unknown key "object"; did you mean "objects"?'),
    ('{"version": 1, "workspace": {"units": "metres"}}', 'did you mean "meters"?'),
    ('{"version": 1, "workspace": {"dimensions": 4}}', "workspace.dimensions: expected 2 to 3, found 4"),
    ([{"class": "Hinge"}], 'unknown class "Hinge"; did you mean "HingeConstraint"?'),
    ([{"class": "Constraint"}], "a file cannot make"),
    ([{"name": "X"}], 'X: an object needs a "class"'),
    ([model("M", {**BOX, "Anchored": True})], 'M/Box: Part has no property "Anchored"; did you mean "anchored"?'),
    ([{**BOX, "size": [1, 2]}], "Box.size: expected 3 numbers"),
    ([{**BOX, "size": [1, -2, 1]}], "Box.size: expected 0.001 to 100000, found -2"),
    ([{**BOX, "shape": "spere"}], 'did you mean "sphere"?'),
    ([{**BOX, "color": "red"}], "Box.color: expected a colour"),
    ([{**BOX, "sleeping": True}], "it can only be read"),
    ([{**BOX, "name": "a/b"}], "a name holds no"),
    ([{**BOX, "rotation": [0, 0, 0], "orientation": [0, 0, 0, 1]}], "not both"),
    ([{**BOX, "attributes": {"a": {"b": 1}}}], "Box.attributes: a: expected"),
    ([BOX, joint("Weld", "Bxo", "Box")], 'part0: nothing is named "Bxo" here or above; did you mean "Box"?'),
    ([BOX, BOX, joint("Weld", "Box#1", "Box")], 'part1: "Box" is ambiguous'),
    ([BOX, model("M"), joint("Weld", "M", "Box")], "expected a Part, but M is a Model"),
    ([include("w.json")], "includes itself"),
    ([include("../w.json")], "outside the project"),
    ([include("/w.json")], "absolute path"),
    ([include("W.json")], 'did you mean "w.json"?'),
    ([{"class": "Script", "file": "absent.lua"}], 'Script.file: cannot read "absent.lua"'),
], ids=lambda value: value[:30] if isinstance(value, str) else "")
def test_a_fault_is_refused_with_its_place_and_cause(tmp_path, content, message):
    status, lines = check(tmp_path, content)
    assert status == 2 and lines[0].startswith("w.json:") and message in lines[0]


def test_check_lists_every_fault_and_sim_the_first(tmp_path):
    status, lines = check(tmp_path, """{"version": 1, "objects": [ /* two
        lines */ {"class": "Prat", "children": [
        {"class": "Part",
         "size": "big",
         "friction": 7}]},
        {"class": "RopeConstraint",
         "part0": "Nothing"}]}""")
    assert status == 2
    assert sorted((int(line.split(":")[1]), "warning" in line) for line in lines) == [
        (2, False), (4, False), (5, True), (7, False)]
    done = run(tmp_path, "sim", "w.json", "--ticks", "1")
    assert (done.returncode, done.stdout) == (2, "") and "w.json:2:" in done.stderr and "3 faults" in done.stderr


def test_warnings_do_not_refuse_a_file(tmp_path):
    status, lines = check(tmp_path, [{**BOX, "density": 500, "collisionGroup": "ghost"},
                                     {"class": "CollisionGroup", "name": "ghosts"}])
    assert status == 0 and "500 is clamped to 100" in lines[0] and 'did you mean "ghosts"?' in lines[1]


def test_references_point_forward_and_the_nearest_wins(tmp_path):
    def lamp(name, x, *more):
        weld = {"class": "WeldConstraint", "part0": "Post", "part1": "Inner/Bulb"}
        return model(name, weld, model("Inner", loose("Bulb", [1, 1, 1], [x, 9, 0])), *more)

    found = parts(tmp_path, [lamp("Own", 0, loose("Post", [1, 1, 1], [0, 0, 0])), lamp("Outer", 9),
                             part("Post", [1, 1, 1], [9, 0, 0])], 10)
    assert found["Own/Inner/Bulb"]["position"][1] < 8 and found["Outer/Inner/Bulb"]["position"][1] == 9


def test_namesakes_are_numbered_and_storage_is_not_simulated(tmp_path):
    assert list(parts(tmp_path, {"version": 1, "objects": [BOX] * 3, "storage": [BOX]})) == ["Box", "Box#2", "Box#3"]


def test_attributes_of_every_kind_reach_scripts(tmp_path):
    source = """local function get(name) return script:getAttribute(name) end
        print(get("on"), get("count") + 0.5, get("text"), get("at").y, get("box").name, get("pose").position.z)"""
    attributes = {"on": True, "count": 2, "text": "5", "at": [1, 2.5, 3], "box": {"instance": "Box"},
                  "pose": {"cframe": [0, 0, 1.5, 0, 0, 0, 1]}}
    write(tmp_path, "w.json", [{"class": "Script", "source": source, "attributes": attributes}, BOX])
    assert '"true\\u00092.5\\u00095\\u00092.5\\u0009Box\\u00091.5"' in run(
        tmp_path, "sim", "w.json", "--ticks", "1").stdout.replace("\\t", "\\u0009")


def test_includes_nest_move_turn_and_name_files_from_their_own_folder(tmp_path):
    write(tmp_path, "cars/wheel.json", [loose("Wheel", [1, 1, 1], [1, 0, 0], velocity=[5, 0, 0])])
    write(tmp_path, "cars/hello.lua", "print('hello')")
    write(tmp_path, "cars/car.json", [include("wheel.json", name="Front", position=[2, 0, 0]),
                                      {"class": "Script", "file": "hello.lua"}])
    found = parts(tmp_path, [include("cars/car.json", name="One"),
                             include("cars\\car.json", name="Two", position=[0, 10, 0], rotation=[0, 90, 0])])
    assert found["One/Front/Wheel"]["position"] == [3, 0, 0]
    near("the error in place", math.dist(found["Two/Front/Wheel"]["position"], [0, 10, -3]), 0, 1e-5)
    near("the error in velocity", math.dist(found["Two/Front/Wheel"]["velocity"], [0, 0, -5]), 0, 1e-5)
    assert run(tmp_path, "sim", "w.json", "--ticks", "1").stdout.count("hello") == 2


@pytest.mark.parametrize("relative_to", ["world", "attachment0"])
@pytest.mark.parametrize("kind, rows, field", [
    ("VectorForce", {"force": [60, 0, 0]}, "velocity"),
    ("Torque", {"torque": [60, 0, 0]}, "angularVelocity"),
    ("AngularVelocity", {"angularVelocity": [1, 0, 0]}, "angularVelocity"),
    ("LinearVelocity", {"vectorVelocity": [1, 0, 0]}, "velocity"),
    ("LinearVelocity", {"velocityConstraintMode": "line", "lineVelocity": 1}, "velocity"),
    ("LinearVelocity", {"velocityConstraintMode": "plane", "planeVelocity": [1, 0, 0]}, "velocity"),
])
def test_an_include_turns_a_movers_vectors_once(tmp_path, kind, rows, field, relative_to):
    mover = {"class": kind, "relativeTo": relative_to, **rows}
    write(tmp_path, "drone.json", [loose("Body", [1, 1, 1], [0, 0, 0], gravityScale=0, children=[mover])])
    write(tmp_path, "w.json", [include("drone.json", name="Drone", rotation=[0, 90, 0])])
    frame = json.loads(run(tmp_path, "sim", "w.json", "--ticks", "2").stdout.splitlines()[0])
    motion = frame["parts"]["Drone/Body"][field]
    near("its share along -Z", -motion[2] / math.hypot(*motion), 1, 1e-4)


def test_a_fault_in_an_included_file_names_that_file(tmp_path):
    write(tmp_path, "in/car.json", '{"version": 1,\n"objects": [{"class": "Part", "sise": 1}]}')
    assert check(tmp_path, [include("in/car.json", name="Car")])[1][0].startswith("in/car.json:2: Car/Part: ")


def test_an_include_in_other_units_is_refused(tmp_path):
    write(tmp_path, "car.json", {"version": 1, "workspace": {"units": "meters"}})
    assert "other units" in check(tmp_path, [include("car.json")])[1][0]


def test_a_link_cannot_leave_the_project(tmp_path):
    write(tmp_path, "outside.json", [BOX])
    (tmp_path / "game").mkdir()
    (tmp_path / "game/link.json").symlink_to(tmp_path / "outside.json")
    assert "out of the project" in check(tmp_path / "game", [include("link.json")])[1][0]


@pytest.mark.parametrize("depth, width, message", [(20, 1, "nest at most 16"), (10, 10, "at most 100000 Includes")])
def test_includes_are_limited(tmp_path, depth, width, message):
    for level in range(depth):
        write(tmp_path, f"{level}.json", [include(f"{level + 1}.json")] * width if level < depth - 1 else [])
    status, lines = check(tmp_path, [include("0.json")])
    assert status == 2 and len(lines) == 1 and message in lines[0]


def test_objects_nest_only_so_deep(tmp_path):
    tree = BOX
    for _ in range(110):
        tree = model("M", tree)
    assert "nest at most 100 deep" in check(tmp_path, [tree])[1][0]


def test_a_flood_of_faults_is_counted_and_cut_short(tmp_path):
    status, lines = check(tmp_path, [{"class": "Model", "name": f"M{n}", "primaryPart": "X"} for n in range(3000)])
    assert status == 2 and len(lines) == 1001 and "2000 more" in lines[-1]


def test_fifty_thousand_siblings_with_one_name_and_references_load(tmp_path):
    count = 25000
    links = [loose("Link", [1, 1, 1], [2 * n, 0, 0], velocity=[0, 0, count * (n == 0) / 100]) for n in range(count)]
    welds = [{"class": "WeldConstraint", "part0": f"Link#{n}", "part1": f"Link#{n + 1}"} for n in range(1, count)]
    found = parts(tmp_path, welds + links)
    assert len(found) == count
    near("the speed of the middle", found[f"Link#{count // 2}"]["velocity"][2], 0.01, 0.001)


@pytest.mark.parametrize("key, hint", [("gravity", 'belongs in "workspace"'), ("world", "a config for tumbled"),
                                       ("class", 'the list "objects"')])
def test_a_misplaced_top_level_key_is_told_where_it_belongs(tmp_path, key, hint):
    status, lines = check(tmp_path, {"version": 1, key: 1})
    assert status == 2 and hint in lines[0]


def test_a_mistyped_reference_is_not_also_called_missing(tmp_path):
    status, lines = check(tmp_path, [BOX, joint("Hinge", "Bxo", "Box")])
    assert status == 2 and len(lines) == 1 and 'did you mean "Box"' in lines[0]


@pytest.mark.parametrize("words", [["check"], ["sim", "--ticks", "1000", "--every", "1"]])
def test_output_lost_to_a_full_disk_is_a_failure(tmp_path, words):
    write(tmp_path, "w.json", [BOX])
    with open("/dev/full", "w") as full:
        done = subprocess.run([TUMBLE, *words, tmp_path / "w.json"], stdout=full, stderr=subprocess.PIPE, timeout=60)
    assert done.returncode == 1 and b"cannot write to standard output" in done.stderr


def test_a_refused_gravity_names_both_of_its_forms(tmp_path):
    status, lines = check(tmp_path, {"version": 1, "workspace": {"gravity": "earth"}})
    assert status == 2 and "expected a number, or [x, y, z]" in lines[0]
