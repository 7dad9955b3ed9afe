"""Sweeps run where joblib is told to run them, and survive the loss of a worker."""

import csv
import os
import socket
import subprocess
import sys
import time

import psutil
import pytest
from joblib import parallel_config

import nncore
from nncore.training import sweep as sweeps
from nncore.training.workers import on_all_cores

VARY = {"hidden": [2, 3]}
# The first run ends at once, and the others take far longer than any test.
UNEVEN = ["--data", "spiral", "--vary", "epochs=1,99999,100000", "--batch-size", "1"]


def costs(cells):
    return [cell.result["validation_cost"] for cell in cells]


@pytest.fixture(scope="module")
def expected():
    return [nncore.train(data="moons", epochs=3, hidden=each).summary()["validation_cost"] for each in VARY["hidden"]]


@pytest.fixture
def start(tmp_path):
    """Starts `digitlab sweep` in the test's folder, after any Python in `before`."""
    started = []

    def sweep(*arguments, before=""):
        command = [sys.executable, "-c", f"{before}\nfrom nncore.cli import main\nmain()", "sweep", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen([*command, "--out", "rows.csv"], cwd=tmp_path, encoding="utf-8", **pipes))
        return started[-1]

    yield sweep
    for process in started:
        process.kill()
        process.communicate()


def ends_with_a_sentence(process, status, words):
    _, errors = process.communicate(timeout=90)
    assert (process.returncode, errors.count("\n")) == (status, 1), errors
    assert words in errors


def rows_in(folder):
    return list(csv.DictReader((folder / "rows.csv").read_text("utf-8").splitlines()))


@pytest.mark.parametrize("back_end", ["loky", "threading", "multiprocessing", "sequential"])
def test_each_back_end_gives_the_same_cells(back_end, expected):
    with parallel_config(back_end, n_jobs=2):
        assert costs(nncore.sweep(VARY, data="moons", epochs=3)) == expected


def test_n_jobs_is_obeyed():
    def process(seconds):
        time.sleep(seconds)
        return os.getpid()

    with parallel_config(n_jobs=1):
        assert set(on_all_cores(process, [(0,)] * 4)) == {os.getpid()}
    with parallel_config(n_jobs=3):
        assert os.getpid() not in set(on_all_cores(process, [(0,)] * 4))
        assert sum("LokyProcess" in " ".join(child.cmdline()) for child in psutil.Process().children()) == 3


def test_in_python_the_error_holds_the_finished_cells(monkeypatch):
    def cell(recipe, dataset, finish=sweeps._cell):
        if recipe.hidden == (4,):  # The third run starts only once another has finished.
            time.sleep(0.3)
            os._exit(1)
        return finish(recipe, dataset)

    monkeypatch.setattr(sweeps, "_cell", cell)
    with parallel_config(n_jobs=2), pytest.raises(nncore.WorkerLost, match="killed") as raised:
        nncore.sweep({"hidden": [2, 3, 4]}, data="moons", epochs=1)
    assert 1 <= len(raised.value.finished.to_frame()) <= 2


def test_a_killed_worker_gets_a_sentence_and_the_rows_stay(start, tmp_path):
    process = start(*UNEVEN, before="import joblib; joblib.parallel_config(n_jobs=2)")
    process.stdout.readline()
    next(each for each in psutil.Process(process.pid).children(True) if "LokyProcess" in str(each.cmdline())).kill()
    ends_with_a_sentence(process, 1, "killed, perhaps for lack of memory. The sweep ended after 1 of 3 runs.")
    assert [row["epochs"] for row in rows_in(tmp_path)] == ["1"]


def test_without_dask(start):
    process = start(*UNEVEN, "--dask", "127.0.0.1:1", before="import sys; sys.modules['distributed'] = None")
    ends_with_a_sentence(process, 2, "Dask is not installed")


@pytest.fixture
def cluster(tmp_path_factory, monkeypatch):
    """Its worker is in another folder than the test's files. A run is given up after it has killed one worker."""
    import dask
    from distributed import LocalCluster

    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(host="127.0.0.1", n_workers=1, threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster,
    ):
        yield cluster


def runs_on(client):
    """How many runs the cluster's workers have finished."""

    def count(dask_worker):
        ends = [entry[0] for entry in dask_worker.state.log if entry[1] == "put-in-memory"]
        return sum("cell" in str(key) for key in ends)

    return sum(client.run(count).values())


@pytest.mark.outside
def test_a_cluster_trains_on_a_file_that_only_the_user_has(cluster, start, tmp_path, expected):
    (tmp_path / "marks.csv").write_text("hours,y\n" + "".join(f"{n / 2},{n > 12}\n" for n in range(30)), "utf-8")
    with cluster.get_client() as client:
        assert not any(client.run(os.path.exists, "marks.csv").values())
        process = start(
            "--data", "marks.csv", "--vary", "hidden=2,3", "--epochs", "3", "--dask", cluster.scheduler_address
        )
        _, errors = process.communicate(timeout=90)
        assert (process.returncode, errors) == (0, "marks.csv: The label is y.\n")
        assert runs_on(client) == 2
        here = [nncore.train(data=tmp_path / "marks.csv", epochs=3, hidden=each) for each in (2, 3)]
        assert [float(row["validation_cost"]) for row in rows_in(tmp_path)] == [
            run.kept.validation_cost for run in here
        ]
        cluster.scale(2)  # With a single thread, joblib would do the work here.
        client.wait_for_workers(2)
        with parallel_config("dask"):
            assert costs(nncore.sweep(VARY, data="moons", epochs=3)) == expected
        assert runs_on(client) == 4


@pytest.mark.outside
@pytest.mark.parametrize("lost", ["worker", "cluster"])
def test_a_loss_on_the_cluster_gets_a_sentence_and_the_rows_stay(cluster, start, tmp_path, lost):
    process = start(*UNEVEN, "--dask", cluster.scheduler_address)
    process.stdout.readline()
    if lost == "worker":
        time.sleep(1)  # Until it has begun the next run.
        psutil.Process(cluster.workers[0].pid).kill()
    else:
        cluster.sync(cluster.scheduler.close)
        psutil.Process(cluster.workers[0].pid).kill()  # Or closing the cluster would wait for its run.
    ends_with_a_sentence(process, 1, "The sweep ended after 1 of 3 runs.")
    assert [row["epochs"] for row in rows_in(tmp_path)] == ["1"]


@pytest.mark.outside
def test_an_address_at_which_nobody_listens(start):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        process = start(*UNEVEN, "--dask", f"tcp://127.0.0.1:{closed.getsockname()[1]}")
        ends_with_a_sentence(process, 2, "No Dask scheduler answers at tcp://127.0.0.1:")
