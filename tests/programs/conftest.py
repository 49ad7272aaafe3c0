"""Fixtures that several files use."""
import os

from data_harness import cluster, database, postgres  # noqa: F401
from harness import BUILD
from install_harness import installed  # noqa: F401
from test_network import serve  # noqa: F401

# Decompositions are not cached in the home folder.
os.environ["XDG_CACHE_HOME"] = str(BUILD / "cache")
