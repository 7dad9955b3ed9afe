from functools import partial

import pytest

import nncore
from nncore.lab.items import Key, Kind
from nncore.lab.pacing import DURATIONS, Pace
from nncore.lab.process import WorkerProcess
from nncore.lab.scheduler import Scheduler
from nncore.recipes.plan import plan
from tests.lab import tasks
from tests.lab.helpers import ENDLESS, TINY, add_data, ended, repeats, step, swept, wait_for, weights

LONG = TINY.but(epochs=100_000)  # As long as a sweep's run may be.


class ByHand(Scheduler):
    """The test gives out the turns, so it decides what happens in the middle of one."""

    def __init__(self, workers):
        super().__init__(0)
        self.workers, self.job = workers, None

    def add(self, job):
        self.job = job

    def turn(self, worker=0, seconds=60, meanwhile=lambda: None):
        with self.lock:
            order = self.job.order(worker, seconds)
        meanwhile()
        reply = self.workers[worker].ask(order)
        with self.lock:
            self.job.deliver(worker, reply)


@pytest.fixture(scope="module")
def workers():
    workers = [WorkerProcess(), WorkerProcess()]
    yield workers
    for worker in workers:
        worker.close()


@pytest.fixture
def by_hand(workers, open_space):
    scheduler = ByHand(workers)
    add_data(space := open_space(scheduler=scheduler))
    return space, scheduler


@pytest.mark.parametrize("optimizer", ["adam", "lbfgs"])
def test_pace_pauses_and_changes_leave_a_run_that_its_recipe_repeats(space, quick, monkeypatch, optimizer):
    monkeypatch.setitem(DURATIONS, Pace.NORMAL, 0.5)
    space.set_pace(Pace.NORMAL)
    number = space.train(quick.but(optimizer=optimizer, epochs=6), paused=True)
    for _ in range(3):
        space.resume(number, one_step=True)
    wait_for(lambda: space.snapshot.runs[number].kept_step == 3)
    space.change_setting("lambda", 50)
    space.resume(number)
    run = ended(space, number)
    assert run.recipe.texts()["changes"] == "3:lambda:50"
    assert (weights(run) == nncore.train(run.recipe).network.parameters).all()
    assert not (weights(run) == nncore.train(run.recipe, changes="none").network.parameters).all()
    assert (space.model_at(run, len(run.moments) - 1).network.parameters == weights(run)).all()


@pytest.mark.parametrize("settings", [{}, {"optimizer": "momentum", "dropout": 0.3}, {"patience": 2, "l2": 0}])
def test_a_run_that_moves_at_every_turn_repeats_and_has_each_point_once(by_hand, settings):
    space, scheduler = by_hand
    number, turns = space.train(TINY.but(settings, epochs=30, learning_rate=0.3)), 0
    while not space.snapshot.runs[number].outcome:
        change = partial(space.change_setting, "learning-rate", 0.1 + turns / 100)
        scheduler.turn(turns % 2, seconds=60 if turns % 3 else 0, meanwhile=change)  # Some turns end before a step.
        turns += 1
    run = space.snapshot.runs[number]
    steps = [point.step for point in run.history]
    assert steps == sorted(set(steps))
    assert repeats(space, run)


def test_a_change_that_comes_too_late_is_no_part_of_the_recipe(by_hand):
    space, scheduler = by_hand
    recipe = TINY.but(optimizer="lbfgs", epochs=1000, hidden="none")
    iterations = nncore.train(recipe, space.dataset("t.csv")).kept_step  # It soon finds the minimum.
    number = space.train(recipe, paused=True)
    for _ in range(iterations + 1):
        space.resume(number, one_step=True)
    scheduler.turn(meanwhile=partial(space.change_setting, "lambda", 50))
    assert space.snapshot.runs[number].recipe == recipe
    assert repeats(space, space.snapshot.runs[number])


def test_a_run_that_is_paused_between_two_points_is_measured_before_it_rests(by_hand, quick):
    space, scheduler = by_hand
    number = space.train(quick.but(hidden=1000, train_size=64, batch_size=1))  # Too slow to measure at every turn.
    for _ in range(3):
        scheduler.turn(seconds=0)
    space.pause(number)
    while scheduler.job.due(0) is not None:
        scheduler.turn()
    paused_at = space.snapshot.runs[number].kept_step
    space.resume(number, one_step=True)
    scheduler.turn()
    assert space.snapshot.runs[number].kept_step == paused_at + 1


def test_a_run_rests_while_nobody_watches(space, open_space, quick, scheduler):
    watching = []
    resting = open_space("resting", may_work=lambda: bool(watching))
    number = resting.train(quick)
    wait_for(lambda: resting.snapshot.runs[number].history)
    reached = resting.snapshot.runs[number].kept_step
    ended(space, space.train(quick))  # Long enough for it to have finished too.
    assert (resting.snapshot.runs[number].outcome, resting.snapshot.runs[number].kept_step, reached) == (None, 0, 0)
    watching.append(True)
    scheduler.wake()
    assert ended(resting, number).outcome == "finished"


def test_a_sweep_rests_unwatched_and_cancelling_it_spares_another(space, open_space, scheduler):
    watching = []
    add_data(other := open_space("other", may_work=lambda: bool(watching)))
    short = other.sweep(plan(TINY, {"seed": "lin:0:7:8"}), ["seed"])
    long = space.sweep([TINY, LONG], ["epochs"])
    wait_for(lambda: space.snapshot.sweeps[long].cells)
    assert not other.snapshot.sweeps[short].cells
    watching.append(True)
    scheduler.wake()
    wait_for(lambda: other.snapshot.sweeps[short].cells)
    space.cancel_sweep(long)
    short, long = swept(other, short), space.snapshot.sweeps[long]
    assert (long.state, len(long.cells), short.state) == ("cancelled", 1, "finished")
    assert sorted(cell.recipe.seed for cell in short.cells) == list(range(8))


def test_a_tiny_sweep_ends_while_another_visitors_fills_every_core(space, open_space):
    long = space.sweep(plan(LONG, {"seed": "lin:0:7:8"}), ["seed"])
    add_data(other := open_space("other"))
    assert swept(other, other.sweep(plan(TINY, {"seed": "0,1,2"}), ["seed"])).state == "finished"
    assert not space.snapshot.sweeps[long].cells


def test_a_visitors_old_job_is_not_held_back_by_their_new_one(open_space):
    scheduler = Scheduler(1)
    try:
        space = open_space(scheduler=scheduler)
        add_data(space)
        number = space.train(ENDLESS)
        wait_for(lambda: len(space.snapshot.runs[number].history) > 5)
        before = len(space.snapshot.runs[number].history)
        space.call(partial(tasks.take_turns, 15)).result(60)
        assert len(space.snapshot.runs[number].history) > before + 3  # A turn of its own usually adds a point.
    finally:
        scheduler.close()


def test_a_dead_worker_or_deleted_data_harms_no_other_run(space, open_space):
    add_data(other := open_space("other"))
    theirs = other.train(ENDLESS)
    mine = space.train(TINY.but(optimizer="lbfgs", epochs=20, l2=0), paused=True)
    step(space, mine)
    sweep = space.sweep(plan(TINY, {"seed": "lin:0:5:6"}), ["seed"])
    other.delete(Key(Kind.DATA, 1))
    assert other.snapshot.runs[theirs].state == "paused"
    with pytest.raises(nncore.InputError, match="more memory"):
        other.call(tasks.die).result(60)
    space.resume(mine)
    assert repeats(space, ended(space, mine))
    assert (swept(space, sweep).state, len(space.snapshot.sweeps[sweep].cells)) == ("finished", 6)


def test_a_cancelled_call_ends_in_the_worker(space, tmp_path):
    future = space.call(partial(tasks.go_on_until_ended, tmp_path))
    wait_for((tmp_path / "began").exists)
    future.cancel()
    wait_for((tmp_path / "ended").exists)


def test_a_task_that_cannot_be_sent_takes_no_core_away(space):
    for _ in range(3):  # More than there are workers.
        with pytest.raises(nncore.InputError, match="log says why"):
            space.call(lambda turn: None).result(60)
    assert ended(space, space.train(TINY)).outcome == "finished"
