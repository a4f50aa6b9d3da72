"""Labels that mark spans: B-PER begins a name, I-PER goes on with it, and O is outside any."""

import re
from collections.abc import Sequence

import numpy as np

SCHEMES = ("BIOES", "BIO", "IOB1")  # BMES and BILOU are BIOES with other letters
OUTSIDE = "O"
_SPAN_LABEL = re.compile(r"([BIMELSU])(?:[-_](.+))?", re.DOTALL)
_SAME_ROLE = str.maketrans("MLU", "IES")


class Tagset:
    """Label names, and what they mean under a scheme. With no scheme, any may follow any.

    Tables have one more entry than there are labels, for the edge of a sentence.
    """

    def __init__(self, names: Sequence[str], scheme: str | None) -> None:
        self.names, self.scheme = list(names), scheme
        found = [_SPAN_LABEL.fullmatch(name) for name in [*names, OUTSIDE]]
        self.roles = np.array([m[1].translate(_SAME_ROLE) if m else OUTSIDE for m in found])
        self.types = [(m and m[2]) or "" for m in found]
        _, kinds = np.unique(np.array(self.types, object), return_inverse=True)
        self._inside = self.roles != OUTSIDE
        self._alike = (kinds[:, None] == kinds) & self._inside[:, None] & self._inside
        goes_on, went_on = np.isin(self.roles, ["B", "I"])[:, None], np.isin(self.roles, ["I", "E"])
        self._joins = self._alike & goes_on & went_on  # whether two neighbours share a span
        self.legal = {
            None: np.ones_like(self._joins),
            "BIOES": self._joins | ~(goes_on | went_on),
            "BIO": self._joins | ~went_on,
            "IOB1": self._alike | (self.roles != "B"),
        }[scheme]

    def __len__(self) -> int:
        return len(self.names)

    def neighbours(self, labels: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The label before each one, and the label after it."""
        before, after = np.empty((2, len(labels) + 1), np.int32)  # seen from each gap
        before[1:] = after[:-1] = labels
        before[starts] = after[starts] = len(self)
        return before[:-1], after[1:]

    def edges(self, labels: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which tokens begin a span and which end one, as conlleval reads even illegal labels."""
        (before, after), inside = self.neighbours(labels, starts), self._inside[labels]
        return inside & ~self._joins[before, labels], inside & ~self._joins[labels, after]

    def spans(self, labels: np.ndarray, starts: np.ndarray) -> set[tuple[str, int, int]]:
        """Each span's type, first token and last token."""
        firsts, lasts = (np.flatnonzero(edge).tolist() for edge in self.edges(labels, starts))
        types = [self.types[label] for label in labels[firsts].tolist()]
        return set(zip(types, firsts, lasts, strict=True))

    def proper_roles(self, labels: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The letters with which the scheme writes the spans that these labels mark."""
        begins, ends = self.edges(labels, starts)
        if self.scheme == "IOB1":  # B only parts two spans of one type
            begins &= self._alike[self.neighbours(labels, starts)[0], labels]
        letters = np.array(list("IBES" if self.scheme == "BIOES" else "IBIB"))
        return np.where(self._inside[labels], letters[begins + 2 * ends], OUTSIDE)

    def spelled(self, role: str, like: str) -> str:
        """The label that has this role and the type of another, in the letters of the tagset."""
        same = (name[0] for name, own in zip(self.names, self.roles, strict=False) if own == role)
        return next(same, role) + like[1:]


def find_scheme(names: Sequence[str], labels: np.ndarray, starts: np.ndarray) -> str | None:
    """The scheme under which the most spans are written properly, if enough of them are."""
    if not all(name == OUTSIDE or _SPAN_LABEL.fullmatch(name) for name in names):
        return None
    # Bare letters may mean something else, such as Upper and Lower case.
    shares: dict[str | None, float] = {None: 0.5 if max(map(len, names)) > 1 else 0.95}
    for scheme in SCHEMES:
        tagset = Tagset(names, scheme)
        spans = tagset.edges(labels, starts)[0].cumsum()
        improper = spans[tagset.proper_roles(labels, starts) != tagset.roles[labels]]
        shares[scheme] = 1 - len(np.unique(improper)) / spans[-1] if spans[-1] else 0
        if shares[scheme] == 1:
            break
    return max(shares, key=shares.__getitem__)
