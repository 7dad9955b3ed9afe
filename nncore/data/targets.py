"""How classes become a network's targets, and its outputs become classes again.

Each class has an output of its own, except that two classes share one: 1 for the second, 0 for the first.
Only this module knows that.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from nncore.data.examples import Examples
from nncore.engine.arrays import Array
from nncore.engine.heads import Head
from nncore.engine.network import Network

NO_CLASS = -1  # The label of an example that belongs to no class, such as a letter among digits.


def classes_with_outputs(classes: int, head: Head | None = None) -> range:
    """The class that each output stands for. Outputs that sum to 1 cannot be shared."""
    shared = classes == 2 and not (head and head.sums_to_one)
    return range(1, 2) if shared else range(classes)


def output_count(classes: int, head: Head | None = None) -> int:
    """Without classes there is one output: the number to predict."""
    return len(classes_with_outputs(classes, head)) if classes else 1


def one_hot(labels: Array, classes: int, dtype: Any = np.float32, head: Head | None = None) -> Array:
    """The targets, (examples, outputs), for the indices of classes."""
    return (labels[:, None] == np.array(classes_with_outputs(classes, head))).astype(dtype)


def per_class(outputs: Array) -> Array:
    """Outputs or targets from 0 to 1 with a column for each class, also where two share one."""
    return np.column_stack([1 - outputs, outputs]) if outputs.shape[1] == 1 else outputs


def sums_per_class(z: Array) -> Array:
    """The same for the last layer's weighted sums, or for anything else that is added up to make them."""
    return np.column_stack([-z, z]) if z.shape[1] == 1 else z


def best_class(outputs: Array) -> Array:
    """The index of the class that each row of outputs or targets stands for."""
    return per_class(outputs).argmax(axis=1)


def best_answer(z: Array, head: Head) -> Array:
    """Like `best_class`, from the weighted sums where it can: unlike outputs, they do not round to a tie."""
    return best_class(head.output(z)) if z.shape[1] == 1 else z.argmax(axis=1)


def has_class(targets: Array) -> Array:
    """False for examples whose targets are all off: "none of these", which has no best guess."""
    targets = per_class(targets)
    return targets.dot(np.ones(targets.shape[1], targets.dtype)) > 0.5  # The rows' sums, several times quicker.


def examples_for(examples: Examples, network: Network) -> Examples:
    """The examples with a target for each of this network's outputs."""
    if examples.targets.shape[1] == network.architecture.sizes[-1]:
        return examples
    return replace(examples, targets=per_class(examples.targets))


def with_label_noise(examples: Examples, classes: int, share: float, rng: np.random.Generator) -> Examples:
    """Gives that share of the examples a class drawn at random, which may by chance be the right one."""
    rows = np.unique(examples.rows)
    chosen = rng.choice(rows, round(share * len(rows)), replace=False)
    targets = examples.targets.copy()
    off, on = targets.min(), targets.max()  # Not always 0 and 1: Rashid uses 0.01 and 0.99.
    targets[chosen] = np.where(one_hot(rng.integers(classes, size=len(chosen)), classes, bool), on, off)
    return replace(examples, targets=targets)
