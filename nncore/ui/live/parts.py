"""Every part that a page can declare: how it is drawn, and what must change before it is drawn again."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from nncore.display import markup
from nncore.ui.components.share import share
from nncore.ui.live import (
    answer,
    board,
    by_hand,
    controls,
    example_map,
    gallery,
    inspector,
    picture,
    plane,
    settings,
    walk,
    wall,
    why,
)
from nncore.ui.live.scene import Scene
from nncore.ui.live.symbols import SYMBOL_PARTS


class Part(NamedTuple):
    draw: Callable[[Scene], str]
    depends: Callable[[Scene], object]
    has_inputs: bool = False


def _on_work(scene: Scene) -> object:
    """Anything in the workspace but a run's progress."""
    return scene.revision, scene.shown.key, scene.view.panel


def _on_network(scene: Scene) -> object:
    return scene.shown.name, scene.shown.model, len(scene.shown.history)


def _on_reading(scene: Scene) -> object:
    return scene.model, scene.ink, scene.example, scene.view, scene.message


def _on_plane(scene: Scene) -> object:
    return _on_reading(scene), scene.shown.name, scene.snapshot.settings.points


def _buttons_state(scene: Scene) -> object:
    run = scene.steered
    return run and (run.number, run.state, run.can_go_on), scene.shown.key


def _drawer(scene: Scene) -> str:
    panel = scene.view.panel
    if panel == "more":
        title, content = "More settings", settings.form(scene, settings.MORE)
    elif panel == "share":
        title, content = "Share", share(scene.address, scene.recipe, scene.shown.run)
    elif panel == "examples":
        title, content = "Training examples", gallery.examples(scene)
    elif panel == "why":
        title, content = "Why this answer", why.why(scene)
    elif panel == "walk":
        title, content = "There and back", walk.walk(scene)
    else:
        return ""
    close = markup.button("×", "panel", panel, aria_label="Close", class_="close", data_escape=True)
    return f'<section tabindex="-1" aria-label="{title}" class="{panel}">{close}{content}</section>'


def _on_recipes(scene: Scene) -> object:
    return _on_work(scene), scene.shown.run and scene.shown.run.recipe


def _drawer_state(scene: Scene) -> object:
    if scene.view.panel in ("why", "walk"):
        return _on_reading(scene)
    return _on_recipes(scene), scene.view.browse_class, scene.view.browse_page


def _on_picture(scene: Scene) -> object:
    """The tiles and the map follow the drawing only during the walk."""
    return scene.model, scene.view.sheet, scene.stage, scene.revision, scene.update and _on_reading(scene)


PARTS = {
    **{name: Part(draw, _on_work, has_inputs=name == "symbol-cards") for name, draw in SYMBOL_PARTS.items()},
    "banner": Part(
        controls.banner, lambda scene: (scene.workspace.keeper.save_problem, *scene.workspace.keeper.load_problems)
    ),
    "buttons": Part(controls.run_buttons, _buttons_state),
    "quick": Part(controls.quick_settings, _on_work, has_inputs=True),
    "settings": Part(partial(settings.form, names=settings.QUICK + settings.MORE), _on_work, has_inputs=True),
    "drawer": Part(_drawer, _drawer_state, has_inputs=True),
    "choice": Part(controls.network_choice, _on_recipes, has_inputs=True),
    "status": Part(controls.status, lambda scene: (scene.shown.name, scene.shown.run, scene.recipe, scene.model)),
    "message": Part(controls.message, lambda scene: (scene.message, scene.snapshot.choices.get("loaded"))),
    "cost": Part(partial(board.curves, measure="cost"), _on_network),
    "accuracy": Part(partial(board.curves, measure="accuracy"), _on_network),
    "check": Part(board.check, lambda scene: scene.verdict),
    "tiles": Part(board.tiles, _on_network),
    "source": Part(answer.source, _on_plane, has_inputs=True),
    "answer": Part(answer.answer, lambda scene: (_on_reading(scene), _buttons_state(scene))),
    "prompt": Part(answer.prompt, _on_reading),
    "seen": Part(picture.seen, _on_reading, has_inputs=True),
    "boundary": Part(plane.boundary, _on_plane),
    "plane-tools": Part(plane.tools, _on_plane),
    "by-hand": Part(by_hand.neuron, _on_reading),
    "headings": Part(picture.headings, _on_picture),
    "shapes": Part(picture.shapes, _on_picture),
    "neurons": Part(picture.neurons, _on_reading),
    "key": Part(picture.key, _on_picture),
    "inspector": Part(inspector.inspector, lambda scene: (_on_reading(scene), scene.revision), has_inputs=True),
    "wall": Part(wall.wall, wall.depends),
    "invitation": Part(wall.invitation, wall.depends),
    "class-controls": Part(wall.controls, wall.depends, has_inputs=True),
    "map": Part(example_map.examples, _on_picture),
    "yours": Part(example_map.yours, _on_reading),
}
