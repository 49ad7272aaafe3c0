"""A clone of HEAD, and the Debian package built from it. It compiles everything, so it runs only if named."""
import os
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "programs"))
from harness import ROOT  # noqa: E402
from operating_harness import check_installed, check_serves_the_sample_game  # noqa: E402


def output(*words, **more):
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=1200, **more)
    assert done.returncode == 0, done.stdout[-4000:]
    return done.stdout


def test_a_clone_and_its_package_run_outside_the_checkout(tmp_path):
    clone, root = tmp_path / "clone", tmp_path / "root"
    output("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), clone)
    quickly = {**os.environ, "DEB_BUILD_OPTIONS": "noopt nostrip"}
    # With -d, any npm on the PATH will do.
    output("dpkg-buildpackage", "-b", "-us", "-uc", "-d", cwd=clone, env=quickly)
    assert output("git", "status", "--porcelain", cwd=clone) == ""

    build = clone / "build-debian"
    check_serves_the_sample_game(["env", f"BUILD={build}", clone / "tools/run"], build / "tumble", tmp_path, clone)
    clone.rename(tmp_path / "gone")

    package, = tmp_path.glob("tumble_*.deb")
    output("dpkg-deb", "--raw-extract", package, root)
    check_installed(root / "usr", tmp_path, root / "etc/tumble/server.json")
    control = (root / "DEBIAN/control").read_text()
    assert all(name in control for name in ("libenet7", "libuv1", "libcurl4", "libsodium", "libusrsctp"))
    assert (root / "DEBIAN/conffiles").read_text() == "/etc/tumble/server.json\n"
    assert len(list(root.rglob("tumbled.service"))) == 1 and (root / "usr/share/man/man1/tumbled.1.gz").exists()
    assert "deb-systemd-invoke" not in (root / "DEBIAN/postinst").read_text()
