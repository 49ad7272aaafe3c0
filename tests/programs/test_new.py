"""tumble new, run outside the checkout."""
import json
import resource
import signal
import subprocess

import pytest

from harness import ROOT, TUMBLE

FILES = {"world.json", "main.lua", "coin.test.lua", "server.json", "world.schema.json", "tumble.d.lua", "world.d.lua",
         ".luarc.json", "public"}


def tumble(folder, *words, **more):
    return subprocess.run([TUMBLE, *words], cwd=folder, capture_output=True, text=True, timeout=60, **more)


def names(folder):
    return {path.name for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["game", "my gäme/", "."])
def test_a_new_project_is_faultless_and_its_coin_can_be_taken(tmp_path, name):
    assert tumble(tmp_path, "new", name).returncode == 0
    project = tmp_path / name
    assert names(project) == FILES | {".gitignore"}
    assert tumble(project, "test").stdout.endswith("1 passed, 0 failed\n")
    assert tumble(project, "check", "world.json").stdout == "world.json: 0 faults, 0 warnings\n"
    for generated in "tumble.d.lua", "world.schema.json":
        assert (project / generated).read_text() == (ROOT / "docs" / generated).read_text()
    assert json.loads((project / ".luarc.json").read_text())["runtime.version"] == "Lua 5.4"
    (project / "walk.jsonl").write_text('{"tick": 1, "player": "Ada", "join": true, "move": [0, -1]}\n')
    played = tumble(project, "sim", "world.json", "--ticks", "90", "--quiet", "--inputs", "walk.jsonl")
    assert played.returncode == 0 and json.loads(played.stdout.splitlines()[0])["print"] == "Ada has 1"


@pytest.mark.parametrize("name", sorted(FILES))
def test_a_file_in_the_way_is_kept_and_nothing_is_added(tmp_path, name):
    (tmp_path / name).write_text("mine")
    done = tumble(tmp_path, "new", ".")
    assert done.returncode == 2 and name in done.stderr
    assert names(tmp_path) == {name} and (tmp_path / name).read_text() == "mine"


def test_a_repositorys_own_gitignore_is_kept(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    assert tumble(tmp_path, "new", ".").returncode == 0 and (tmp_path / ".gitignore").read_text() == "mine"


def test_a_dangling_link_is_not_written_through(tmp_path):
    (tmp_path / "main.lua").symlink_to("elsewhere.lua")
    assert tumble(tmp_path, "new", ".").returncode == 2 and names(tmp_path) == {"main.lua"}


@pytest.mark.parametrize("name", ["", "file", "file/game", "missing/game"])
def test_a_name_that_can_be_no_folder_is_refused(tmp_path, name):
    (tmp_path / "file").write_text("mine")
    done = tumble(tmp_path, "new", name)
    assert done.returncode == 2 and f'"{name}"' in done.stderr and names(tmp_path) == {"file"}


def test_a_failed_write_leaves_nothing(tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    done = tumble(tmp_path, "new", "game", preexec_fn=limit_files)
    assert done.returncode == 2 and "world.schema.json" in done.stderr and names(tmp_path) == set()
