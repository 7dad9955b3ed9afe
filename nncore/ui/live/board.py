"""The parts that follow a network as it learns: its curves, its gradient check and its weights."""

import math
from html import escape

from nncore.display import markup, pictures
from nncore.gradients.histogram import histogram
from nncore.gradients.mistakes import MISTAKES
from nncore.gradients.report import GradientReport
from nncore.training.curves import plot_curves
from nncore.ui.components import panels
from nncore.ui.live import plane
from nncore.ui.live.scene import Scene

_TITLES = {
    "cost": "How wrong it is <small>(cost)</small>",
    "accuracy": "How often it is right <small>(accuracy)</small>",
}


def _heading(html: str) -> str:
    return f"<h2>{html}</h2>"


def _in_place_of_a_chart(words: str) -> str:
    return f'<div class="empty">{markup.text(words)}</div>'


def curves(scene: Scene, measure: str) -> str:
    shown, heading = scene.shown, _heading(_TITLES[measure])
    if measure == "accuracy" and not shown.model.classes:
        return heading + _in_place_of_a_chart("This network predicts a number, so it has only a cost.")
    if shown.key and not shown.run and not shown.history:
        return heading + _in_place_of_a_chart(f"{shown.name} was not trained here, so it has no curves.")
    return heading + plot_curves(shown.history, shown.model.recipe, measure)


def verdict_in_plain_words(report: GradientReport) -> str:
    skipped = f" {report.skipped:,} more sit on a kink, where there is no slope." if report.skipped else ""
    if report.passed:
        digits = math.floor(-math.log10(max(report.relative_difference, 1e-15)))
        closeness = f", to {digits} significant figures" if digits > 3 else ""
        words = f"It agrees with nudging each of the {report.checked:,} weights{closeness}.{skipped}"
        return f"{markup.text('✓ Yes.', 'good')} {words}"
    cause = f" {escape(MISTAKES[report.diagnosis].description)}" if report.diagnosis else ""
    count = f"{report.wrong.sum():,} of the {report.checked:,} weights"
    return f"{markup.text('✗ No.', 'bad')} It disagrees with nudging for {count}.{cause}"


def check(scene: Scene) -> str:
    heading, verdict = _heading("Is backpropagation right? <small>(gradient check)</small>"), scene.verdict
    assert verdict is not None
    if verdict.report is None:
        ask = markup.button("Check now", "check") if verdict.can_ask else ""
        return f'{heading}<div class="empty">{markup.text(verdict.words)}{ask}</div>'
    words = (
        f'<p class="verdict">{verdict_in_plain_words(verdict.report)} {markup.text(f"({verdict.words})", "quiet")}</p>'
    )
    return heading + words + histogram(verdict.report)


def tiles(scene: Scene) -> str:
    model = scene.model
    if model.transform.is_plane:
        units = range(pictures.tile_count(model.network.architecture.sizes[1], (plane.MAP_SIDE,) * 2))
        words = "Where the first layer's neurons fire" if model.recipe.hidden else "Where its output fires"
        heading = f"{words} <small>({escape(scene.shown.name)})</small>"
        return panels.sheet(heading, plane.neuron_maps(scene, 0, units), words, f"fires − {markup.ramp()} +")
    return panels.weights(scene.shown.name, scene.model)
