"""Where the built programs are, for tests that run them as a user would."""
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEST_BUILD", ROOT / "build")).resolve()
TUMBLE = BUILD / "tumble"
TUMBLED = BUILD / "tumbled"
