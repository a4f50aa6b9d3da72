"""The look that all pictures share. It is set on each artist, never on Matplotlib itself."""

import math
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from novikoff.errors import UsageError
from novikoff.show.pictures.words import clipped, told_apart

# Okabe and Ito's colours, which stay distinct under every common colour blindness.
ORANGE, BLUE, GREEN, PINK = "#D55E00", "#0072B2", "#009E73", "#CC79A7"
INK, GREY = "#1B1F24", "#667080"
_COLOURS = (ORANGE, BLUE, GREEN, PINK, "#E69F00", "#56B4E9", GREY)
_MARKERS = "so^DvP<X>ph"  # 11 of these and 7 colours give 77 different pairs
SIGNED_SHADES = LinearSegmentedColormap.from_list("", [ORANGE, "white", BLUE])
NAMED_CLASSES = 40  # along an axis

SIZE = (7.0, 6.8)  # tall enough for two lines of title and of legend
CHART_SIZE = (7.2, 4.6)
FONT_SIZE = 12
_CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "SimHei",
    "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei",
    "Arial Unicode MS",
)


def colour(label: int) -> str:
    return _COLOURS[label % len(_COLOURS)]


def marker(label: int) -> str:
    return _MARKERS[label % len(_MARKERS)]


def checked_top(top: int) -> int:
    if not isinstance(top, Integral) or top < 1:
        raise UsageError(f"top must be a whole number from 1, not {top!r}.")
    return top


def new_figure(size: tuple[float, float]) -> Figure:
    """Made by pyplot, so that a notebook or `plt.show()` displays it."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def axes(ax: Axes | None, size: tuple[float, float] = SIZE) -> Axes:
    ax = ax or new_figure(size).subplots()
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelsize=FONT_SIZE - 1)
    return ax


def as_text(texts: Iterable[Text]) -> None:
    """Dollar signs stay dollar signs, and Chinese is drawn with a font that has it."""
    installed = set(font_manager.get_font_names())
    families = [*rcParams["font.family"], *(f for f in _CHINESE_FONTS if f in installed)]
    for text in texts:
        text.set(parse_math=False, usetex=False, fontfamily=families)


def name_axes(ax: Axes, title: str, across: str, up: str) -> None:
    as_text(
        [
            ax.set_title(title, fontsize=FONT_SIZE + 1, linespacing=1.4),
            ax.set_xlabel(clipped(across, 56), fontsize=FONT_SIZE),
            ax.set_ylabel(clipped(up, 40), fontsize=FONT_SIZE),
        ]
    )


def name_ticks(axis: Axis, names: Sequence[object], width: int = 28, **look: Any) -> None:
    axis.set_ticks(range(len(names)), told_apart(names, width), **look)
    as_text(axis.get_ticklabels())


def note(ax: Axes, text: str, at: Any, offset: tuple[float, float], **look: Any) -> Text:
    """Words beside a place in the data, `offset` points away, on the side that it points to."""
    sides: Any = {
        "ha": "left" if offset[0] > 2 else "right" if offset[0] < -2 else "center",
        "va": "bottom" if offset[1] > 2 else "top" if offset[1] < -2 else "center",
    }
    look = {"fontsize": FONT_SIZE, "color": INK, "zorder": 9, **sides, **look}
    return ax.annotate(text, at, offset, textcoords="offset points", **look)


def markers(ax: Axes, points: Any, areas: Any, **look: Any) -> None:
    ax.scatter(points[:, 0], points[:, 1], s=areas, **look)


def key(label: str, **look: Any) -> Line2D:
    """A legend's entry."""
    return Line2D(
        [], [], label=label, **{"linestyle": "", "markersize": 9, "solid_capstyle": "butt", **look}
    )


def legend(ax: Axes, entries: Sequence[Artist], columns: int = 3) -> None:
    """Below the axes, where it can hide no row."""
    lines = math.ceil(len(entries) / columns)
    below = ax.transAxes + ScaledTranslation(0, -0.55, ax.figure.dpi_scale_trans)
    box = ax.legend(
        entries,
        [str(entry.get_label()) for entry in entries],
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        ncols=math.ceil(len(entries) / lines),
        frameon=False,
        fontsize=FONT_SIZE - 1,
        columnspacing=1.2,
        handlelength=1.6,
        handletextpad=0.5,
    )
    as_text(box.get_texts())
