"""Files of sentences: CoNLL-U, CoNLL columns, and plain text with a sentence on each line."""

import os
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple, Self

from novikoff.errors import DataError, ModelError, UsageError
from novikoff.features.base import counted
from novikoff.files.opening import File, open_file

CONLLU = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_ID = re.compile(r"[0-9]+([-.][0-9]+)?")  # 3; a range such as 3-4; an empty node such as 3.1
_FIRST_ID = re.compile(r"1(-[0-9]+)?|0\.1")
_SPACES = re.compile(r"[ \t]+")  # not every white space: a token may be an ideographic space
_SAMPLE_LINES = 5000
_SEGMENT = " To learn word boundaries from text that has no labels, use --segment."

Line = tuple[str, list[str] | None]  # as written, and a token's cells


class FileColumns(NamedTuple):
    """Where the training file had things. Columns count from 0."""

    width: int
    label: int
    features: tuple[int, ...]

    @classmethod
    def checked(cls, width: int, label: int, features: Sequence[int]) -> Self:
        if not all(type(i) is int and 0 <= i < width for i in (label, *features)):
            raise ModelError("It names a column that its training file did not have.")
        return cls(width, label, tuple(features))


class Conll:
    """A token on each line, and a blank line after each sentence."""

    def __init__(self, file: File) -> None:
        self.name, self._file = file.name, file
        sample = [line.rstrip(" \t\r\n") for line in islice(file.lines(), _SAMPLE_LINES)]
        plain = [line for line in sample if line and not line.startswith(("#", "-DOCSTART-"))]
        self.tabs = 2 * sum("\t" in line for line in plain) > len(plain)
        rows = [self._cells(line) for line in plain]
        self.width, agreeing = (Counter(map(len, rows)).most_common(1) or [(1, 0)])[0]
        self._last_cells = Counter(row[-1] for row in rows)
        self._regular = 10 * agreeing >= 9 * len(rows)
        kept = [line for line in sample if not line.startswith(("#", "-DOCSTART-"))]
        firsts = [self._cells(b)[0] for a, b in pairwise(["", *kept]) if b and not a]
        self._in_blocks = 1 < len(firsts) < len(rows)
        self.numbered = (
            self.width > 1
            and 10 * sum(bool(_ID.fullmatch(row[0])) for row in rows) >= 9 * len(rows)
            and 2 * sum(bool(_FIRST_ID.fullmatch(first)) for first in firsts) > len(firsts)
        )
        self.is_conllu = self.numbered and self.width == len(CONLLU)
        self.word = int(self.numbered)

    def is_plain_text(self, labels: Collection[str] = (), unspaced: bool = False) -> bool:
        """Whether each line is rather a sentence. In `unspaced` text, that is one cell."""
        # A label such as "." proves nothing, since it also ends sentences.
        labelled = sum(self._last_cells[label] for label in labels if label[:1].isalpha())
        if self.tabs or (self.width > 1 and 2 * labelled > self._last_cells.total()):
            return False
        if self._last_cells and self._regular and self.width == 1:
            return unspaced and any(len(cell) > 1 for cell in self._last_cells)
        return not (self._regular and self._in_blocks)

    def columns(self, target: str | int | None, features: Sequence[str | int]) -> FileColumns:
        """Unless told, the label is UPOS; else what follows a number and a word; else the last."""
        usual = CONLLU.index("upos") if self.is_conllu else 2 if self.numbered else self.width - 1
        label = usual if target is None else self._column(target, "--target")
        extra = tuple(self._column(name, "--features") for name in features)
        if label == self.word or label >= self.width:
            raise DataError(
                f"{self.name} has its words in column {self.word + 1}, and the labels need "
                f"another, after a tab or a space.{_SEGMENT}"
            )
        if label in extra:
            raise UsageError(f"--features names column {label + 1}, which is the label.")
        return FileColumns(self.width, label, extra)

    def features_as_in(self, trained: FileColumns | None) -> tuple[int, ...]:
        """The same columns, unless a missing one, such as the label's, might have moved them."""
        if not (trained and trained.features):
            return ()
        if self.width != trained.width and max(trained.features) >= min(self.width, trained.label):
            raise DataError(
                f"The tagger takes features from column {max(trained.features) + 1} of "
                f"{trained.width}, and {self.name} has {self.width}. Give it the training file's "
                "columns, with _ for a label that is not known."
            )
        return trained.features

    def spell(self, column: int) -> str:
        return CONLLU[column].upper() if self.is_conllu else f"column {column + 1}"

    def blocks(self) -> Iterator[list[Line]]:
        """All the lines, a sentence at a time. A sentence may have no tokens."""
        block: list[Line] = []
        begun = False
        for number, line in enumerate(self._file.lines(), 1):
            cells = self._cells(text) if (text := line.rstrip(" \t\r\n")) else []
            if not cells or cells[0] == "-DOCSTART-":
                yield [*block, (line, None)]
                block, begun = [], False
            elif text[0] == "#" and self._is_comment(text, cells, begun):
                block.append((line, None))
            elif len(cells) != self.width or "" in cells:
                raise self._ragged(number, text, sum(map(bool, cells)))
            else:
                begun = True
                block.append((line, None if self.numbered and not cells[0].isdigit() else cells))
        yield [*block, ("\n", None)] if begun else block  # so that files can be joined

    def tokens(self, block: list[Line], features: Sequence[int] = ()) -> list[Any]:
        if not features:
            return _column(block, self.word)
        return list(zip(*(_column(block, i) for i in (self.word, *features)), strict=True))

    def labelled(self, columns: FileColumns) -> tuple[list[Any], list[list[str]]]:
        sentences, labels = [], []
        for block in self.blocks():
            if tokens := self.tokens(block, columns.features):
                sentences.append(tokens)
                labels.append(_column(block, columns.label))
        if all(label in ("_", "-") for label in chain.from_iterable(labels)):
            raise DataError(
                f"{self.name} has no labels in {self.spell(columns.label)}. Name their column "
                "with --target."
            )
        return sentences, labels

    def _ragged(self, number: int, text: str, found: int) -> DataError:
        return DataError(
            f"{self.name}, line {number} has {counted(found, 'column')} where other lines have "
            f"{self.width}, parted by {'tabs' if self.tabs else 'spaces'}: {text!r:.80}. Put one "
            "token on each line, with _ in an empty column." + _SEGMENT * self.is_plain_text()
        )

    def _cells(self, text: str) -> list[str]:
        if not self.tabs:
            return _SPACES.split(text.lstrip(" \t"))
        cells = text.split("\t")
        return [cell.strip(" ") or cell for cell in cells] if " " in text else cells

    def _is_comment(self, text: str, cells: list[str], begun: bool) -> bool:
        """A token may also be # or a hashtag. It then has the columns that other tokens have."""
        if self.numbered:
            return True
        if len(cells) != self.width:
            return not begun or text.startswith("# ")
        if self.tabs or begun or self.width == 1 or cells[0] != "#":
            return False
        return cells[-1] != "#" and cells[-1] not in self._last_cells

    def _column(self, name: str | int, option: str) -> int:
        names = [str(i + 1) for i in range(self.width)] + list(CONLLU * self.is_conllu)
        if (wanted := str(name).strip().lower()) not in names:
            also = f", or one of {', '.join(CONLLU).upper()}" * self.is_conllu
            raise UsageError(
                f"{option}: {self.name} has no column {name!r}. Give a number from 1 to "
                f"{self.width}{also}."
            )
        return names.index(wanted) % self.width


def _column(block: list[Line], column: int) -> list[str]:
    return [sys.intern(cells[column]) for _, cells in block if cells]


@contextmanager
def open_sentences(source: str | os.PathLike[str], encoding: str | None) -> Iterator[File]:
    with open_file(source) as file:
        file.decode(encoding)
        yield file


def read_conll(
    source: str | os.PathLike[str],
    target: str | int | None = None,
    features: Sequence[str | int] = (),
    encoding: str | None = None,
) -> tuple[list[Any], list[list[str]]]:
    """The sentences and their labels, for `Tagger.fit`. A column is a name or a number from 1.

    A token is its word or, with `features`, a tuple of the word and those columns.
    """
    with open_sentences(source, encoding) as file:
        conll = Conll(file)
        named = [features] if isinstance(features, str | int) else features
        return conll.labelled(conll.columns(target, named))
