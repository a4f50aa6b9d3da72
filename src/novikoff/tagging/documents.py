"""A tagger applied to files: reading their labelled sentences, and writing them back labelled."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from novikoff.errors import ModelError, UsageError
from novikoff.files.opening import File
from novikoff.tagging.conll import CONLLU, Conll, FileColumns, Line, open_sentences
from novikoff.tagging.corpus import GIVEN
from novikoff.tagging.tagger import Tagger

_SENTENCES_AT_ONCE = 2000
_NOTE = "Confidence="  # in the MISC column of CoNLL-U


class Labelled(NamedTuple):
    sentences: list[Any]
    labels: list[list[str]] | None  # None for a tagger that segments
    columns: FileColumns | None
    label_name: str


def read_labelled(
    paths: Sequence[str],
    encoding: str | None,
    segment: bool,
    target: str | None,
    features: Sequence[str] = (),
    trained: FileColumns | None = None,
) -> Labelled:
    """Without a target, a file that is as wide as the training file has the same columns."""
    if segment and (target or features):
        raise UsageError(
            "Segmenting learns from the words alone. Leave out --target and --features."
        )
    sentences: list[Any] = []
    labels, columns, name = [], trained, "word boundaries"
    for path in paths:
        with open_sentences(path, encoding) as file:
            conll = Conll(file)
            if segment:
                sentences += _words(file, conll, conll.is_plain_text())
                continue
            columns = _columns(conll, target, features, trained)
            more_sentences, more_labels = conll.labelled(columns)
            sentences += more_sentences
            labels += more_labels
            name = conll.spell(columns.label)
    return Labelled(sentences, None if segment else labels, columns, name)


def _columns(
    conll: Conll, target: str | None, features: Sequence[str], trained: FileColumns | None
) -> FileColumns:
    if trained is None:
        return conll.columns(target, features)
    label = target or (trained.label + 1 if conll.width == trained.width else None)
    return conll.columns(label, [column + 1 for column in trained.features])


def check_reads_files(tagger: Tagger) -> None:
    extra = len(tagger.file_columns.features) if tagger.file_columns else 0
    if tagger.fitted.columns != 1 + extra:
        what = "features" if tagger.fitted.columns == GIVEN else "columns"
        raise ModelError(
            f"This tagger was given each token's {what} in Python, so it cannot read a file. "
            "Use it from Python with novikoff.load."
        )


def annotate(tagger: Tagger, file: File, confidence: bool) -> Iterator[str]:
    """The file's text with the tagger's answers, in pieces."""
    conll, features = Conll(file), tagger.file_columns.features if tagger.file_columns else ()
    by_character = tagger.fitted.lexicon.templates.are_for_characters
    plain = not features and conll.is_plain_text(tagger.classes_, by_character)
    if not (plain or tagger.segment):
        for blocks in _batches(conll.blocks()):
            answers = _answers(tagger, [conll.tokens(b, features) for b in blocks], confidence)
            for block, cells in zip(blocks, answers, strict=True):
                yield "".join(_with_answers(conll, block, iter(cells), tagger.file_columns))
        return
    for sentences in _batches(_words(file, conll, plain)):
        if tagger.segment and not confidence:
            texts = [(" " if plain else "").join(words) for words in sentences]
            yield "".join(" ".join(words) + "\n" for words in tagger.predict(texts))
            continue
        given = [list("".join(words)) for words in sentences] if by_character else sentences
        for tokens, cells in zip(given, _answers(tagger, given, confidence), strict=True):
            rows = ("\t".join([token, *more]) for token, more in zip(tokens, cells, strict=True))
            yield "".join(row + "\n" for row in rows) + "\n" * bool(tokens)


def _words(file: File, conll: Conll, plain: bool) -> Iterator[list[str]]:
    if plain:
        return (line.split() for line in file.lines())
    return filter(None, map(conll.tokens, conll.blocks()))


def _batches(items: Iterator[Any]) -> Iterable[list[Any]]:
    return iter(lambda: list(islice(items, _SENTENCES_AT_ONCE)), [])


def _answers(tagger: Tagger, sentences: list[Any], confidence: bool) -> list[list[tuple[str, ...]]]:
    """For each token, its label and perhaps that label's probability."""
    fitted = tagger.fitted
    labels = fitted.labels(sentences)
    if not confidence:
        return [list(zip(names)) for names in labels]
    chances = ([f"{p:.4f}" for p in each.max(axis=1)] for each in fitted.probabilities(sentences))
    return [list(zip(*pair, strict=True)) for pair in zip(labels, chances, strict=True)]


def _with_answers(
    conll: Conll, block: list[Line], answers: Iterator[tuple[str, ...]], trained: FileColumns | None
) -> Iterator[str]:
    """CoNLL-U has a column for the label. Other files get a new one, which conlleval expects."""
    label = trained.label if trained and trained.width == conll.width else CONLLU.index("upos")
    for line, cells in block:
        ending = line[len(line.rstrip("\r\n")) :] or "\n"
        if cells is None:
            yield line.rstrip("\r\n") + ending
            continue
        answer = next(answers)
        if conll.is_conllu:
            cells[label] = answer[0]
            if answer[1:]:
                notes = [n for n in cells[-1].split("|") if n != "_" and not n.startswith(_NOTE)]
                cells[-1] = "|".join([*notes, _NOTE + answer[1]])
        parts = cells if conll.is_conllu else [line.rstrip(" \t\r\n"), *answer]
        yield ("\t" if conll.tabs or conll.width == 1 else " ").join(parts) + ending
