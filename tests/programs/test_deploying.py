"""What `meson install` gives, and the files in deploy/. tests/package builds the Debian package."""
import json
import re
import shutil
import subprocess

import pytest
import yaml

from harness import BUILD, ROOT, TUMBLE, TUMBLED
from install_harness import Installation
from operating_harness import PROMTOOL, check_installed, needs_promtool, serve_game
from test_network import WEB, run

VERSION = re.search(r"version: '(.*)'", (ROOT / "meson.build").read_text())[1]
UNIT, DOCKERFILE = ROOT / "deploy/tumbled.service", ROOT / "Dockerfile"


def test_an_installation_runs_wherever_it_is_moved(tmp_path):
    prefix = Installation(tmp_path / "staged").prefix.rename(tmp_path / "my prefix")
    check_installed(prefix, tmp_path, prefix / "share/tumble/deploy/server.json")
    assert (prefix / "lib/systemd/system/tumbled.service").exists() and (prefix / "share/man/man1/tumble.1").exists()


@pytest.mark.parametrize("program", [TUMBLE, TUMBLED], ids=["tumble", "tumbled"])
def test_a_man_page_has_every_word_of_the_help(program):
    helps = [run(program, "--help").stdout]
    if program == TUMBLE:
        helps += [run(program, name, "--help").stdout for name in re.findall(r"^  (\w+)", helps[0], re.MULTILINE)]
    done = run("groff", "-man", "-Tascii", "-ww", "-P-cbou", "-rHY=0", "-rLL=400n", BUILD / f"deploy/{program.name}.1")
    assert done.stderr == ""
    page = " ".join(done.stdout.split())
    lines = [" ".join(line.removeprefix("usage:").split()) for text in helps for line in text.splitlines()]
    assert len(lines) > 30 and [line for line in lines if line not in page] == []


def test_the_manual_has_every_setting():
    manual = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    flags = re.findall(r"^  (--\S+)", run(TUMBLED, "--help").stdout, re.MULTILINE)
    assert [flag for flag in flags if not re.search(f"`{flag}[ `]", manual)] == []


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_finds_the_unit_sound_and_hardened(tmp_path):
    unit = tmp_path / UNIT.name
    unit.write_text(UNIT.read_text().replace("ExecStart=tumbled", f'ExecStart="{TUMBLED}"'))
    done = run("systemd-analyze", "verify", "--man=no", unit)
    assert done.returncode == 0 and unit.name not in done.stdout + done.stderr
    done = run("systemd-analyze", "security", "--offline=true", unit)
    if "unrecognized option" not in done.stderr:
        assert float(re.search(r"exposure level for \S+ ([\d.]+)", done.stdout)[1]) <= 1.5


def test_the_unit_allows_netlink_and_nothing_needs_a_newer_systemd_or_buildkit():
    assert "AF_NETLINK" in re.search(r"^RestrictAddressFamilies=(.*)", UNIT.read_text(), re.MULTILINE)[1].split()
    assert "%d" not in UNIT.read_text() + (ROOT / "docs/guides/deploying.md").read_text()
    assert not re.search(r"^(RUN --|(COPY|ADD) .*--(chmod|link)|# *syntax)|<<", DOCKERFILE.read_text(), re.MULTILINE)


def dashboard_queries():
    panels = json.loads((ROOT / "deploy/grafana.json").read_text())["panels"]
    return [target["expr"] for panel in panels for target in panel["targets"]]


def test_the_dashboard_names_real_metrics_and_labels(serve, tmp_path):
    series = [line for line in serve_game(serve, tmp_path).get("/metrics")[1].splitlines() if line[0] != "#"]
    assert dashboard_queries()
    for query in dashboard_queries():
        selectors = re.findall(r"\b((?:tumble|process)_\w+)(?:\{(.*?)\})?", query)
        assert selectors, query
        for n, (name, matchers) in enumerate(selectors):
            labels = re.findall(r'\w+="[^"]*"', matchers)
            labels += [f"{grouped}=" for grouped in re.findall(r"by \((\w+)", query) if n == 0]
            named = [line for line in series if re.match(name + "[ {]", line)]
            assert any(all(label in line for label in labels) for line in named), query


@needs_promtool
def test_prometheus_can_parse_the_dashboards_queries(tmp_path):
    rules = [{"record": f"panel:{n}", "expr": query.replace("$__rate_interval", "1m")}
             for n, query in enumerate(dashboard_queries())]
    (tmp_path / "rules.yaml").write_text(yaml.dump({"groups": [{"name": "all", "rules": rules}]}))
    done = subprocess.run([PROMTOOL, "check", "rules", tmp_path / "rules.yaml"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_fleet_the_image_and_the_unit_agree_with_the_server(serve, tmp_path):
    scaler, fleet = (yaml.safe_load(path.read_text()) for path in sorted((ROOT / "deploy/agones").iterdir()))
    game = fleet["spec"]["template"]["spec"]
    pod = game["template"]["spec"]
    container, = pod["containers"]
    given = dict(re.findall(r"\n(?:ENV |Environment=)(\w+)=(\S+)", UNIT.read_text() + DOCKERFILE.read_text()))
    given |= {entry["name"]: entry.get("value", "tumble-x7k2p-9qrst") for entry in container["env"]}
    assert scaler["spec"]["fleetName"] == fleet["metadata"]["name"] and container["image"] == f"tumble:{VERSION}"
    assert given["TUMBLE_LISTEN"] == f"0.0.0.0:{game['ports'][0]['containerPort']}"
    assert given["TUMBLE_WEB"] == f"0.0.0.0:{game['ports'][1]['containerPort']}"
    assert game["counters"]["players"]["capacity"] == int(given["TUMBLE_MAX_PLAYERS"])
    assert pod["terminationGracePeriodSeconds"] > float(given["TUMBLE_DRAIN"])
    run(TUMBLE, "token", "--new-key", tmp_path / "key")
    (tmp_path / "key").chmod(pod["volumes"][0]["secret"]["defaultMode"])
    # Flags override the addresses and the paths.
    server = serve_game(serve, tmp_path, "--token-key", tmp_path / "key", "--data", tmp_path / "data.db", *WEB,
                        **given)
    assert server.get("/readyz")[0] == 200 and "is no setting" not in server.log.read_text()


def test_the_package_has_the_projects_version_and_dependencies():
    assert (ROOT / "debian/changelog").read_text().startswith(f"tumble ({VERSION})")
    packages = run("bash", "-c", f'source "{ROOT}/tools/common.sh" && echo "${{BUILD_PACKAGES[@]}}"').stdout.split()
    declared = re.search(r"Build-Depends:(.*?)\n\S", (ROOT / "debian/control").read_text(), re.DOTALL)[1]
    assert set(packages) - set(re.split(r"[\s,]+", declared)) == {"gcc", "libc6-dev"}
