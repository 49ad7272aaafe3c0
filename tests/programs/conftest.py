"""Fixtures that several files use."""
from data_harness import cluster, database, postgres  # noqa: F401
from install_harness import installed  # noqa: F401
from test_network import serve  # noqa: F401
