"""A run under way: it takes steps with the engine's loop, measures now and then, and lets a watcher look on."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from nncore.data.dataset import Dataset
from nncore.engine import backprop
from nncore.engine.arrays import Array, Batch
from nncore.engine.descent import descend
from nncore.engine.network import Network
from nncore.engine.optimizers import OPTIMIZERS, SCHEDULES
from nncore.gradients.check import Problem, check, examples_to_check
from nncore.gradients.mistakes import backward_with
from nncore.gradients.smoothing import Smoothing
from nncore.models.scoring import score
from nncore.recipes.recipe import Recipe
from nncore.threads import one_thread
from nncore.training.batches import Batches, LargeBatch, cost_and_gradient, examples_of
from nncore.training.progress import Point, Progress
from nncore.training.scipy_methods import minimise
from nncore.training.states import State
from nncore.training.stopping import Reviews, Stop, epochs_between_reviews
from nncore.training.tuning import working_copy

CURVE_SAMPLE = 1000  # The training curve is measured on the first this many examples, whose order is mixed.
STRETCH_WORK = 5e7  # Weights × examples between two looks by the watcher: a few milliseconds.
STEP_OVERHEAD = 100_000  # However small it is, a step takes as long as this many weights × examples.


class Watcher:
    """Looks on while a run trains. It may wait, measure, set `next_look`, change the recipe or raise Stop."""

    def between_steps(self, training: "Training") -> None:
        """Called before the first step, and then every few milliseconds."""

    def within_step(self, training: "Training") -> None:
        """Called during the step of a large batch, which can take many seconds."""


@dataclass(frozen=True)
class Checkpoint:
    """All that a run needs to go on exactly as if it had never been interrupted."""

    step: int
    seconds: float
    parameters: Array
    optimizer: dict[str, Any]
    shuffler: Mapping[str, Any]
    reviews: Reviews


class Training:
    """Trains a copy of `network`. `on_progress` is told of each point of the curves.

    `backward` takes the place of the backward pass that the recipe names.
    """

    def __init__(
        self,
        recipe: Recipe,
        dataset: Dataset,
        network: Network,
        on_progress: Callable[[Progress], None],
        backward: backprop.Backward | None = None,
    ) -> None:
        self.recipe, self.network = recipe, working_copy(network, recipe)
        self.step, self.seconds = 0, 0.0
        self.next_look = 0  # If this step is still to come, the watcher is called right after it.
        self._on_progress, self._classify = on_progress, bool(dataset.classes)

        train = examples_of(dataset, "train", recipe, network)
        self._training_size = len(train)
        self._sample = train[:CURVE_SAMPLE].cached_chunks()
        validation = examples_of(dataset, "validation", recipe, network)
        self._validation = validation.cached_chunks() if len(validation) else None
        self._batches = Batches(train, recipe, network, dataset.transform.shape)
        self.steps = recipe.epochs * self._batches.per_epoch
        self._steps_between_reviews = epochs_between_reviews(recipe) * self._batches.per_epoch
        self._smoothing = Smoothing(recipe.smoothing / len(train), dataset.transform.shape)
        self._backward = self._smoothing.added_to(backward or backward_with(recipe.bug))
        self._optimizer = None if recipe.uses_scipy else OPTIMIZERS[recipe.optimizer](self.network.parameters)
        self._measured: Progress | None = None

    def run(self, watcher: Watcher, resume: Checkpoint | None = None) -> tuple[State, Progress]:
        """Trains to the end. Returns how it ended, and the network to keep."""
        self._watcher, self._clock = watcher, time.perf_counter()
        with one_thread(), np.errstate(all="ignore"):
            if resume:
                self._restore(resume)
            else:
                first = self.measure()
                self._reviews = Reviews(first.point, first, first)
            try:
                self._call_watcher(watcher.between_steps)
                outcome = self._minimise() if self.recipe.uses_scipy else self._descend()
                last = self.measure()
                best = self._reviews.best
                kept = best if self.recipe.patience and best.point.beats(last.point) else last
            except Stop as stop:
                outcome, kept = stop.outcome, stop.kept or self.measure()
        return (outcome, kept) if kept.is_finite else (State.DIVERGED, self._reviews.latest)

    def measure(self) -> Progress:
        """Scores the network as it is, and reports that as a point of the curves. It never changes the run."""
        if self._measured is None or self._measured.point.step != self.step:
            validation_cost, validation_accuracy = None, None
            if self._validation:
                validation_cost, validation_accuracy = score(self.network, self._validation(), self._classify)
            point = Point(
                self.step,
                self.step / self._batches.per_epoch,
                self.seconds,
                *score(self.network, self._sample(), self._classify),
                validation_cost,
                validation_accuracy,
                backprop.penalty(self.network, self._decay(self.step - 1)) + self._smoothing.penalty(self.network),
            )
            self._measured = Progress(point, self.network.parameters.copy())
            if self._measured.is_finite or self.step == 0:
                self._on_progress(self._measured)
        return self._measured

    def checkpoint(self) -> Checkpoint:
        """For a watcher to call. SciPy's memory of the curvature is not in it."""
        optimizer = {name: np.copy(value) for name, value in vars(self._optimizer).items()} if self._optimizer else {}
        optimizer.pop("theta", None)
        shuffler = self._batches.shuffler_state(self.step)
        parameters = self.network.parameters.copy()
        return Checkpoint(self.step, self.seconds, parameters, optimizer, shuffler, replace(self._reviews))

    def _restore(self, checkpoint: Checkpoint) -> None:
        self.step, self.seconds = checkpoint.step, checkpoint.seconds
        self.network.parameters[:] = checkpoint.parameters
        for name, value in checkpoint.optimizer.items():
            setattr(self._optimizer, name, value.copy() if value.ndim else value.item())
        self._reviews = replace(checkpoint.reviews)
        self._batches.restore(checkpoint.step, checkpoint.shuffler)

    def _decay(self, step: int) -> float:
        return backprop.weight_decay(self.recipe.value_at("lambda", step), self._training_size)

    def _descend(self) -> State:
        assert self._optimizer is not None
        batches, schedule = self._batches.starting_at(self.step), SCHEDULES[self.recipe.schedule]
        small = partial(backprop.gradient_of, backward=self._backward)
        gradient_of = self._gradient_in_chunks if self._batches.are_large else small
        while self.step < self.steps:
            end, rate = self._next_stop(), self.recipe.value_at("learning-rate", self.step)
            rates = [rate * schedule(step / self.steps) for step in range(self.step, end)]
            descend(self.network, self._optimizer, batches, rates, self._decay(self.step), gradient_of)
            self._advance_to(end)
        return State.FINISHED

    def _next_stop(self) -> int:
        """The next step after which there is something else to do than take another."""
        work = self._batches.size * len(self.network.parameters) + STEP_OVERHEAD
        length = 1 if self._batches.are_large else max(int(STRETCH_WORK / work), 1)
        review = (self.step // self._steps_between_reviews + 1) * self._steps_between_reviews
        changes = [change.step for change in self.recipe.changes]
        return min(end for end in (self.step + length, review, self.next_look, self.steps, *changes) if end > self.step)

    def _cost_and_gradient(self, network: Network, batch: LargeBatch, decay: float) -> tuple[float, Array]:
        on_chunk = partial(self._call_watcher, self._watcher.within_step)
        cost, gradient = cost_and_gradient(network, batch, decay, self._backward, on_chunk)
        return cost + self._smoothing.penalty(network), gradient

    def _gradient_in_chunks(self, network: Network, batch: LargeBatch, decay: float) -> Array:
        return self._cost_and_gradient(network, batch, decay)[1]

    def _minimise(self) -> State:
        whole = self._batches.whole()

        def cost_and_gradient_at(trial: Array) -> tuple[float, Array]:
            network = working_copy(Network(self.network.architecture, trial), self.recipe)
            return self._cost_and_gradient(network, whole, self._decay(self.step))

        def on_iteration(parameters: Array) -> None:
            self.network.parameters[:] = parameters
            self._advance_to(self.step + 1)
            if self._lambda_is_set_now():
                raise StopIteration  # SciPy's memory of the old cost's curvature no longer holds.

        while self.step < self.steps:
            began = self.step
            minimise(
                self.recipe.optimizer, cost_and_gradient_at, self.network.parameters, self.steps - began, on_iteration
            )
            if self.step == self.steps or (self.step > began and self._lambda_is_set_now()):
                continue
            # SciPy found no lower cost. Its own status does not tell a minimum from a wrong gradient; a check does.
            if not self._gradient_is_right(whole):
                return State.STALLED
            later = [
                step for step, name, _ in self.recipe.changes if name == "lambda" and self.step < step < self.steps
            ]
            if not later:
                break
            self._advance_to(later[0])  # At a minimum, the iterations until then would change nothing.
        return State.FINISHED

    def _gradient_is_right(self, whole: LargeBatch) -> bool:
        x, y, _ = next(iter(whole.chunks()))
        count = examples_to_check(self.network.architecture)
        batch = Batch(x[:count].astype(np.float64), y[:count].astype(np.float64))
        problem = Problem(self.network.copy(np.float64), batch, self._decay(self.step))
        return check(problem, backprop.gradient_of(*problem, self._backward), smoothing=self._smoothing).passed

    def _lambda_is_set_now(self) -> bool:
        return any(change.step == self.step and change.setting == "lambda" for change in self.recipe.changes)

    def _advance_to(self, step: int) -> None:
        self.step = step
        if step % self._steps_between_reviews == 0 or step == self.steps:
            self._add_time()
            self._reviews.judge(self.measure(), self.recipe)
        elif not np.isfinite(self.network.parameters).all():
            raise self._reviews.diverged()  # There is no way back from infinity, so the next review would say the same.
        self._call_watcher(self._watcher.between_steps)

    def _call_watcher(self, hook: Callable[["Training"], None]) -> None:
        """The watcher's time, which includes pauses, is not the run's."""
        self._add_time()
        hook(self)
        self._clock = time.perf_counter()

    def _add_time(self) -> None:
        now = time.perf_counter()
        self.seconds, self._clock = self.seconds + now - self._clock, now
