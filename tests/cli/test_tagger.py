import json
import subprocess
import sys

import pytest

import novikoff

CONLLU = (
    "# text = Don't go\n"
    "1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tDo\tdo\t{}\tVB\t_\t3\taux\t_\t_\n"
    "2\tn't\tnot\t{}\tRB\t_\t3\tadvmod\t_\tSpaceAfter=No\n"
    "2.1\tgap\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
)


@pytest.fixture
def write(tmp_path):
    def write(text, name="data"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def trained(cli, write, tmp_path):
    def trained(text, *options):
        done = cli("train-tagger", write(text, "train"), "-o", tmp_path / "m.nvk", *options)
        assert done.status == 0, done.err
        return tmp_path / "m.nvk"

    return trained


@pytest.fixture
def trips(trained, examples):
    return trained((examples / "trips.conll").read_text())


def test_train_and_evaluate_report_the_same_scores(cli, trips, examples):
    train, test = examples / "trips.conll", examples / "trips-test.conll"
    report = json.loads(cli("train-tagger", train, "--test", test, "--json").out)
    result = json.loads(cli("evaluate", trips, test, "--json").out)
    assert (report["tokens"], result["tokens"], set(result["types"])) == (204, 48, {"LOC", "PER"})
    assert report["test_accuracy"] == result["accuracy"] > 0.9
    assert report["test_f1"] == result["f1"] > 0.8


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# id = 1\nto\tX\r\nOslo\tX\r\n\r\n", "# id = 1\nto\tX\tO\r\nOslo\tX\tB-LOC\r\n\r\n"),
        ("-DOCSTART- O\n\nto O\nOslo O", "-DOCSTART- O\n\nto O O\nOslo O B-LOC\n\n"),
        ("to\nOslo\n\nAlice\n", "to\tO\nOslo\tB-LOC\n\nAlice\tB-PER\n\n"),
        ("1\tto\n2\tOslo\n\n", "1\tto\tO\n2\tOslo\tB-LOC\n\n"),
        ("to Oslo\nin Lima\n", "to\tO\nOslo\tB-LOC\n\nin\tO\nLima\tB-LOC\n\n"),
        ("# Oslo .\n", "#\tO\nOslo\tB-LOC\n.\tO\n\n"),
        ("to Oslo .\n\nAlice\n", "to\tO\nOslo\tB-LOC\n.\tO\n\nAlice\tB-PER\n\n"),
    ],
)
def test_predict_writes_the_input_back_with_labels(cli, trips, write, text, expected):
    assert cli("predict", trips, write(text)).out == expected


def test_predict_fills_the_column_of_conllu(cli, trained, write):
    gold = CONLLU.format("AUX", "PART")
    assert cli("predict", trained(gold), write(CONLLU.format("_", "_"))).out == gold
    assert cli("predict", trained(gold, "-t", "xpos"), write(gold.replace("VB", "_"))).out == gold
    spans = cli("predict", trained("Do B-X\nn't I-X\n"), write(gold)).out
    assert spans == gold.replace("aux\t_\t_", "aux\t_\tLabel=B-X").replace("No", "No|Label=I-X")


def test_predict_gives_confidence(cli, trips, write):
    [chances] = novikoff.load(trips).predict_marginals([["to", "Oslo"]])
    expected = f"to\tO\t{chances[0]['O']:.4f}\nOslo\tB-LOC\t{chances[1]['B-LOC']:.4f}\n\n"
    assert cli("predict", trips, write("to Oslo"), "--proba").out == expected
    assert "|Confidence=0." in cli("predict", trips, write(CONLLU), "--proba").out


def test_segmenting(cli, trained, write, examples):
    text = (examples / "segmented.txt").read_text(encoding="utf-8")
    as_columns = "\n".join("\n".join(line.split()) + "\n" for line in text.splitlines())
    for training in (text, as_columns):
        model = trained(training, "--segment")
        assert cli("predict", model, write(text.replace(" ", "") + "\n")).out == text + "\n"
        assert json.loads(cli("evaluate", model, write(text), "--json").out)["f1"] == 1


def test_a_tagger_of_characters_splits_plain_text_into_characters(cli, trained, write):
    model = trained("去 O\n北 B-LOC\n京 I-LOC\n")
    assert cli("predict", model, write("去北京\n")).out == "去\tO\n北\tB-LOC\n京\tI-LOC\n\n"


def test_further_columns(cli, trained, write):
    model = trained("run N thing\n\nrun V deed\n", "--features", "2")
    assert cli("predict", model, write("go V\n\ngo N\n\n")).out == "go V deed\n\ngo N thing\n\n"
    assert "features from column 2 of 3" in cli("predict", model, write("go\n")).err


def test_update_learns_a_new_label(cli, trips, write, tmp_path):
    before, new = trips.read_bytes(), tmp_path / "new.nvk"
    assert cli("update", trips, write("at O\nAcme B-ORG\n"), "-o", new).status == 0
    assert cli("predict", new, write("at Acme")).out == "at\tO\nAcme\tB-ORG\n\n"
    assert trips.read_bytes() == before


def test_inspect_names_the_strongest_weights(cli, trips):
    report, shown = json.loads(cli("inspect", trips, "--json").out), cli("inspect", trips).out
    for table in (report["weights"], report["transitions"]):
        weight, *names = max((w, a, b) for a, row in table.items() for b, w in row.items())
        assert f" {' '.join(names)} {weight:.1f} " in " ".join(shown.split())


def test_faults_are_named_and_nothing_is_written(cli, trips, write, tmp_path):
    ragged, out = write("a\tO\nb\tO\n\nc\n"), tmp_path / "out"
    novikoff.save(novikoff.Tagger().fit([[["f"]]], [["O"]]), tmp_path / "given.nvk")
    for arguments, message in [
        (["train-tagger", ragged, "-o", out], "line 4 has 1 column"),
        (["predict", trips, ragged, "-o", out], "line 4 has 1 column"),
        (["train-tagger", write("a b\nc d e\n", "text")], "use --segment"),
        (["train-tagger", ragged, "--segment", "-t", "2"], "Leave out --target"),
        (["evaluate", trips, write("a DET\n", "other")], "such as 'DET'"),
        (["predict", trips, ragged, "--scores"], "--scores is for tables"),
        (["predict", tmp_path / "given.nvk", ragged], "cannot read a file"),
        (["export", trips, "-o", out], "holds a tagger"),
    ]:
        done = cli(*arguments)
        assert done.status and message in done.err, done
        assert not out.exists()


def test_train_points_to_train_tagger(cli, examples, write):
    for path in (examples / "trips.conll", write(CONLLU.format("AUX", "PART") * 3)):
        done = cli("train", path)
        assert done.status and "train-tagger" in done.err


def test_training_does_not_import_scikit_learn(examples):
    command = [sys.executable, "-X", "importtime", "-m", "novikoff", "train-tagger"]
    done = subprocess.run([*command, examples / "trips.conll"], capture_output=True, check=True)
    assert b"numba" in done.stderr and b"sklearn" not in done.stderr
