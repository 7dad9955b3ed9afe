"""What the live page's controls do. Those here ask the workspace for a change; see also looking.py."""

import shutil
from collections.abc import Callable

import msgspec

from nncore.errors import InputError
from nncore.lab.items import Key
from nncore.lab.pacing import Pace
from nncore.lab.snapshot import MAIN
from nncore.lab.uploads import isolated, read_picture
from nncore.models.prediction import read_values
from nncore.recipes.presets import preset
from nncore.recipes.recipe import AddedPoint, setting_named
from nncore.ui.components.wording import ZERO_MEANS, with_article
from nncore.ui.live import plane
from nncore.ui.live.ink import Ink
from nncore.ui.live.looking import LOOKING
from nncore.ui.live.messages import Action
from nncore.ui.live.outcome import Outcome, viewing
from nncore.ui.live.samples import table_row
from nncore.ui.live.scene import Message, Scene
from nncore.ui.live.settings import stepped
from nncore.ui.live.symbols import SYMBOL_ACTIONS
from nncore.ui.live.wall import CLASS_ACTIONS
from nncore.ui.web.links import preset_note


def _train(scene: Scene, action: Action) -> None:
    by_hand = scene.station == MAIN and scene.snapshot.pace == Pace.BY_HAND
    scene.workspace.train(scene.recipe, scene.station, paused=by_hand)


def _train_lesson(scene: Scene, action: Action) -> None:
    if scene.recipe is not scene.snapshot.settings:
        _train(scene, action)


def _set(scene: Scene, action: Action) -> None:
    name, typed = setting_named(action.field).name, action.value.strip()
    scene.workspace.change_setting(name, 0 if name in ZERO_MEANS and typed.lower() in ("", ZERO_MEANS[name]) else typed)


def _step_setting(scene: Scene, action: Action) -> None:
    scene.workspace.change_setting(action.field, stepped(scene.recipe, action.field, up=action.value == "up"))


def _teach(scene: Scene, action: Action) -> Outcome:
    scene.workspace.teach(scene.ink.strokes, action.value)
    model, name = scene.workspace.snapshot.on_the_pad.model, with_article(action.value)
    [reading] = read_values(model, scene.ink.values(model.transform), [1])
    words = f"Learnt: that is {name}." if reading.label == action.value else f"It could not learn that this is {name}."
    return viewing(scene, silenced=())._replace(message=Message(words, about=model))


def _forget(scene: Scene, action: Action) -> Outcome:
    scene.workspace.forget()
    words = "It forgot the last drawing."
    return Outcome(message=Message(words, about=scene.workspace.snapshot.on_the_pad.model))


def _photo(scene: Scene, action: Action) -> Outcome:
    """Whether or not it can be read, the last answer goes."""
    name, token = msgspec.json.decode(action.value, type=tuple[str, str])
    file, blank = scene.workspace.keeper.store.received(token), viewing(scene, example=None, walk_label=None)
    try:
        return blank._replace(ink=Ink(photo=isolated(read_picture, file, name)), wipe=True)
    except InputError as error:
        return blank._replace(ink=Ink(), wipe=True, message=Message(str(error), problem=True))
    finally:
        shutil.rmtree(file.parent, ignore_errors=True)


def _click_plane(scene: Scene, action: Action) -> Outcome:
    """Asks about that place, or adds a point there. The keyboard gives no place, and so means the ring's."""
    transform = scene.model.transform
    if not transform.is_plane:  # Another tab has just changed the network.
        return Outcome()
    row = scene.view.row or table_row(scene.values[0], transform)
    if action.value:
        row = plane.row_at(scene, *map(float, action.value.split(",")))
    outcome = viewing(scene, row=row, example=None, walk_label=None)
    if scene.view.adding is None or not scene.can_add_points:
        return outcome
    scene.workspace.add_point(AddedPoint(row[0], row[1], scene.view.adding + 1))
    return outcome._replace(message=_settings_went_back(scene))


def _remove_point(scene: Scene, action: Action) -> Outcome:
    scene.workspace.remove_last_point()
    return Outcome(message=_settings_went_back(scene))


def _settings_went_back(scene: Scene) -> Message | None:
    """Points belong to the data in the picture, so changing them replaces settings that were for other data."""
    if scene.snapshot.settings.data == scene.model.recipe.data:
        return None
    return Message(
        f"The picture shows the data of {scene.shown.name}, so its settings are back. "
        "To add points to other data, train on that first.",
        problem=True,
    )


ACTIONS: dict[str, Callable[[Scene, Action], Outcome | None]] = {
    **SYMBOL_ACTIONS,
    "train": _train,
    "train-all": _train_lesson,
    "pause": lambda scene, action: scene.workspace.pause(int(action.value)),
    "continue": lambda scene, action: scene.workspace.resume(int(action.value), scene.station),
    "step": lambda scene, action: scene.workspace.resume(int(action.value), scene.station, one_step=True),
    "pace": lambda scene, action: scene.workspace.set_pace(Pace(action.value)),
    "show": lambda scene, action: scene.workspace.show(Key.parse(action.value)),
    "set": _set,
    "step-setting": _step_setting,
    "preset": lambda scene, action: scene.workspace.load_settings(preset(action.value), preset_note(action.value)),
    "dismiss": lambda scene, action: scene.workspace.choose("loaded", None),
    "understood": lambda scene, action: None,  # The tab drops its refusal.
    "noted": lambda scene, action: scene.workspace.keeper.load_problems.clear(),
    "check": lambda scene, action: Outcome(check=True),
    "teach": _teach,
    "forget": _forget,
    "photo": _photo,
    "plane": _click_plane,
    "remove-point": _remove_point,
    **LOOKING,
    **CLASS_ACTIONS,
}
