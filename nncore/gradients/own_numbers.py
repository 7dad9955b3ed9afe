"""Judges the 38 numbers that a student's backprop gives for the test network, and says what it assumed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nncore.arguments import checked
from nncore.engine import backprop
from nncore.engine.arrays import Array
from nncore.engine.gradcheck import numerical_gradient
from nncore.engine.network import Network
from nncore.gradients.assumptions import ORDERS, RECOGNISABLE, STATED_COST, Fit, fit
from nncore.gradients.check import Problem, diagnosed, mistakes_that_fit
from nncore.gradients.columns import Column, find_columns
from nncore.gradients.mistakes import titles
from nncore.gradients.report import GradientReport
from nncore.gradients.student import ARCHITECTURE, COUNT, checked_lambda, course_problem
from nncore.gradients.verdict import verdict

USUAL_NUDGES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6)


@dataclass(frozen=True, eq=False, repr=False)
class NumbersReport(GradientReport):
    """Printing it gives the verdict in words."""

    def __str__(self) -> str:
        return verdict(self)


@checked
def check_numbers(text: Any, l2: float | None = None) -> NumbersReport:
    """Checks a gradient of the test network, to the digits that it has. It is printed text, an array or a list of them.

    Its order and set-up are worked out from the numbers, and so is λ unless `l2` gives it.
    """
    l2 = None if l2 is None else checked_lambda(l2)
    readings, left_out = find_columns(text)
    fitted = [[(column, fit(column, l2)) for column in columns] for columns in readings]
    columns, fits = zip(*max(fitted, key=_scores), strict=True)
    # Of two columns one is the student's numerical gradient. The better one shows what both should be.
    best = max(fits, key=lambda found: found.score)
    assumed = best if l2 is None else best._replace(l2=l2)
    problem = course_problem(assumed.l2, assumed.set_up)
    reports = [_judged(column, own, assumed, problem) for column, own in zip(columns, fits, strict=True)]
    report = reports[0] if len(reports) == 1 else _of_two(reports, problem)
    notes = (
        *report.notes,
        *_about_lambda(report, given=l2 is not None),
        *left_out,
        _about_assumptions(assumed),
        _about_digits(report, problem),
    )
    return replace(report, notes=notes)


def _scores(reading: list[tuple[Column, Fit]]) -> list[float]:
    """A reading is as good as its better column. The other one breaks a tie."""
    return sorted((found.score for _, found in reading), reverse=True)


def _judged(column: Column, own: Fit, assumed: Fit, problem: Problem) -> NumbersReport:
    """`own` is how this column fits by itself."""
    places = assumed.layout.places
    values, slack = column.values[places], column.slack[places]
    report = NumbersReport(ARCHITECTURE, values, numerical_gradient(*problem), slack, l2=assumed.l2)
    report = diagnosed(problem, report)
    if report.passed or not own.cost:
        return report
    if own.layout is not assumed.layout or own.set_up != assumed.set_up:
        note = f"By itself it is a true gradient, if read as {_in_words(own)}. The two columns must be read alike."
        return replace(report, notes=(note,))
    if own.cost != STATED_COST:
        return replace(report, other_cost=f"{own.cost.words}, with λ = {own.l2:g}")
    if report.diagnosis:
        return replace(report, notes=(f"These numbers would be right for λ = {own.l2:g}.",))
    return replace(report, other_cost=f"the one with λ = {own.l2:g} in place of λ = {assumed.l2:g}")


def _of_two(reports: list[NumbersReport], problem: Problem) -> NumbersReport:
    """The report on the worse column. Where they are equal that is the second, which is backprop's in the course."""
    better, worse = sorted(reports, key=lambda each: (not each.passed, not each.other_cost, each.wrong.sum()))
    if worse.passed:
        return worse
    if better.passed and not worse.diagnosis and _is_rough_numerical(worse, problem):
        return replace(better, notes=("The other column is a numerical gradient, as exact as its nudge allows.",))
    if replace(worse, numerical=better.analytic, slack=worse.slack + better.slack).passed:
        if not (worse.diagnosis or worse.other_cost) and worse.analytic.any():
            return replace(worse, other_cost="your own, as your two columns agree. Compare its set-up with ours")
        return replace(worse, notes=("Your two columns agree, so your backprop fits your own cost.", *worse.notes))
    which = "first" if worse is reports[0] else "second"
    other = "right" if better.passed else f"right for {better.other_cost}" if better.other_cost else "wrong too"
    note = f"This is about the {which} of your two columns; the other is {other}."
    if worse is reports[0]:
        note += " If the first is your numerical gradient, look at your cost function, not at your backprop."
    if worse.other_cost:
        note += f" The {which} would be right for another cost: {worse.other_cost}."
    return replace(worse, other_cost=None, notes=(note, *worse.notes))


def _is_rough_numerical(report: GradientReport, problem: Problem) -> bool:
    """A large nudge, or one to one side only, leaves an error that is no fault of backprop."""

    def cost(nudge: Array) -> float:
        return backprop.cost(Network(ARCHITECTURE, problem.network.parameters + nudge), problem.batch, problem.decay)

    here = cost(np.zeros(COUNT))
    for epsilon in USUAL_NUDGES:
        one_sided = np.array([cost(nudge) - here for nudge in epsilon * np.eye(COUNT)]) / epsilon
        if any(replace(report, numerical=each).passed for each in (one_sided, numerical_gradient(*problem, epsilon))):
            return True
    return False


def _about_lambda(report: NumbersReport, given: bool) -> list[str]:
    if given or report.other_cost:
        return []
    if not report.passed:
        return [f"No λ was given, so it was taken to be {report.l2:g}."]
    return [
        "That λ was worked out from the numbers. If you used another, your penalty is wrong: give yours to learn how."
    ]


def _about_assumptions(assumed: Fit) -> str:
    if assumed.score <= RECOGNISABLE:
        return f"The numbers do not show their order or set-up, so they were read as {_in_words(assumed)}."
    return f"The numbers were read as {_in_words(assumed)}."


def _in_words(found: Fit) -> str:
    set_up = found.set_up
    start = "" if set_up.first == 1 else f" from sin({set_up.first})"
    labels = ", ".join(map(str, set_up.labels))
    return (
        f"{found.layout.words}, for sines filled {ORDERS[set_up.fill]}{start} and the labels {labels} (counted from 0)"
    )


def _about_digits(report: GradientReport, problem: Problem) -> str:
    words = f"Each was judged by its own digits, to within {np.max(report.slack):.1g} at worst."
    if report.passed and (hidden := mistakes_that_fit(problem, report)):
        return (
            f"{words} That is too rough to rule out every known mistake ({titles(hidden[:2])}), so print more digits."
        )
    return words
