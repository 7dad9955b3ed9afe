"""Actions that only change what a tab looks at. None of them touches the stored network."""

from collections.abc import Callable
from typing import get_args

import msgspec

from nncore import limits
from nncore.errors import InputError
from nncore.models.model import Model
from nncore.ui.live.example_map import ARROWS, next_mark
from nncore.ui.live.messages import LARGEST_DIAL, NUDGES, Action, Example, Neuron, Panel, Stage, View
from nncore.ui.live.outcome import Outcome, viewing
from nncore.ui.live.samples import table_row
from nncore.ui.live.scene import Scene


def fits(view: View, model: Model) -> bool:
    """Whether a view that a browser brings back can be about this network."""
    hidden, classes = model.recipe.hidden, len(model.classes)
    sizes = (*hidden, classes or 1)
    neurons = [*view.silenced, *([view.neuron] if view.neuron else [])]
    return (
        all(0 <= layer < len(sizes) and 0 <= unit < sizes[layer] for layer, unit in neurons)
        and all(layer < len(hidden) for layer, _ in view.silenced)
        and all(index is None or 0 <= index < classes for index in (view.why, view.walk_label, view.adding))
        and (view.row is None or len(view.row) == model.transform.features)
        and 0 <= view.walk_nudge < len(NUDGES)
    )


def _neuron_in(action: Action) -> Neuron:
    layer, unit = action.value.split(",")
    return int(layer), int(unit)


def _index_in(action: Action) -> int | None:
    return int(action.value) if action.value else None


def panel(scene: Scene, action: Action) -> Outcome:
    """Opens it or, if it is open, closes it."""
    if action.value not in get_args(Panel) or scene.view.panel == action.value:
        opener = '[data-action="why"]' if scene.view.panel == "why" else f'[data-value="{scene.view.panel}"]'
        return viewing(scene, panel="")._replace(focus=opener)
    outcome = viewing(scene, panel=action.value)
    if action.value == "walk":  # It follows the whole network, and one that holds still.
        outcome = viewing(scene, panel="walk", silenced=(), walk_label=None, stage=Stage.FORWARD, neuron=None)
        if scene.shown.run:
            scene.workspace.pause(scene.shown.run.number)
    return outcome._replace(focus=".drawer > *")


def open_neuron(scene: Scene, action: Action) -> Outcome:
    """Opens it or, if it is open, closes it."""
    neuron = _neuron_in(action)
    if neuron == scene.view.neuron:
        return viewing(scene, neuron=None)._replace(focus=f'.neurons [data-value="{neuron[0]},{neuron[1]}"]')
    is_output = neuron[0] == len(scene.model.recipe.hidden)
    outcome = viewing(scene, neuron=neuron, why=neuron[1] if is_output and scene.model.classes else scene.view.why)
    # On a phone that also scrolls it into view. An open drawer follows the choice too, and is then what matters.
    return outcome if scene.view.panel in ("why", "walk") else outcome._replace(focus=".inspector")


def silence(scene: Scene, action: Action) -> Outcome:
    """Silences a neuron, or lets it speak again; without a value, lets them all."""
    if not action.value:
        return viewing(scene, silenced=())
    neurons = set(scene.view.silenced) ^ {_neuron_in(action)}
    return viewing(scene, silenced=tuple(sorted(neurons)), panel="" if scene.view.panel == "walk" else scene.view.panel)


def why(scene: Scene, action: Action) -> Outcome:
    outcome = viewing(scene, panel="why", why=_index_in(action))
    return outcome if scene.view.panel == "why" else outcome._replace(focus=".drawer > *")


def read_example(scene: Scene, action: Action) -> Outcome:
    """The example lies over the pad until the next stroke, or Clear."""
    example = msgspec.convert(action.value.split(","), Example, strict=False)
    return viewing(scene, example=example, row=None, walk_label=None)._replace(reveal=".pad")


def map_key(scene: Scene, action: Action) -> Outcome:
    if action.value in ARROWS:
        return viewing(scene, peek=next_mark(scene, action.value))
    if scene.view.peek is None:
        return Outcome()
    return viewing(scene, example=("validation", scene.view.peek), row=None, walk_label=None)


def type_input(scene: Scene, action: Action) -> Outcome:
    transform, place = scene.model.transform, int(action.field)
    if transform.kind != "table" or place >= len(transform.sources):  # Another tab has just changed the network.
        return Outcome()
    row, name = list(scene.view.row or table_row(scene.values[0], transform)), transform.sources[place]
    if words := transform.words.get(name):
        for word, index in words.items():
            row[index] = float(word == action.value) if action.value in words else transform.mean[index]
    else:
        index = transform.names.index(name)
        try:
            row[index] = float(action.value.replace("−", "-"))
            if not abs(row[index] - transform.mean[index]) < limits.FARTHEST * transform.scale[index]:
                raise ValueError
        except ValueError:
            raise InputError(f"{name} must be an ordinary number, not {action.value[:40]!r}.") from None
    return viewing(scene, row=tuple(row), example=None, walk_label=None)


def turn_dial(scene: Scene, action: Action) -> Outcome:
    dials = list(scene.view.dials)
    dials[int(action.field)] = min(max(float(action.value), -LARGEST_DIAL), LARGEST_DIAL)
    return viewing(scene, dials=tuple(dials))


LOOKING: dict[str, Callable[[Scene, Action], Outcome]] = {
    "panel": panel,
    "neuron": open_neuron,
    "silence": silence,
    "sheet": lambda scene, action: viewing(scene, sheet=scene.view.sheet + 1),
    "why": why,
    "example": read_example,
    "input": type_input,
    "dial": turn_dial,
    "adding": lambda scene, action: viewing(scene, adding=_index_in(action)),
    "peek": lambda scene, action: viewing(scene, peek=int(action.value.partition(",")[2])),
    "map-key": map_key,
    "browse": lambda scene, action: viewing(scene, browse_class=_index_in(action), browse_page=0),
    "browse-page": lambda scene, action: viewing(scene, browse_page=scene.view.browse_page + int(action.value)),
    "walk-label": lambda scene, action: viewing(scene, walk_label=_index_in(action)),
    "stage": lambda scene, action: viewing(scene, stage=Stage(int(action.value))),
    "nudge": lambda scene, action: viewing(scene, walk_nudge=int(action.value)),
}
