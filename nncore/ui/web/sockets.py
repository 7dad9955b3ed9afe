"""What the live sockets answer. A reply fills named slots on the page with HTML or a Plotly figure."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakKeyDictionary

import msgspec

from nncore import limits
from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.errors import InputError
from nncore.gradients.fast import work_per_example
from nncore.ink.drawing import as_strokes, glyphs_of
from nncore.lab.live import LiveRun
from nncore.lab.remote import frame_interval
from nncore.lab.workspace import NamedModel, Station, Workspace
from nncore.models.checking import check_gradient
from nncore.models.model import Model
from nncore.models.prediction import Reading, read_values
from nncore.training.states import State
from nncore.ui.charts import gradients, learning
from nncore.ui.components import panels

Slots = dict[str, Any]

QUICK_CHECK = 3e8  # A check of less work an example than this runs by itself; a larger one waits for a click.
_quick_checks, _large_checks = ThreadPoolExecutor(1, "check"), ThreadPoolExecutor(1, "large-check")
_pens: WeakKeyDictionary["Pad", float] = WeakKeyDictionary()  # When each last moved.


class Request(msgspec.Struct):
    visible: bool = True
    strokes: list[Any] | None = None  # The whole drawing, if it has changed.
    drawing: bool = False  # The pen is still down.
    action: str = ""
    label: str = ""
    slots: list[str] = []  # Those that the page has room for.


class View:
    """On its own, only a sign that the visitor is still here."""

    def __init__(self, workspace: Workspace, bench: str) -> None:
        self.workspace = workspace
        self._name = bench
        self._sent: Slots = {}

    @property
    def bench(self) -> Station:
        return self.workspace.benches.get(self._name) or Station()

    async def reply(self, request: Request) -> dict[str, Any]:
        slots, wait = await self.slots(request)
        changed = {name: value for name, value in slots.items() if self._sent.get(name) != value}
        self._sent |= changed
        return {"slots": changed, "wait": round(1000 * wait), "state": self.bench.state}

    async def slots(self, request: Request) -> tuple[Slots, float]:
        """The slots' contents, and the seconds that the browser should wait before it asks again unprompted."""
        return {}, 10


class Pad(View):
    """Reads the drawing. It belongs to this socket, so each tab's answer matches that tab's ink."""

    def __init__(self, workspace: Workspace, bench: str) -> None:
        super().__init__(workspace, bench)
        self.strokes: list[Array] = []
        self.glyphs: list[Array] = []
        self.message = ""

    async def slots(self, request: Request) -> tuple[Slots, float]:
        began, shown = time.perf_counter(), self.bench.shown
        points = sum(len(stroke) for stroke in request.strokes or () if isinstance(stroke, list))
        weights = shown.model.network.architecture.count if shown else 0
        heavy = request.action or points > 2000 or len(request.strokes or ()) > 20 or weights > 100_000
        slots = await asyncio.to_thread(self._answer, request) if heavy else self._answer(request)

        # With many pens moving, mid-stroke answers come less often. A lifted pen never waits.
        if request.drawing:
            _pens[self] = began
        others = sum(moved > began - 1 for pad, moved in _pens.items() if pad is not self)
        return slots, max(0.005 * others, 2 * (time.perf_counter() - began) * bool(heavy))

    def _answer(self, request: Request) -> Slots:
        try:
            if request.strokes is not None:
                self.strokes, self.glyphs, self.message = [], [], ""
                self.strokes = as_strokes(request.strokes)
                self.glyphs = glyphs_of(self.strokes)
            if request.action == "teach":
                self.workspace.teach(self.strokes, request.label)
                self.message = f"Learnt: that is a {request.label}."
            elif request.action == "unteach":
                self.message = "Forgot the last drawing that you taught."
                self.workspace.unteach()
        except InputError as error:
            self.message = str(error)

        shown = self.bench.shown
        if shown is None or not shown.model.transform.reads_ink:
            return panels.answer(None, Reading(None, 0, False), "There is no network here yet to read the pad.")
        model = shown.model
        [reading] = read_values(model, model.transform.of_glyphs(self.glyphs), [len(self.glyphs)])
        slots = panels.answer(model, reading, self.message)
        slots["excited"] = panels.excited(model, reading)
        if self.bench is self.workspace.main:
            slots["classes"] = panels.class_row(model, teachable=len(self.glyphs) == 1)
            slots["teach"] = panels.teach_hint(len(self.workspace.taught), len(self.glyphs) == 1)
        return slots


class Feed(View):
    """The curves, the weights and the gradient check of a bench."""

    _curves: object = None
    _drawn: Network | None = None
    _checked: Network | None = None
    _check: asyncio.Future[Slots] | None = None
    _next_check = 0.0

    async def slots(self, request: Request) -> tuple[Slots, float]:
        if not request.visible:
            return {}, 1
        run, shown = self.bench.run, self.bench.shown
        running = run is not None and run.state == State.RUNNING
        slots: Slots = {"status": panels.status(run)}
        curves = (run, run and len(run.history), run and run.recipe, tuple(request.slots))
        if curves != self._curves and (run is None or run.history):
            self._curves, self._drawn = curves, None
            slots |= {name: _curves(run, name) for name in _BEFORE_A_RUN if name in request.slots}
        if shown and shown.model.network is not self._drawn:
            self._drawn = shown.model.network
            slots |= panels.weights(shown.name, shown.model) if "tiles" in request.slots else {}
            slots["network"] = f"{id(self._drawn)}"  # Tells the pad to ask again.
        if shown and "verdict" in request.slots:
            slots |= self._gradient_check(shown, running, request.action == "check")
        return slots, frame_interval() * 0.9 if running else 0.1 if self._check else 0.5

    def _gradient_check(self, shown: NamedModel, running: bool, asked: bool) -> Slots:
        """Runs beside everything else; while training, only now and then."""
        model = shown.model
        if self._check is not None:
            if not self._check.done():
                return {}
            result, self._check = self._check.result(), None
            self._next_check = time.monotonic() + 20 * frame_interval()
            return result
        if not asked and (model.network is self._checked or (running and time.monotonic() < self._next_check)):
            return {}
        self._checked, run = model.network, self.bench.run
        work = work_per_example(model.network.architecture)
        if work > QUICK_CHECK and not asked:
            return _unchecked("This network is large, so it is checked only when you ask.")
        moment = f" at step {run.kept_step:,}" if run and run.network is model.network else ""
        checker = _large_checks if work > QUICK_CHECK else _quick_checks
        self._check = asyncio.wrap_future(checker.submit(_check, model, shown.name + moment, self.workspace))
        return _unchecked("Checking every weight…") if asked else {}


_BEFORE_A_RUN = {
    "cost": "<b>Cost</b> says how wrong the network is.<br>Press Train, and watch it fall.",
    "accuracy": "<b>Accuracy</b> is the share that it reads correctly.<br>Validation examples are never trained on.",
}


def _curves(run: LiveRun | None, measure: str) -> object:
    if run is None:
        return panels.empty_chart(_BEFORE_A_RUN[measure])
    if measure == "accuracy" and not run.dataset.classes:
        return panels.empty_chart("This network predicts a number, so it has only a cost.")
    return learning.curves(run, measure)


def _unchecked(text: str) -> Slots:
    return {"verdict": panels.text(text), "differences": ""}


def _check(model: Model, caption: str, workspace: Workspace) -> Slots:
    try:
        limits.CHECK_WORK.check(work_per_example(model.network.architecture) / 1e9)
    except InputError as error:
        return _unchecked(f"{error} The command digitlab gradcheck has no limit.")
    report = check_gradient(model, model.recipe.bug, dataset=workspace.dataset_for(model))
    return {"verdict": panels.verdict(report, caption), "differences": gradients.differences(report)}


VIEWS: dict[str, type[View]] = {"here": View, "pad": Pad, "feed": Feed}
