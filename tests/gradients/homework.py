"""Ng's exercise as students write it, with their mistakes, and with no use of the engine."""

import numpy as np
from scipy.special import expit, softmax

IN_THE_PENALTY = ["penalised-bias", "missing-penalty", "spared-row", "half-penalty", "undivided-penalty"]
IN_THE_PASS = [
    "missing-slope", "slope-ratio", "slope-of-output", "sigmoid-for-slope", "slope-of-sum", "output-slope", "wrong-end",
    "reshape", "missing-mean", "wrong-sign", "no-accumulation", "scaled-block",
]  # fmt: skip


def sines(rows, columns, fill):
    return np.sin(np.arange(1, rows * columns + 1)).reshape((rows, columns), order=fill) / 10


def gradients(l2=0, mistake="", fill="F", labels=(1, 2, 0, 1, 2), output=expit):
    """Theta1_grad and Theta2_grad."""
    t1, t2 = sines(5, 4, fill), sines(3, 6, fill)
    a1 = np.c_[np.ones(5), sines(5, 3, fill)]
    z = a1 @ t1.T
    h = expit(z)
    a2 = np.c_[np.ones(5), h]
    a3 = output(a2 @ t2.T)
    d3 = (a3 - np.eye(3)[list(labels)]) * {"output-slope": a3 * (1 - a3), "wrong-sign": -1}.get(mistake, 1)
    if mistake == "no-accumulation":
        d3[:-1] = 0
    slope = {
        "missing-slope": 1,
        "slope-ratio": h / (1 - h),
        "slope-of-output": expit(h) * (1 - expit(h)),
        "sigmoid-for-slope": h,
        "slope-of-sum": z * (1 - z),
        "unknown": h * (1 + z),
    }.get(mistake, h * (1 - h))
    back = {"reshape": t2[:, 1:].reshape((5, 3), order=fill).T, "wrong-end": t2[:, :-1]}.get(mistake, t2[:, 1:])
    d2 = d3 @ back * slope
    decay = l2 * {"missing-penalty": 0, "half-penalty": 1 / 10, "undivided-penalty": 1}.get(mistake, 1 / 5)
    found = []
    for sums, theta in ((d2.T @ a1, t1), (d3.T @ a2, t2)):
        penalised = theta.copy()
        penalised[{"penalised-bias": np.s_[:0], "spared-row": np.s_[0]}.get(mistake, np.s_[:, 0])] = 0
        found.append(sums / (1 if mistake == "missing-mean" else 5) + decay * penalised)
    if mistake == "scaled-block":
        found[1][:, 1:] *= 3
    return found


def with_softmax(l2=0):
    return gradients(l2, output=lambda z: softmax(z, axis=1))


def unrolled(matrices, order="F"):
    return np.concatenate([matrix.ravel(order) for matrix in matrices])


ARRANGEMENTS = {
    "by columns": lambda a, b: [unrolled([a, b])],
    "by rows": lambda a, b: [unrolled([a, b], "C")],
    "a column": lambda a, b: [unrolled([a, b])[:, None]],
    "matrices": lambda a, b: [a, b],
    "transposed": lambda a, b: [a.T, b.T],
    "W1 b1 W2 b2": lambda a, b: [a[:, 1:], a[:, 0], b[:, 1:], b[:, 0]],
    "W1 b1 W2 b2, transposed": lambda a, b: [a[:, 1:].T, a[:, :1], b[:, 1:].T, b[:, :1]],
    "W1 W2 b1 b2": lambda a, b: [a[:, 1:], b[:, 1:], a[:, 0], b[:, 0]],
    "from the outputs back": lambda a, b: [b[:, 1:], b[:, 0], a[:, 1:], a[:, 0]],
    "biases last": lambda a, b: [np.roll(a, -1, 1), np.roll(b, -1, 1)],
    "row after row": lambda a, b: [*a, *b],
}
