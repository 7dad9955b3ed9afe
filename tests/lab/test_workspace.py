import io
import os
import time
import zipfile
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import pytest

import nncore
from nncore import limits
from nncore.classics import welch
from nncore.data.store import open_dataset, save_dataset
from nncore.ink.drawing import as_strokes
from nncore.lab import archive, uploads, visitors
from nncore.lab.workspace import Workspace
from nncore.models import inspection
from nncore.models.inspection import layer_health
from nncore.recipes.plan import plan
from nncore.training import sweep
from nncore.ui.charts import gradients, learning, sweeps
from nncore.ui.charts import welch as welch_charts
from nncore.ui.components import panels, pictures
from tests import samples as s

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path / "space")


def fill(space, tmp_path):
    (tmp_path / "t.csv").write_text("\n".join(f"{n},{n * n},{n > 9}" for n in range(20)))
    save_dataset(nncore.load_dataset(tmp_path / "t.csv"), folder := space.new_path())
    space.datasets["t.csv"] = open_dataset(folder, "t.csv"), folder
    space.teach(as_strokes(s.DASH), "1")
    space.recipe = nncore.Recipe(data="t.csv", epochs=4, hidden=2)
    run = space.train(space.recipe, pace="Flat out")
    run.name = "mine"
    run.join(30)
    done = space.sweep([space.recipe], ["hidden"])
    done.join(60)


def test_a_workspace_comes_back_whole(space, tmp_path):
    fill(space, tmp_path)
    back = Workspace(tmp_path / "back")
    for _ in range(2):  # The second time, every name is already taken.
        archive.restore(back, archive.pack(space), "w.zip")
    [old], [new, twin] = space.runs, back.runs
    assert (new.name, new.history, new.recipe, new.outcome) == (old.name, old.history, old.recipe, "finished")
    assert (new.model_at(1).network.parameters == old.model_at(1).network.parameters).all()
    assert twin.recipe.data == "t.csv (2)"
    assert (nncore.train(new.recipe, new.dataset).network.parameters == old.network.parameters).all()
    assert back.sweeps[0].cells == space.sweeps[0].cells
    assert nncore.predict(back.main.shown.model, s.DASH)[0].label == back.taught[0].label == "1"


def test_a_version_1_workspace_still_opens(space):
    archive.restore(space, (FIXTURES / "workspace-v1.zip").read_bytes(), "w.zip")
    assert (space.runs[0].name, list(space.datasets), len(space.sweeps[0].cells)) == ("mine", ["t.csv"], 1)
    assert nncore.predict(space.main.shown.model, s.DASH)[0].label == "1"


def test_a_failed_restore_changes_nothing(space):
    whole = zipfile.ZipFile(FIXTURES / "workspace-v1.zip")
    for missing in whole.namelist():
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as part:
            for name in set(whole.namelist()) - {missing}:
                part.writestr(name, whole.read(name))
        with pytest.raises(nncore.InputError, match=r"w\.zip"):
            archive.restore(space, buffer.getvalue(), "w.zip")
        assert (space.size, space.recipe, list(space.folder.iterdir())) == (0, nncore.Recipe(), [])


def test_teaching_is_undone_exactly(space, classic):
    space.teach(as_strokes(s.DASH), "1")
    once = space.main.shown.model
    space.teach(as_strokes(s.HOOKED_NINE), "4")
    space.unteach()
    assert (space.main.shown.model.network.parameters == once.network.parameters).all()
    space.unteach()
    assert (space.main.shown.model, space.main.ready) == (classic, "classic")


def test_a_link_cannot_name_a_file_on_the_server(space, tmp_path):
    (tmp_path / "t.csv").write_text("1,0\n2,1\n3,0\n4,1")
    with pytest.raises(nncore.InputError, match="is not here"):
        space.train(nncore.Recipe(data=str(tmp_path / "t.csv")))


def test_the_lab_fills_up_and_forgets_after_an_hour(monkeypatch):
    monkeypatch.setattr(limits, "VISITORS", limits.VISITORS._replace(most=2))
    first, second = visitors.workspace_of("a"), visitors.workspace_of("b")
    with pytest.raises(nncore.InputError, match="lab is full"):
        visitors.workspace_of("c")
    run = first.train(nncore.preset("welch"), paused=True)
    first.seen, second.seen = first.seen - 3601, second.seen - 3500
    visitors.tidy()
    assert (run.outcome, first.folder.exists()) == ("stopped", False)
    assert visitors.workspace_of("b") is second
    assert visitors.workspace_of("a") is not first
    visitors.close_all()


def test_a_reader_that_crashes_takes_only_its_own_process_down():
    with pytest.raises(nncore.InputError, match="damaged"):
        uploads.isolated(os._exit, 1)
    assert uploads.isolated(abs, -2) == 2


def test_a_reader_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "READING_SECONDS", 0.5)
    with pytest.raises(nncore.InputError, match="so it was stopped"):
        uploads.isolated(time.sleep, 600)


def test_tiles_are_upright():

    weights = np.zeros((25, 20, 20))
    weights[6, 0, :] = 1  # The top row of the second tile in the second row.
    sheet = np.asarray(pictures.tiles(weights.reshape(25, 400), (20, 20), 1)[0])
    rows, columns = np.nonzero(sheet == 254)
    assert (sheet.shape, set(rows), columns.min(), columns.max()) == ((118, 118), {26}, 26, 45)


def test_every_chart_fits_plotlys_schema_and_has_axis_titles(quick):
    run = nncore.train(quick, changes="9:lambda:0")
    report, varied = nncore.check_gradient(run.model, "reshape"), {"learning-rate": "0.02,1000", "hidden": "3,4"}
    found, recipes = sweep.choices(nncore.sweep(varied, quick, seeds=2)), plan(quick, varied)
    health, start = layer_health(run.model, run.examples("train")), welch.start()
    paths = {"a": welch.descended(3, 20)[1], "b": welch.trained()[1]}
    for figure in (
        learning.cost_and_penalty(run),
        learning.curves(run, "accuracy"),
        overlay := learning.overlay({"<a href='x'>": run.history}, "Validation cost", "Seconds"),
        learning.confusion(inspection.answers(run.model, run.examples("validation")).confusion(10), run.model.classes),
        learning.layers(health, True),
        learning.layers(health, False),
        gradients.differences(report),
        gradients.scatter(report),
        sweeps.spread(found, recipes, *varied),
        sweeps.heat_map(found, recipes, *varied),
        sweeps.cloud(found, recipes, "hidden"),
        sweeps.curves({"a": found[0]}),
        welch_charts.surface(start, paths),
        welch_charts.race(start, paths),
        welch_charts.one_weight(start, 0, "w"),
        welch_charts.along_gradient(start, 3),
    ):
        layout = go.Figure(figure).layout
        assert layout.xaxis.title.text and layout.yaxis.title.text
    assert "<" not in overlay["data"][0]["name"]
    assert "<img" not in panels.verdict(report, "<img>")
