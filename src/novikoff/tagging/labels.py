"""The labels of training sentences, as numbers in a tagset."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from novikoff.errors import DataError
from novikoff.limits import MAX_TAGS
from novikoff.tagging.corpus import starts_of
from novikoff.tagging.spans import OUTSIDE, Tagset, find_scheme

_log = logging.getLogger("novikoff")


def number_labels(
    labels: Sequence[Any], starts: np.ndarray, known: Sequence[str]
) -> tuple[list[str], np.ndarray]:
    """The known names and then any new ones, and each token's number among them."""
    if len(labels) != len(starts) - 1:
        raise DataError(
            f"There are {len(starts) - 1:,} sentences but {len(labels):,} lists of labels. "
            "Give one list for each sentence."
        )
    if (uneven := np.flatnonzero(starts_of(labels) != starts)).size:
        i = uneven[0] - 1
        raise DataError(
            f"Sentence {i} has length {starts[i + 1] - starts[i]}, but its labels have length "
            f"{len(labels[i])}. Give one label for each token."
        )
    numbers = defaultdict(count(len(known)).__next__, zip(known, count()))
    try:
        numbered = np.fromiter(map(numbers.__getitem__, chain.from_iterable(labels)), np.uint32)
        "".join(numbers)  # fails unless all are strings
    except TypeError:
        i, odd = next((i, x) for i, xs in enumerate(labels) for x in xs if not isinstance(x, str))
        raise DataError(
            f"Sentence {i} has the label {odd!r:.200}. Labels must be strings."
        ) from None
    if len(numbers) > MAX_TAGS:
        raise DataError(
            f"There are {len(numbers):,} different labels, and a tagger's limit is {MAX_TAGS:,}. "
            "Check that these are the labels, and not the words."
        )
    return list(map(str, numbers)), numbered


def training_labels(
    labels: Sequence[Any], starts: np.ndarray, known: Tagset
) -> tuple[Tagset, np.ndarray]:
    """A sorted tagset that holds the known one, and labels that are all legal in it."""
    names, numbered = number_labels(labels, starts, known.names)
    undecided = set(known.names) <= {OUTSIDE}
    tagset = Tagset(names, find_scheme(names, numbered, starts) if undecided else known.scheme)
    if tagset.scheme:
        names = _mend(tagset, numbered, starts)
    in_order, places = np.unique(np.array(names, object), return_inverse=True)
    return Tagset(in_order.tolist(), tagset.scheme), places.astype(np.uint32)[numbered]


def _mend(tagset: Tagset, labels: np.ndarray, starts: np.ndarray) -> list[str]:
    """Respell improper labels, which the tagger could never predict. Returns the names needed."""
    names, roles = list(tagset.names), tagset.proper_roles(labels, starts)
    improper = np.flatnonzero(roles != tagset.roles[labels]).tolist()
    for token in improper:
        names.append(tagset.spelled(str(roles[token]), names[labels[token]]))
        labels[token] = len(names) - 1
    if improper:
        _log.warning(
            f"Labels that break the {tagset.scheme} scheme are respelled to mark the same spans: "
            f"{len(improper):,} of {len(labels):,}."
        )
    if tagset.scheme == "BIOES" and not {"S", OUTSIDE} & set(tagset.roles[:-1]):
        names.append(tagset.spelled("S", names[0]))  # a lone token needs some legal label
    return names
