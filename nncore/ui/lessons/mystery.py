"""A mistake is planted unseen, and the visitor names it from the evidence. Only the workspace knows which it is."""

import secrets
from html import escape
from typing import NamedTuple

import numpy as np
import streamlit as st

from nncore.engine.backprop import gradient_of
from nncore.engine.gradcheck import numerical_gradient
from nncore.gradients.mistakes import MISTAKES
from nncore.gradients.report import GradientReport
from nncore.gradients.student import course_problem
from nncore.ui.charts import gradients as charts
from nncore.ui.components import widgets

CHOICE = "mystery"
LAMBDA = 3
ALIKE = 0.25  # Factors that differ by less than this share of the largest are worth stating.

# The mistakes on offer, and what gives each away.
CLUES = {
    "missing-slope": "The output layer is right, so the fault is on the way back. The hidden biases' slopes are all "
    "about 4 times too large, and the sigmoid's slope, which should have shrunk them, is about ¼ here.",
    "reshape": "The output layer is right, so the fault is on the way back. The hidden biases' slopes are off by no "
    "common factor, because each neuron collected its deltas through the wrong weights.",
    "missing-mean": "Every slope is 5 times too large, and there are 5 examples.",
    "wrong-sign": "Every slope has the right size and the wrong sign, so the dots lie on the other diagonal.",
    "penalised-bias": "Only the biases are wrong, and at λ = 0 they are right. So the penalty reaches them.",
    "missing-penalty": "Only the weights are wrong, and at λ = 0 they are right. So their share of the penalty is "
    "missing. Biases have no share to miss.",
}


class Mystery(NamedTuple):
    number: int
    bug: str
    guess: str | None = None


def _current() -> Mystery:
    match widgets.snapshot().choices.get(CHOICE):
        case [int(number), str(bug), str() | None as guess] if bug in CLUES and guess in (None, *CLUES):
            return Mystery(number, bug, guess)
    return _plant(1, list(CLUES))


def _plant(number: int, candidates: list[str]) -> Mystery:
    mystery = Mystery(number, secrets.choice(candidates))
    widgets.workspace().choose(CHOICE, list(mystery))
    return mystery


def _guess(number: int, guess: str) -> None:
    """The first guess stands, and one from a tab that shows an older mystery is dropped."""
    mystery = _current()
    if mystery.number == number and mystery.guess is None:
        widgets.workspace().choose(CHOICE, list(mystery._replace(guess=guess)))


def _plant_another(number: int) -> None:
    mystery = _current()
    if mystery.number == number:
        _plant(number + 1, [bug for bug in CLUES if bug != mystery.bug])


def evidence(bug: str, l2: float) -> GradientReport:
    """It has no diagnosis."""
    problem = course_problem(l2)
    analytic = gradient_of(*problem, MISTAKES[bug].backward)
    return GradientReport(problem.network.architecture, analytic, numerical_gradient(*problem))


def findings(report: GradientReport) -> dict[str, str]:
    """For each group of parameters, how its slopes compare."""
    found = {}
    for name, places in charts.groups(report.architecture).items():
        ratios = report.analytic[places] / report.numerical[places]
        low, high = (f"{ratio:z.1f}".replace("-", "−") for ratio in (np.min(ratios), np.max(ratios)))
        if not report.wrong[places].any():
            found[name] = f"✓ All {len(places)} agree"
        elif low == high == "1.0":
            found[name] = "✗ Wrong, but only slightly"
        elif low == high == "0.0":
            found[name] = "✗ Wrong: all close to 0"
        elif np.ptp(ratios) > ALIKE * np.abs(ratios).max():
            found[name] = "✗ Wrong, by no common factor"
        else:
            found[name] = f"✗ Wrong: {low if low == high else f'{low} to {high}'} times the nudged slope"
    return found


def _show_evidence(bug: str) -> None:
    control, words = st.columns([1, 4], gap="medium", vertical_alignment="center")
    with control:
        l2 = widgets.slider("Penalty λ", "mystery:lambda", [0, 1, LAMBDA], LAMBDA)
    words.markdown(
        "A small sigmoid network is checked on 5 examples. Each dot is one of its slopes, and a right one lies on "
        "the dotted line."
    )
    report = evidence(bug, l2)
    places, cells = charts.groups(report.architecture), [*st.columns(2), *st.columns(2)]
    for number, (cell, (name, finding)) in enumerate(zip(cells, findings(report).items(), strict=True)):
        with cell, st.container(gap=None):
            st.html(f"<b>{name}</b> {escape(finding)}")
            widgets.chart(f"evidence-{number}", charts.group_scatter(report, places[name]), 175)


def _ask(mystery: Mystery) -> None:
    if mystery.guess is None:
        st.markdown(f"**Mystery {mystery.number}.** One of these mistakes has been planted in backprop. Which?")
        for bug in CLUES:
            guess = widgets.attempt(_guess, mystery.number, bug)
            st.button(MISTAKES[bug].title, f"guess:{bug}", on_click=guess, width="stretch")
        return
    outcome = "**✓ Yes.**" if mystery.guess == mystery.bug else f"You said: {MISTAKES[mystery.guess].title}."
    st.markdown(f"{outcome} **It was: {MISTAKES[mystery.bug].title}.**\n\n{CLUES[mystery.bug]}")
    st.button("Plant another", on_click=widgets.attempt(_plant_another, mystery.number), type="primary")


def show() -> None:
    mystery = _current()
    picture, beside = st.columns([7, 3], gap="medium")
    with picture, st.container(gap="xsmall"):
        _show_evidence(mystery.bug)
    with beside, st.container(key="question", gap="xsmall"):
        _ask(mystery)
