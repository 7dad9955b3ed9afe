import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import nncore
from nncore.ink.drawing import as_strokes
from nncore.lab.items import Key, Kind
from nncore.ui.handin import form
from tests import samples as s
from tests.file_bytes import zipped
from tests.lab.helpers import TINY, add_data, download, ended, plain, repeats, restore, swept, weights

FIXTURES = Path(__file__).parents[1] / "fixtures"


def members_of(name):
    with zipfile.ZipFile(FIXTURES / name) as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def test_a_workspace_comes_back_whole(space, open_space):
    old = ended(space, space.train(TINY))
    space.rename_run(old.number, "mine")
    space.show(Key(Kind.READY_MADE, 0))
    space.teach(as_strokes(s.DASH), "1")
    sweep = swept(space, space.sweep([TINY], ["hidden"]))
    restore(back := open_space("back"), download(space))
    assert plain(back.snapshot) == plain(space.snapshot)
    new = back.snapshot.runs[1]
    assert (new.name, new.history, new.recipe, new.outcome) == ("mine", old.history, old.recipe, "finished")
    assert (back.model_at(new, 1).network.parameters == space.model_at(old, 1).network.parameters).all()
    assert repeats(back, new)
    assert back.snapshot.sweeps[1].cells == sweep.cells
    assert nncore.predict(back.snapshot.on_the_pad.model, s.DASH)[0].label == "1"
    assert back.snapshot.drawings[1].taught.label == "1"
    assert restore(back, download(space)) == "All of that is here already."
    assert plain(back.snapshot) == plain(space.snapshot)


def test_where_numbers_and_names_are_taken_a_run_follows_its_own_data(space, open_space):
    ended(space, space.train(TINY))
    add_data(other := open_space("other"), seed=1)
    ended(other, other.train(TINY))
    assert "run 1 is now run 2, t.csv is now t.csv (2)" in restore(other, download(space))
    assert other.snapshot.runs[2].recipe.data == "t.csv (2)"
    assert repeats(other, other.snapshot.runs[2])
    assert restore(other, download(space)) == "All of that is here already."


def test_a_run_without_its_data_never_takes_other_data_of_that_name(space, open_space):
    ended(space, space.train(TINY))
    space.delete(Key(Kind.DATA, 1))
    add_data(other := open_space("other"), seed=1)
    restore(other, data := download(space))
    assert not other.snapshot.has_data(other.snapshot.runs[1].recipe.data)
    assert restore(other, data) == restore(space, data) == "All of that is here already."


def test_a_version_1_workspace_still_opens(open_space):
    restore(space := open_space(), (FIXTURES / "workspace-v1.zip").read_bytes())
    back = space.snapshot
    assert (back.runs[1].name, list(back.datasets), len(back.sweeps[1].cells)) == ("mine", ["t.csv"], 1)
    assert nncore.predict(back.on_the_pad.model, s.DASH)[0].label == "1"


def test_a_version_1_workspace_with_something_of_every_kind_opens_whole(open_space, tmp_path):
    restore(space := open_space(), data := (FIXTURES / "workspace-v1-full.zip").read_bytes())
    assert plain(open_space().snapshot.items) == plain(space.snapshot.items)
    back = (space := open_space()).snapshot
    assert [(run.outcome, run.continued, run.kept_step) for run in back.runs.values()] == [
        ("finished", False, 4),
        ("diverged", False, 1),
        ("finished", True, 4),
        ("finished", False, 4),
        ("stopped", False, 3),
    ]
    assert back.runs[5].recipe.texts()["changes"] == "2:lambda:3"
    assert np.array_equal(space.model_at(back.runs[3], 0).network.parameters, weights(back.runs[1]))
    assert [space.dataset(name).classes for name in ("t.csv", "line.csv")] == [("False", "True"), ()]
    assert [network.name for network in back.networks.values()] == ["mine.npz", "Classic, taught"]
    assert [(sweep.state, len(sweep.cells)) for sweep in back.sweeps.values()] == [("finished", 3), ("cancelled", 1)]
    assert back.settings.seed == 5
    assert restore(space, data) == "All of that is here already."
    space.forget()
    untaught = nncore.load_model(zipfile.ZipFile(io.BytesIO(data)).extract("networks/1-untaught.npz", tmp_path))
    assert np.array_equal(weights(space.snapshot.on_the_pad), untaught.network.parameters)


def test_a_version_2_workspace_still_opens_and_goes_on(open_space):
    restore(space := open_space(), (FIXTURES / "workspace-v2.zip").read_bytes())
    back = space.snapshot
    assert {number: (run.name, run.state, run.kept_step) for number, run in back.runs.items()} == {
        2: ("mine", "finished", 28),
        3: ("", "paused", 2),
    }
    assert (list(back.datasets), len(back.sweeps[1].cells), back.drawings[1].taught.label) == (["t.csv"], 2, "1")
    assert nncore.predict(back.on_the_pad.model, s.DASH)[0].label == "1"
    space.resume(3)
    run = ended(space, 3)
    # Its first two steps were taken on another machine, which may round differently.
    np.testing.assert_allclose(weights(run), nncore.train(run.recipe, space.dataset("t.csv")).network.parameters, 1e-3)
    assert space.train(TINY) == 4


@pytest.mark.parametrize("fixture", ["workspace-v1.zip", "workspace-v2.zip"])
def test_a_failed_restore_changes_nothing(open_space, fixture):
    space, whole = open_space(), members_of(fixture)
    before, folder = space.snapshot, space.keeper.store.folder
    files = {file for file in folder.rglob("*") if file.is_file()}
    damaged = [zipped({name: data for name, data in whole.items() if name != missing}) for missing in whole]
    damaged += [zipped(whole | {name: data[: len(data) // 2]}) for name, data in whole.items()]
    foreign = [b"", b"PK", zipped({}), zipped({"workspace.json": "[]"}), (FIXTURES / "model-v1.npz").read_bytes()]
    for data in [*damaged, *foreign, zipped(whole)[:-200], zipped(whole)[200:]]:
        with pytest.raises(nncore.InputError, match=r"w\.zip") as refusal:
            restore(space, data)
        assert str(folder) not in str(refusal.value)
        assert space.snapshot is before
    assert {file for file in folder.rglob("*") if file.is_file()} == files


def test_a_newer_format_asks_for_an_upgrade(space):
    with pytest.raises(nncore.InputError, match="please upgrade"):
        restore(space, zipped({"workspace.json": json.dumps({"version": 4})}))


@pytest.mark.parametrize("used", [False, True])
def test_restoring_keeps_the_writing_of_both(space, open_space, used):
    for name, text in {"name": "Ada", "answer-1": "old", "answer-2": "the same", "answer-7": "only there"}.items():
        space.choose(f"hand-in:{name}", text)
    other = open_space("other")
    if used:
        other.train(nncore.preset("xor"), paused=True)
    for name, text in {"name": "A. L.", "answer-1": "new", "answer-2": "the same, and more"}.items():
        other.choose(f"hand-in:{name}", text)
    for _ in range(2):
        restore(other, download(space))
        assert form.answers(other.snapshot) == {1: "new\n\nold", 2: "the same, and more", 7: "only there"}
        assert other.snapshot.choices["hand-in:name"] == "A. L."
