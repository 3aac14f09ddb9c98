"""Robot hearing: find a sound, correct its bearing, track it and turn a head toward it."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    """`locate` and `utterances` are imported on first use, so that the command line starts without NumPy."""
    if name not in ("locate", "utterances"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("audioloc_ros.api"), name)
