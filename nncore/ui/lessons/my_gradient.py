"""The view in which students check their own gradient."""

import zlib
from functools import partial
from pathlib import Path

import streamlit as st

from nncore import limits
from nncore.errors import InputError
from nncore.files import decode, reading
from nncore.gradients.own_numbers import NumbersReport, check_numbers
from nncore.gradients.student import SET_UP, checked_lambda
from nncore.gradients.verdict import verdict
from nncore.lab import written
from nncore.lab.snapshot import Snapshot
from nncore.ui.charts import gradients as charts
from nncore.ui.components import files, panels, widgets, worst_weights

# Names of the workspace's choices.
TEXT, LAMBDA = written.GRADIENT, "mine:lambda"
REPLACED = "mine:replaced"  # The last pasted text that had to make way.
UPLOADED = "mine:uploaded"  # The checksum of the last file's text.
COST = r"""\small\begin{aligned}
J = &-\tfrac1m \textstyle\sum \big[y \ln a + (1-y) \ln(1-a)\big] \\
&+ \tfrac{\lambda}{2m} \textstyle\sum w^2
\end{aligned}"""


def verdict_of(snapshot: Snapshot) -> str | None:
    """What this view says of the visitor's gradient, as plain text. None if they have given none."""
    try:
        report = _report(snapshot)
    except InputError as error:
        return str(error)
    return verdict(report) if report else None


def _report(snapshot: Snapshot) -> NumbersReport | None:
    text, l2 = snapshot.choices.get(TEXT, ""), _lambda_text(snapshot).strip()
    return check_numbers(text, checked_lambda(l2) if l2 else None) if text.strip() else None


def _lambda_text(snapshot: Snapshot) -> str:
    return str(snapshot.choices.get(LAMBDA, ""))  # A stored workspace may hold it as a number.


def show() -> None:
    task, entry, result = st.columns([7, 6, 8], gap="medium")
    with task:
        _state_the_task()
    with entry:
        _ask()
    with result, widgets.problems_shown():
        _answer()


def _state_the_task() -> None:
    st.markdown(
        "**The network** has 3 inputs, 5 hidden neurons and 3 outputs, all sigmoid. Each row of a Theta is one neuron, "
        "bias first. X holds *m* = 5 examples, and their labels count from 0."
    )
    st.code(SET_UP, "python", wrap_lines=True)
    st.markdown(
        "**The cost** sums over the examples and the outputs *a*, where *y* is 1 for the label's output and 0 for the "
        "others. The penalty leaves out the biases."
    )
    st.latex(COST)


def _ask() -> None:
    workspace = widgets.workspace()
    text, binding = widgets.remembered(TEXT, "")
    hint = "Paste the 38 slopes as NumPy, Octave or MATLAB printed them."
    st.text_area("Your gradient", text, 190, limits.GRADIENT_TEXT.most, placeholder=hint, **binding)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        l2 = _lambda_text(workspace.snapshot)
        binding = widgets.bound(LAMBDA, l2, partial(workspace.choose, LAMBDA))
        st.text_input("The λ that you used", l2, placeholder="Optional", width=150, **binding)
        st.button("Check", type="primary")
    files.uploader("Or fill the box from a text file", "gradient", _take_file)
    widgets.messages()
    if earlier := workspace.snapshot.choices.get(REPLACED):
        st.button("Bring my earlier text back", on_click=widgets.attempt(_bring_back, earlier))


def _take_file(received: dict[str, Path]) -> None:
    workspace = widgets.workspace()
    for name, file in received.items():
        with reading(name):
            limits.GRADIENT_TEXT.check(file.stat().st_size)
            text = decode(file.read_bytes())
            if not text.strip():
                raise InputError("The file is empty.")
        earlier = workspace.snapshot.choices.get(TEXT, "")
        replaces = earlier.strip() and earlier != text
        _fill_box(text)
        workspace.choose(UPLOADED, _checksum(text))
        widgets.say(f"The box now holds {name}{', in place of your earlier text' if replaces else ''}.")


def _bring_back(earlier: str) -> None:
    workspace = widgets.workspace()
    if workspace.snapshot.choices.get(REPLACED) == earlier:  # A second click finds it gone.
        workspace.choose(REPLACED, None)
        _fill_box(earlier)


def _fill_box(text: str) -> None:
    """What was pasted there is kept. A file's text is not, as the visitor still has the file."""
    workspace = widgets.workspace()
    earlier = workspace.snapshot.choices.get(TEXT, "")
    is_from_file = _checksum(earlier) == workspace.snapshot.choices.get(UPLOADED)
    if earlier.strip() and earlier != text and not is_from_file:
        workspace.choose(REPLACED, earlier)
    workspace.choose(TEXT, text)


def _checksum(text: str) -> int:
    return zlib.crc32(" ".join(text.split()).encode())  # A browser changes the line ends.


def _answer() -> None:
    report = _report(widgets.snapshot())
    if report is None:
        st.markdown(
            "Run your own backprop on this network, and paste the gradient of *J*. Any usual order will do, and so "
            "will two columns with your numerical gradient beside it. The verdict will appear here."
        )
        return
    widgets.mount("my-verdict", panels.verdict(report))
    if not report.passed:
        with st.expander("The worst weights"):
            worst_weights.show(report, 5)
    widgets.chart("my-scatter", charts.scatter(report), 220)
