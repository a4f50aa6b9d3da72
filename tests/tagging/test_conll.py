import pytest

from novikoff import DataError, UsageError
from novikoff.tagging.conll import read_conll

WORDS, LABELS = [["#", '"', "#tag"], ["é", "1"]], [["O", "O", "B-X"], ["B-X", "O"]]
CLEAN = '#\tO\n"\tO\n#tag\tB-X\n\né\tB-X\n1\tO\n'


def conllu(*rows):
    cells = [row.split() for row in rows]
    return "".join("\t".join([i, word, "_", upos, *"______"]) + "\n" for i, word, upos in cells)


@pytest.fixture
def read(tmp_path):
    def read(text, *options, encoding="utf-8"):
        (tmp_path / "f").write_bytes(text.encode(encoding))
        return read_conll(tmp_path / "f", *options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\t", "  "),
        CLEAN.replace("\t", " \t "),
        CLEAN.replace("\n", "\t\n"),
        "\n\n" + CLEAN.replace("\n\n", "\n \n\n") + "\n\n",
        "# sent_id = 1\n#begin\n" + CLEAN.replace("\n\n", "\n\n# text = é 1\n"),
        "# comment\n" + CLEAN.replace("\t", " "),
        "-DOCSTART- -X- O\n\n" + CLEAN.replace("\t", " x ").replace("\n\n", "\n-DOCSTART-\n"),
        '# a\tb\n1\t#\tO\t-\n2\t"\tO\t-\n3\t#tag\tB-X\tme\n\n1\té\tB-X\tme\n2\t1\tO\t-\n',
        conllu("1-2 both _", "1 # O", '2 " O', "2.1 gap X", "3 #tag B-X")
        + "\n# text = é 1\n"
        + conllu("0.1 gap X", "1 é B-X", "2 1 O"),
    ],
)
def test_files_as_people_save_them_read_alike(read, text):
    assert read(text) == (WORDS, LABELS)


def test_other_encodings_and_unusual_tokens(read):
    assert read(CLEAN, encoding="utf-16") == (WORDS, LABELS)
    assert read("New York\tA\n\u3000\tB\n\u2028\tC\n")[0] == [["New York", "\u3000", "\u2028"]]
    assert read("\u3000 B\n\xa0 C\n")[0] == [["\u3000", "\xa0"]]
    assert read("7\tNUM\n8\tNUM\n") == ([["7", "8"]], [["NUM", "NUM"]])


def test_columns_are_chosen_by_number_or_name(read):
    assert read("a N x\nb V y\n", 2, [3]) == ([[("a", "x"), ("b", "y")]], [["N", "V"]])
    assert read(conllu("1 a N"), "upos", "LEMMA") == ([[("a", "_")]], [["N"]])


@pytest.mark.parametrize(
    ("text", "options", "error", "message"),
    [
        (CLEAN + "\nb\tO\nlost\n", (), DataError, "line 9 has 1 column where other lines have 2"),
        (CLEAN + "#lost\n", (), DataError, "line 7 has 1 column"),
        ("a b O\nc d e O\nf g O\n", (), DataError, "line 2 has 4 columns"),
        ("a\tb\tO\nc\t\tO\n", (), DataError, "line 2 has 2 columns"),
        ("a\nb\n", (), DataError, "labels need another"),
        ("# nothing here\n", (), DataError, "labels need another"),
        (conllu("1 a N"), ("xpos",), DataError, "no labels in XPOS"),
        (CLEAN, (3,), UsageError, "no column 3"),
        (CLEAN, (None, [2]), UsageError, "which is the label"),
    ],
)
def test_faults_are_named(read, text, options, error, message):
    with pytest.raises(error, match=message):
        read(text, *options)
