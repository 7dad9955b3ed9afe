"""A run's curves, as a plot."""

from collections.abc import Sequence

import numpy as np

from nncore.display.arithmetic import number
from nncore.display.plots import legend, line, linear_axis, log_axis, mark, plot, share_axis
from nncore.recipes.recipe import SETTINGS, Recipe
from nncore.training.progress import Point

MOST_POINTS = 400
LABELLED_CHANGES = 4  # The latest; each has a row of its own, so that no label lies on another.
CLEAR_FALL = 0.04  # If the accuracy on new examples has fallen this far, its peak is marked.


def plot_curves(history: Sequence[Point], recipe: Recipe, measure: str) -> str:
    """`measure` is "cost" or "accuracy"."""
    thinned = [*history[: -1 : len(history) // MOST_POINTS + 1], *history[-1:]]
    epochs = np.array([point.epoch for point in thinned])
    validated = not history or history[-1].validation_cost is not None
    names = {"train": "Training", "validation": "New (validation)"} if validated else {"train": "Training"}
    values = {part: np.array([getattr(point, f"{part}_{measure}") for point in thinned], float) for part in names}
    both = np.concatenate(list(values.values()))
    x = linear_axis(epochs.max(initial=0) or recipe.epochs, recipe.epochs)
    y = log_axis(both) if measure == "cost" else share_axis(both if len(both) else np.zeros(1))
    shapes = "".join(
        line(x.place(epochs), y.place(np.nan_to_num(each, nan=y.high)), part) for part, each in values.items()
    )

    last_step = history[-1].step if history else 0
    made = [change for change in recipe.effective_changes() if change.step <= last_step]
    marks = []
    for row, (step, name, value) in enumerate(made if history else (), start=min(LABELLED_CHANGES - len(made), 0)):
        place = float(x.place(step * history[-1].epoch / max(last_step, 1)))
        marks.append(mark(place, f"{SETTINGS[name].label} {value:g}", row) if row >= 0 else mark(place, ""))
    on_new = values.get("validation", np.empty(0))
    if measure == "accuracy" and len(on_new) and on_new.max() - on_new[-1] > CLEAR_FALL:
        peak = max(history, key=lambda point: point.validation_accuracy or 0)
        marks.append(mark(float(x.place(peak.epoch)), f"peak {peak.validation_accuracy:.1%}", LABELLED_CHANGES))
    in_words = number if measure == "cost" else "{:.1%}".format
    latest = {part: f" {in_words(each[-1])}" if len(each) else "" for part, each in values.items()}
    if measure == "accuracy" and not validated:  # Alone, this figure would be taken for a score.
        latest["train"] = " only, which is no score"
    key = legend((part, name + latest[part]) for part, name in names.items())
    description = f"The {measure} at {len(history)} points of the training"
    x_title = "iterations" if recipe.uses_scipy else "epochs (passes through the data)"
    return key + plot(x, y, shapes, description, x_title, "".join(marks))
