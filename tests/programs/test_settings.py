"""How the daemon names a refused setting, and which world tools/run gives it."""
import os
import shutil
import subprocess

import pytest

from harness import ROOT, TUMBLED


def run(folder, words, **environment):
    return subprocess.run(
        words, cwd=folder, capture_output=True, text=True, timeout=60, env={**os.environ, **environment}
    )


@pytest.mark.parametrize(
    "flags, environment, start",
    [
        ([], {}, "c.json:2: snapshotRate: expected 10,"),
        ([], {"TUMBLE_SNAPSHOT_RATE": "26"}, "TUMBLE_SNAPSHOT_RATE: expected 10,"),
        (["--snapshot-rate=27"], {"TUMBLE_SNAPSHOT_RATE": "26"}, "--snapshot-rate: expected 10,"),
        (["--snapshot-rate", "20"], {"TUMBLE_LOG_LEVEL": "loud"}, "TUMBLE_LOG_LEVEL: expected debug,"),
        (["--world", ""], {}, "--world: expected the name of a file"),
        (["--world", "--reload"], {}, "--world needs a value"),
    ],
)
def test_a_refused_value_is_named_as_it_was_given(tmp_path, flags, environment, start):
    (tmp_path / "c.json").write_text('{\n"snapshotRate": 25}')
    done = run(tmp_path, [TUMBLED, "c.json", *flags], **environment)
    assert done.returncode == 2 and done.stderr.startswith(f"tumbled: {start}")


@pytest.mark.parametrize(
    "words, sample",
    [
        ([], True),
        (["--max-players", "8", "--reload"], True),
        (["limits.json"], True),
        (["--version"], True),
        (["--world=w.json"], False),
        (["--open", "game.conf"], False),
        (["--seed", "1", "game.conf"], False),
    ],
)
def test_run_serves_the_sample_game_unless_a_world_is_named(tmp_path, words, sample):
    """With nothing to build, and a daemon that prints what it was given."""
    tools = tmp_path / "a clone" / "tools"
    tools.mkdir(parents=True)
    shutil.copy(ROOT / "tools/run", tools)
    (tools / "common.sh").write_text("ROOT=/clone BUILD=.\nbuild_all() { :; }\n")
    (tmp_path / "tumbled").write_text('#!/bin/sh\necho "$TUMBLE_WORLD" "$@"\n')
    (tmp_path / "tumbled").chmod(0o755)
    (tmp_path / "limits.json").write_text('{"maxPlayers": 8}')
    (tmp_path / "game.conf").write_text('{"world": "w.json"}')
    done = run(tmp_path, [tools / "run", *words], TUMBLE_WORLD="")
    assert done.stdout.split() == ["/clone/configs/course/course.json"] * sample + words
