"""Sizes past which input is refused at once. docs/limits.md explains them."""

MAX_COLUMNS = 100_000  # of a table
MAX_CLASSES = 10_000
MAX_CATEGORIES = 100_000  # spellings in one column; rarer ones count as unseen
MAX_LINE_BYTES = 64 * 2**20
MAX_FEATURE_INDEX = 2**26  # in a LIBSVM file
MAX_WEIGHTS = 2**29  # features times classes: 4 GiB of float64
MAX_ROWS = 2**31 - 1  # in memory at once
MAX_SHOWN_GRAM_ROWS = 5_000
MAX_POINTS_TO_SHATTER = 20
MAX_UNPACKED_BYTES = 2**30  # of a workbook
MAX_EMPTY_CELLS = 2**22  # around a sheet's filled cells, beside ten for each of those
MAX_TAGS = 2_000  # labels of a tagger, whose work grows with their square
