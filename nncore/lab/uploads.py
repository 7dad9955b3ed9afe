"""Visitors' files are read in a process of their own, so that a bad one cannot stall or crash the server."""

import shutil
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image

from nncore import limits
from nncore.data.bundled import bundled
from nncore.data.own import DataSummary, examine, extended, notes_on, to_dataset
from nncore.data.readers import read_files
from nncore.data.readers.cells import gaps_in
from nncore.data.readers.contents import Contents, Hints
from nncore.data.readers.drawings import open_picture, read_strokes
from nncore.data.store import FILES, save_dataset
from nncore.engine.arrays import Array
from nncore.errors import InputError
from nncore.files import writing
from nncore.lab.process import WorkerDied, WorkerProcess
from nncore.lab.worker import Order, call
from nncore.models.evaluation import Evaluation, evaluate_readings
from nncore.models.formats import model_from_bytes
from nncore.models.formats.students import Conventions
from nncore.models.model import Model
from nncore.models.prediction import hints_for, predict
from nncore.spreadsheet import to_csv

T = TypeVar("T")

SHOWN_ANSWERS, MOST_INPUTS_BESIDE = 100, 200
READERS = 4  # At once, for everyone: each may need a gigabyte.
_readers = threading.Semaphore(READERS)


def isolated(function: Callable[..., T], *arguments: Any) -> T:
    """Calls the function in a new process, which is ended if it takes too long."""
    with _readers:
        process, too_long = WorkerProcess(), threading.Event()

        def give_up() -> None:
            too_long.set()
            process.kill()

        timer = threading.Timer(limits.READING_SECONDS, give_up)
        timer.daemon = True
        timer.start()
        try:
            reply = process.ask(Order(0, start=partial(call, function, arguments)))
        except WorkerDied:
            if too_long.is_set():
                seconds = limits.READING_SECONDS
                raise InputError(f"Reading the file took more than {seconds} seconds, so it was stopped.") from None
            raise InputError("The file is damaged, or needs more memory than there is.") from None
        finally:
            timer.cancel()
            process.close()
    if reply.crash:
        raise RuntimeError(reply.crash)
    if reply.problem:
        raise reply.problem
    return reply.value


@dataclass(frozen=True)
class Upload:
    """Data files on disk, and what was made of them under these corrections."""

    name: str
    files: Mapping[str, Path]
    hints: Hints = field(default_factory=Hints)
    summary: DataSummary | None = None
    problem: InputError | None = None  # In place of a summary.
    dataset: Path | None = None  # The folder of the data set, if it can be trained on.

    def contents(self, hints: Hints) -> Contents:
        return read_files({name: path.read_bytes for name, path in self.files.items()}, self.name, hints)

    def folders(self) -> set[Path]:
        """The scratch folders that it needs."""
        return {path.parent for path in self.files.values()} | ({self.dataset} if self.dataset else set())

    def save_as_dataset(self, folder: Path, with_drawings: bool) -> None:
        if with_drawings:
            isolated(add_to_drawings, self, folder)
        elif self.dataset:
            with writing("the data set"):
                for file in FILES:
                    shutil.copyfile(self.dataset / file, folder / file)
        else:
            raise InputError(f"{self.name} cannot be trained on.")


def understand(upload: Upload, folder: Path) -> DataSummary:
    """Saves the data set in that folder, if there is one."""
    dataset, summary = examine(upload.contents(upload.hints), upload.hints)
    if dataset:
        with writing("the data set"):
            save_dataset(dataset, folder)
    return summary


def add_to_drawings(upload: Upload, folder: Path) -> None:
    dataset = extended(bundled("drawings"), upload.contents(upload.hints), upload.hints.holdout)
    with writing("the data set"):
        save_dataset(dataset, folder)


def save_drawings(name: str, jsonl: str, base: str, only_to_validate: bool, folder: Path) -> None:
    contents = replace(read_strokes(jsonl), name=name)
    if not len(contents):
        raise InputError("There are no drawings yet.")
    if base:
        dataset = extended(bundled(base), contents, only_to_validate=only_to_validate)
    else:
        dataset = to_dataset(contents, Hints())
    with writing("the data set"):
        save_dataset(dataset, folder)


@dataclass(frozen=True)
class Answers:
    """What a network says about an upload."""

    csv: str
    first_rows: list[dict[str, Any]]  # Of the CSV.
    first_pictures: list[tuple[Array, str]]  # The inputs and the answer, if it reads pictures.
    scores: Evaluation | None  # If the file has labels.
    notes: list[str]


def try_model(upload: Upload, model: Model) -> Answers:
    contents = upload.contents(hints_for(model, upload.hints))
    readings = predict(model, contents)
    scores = evaluate_readings(model, contents, readings)
    rows = [{"example": number} | each.as_json() for number, each in enumerate(readings, 1)]
    if contents.labels is not None:
        for row, label, is_gap in zip(rows, contents.labels.tolist(), gaps_in(contents.labels), strict=True):
            row["true label"] = None if is_gap else label
    pictures = []
    if model.transform.kind != "table":
        shown = [each for each in readings[:SHOWN_ANSWERS] if each.label is not None]
        pictures = [(each.inputs[0], f"{each.label}{'' if each.recognised else '?'}") for each in shown]
    elif contents.values is not None and model.transform.features <= MOST_INPUTS_BESIDE:
        for row, values in zip(rows, contents.values.tolist(), strict=True):
            cells = model.transform.cells(values)
            row |= {f"input: {name}" if name in row else name: cell for name, cell in cells.items()}
    return Answers(to_csv(rows), rows[:SHOWN_ANSWERS], pictures, scores, notes_on(contents))


def read_model(file: Path, name: str, conventions: Conventions) -> Model:
    return model_from_bytes(file.read_bytes(), name, conventions)


def read_picture(file: Path, name: str) -> Image.Image:
    return open_picture(file.read_bytes(), name)
