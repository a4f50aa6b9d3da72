"""The voted perceptron's prediction (Freund and Schapire, 1999), by replaying its updates."""

from numpy import ndarray

from novikoff.engine.jit import compiled


@compiled
def cast_votes(
    products: ndarray,
    sources: ndarray,
    planes: ndarray,
    steps: ndarray,
    survivals: ndarray,
    joint: bool,
    scores: ndarray,
    votes: ndarray,
    best: ndarray,
) -> None:
    """Move a block of rows' `scores` through the updates, and add up the `votes` on the way.

    `products[s]` is what a unit step along stored row s adds to the scores. `survivals[u]` is
    the number of visits for which the weights lasted just before update u, or at the very end.
    """
    rows = range(scores.shape[1])
    for update in range(len(survivals)):
        weight = survivals[update]
        if weight and joint:
            for row in rows:
                best[row] = scores[0, row]
            for plane in range(1, len(scores)):
                for row in rows:
                    best[row] = max(best[row], scores[plane, row])
            for plane in range(len(scores)):
                for row in rows:
                    wins = scores[plane, row] >= best[row]
                    votes[plane, row] += weight * wins
                    best[row] = float("inf") if wins else best[row]  # a tie goes to the first
        elif weight:
            for plane in range(len(scores)):
                for row in rows:
                    votes[plane, row] += weight if scores[plane, row] > 0 else -weight
        if update < len(steps):
            moved, step, product = scores[planes[update]], steps[update], products[sources[update]]
            for row in rows:
                moved[row] += step * product[row]
