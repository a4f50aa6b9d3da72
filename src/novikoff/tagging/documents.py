"""A tagger applied to files: reading their labelled sentences, and writing them back labelled."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from novikoff.errors import DataError, ModelError, UsageError
from novikoff.files.opening import File
from novikoff.tagging.conll import CONLLU, Conll, FileColumns, Line, open_sentences
from novikoff.tagging.corpus import GIVEN
from novikoff.tagging.evaluation import TagEvaluation
from novikoff.tagging.tagger import Tagger

_SENTENCES_AT_ONCE = 2000


class Gold(NamedTuple):
    """Sentences from files, with their true labels."""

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
) -> Gold:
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
    return Gold(sentences, None if segment else labels, columns, name)


def _columns(
    conll: Conll, target: str | None, features: Sequence[str], trained: FileColumns | None
) -> FileColumns:
    if trained is None:
        return conll.columns(target, features)
    label = target or (trained.label + 1 if conll.width == trained.width else None)
    return conll.columns(label, [column + 1 for column in conll.features_as_in(trained)])


def tested_on(tagger: Tagger, given: Gold) -> TagEvaluation:
    """A rare label that training never met is an honest error. Another column is not."""
    result, known = tagger.evaluate(given.sentences, given.labels), tagger.classes_
    unknown = {name: found.true for name, found in result.labels.items() if name not in known}
    if 2 * sum(unknown.values()) > result.tokens:
        raise DataError(
            f"The tagger does not know most of the labels in {given.label_name}, such as "
            f"{max(unknown, key=unknown.__getitem__)!r}. Name the right column with --target."
        )
    return result


def check_reads_files(tagger: Tagger) -> None:
    extra = len(tagger.file_columns.features) if tagger.file_columns else 0
    if tagger.learned.columns != 1 + extra:
        what = "features" if tagger.learned.columns == GIVEN else "columns"
        raise ModelError(
            f"This tagger was given each token's {what} in Python, so it cannot read a file. "
            "Use it from Python with novikoff.load."
        )


def annotate(tagger: Tagger, file: File, confidence: bool) -> Iterator[str]:
    """The file's text with the tagger's answers, in pieces."""
    conll = Conll(file)
    features, column = conll.features_as_in(tagger.file_columns), _conllu_column(tagger)
    by_character = tagger.learned.lexicon.templates.are_for_characters
    plain = not features and conll.is_plain_text(tagger.classes_, by_character)
    if not (plain or tagger.segment):
        for blocks in _batches(conll.blocks()):
            answers = _answers(tagger, [conll.tokens(b, features) for b in blocks], confidence)
            for block, cells in zip(blocks, answers, strict=True):
                yield "".join(_with_answers(conll, block, iter(cells), column))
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
    learned = tagger.learned
    labels = learned.labels(sentences)
    if not confidence:
        return [list(zip(names)) for names in labels]
    chances = ([f"{p:.4f}" for p in each.max(axis=1)] for each in learned.probabilities(sentences))
    return [list(zip(*pair, strict=True)) for pair in zip(labels, chances, strict=True)]


def _conllu_column(tagger: Tagger) -> int | None:
    """Where CoNLL-U has this tagger's labels. It has no column for spans."""
    if tagger.file_columns and tagger.file_columns.width == len(CONLLU):
        return tagger.file_columns.label
    return None if tagger.learned.tagset.scheme else CONLLU.index("upos")


def _with_answers(
    conll: Conll, block: list[Line], answers: Iterator[tuple[str, ...]], column: int | None
) -> Iterator[str]:
    """Files other than CoNLL-U get a new last column, which is what conlleval expects."""
    for line, cells in block:
        text = line.rstrip("\r\n")
        ending = line[len(text) :] or "\n"
        if cells and conll.is_conllu:
            text = "\t".join(_filled(cells, next(answers), column))
        elif cells:
            gap = "\t" if conll.tabs or conll.width == 1 else " "
            text = gap.join([text.rstrip(" \t"), *next(answers)])
        yield text + ending


def _filled(cells: list[str], answer: tuple[str, ...], column: int | None) -> list[str]:
    """What has no column of its own goes into MISC, the last."""
    notes = dict(zip(("Label", "Confidence"), answer, strict=False))
    if column is not None:
        cells[column] = notes.pop("Label")
    if notes:
        kept = [n for n in cells[-1].split("|") if n != "_" and n.partition("=")[0] not in notes]
        cells[-1] = "|".join([*kept, *map("=".join, notes.items())])
    return cells
