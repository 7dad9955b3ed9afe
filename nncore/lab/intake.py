"""Taking a visitor's files into their workspace. Each is read in full first, so a bad one changes nothing."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from nncore.data.readers.contents import Hints
from nncore.errors import InputError, NeedsCorrection
from nncore.lab import archive, layout, uploads
from nncore.lab.items import LONGEST_NAME, DataItem, Kind, NetworkItem
from nncore.lab.keeper import Keeper
from nncore.lab.merge import merge, twin_of, unused
from nncore.lab.snapshot import MAIN, Snapshot
from nncore.lab.uploads import Upload, isolated
from nncore.models.formats.students import Conventions

GONE = "The file is no longer here; please upload it again."
FEW_DRAWINGS = 200  # Preparing more would hold up the server for longer than it takes to start another process.


class Intake:
    """The work behind the Workspace's methods of the same names, which calls one at a time."""

    def __init__(self, keeper: Keeper, with_room: Callable[[Snapshot], Snapshot]) -> None:
        self._keeper, self._store, self._with_room = keeper, keeper.store, with_room

    def add_network(self, file: Path, name: str, conventions: Conventions) -> int:
        model = isolated(uploads.read_model, file, name, conventions)
        with self._keeper.change() as draft:
            snapshot = draft.snapshot
            name = unused(_short(name), snapshot.network_names())
            network = NetworkItem(snapshot.next_number(Kind.NETWORK), name, model)
            draft.snapshot = self._with_room(snapshot.with_item(network)).showing(MAIN, network.key)
        return network.number

    def examine(self, files: Mapping[str, Path], hints: Hints | None) -> None:
        if not files or not all(file.exists() for file in files.values()):  # Another tab has replaced the upload.
            raise InputError(GONE)
        upload, before = Upload(_short(next(iter(files))), files, hints or Hints()), self._keeper.snapshot.upload
        folder = self._store.scratch()
        try:
            try:
                summary = isolated(uploads.understand, upload, folder)
                upload = replace(upload, summary=summary, dataset=folder if summary["split"] else None)
            except InputError as problem:
                if hints is None and not isinstance(problem, NeedsCorrection):
                    raise
                upload = replace(upload, problem=problem)
            with self._keeper.change() as draft:
                draft.snapshot = replace(draft.snapshot, upload=upload)
        finally:
            for stale in ({folder} | _folders(before)) - _folders(self._keeper.snapshot.upload):
                shutil.rmtree(stale, ignore_errors=True)

    def add_dataset(self, with_drawings: bool) -> str:
        upload = self._keeper.snapshot.upload
        if upload is None:
            raise InputError(GONE)
        with self._store.scratch_for_now() as folder:
            upload.save_as_dataset(folder, with_drawings)
            name = f"drawings+{upload.name}" if with_drawings else upload.name
            return self._keep_dataset(folder, DataItem(0, name, *layout.measure_data(folder)))

    def add_drawings(self, name: str, jsonl: str, base: str, only_to_validate: bool) -> str:
        name = _short(name)
        with self._store.scratch_for_now() as folder:
            arguments = name, jsonl, base, only_to_validate, folder
            if jsonl.count("\n") > FEW_DRAWINGS:
                isolated(uploads.save_drawings, *arguments)
            else:
                uploads.save_drawings(*arguments)
            return self._keep_dataset(folder, DataItem(0, name, *layout.measure_data(folder)))

    def _keep_dataset(self, folder: Path, data: DataItem) -> str:
        with self._keeper.change() as draft:
            snapshot = draft.snapshot
            if same := twin_of(data, snapshot):  # If it was deleted, its runs get their data back.
                draft.snapshot = snapshot.undeleting({same.key})
                return same.title
            data = replace(data, number=snapshot.next_number(Kind.DATA), name=unused(data.name, snapshot.data_names()))
            draft.snapshot = self._with_room(snapshot.with_item(data))
            for name in layout.large_files(data):
                self._store.take_in(folder / Path(name).name, name)
        return data.name

    def restore(self, file: Path, name: str) -> str:
        with self._store.scratch_for_now() as root:
            restored = archive.unpack(file, name, root)
            with self._keeper.change() as draft:
                merged = merge(draft.snapshot, restored)
                draft.snapshot = self._with_room(merged.snapshot)
                for old, new in merged.added.items():
                    sources = layout.large_files(restored.items[old])
                    for source, target in zip(sources, layout.large_files(merged.snapshot.items[new]), strict=True):
                        self._store.take_in(root / source, target)
        return merged.message


def _short(name: str) -> str:
    """The page drops the spaces around a setting's value, and would then not find the data."""
    name = name.strip() or "unnamed"
    return name if len(name) <= LONGEST_NAME else "…" + name[1 - LONGEST_NAME :]


def _folders(upload: Upload | None) -> set[Path]:
    return upload.folders() if upload else set()
