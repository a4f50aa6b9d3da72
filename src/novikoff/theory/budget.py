"""How much work a search may do. It is counted and never timed, so every machine stops alike."""

from dataclasses import dataclass

from novikoff.errors import NovikoffError

# One unit of work is about one multiply-add on values that come from memory: a nanosecond.
FULL_WORK = 2e11  # at effort 1
EXACT_WORK = 2e10  # the part of it that may go to deciding in rational arithmetic
POLISH_WORK = 2e9  # the part that may go to improving one proved hyperplane that way
# These two grow with the effort, and not with its square.
MARGIN_WORK = 4e9  # the part that may go to the best margin and the widest gap, after the verdict
BOUNDS_WORK = 2e9  # what may go to bounding the fewest errors
FREE_PASSES = 4
# The least that a method for large data is charged. It keeps them out of the quick look that `fit`
# takes, which must cost little beside training.
SETUP_WORK = 2.5e7
CALL_WORK = 40_000  # what the interpreter adds to any step, however small


class Undecided(NovikoffError):
    """Neither answer could be proved within the limits."""


@dataclass
class Budget:
    left: float
    whole: "Budget | None" = None

    def spend(self, work: float) -> None:
        """Pay for a step before taking it."""
        if work + CALL_WORK > self.left:
            raise Undecided(
                "Could not prove within the work limit whether these rows are separable. "
                "Try a higher effort, or fewer rows or columns."
            )
        if self.whole:
            self.whole.spend(work)
        self.left -= work + CALL_WORK

    def part(self, work: float) -> "Budget":
        return Budget(work, self)
