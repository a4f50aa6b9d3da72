"""The results as a Markdown table and a chart."""

import re
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
HEADER = (
    "| work | fastest peer | peer | ours | ratio | floor | goal | memory limit | same work |\n"
    "| --- | --- | --: | --: | --: | --: | --: | --: | --- |"
)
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

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    @property
    def below_floor(self) -> bool:
        return self.ratio < (self.floor or 0)

    def line(self) -> str:
        reached = self.goal and self.ratio >= self.goal
        cells = [
            self.work,
            self.peer,
            _time(self.theirs),
            _time(self.ours),
            f"**{self.ratio:.1f}**",
            f"{self.floor or ''}{' missed' * self.below_floor}",
            f"{self.goal or ''}{' ✓' if reached else ''}",
            _time(self.memory_limit) if self.memory_limit else "",
            self.same_work,
        ]
        return f"| {' | '.join(cells)} |"


def _time(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def write_page(results: list[Result]) -> None:
    """Replace everything under the page's last heading."""
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    table = "\n".join([HEADER, *(result.line() for result in results)])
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
    for mark, field in (("|", "floor"), ("d", "goal")):
        values = [getattr(result, field) for result in results]
        axes.plot(values, places, mark, color="black", markersize=5, fillstyle="none", label=field)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlabel="the peer's time divided by ours", ylim=(len(results), -1))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.tick_params(axis="y", labelsize=7)
    axes.legend()
    figure.savefig(path, dpi=100)
