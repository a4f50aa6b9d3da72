"""The one check of a CSR matrix's structure. The loops have no bounds checks of their own."""

from numpy import ndarray

from novikoff.engine.jit import compiled

CANONICAL, UNSORTED, DAMAGED = 0, 1, 2


@compiled
def csr_state(indices: ndarray, indptr: ndarray, columns: int) -> int:
    """Whether all of the unsigned indices are in range and, within each row, rising."""
    count, damaged = int(indptr[-1]), indptr[0] != 0
    for i in range(len(indptr) - 1):
        damaged |= indptr[i] > indptr[i + 1]
    if damaged or not 0 <= count <= len(indices):
        return DAMAGED
    if count == 0:
        return CANONICAL
    # One flat loop runs in vector instructions. An index may fall only where a row starts.
    largest, falls = indices[0], 0
    for entry in range(count - 1):
        largest = max(largest, indices[entry + 1])
        falls += indices[entry + 1] <= indices[entry]
    if largest >= columns:
        return DAMAGED
    for i in range(len(indptr) - 1):
        start = int(indptr[i])
        if 0 < start < indptr[i + 1]:
            falls -= indices[start] <= indices[start - 1]
    return UNSORTED if falls else CANONICAL
