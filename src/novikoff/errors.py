"""What a user can get wrong. Each message names the place and the remedy."""


class NovikoffError(ValueError):
    """Base class. The command line shows the message, with no traceback."""


class DataError(NovikoffError):
    """The data cannot be used as it is."""


class ModelError(NovikoffError):
    """A model file is damaged, or the model cannot do what was asked."""


class UsageError(NovikoffError):
    """An option has a wrong value, or options contradict each other."""


class RowError(DataError):
    """A fault in one row of an array. `row` counts from 0; a file reader can name its line."""

    def __init__(self, row: int, fault: str) -> None:
        super().__init__(row, fault)
        self.row, self.fault = row, fault

    def __str__(self) -> str:
        return f"Row {self.row} {self.fault}"
