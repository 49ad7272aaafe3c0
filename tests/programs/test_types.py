"""What the Lua language server and typescript-to-lua make of the types that Tumble writes."""
import re
import shutil
import subprocess

import pytest

from harness import ROOT, TUMBLE
from operating_harness import logged, lua
from test_manual import RECIPES, cook
from test_network import WEB, run, until

LANGUAGE_SERVER = shutil.which("lua-language-server") or shutil.which(ROOT / "build/luals/bin/lua-language-server")
needs_language_server = pytest.mark.skipif(not LANGUAGE_SERVER, reason="tools/test fetches it, if it has micromamba")
MISTAKES = [
    "Players.playerAdded:connect(function(p) print(p.charcter) end)",
    "Players.spawned:connect(function(p) p:kik() end)",
    'workspace:add("Part", { ancored = false })',
    'workspace:add("Prat")',
    'Instance.new("Seat", { shape = "spere" })',
    'print(workspace:find("Coin").walkSpeed)',
    'workspace:find("Coin"):clone().position = 3',
    'print(workspace:add("Character").damaged:wait().x.y, workspace:find("Coin").touched:wait().helth)',
    'test.join("Ada"):setInput({ jump = 1 })',
    "game:tween(workspace, { secnds = 2 }, {})",
    "workspace:raycast(Vector3.zero, Vector3.one, { ignor = workspace })",
]


def flagged(folder, scratch):
    """The files and lines that have a warning."""
    done = run(LANGUAGE_SERVER, "--check", folder, f"--logpath={scratch}/log", f"--metapath={scratch}/meta")
    assert "Diagnosis complete" in done.stdout
    return {(name, int(line)) for name, line in re.findall(r"([\w.]+\.lua):(\d+):\d+", done.stdout)}


@needs_language_server
def test_the_language_server_flags_mistakes_and_no_example(tmp_path):
    project = tmp_path / "game"
    cook(project, "\n".join(RECIPES.values()))
    shutil.copytree(ROOT / "configs", project / "configs")
    shutil.copytree(ROOT / "tests/recipes", project / "recipes")
    shutil.copy(ROOT / "apps/cli/templates/coin.test.lua", project)
    (project / "wrong.lua").write_text("\n".join(MISTAKES))
    assert flagged(project, tmp_path) == {("wrong.lua", line + 1) for line in range(len(MISTAKES))}


def test_a_typescript_project_builds_tests_reloads_and_names_its_own_lines(serve, tmp_path):
    project, source = tmp_path / "game", tmp_path / "game/src"
    assert run(TUMBLE, "new", project, "--typescript").returncode == 0
    subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=project, check=True, timeout=600)
    (source / "lib").mkdir()
    (source / "lib/shop.ts").write_text('export function buy(item: string) {\n\nthrow new Error(`no ${item}`);\n}')
    (source / "shop.test.ts").write_text('import { buy } from "./lib/shop";\n\n\n\nbuy("hat");')
    page = (ROOT / "docs/guides/typescript.md").read_text()
    (source / "manual.ts").write_text(re.search(r"```ts\n(.*?)```", page, re.S)[1])
    (source / "wrong.ts").write_text("\n".join(f"// @ts-expect-error\n{line};" for line in [
        'workspace.add("Prat")', 'workspace.add("Part", { ancored: false })', 'workspace.find("Coin").walkSpeed',
        "Players.playerAdded.connect((player) => player.kik())", 'workspace.find("Coin").assemblyMass = 1']))
    output, command = project / "watch.log", ["node_modules/.bin/tstl", "--watch"]
    with output.open("w") as to, subprocess.Popen(command, cwd=project, stdout=to) as watcher:
        try:
            until(lambda: "Watching for" in output.read_text())
            assert "Found 0 errors" in output.read_text()
            tested = run(TUMBLE, "test", project).stdout
            assert re.findall(r"^(ok|FAIL).* (\S+)$", tested, re.M) == [
                ("ok", "src/coin.test.ts"), ("FAIL", "src/shop.test.ts:5")]
            assert "Error: no hat" in tested and "src/lib/shop.ts:3:" in tested

            server = serve(project / "server.json", *WEB)
            server.token_file = project / "admin.token"
            (source / "main.ts").write_text('workspace.setAttribute("new", 1);\n\n\nworkspace.find("No")!.destroy();')
            logged(server, r"error Main: src/main.ts:4: ")
            assert lua(server, 'workspace:getAttribute("new")') == "1"
            (source / "main.ts").write_text("\nvoid (async () => error(1))();")
            until(lambda: re.search(r"main.ts.2,7.*no promises", output.read_text()))
        finally:
            watcher.terminate()
