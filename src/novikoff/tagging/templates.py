"""What a tagger looks at: templates such as "the previous word's last three letters"."""

import unicodedata
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from novikoff.engine.tagging.keys import NO_PART, feature_keys, hash_words
from novikoff.tagging.corpus import GIVEN, Corpus, starts_of


class _Translation(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._rule(chr(code)))


def _shape(character: str) -> str:
    if character.isnumeric():
        return "9"
    if character.isupper():
        return "X"
    if character.islower():
        return "x"
    if unicodedata.category(character)[0] in "LM":  # a script without case
        script = unicodedata.name(character, "").partition(" ")[0]
        return {"CJK": "C", "HIRAGANA": "H", "KATAKANA": "K"}.get(script, "L")
    return character


_TEXT, _LOWER, _SHAPE = range(3)
_VIEWS = _Translation(str), _Translation(lambda letter: letter.lower()[0]), _Translation(_shape)


class Attribute(NamedTuple):
    view: int
    length: int = 0  # of a prefix; negative, of a suffix; 0 for the whole word
    squeezed: bool = False  # a run of equal characters counts as one

    def of(self, word: str) -> str:
        """For showing a feature. `hash_words` does the same without making strings."""
        text = word.translate(_VIEWS[self.view])
        text = text[self.length :] if self.length <= 0 else text[: self.length]
        return "".join(character for character, _ in groupby(text)) if self.squeezed else text


ATTRIBUTES = {
    "word": Attribute(_TEXT),
    "lower": Attribute(_LOWER),
    "shape": Attribute(_SHAPE, squeezed=True),
    "long_shape": Attribute(_SHAPE, 8),
    **{f"prefix{n}": Attribute(_LOWER, n) for n in range(1, 5)},
    **{f"suffix{n}": Attribute(_LOWER, -n) for n in range(1, 5)},
}


class Part(NamedTuple):
    attribute: str
    offset: int = 0  # from the token that is being labelled
    column: int = 0  # 0 is the word's

    def __str__(self) -> str:
        return f"{f'extra{self.column}' if self.column else self.attribute}[{self.offset}]"


Template = tuple[Part, ...]


def _parse(templates: str) -> list[Template]:
    """Parts are written attribute:offset, and joined by &. The empty template is the bias."""
    pairs = [[part.split(":") for part in template.split("&")] for template in templates.split()]
    return [(), *(tuple(Part(name, int(offset)) for name, offset in each) for each in pairs)]


FOR_WORDS = _parse("""
    word:0 lower:0 shape:0 long_shape:0
    prefix1:0 prefix2:0 prefix3:0 prefix4:0 suffix1:0 suffix2:0 suffix3:0 suffix4:0
    lower:-2 lower:-1 lower:1 lower:2 suffix1:-1 prefix1:1 suffix3:-1 suffix3:1
    lower:-1&lower:0 lower:0&lower:1 shape:-1&shape:0&shape:1
""")
# A template that is listed twice has the value 2, and so learns faster than the others.
FOR_CHARACTERS = _parse("""
    word:-1 word:0 word:1 word:-2&word:-1 word:1&word:2 word:-1&word:1
    word:-1&word:0 word:-1&word:0 word:0&word:1 word:0&word:1 shape:-1&shape:0&shape:1
""")
FOR_GIVEN_FEATURES: list[Template] = [(Part("word"),)]


def templates_for(corpus: Corpus, columns: int) -> "Templates":
    if columns == GIVEN:
        return Templates(FOR_GIVEN_FEATURES)
    words = np.flatnonzero(np.bincount(corpus.cells[:, 0]))
    chosen = FOR_CHARACTERS if all(len(corpus.words[i]) <= 1 for i in words) else FOR_WORDS
    for column in range(1, columns):
        before, here, after = (Part("word", offset, column) for offset in (-1, 0, 1))
        chosen = [*chosen, (before,), (here,), (after,), (before, here), (here, after)]
    return Templates(chosen)


class Templates:
    """Templates in the form that compiled code takes.

    A token's window holds the number of the word at each of the `places` around it.
    """

    def __init__(self, templates: Sequence[Template]) -> None:
        self.all = list(templates)
        parts = [part for template in templates for part in template]
        self.places = sorted({(part.offset, part.column) for part in parts})
        names = sorted({part.attribute for part in parts})
        self._attributes = np.array([ATTRIBUTES[name] for name in names], np.int64)
        self._parts = np.full((len(templates), max(map(len, templates)), 2), NO_PART)
        self.reads = np.zeros((len(templates), len(self.places)), bool)
        for k, template in enumerate(templates):
            for p, part in enumerate(template):
                place = self.places.index((part.offset, part.column))
                self._parts[k, p] = place, names.index(part.attribute)
                self.reads[k, place] = True

    def __len__(self) -> int:
        return len(self.all)

    @property
    def are_for_characters(self) -> bool:
        return not any(part.attribute == "lower" for parts in self.all for part in parts)

    def hashes(self, words: Sequence[str]) -> np.ndarray:
        """Attributes are worked out once for each distinct word."""
        text, needed = "".join(words), _VIEWS[1 : self._attributes[:, 0].max() + 1]
        views = "".join([text, *map(text.translate, needed)]).encode("utf-32-le", "surrogatepass")
        codes = np.frombuffer(views, np.uint32).reshape(1 + len(needed), len(text))
        hashes = np.empty((len(self._attributes), len(words)), np.uint64)
        hash_words(codes, starts_of(words), self._attributes, hashes)
        return hashes

    def keys(self, windows: np.ndarray, hashes: np.ndarray, only: int | None = None) -> np.ndarray:
        """Each window's key under every template, or under only one."""
        parts = self._parts if only is None else self._parts[only : only + 1]
        keys = np.empty((len(windows), len(parts)), np.uint64)
        feature_keys(windows, parts, hashes, keys)
        return keys.reshape(-1)

    def name(self, template: int, window: Sequence[str]) -> str:
        parts = self.all[template]
        words = (window[self.places.index((part.offset, part.column))] for part in parts)
        if self.all == FOR_GIVEN_FEATURES:
            return next(words)
        values = (ATTRIBUTES[part.attribute].of(w) for part, w in zip(parts, words, strict=True))
        return " ".join(map("{}={}".format, parts, values)) or "bias"
