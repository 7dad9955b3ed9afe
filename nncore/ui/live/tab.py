"""One open tab: its drawing, what it has open, and what each of its parts last showed."""

import time
from collections.abc import Callable
from typing import Any

import msgspec

from nncore.display import markup
from nncore.errors import InputError
from nncore.ink.drawing import as_strokes
from nncore.lab.classroom import Classroom
from nncore.lab.snapshot import MAIN, Shown
from nncore.lab.workspace import Workspace
from nncore.ui.live.actions import ACTIONS
from nncore.ui.live.checking import LiveCheck
from nncore.ui.live.ink import INVITATION, Ink
from nncore.ui.live.looking import fits
from nncore.ui.live.messages import Action, Place, Reply, Request, View
from nncore.ui.live.outcome import Outcome
from nncore.ui.live.parts import PARTS
from nncore.ui.live.scene import Message, Scene, Seat
from nncore.ui.live.stations import lesson_recipe, shown_at

MOST_STATIONS = 4
WALL_FRAME = 200  # Milliseconds. A hall changes the wall far more often than anyone could see.
# With more than any of these, a reply is made on a thread, so that nobody else waits for it.
QUICK_POINTS, QUICK_STROKES, QUICK_WEIGHTS = 2000, 20, 50_000
MESSAGE_SECONDS = 1.5  # A refusal outlasts actions that follow this closely, such as the click that ended the typing.
# These end it at once.
ANSWERS_TO_A_REFUSAL = ("set", "input", "photo", "preset", "ask-for", "understood", "add-symbol", "rename-symbol")


def _carried_over(view: View, shown: Shown) -> View:
    """For another network. An opened neuron stays open, so that it can be watched from the start of a new run."""
    fresh = View(view.panel if view.panel in ("more", "share") else "", str(shown.key))
    with_neuron = msgspec.structs.replace(fresh, neuron=view.neuron, adding=view.adding)
    return with_neuron if fits(with_neuron, shown.model) else fresh


class Tab:
    def __init__(self, workspace: Workspace, address: str, seat: Seat, on_news: Callable[[], None]) -> None:
        self._workspace, self._address, self._on_news = workspace, address, on_news
        self._seat = seat
        self._watched: Classroom | None = None  # While the page has the class's wall.
        self._places: dict[str, Place] = {}
        self._ink, self._view = INVITATION, View()
        self._message: Message | None = None
        self._message_time = 0.0
        self._checks: dict[str, LiveCheck] = {}
        self._shown: dict[str, Shown] = {}
        self._drawn: dict[str, tuple[Any, str]] = {}  # What each part depended on, and its HTML.

    def close(self) -> None:
        for check in self._checks.values():
            check.close()
        self._watch_class(False)

    def _watch_class(self, wanted: bool) -> None:
        if self._watched:
            self._watched.listeners.discard(self._on_news)
        self._watched = self._seat.lab.classroom if wanted else None
        if self._watched:
            self._watched.listeners.add(self._on_news)

    def may_be_slow(self, request: Request) -> bool:
        strokes = request.strokes or []
        points = sum(len(stroke) for stroke in strokes if isinstance(stroke, list))
        if request.action or request.stations is not None or points > QUICK_POINTS or len(strokes) > QUICK_STROKES:
            return True
        if self._view.panel in ("why", "walk") or self._view.silenced:
            return True
        snapshot = self._workspace.snapshot
        for station, before in self._shown.items():
            now = snapshot.on_the_pad if station == MAIN else before
            if now.key != before.key or len(now.model.network.parameters) > QUICK_WEIGHTS:
                return True
        return False

    def reply(self, request: Request) -> Reply:
        if request.stations is not None:
            self._places, self._drawn, self._shown = dict(list(request.stations.items())[: MOST_STATIONS + 1]), {}, {}
            for station in set(self._checks) - set(self._places):
                self._checks.pop(station).close()
        outcome = Outcome()
        try:
            if request.stations is not None:
                self._watch_class(any("wall" in place.parts for place in self._places.values()))
            if request.strokes is not None:
                self._take_strokes(request.strokes)
            self._view = request.view or self._view
            if request.action:
                outcome = self._act(request.action)
        except InputError as error:
            self._say(Message(str(error), problem=True))
        revision = self._workspace.keeper.revision
        parts: dict[str, str] = {}
        for station in self._places:
            parts |= self._draw(station, resend_inputs=request.action is not None and request.action.name != "peek")
        wait = WALL_FRAME if self._watched else 0
        return Reply(parts, self._view, revision, wait, outcome.wipe, outcome.focus, outcome.reveal)

    def _take_strokes(self, strokes: list[Any]) -> None:
        self._ink, self._message = Ink(), None
        self._view = msgspec.structs.replace(self._view, example=None, walk_label=None)
        self._ink = Ink(as_strokes(strokes))

    def _say(self, message: Message | None) -> None:
        self._message, self._message_time = message, time.monotonic()

    def _message_outlasts(self, action: Action) -> bool:
        if action.name == "peek":  # The pointer has only crossed the map.
            return True
        is_refusal = self._message is not None and self._message.problem
        is_fresh = time.monotonic() < self._message_time + MESSAGE_SECONDS
        return is_refusal and is_fresh and action.name not in ANSWERS_TO_A_REFUSAL

    def _act(self, action: Action) -> Outcome:
        if action.name not in ACTIONS or action.station not in self._places:
            return Outcome()
        if not self._message_outlasts(action):
            self._message = None
        outcome = Outcome()
        for station in self._places if action.name == "train-all" else [action.station]:
            outcome = ACTIONS[action.name](self._scene(station), action) or outcome
        if outcome.check and action.station in self._checks:
            self._checks[action.station].verdict(self._shown[action.station], asked=True)
        self._view = self._view if outcome.view is None else outcome.view
        self._ink = outcome.ink or self._ink
        if outcome.message:
            self._say(outcome.message)
        return outcome

    def _scene(self, station: str) -> Scene:
        revision, snapshot = self._workspace.keeper.revision, self._workspace.snapshot
        place = self._places[station]
        lesson = lesson_recipe(place.recipe) if place.recipe else None
        # A lesson's station gets the tab's view only once that is about it, by an action there.
        view = self._view if self._view.subject == station else View(self._view.panel, station)
        if station.startswith("past:") and station in self._shown:  # It never changes, and is read from the disk.
            shown = self._shown[station]
        else:
            shown = self._shown[station] = shown_at(self._workspace, snapshot, station, lesson, view)
        if station == MAIN and (self._view.subject != str(shown.key) or not fits(self._view, shown.model)):
            self._view = _carried_over(self._view, shown)
        verdict = None
        if "check" in place.parts:
            if station not in self._checks:
                self._checks[station] = LiveCheck(self._workspace, self._on_news)
            verdict = self._checks[station].verdict(shown)
        message = self._message if self._message and self._message.about in (None, shown.model) else None
        if station == MAIN:
            view = self._view
        elif not fits(view, shown.model):
            view = View(view.panel, station)
        has_own_run = station != MAIN and shown.run and shown.run is snapshot.steered(station)
        recipe = lesson or (shown.model.recipe if has_own_run else snapshot.settings)
        return Scene(
            self._workspace,
            revision,
            snapshot,
            station,
            shown,
            recipe,
            self._ink,
            view,
            message,
            verdict,
            self._address,
            self._seat,
        )

    def _draw(self, station: str, resend_inputs: bool) -> dict[str, str]:
        """The station's parts that have changed. After an action, a refused value in an input must be put right."""
        try:
            scene = self._scene(station)
        except InputError:  # Its run was deleted in another tab, and Streamlit is about to draw the page anew.
            return {}
        changed = {}
        for name in self._places[station].parts:
            part, key = PARTS[name], f"{station}/{name}"
            depended, before = self._drawn.get(key, (self, None))
            try:
                depends = part.depends(scene)
                html = part.draw(scene) if before is None or depends != depended else before
            except InputError as error:
                depends, html = self, markup.notice(str(error), problem=True)
            self._drawn[key] = depends, html
            if html != before or (resend_inputs and part.has_inputs):
                changed[key] = html
        return changed
