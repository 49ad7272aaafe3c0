"""Each SDK is packed once, and used from there."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "programs"))
from harness import ROOT  # noqa: E402
from test_network import serve  # noqa: E402, F401


@pytest.fixture(scope="session")
def packed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    subprocess.run([ROOT / "tools/pack-sdks", folder], check=True)
    return folder


def program(variable, name):
    """A missing engine is skipped, which is reported and never counts as passed."""
    return shutil.which(os.environ.get(variable, name)) or pytest.skip(f"not run: set {variable} to a {name} program")


@pytest.fixture
def godot(packed, tmp_path, monkeypatch):
    """The command that runs an empty project, in tmp_path/game, with the addon in it."""
    binary = program("GODOT", "Godot 4")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user"))
    shutil.copytree(packed / "godot/addons", tmp_path / "game/addons")
    (tmp_path / "game/project.godot").write_text("config_version=5\n")
    command = [binary, "--headless", "--path", tmp_path / "game"]
    subprocess.run([*command, "--import", "--frame-delay", "1000"], capture_output=True, timeout=300, check=True)
    return command


@pytest.fixture
def dotnet():
    return program("DOTNET", "dotnet")


@pytest.fixture
def mcs():
    return program("MCS", "mcs")
