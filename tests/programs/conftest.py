"""Fixtures that several files use."""
from install_harness import installed  # noqa: F401
from test_network import serve  # noqa: F401
