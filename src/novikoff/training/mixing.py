"""Moved to matrix.py."""

from novikoff.training.matrix import Block as Block
