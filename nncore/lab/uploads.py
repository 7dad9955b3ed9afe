"""Visitors' files are read in a process of their own, so that a bad one cannot stall or crash the server."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from nncore import limits
from nncore.data.bundled import bundled
from nncore.data.own import DataSummary, examine, extended
from nncore.data.readers import read_files
from nncore.data.readers.contents import Contents, Hints
from nncore.data.store import save_dataset
from nncore.errors import InputError
from nncore.models.formats import model_from_bytes
from nncore.models.formats.npz import to_npz
from nncore.models.prediction import Evaluation, evaluate, hints_for, predict
from nncore.spreadsheet import to_csv

T = TypeVar("T")

_places = threading.Semaphore(2)


def _answer(pipe: Connection, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    try:
        pipe.send((function(*arguments), None))
    except Exception as error:
        pipe.send((None, error))


def isolated(function: Callable[..., T], *arguments: Any) -> T:
    # Unlike multiprocessing's own processes, loky's do not run the app's script again.
    from joblib.externals.loky.backend import get_context

    context = get_context("loky")
    with _places:
        ours, theirs = context.Pipe(duplex=False)
        worker = context.Process(target=_answer, args=(theirs, function, arguments), daemon=True)
        with ours:
            with theirs:  # Once only the worker holds this end, its death reads as the end of the pipe.
                worker.start()
            try:
                if not ours.poll(limits.READING_SECONDS):
                    raise InputError(
                        f"Reading the file took more than {limits.READING_SECONDS} seconds, so it was stopped."
                    )
                result, error = ours.recv()
            except EOFError:
                raise InputError("The file is damaged, or needs more memory than there is.") from None
            finally:
                worker.terminate()
                worker.join(5)
    if error:
        raise error
    return result


@dataclass
class Upload:
    """Data files on disk, and what was made of them under the present corrections."""

    name: str
    files: dict[str, Path]
    folder: Path
    hints: Hints = field(default_factory=Hints)
    summary: DataSummary | None = None
    problem: str = ""

    @property
    def correctable(self) -> bool:
        """Whether the problem is a question that the visitor can answer."""
        return "--label-column" in self.problem

    def contents(self, hints: Hints) -> Contents:
        return read_files({name: path.read_bytes for name, path in self.files.items()}, self.name, hints)


def understand(upload: Upload, hints: Hints, folder: Path) -> DataSummary:
    dataset, summary = examine(upload.contents(hints), hints)
    if dataset:
        save_dataset(dataset, folder)
    return summary


def add_to_drawings(upload: Upload, folder: Path) -> None:
    save_dataset(extended(bundled("drawings"), upload.contents(upload.hints)), folder)


def try_model(upload: Upload, model_bytes: bytes) -> tuple[str, Evaluation | None]:
    """The network's answers as CSV, and its score if the file has labels."""
    model = model_from_bytes(model_bytes, "The network")
    contents = upload.contents(hints_for(model, upload.hints))
    readings = predict(model, contents)
    scores = None if contents.labels is None else evaluate(model, contents)
    return to_csv([{"example": number} | each.as_json() for number, each in enumerate(readings, 1)]), scores


def as_model_file(data: bytes, name: str) -> bytes:
    return to_npz(model_from_bytes(data, name))
