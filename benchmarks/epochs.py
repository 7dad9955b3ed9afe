"""An epoch of training, and the gradient check. Everyone gets the same float32 arrays and one core."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from statistics import geometric_mean
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import nncore
from benchmarks import peers
from benchmarks.peers import Case
from benchmarks.results import Row, seconds
from nncore.data.examples import Examples
from nncore.engine.gradcheck import numerical_gradient
from nncore.models.checking import problem_for

CASES = [
    Case((400, 25, 10), 250, "sgd", 0.5),
    Case((400, 25, 10), 32, "adam", 0.003),
    Case((400, 25, 10), 1, "sgd", 0.03),
    Case((400, 100, 10), 128, "adam", 0.003, "relu"),
    Case((400, 256, 128, 10), 128, "adam", 0.001, "relu"),
    Case((784, 100, 10), 1, "sgd", 0.03),
    Case((400, 25, 10), 0, "lbfgs", 1),
]
SAME_ACCURACY = 0.035


def recipe_for(case: Case, epochs: int) -> nncore.Recipe:
    settings = {"optimizer": case.optimizer, "learning-rate": case.rate, "batch-size": case.batch, "epochs": epochs}
    return nncore.Recipe(case.sizes[1:-1], case.activation, schedule="constant", l2=peers.L2).but(settings)


def _data(features: int, size: int) -> nncore.Dataset:
    """MNIST's 60,000 or the first of them; the curves are tracked on 1,000 more."""
    data = nncore.load_dataset("mnist" if features == 400 else "rashid")
    rows = np.concatenate([data.train.rows, data.validation.rows])[:size]
    parts = (replace(data.train, rows=rows), data.test[:1000], data.test[1000:])
    return nncore.Dataset(
        "benchmark", data.classes, data.transform, *(Examples.of(x, y.round()) for x, y in map(Examples.arrays, parts))
    )


def _timed(fit: Callable[[], peers.Predict], data: nncore.Dataset, epochs: int, repeats: int) -> tuple[float, float]:
    """Milliseconds an epoch, and the test accuracy."""
    fitted = []
    best = seconds(lambda: fitted.append(fit()), repeats)
    inputs, targets = data.test.arrays()
    return 1000 * best / epochs, float((fitted[-1](inputs).argmax(axis=1) == targets.argmax(axis=1)).mean())


def _compare(case: Case, size: int) -> tuple[Row, list[Row]]:
    data = _data(case.sizes[0], size)
    x, y, small = data.train.values, data.train.targets, size == 5000
    epochs = 60 if case.optimizer == "lbfgs" else (3 if small else 1) if case.batch == 1 else 30 if small else 5
    name = f"{'-'.join(map(str, case.sizes))}, batch {case.batch or 'all'}, {case.optimizer}, {size:,}"
    timed = partial(_timed, data=data, epochs=epochs, repeats=3 if small else 2 if case.batch != 1 else 1)
    ours, accuracy = timed(lambda: nncore.train(recipe_for(case, epochs), data).network.outputs)
    results = {library: timed(partial(fit, case, x, y, epochs)) for library, fit in peers.LIBRARIES.items()}
    against_jax = []
    if case.optimizer != "lbfgs":
        fit = partial(peers.compiled_jax(case), x, y, epochs)
        first, results["JAX"] = timed(fit, repeats=1)[0], timed(fit)
        with_compiling = results["JAX"][0] + (first - results["JAX"][0]) * epochs / 30
        against_jax = [
            Row(f"{name}: JAX, compiled", ours, "ms", {"JAX": results["JAX"][0]}),
            Row(f"{name}: JAX, compiling spread over 30 epochs", ours, "ms", {"JAX": with_compiling}),
        ]
    for library, (_, theirs) in results.items():
        if abs(theirs - accuracy) > SAME_ACCURACY:
            raise RuntimeError(f"{name}: Digit Lab reaches {accuracy:.3f} and {library} {theirs:.3f}.")
    return Row(name, ours, "ms", {library: results[library][0] for library in peers.LIBRARIES}), against_jax


def _gradient_check() -> Row:
    import torch

    model = nncore.load_model("classic")
    problem = problem_for(model)
    network, (inputs, targets, _), decay = problem

    x, y = torch.from_numpy(inputs), torch.from_numpy(targets)

    def cost(w1: Any, b1: Any, w2: Any, b2: Any) -> Any:
        z = torch.sigmoid(x @ w1.T + b1) @ w2.T + b2
        data = torch.nn.functional.binary_cross_entropy_with_logits(z, y, reduction="sum") / len(x)
        return data + decay / 2 * (w1.square().sum() + w2.square().sum())

    tensors = [torch.tensor(part, requires_grad=True) for layer in network.layers for part in layer]
    others: dict[str, Callable[[], object]] = {
        "plain loop": partial(numerical_gradient, *problem),
        "torch": lambda: torch.autograd.gradcheck(cost, tensors),
    }
    ours = seconds(lambda: nncore.check_gradient(model), 9)
    return Row(
        "Gradient check of 400-25-10",
        1000 * ours,
        "ms",
        {name: 1000 * seconds(work, 2) for name, work in others.items()},
    )


def measure() -> Iterator[Row]:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    import sklearn.neural_network  # noqa: F401
    import torch

    torch.set_num_threads(1)
    threadpool_limits(1)
    ratios, with_batches, later = [], [], []
    for size in (5000, 60_000):
        for case in CASES:
            row, against_jax = _compare(case, size)
            ratios.append(row.ratio or 0)
            with_batches += ratios[-1:] if case.batch != 1 else []
            later += against_jax
            yield row
    yield Row("Geometric mean of the ratios above", geometric_mean(ratios), "×")
    yield Row("The same without the rows of batch 1", geometric_mean(with_batches), "×")
    yield from later
    yield _gradient_check()
