"""Fixtures for the tests in a browser. Run them through isolate.sh."""
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "programs"))
from browser_harness import Browser  # noqa: E402
from test_network import serve  # noqa: E402, F401


@pytest.fixture(scope="session")
def browsers():
    with Browser() as first, Browser() as second:
        yield first, second


def lend(browser):
    browser.resize(480, 270)
    yield browser
    browser.get("about:blank")
    browser.errors()


@pytest.fixture
def browser(browsers):
    yield from lend(browsers[0])


@pytest.fixture
def other(browsers):
    yield from lend(browsers[1])
