"""Which format a file has. Its content decides, since names such as a9a.t say nothing."""

import json
import re
import zipfile
from contextlib import suppress
from itertools import pairwise

from novikoff.errors import DataError
from novikoff.files.opening import File

_BINARY = {
    rb"PAR1\x15": "parquet",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "xlsx",
    rb"\x93NUMPY": "NumPy",
    rb"MATLAB 5\.0 MAT-file": "MATLAB",
}
_CONVERT, _UNPACK = "Save its table as CSV or Parquet.", "Unpack it first."
_REFUSED_BINARY = {
    rb"MATLAB 7\.3": ("a MATLAB 7.3 file", "Save it again with -v7."),
    rb"\x89HDF": ("an HDF5 file", _CONVERT),
    rb"ARROW1\0|FEA1": ("a Feather or Arrow file", _CONVERT),
    rb"SQLite format 3\0": ("an SQLite database", _CONVERT),
    rb"(?s).{8}DUCK.\0": ("a DuckDB database", _CONVERT),
    rb"\x80[\x02-\x05]": ("a Python pickle, which could run code", _CONVERT),
    rb"\$FL[23]@": ("an SPSS file", _CONVERT),
    rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\x00": ("a Stata file", _CONVERT),
    rb"\x00{12}\xc2\xea\x81|HEADER RECORD\*": ("a SAS file", _CONVERT),
    rb"(RD[AX][23]\n)?X\n\x00": ("a file of R objects", _CONVERT),
    rb"ORC[\x00-\x1f]": ("an ORC file", _CONVERT),
    rb"Obj\x01": ("an Avro file", _CONVERT),
    rb"\x00\x00\x08[\x01-\x03]\x00": ("an IDX file", "Save X and y together with numpy.savez."),
    rb"%PDF-": ("a PDF document", _CONVERT),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("a picture", "Give a table with a row for each example."),
    rb"(?s).{8}\{\"__metadata__": ("a model file", "Check the order of the arguments."),
    rb"(?s).{257}ustar(\x00| {2})": ("a tar archive", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("compressed with Zstandard", _UNPACK),
    rb"7z\xbc\xaf": ("a 7z archive", _UNPACK),
    rb"Rar!\x1a": ("a RAR archive", _UNPACK),
}
_LABEL = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_LIBSVM_ROW = re.compile(rf"{_LABEL}(?:,\d+)*\s+(?:qid|-?\d+):[^\s,;:]*(?:\s+[^\s:]+:|$)")
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*["}]|\[\s*\[')
_VOWPAL_ROW = re.compile(rf"{_LABEL}(?: [^\s|]+){{0,3}}?(?: \|[^\s|]* +[^\s|]|\|\w* +[^\s|]+:)")
_CONLLU_ROW = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]+){9}")
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__[^\s,;]++,?(?!\S)")
_SQL = re.compile(r"^(?:INSERT INTO|CREATE TABLE) ", re.IGNORECASE | re.MULTILINE)
_LIST = re.compile(r"\[[^][,]++,[^][]++\]")
_SPAN_LABEL = re.compile(r"[BIESML]-\S+")


def binary_format(file: File) -> str | None:
    head = file.head()
    for signature, (what, remedy) in _REFUSED_BINARY.items():
        if re.match(signature, head):
            raise _refusal(file, what, remedy)
    kind = next((kind for signature, kind in _BINARY.items() if re.match(signature, head)), None)
    if kind == "xlsx" and zipfile.is_zipfile(file.path):
        with zipfile.ZipFile(file.path) as archive:
            members = archive.namelist()
        if any(name.startswith(("word/", "ppt/")) for name in members):
            raise _refusal(file, "a Word or PowerPoint document", _CONVERT)
        if all(name.endswith(".npy") for name in members):
            return "NumPy"
    return kind


def text_format(file: File, skip: int | None) -> str:
    text = file.head().decode("utf-8-sig", errors="replace")
    lines = text.splitlines()[skip:]
    filled = [line.strip() for line in lines if line.strip()]
    _refuse_other_text(file, text, lines, filled)
    if next((line for line in filled if line[0] != "%"), "@relation").lower()[:9] == "@relation":
        return "arff" if filled else "csv"
    if any(_JSON_START.match(line) for line in [text.lstrip(), *filled[:3]]):
        return "jsonl" if _is_json_lines(file, filled) else "json"
    labelled = [_FASTTEXT_LABEL.search(line) is not None for line in filled]
    if 2 * sum(labelled) > len(filled) and labelled[0]:  # or else that line is a header
        return "fasttext"
    bare = [line.partition("#")[0].strip() for line in filled]
    telling = [line for line in bare if line and not re.fullmatch(_LABEL, line)]
    if not telling:  # labels alone could be a table of one column
        return "libsvm" if file.name.endswith((".libsvm", ".svm")) else "csv"
    if 2 * sum(_LIBSVM_ROW.match(line) is not None for line in telling) >= len(telling):
        return "libsvm"
    from novikoff.files.formats.orange import has_orange_header

    return "orange" if has_orange_header(lines) else "csv"


def _is_json_lines(file: File, lines: list[str]) -> bool:
    """One object alone may as well hold a whole table."""
    with suppress(ValueError, RecursionError):
        if len(lines) > 1 and isinstance(json.loads(lines[0]), dict):
            return True
    if not _JSON_START.match(lines[0][:80] + "".join(lines[1:3])[:80]):
        return True  # something stands above the first object, and the reader will name it
    with file.path.open(encoding="latin-1") as text:  # its own encoding is not yet known
        filled = filter(None, map(str.strip, text))
        return lines[0][0] == "{" and next(filled).endswith("}") and bool(next(filled, ""))


def _refuse_other_text(file: File, text: str, lines: list[str], filled: list[str]) -> None:
    start = text.lstrip()[:20].lower()
    if start.startswith(("<?xml", "<!doctype", "<html", "<table")):
        raise _refusal(file, "XML or a web page", f"If a download failed, repeat it. {_CONVERT}")
    if start.startswith("%%matrixmarket"):
        raise _refusal(file, "a Matrix Market file", "Write it as LIBSVM, with the labels.")
    if start.startswith("version https://git-"):
        raise _refusal(file, "a Git LFS pointer", "Fetch the data with git lfs pull.")
    if _SQL.search(text) and re.match(
        r"(?i)--|/\*|(?:insert|create|drop|set|begin|pragma) ", start
    ):
        raise _refusal(file, "an SQL dump", f"Load it into its database. {_CONVERT}")
    if len(filled) > 2 and all(map(_LIST.fullmatch, filled[:3])):
        raise _refusal(file, "a list on each line", "Write each row as a JSON object, or as CSV.")
    rows = [line for line in filled if not line.startswith("# ")][:-1]  # the last may be cut
    piped = [row for row in rows if _VOWPAL_ROW.match(row) and " | " not in row.partition("|")[2]]
    if rows and len(piped) > 0.9 * len(rows) and any(":" in r or " | " not in r for r in piped):
        raise _refusal(file, "in Vowpal Wabbit's format", "Write it as LIBSVM or CSV.")
    if len(rows) > 2 and all(re.match(rf"\S+\s+0:{n}\s+1:", row) for n, row in enumerate(rows, 1)):
        remedy = "Give the features, or pass the matrix to DualPerceptron(kernel='precomputed')."
        raise _refusal(file, "a LIBSVM precomputed kernel", remedy)
    if _has_sentences(lines, rows):
        raise _refusal(file, "a CoNLL file of sentences", "Use `novikoff train-tagger`.")


def _has_sentences(lines: list[str], rows: list[str]) -> bool:
    """A token on each line, and a blank line after each sentence."""
    ends = [a.split()[0] for a, b in pairwise(lines[:-1]) if a.strip() and not b.strip()]
    if not (rows and ends):
        return False
    if all(map(_CONLLU_ROW.fullmatch, rows)) and any("\t_" in row for row in rows):
        return True
    cells = [row.split()[1:] for row in rows]
    spans = sum(any(map(_SPAN_LABEL.fullmatch, row)) for row in cells)
    if spans and spans + sum("O" in row for row in cells) > 0.95 * len(rows):
        return True
    return len(ends) > 2 and 2 * sum(end in ".!?。" for end in ends) > len(ends)


def _refusal(file: File, what: str, remedy: str) -> DataError:
    return DataError(f"{file.name} is {what}, and not a table that novikoff reads. {remedy}")
