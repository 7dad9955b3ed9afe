"""How a run ends and which network it keeps, however it is watched or interrupted."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

import nncore
from nncore.data.bundled import bundled
from nncore.engine.optimizers import OPTIMIZERS
from nncore.recipes.recipe import Change
from nncore.training.training import Training, Watcher


class EveryStep(Watcher):
    def __init__(self, look):
        self.look = look

    def between_steps(self, training):
        self.look(training)
        training.next_look = training.step + 1


def digitlab(line, folder):
    return subprocess.run([sys.executable, "-m", "nncore", *line.split()], cwd=folder, capture_output=True, text=True)


def test_patience_is_in_epochs_however_many_there_are():
    short, long = (nncore.train(nncore.preset("overfitting"), patience=3, epochs=n) for n in (100, 3000))
    assert short.outcome == long.outcome == "stopped early"
    assert short.kept.epoch == long.kept.epoch == long.history[-1].epoch - 3
    assert (short.network.parameters == long.network.parameters).all()


@pytest.mark.parametrize(
    "settings",
    [
        {"learning_rate": 1000, "l2": 100_000},
        {"learning_rate": 30, "l2": 200},
        {"changes": "35:lambda:100000,35:learning-rate:1000"},
        {"changes": "35:lambda:100000,35:learning-rate:1000", "epochs": 200},
    ],
)
def test_a_diverged_run_keeps_the_same_step_however_closely_it_is_watched(quick, settings):
    recipe = quick.but(optimizer="sgd", schedule="constant", **settings)
    alone, watched = nncore.train(recipe), nncore.Run(recipe, bundled("mnist")).train(EveryStep(Training.measure))
    assert len(watched.history) > len(alone.history)
    assert alone.outcome == watched.outcome == "diverged"
    assert alone.kept_step == watched.kept_step
    assert (alone.network.parameters == watched.network.parameters).all()
    assert alone.summary() | {"seconds": 0} == watched.summary() | {"seconds": 0}


@pytest.mark.parametrize("preset", ["ng", "welch"])
def test_scipy_finishes_with_the_right_gradient_and_stalls_with_the_wrong_sign(preset):
    assert nncore.train(nncore.preset(preset)).outcome == "finished"
    assert nncore.train(nncore.preset(preset), bug="wrong-sign").outcome == "stalled"


@pytest.mark.parametrize("optimizer", ["lbfgs", "bfgs"])
def test_reaching_the_minimum_early_is_finishing(tmp_path, optimizer):
    (tmp_path / "t.csv").write_text("hours,passed\n" + "".join(f"{n / 2},{n > 12}\n" for n in range(30)))
    run = nncore.train(data=tmp_path / "t.csv", optimizer=optimizer, hidden=3, epochs=5000)
    assert run.outcome == "finished"
    assert 0 < run.history[-1].step < 5000


def test_a_stalled_run_exits_with_1(tmp_path):
    done = digitlab("train --preset ng --train-size 200 --bug wrong-sign", tmp_path)
    assert done.returncode == 1
    assert "stalled" in done.stdout
    assert "gradient" in done.stderr


def test_a_change_of_rate_is_no_change_under_lbfgs(quick):
    rate, l2 = Change(2, "learning-rate", 0.5), Change(3, "lambda", 50)
    assert quick.with_change(rate).with_change(l2).effective_changes() == [rate, l2]

    lbfgs = quick.but(optimizer="lbfgs", epochs=6)
    assert lbfgs.with_change(rate).with_change(l2).changes == (l2,)
    assert lbfgs.but(changes=[rate, l2]).effective_changes() == [l2]
    plain, new_rate, new_l2 = (nncore.train(lbfgs, changes=each).network.parameters for each in ([], [rate], [l2]))
    assert (new_rate == plain).all()
    assert (new_l2 != plain).any()


def test_a_sweep_in_which_every_run_diverged_says_so(tmp_path):
    line = "sweep --data mnist --train-size 500 --epochs 2 --lambda 100000 --vary learning-rate=500,1000"
    done = digitlab(line, tmp_path)
    assert done.returncode == 1
    [sentence] = done.stderr.splitlines()
    assert sentence.startswith("Every run diverged")
    assert "Best" not in done.stdout


@pytest.mark.parametrize(
    ("settings", "outcome"),
    [({"optimizer": name}, "finished") for name in OPTIMIZERS]
    + [
        ({"dropout": 0.3}, "finished"),
        ({"augmentation": 0.5, "label_noise": 0.2}, "finished"),
        ({"changes": "3:lambda:50,7:learning-rate:0.1"}, "finished"),
        ({"batch_size": 520, "dropout": 0.3, "augmentation": 0.5}, "finished"),
        ({"batch_size": 0}, "finished"),
        ({"batch_size": 0, "dropout": 0.3}, "finished"),
        ({"train_size": 40, "batch_size": 20, "epochs": 50, "learning_rate": 0.5, "patience": 3}, "stopped early"),
        ({"optimizer": "sgd", "changes": "6:lambda:100000,6:learning-rate:1000"}, "diverged"),
    ],
    ids=str,
)
def test_a_run_goes_on_from_any_step_as_if_it_had_never_been_cut(quick, settings, outcome):
    recipe = quick.but(train_size=700, batch_size=160, hidden=8).but(settings)
    data = bundled("mnist")
    start, checkpoints, curve = nncore.Run(recipe, data).network, [], []
    saver = EveryStep(lambda training: checkpoints.append(pickle.dumps(training.checkpoint())))
    ending, kept = Training(recipe, data, start, curve.append).run(saver)
    assert ending == outcome
    assert len(checkpoints) > 3

    for step, checkpoint in enumerate(map(pickle.loads, checkpoints)):
        rest = []
        again, kept_again = Training(recipe, data, start, rest.append).run(Watcher(), resume=checkpoint)
        assert (checkpoint.step, again, kept_again.point.step) == (step, ending, kept.point.step)
        np.testing.assert_array_equal(kept_again.parameters, kept.parameters)
        assert points_after(step, rest) == points_after(step, curve)


def test_a_checkpoint_taken_straight_after_resuming_has_the_same_order_of_batches(quick):
    recipe, data = quick.but(train_size=700, batch_size=160, hidden=8), bundled("mnist")
    start, checkpoints, again = nncore.Run(recipe, data).network, [], []
    Training(recipe, data, start, list).run(EveryStep(lambda training: checkpoints.append(training.checkpoint())))
    resumed = checkpoints[7]  # In the middle of the second epoch.
    Training(recipe, data, start, list).run(EveryStep(lambda training: again.append(training.checkpoint())), resumed)
    assert (again[0].step, again[0].shuffler) == (7, resumed.shuffler)


def points_after(step, curve):
    return [progress.point._replace(seconds=0) for progress in curve if progress.point.step > step]
