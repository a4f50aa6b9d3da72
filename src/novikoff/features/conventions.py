"""Settling the details of each numeric column's style, from all training rows together."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from novikoff.errors import DataError
from novikoff.features.base import Note, counted, listed
from novikoff.features.dates import fields
from novikoff.features.spelling import distinct_in, one_spelling_each
from novikoff.features.styles import CONVENTIONS, DATE, DURATION, NUMBER, Style, doubtful
from novikoff.files.blocks import Blocks
from novikoff.files.cells import NO_NUMBER, quantity
from novikoff.files.table import NO_CLUES, Clues, Table, is_text

_MOST_WORDS = 20  # with indicators, in one column
_MOST_NOTES = 5
_MOST_COUNTED = 10_000
_LATEST_YEAR = 2049  # that two digits are taken for
_ROOM = 3  # unused years that show where a run of them starts


def settled(blocks: Blocks, styles: dict[str, Style], exact: bool, note: Note) -> dict[str, Style]:
    """With `exact`, a word that occurs only once is taken for a slip, and refused later."""
    sample = blocks.sample()
    styles = {name: _with_century(sample, name, style) for name, style in styles.items()}
    worded = [name for name in styles if is_text(sample[name])]
    clues = dict.fromkeys(styles, NO_CLUES)
    words: dict[str, Counter[str]] = {name: Counter() for name in worded}
    for found, odd in blocks.map(partial(_look, styles, worded), worded):
        for name, more in found.items():
            clues[name] = clues[name].merged(more)
        for name, counts in odd.items():
            if len(words[name]) > _MOST_COUNTED:  # which bounds the memory of a stream
                words[name] = Counter(dict(words[name].most_common(_MOST_COUNTED // 2)))
            words[name].update(counts)
    fitting = {name: _fitting(sample, name, style, clues[name]) for name, style in styles.items()}
    votes = {(styles[name].measure, *fit) for name, fit in fitting.items() if len(fit) == 1}
    notes: list[str] = []
    for name, style in styles.items():
        convention = _choose(sample, name, style, clues[name], fitting[name], votes)
        styles[name] = replace(style, convention=convention)
        if words.get(name):
            styles[name] = _with_words(sample, name, styles[name], words[name], exact, notes.append)
    for text in notes[:_MOST_NOTES]:
        note(text)
    if more := len(notes[_MOST_NOTES:]):
        note(f"The same holds for {counted(more, 'more column')}, which `inspect` shows.")
    return styles


def _look(
    styles: dict[str, Style], worded: list[str], table: Table
) -> tuple[dict[str, Clues], dict[str, dict[str, int]]]:
    clues = {name: found for name, found in table.clues.items() if name in styles}
    clues |= {name: styles[name].clues(table, name) for name in worded}
    return clues, {name: styles[name].odd_cells(table, name) for name in worded}


def _fitting(sample: Table, name: str, style: Style, clues: Clues) -> list[str]:
    """The conventions that the column's own cells allow."""
    if told := style.told(sample.reading):
        return [told]
    fitting = [one for one in CONVENTIONS[style.measure] if one not in clues.against]
    if style.measure == DATE and "ymd" in fitting and len(fitting) > 1 and clues.doubt:
        return _with_plausible_days(sample, name, fitting)
    return fitting


def _with_plausible_days(sample: Table, name: str, orders: list[str]) -> list[str]:
    """In 22-01-30, either end could be the year. The day is the one that runs through a month."""
    texts = distinct_in(sample, name)[0]
    dates = [found for found in map(fields, texts) if found]
    spread = {order: len({int(found[order][2]) for found in dates}) for order in orders}
    if (most := max(spread.values())) >= 20 and 2 * min(spread.values()) < most:
        return [order for order in orders if 2 * spread[order] >= most]
    # With other separators, a short year hardly ever comes first.
    return orders if any("-" in text for text in texts) else [o for o in orders if o != "ymd"]


def _choose(
    sample: Table,
    name: str,
    style: Style,
    clues: Clues,
    fitting: list[str],
    votes: set[tuple[str, ...]],
) -> str:
    """A column's own cells decide. If they cannot, the other columns in use do."""
    if style.measure == DURATION:
        return _clock(sample, name, style, fitting)
    if not fitting:
        if clues.doubt:
            first, second = list(clues.against.values())[:2]
            raise doubtful(name, style, clues.doubt, f", and {first} and {second} differ in that")
        return "." if style.measure == NUMBER else ""
    backed = [one for one in fitting if len(fitting) == 1 or (style.measure, one) in votes]
    if len(backed) == 1:
        return backed[0]
    if style.measure == DATE:
        return ""  # at the first doubtful cell, reading stops and asks
    delimiter = sample.reading.delimiter
    usual = delimiter in (None, ",") or (delimiter != ";" and "." in (clues.doubt or ".")[-1])
    if clues.doubt and (backed or not usual):
        raise doubtful(name, style, clues.doubt)
    return "."


def _clock(sample: Table, name: str, style: Style, fitting: list[str]) -> str:
    """Beside 1:02:03, a time of 59:30 has no hours."""
    readings = [found for found in map(style.readings, distinct_in(sample, name)[0]) if found]
    full = [found["h:m"] for found in readings if found.get("h:m") == found["m:s"]]
    past_a_day = any(found.get("h:m", 0) > max([86_400, *full[:100]]) for found in readings)
    return "m:s" if "h:m" not in fitting or (full and past_a_day) else "h:m"


def _with_century(sample: Table, name: str, style: Style) -> Style:
    """Years of two digits are taken to form one run, such as 1940 to 2005."""
    if style.measure != DATE:
        return style
    fitting = _fitting(sample, name, style, style.clues(sample, name)) or ["dmy"]
    dates = filter(None, map(fields, distinct_in(sample, name)[0]))
    years = np.unique([int(year) for date in dates if len(year := date[fitting[0]][0]) == 2])
    if not len(years):
        return style
    gaps = np.diff(years, append=years[0] + 100)
    if gaps.max() <= _ROOM:
        raise DataError(
            f"The years in column {name!r} have two digits and cover a whole century, so they "
            "could lie in either of two. Write them with four, or leave it out with --ignore."
        )
    last = _LATEST_YEAR - (_LATEST_YEAR - int(years[gaps.argmax()])) % 100
    return replace(style, first_year=last + int(gaps.max()) // 2 - 99)


def _with_words(
    sample: Table, name: str, style: Style, counts: Counter[str], exact: bool, note: Note
) -> Style:
    if style.unit == "%":  # a bare number among them is no word, but a doubt
        counts = Counter({text: n for text, n in counts.items() if not quantity(text)})
    usual = [text for text in counts if text.casefold() in NO_NUMBER]
    kept = [text for text, n in counts.most_common() if n > 1 or not exact or text in usual]
    if not kept:
        return style
    words = list(one_spelling_each(kept).values())
    texts, rows = distinct_in(sample, name)
    example = listed(words[:1])
    if words[0] in texts:
        example += f" ({sample.place(int(np.argmax(rows == texts.index(words[0]))))})"
    beyond = f" All but the {_MOST_WORDS} commonest count as missing." * (len(words) > _MOST_WORDS)
    note(
        f"Column {name!r} is used as {style.measure}s, but has words in "
        f"{counted(counts.total(), 'cell')}, such as {example}. Each word is a feature.{beyond}"
    )
    lenient = len(words) > _MOST_WORDS or (not exact and len(usual) < len(counts))
    return replace(style, words=sorted(words[:_MOST_WORDS]), lenient=lenient)
