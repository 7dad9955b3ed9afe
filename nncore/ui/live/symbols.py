"""The live parts of the Symbols page, and what their controls do. static/symbols.js is the other end."""

from collections.abc import Callable
from functools import lru_cache
from html import escape
from typing import Any

import msgspec

from nncore.display import markup
from nncore.ink.drawing import as_strokes
from nncore.lab import symbols
from nncore.lab.items import ExampleItem, Key, SymbolItem
from nncore.ui.components.thumbnail import thumbnail
from nncore.ui.live.messages import Action
from nncore.ui.live.outcome import Outcome
from nncore.ui.live.scene import Scene

KEYS = "1234567890"  # The shortcuts of the first ten symbols.


def _choices(scene: Scene) -> str:
    """A button for each symbol, which files the pad's drawing under it."""
    buttons = []
    for place, symbol in enumerate(scene.snapshot.symbols.values()):
        key, count = KEYS[place : place + 1], len(scene.snapshot.examples[symbol.number])
        control = markup.attributes(
            data_symbol=symbol.number,
            aria_keyshortcuts=key or None,
            aria_label=f"Add to {symbol.name}",
            title=symbol.name,
        )
        shortcut = f"<kbd>{key}</kbd>" if key else ""
        buttons.append(f"<button {control}>{shortcut}{markup.text(symbol.name)}<small>×{count}</small></button>")
    return "".join(buttons) or markup.text("Your symbols appear here once they have names.", "quiet")


@lru_cache(2000)
def _thumbnail(example: ExampleItem) -> str:
    return thumbnail(example.strokes)


def _card(scene: Scene, symbol: SymbolItem) -> str:
    name = markup.attributes(
        value=symbol.name,
        maxlength=symbols.LONGEST_NAME,
        data_action="rename-symbol",
        data_field=symbol.number,
        aria_label=f"Name of {symbol.name}",
    )
    delete = markup.button("Delete", "delete-symbol", symbol.key, aria_label=f"Delete {symbol.name}", class_="small")
    thumbnails = []
    for place, example in enumerate(scene.snapshot.examples[symbol.number], 1):
        words = f"Delete drawing {place} of {symbol.name}"
        control = markup.attributes(data_action="delete-symbol", data_value=example.key, aria_label=words, title=words)
        thumbnails.append(f"<button {control}>{_thumbnail(example)}</button>")
    drawings = markup.row(thumbnails or [markup.text("No drawings yet.", "quiet")], "drawings")
    return f'<section name="{symbol.key}"><div class="row"><input {name}>{delete}</div>{drawings}</section>'


def _cards(scene: Scene) -> str:
    cards = "".join(_card(scene, symbol) for symbol in scene.snapshot.symbols.values())
    return cards or '<div class="empty">Anything that you can draw will do: a face, a star, ÷, or your initials.</div>'


def _undo(scene: Scene) -> str:
    """For the latest deletion. Pressed again, it goes further back."""
    snapshot = scene.snapshot
    for key in reversed(list(snapshot.deleted)):
        item = snapshot.items[key]
        if isinstance(item, SymbolItem):
            words = f"Deleted “{item.name}”."
        elif isinstance(item, ExampleItem) and item.symbol in snapshot.symbols:
            words = f"Deleted a drawing of “{snapshot.symbols[item.symbol].name}”."
        else:
            continue
        return markup.text(words) + markup.button("Bring it back", "undelete-symbol", key, class_="small")
    return ""


def _train(scene: Scene) -> str:
    problem = symbols.why_not_trainable(scene.snapshot)
    button = markup.attributes(class_="primary", data_train_symbols=True, disabled=bool(problem))
    words = problem or "Three of each are enough to learn from. Ten of each also give a score."
    return f'<button {button}>Train</button><span class="quiet">{escape(words)}</span>'


def _add_example(scene: Scene, action: Action) -> None:
    number, strokes = msgspec.json.decode(action.value, type=tuple[int, list[Any]])
    scene.workspace.add_example(number, as_strokes(strokes))


SYMBOL_PARTS = {"symbol-choices": _choices, "symbol-cards": _cards, "symbol-undo": _undo, "symbol-train": _train}
SYMBOL_ACTIONS: dict[str, Callable[[Scene, Action], Outcome | None]] = {
    "add-symbol": lambda scene, action: scene.workspace.add_symbol(action.value),
    "rename-symbol": lambda scene, action: scene.workspace.rename_symbol(int(action.field), action.value),
    "add-example": _add_example,
    "delete-symbol": lambda scene, action: scene.workspace.delete(Key.parse(action.value)),
    "undelete-symbol": lambda scene, action: scene.workspace.undelete(Key.parse(action.value)),
}
