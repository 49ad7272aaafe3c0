"""Each folder includes only what docs/architecture.md lets it."""
import re

import pytest

from harness import ROOT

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
    "server/script": ["server/game", "script"],
    "server/worldfile": ["world"],
    "server/sim": ["server/game", "server/script", "server/worldfile"],
    "server/replicate": ["world", "proto"],
    "server/host": ["server/sim", "server/replicate", "net"],
}
LIBRARIES = {
    r"enet/|sodium": ["net"],
    r"lua|lauxlib": ["script", "server/script"],
    r"cjson/": ["server/worldfile", "server/host"],
    r"uv\.h|microhttpd|curl/": ["server/host"],
}


def reachable(folder):
    return {folder}.union(*map(reachable, BELOW[folder]))


def includes(folder):
    for path in sorted((ROOT / folder).rglob("*.[ch]")):
        for quote, name in re.findall(r'^\s*#\s*include\s*(["<])(.*?)[">]', path.read_text(), re.MULTILINE):
            yield path.relative_to(ROOT), quote == '"', name


def allowed(folder, own, name):
    if not own:
        return all(folder in users for pattern, users in LIBRARIES.items() if re.match(pattern, name))
    if name.startswith("physics/") and folder != "physics" and name != PUBLIC_PHYSICS:
        return False
    return ".." not in name and any(name.startswith(f"{other}/") for other in reachable(folder))


@pytest.mark.parametrize("folder", BELOW)
def test_a_folder_includes_only_what_lies_below_it(folder):
    assert [f"{path}: {name}" for path, own, name in includes(folder) if not allowed(folder, own, name)] == []


def test_every_server_folder_has_a_rule():
    assert {f"server/{path.name}" for path in (ROOT / "server").iterdir() if path.is_dir()} <= set(BELOW)
