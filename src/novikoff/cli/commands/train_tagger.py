from pathlib import Path

from click import Argument

from novikoff.cli.console import progress_bar, shown_notes
from novikoff.cli.options import AS_JSON
from novikoff.cli.outputs import check_output
from novikoff.cli.parsing import Count, option, takes


@takes(
    Argument(
        ["data"],
        nargs=-1,
        required=True,
        help="CoNLL-U, or columns with a token on each line and a blank line after each sentence: "
        "one file, several, a pattern, or - for standard input.",
    ),
    option(
        "--target -t",
        "The label: a column's number from 1, or its CoNLL-U name.",
        "COLUMN",
        show_default="UPOS; else the column after a number and a word; else the last",
    ),
    option("--output -o", "Save the tagger here.", "MODEL", type=Path),
    option("--test", "Report the accuracy on this file.", "FILE"),
    option("--segment", "Learn to split text into words. DATA may be plain text.", is_flag=True),
    option("--features", "Learn from these columns too.", "COLUMNS", multiple=True),
    option("--passes", "Passes over the sentences.", "N", type=Count(1), show_default="10 to 100"),
    option(
        "--margin",
        "The true labels must win by X for each token where a rival differs.",
        "X",
        type=float,
        show_default="1.5 times a token's features",
    ),
    option("--seed", "For shuffling.", "N", type=Count(0), default=0),
    option("--encoding", "Such as utf-8 or gbk.", "NAME", show_default="found out"),
    AS_JSON,
)
def command(
    data: tuple[str, ...],
    target: str | None,
    output: Path | None,
    test: str | None,
    segment: bool,
    features: tuple[str, ...],
    passes: int | None,
    margin: float | None,
    seed: int,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Train a tagger, which labels each word of a sentence.

    Example: novikoff train-tagger train.conllu --test test.conllu -o tagger.nvk
    """
    from novikoff.cli.reports.tagger import show_training
    from novikoff.files.reading import Reading
    from novikoff.files.sources import paths_of
    from novikoff.persistence import save
    from novikoff.tagging.documents import read_labelled, tested_on
    from novikoff.tagging.tagger import Tagger

    Reading(encoding=encoding)  # refuses an unknown one
    paths, test_paths = paths_of(data), paths_of(test)
    check_output(output, *paths, *test_paths)
    names = [name for given in features for name in given.split(",")]
    with shown_notes(), progress_bar("Reading") as progress:
        known = read_labelled(paths, encoding, segment, target, names)
        # Read first, so that a fault in the test file does not wait for the end of training.
        unseen = read_labelled(test_paths, encoding, segment, target, trained=known.columns)
        tagger = Tagger(passes, margin, seed, segment)
        tagger.fit(known.sentences, known.labels, progress=progress).file_columns = known.columns
        if output:
            save(tagger, output)
        tested = tested_on(tagger, unseen) if test else None
    show_training(tagger, known, tested, output, as_json)
