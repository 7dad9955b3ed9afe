"""The same network in other libraries, each in its fastest ordinary form. Each gives a function to predict with.

As a script, for timing from process start: python peers.py LIBRARY ARRAYS.npz EPOCHS
"""

import sys
import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np


class Case(NamedTuple):
    sizes: tuple[int, ...]
    batch: int
    optimizer: str
    rate: float
    activation: str = "sigmoid"


L2 = 1.0  # Everyone pays for the same penalty: λ/2m times the squared weights, without the biases.
Predict = Callable[[Any], Any]


def sklearn_model(case: Case, epochs: int, m: int) -> Any:
    from sklearn.neural_network import MLPClassifier

    warnings.filterwarnings("ignore", module="sklearn")
    return MLPClassifier(
        case.sizes[1:-1],
        case.activation.replace("sigmoid", "logistic"),
        solver=case.optimizer,
        alpha=L2 * (case.batch or m) / m,  # It divides by the size of the batch.
        batch_size=case.batch or "auto",
        learning_rate_init=case.rate,
        momentum=0,
        max_iter=epochs,
        tol=0,
        n_iter_no_change=epochs,
        random_state=0,
    )


def scikit_learn(case: Case, x: Any, y: Any, epochs: int) -> Predict:
    """With one-hot targets it uses independent sigmoids, as Digit Lab does."""
    return sklearn_model(case, epochs, len(x)).fit(x, y).predict_proba


def pytorch(case: Case, x: Any, y: Any, epochs: int) -> Predict:
    import torch
    from torch import nn

    torch.manual_seed(0)
    layers: list[Any] = []
    for inputs, units in pairwise(case.sizes):
        layers += [nn.Linear(inputs, units), nn.Sigmoid() if case.activation == "sigmoid" else nn.ReLU()]
        nn.init.xavier_uniform_(layers[-2].weight)
    model, x, y = nn.Sequential(*layers[:-1]), torch.from_numpy(x), torch.from_numpy(y)

    weights, biases = ([getattr(layer, name) for layer in layers[::2]] for name in ("weight", "bias"))
    decay = L2 / len(x)

    def differentiate(inputs: Any, targets: Any) -> Any:
        optimizer.zero_grad()
        loss = nn.functional.binary_cross_entropy_with_logits(model(inputs), targets, reduction="sum") / len(inputs)
        if case.optimizer == "lbfgs":  # The others add the penalty's slope in their fused step.
            loss = loss + decay / 2 * sum(each.square().sum() for each in weights)
        loss.backward()
        return loss

    optimizer: Any
    if case.optimizer == "lbfgs":
        optimizer = torch.optim.LBFGS(
            model.parameters(), 1, epochs, 10 * epochs, history_size=10, line_search_fn="strong_wolfe"
        )
        optimizer.step(lambda: differentiate(x, y))
    else:
        kind = torch.optim.Adam if case.optimizer == "adam" else torch.optim.SGD
        optimizer = kind([{"params": weights, "weight_decay": decay}, {"params": biases}], case.rate, fused=True)
        for _ in range(epochs):
            for rows in torch.randperm(len(x)).split(case.batch):
                differentiate(x.index_select(0, rows), y.index_select(0, rows))
                optimizer.step()
    return lambda inputs: model(torch.from_numpy(inputs)).detach().numpy()


def compiled_jax(case: Case) -> Callable[[Any, Any, int], Predict]:
    """The first call of the result compiles; later ones do not."""
    import jax
    import jax.numpy as jnp

    activation = jax.nn.sigmoid if case.activation == "sigmoid" else jax.nn.relu

    def forward(layers: Any, a: Any) -> Any:
        for weights, biases in layers[:-1]:
            a = activation(a @ weights + biases)
        return a @ layers[-1][0] + layers[-1][1]

    def loss(layers: Any, x: Any, y: Any) -> Any:
        z = forward(layers, x)
        return (jax.nn.softplus(z) - y * z).sum() / len(x)

    @jax.jit
    def epoch(state: Any, x: Any, y: Any, batches: Any) -> Any:
        def step(state: Any, rows: Any) -> Any:
            layers, mean, square, t = state
            change = jax.grad(loss)(layers, x[rows], y[rows])
            change = [(dw + L2 / len(x) * w, db) for (dw, db), (w, _) in zip(change, layers, strict=True)]
            if case.optimizer == "adam":
                mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, change)
                square = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, square, change)
                change = jax.tree.map(
                    lambda m, v: m / (1 - 0.9**t) / (jnp.sqrt(v / (1 - 0.999**t)) + 1e-8), mean, square
                )
            return (jax.tree.map(lambda w, c: w - case.rate * c, layers, change), mean, square, t + 1), None

        return jax.lax.scan(step, state, batches)[0]

    def fit(x: Any, y: Any, epochs: int) -> Predict:
        rng = np.random.default_rng(0)
        layers = [
            ((rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))).astype("f"), np.zeros(shape[1], "f"))
            for shape in pairwise(case.sizes)
        ]
        zeros, x, y = jax.tree.map(np.zeros_like, layers), jnp.asarray(x), jnp.asarray(y)
        state = jax.device_put((layers, zeros, zeros, np.float32(1)))
        for _ in range(epochs):
            state = epoch(
                state, x, y, rng.permutation(len(x))[: len(x) // case.batch * case.batch].reshape(-1, case.batch)
            )
        jax.block_until_ready(state)
        return lambda inputs: np.asarray(forward(state[0], inputs))

    return fit


LIBRARIES = {"scikit-learn": scikit_learn, "PyTorch": pytorch}
RACE = Case((400, 100, 10), 128, "adam", 0.005, "relu")  # To 97 % on MNIST's test set.

if __name__ == "__main__":
    arrays = np.load(sys.argv[2])
    predict = LIBRARIES[sys.argv[1]](RACE, arrays["x"], arrays["y"], int(sys.argv[3]))
    print((predict(arrays["test_x"]).argmax(axis=1) == arrays["test_y"].argmax(axis=1)).mean())
