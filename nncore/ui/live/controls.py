"""The buttons that train, and the lines that say what is going on."""

from html import escape

import numpy as np

from nncore.display import markup
from nncore.display.arithmetic import number
from nncore.lab.items import READY_MADE_KEYS, RunItem
from nncore.lab.pacing import Pace
from nncore.lab.snapshot import MAIN, Snapshot
from nncore.lab.tasks import data_cache
from nncore.lab.taught import taught_network
from nncore.models.model import Model
from nncore.models.scoring import score
from nncore.recipes.recipe import ADJUSTABLE
from nncore.training.advice import REMARKS
from nncore.training.progress import Point
from nncore.training.states import State
from nncore.ui.components.wording import run_names, settings_in_words
from nncore.ui.live import settings
from nncore.ui.live.samples import Samples
from nncore.ui.live.scene import Scene
from nncore.ui.web.transfers import WORKSPACE_ADDRESS

PACES = {Pace.BY_HAND: "Step by step", Pace.SLOW: "Slow", Pace.NORMAL: "Normal", Pace.FASTEST: "Fastest"}
ROUGH_BELOW = 50  # Validation examples. With fewer, one mistake moves the score by more than two points.
RECENT_RUNS = 12  # In the list of networks. The Runs page has them all.


def run_buttons(scene: Scene) -> str:
    run = scene.steered
    run_number, can_go_on = run and run.number, bool(run and run.can_go_on)
    which = f" run {run_number}" if can_go_on and scene.shown.run is not run else ""
    if can_go_on and run and run.state != State.RUNNING:
        toggle = markup.button(f"Continue{which}", "continue", run_number, class_="toggle")
    else:
        toggle = markup.button(f"Pause{which}", "pause", run_number, disabled=not can_go_on, class_="toggle")
    start = "weights of zero" if scene.recipe.initialisation == "zero" else "random weights"
    train = markup.button("Train from scratch", "train", class_="primary", title=f"Starts a new run from {start}.")
    step = markup.button(
        "One step", "step", run_number, disabled=not can_go_on, class_="repeats", title="Updates the weights once."
    )
    return train + toggle + step


def panel_button(scene: Scene, words: str, panel: str, **more: object) -> str:
    return markup.button(words, "panel", panel, aria_expanded=str(scene.view.panel == panel).lower(), **more)


def quick_settings(scene: Scene) -> str:
    pace = markup.select(
        {pace.value: words for pace, words in PACES.items()}, scene.snapshot.pace, "pace", aria_label="Speed"
    )
    fields = [f'<div class="field">{markup.text("Speed")}{pace}</div>']
    fields += [settings.field(scene, name) for name in settings.QUICK]
    return "".join([*fields, panel_button(scene, "More", "more"), panel_button(scene, "Share", "share")])


def network_names(snapshot: Snapshot, most_runs: int) -> dict[str, str]:
    """By their keys. Of the runs, the latest, and the one on the pad."""
    options = {str(key): f"Ready-made {name}" for name, key in READY_MADE_KEYS.items()}
    options |= {str(network.key): network.name for network in snapshot.networks.values()}
    names, on_the_pad = run_names(snapshot.runs), snapshot.on_the_pad.run
    for place, run in enumerate(reversed(list(snapshot.runs.values()))):
        if place < most_runs or run is on_the_pad:
            options[str(run.key)] = names[run.number]
    return options


def network_choice(scene: Scene) -> str:
    options = network_names(scene.snapshot, RECENT_RUNS)
    chosen = str(scene.shown.key or "")
    if not chosen:
        options = {"": scene.shown.name} | options
    return markup.labelled("Network", markup.select(options, chosen, "show", aria_label="Network"))


def score_in_words(point: Point) -> str:
    if point.validation_cost is None:
        return "too few drawings to validate, so no score"
    if point.validation_accuracy is None:
        return f"cost {number(point.validation_cost)} on new examples"
    return f"{point.validation_accuracy:.1%} right on new examples"


def _progress(run: RunItem) -> str:
    if not run.history:
        return f"<b>{run.title}</b> is starting…" if run.state == State.RUNNING else f"<b>{run.title} {run.state}</b>"
    point = run.kept
    where = f"epoch {point.epoch:.1f} of {run.recipe.epochs}, step {point.step:,}"
    if run.recipe.uses_scipy:
        where = f"step {point.step:,} of at most {run.recipe.epochs:,}"
    if point.step < run.history[-1].step:
        where = f"kept the weights of {where}"
    return f"<b>{run.title} {run.state}</b> · {where} · {score_in_words(point)}"


def _roughness(scene: Scene) -> str:
    """A score on a handful of the visitor's symbols must not pass for one on thousands of digits."""
    if not scene.model.transform.reads_whole or not scene.samples:
        return ""
    count = len(scene.samples.validation)
    return f" (only {count} of them, so that is rough)" if 0 < count < ROUGH_BELOW else ""


def _other_settings(scene: Scene, run: RunItem) -> str:
    """Says so if the settings in view are not those of the run in view."""
    now = run.recipe.but({name: run.recipe.value_at(name, run.kept_step) for name in ADJUSTABLE})
    differing = [name for name in now.differences(scene.recipe) if name != "changes" and not now.ignores(name)]
    # A change that has just been made takes a moment to reach the run.
    pending = {change.setting for change in run.recipe.changes if change.value == scene.recipe[change.setting]}
    differing = [name for name in differing if name not in pending or run.state.has_ended]
    if not differing:
        return ""
    has = "had" if run.state.has_ended else "has"
    return f"{run.title} {has} {settings_in_words(now, differing)}. Train again to use the new settings."


@data_cache(16)
def _validation_score(model: Model, samples: Samples) -> str:
    with np.errstate(all="ignore"):
        cost, accuracy = score(model.network, samples.validation, bool(model.classes))
    return f"cost {number(cost)}" if accuracy is None else f"{accuracy:.1%} right"


def _silence(scene: Scene) -> str:
    count = len(scene.view.silenced)
    words = f"<b>{count} {'neuron is' if count == 1 else 'neurons are'} silenced</b>"
    if scene.samples and len(scene.samples.validation):
        now, whole = (_validation_score(model, scene.samples) for model in (scene.model, scene.shown.model))
        words += f": {now} on new examples, and {whole} before"
    undo = markup.button("Let them all speak", "silence", "", class_="small")
    return f"{words}. The stored network is untouched. {undo}"


def status(scene: Scene) -> str:
    if scene.view.silenced:
        return _silence(scene)
    run, name = scene.shown.run, escape(scene.shown.name)
    if run is None:
        if scene.station != MAIN:
            return markup.text("Untrained: its weights are where they start.", "quiet")
        if scene.shown.key is None:
            return f"<b>{name}</b>. It knows nothing yet: <b>press Train from scratch to watch it learn.</b>"
        if taught_network(scene.snapshot, scene.shown):
            return f"<b>{name}</b> is a copy that has also learnt your drawings. The original is unchanged."
        history = scene.shown.history
        result = f" · {score_in_words(history[-1])}" if history else ""
        return f"<b>{name}</b>{result}. It has already learnt: <b>train your own to watch that happen.</b>"
    remarks = [REMARKS[run.symptom] if run.symptom else "", _other_settings(scene, run)]
    if run.state == State.FAILED:
        remarks[0] = "The process that trained it kept ending, perhaps for lack of memory."
    warnings = "".join(f" {markup.text(remark, 'warn')}" for remark in remarks if remark)
    return _progress(run) + (_roughness(scene) if run.history else "") + warnings


def _dismiss(action: str) -> str:
    return markup.button("×", action, aria_label="Dismiss", class_="close")


def message(scene: Scene) -> str:
    """A refusal, or else what a preset or a link has loaded."""
    if scene.message and scene.message.problem:
        return markup.notice(scene.message.words, problem=True, extra=_dismiss("understood"))
    if scene.station == MAIN and (loaded := scene.snapshot.choices.get("loaded")):
        return markup.notice(str(loaded), extra=_dismiss("dismiss"))
    return ""


def banner(scene: Scene) -> str:
    """What must be known on every page."""
    keeper = scene.workspace.keeper
    if keeper.save_problem:
        words = f"Your latest work could not be saved: {keeper.save_problem}. It is safe while Digit Lab keeps running."
        link = f'<a class="button" download href="{WORKSPACE_ADDRESS}">Download your work</a>'
        return markup.notice(words, problem=True, extra=link)
    if keeper.load_problems:
        return markup.notice(" ".join(keeper.load_problems), problem=True, extra=_dismiss("noted"))
    return ""
