"""Proofs: whether rows are separable, how long training can take, how well it generalises."""

from novikoff.theory.bounds import cover_count, sample_size, vc_bound
from novikoff.theory.budget import Undecided
from novikoff.theory.certificate import Certificate
from novikoff.theory.definitions import distance, gram, loss
from novikoff.theory.fewest_errors import ErrorBounds
from novikoff.theory.separability import certify
from novikoff.theory.shattering import (
    count_dichotomies,
    labellings,
    radon_partition,
    separating_weights,
    shatters,
)
from novikoff.theory.worth import Verdict

__all__ = [
    "Certificate",
    "ErrorBounds",
    "Undecided",
    "Verdict",
    "certify",
    "count_dichotomies",
    "cover_count",
    "distance",
    "gram",
    "labellings",
    "loss",
    "radon_partition",
    "sample_size",
    "separating_weights",
    "shatters",
    "vc_bound",
]
