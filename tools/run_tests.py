"""Builds and runs the Criterion programs and the tests of whole programs, and adds up their results."""
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
# Criterion passes a test that leaks or meets undefined behaviour unless the sanitizer aborts.
SANITIZERS = {
    "ASAN_OPTIONS": "abort_on_error=1",
    "UBSAN_OPTIONS": "halt_on_error=1:abort_on_error=1:print_stacktrace=1",
    "TSAN_OPTIONS": "halt_on_error=1:abort_on_error=1",
}


def criterion_programs(build: Path) -> dict[str, Path]:
    tests = json.loads((build / "meson-info/intro-tests.json").read_text())
    return {test["name"]: Path(test["cmd"][0]) for test in tests}


def run_suite(command: list[str], build: Path) -> tuple[int, int]:
    """Runs a command whose last word takes the path of a JUnit report. Returns how many passed and failed."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        environment = {**SANITIZERS, **os.environ, "TEST_BUILD": str(build)}
        status = subprocess.run([*command[:-1], command[-1] + str(report)], cwd=ROOT, env=environment).returncode
        try:
            cases = list(ElementTree.parse(report).iter("testcase"))
        except (OSError, ElementTree.ParseError):
            return 0, 1
    outcomes = [{child.tag for child in case} for case in cases]
    failed = sum(bool(tags & {"failure", "error"}) for tags in outcomes)
    passed = sum(not tags & {"failure", "error", "skipped"} for tags in outcomes)
    return passed, max(failed, int(status != 0))


def main() -> int:
    build, chosen = Path(sys.argv[1]).resolve(), sys.argv[2:]
    subprocess.run(["ninja", "-C", str(build), "build.ninja"], check=True, stdout=subprocess.DEVNULL)
    programs = criterion_programs(build)
    suites = {name: [str(path), "--jobs", str(os.cpu_count()), "--xml="] for name, path in programs.items()}
    workers = str((os.cpu_count() or 1) + 1)  # many tests only wait for a server
    for name in "programs", "browser", "package", "engines":
        suites[name] = [sys.executable, "-m", "pytest", "-q", "-n", workers, "-p", "no:cacheprovider",
                        f"tests/{name}", "--junitxml="]
    # The SDKs are packed once, and each one that is not run is named.
    suites["engines"] = [*("0" if word == workers else word for word in suites["engines"][:-1]), "-rs", "--junitxml="]
    # Chromium draws without a GPU, and takes every core.
    suites["browser"] = ["tests/browser/isolate.sh", *("0" if word == workers else word for word in suites["browser"])]
    if unknown := set(chosen) - set(suites):
        sys.exit(f"no suite named {', '.join(sorted(unknown))}; there are {', '.join(suites)}")
    left_out = ["package", "engines", *os.environ.get("SKIP", "").split()]
    chosen = chosen or [name for name in suites if name not in left_out]
    targets = [str(programs[name].relative_to(build)) if name in programs else "all" for name in chosen]
    if subprocess.run(["ninja", "-C", str(build), *targets]).returncode:
        sys.exit("the build failed")
    passed = failed = 0
    for name in chosen:
        print(f"== {name}", flush=True)
        good, bad = run_suite(suites[name], build)
        passed, failed = passed + good, failed + bad
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
