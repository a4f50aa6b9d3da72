"""Delimited text as people save it. Every case runs through both readers."""

import csv
import io
import random

import pytest

from novikoff import DataError, UsageError
from novikoff.features.examples import read_examples
from novikoff.files.formats import delimited
from novikoff.files.sources import Expected, Reading, open_source

PLAIN = "x,y,kind\n1.5,20,a\n-2.25,30,b\n3,4000,a\n"
COLUMNS = {"x": [1.5, -2.25, 3], "y": [20, 30, 4000], "kind": ["a", "b", "a"]}
SCRAPS = [*'ab ,;"#\n', "\r\n", "é"]
ROWS = PLAIN.partition("\n")[2]


@pytest.fixture(autouse=True, params=["line by line", "compiled"])
def reader(request, monkeypatch):
    monkeypatch.setattr(delimited, "SMALL_BYTES", 0 if request.param == "compiled" else 2**60)
    return request.param


def examples_in(path, **options):
    """The examples that the file gives, with each number as the recipe reads it."""
    found = read_examples(path, reading=Reading(**options))
    columns = dict(zip(found.features, found.X.T.tolist(), strict=True))
    return columns | {found.target: [found.classes[number] for number in found.y]}


RESAVED = {
    "plain": PLAIN,
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "pipes": PLAIN.replace(",", "|"),
    "spaces": PLAIN.replace(",", " "),
    "aligned": "    x     y kind\n  1.5    20 a\n-2.25    30 b\n    3  4000 a\n",
    "spaces and a tab": "x y\tkind\n1.5 20\ta\n-2.25 30\tb\n3 4000\ta\n",
    "comma and space": PLAIN.replace(",", ", "),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": PLAIN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": 'x,y,kind\n"1,5",20,a\n"-2,25",30,b\n3,4000,a\n',
    "thousands": PLAIN.replace("4000", '"4,000"'),
    "thousands with points": "x;y;kind\n1,5;20;a\n-2,25;30;b\n3;4.000;a\n",
    "accounts": 'x,y,kind\n$1.50,20,a\n($2.25),30,b\n$3.00,"4 000",a\n',
    "all quoted": '"x","y","kind"\n"1.5","20","a"\n"-2.25", "30" ,"b"\n"3","4000","a"\n',
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "mixed line ends": PLAIN.replace("\n", "\r\n", 2),
    "no last line end": PLAIN.rstrip(),
    "byte-order mark": "\ufeff" + PLAIN,
    "title": "Survey, 2024\n\n" + PLAIN,
    "title with a quote": '"Best of 5\n' + PLAIN,
    "padded title": "Survey,,\n,,\n" + PLAIN,
    "export details": "Made by,me\nRows,3\n\n" + PLAIN,
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "group names": "size,size,\n" + PLAIN,
    "units": "x,y,kind\ncm,kg,\n" + ROWS,
    "a rule": "x,y,kind\n---,-,\n" + ROWS,
    "full-width digits and a late sign": PLAIN.replace("1.5", "\uff11\uff0e\uff15").replace(
        "-2.25", "2.25-"
    ),
    "comments": "# a, b, c\n" + PLAIN.replace("\n3,", "\n# note\n#9,9,b\n3,"),
    "header as a comment": "# " + PLAIN,
    "header as a comment, with spaces": "# " + PLAIN.replace(",", " "),
    "empty rows": PLAIN.replace("\n3,", "\n\n  \n,,\n3,") + ",,\n\n",
    "only an empty row": PLAIN + ",,\n",
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "trailing separators below the header": "x,y,kind\n" + ROWS.replace("\n", ",\n"),
    "repeated header": PLAIN.replace("\n3,", "\nx,y,kind\n3,"),
    "pandas index": ",x,y,kind\n7,1.5,20,a\n0,-2.25,30,b\n3,3,4000,a\n",
    "R row numbers": '"x" "y" "kind"\n"1" 1.5 20 "a"\n"2" -2.25 30 "b"\n"3" 3 4000 "a"\n',
}


@pytest.mark.parametrize("form", RESAVED)
def test_resaved_forms_give_the_same_examples(form, saved):
    assert examples_in(saved(RESAVED[form])) == COLUMNS


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "|1x3 Cross validator\n" + ROWS,
        ROWS.replace(",", ";").replace(".", ","),
        ROWS.replace("\n", ",\n"),
    ],
)
def test_no_header(text, saved, columns_of):
    assert columns_of(saved(text)) == {f"column{i}": c for i, c in enumerate(COLUMNS.values(), 1)}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2,3\n" + "5,6,7,1\n" * 3, ["0", "1", "2", "3"]),
        (",0,1,2\n0,5,6,1\n1,5,6,1\n", ["0", "1", "2"]),
        ("0,1,label\n" + "5,6,1\n" * 3, ["0", "1", "label"]),
        ("Letter,1,2,3\n" + "A,5,6,7\nB,1,1,1\n" * 6, ["Letter", "1", "2", "3"]),
        ("0,1\n1,0\n1,1\n", ["column1", "column2"]),
        ("1,2,3\n4,5,6\n", ["column1", "column2", "column3"]),
        ("label,text\nham,hello\nspam,win\n", ["label", "text"]),
        ("ham,hello\nspam,win\nham,bye\n", ["column1", "column2"]),
        ("#,a,a,\n1,2,3,4\n2,2,3,4\n", ["#", "a", "a_3", "column4"]),
        ('"width\n(cm)",it\'s\n1,2\n3,4\n', ["width\n(cm)", "it's"]),
    ],
)
def test_names(text, names, saved, columns_of):
    assert list(columns_of(saved(text))) == names


@pytest.mark.parametrize(("cell", "value"), [("1.6", 1.6), ("?", None), (" NA", None)])
def test_a_late_cell_among_integers(cell, value, saved, columns_of):
    path = saved("n,y\n" + "1,0\n" * 30_000 + f"{cell},1\n")
    assert columns_of(path)["n"] == [1] * 30_000 + [value]


def test_a_late_word_keeps_its_column_as_written(saved, monkeypatch):
    monkeypatch.setattr("novikoff.files.formats.grid._BATCH_CELLS", 500)
    with open_source(saved("n,y\n" + "01,0\n" * 2_000 + "12 kg,1\n")) as source:
        table = source.read()
        assert table["n"].tolist() == ["01"] * 2_000 + ["12 kg"]
        assert table.place(2_000).endswith("line 2002")


@pytest.mark.parametrize("cell", ["1_000", "+-1", "0x10", "1e", "\uff11", "inf", "-"])
@pytest.mark.parametrize("above", [3, 100_000])
def test_what_is_no_plain_number_is_text_at_any_size(cell, above, saved):
    with open_source(saved("n,y\n" + "1,0\n" * above + f"{cell},1\n")) as source:
        assert source.read()["n"][-2:].tolist() == ["1", cell]


@pytest.mark.parametrize("row", ["{},plain,a\n", "n{},plain,a\n"])
def test_a_stray_quote_that_is_closed_much_later_names_its_line(row, saved, columns_of):
    rows = [row.format(i) for i in range(1500)]
    rows[1050] = rows[1050].replace("plain", '"open')
    rows[1450] = rows[1450].replace("plain", 'shut"')
    with pytest.raises(DataError, match="line 1052 opens a quote that only line 1452 closes"):
        columns_of(saved("n,text,y\n" + "".join(rows)))


@pytest.mark.parametrize("bad", ["1,2", "1,2,3,4", "1,2,3,NA"])
@pytest.mark.parametrize("header", ["", "a,b,c\n"])
@pytest.mark.parametrize("above", [0, 1, 31, 2_000])
def test_a_row_of_the_wrong_length_is_an_error(bad, header, above, saved):
    path = saved(header + "5,6,7\n" * above + f"{bad}\n" + "5,6,7\n" * 3)
    line = above + 1 + bool(header)
    with pytest.raises(DataError, match=f"line {line} has . cells"), open_source(path) as source:
        source.read()


@pytest.mark.parametrize(
    ("last", "rows", "note"),
    [
        ("2.25,4050,Total\n", 3, "line 5 holds the totals"),
        ("2.25,4050,Total\n,,\n", 3, "line 5 holds the totals"),
        ("7,7,Total\n", 4, "line 5 looks like totals"),
    ],
)
def test_a_row_of_totals(last, rows, note, saved):
    with open_source(saved(PLAIN + last)) as source:
        assert len(source.read()) == sum(map(len, source.blocks(2))) == rows
        assert note in source.notes[0]


def test_a_last_row_that_is_a_sum_by_chance_stays(saved, columns_of):
    assert len(columns_of(saved("0,0,a\n0,1,b\n1,0,b\n1,1,a\n"))["column1"]) == 4


def test_scrambled_text_gives_a_table_or_a_message(saved):
    generator, outcomes = random.Random(0), set()
    for _ in range(150):
        text = generator.choice(list(RESAVED.values()))
        for _ in range(generator.randint(1, 3)):
            at = generator.randrange(len(text) + 1)
            text = text[:at] + generator.choice([*SCRAPS, "\t", "\r", ""]) + text[at + 2 :]
        try:
            with open_source(saved(text), expected=generator.choice([None, TRAINED])) as source:
                table = source.read()
                assert {len(column) for column in table.columns.values()} == {len(table)}
                assert "line" in table.place(len(table) - 1)
            outcomes.add("table")
        except DataError:
            outcomes.add("message")
    assert outcomes == {"table", "message"}


def test_places_are_true_lines(saved):
    path = saved('Title\n\nn,text\n1,"two\nlines"\n\n2,b\n3,c\n')
    with open_source(path) as source:
        table = source.read()
        assert [table.place(row) for row in range(3)] == [f"{path}, line {n}" for n in (4, 7, 8)]
        assert table.take([2, 1]).take(slice(1, 2)).place(0) == f"{path}, line 7"
        assert "line 4 is the first row of data" in source.notes[0]


def test_text_is_kept_as_written(saved, columns_of):
    path = saved("y,code,flag,tag\n+1,007,yes,#red\n-1,1.50,no,none\n+1,,yes,NA\n")
    assert columns_of(path, text=["y", "code"]) == {
        "y": ["+1", "-1", "+1"],
        "code": ["007", "1.50", None],
        "flag": ["yes", "no", "yes"],
        "tag": ["#red", "none", "NA"],
    }


def test_rows_may_start_with_a_hash(saved, columns_of):
    path = saved("colour,n\n#ff0000,1\nblue,2\n#00ff00,3\n")
    assert columns_of(path)["colour"] == ["#ff0000", "blue", "#00ff00"]


@pytest.mark.parametrize("above", [0, 2_000])
def test_bare_quotes_between_tabs_swallow_no_rows(above, saved, columns_of):
    texts = ["plain", "plain"] + ["plain"] * above + ['"Hello there', "next", 'a 5"', '"a" or "b"']
    path = saved("".join(f"ham\t{text}\n" for text in texts))
    assert columns_of(path)["column2"] == texts


def test_bare_quotes_between_commas(saved, columns_of):
    texts = ['5" disk', '"Hi" she said', '"open', "last"]
    path = saved("n,text\n" + "".join(f"1,{text}\n" for text in texts))
    assert columns_of(path)["text"] == texts


@pytest.mark.parametrize("delimiter", ",;\t")
def test_whatever_the_csv_module_writes_comes_back(delimiter, saved, columns_of):
    generator = random.Random(0)
    for _ in range(5):
        texts = [f"a{''.join(generator.choices(SCRAPS, k=4))}z" for _ in range(12)]
        numbers = [generator.gauss(0, 1) for _ in texts]
        file = io.StringIO()
        rows = zip(["n", *numbers], ["text", *texts], ["m", *numbers], strict=True)
        csv.writer(file, delimiter=delimiter).writerows(rows)
        assert columns_of(saved(file.getvalue())) == {"n": numbers, "text": texts, "m": numbers}


@pytest.mark.parametrize(
    ("text", "message", "options", "first"),
    [
        ("9,x,4\n1,2,3\n1,2,3\n", "line 1.*--no-header", {"header": True}, [1, 1]),
        ("9,x,4\n1,2,3\n1,2,3\n", "line 1.*--no-header", {"header": False}, [9, 1, 1]),
        ("150,4\n1,2,3\n4,5,6\n", "line 1.*--skip", {"skip": 1}, [1, 4]),
    ],
)
def test_doubt_names_the_option_that_settles_it(text, message, options, first, saved, columns_of):
    with pytest.raises(DataError, match=message):
        columns_of(saved(text))
    assert next(iter(columns_of(saved(text), **options).values())) == first


@pytest.mark.parametrize(("decimal", "values"), [(",", [1.234, 5.678]), (".", [1234, 5678])])
def test_a_doubtful_decimal_mark_is_asked_for(decimal, values, saved):
    path = saved("x;y\n1,234;1\n5,678;0\n")
    with pytest.raises(DataError, match=r"line 2.*--decimal"):
        examples_in(path)
    assert examples_in(path, decimal=decimal)["x"] == values


@pytest.mark.parametrize("delimiter", [":", "§", "'"])
def test_any_delimiter_can_be_given(delimiter, saved, columns_of):
    assert columns_of(saved(PLAIN.replace(",", delimiter)), delimiter=delimiter) == COLUMNS


@pytest.mark.parametrize("text", ["x,y\n", "x,y", "\n\n", ",,\n", "# nothing\n", '"a\nb",c\n'])
def test_no_rows(text, saved, columns_of):
    with pytest.raises(DataError, match="no rows"):
        columns_of(saved(text))


@pytest.mark.parametrize(
    "options",
    [{"format": "xml"}, {"delimiter": "ab"}, {"skip": -1}, {"encoding": "hex"}, {"decimal": ";"}],
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(UsageError, match=f"--{next(iter(options))}"):
        Reading(**options)


TRAINED = Expected(["size", "colour", "kind"], label="kind")
WORDS = Expected(["label", "text"], label="label")
NUMBERED = Expected(["0", "1", "2"], label="2")
UNNAMED = Expected(["column1", "column2", "column3"], label="column1", has_header=False)


@pytest.mark.parametrize(
    ("expected", "text", "columns"),
    [
        (TRAINED, "1,red\n", {"size": [1], "colour": ["red"]}),
        (TRAINED, "1,red,a\n", {"size": [1], "colour": ["red"], "kind": ["a"]}),
        (TRAINED, "1,\n", {"size": [1], "colour": [None]}),
        (TRAINED, "colour,size\nred,1\n", {"colour": ["red"], "size": [1]}),
        (TRAINED, "size;colour\n1,234;red\n", {"size": ["1,234"], "colour": ["red"]}),
        (WORDS, "call me\n", {"text": ["call me"]}),
        (WORDS, "well, no, thanks\n", {"text": ["well, no, thanks"]}),
        (WORDS, "text\nyes, please\n", {"text": ["yes, please"]}),
        (WORDS, "ham\tcall me\n", {"label": ["ham"], "text": ["call me"]}),
        (NUMBERED, "0,1\n5,6\n", {"0": [5], "1": [6]}),
        (NUMBERED, "1,0\n", {"0": [1], "1": [0]}),
        (UNNAMED, "0,1,2\n0,3,4\n", {"column1": [0, 0], "column2": [1, 3], "column3": [2, 4]}),
        (UNNAMED, "a,b\n3,4\n", {"column2": [3], "column3": [4]}),
        (UNNAMED, "3 4\n", {"column2": [3], "column3": [4]}),
    ],
)
def test_short_files_are_read_as_the_training_file_was(expected, text, columns, saved, columns_of):
    assert columns_of(saved(text), expected) == columns


def test_unnamed_columns_must_be_as_many_as_in_training(saved, columns_of):
    with pytest.raises(DataError, match="4 columns, but the model takes 2, or 3"):
        columns_of(saved("1,2,3,4\n"), TRAINED)


@pytest.mark.parametrize(
    "text",
    [
        *map(RESAVED.get, ["plain", "decimal commas", "title", "aligned", "comma and space"]),
        *map(RESAVED.get, ["all quoted", "quoted decimal commas", "trailing separators"]),
        PLAIN.replace("20", "NA").replace("\n3,", "\n\n3,"),
        PLAIN.replace(",b", ',"two\nlines, ""quoted"""'),
    ],
)
@pytest.mark.parametrize("name", ["d[1].csv", "run=1/it's.csv.gz"])
def test_regular_files_never_go_line_by_line(text, name, saved, reader, monkeypatch):
    saved("x,y,kind\n9,9,z\n", "d1.csv")
    if reader == "compiled":
        monkeypatch.delattr("novikoff.files.formats.grid.CellGrid._tables_of")
    with open_source(saved(text, name)) as source:
        assert source.read()["x"].tolist() == COLUMNS["x"]


def test_limits(saved, monkeypatch, columns_of):
    with pytest.raises(DataError, match="100,001 columns, past the limit"):
        columns_of(saved("1," * 100_000 + "1\n"))
    monkeypatch.setattr("novikoff.files.pieces.PIECE_BYTES", 30)
    for module in ("opening", "pieces", "formats.delimited", "formats.regular"):
        monkeypatch.setattr(f"novikoff.files.{module}.MAX_LINE_BYTES", 100)
    long = "1" * 200 + ",1,a"
    for above, below in [(1, ""), (500, ""), (500, "\n" + ROWS)]:
        with pytest.raises(DataError, match=f"line {3 * above + 2} is longer than the limit"):
            columns_of(saved("x,y,kind\n" + ROWS * above + long + below))
