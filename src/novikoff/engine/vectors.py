"""Moved to simd/vectors.py."""

from novikoff.engine.simd.vectors import *  # noqa: F403
