"""There and back: one update on the visitor's own drawing, a stage at a time. Every number is the engine's."""

import math
import operator
from collections.abc import Callable
from html import escape
from typing import NamedTuple

import numpy as np

from nncore.data.targets import classes_with_outputs, per_class
from nncore.display import markup, pictures
from nncore.display.arithmetic import DIGITS, MOST_DIGITS, added, bracketed, number, worked
from nncore.engine import backprop
from nncore.engine.heads import error, softmax_delta
from nncore.models.update import Update
from nncore.ui.live import gallery
from nncore.ui.live.inspector import sum_in_words
from nncore.ui.live.messages import NUDGES, Stage
from nncore.ui.live.picture import neuron_name
from nncore.ui.live.scene import Scene

TITLES = {
    Stage.FORWARD: "Forward",
    Stage.ERROR: "Errors",
    Stage.BACK: "Back",
    Stage.GRADIENT: "Gradient",
    Stage.NUDGE: "Check",
    Stage.UPDATE: "Update",
    Stage.ANSWER: "New answer",
}
NOTHING_TO_LEARN = 0.01  # A cost below this.


class Page(NamedTuple):
    words: str
    lines: list[str]  # Worked sums.
    extra: str = ""


class Walk:
    """Tells the update for one neuron, and for the weight of that neuron whose input is largest."""

    def __init__(self, scene: Scene, update: Update) -> None:
        assert scene.neuron is not None and scene.view.walk_label is not None
        self.scene, self.update, self.label = scene, update, scene.view.walk_label
        self.layer, self.unit = scene.neuron
        self.classes = [escape(name) for name in scene.model.classes]
        self.outputs = [
            self.classes[each] for each in classes_with_outputs(len(self.classes), update.before.architecture.head)
        ]
        self.inputs = update.activities[self.layer].inputs[0]
        self.source = int(np.abs(self.inputs).argmax())
        self.delta = float(update.deltas[self.layer][self.unit])
        self.slope = float(
            update.before.architecture.split(update.gradient)[self.layer].weights[self.unit, self.source]
        )
        self.weight = float(update.before.layers[self.layer].weights[self.unit, self.source])
        self.name = (
            neuron_name(self.layer, self.unit) if scene.model.recipe.hidden else f"Output {self.outputs[self.unit]}"
        )

    @property
    def source_name(self) -> str:
        transform = self.scene.model.transform
        if self.layer:
            return f"neuron {self.source + 1} of the layer before"
        if transform.kind == "table":
            return escape(transform.names[self.source])
        row, column = divmod(self.source % (transform.shape[-2] * transform.shape[-1]), transform.shape[-1])
        return f"the pixel in row {row + 1}, column {column + 1}"

    def forward(self) -> Page:
        update, (weights, biases) = self.update, self.update.before.layers[self.layer]
        total = sum_in_words(self.inputs, weights[self.unit], float(biases[self.unit]) if len(biases) else None)
        a = update.activities[self.layer].a[0, self.unit]
        words = (
            "Each neuron multiplies its inputs by its weights, adds them up with its bias, and fires. "
            f"Output {self.classes[self.label]} should be 1 and the others 0; "
            "the <b>cost</b> says how far off they are."
        )
        if update.cost < NOTHING_TO_LEARN:
            words += " It is almost perfect here already: call it something else to see larger numbers."
        own = per_class(update.activities[-1].a)[0, self.label]
        return Page(
            words,
            [
                f"{self.name}: {total}, so it fires at {number(a)}",
                f"Output {self.classes[self.label]} is {number(own)}, and the cost is {number(update.cost)}",
            ],
        )

    def errors(self) -> Page:
        update, lines = self.update, []
        a, y, deltas = update.activities[-1].a[0], update.batch.y[0], update.deltas[-1]
        plain = update.before.architecture.head.delta in (error, softmax_delta)
        for unit in np.argsort(-np.abs(deltas))[:3].tolist():
            if plain or a[unit] == y[unit]:
                output, _, result = worked(operator.sub, a[unit], y[unit], result=deltas[unit])
                sums = f"{output} − {y[unit]:g} = {result}"
            else:
                steepness = deltas[unit] / (a[unit] - y[unit])
                output, _, slope, result = worked(
                    lambda a, y, s: (a - y) * s, a[unit], y[unit], steepness, result=deltas[unit]
                )
                sums = f"({output} − {y[unit]:g}) × steepness {slope} = {result}"
            lines.append(f"Output {self.outputs[unit]}: δ = {sums}")
        words = (
            "An output's <b>error</b> is what it said, less what it should have said. That is its <b>delta</b>, δ: "
            "how fast the cost would rise if its sum rose. These are the largest."
        )
        return Page(words, lines)

    def back(self) -> Page:
        update = self.update
        if not self.scene.model.recipe.hidden:
            return Page("This network has no hidden neurons, so the errors have no further to go.", [])
        above, outgoing = update.deltas[self.layer + 1], update.before.layers[self.layer + 1].weights[:, self.unit]
        terms = above * outgoing
        main = int(np.abs(terms).argmax())
        is_last = self.layer + 2 == len(update.deltas)
        source = f"output {self.outputs[main]}" if is_last else f"neuron {main + 1} of the next layer"
        activity = update.activities[self.layer]
        steepness = float(update.before.architecture.activation.slope(activity.z, activity.a)[0, self.unit])
        for digits in range(DIGITS, MOST_DIGITS):  # Each line starts from what the one before it printed.
            first, rest, blame = added([terms[main], terms.sum() - terms[main]], digits)
            _, slope, result = worked(operator.mul, blame, steepness, result=self.delta)
            if result == number(self.delta):
                break
        delta, weight, product = worked(operator.mul, above[main], outgoing[main], result=first)
        words = (
            "The deltas <b>flow back</b> through the same weights. A hidden neuron adds up what reaches it, and "
            "multiplies by how steep its own curve is there: on a flat part, it gets no blame. "
            "Click another to follow it."
        )
        lines = [
            f"From {source}: δ {bracketed(delta)} × weight {bracketed(weight)} = {product}",
            f"With the others: {first} + {bracketed(rest)} = {blame}",
            f"{self.name}: δ = {blame} × steepness {bracketed(slope)} = {result}",
        ]
        return Page(words, lines)

    def gradient(self) -> Page:
        delta, given, slope = worked(operator.mul, self.delta, self.inputs[self.source], result=self.slope)
        transform, extra = self.scene.model.transform, ""
        words = (
            "Each weight's <b>slope</b> is its neuron's δ times its own input. "
            "All the slopes together are the <b>gradient</b>."
        )
        if self.layer == 0 and transform.kind != "table":
            words += f" So each neuron's gradient is a copy of the {self.scene.noun}, strong or faint, plus or minus."
            picture = pictures.tiles(self.delta * self.inputs[None], transform.shape, gap=0)[0]
            figures = [
                markup.figure(
                    markup.image(pictures.example(self.inputs, transform), "What it is given"), self.scene.noun
                ),
                "<b>× δ =</b>",
                markup.figure(markup.image(picture, "The neuron's gradient"), "gradient"),
            ]
            extra = markup.row(figures, "product")
        return Page(
            words,
            [
                f"{self.name}, the weight from {self.source_name}:",
                f"slope = δ {bracketed(delta)} × input {bracketed(given)} = {slope}",
            ],
            extra,
        )

    def nudge(self) -> Page:
        size = NUDGES[self.scene.view.walk_nudge]
        up, down = (self.update.nudged_cost(self.layer, self.unit, self.source, nudge) for nudge in (size, -size))

        def slope_between(up: float, down: float) -> float:
            return (up - down) / (2 * size)

        higher, lower, slope = worked(slope_between, up, down, result=slope_between(up, down))
        words = (
            "Is that slope right? <b>Nudge</b> that one weight up and down by hand, "
            "run the network again, and see what the cost does. A small nudge comes closer than a large one."
        )
        lines = [
            f"The cost is {higher} with the weight up by {size:g}, and {lower} with it down",
            f"By nudging: ({higher} − {lower}) ÷ {2 * size:g} = <b>{slope}</b>",
            f"By backpropagation: <b>{number(self.slope)}</b>",
        ]
        sizes = (
            markup.button(
                f"{each:g}",
                "nudge",
                index,
                aria_pressed=str(each == size).lower(),
                aria_label=f"Nudge by {each:g}",
                class_="chip",
            )
            for index, each in enumerate(NUDGES)
        )
        return Page(words, lines, markup.row([markup.text("Nudge by", "quiet"), markup.row(sizes, "chips")], "stack"))

    def step(self) -> Page:
        rate, new = self.update.rate, float(self.update.after.layers[self.layer].weights[self.unit, self.source])
        old, change, result = added([self.weight, new - self.weight], self._digits_to_show(new))
        slope, change = worked(lambda slope: -rate * slope, self.slope, result=change)
        words = (
            f"Every one of the {len(self.update.gradient):,} weights takes a small <b>step against its slope</b>. "
            f"The learning rate says how far; here we use {rate:g}, so that one step shows."
        )
        return Page(
            words,
            [
                f"The step: −{rate:g} × slope {bracketed(slope)} = {change}",
                f"The new weight: {old} + {bracketed(change)} = {result}",
            ],
        )

    def _digits_to_show(self, new: float) -> int:
        """Enough digits of the new weight for a small step to show in it."""
        times_larger = abs(new) / abs(new - self.weight) if new and new != self.weight else 1
        return DIGITS + min(max(math.ceil(math.log10(times_larger)), 0), 8)

    def answer(self) -> Page:
        update = self.update
        before, after = per_class(update.activities[-1].a)[0], per_class(update.after.outputs(update.batch.x))[0]
        words = (
            f"The same {self.scene.noun} goes forward again, through the new weights. "
            f"<b>Training is this, thousands of times</b>, on many {self.scene.noun}s. "
            "This update was made on a copy, so the network itself is unchanged."
        )
        lines = [
            f"Output {self.classes[self.label]}: from {number(before[self.label])} to {number(after[self.label])}",
            f"The cost: from {number(update.cost)} to {number(backprop.cost(update.after, update.batch))}",
            f"The highest output: {self.classes[before.argmax()]} before, <b>{self.classes[after.argmax()]}</b> now",
        ]
        return Page(words, lines)


_PAGES: dict[Stage, Callable[[Walk], Page]] = {
    Stage.FORWARD: Walk.forward,
    Stage.ERROR: Walk.errors,
    Stage.BACK: Walk.back,
    Stage.GRADIENT: Walk.gradient,
    Stage.NUDGE: Walk.nudge,
    Stage.UPDATE: Walk.step,
    Stage.ANSWER: Walk.answer,
}


def walk(scene: Scene) -> str:
    if scene.reading.label is None or not scene.model.classes:
        return "<h2>There and back</h2><p>Draw something first.</p>"
    chips = markup.row([gallery.class_chips(scene, "walk-label", scene.view.walk_label, "It is {}")], "chips")
    if scene.update is None or scene.stage is None:
        words = f"Follow one step of learning, from this {scene.noun} to the answer and back. First, say what it is:"
        hint = "The network learns from its errors, so one that it gets wrong, or a wrong label, shows the most."
        return f'<h2>There and back</h2><p>{words}</p>{chips}<p class="quiet">{hint}</p>'
    if not (np.isfinite(scene.update.gradient).all() and math.isfinite(scene.update.cost)):
        return "<h2>There and back</h2><p>This network's numbers have overflowed, so there is nothing to follow.</p>"
    stage, page = scene.stage, _PAGES[scene.stage](Walk(scene, scene.update))
    stages = (
        f'<button class="chip" data-action="stage" data-value="{each:d}" aria-pressed="{str(each == stage).lower()}" '
        f'aria-label="{each + 1} {title}">{each + 1}<span> {title}</span></button>'
        for each, title in TITLES.items()
    )
    onward = markup.button(
        "Next", "stage", min(stage + 1, Stage.ANSWER), disabled=stage == Stage.ANSWER, class_="primary small repeats"
    )
    label = markup.row([markup.text("It is", "quiet"), chips], "row label")
    lines = markup.row((f"<p>{line}</p>" for line in page.lines), "sums")
    body = markup.row([f"<p>{page.words}</p>", lines, f"<div>{page.extra}</div>"], "stage-body")
    return markup.row(["<h2>There and back</h2>", markup.row(stages, "chips"), onward, label]) + body
