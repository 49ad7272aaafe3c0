"""The build as `meson install` leaves it, under a temporary root."""
import json
import os
import subprocess
from pathlib import Path

import pytest

from harness import BUILD

INTROSPECTION = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
OPTIONS = {option["name"]: option["value"] for option in INTROSPECTION}
SANITIZED = OPTIONS["b_sanitize"] not in ("none", [])
needs_a_plain_library = pytest.mark.skipif(SANITIZED, reason="an interpreter cannot load a library with sanitizers")
plain_build_only = pytest.mark.skipif(SANITIZED, reason="it is slow, and gives the sanitizers nothing new to watch")


class Installation:
    def __init__(self, root):
        subprocess.run(["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root], check=True)
        self.prefix = Path(f"{root}{OPTIONS['prefix']}")
        self.examples = self.prefix / "share/doc/tumble/examples"
        libraries = self.prefix / OPTIONS["libdir"]
        self.environment = {
            **os.environ, "PATH": f"{self.prefix}/bin:{os.environ['PATH']}", "LD_LIBRARY_PATH": str(libraries),
            "PKG_CONFIG_PATH": f"{libraries}/pkgconfig", "PKG_CONFIG_SYSROOT_DIR": str(root)}
        compiler = self.prefix / "bin/cc"
        compiler.parent.mkdir(exist_ok=True)
        compiler.write_text(f"#!/bin/sh\nexec gcc -Wall -Wextra -Werror -fsanitize={OPTIONS['b_sanitize']} \"$@\"\n"
                            .replace(" -fsanitize=none", ""))
        compiler.chmod(0o755)

    def shell(self, command, folder, **environment):
        return subprocess.run(["bash", "-ec", command], cwd=folder, env={**self.environment, **environment},
                              capture_output=True, text=True, timeout=180)

    def output(self, command, folder, **environment):
        done = self.shell(command, folder, **environment)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("root"))
