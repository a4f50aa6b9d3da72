"""Moved to stopping.py."""

from typing import Any

from novikoff.training import stopping


def default_passes(X: Any, planes: int, options: Any) -> tuple[int, int]:
    return 0, stopping.default_passes(X, planes, options)
