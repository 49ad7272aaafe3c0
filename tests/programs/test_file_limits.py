"""Files beyond the limits of docs/world-file.md are refused with the limit, and files as people save them are read."""
import json

import pytest

from harness import TUMBLE
from test_network import run

TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n"


def check(folder, objects):
    (folder / "world.json").write_text('{"version": 1, "objects": [%s]}' % objects)
    return run(TUMBLE, "check", folder / "world.json")


@pytest.mark.parametrize("objects, limit", [
    (lambda: '{"class": "Folder", "children": [%s]},' % ("{}," * 2**20) * 2, "at most 2097152 instances"),
    (lambda: '{"class": "Terrain", "heights": [%s]}' % ("0," * 2**21), "at most 2097152 values"),
    (lambda: '{"class": "Part", "size": {"children": [%s]}}' % ("[%s]," % ("0," * 2**20) * 2), "2097152 values"),
    (lambda: '{"class": "Terrain", "resolution": 1026}', "2 to 1025"),
    (lambda: '{"class": "Folder", "children": [' * 100 + "]}" * 100, "nest at most 100 deep"),
    (lambda: "[" * 100000, "nest at most 256 deep"),
])
def test_too_much_is_refused_with_the_limit(tmp_path, objects, limit):
    done = check(tmp_path, objects())
    assert done.returncode == 2 and "world.json:1: " in done.stderr and limit in done.stderr


def test_a_file_that_is_too_large_is_refused_unread(tmp_path):
    for name, size in [("big.json", 2**28), ("big.obj", 2**27), ("big.lua", 2**20)]:
        with open(tmp_path / name, "wb") as sparse:
            sparse.truncate(size + 1)
    done = check(tmp_path, '{"class": "Include", "file": "big.json"}, {"class": "Script", "file": "big.lua"},'
                           '{"class": "MeshPart", "collisionMesh": "big.obj"}')
    assert done.returncode == 2 and done.stderr.count("too large: the limit is") == 3


def weigh(folder, name, data):
    (folder / name).write_bytes(data)
    mesh = {"class": "MeshPart", "collisionMesh": name, "collisionFidelity": "hull", "size": [3, 2, 1]}
    weighing = {"class": "Script", "source": "print(workspace:find('MeshPart').mass)"}
    (folder / "world.json").write_text(json.dumps({"version": 1, "objects": [mesh, weighing]}))
    return run(TUMBLE, "sim", folder / "world.json", "--ticks", 1, "--quiet")


@pytest.mark.parametrize("name, data", [
    ("Rock.Obj", TETRAHEDRON.upper().encode()),
    ("rock.obj", ("# Zoë\no é\nusemtl café\n" + TETRAHEDRON).replace("\n", "\r\n").encode("latin-1")),
    ("rock.obj", TETRAHEDRON.replace("\n", "\r").replace(" ", "\t").encode("utf-8-sig")),
])
def test_an_obj_file_is_read_however_it_was_saved(tmp_path, name, data):
    assert float(json.loads(weigh(tmp_path, name, data).stdout.splitlines()[0])["print"]) == pytest.approx(1)


def test_a_decimal_comma_is_named(tmp_path):
    assert 'rock.obj:1: expected a coordinate with a decimal point' in weigh(tmp_path, "rock.obj", b"v 0,5 0 0").stderr
