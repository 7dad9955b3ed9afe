"""Signals and closed terminals lose nothing, and no worker outlives its parent."""

import csv
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import joblib
import psutil
import pytest

import nncore
from tests import samples

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
each_signal = pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])

PATIENCE = 60  # Seconds; only a hang takes this long.
TRAIN = "train --data mnist --train-size 4000 --json"
SWEEP = "sweep --data mnist --train-size 2000 --vary epochs=1,100000 --out r.csv --json"

PRELUDE = """
import os, signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # The tests may have been started with these ignored.
signal.signal(signal.SIGHUP, signal.SIG_DFL)
import nncore
from nncore.cli import main, training
from nncore.training.run import Run
from nncore.training.stopping import Reviews

def before(owner, name, action):
    original = getattr(owner, name)
    setattr(owner, name, lambda *args, **options: (action(*args), original(*args, **options))[1])

def send(name):
    os.kill(os.getpid(), getattr(signal, name))

def at_epoch_two(action):
    before(Reviews, "judge", lambda reviews, now, recipe: now.point.epoch == 2 and action())
"""


@pytest.fixture
def start(tmp_path):
    """Starts a command, in a process group of its own, after some code that plants a signal."""
    started = []

    def start(line, code="", **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [sys.executable, "-c", f"{PRELUDE}\n{code}\nmain()", *line.split()]
        env = os.environ | {"LOKY_MAX_CPU_COUNT": "2"}
        started.append(subprocess.Popen(command, cwd=tmp_path, env=env, text=True, start_new_session=True, **options))
        return started[-1]

    yield start
    for process in started:
        with process, suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def finish(process, name=None):
    """Checks that it ends cleanly, and with the status for that signal. Returns its lines of JSON."""
    out, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == (128 + getattr(signal, name) if name else 0), errors
    assert "Traceback" not in (errors or "") and "Warning" not in (errors or "")
    return [json.loads(line) for line in (out or "").splitlines()]


def rows(folder):
    return list(csv.DictReader((folder / "r.csv").read_text().splitlines()))


@each_signal
def test_a_signal_keeps_the_network_so_far(start, tmp_path, name):
    [result] = finish(start(f"{TRAIN} --batch-size 32", f"at_epoch_two(lambda: send('{name}'))"), name)
    assert (result["outcome"], result["epochs_done"], result["saved"]) == ("stopped", 2, "digitlab-stopped.npz")
    assert nncore.predict(nncore.load_model(tmp_path / result["saved"]), samples.THREE)[0].label == "3"


@pytest.mark.parametrize("method", ["--batch-size 0", "--optimizer lbfgs"])
def test_ctrl_c_waits_for_neither_a_whole_step_nor_the_scoring(start, tmp_path, method):
    code = """
from nncore.engine import backprop
training.SECONDS_TO_SCORE = -1
before(backprop, "cost_from", lambda *_: send("SIGINT"))  # In the first chunk of the first step.
"""
    [result] = finish(start(f"{TRAIN} {method} --test --out m.npz", code), "SIGINT")
    assert result["epochs_done"] == 0 and result["train_cost"] > 0 and result["test_accuracy"] is None
    nncore.load_model(tmp_path / "m.npz")


@pytest.mark.parametrize(
    ("moment", "out"), [("Run, 'score'", "--out m.npz"), ("Run, 'score'", ""), ("os, 'fsync'", "--out m.npz")]
)
def test_signals_while_scoring_or_saving_lose_nothing(start, tmp_path, moment, out):
    code = f"before({moment}, lambda *_: (send('SIGTERM'), send('SIGINT')))"
    [result] = finish(start(f"{TRAIN} --epochs 1 {out}", code), "SIGTERM")
    assert result["outcome"] == "finished"
    assert [path.name for path in tmp_path.iterdir()] == [result["saved"]]
    nncore.load_model(tmp_path / result["saved"])


def test_the_network_is_saved_before_it_is_scored(start, tmp_path):
    start(f"{TRAIN} --epochs 1 --out m.npz", "before(Run, 'score', lambda *_: send('SIGKILL'))").wait(PATIENCE)
    nncore.load_model(tmp_path / "m.npz")


@pytest.mark.parametrize("nohup", [False, True])
def test_a_closed_terminal_loses_nothing(start, tmp_path, nohup):
    code = f"""
window, terminal = os.openpty()
os.dup2(terminal, 1), os.dup2(terminal, 2)
signal.signal(signal.SIGHUP, signal.{"SIG_IGN" if nohup else "SIG_DFL"})
at_epoch_two(lambda: (os.close(window), send("SIGHUP")))
"""
    finish(start(f"{TRAIN} --epochs 4 --out m.npz", code), None if nohup else "SIGHUP")
    nncore.load_model(tmp_path / "m.npz")


def test_ctrl_c_may_end_the_reader_of_a_pipe_first(start, tmp_path):
    code = "reader, writer = os.pipe(); os.dup2(writer, 1); at_epoch_two(lambda: (os.close(reader), send('SIGINT')))"
    finish(start(TRAIN, code), "SIGINT")
    nncore.load_model(tmp_path / "digitlab-stopped.npz")


@each_signal
def test_an_interrupted_sweep_keeps_its_rows(start, tmp_path, name):
    process = start(SWEEP)
    first = json.loads(process.stdout.readline())
    os.killpg(process.pid, getattr(signal, name))  # As a terminal does: to the workers too.
    finish(process, name)
    assert [float(row["validation_accuracy"]) for row in rows(tmp_path)] == [first["validation_accuracy"]]


def test_a_signal_while_a_row_is_saved_keeps_it(start, tmp_path):
    assert len(finish(start(SWEEP, "before(os, 'fsync', lambda *_: send('SIGTERM'))"), "SIGTERM")) == 1
    assert len(rows(tmp_path)) == 1


IDLE = "nncore.sweep({'epochs': [1, 2]}, data='mnist', train_size=500); print(flush=True); time.sleep(600)"


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="one core needs no workers")
@pytest.mark.parametrize(("line", "code"), [(SWEEP, ""), ("", IDLE)], ids=["busy command", "idle Python"])
def test_no_worker_outlives_its_parent(start, line, code):
    process = start(line, code)
    process.stdout.readline()
    assert len(psutil.Process(process.pid).children()) >= 2
    process.kill()
    process.communicate(timeout=PATIENCE)  # Every child holds these pipes open until it ends.


def test_the_callers_choice_of_back_end_stands(start):
    code = """
import joblib
from nncore.training.workers import on_all_cores
with joblib.parallel_config("threading"):
    assert set(on_all_cores(os.getpid, [(), ()])) == {os.getpid()}
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
with joblib.parallel_config("loky", initializer=os.chdir, initargs=("/",)):
    assert set(on_all_cores(os.getcwd, [(), ()])) == {"/"} or joblib.cpu_count() == 1
sys.exit()
"""
    finish(start("", code))
