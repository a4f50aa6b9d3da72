"""The results as a Markdown table and a chart."""

import re
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
# The manual gets the results. Floors, goals and limits are for whoever runs the races.
COLUMNS = ("work", "fastest peer", "peer", "ours", "ratio", "same work")
RUNNER_COLUMNS = (*COLUMNS, "floor", "goal", "memory limit")
LIBRARIES = (
    "numba",
    "numpy",
    "scikit-learn",
    "mlpack",
    "vowpalwabbit",
    "river",
    "highspy",
    "python-crfsuite",
    "nltk",
    "lightgbm",
    "fasttext-community",
)


class Result(NamedTuple):
    work: str
    peer: str
    theirs: float
    ours: float
    floor: float | None
    goal: float | None
    memory_limit: float | None
    same_work: str
    is_fair: bool  # whether the check of the same work passed

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    @property
    def fails(self) -> bool:
        return self.ratio < (self.floor or 0) or not self.is_fair

    def line(self, columns: tuple[str, ...]) -> str:
        reached = self.goal and self.ratio >= self.goal
        cells = [
            self.work,
            self.peer,
            _time(self.theirs),
            _time(self.ours),
            f"**{self.ratio:.1f}**",
            self.same_work if self.is_fair else f"**not equal:** {self.same_work}",
            f"{self.floor or ''}{' missed' * self.fails}",
            f"{self.goal or ''}{' ✓' if reached and self.is_fair else ''}",
            _time(self.memory_limit) if self.memory_limit else "",
        ]
        return f"| {' | '.join(cells[: len(columns)])} |"


def header(columns: tuple[str, ...]) -> str:
    rules = ["--:" if name in ("peer", "ours", "ratio") else "---" for name in columns]
    return f"| {' | '.join(columns)} |\n| {' | '.join(rules)} |"


def _time(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def write_page(results: list[Result]) -> None:
    """Replace everything under the page's last heading."""
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    table = "\n".join([header(COLUMNS), *(result.line(COLUMNS) for result in results)])
    chart = "![The ratios of the table](pictures/performance.png)"
    start = re.split("(?m)^## Results$", PAGE.read_text(encoding="utf-8"))[0]
    PAGE.write_text(f"{start}## Results\n\n{versions}.\n\n{table}\n\n{chart}\n", encoding="utf-8")
    _draw(results, PAGE.parent / "pictures" / "performance.png")


def _draw(results: list[Result], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((9, 0.19 * len(results) + 1), layout="constrained")
    axes, places = figure.subplots(), range(len(results))
    names = [f"{result.work} ({result.peer})" for result in results]
    widths = [result.ratio - 1 for result in results]
    axes.barh(places, widths, left=1, color="#56B4E9", tick_label=names)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlabel="the peer's time divided by ours", ylim=(len(results), -1))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.tick_params(axis="y", labelsize=7)
    figure.savefig(path, dpi=100)
