"""The polynomial kernel's last step. NumPy's `power` is some twenty times slower."""

from numpy import ndarray

from novikoff.engine.jit import compiled


@compiled
def raise_to_degree(table: ndarray, gamma: float, coef0: float, degree: int, base: ndarray) -> None:
    """table = (gamma * table + coef0) ** degree, in place. `base` is room for one line."""
    for line in table:
        for j in range(len(line)):
            base[j], line[j] = gamma * line[j] + coef0, 1.0
        exponent = degree
        while exponent:  # by repeated squaring
            for j in range(len(line)):
                line[j] *= base[j] if exponent & 1 else 1.0
                base[j] *= base[j]
            exponent >>= 1
