"""Proofs: whether rows are separable, how long training can take, how well it generalises."""

from novikoff.theory.budget import Undecided
from novikoff.theory.certificate import Certificate
from novikoff.theory.separability import certify

__all__ = ["Certificate", "Undecided", "certify"]
