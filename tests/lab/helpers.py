"""What the lab's tests share."""

import errno
import time
from contextlib import contextmanager
from dataclasses import fields, is_dataclass

import numpy as np
import pytest

import nncore
from nncore.engine.network import Network
from nncore.lab.store import RECEIVED
from nncore.training.stopping import Stop
from nncore.training.training import Watcher

TINY = nncore.Recipe(data="t.csv", epochs=4, hidden=2, batch_size=4)
ENDLESS = TINY.but(epochs=100_000, batch_size=1)


def wait_for(condition):
    for _ in range(12_000):
        if result := condition():
            return result
        time.sleep(0.005)
    raise AssertionError("It never happened.")


def table(seed=0):
    rows = np.random.default_rng(seed).normal(size=(40, 3))
    return "".join(f"{a:.3f},{b:.3f},{'yes' if a * b > c / 3 else 'no'}\n" for a, b, c in rows).encode()


def received(space, data):
    """The bytes as an uploaded file."""
    file = space.keeper.store.scratch() / RECEIVED
    file.write_bytes(data)
    return file


def add_data(space, name="t.csv", seed=0):
    space.examine({name: received(space, table(seed))})
    return space.add_dataset()


def download(space):
    return b"".join(space.pack())


def restore(space, data):
    with space.keeper.store.scratch_for_now() as folder:
        (folder / RECEIVED).write_bytes(data)
        return space.restore(folder / RECEIVED, "w.zip")


def ended(space, number):
    wait_for(lambda: space.snapshot.runs[number].outcome)
    return space.snapshot.runs[number]


def swept(space, number):
    wait_for(lambda: space.snapshot.sweeps[number].state.has_ended)
    return space.snapshot.sweeps[number]


def step(space, number):
    before = space.snapshot.runs[number].kept_step
    space.resume(number, one_step=True)
    wait_for(lambda: space.snapshot.runs[number].kept_step > before or space.snapshot.runs[number].outcome)


def weights(run):
    return run.model.network.parameters


def weights_after(steps, recipe, dataset):
    class Halt(Watcher):
        def between_steps(self, training):
            training.next_look = steps
            if training.step >= steps:
                raise Stop

    return nncore.Run(recipe, dataset).train(Halt()).network.parameters


def repeats(space, run):
    """Whether its recipe, trained in one go, gives the very same network."""
    again = nncore.train(run.recipe, space.dataset(run.recipe.data))
    return again.outcome == run.outcome and np.array_equal(again.network.parameters, weights(run))


def plain(value):
    """Anything of a snapshot, as values that compare by their contents."""
    if isinstance(value, Network):
        return plain(value.parameters)
    if isinstance(value, np.ndarray):
        return value.dtype.name, value.shape, value.tobytes()
    if is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in fields(value) if each.name != "upload"}
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


@contextmanager
def full_disk():
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.fsync", refuse)
        patch.setattr("nncore.lab.moments.write_moment", refuse)
        yield
