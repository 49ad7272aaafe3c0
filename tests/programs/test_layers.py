"""Each folder includes only what architecture.md lets it, and no files depend on each other in a circle."""
import graphlib
import json
import re
import subprocess

import pytest

from harness import BUILD, ROOT
from install_harness import plain_build_only

# A folder may also include what these may. Of physics, others see only the public header.
PUBLIC_PHYSICS = "physics/physics.h"
BELOW = {
    "base": [],
    "physics": ["base"],
    "world": ["physics"],
    "proto": ["world"],
    "net": ["base"],
    "script": ["world"],
    "client": ["world", "proto", "net", "script"],
    "server/game": ["world"],
    "server/data": ["world"],
    "server/script": ["server/data", "server/game", "server/worldfile", "script"],
    "server/worldfile": ["world"],
    "server/sim": ["proto", "server/game", "server/script", "server/worldfile"],
    "server/replicate": ["world", "proto"],
    "server/recording": ["server/sim", "server/replicate"],
    "server/match": ["server/recording", "net"],
    "server/testing": ["server/match"],
    "server/web": ["server/worldfile", "net"],
    "server/daemon": ["server/match", "server/web"],
    "apps": ["server/daemon", "server/testing", "client"],
}
# Where these may be included.
CONFINED = {
    r"enet/": ("net/enet/",),
    r"sodium": ("net/enet/", "net/admission/", "net/web"),
    r"gnutls": ("net/webrtc/", "net/websocket/", "server/web/tls.c"),
    r"usrsctp|wslay": ("net/webrtc/", "net/websocket/"),
    r"microhttpd": ("server/daemon/", "server/web/"),
    r"lua|lauxlib": ("script/", "server/script/", "server/testing/"),
    r"sqlite3": ("server/data/sqlite.c",),
    r"libpq": ("server/data/postgres.c",),
    r"png\.h": ("server/worldfile/png.c",),
    r"assimp": ("apps/cli/import/",),
    r"zstd": ("server/recording/",),
    r"uv\.h|curl/": ("server/daemon/", "apps/"),
    r"net/enet/": ("net/enet/", "server/daemon/", "client/api/lookup.", "apps/"),
}
INCLUDE = r'^\s*#\s*include\s*["<](.*?)[">]'


def reachable(folder):
    return {folder}.union(*map(reachable, BELOW[folder]))


def includes(folder):
    for path in sorted((ROOT / folder).rglob("*.[ch]")):
        for quote, name in re.findall(r'^\s*#\s*include\s*(["<])(.*?)[">]', path.read_text(), re.MULTILINE):
            yield path.relative_to(ROOT), quote == '"', name


def allowed(folder, path, own, name):
    if any(re.match(pattern, name) and not str(path).startswith(places) for pattern, places in CONFINED.items()):
        return False
    if not own:
        return True
    if name.startswith("physics/") and folder != "physics" and name != PUBLIC_PHYSICS:
        return False
    return ".." not in name and any(name.startswith(f"{other}/") for other in reachable(folder))


@pytest.mark.parametrize("folder", BELOW)
def test_a_folder_includes_only_what_lies_below_it(folder):
    assert [f"{path}: {name}" for path, own, name in includes(folder) if not allowed(folder, path, own, name)] == []


def test_every_server_folder_has_a_rule():
    assert {f"server/{path.name}" for path in (ROOT / "server").iterdir() if path.is_dir()} <= set(BELOW)


def test_the_match_sees_no_loop_socket_or_signal():
    seen, waiting = set(), [name for _, _, name in includes("server/match")]
    while waiting:
        name = waiting.pop()
        if name not in seen and (ROOT / name).is_file():
            waiting += re.findall(INCLUDE, (ROOT / name).read_text(), re.MULTILINE)
        seen.add(name)
    assert [name for name in seen if re.match(r"uv\.h|enet/|signal\.h|sys/socket|netinet/|arpa/|netdb", name)] == []


def test_no_headers_include_each_other_in_a_circle():
    graph = {}
    for folder in BELOW:
        for path, _, name in includes(folder):
            graph.setdefault(str(path), set()).add(name)
    graphlib.TopologicalSorter(graph).prepare()


@plain_build_only
def test_no_files_call_each_other_in_a_circle():
    definers, users = {}, {}
    for unit in json.loads((BUILD / "compile_commands.json").read_text()):
        source, built = (BUILD / unit["file"]).resolve(), BUILD / unit["output"]
        if not built.exists() or not any(source.is_relative_to(ROOT / folder) for folder in BELOW):
            continue
        for line in subprocess.check_output(["nm", "--extern-only", built], text=True).splitlines():
            kind, symbol = line.split()[-2:]
            if kind == "T":
                definers[symbol] = source
            elif kind == "U":
                users.setdefault(source, set()).add(symbol)
    assert len(users) > 200
    graph = {source: {definers[name] for name in used if name in definers} for source, used in users.items()}
    graphlib.TopologicalSorter(graph).prepare()
