"""Coordinates to search in. They decide which hyperplane is best, but not whether there is one."""

from dataclasses import dataclass

import numpy as np

from novikoff.theory.rows import Plane, Rows, dense, used_columns


@dataclass
class Frame:
    """Row x with sign y becomes the vector z = y ((x - origin) / units, constant)."""

    origin: np.ndarray
    units: np.ndarray
    constant: float

    @classmethod
    def plain(cls, rows: Rows) -> "Frame":
        """The space of Novikoff's theorem."""
        width = rows.X.shape[1]
        return cls(np.zeros(width), np.ones(width), float(rows.fit_intercept))

    @classmethod
    def standard(cls, rows: Rows) -> "Frame":
        """Every column at unit size and with no offset. One that holds a zero stays sparse."""
        low, high = dense(rows.X.min(axis=0)), dense(rows.X.max(axis=0))
        origin = np.clip(0.0, low, high) * rows.fit_intercept
        reach = np.maximum(high - origin, origin - low)
        return cls(origin, _power_of_two(reach), float(rows.fit_intercept))

    @classmethod
    def between(cls, one: np.ndarray, other: np.ndarray) -> "Frame":
        """Centred between a point of each hull, with an intercept that is almost free.

        As the two points near each other, its best hyperplane nears that of the widest gap.
        """
        unit = _power_of_two(np.nan_to_num(np.abs(one - other)).max())
        constant = 64 * float(np.linalg.norm(one / unit - other / unit))
        return cls(one / 2 + other / 2, np.full(len(one), unit), constant)

    @property
    def level(self) -> float:
        """The score that z.v = 1 becomes: 1, unless the weights would overflow."""
        return min(1.0, float(self.units.min()) * 2.0**900)

    def vectors(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """The vectors of a few rows, and the columns that they have before the constant."""
        columns = np.flatnonzero(used_columns(rows.X) | (self.origin != 0))
        values = dense(rows.X if len(columns) == len(self.units) else rows.X[:, columns])
        vectors = np.full((len(values), len(columns) + 1), self.constant)
        vectors[:, :-1] = (values - self.origin[columns]) / self.units[columns]
        vectors *= rows.signs[:, None]
        return vectors, columns

    def mix(self, rows: Rows, weights: np.ndarray) -> np.ndarray:
        """The sum of weight times vector."""
        signed = weights * rows.signs
        total = signed.sum()
        values = (rows.mix(signed) - total * self.origin) / self.units
        return np.append(values, total * self.constant)

    def plane(self, normal: np.ndarray, columns: np.ndarray | slice = slice(None)) -> Plane:
        """The hyperplane z.normal = 0, in the data's own space."""
        coef = np.zeros(len(self.units))
        coef[columns] = normal[:-1] * (self.level / self.units[columns])
        return Plane(coef, float(normal[-1] * self.constant * self.level - coef @ self.origin))


def _power_of_two(sizes: np.ndarray) -> np.ndarray:
    """A unit near each size, which divides with no rounding."""
    return np.ldexp(1.0, np.frexp(sizes)[1] - 1)
