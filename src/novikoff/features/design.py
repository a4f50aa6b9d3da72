"""The choices of how columns become features, beyond whether they are scaled."""

from dataclasses import dataclass

import numpy as np

from novikoff.errors import UsageError
from novikoff.features.base import Floats

EACH, SHARED, AUTO = SCALINGS = ("each", "shared", "auto")
_FEWEST_ALIKE = 8  # columns


@dataclass(frozen=True)
class Design:
    scaling: str = EACH  # AUTO is SHARED for columns in one unit, such as pixels
    curves: bool = False
    pairs: bool = True  # whether text also gives its pairs of neighbouring words
    characters: bool = False  # whether text also gives runs of characters

    def __post_init__(self) -> None:
        if self.scaling not in SCALINGS:
            raise UsageError(f"--scaling must be each, shared or auto, not {self.scaling!r}.")
        if self.curves and self.scaling == SHARED:
            raise UsageError("A curve has no scale to share. Give --curves or --scaling shared.")

    def shared_range(self, lows: Floats, highs: Floats) -> tuple[float, float] | None:
        """The one range to scale by, if any, from each column's lowest and highest value."""
        varied = (lows < highs) & np.isfinite(lows) & np.isfinite(highs)
        if self.scaling == EACH or self.curves or not varied.any():
            return None
        lows, highs = lows[varied], highs[varied]
        low, high = float(lows.min()), float(highs.max())
        alike = np.count_nonzero((lows == low) & (highs >= low / 2 + high / 2))
        in_one_unit = alike >= max(_FEWEST_ALIKE, len(lows) / 2)
        return (
            (low, high)
            if np.isfinite(high - low) and (in_one_unit or self.scaling == SHARED)
            else None
        )


PLAIN = Design()
