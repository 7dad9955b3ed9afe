"""What results look like at a prompt and in a notebook."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from joblib import parallel_config

import nncore
from nncore.training.run import prepare
from tests import samples as s

NOTEBOOK = Path(__file__).parents[2] / "examples" / "first_steps.ipynb"
MARKUP = "<img src=x onerror=alert(1)>"


def shown(result):
    formats, _ = DisplayFormatter().format(result)
    assert formats["text/plain"] == repr(result)
    assert len(repr(result)) < 160
    return formats["text/html"]


@pytest.fixture(scope="module")
def cells():
    with parallel_config(n_jobs=1):
        return nncore.sweep({"l2": [0, 1000]}, data="moons", epochs=5, seeds=2)


def test_a_run_shows_its_score_and_curves():
    run = nncore.train(data="moons", epochs=5)
    assert f"finished at epoch 5, validation accuracy {run.summary()['validation_accuracy']:.1%}" in repr(run)
    assert shown(run).count("<svg") == 2
    assert run.history.to_frame()["train_cost"].tolist() == [point.train_cost for point in run.history]
    assert shown(nncore.train(nncore.preset("welch"))).count("<svg") == 1
    assert "not started" in shown(nncore.Run(*prepare(None, "moons", {})))


def test_models_readings_reports_and_data(classic):
    assert repr(classic).startswith("<Model 400-25-10: 10,285 weights, 10 classes")
    assert shown(classic).count("<img") == 1
    [reading] = nncore.predict(classic, s.THREE)
    assert repr(reading) == f"<Reading: '3', confidence {reading.confidence:.1%}>"
    assert shown(reading).count("<img") == 1
    assert "blank" in shown(nncore.predict(classic, []))
    report = nncore.check_gradient(classic, bug="missing-slope")
    assert "likely mistake missing-slope" in repr(report)
    assert 'class="differs" d="M' in shown(report)
    assert "failed" in shown(nncore.check_numbers(np.arange(38) / 100))
    assert shown(nncore.load_dataset("mnist")).count("<img") == 10
    assert "<td>3</td><td>5</td><td>75</td>" in shown(nncore.load_dataset("welch"))


def test_a_sweep_is_a_list_that_shows_a_table(cells):
    assert isinstance(cells, list)
    assert nncore.best(cells[:2] + cells[2:]).recipe.l2 == 0
    assert pickle.loads(pickle.dumps(cells)).varied == ["lambda"]
    assert repr(cells).startswith("<Sweep of 4 runs: best lambda 0, validation accuracy")
    assert shown(cells).count("<tr>") == 5
    assert cells.to_frame()[["lambda", "seed"]].to_numpy().tolist() == [[0, 0], [0, 1], [1000, 0], [1000, 1]]
    assert "test" not in shown(cells).partition("</style>")[2] + "".join(cells.to_frame().columns)
    assert cells.to_frame(test=True)["test_accuracy"].tolist() == [cell.result["test_accuracy"] for cell in cells]


def test_a_users_words_stay_text():
    frame = pd.DataFrame({MARKUP: np.linspace(0, 1, 20), "label": [MARKUP, MARKUP + "2"] * 10})
    run = nncore.train(data=frame, epochs=1)
    for result in (run.dataset, nncore.predict(run.model, frame)):
        assert "<img" not in result._repr_html_()
        assert "&lt;img" in result._repr_html_()


def test_importing_the_package_brings_in_nothing_slow():
    code = "import sys, nncore; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "scipy", "streamlit", "plotly", "joblib", "typeguard", "IPython"} & set(loaded)


@pytest.mark.outside
def test_the_example_notebook_runs(tmp_path):
    import nbformat
    from nbclient import execute

    notebook = nbformat.read(NOTEBOOK, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    outputs = [output for cell in execute(notebook, cwd=tmp_path).cells for output in cell.get("outputs", [])]
    html = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert all(f"<b>{kind}" in html for kind in ("Run", "Model", "Readings", "Dataset", "Sweep", "GradientReport"))
