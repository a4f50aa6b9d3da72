"""Each algorithm as a few plain lines of Python. The fast code must agree with these."""

from collections import namedtuple

import numpy as np

# `history` holds (w, b) after each visit, and `updated` the same after each update.
Run = namedtuple("Run", "w b rows history updated")


def dot(w, x):
    total = 0.0
    for weight, value in zip(w, x, strict=True):
        total += float(weight) * float(value)
    return total


def primal(X, y, visits, eta=1.0, margin=0.0, weights=None, bias=1.0):
    """Two classes, with y of +1 and -1. `visits` is any iterable of rows."""
    w, b, rows, history, updated = np.zeros(X.shape[1]), 0.0, [], [], []
    for i in visits:
        rate = eta * (1.0 if weights is None else weights[i])
        if not rate:
            continue
        if y[i] * (dot(w, X[i]) + b) <= margin:
            w, b = w + rate * y[i] * X[i].astype(float), b + rate * y[i] * bias
            rows.append(i)
            updated.append((w, b))
        history.append((w, b))
    return Run(w, b, rows, history, updated)


def cyclic(n, passes):
    return list(range(n)) * passes


def joint(X, labels, k, visits, margin=0.0):
    W, b, rows, history, updated = np.zeros((k, X.shape[1])), np.zeros(k), [], [], []
    for i in visits:
        scores, true = [dot(W[c], X[i]) + b[c] for c in range(k)], labels[i]
        rival = max((c for c in range(k) if c != true), key=scores.__getitem__)
        if scores[true] - scores[rival] <= margin:
            W, b = W.copy(), b.copy()
            W[true], b[true] = W[true] + X[i], b[true] + 1
            W[rival], b[rival] = W[rival] - X[i], b[rival] - 1
            rows.append(i)
            updated.append((W, b))
        history.append((W, b))
    return Run(W, b, rows, history, updated)


def passive_aggressive(X, y, visits, most=1.0, target=1.0, weights=None, bias=1.0):
    w, b, rows, history, updated = np.zeros(X.shape[1]), 0.0, [], [], []
    for i in visits:
        lead, square = y[i] * (dot(w, X[i]) + b), dot(X[i], X[i]) + bias
        if lead <= target * (1 - 1e-12):
            eta = min(most, (target - lead) / square) if square else most
            eta *= 1.0 if weights is None else weights[i]
            w, b = w + eta * y[i] * X[i].astype(float), b + eta * y[i] * bias
            rows.append(i)
            updated.append((w, b))
        history.append((w, b))
    return Run(w, b, rows, history, updated)


def passive_aggressive_jointly(X, labels, k, visits, most=1.0):
    W, b = np.zeros((k, X.shape[1])), np.zeros(k)
    for i in visits:
        scores, true = [dot(W[c], X[i]) + b[c] for c in range(k)], labels[i]
        rival = max((c for c in range(k) if c != true), key=scores.__getitem__)
        if (lead := scores[true] - scores[rival]) <= 1 - 1e-12:
            eta = min(most, (1 - lead) / (2 * (dot(X[i], X[i]) + 1)))
            W[true], b[true] = W[true] + eta * X[i], b[true] + eta
            W[rival], b[rival] = W[rival] - eta * X[i], b[rival] - eta
    return W, b


def mistakes(X, y, w, b):
    return [i for i in range(len(y)) if y[i] * (dot(w, X[i]) + b) <= 0]


def first_mistake(X, y, updates):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(updates):
        for i in mistakes(X, y, w, b)[:1]:
            w, b = w + y[i] * X[i], b + y[i]
    return w, b


def batch(X, y, steps):
    """The weights after each step."""
    w, b, history = np.zeros(X.shape[1]), 0.0, []
    for _ in range(steps):
        wrong = mistakes(X, y, w, b)
        w, b = w + y[wrong] @ X[wrong], b + y[wrong].sum()
        history.append((w, b))
    return history


def dual(K, y, visits):
    alpha, b = np.zeros(len(y)), 0.0
    for i in visits:
        if y[i] * (dot(alpha * y, K[i]) + b) <= 0:
            alpha[i] += 1
            b += y[i]
    return alpha, b


def on_a_budget(K, y, visits, budget, margin=0.0):
    """Each row's signed weight, and b, after each visit."""
    coef, b, support, history = np.zeros(len(y)), 0.0, [], []
    for i in visits:
        if y[i] * (coef @ K[i] + b) <= margin:
            if i not in support and len(support) < budget:
                support.append(i)
            coef, b = coef.copy(), b + y[i]
            coef[support] += y[i] * np.linalg.solve(K[np.ix_(support, support)], K[support, i])
        history.append((coef, b))
    return history


def penalised(X, y, visits, eta, alpha, l1_ratio, margin=0.0):
    """w and b after each visit."""
    w, paid, b, owed, history = np.zeros(X.shape[1]), np.zeros(X.shape[1]), 0.0, 0.0, []
    for i in visits:
        step = eta * y[i] * (y[i] * (dot(w, X[i]) + b) <= margin)
        w, b = w * max(0, 1 - (1 - l1_ratio) * eta * alpha) + step * X[i], b + step
        owed += l1_ratio * eta * alpha
        shrunk = np.sign(w) * np.maximum(0, abs(w) - owed - np.sign(w) * paid)
        shrunk = np.where(X[i] != 0, shrunk, w)
        w, paid = shrunk, paid + shrunk - w
        history.append((w, b))
    return history


def averaged(history):
    return tuple(np.mean(part, axis=0) for part in zip(*history, strict=True))


def pocket(X, y, updated):
    candidates = [(np.zeros(X.shape[1]), 0.0), *updated]
    return min(candidates, key=lambda weights: len(mistakes(X, y, *weights)))


def voted(history, X):
    return np.mean([np.where(X @ w + b > 0, 1, -1) for w, b in history], axis=0)


def voted_jointly(history, X):
    return np.mean([np.eye(len(b))[(X @ W.T + b).argmax(axis=1)] for W, b in history], axis=0)
