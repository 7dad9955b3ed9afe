"""What an export carries besides its weights, so that another program gets the answers that we do."""

from functools import cache
from importlib.resources import files
from string import Template

import numpy as np

from nncore.data.bundled import TEST, mnist
from nncore.data.dataset import DIGITS
from nncore.data.yardstick import known_digits
from nncore.engine.arrays import Array
from nncore.ink import transform as ink
from nncore.ink.transform import Transform
from nncore.models.model import Model

MAT_EXAMPLES = 1000  # Enough to measure an accuracy, in about 300 kB.
ONNX_EXAMPLES = 10  # These are text, and only show what the inputs look like.


def reads_digits(model: Model) -> bool:
    return model.classes == DIGITS and model.reads_digits


@cache
def mnist_test_values(transform: Transform) -> tuple[Array, Array]:
    """The first of MNIST's test digits as this transform gives them, and their labels."""
    pictures, labels, split = mnist()
    rows = np.flatnonzero(split == TEST)[:MAT_EXAMPLES]
    return _values(pictures[rows], transform), labels[rows]


def few_examples(transform: Transform) -> dict[str, list[object]]:
    pictures, labels = (each[:ONNX_EXAMPLES] for each in known_digits())
    inputs = transform.inputs(_values(pictures, transform)).astype(float).round(4)
    return {"inputs": inputs.tolist(), "labels": labels.tolist()}


def _values(pictures: Array, transform: Transform) -> Array:
    if transform.kind == "centred":
        return transform.of_glyphs(pictures)
    return ink.resample(pictures, transform.shape).reshape(len(pictures), -1)  # They are framed already.


def _raw(transform: Transform, order: str) -> str:
    """What one example is, before any scaling."""
    size = "x".join(map(str, transform.shape[-2:]))
    return {
        "table": f"the columns {', '.join(transform.names)}",
        "centred": f"a square picture of one character, light on black, {order}",
        "symbol": f"a square picture of one symbol, light on black, {order}",
        "mnist": f"a {size} picture of one character, light on black and framed as in MNIST, {order}",
        "photo": f"a {size} picture{', red, then green, then blue' if len(transform.shape) == 3 else ''}, {order}",
    }[transform.kind]


def _outputs(model: Model, classes: tuple[str, ...]) -> str:
    if not classes:
        low, high = model.transform.target
        return f"The answer is {low:.17g} + output * {high - low:.17g}."
    if model.network.architecture.sizes[-1] == 1:
        return f"An output above 0.5 means {classes[1]}, and one below means {classes[0]}."
    return f"The largest output is the answer. In order, they stand for {', '.join(classes)}."


def octave_prepare(transform: Transform) -> str:
    """Statements for Octave or MATLAB that make the network's inputs, X, from examples in `raw`."""
    if transform.kind == "table":
        return "X = (raw - mu) ./ sigma;"
    if not transform.by_moments:
        return f"X = double(raw) * {255 * transform.gain:.15g};"
    script = Template(files(__package__).joinpath("centring.m.in").read_text("utf-8"))
    framing = {name: float(value) for name, value in ink.FRAMINGS[transform.kind]._asdict().items()}
    return script.substitute(vars(ink), GAIN=transform.gain, **framing)


def octave_readme(model: Model) -> str:
    transform = model.transform
    classes = (*DIGITS[1:], DIGITS[0]) if model.classes == DIGITS else model.classes
    lines = [
        "Each layer is a = 1 ./ (1 + exp(-[ones(size(a, 1), 1), a] * Theta')), starting from a = X.",
        _outputs(model, classes),
        "For examples of your own, put one in each row of raw, and eval(prepare) makes X from them.",
        f"A row of raw holds {_raw(transform, 'column by column, from 0 to 1')}.",
    ]
    if transform.by_moments:
        lines.append("The network was trained on centred characters: without prepare, it misreads many.")
    if reads_digits(model):
        lines.append("X and y are MNIST test digits, ready to use, with 10 for 0. It gets the share `accuracy` right.")
    return "\n".join(lines)


def onnx_readme(model: Model) -> str:
    transform = model.transform
    values = {
        "table": f"{_raw(transform, '')}, each less its mean and divided by its scale, from the metadata `digitlab`",
        "centred": (
            f"a {ink.SIDE}x{ink.SIDE} picture of one character, row by row, in greys from 0 to {ink.GREYS}, after "
            "Digit Lab has centred, straightened and scaled it. Pictures that are only resized are often misread"
        ),
        "symbol": (
            f"a {ink.SIDE}x{ink.SIDE} picture of one symbol, row by row, in greys from 0 to {ink.GREYS}, after "
            "Digit Lab has centred, scaled and softened it. Pictures that are only resized are often misread"
        ),
    }.get(transform.kind, _raw(transform, "row by row, from 0 to 255"))
    lines = [
        f"Each row of `inputs` is values * {transform.gain:.9g} + {transform.offset:.9g}. The values are {values}.",
        "In Python, nncore.predict(nncore.load_model(THIS_FILE), YOUR_FILE)[0].inputs makes them.",
        _outputs(model, model.classes),
    ]
    if reads_digits(model):
        lines.append("The metadata `examples` has, as JSON, the inputs and labels of some MNIST digits.")
    return "\n".join(lines)
