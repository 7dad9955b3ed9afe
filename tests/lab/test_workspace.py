import os
import time

import numpy as np
import pytest

import nncore
from nncore import limits
from nncore.ink.drawing import as_strokes
from nncore.lab import uploads
from nncore.lab.items import CLASSIC, Key, Kind, RunItem
from nncore.lab.room import with_room
from nncore.lab.snapshot import Snapshot
from nncore.training.states import State
from nncore.ui.web import links
from tests import samples as s
from tests.lab.helpers import (
    ENDLESS,
    TINY,
    add_data,
    download,
    ended,
    full_disk,
    plain,
    received,
    repeats,
    restore,
    step,
    table,
    wait_for,
    weights,
)

DATA = Key(Kind.DATA, 1)


def test_teaching_is_undone_exactly(space, classic):
    space.teach(as_strokes(s.DASH), "1")
    once = space.snapshot.on_the_pad
    space.teach(as_strokes(s.HOOKED_NINE), "4")
    space.forget()
    assert (weights(space.snapshot.on_the_pad) == weights(once)).all()
    space.forget()
    assert (space.snapshot.on_the_pad.model, space.snapshot.on_the_pad.key) == (classic, CLASSIC)


def test_a_link_cannot_name_a_file_on_the_server(space, tmp_path):
    (tmp_path / "t.csv").write_text("1,0\n2,1\n3,0\n4,1")
    with pytest.raises(nncore.InputError, match="is not here"):
        space.train(nncore.Recipe(data=str(tmp_path / "t.csv")))


def test_a_link_without_a_setting_leaves_the_run_and_the_settings_alone(space):
    number = space.train(ENDLESS)
    links.follow(space, {"utm_source": "mail"})
    assert (space.snapshot.settings, space.snapshot.runs[number].state) == (ENDLESS, "running")
    links.follow(space, {"utm_source": "mail", "hidden": "7"})
    assert (space.snapshot.settings, space.snapshot.runs[number].state) == (nncore.Recipe(hidden=7), "stopped")


def test_a_reader_that_crashes_takes_only_its_own_process_down():
    with pytest.raises(nncore.InputError, match="damaged"):
        uploads.isolated(os._exit, 1)
    assert uploads.isolated(abs, -2) == 2


def test_a_reader_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "READING_SECONDS", 0.5)
    with pytest.raises(nncore.InputError, match="so it was stopped"):
        uploads.isolated(time.sleep, 600)


def test_a_run_that_is_refused_leaves_the_last_one_running(space, monkeypatch):
    add_data(space, "other.csv", seed=1)
    number, real = space.train(ENDLESS), nncore.Run

    def while_another_tab_deletes_its_data(*arguments):
        space.delete(Key(Kind.DATA, 2))
        return real(*arguments)

    monkeypatch.setattr("nncore.lab.workspace.Run", while_another_tab_deletes_its_data)
    with pytest.raises(nncore.InputError, match="is not here"):
        space.train(TINY.but(data="other.csv"))
    reached = space.snapshot.runs[number].kept_step
    wait_for(lambda: space.snapshot.runs[number].kept_step > reached)
    assert list(space.snapshot.runs) == [number]


def test_the_settings_are_those_of_the_run_that_they_steer(space):
    lesson = space.train(ENDLESS.but(learning_rate=0.5), "lesson", paused=True)
    finished = ended(space, space.train(TINY))
    space.change_setting("seed", 3)
    space.show(finished.key)
    assert space.snapshot.settings == TINY.but(seed=3)
    space.show(Key(Kind.RUN, lesson))
    assert space.snapshot.settings == ENDLESS.but(learning_rate=0.5)


def test_uploading_deleted_data_again_gives_its_runs_their_data_back(space):
    number = space.train(TINY, paused=True)
    space.delete(DATA)
    assert add_data(space, seed=1) == "t.csv (2)"
    assert add_data(space) == "t.csv"
    space.resume(number)
    assert repeats(space, ended(space, number))


@pytest.mark.parametrize("name", [" spaced.csv ", "mnist", "a b " * 30 + ".csv", "λ, (1).csv", " "])
def test_data_of_any_name_can_be_trained_on(space, name):
    run = ended(space, space.train(TINY.but(data=add_data(space, name, seed=1))))
    assert (run.outcome, run.model.classes) == ("finished", ("no", "yes"))


def test_only_the_latest_upload_that_could_be_read_stays_in_scratch(space):
    replaced = space.snapshot.upload
    for seed in range(5):
        space.examine({"t.csv": received(space, table(seed))})
    with space.keeper.store.scratch_for_now() as folder, pytest.raises(nncore.InputError):
        (folder / "bad").write_bytes(bytes(range(256)))
        space.examine({"bad": folder / "bad"})
    with pytest.raises(nncore.InputError, match="no longer here"):
        space.examine(replaced.files, replaced.hints)
    assert set((space.keeper.store.folder / "scratch").iterdir()) == space.snapshot.upload.folders()


def test_data_that_does_not_fit_is_not_kept(space, monkeypatch):
    before = plain(space.snapshot)
    with monkeypatch.context() as patch, pytest.raises(nncore.InputError, match="megabytes in a workspace"):
        patch.setattr(limits, "WORKSPACE", limits.WORKSPACE._replace(most=1.5 * space.snapshot.size / limits.MEGABYTE))
        add_data(space, "more.csv", seed=1)
    assert plain(space.snapshot) == before
    assert [folder.name for folder in (space.keeper.store.folder / "data").iterdir()] == ["1"]


def test_200_runs_of_100_hidden_units_fit(space):
    run = ended(space, space.train(nncore.Recipe(hidden=100, train_size=100, epochs=1)))
    snapshot = Snapshot()
    for number in range(1, 202):  # A run that is under way counts with all the moments that are still to come.
        snapshot = with_room(snapshot, lambda size: None)
        snapshot = snapshot.with_item(RunItem(number, run.model, State.PAUSED, history=run.history * 200))
    with pytest.raises(nncore.InputError, match="runs in a workspace: 201"):
        with_room(snapshot, lambda size: None)


def test_on_a_full_disk_work_goes_on_and_can_be_downloaded_and_saving_recovers(space, open_space):
    with full_disk():
        run = ended(space, space.train(TINY))
        assert (run.outcome, space.keeper.save_problem) == ("finished", "no space left on device")
        data = download(space)
    restore(elsewhere := open_space("elsewhere"), data)
    assert plain(elsewhere.snapshot.items) == plain(space.snapshot.items)
    wait_for(lambda: space.keeper.save_if_due() or not space.keeper.save_problem)
    assert plain(open_space().snapshot) == plain(space.snapshot)


def test_a_choice_that_cannot_be_saved_is_refused_and_spoils_nothing(space, open_space):
    with pytest.raises(TypeError):
        space.choose("wrong", object())
    space.choose("right", 1)
    assert open_space().snapshot.choices == {"right": 1}


def test_an_item_that_cannot_be_read_spares_the_rest_and_returns_once_it_can(space, open_space):
    first, second = (ended(space, space.train(TINY.but(seed=seed))) for seed in (1, 2))
    space.close()
    file = space.keeper.store.folder / "run/1/run.npz"
    whole = file.read_bytes()
    file.write_bytes(whole[:100])
    (half_written := file.with_name(".0123abcd.partial")).touch()
    space = open_space()
    assert (list(space.snapshot.runs), half_written.exists()) == ([2], False)
    assert "run/1" in space.keeper.load_problems[0]
    assert space.train(TINY) == 3
    space.close()
    file.write_bytes(whole)
    space = open_space()
    assert plain([space.snapshot.runs[1], space.snapshot.runs[2]]) == plain([first, second])
    assert not space.keeper.load_problems


def test_past_moments_that_a_power_cut_took_are_left_out(space, open_space):
    step(space, number := space.train(TINY, paused=True))
    space.close()
    os.truncate(space.keeper.store.folder / "run/1/moments.bin", weights(space.snapshot.runs[number]).nbytes + 1)
    space = open_space()
    assert [point.step for point in space.snapshot.runs[number].moments] == [0]
    space.resume(number)
    run = ended(space, number)
    assert np.array_equal(space.model_at(run, len(run.moments) - 1).network.parameters, weights(run))
