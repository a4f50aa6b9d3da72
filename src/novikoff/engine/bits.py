"""Moved to simd/bits.py."""

from novikoff.engine.simd.bits import *  # noqa: F403
