"""Fixtures that several files use."""
from test_network import serve  # noqa: F401
