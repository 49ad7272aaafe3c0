"""One scenario through every SDK, each from its packed form in an empty project.

A player's program prints a line for each step. Once it has printed the attribute, the server is stopped for a while."""
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

from harness import TUMBLE, loose
from operating_harness import lua, serve_game
from test_network import WEB, run
from web_harness import PRELUDE

HERE = Path(__file__).parent
GAME = """local echo, sum = workspace:find("Echo"), workspace:find("Sum")
    Players.playerAdded:connect(function() task.wait(1) workspace:find("Crate").anchored = false end)
    echo.received:connect(function(player, first, ...)
        if first == "done" then return player:kick("that was all") end
        echo:send(player, first, ...)
    end)
    sum:handle(function(_, a, b)
        if not b then sum:fail("two numbers, please") end
        task.delay(0.3, workspace.setAttribute, workspace, "score", 7)
        return a + b
    end)"""
OBJECTS = [{**loose("Crate", [2, 2, 2], [0, 20, -9]), "anchored": True}, {"class": "RemoteEvent", "name": "Echo"},
           {"class": "RemoteFunction", "name": "Sum"}]
STEPS = ["joined as Zoë", "the crate fell", "walked, predicted", "echo: é 9007199254740993 3 Crate", "sum: 5",
         "refused: two numbers, please", "score: 7", "survived", "kicked: that was all"]
OUTAGE_SECONDS = 3


def play(serve, folder, command, on_web=False, **environment):
    run(TUMBLE, "token", "--new-key", folder / "key")
    flags = "--token-key", folder / "key", "--server-id", "s"
    server = serve_game(serve, folder, *flags, *WEB, lua=GAME, objects=OBJECTS)
    token = run(TUMBLE, "token", *flags, "--user-id", 1, "--name", "Zoë").stdout.strip()
    environment = {**os.environ, **environment, "ADDRESS": server.site if on_web else server.game, "TOKEN": token}
    lines = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment,
                          cwd=folder) as player:
        (watchdog := threading.Timer(60, player.kill)).start()
        for line in player.stdout:
            lines.append(line.rstrip("\n"))
            if line.startswith("score"):
                server.process.send_signal(signal.SIGSTOP)
                time.sleep(OUTAGE_SECONDS)
                server.process.send_signal(signal.SIGCONT)
                lua(server, "workspace:setAttribute('back', true)")
        watchdog.cancel()
    assert [line for line in lines if line and not line.startswith("Godot Engine")] == STEPS
    assert player.returncode == 0


def test_python(serve, tmp_path, packed):
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-build-isolation", "--no-index", "--target",
                    tmp_path / "packages", packed / "python"], check=True)
    play(serve, tmp_path, [sys.executable, "-u", HERE / "scenario.py"], PYTHONPATH=str(tmp_path / "packages"))


def test_javascript(serve, tmp_path):
    (tmp_path / "player.mjs").write_text(PRELUDE + (HERE / "scenario.mjs").read_text())
    play(serve, tmp_path, ["node", "player.mjs"], on_web=True)


def test_godot(serve, tmp_path, godot):
    shutil.copy(HERE / "scenario.gd", tmp_path / "game")
    play(serve, tmp_path, [*godot, "--script", "scenario.gd"])


def test_mono(serve, tmp_path, packed, mcs):
    subprocess.run([mcs, "-unsafe", "-langversion:latest", "-warnaserror", "-r:System.Numerics",
                    f"-out:{tmp_path}/player.exe", HERE / "Scenario.cs", *(packed / "csharp/Runtime").glob("*.cs")],
                   check=True)
    shutil.copy(next(packed.glob("csharp/Plugins/*/*")), tmp_path)
    play(serve, tmp_path, ["mono", "player.exe"], LC_ALL="C.UTF-8")


def test_dotnet(serve, tmp_path, packed, dotnet):
    """The SDK's own framework stands in for .NET Standard, whose reference assemblies would come from NuGet."""
    shutil.copytree(packed / "csharp", tmp_path / "tumble")
    (project := tmp_path / "player").mkdir()
    shutil.copy(HERE / "Scenario.cs", project)
    (tmp_path / "nuget.config").write_text("<configuration><packageSources><clear/></packageSources></configuration>")
    (project / "player.csproj").write_text("""<Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup><OutputType>Exe</OutputType><TargetFramework>$(TumbleFramework)</TargetFramework></PropertyGroup>
        <ItemGroup><ProjectReference Include="../tumble/Tumble.csproj"/></ItemGroup></Project>""")
    quiet = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1", "DOTNET_CLI_HOME": str(tmp_path)}
    major = run(dotnet, "--version", **quiet).stdout.split(".")[0]
    subprocess.run([dotnet, "build", project, "-warnaserror", "--disable-build-servers", "-o", tmp_path / "out",
                    f"-p:TumbleFramework=net{major}.0", "-p:UseAppHost=false"], check=True, env={**os.environ, **quiet})
    play(serve, tmp_path, [dotnet, "out/player.dll"], **quiet)
