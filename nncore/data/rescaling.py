"""A new table, for a network that learnt from another with the same columns."""

from dataclasses import replace

from nncore.data.dataset import Dataset
from nncore.data.examples import Examples
from nncore.ink.transform import Transform


def rescaled(dataset: Dataset, wanted: Transform) -> Dataset:
    """The table with the column order, means and scales of `wanted`. Data with other columns is returned as it is."""
    own = dataset.transform
    if own == wanted or (own.kind, wanted.kind) != ("table", "table") or own.features != wanted.features:
        return dataset
    if set(own.names) == set(wanted.names):
        order = [own.names.index(name) for name in wanted.names]
    elif not own.columns or not wanted.columns:  # An array has no names, so its columns go by their place.
        order = list(range(own.features))
    else:
        return dataset

    def converted(examples: Examples) -> Examples:
        inputs, targets = examples.arrays()
        values = wanted.of_table((inputs * own.scale + own.mean)[:, order]).astype(inputs.dtype)
        if not dataset.classes:
            (low, high), (new_low, new_high) = own.target, wanted.target
            targets = (low + targets * (high - low) - new_low) / (new_high - new_low)
        return Examples.of(values, targets)

    train, validation, test = map(converted, (dataset.train, dataset.validation, dataset.test))
    return replace(dataset, transform=wanted, train=train, validation=validation, test=test)
