"""From scores to probabilities: a softmax with one temperature (Platt scaling, for two classes).

The scores that it is fitted to must be of rows that the weights did not learn from. On their own
rows, weights look surer than they are.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_LEAST_SLOPE = 1e-3  # per typical score. Above 0, so that a higher score is always likelier
_TELLING_GAIN = 4.0  # in log likelihood, which chance gives a needless shift once in 200 times
_MOST_STEPS = 50


def probabilities(scores: Floats, temperature: float) -> Floats:
    """Rows x classes, from a column of scores for each class.

    >>> probabilities(np.array([[0.0, 2.0]]), temperature=2.0).round(3).tolist()
    [[0.269, 0.731]]
    """
    with np.errstate(over="ignore"):
        odds = np.exp((scores - scores.max(axis=1, keepdims=True)) / temperature)
    return odds / odds.sum(axis=1, keepdims=True)


def by_class(scores: Floats) -> Floats:
    """A column for each class. Two classes have one score, which is that of the second."""
    return scores if scores.shape[1] > 1 else np.hstack([np.zeros_like(scores), scores])


def fit_temperature(
    scores: Floats, classes: NDArray[np.integer], weights: Floats | None = None
) -> float:
    """The temperature of least log loss. A score of minus infinity rules its class out."""
    loss = _LogLoss(scores, classes, weights)
    return float(loss.unit / loss.least()[0][0])


def fit_temperature_and_shift(
    scores: Floats, classes: NDArray[np.integer], weights: Floats | None, direction: Floats
) -> tuple[float, Floats]:
    """Also a multiple of `direction` to add to the scores, where the rows clearly ask for one.

    A perceptron puts its boundary where it errs least, which need not be where the odds are even.
    """
    plain, shifted = (
        _LogLoss(scores, classes, weights),
        _LogLoss(scores, classes, weights, direction),
    )
    (slope,), without = plain.least()
    both, with_shift = shifted.least()
    if (without - with_shift) * len(classes) < _TELLING_GAIN:
        return float(plain.unit / slope), np.zeros_like(direction)
    temperature = float(plain.unit / both[0])
    return temperature, both[1] * temperature * direction


class _LogLoss:
    """Of logits that are a slope times the scores, plus perhaps a multiple of a direction."""

    def __init__(
        self,
        scores: Floats,
        classes: NDArray[np.integer],
        weights: Floats | None,
        direction: Floats | None = None,
    ) -> None:
        rows, allowed = len(classes), np.isfinite(scores)
        behind = np.where(allowed, scores - scores.max(axis=1, keepdims=True), 0.0)
        self.unit = float(-(behind / allowed.sum()).sum()) or 1.0
        terms = [behind / self.unit, *([] if direction is None else [allowed * direction])]
        self._terms, self._ruled_out = np.array(terms), np.where(allowed, 0.0, -np.inf)
        self._shares = np.full(rows, 1 / rows) if weights is None else weights / weights.sum()
        # As in Laplace's rule, one more row might have gone any way. So no run of right answers
        # makes the model certain.
        doubt = 2 / (rows + 2)
        truth = self._terms[:, np.arange(rows), classes]
        anything = self._terms.sum(axis=2) / allowed.sum(axis=1)
        self._seen = ((1 - doubt) * truth + doubt * anything) @ self._shares

    def least(self) -> tuple[Floats, float]:
        """The best parameters and their loss, by Newton's method with halved steps."""
        at = np.eye(len(self._terms))[0]
        loss, chances = self._at(at)
        for _ in range(_MOST_STEPS):
            step = self._newton_step(at, chances)
            while (tried := self._at(at + step))[0] > loss + 1e-12:
                step /= 2
            gain, at, (loss, chances) = loss - tried[0], at + step, tried
            if gain < 1e-9:
                break
        return at, loss

    def _at(self, parameters: Floats) -> tuple[float, Floats]:
        logits = np.einsum("t,trc->rc", parameters, self._terms) + self._ruled_out
        top = logits.max(axis=1, keepdims=True)
        total = (odds := np.exp(logits - top)).sum(axis=1, keepdims=True)
        loss = self._shares @ (top + np.log(total))[:, 0] - parameters @ self._seen
        return float(loss), odds / total

    def _newton_step(self, at: Floats, chances: Floats) -> Floats:
        means = np.einsum("trc,rc->tr", self._terms, chances)
        spread = self._terms - means[:, :, None]
        hessian = np.einsum("src,trc->st", spread * (chances * self._shares[:, None]), spread)
        hessian += 1e-12 * np.eye(len(at))
        gradient = means @ self._shares - self._seen
        step = -np.linalg.solve(hessian, gradient)
        if at[0] + step[0] < _LEAST_SLOPE:  # stop at that bound, and find the best shift there
            step[0] = _LEAST_SLOPE - at[0]
            step[1:] = -(gradient[1:] + hessian[1:, 0] * step[0]) / hessian.diagonal()[1:]
        return step
