"""The training loop: take steps downhill, measure now and then, and know when to stop."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from nncore.engine import backprop
from nncore.engine.arrays import CHUNK, Array, Chunk, Examples
from nncore.engine.network import Network
from nncore.engine.optimizers import OPTIMIZERS, SCHEDULES, SCIPY_METHODS
from nncore.engine.scoring import Score, score
from nncore.engine.threads import one_thread

SAMPLE = 1000  # The training curve is measured on the first this many examples, so their order should be mixed.
CHECKPOINTS = 100  # A run is judged after each epoch, or this many times if it has more.
KEPT = 8_000_000  # Bytes of examples that are kept ready, where the same ones are needed again and again.
BLOWN_UP = 25  # A cost this many times the first one counts as diverged, even if still finite.


class Plan(Protocol):
    """The settings that the loop reads. A Recipe has them all."""

    @property
    def optimizer(self) -> str: ...
    @property
    def learning_rate(self) -> float: ...
    @property
    def schedule(self) -> str: ...
    @property
    def l2(self) -> float: ...
    @property
    def batch_size(self) -> int: ...
    @property
    def epochs(self) -> int: ...
    @property
    def patience(self) -> int: ...
    @property
    def seed(self) -> int: ...


@dataclass(frozen=True)
class Progress:
    """One moment of a run."""

    step: int
    epoch: float
    seconds: float
    train: Score
    validation: Score
    penalty: float
    network: Network


class Stop(Exception):  # noqa: N818 - a signal, not an error
    """Ends a run early. Its one argument is the outcome: "stopped", "diverged" or "stopped early"."""


@dataclass(eq=False)
class Training:
    """Trains `network` in place. Hooks may watch, wait, change `plan` or raise Stop."""

    network: Network
    train: Examples
    validation: Examples
    plan: Plan
    classify: bool = True
    differentiate: backprop.Differentiate = backprop.differentiate
    augment: Callable[[Examples, int, np.random.Generator], Iterator[Chunk]] | None = None  # In place of `chunks`.
    on_step: Callable[["Training"], None] = lambda training: None
    # Within the step of a large batch, which can take seconds.
    on_chunk: Callable[["Training"], None] = lambda training: None
    on_progress: Callable[[Progress], None] = lambda progress: None

    step: int = field(default=0, init=False)
    idle: float = field(default=0.0, init=False)  # Hooks add the seconds that they spent waiting.
    latest: Progress = field(init=False)

    def __post_init__(self) -> None:
        size = len(self.train)
        full_batch = self.plan.optimizer in SCIPY_METHODS or not self.plan.batch_size
        self.batch_size = size if full_batch else min(self.plan.batch_size, size)
        self.steps_per_epoch = math.ceil(size / self.batch_size)
        self.steps = self.plan.epochs * self.steps_per_epoch
        self._between_checkpoints = math.ceil(self.plan.epochs / CHECKPOINTS) * self.steps_per_epoch
        self._sample, self._validation = (each.replayable(KEPT) for each in (self.train[:SAMPLE], self.validation))
        self._gradient, self._part = self.network.copy(), self.network.copy()

    def run(self) -> str:
        """Trains until done, and returns the outcome. `latest` then holds the network to keep."""
        with one_thread(), np.errstate(all="ignore"):
            self._start = time.perf_counter()
            self.latest = self._first = self._best = self._snapshot()
            try:
                self.on_progress(self.latest)
                self.on_step(self)
                if self.plan.optimizer in SCIPY_METHODS:
                    self._minimise()
                else:
                    self._descend()
                self.measure()
            except Stop as stop:
                return str(stop)
        return "finished"

    def measure(self) -> None:
        """Reports this moment. Measuring more or less often never changes the run."""
        if self.latest.step == self.step:
            return
        progress = self._snapshot()
        if not math.isfinite(progress.train.cost + progress.validation.cost + progress.penalty):
            raise Stop("diverged")
        self.latest = progress
        self.on_progress(progress)

    def _descend(self) -> None:
        move = OPTIMIZERS[self.plan.optimizer](self.network.parameters)
        schedule = SCHEDULES[self.plan.schedule]
        rng = np.random.default_rng([self.plan.seed, 1])
        for _ in range(self.plan.epochs):
            for _ in self._gradients(self.train[rng.permutation(len(self.train))], rng):
                move(self._gradient.parameters, self.plan.learning_rate * schedule(self.step / self.steps))
                self._stepped()

    def _gradients(self, examples: Examples, rng: np.random.Generator) -> Iterator[None]:
        """Computes the gradient of each batch in turn."""
        size, count = self.batch_size, len(examples)

        def chunks(some: Examples, length: int) -> Iterator[Chunk]:
            return self.augment(some, length, rng) if self.augment else some.chunks(length)

        if size > CHUNK:
            for start in range(0, count, size):
                batch = examples[start : start + size]
                self._accumulate(chunks(batch, CHUNK), len(batch))
                yield
            return
        for inputs, targets in chunks(examples, CHUNK // size * size):
            for start in range(0, len(inputs), size):
                end, decay = start + size, self.plan.l2 / count
                self.differentiate(self.network, inputs[start:end], targets[start:end], decay, self._gradient)
                yield

    def _accumulate(self, chunks: Iterable[Chunk], count: int) -> float:
        """The gradient of a large batch as the weighted mean of its chunks' gradients. Returns J."""
        decay = self.plan.l2 / len(self.train)
        total, cost = self._gradient.parameters, backprop.penalty(self.network, decay)
        total[...] = 0
        for inputs, targets in chunks:
            self.on_chunk(self)
            z = self.differentiate(self.network, inputs, targets, decay, self._part)
            total += len(inputs) / count * self._part.parameters
            cost += float(self.network.architecture.head.cost(z, targets).sum(dtype=np.float64)) / count
        return cost

    def _minimise(self) -> None:
        from scipy.optimize import minimize

        parameters = self.network.parameters
        chunks = self.train[np.argsort(self.train.rows)].replayable(KEPT)  # In the order of memory.

        def cost_and_gradient(trial: Array) -> tuple[float, Array]:
            parameters[...] = trial
            cost = self._accumulate(chunks(), len(self.train))
            return cost, self._gradient.parameters.astype(np.float64)

        def after_iteration(intermediate_result: Any) -> None:
            parameters[...] = intermediate_result.x
            self._stepped()
            if self.plan.l2 != l2:
                raise StopIteration  # SciPy's memory of the old cost's curvature no longer holds.

        l2 = None
        while self.plan.l2 != l2 and self.step < self.steps:
            l2 = self.plan.l2
            with one_thread():
                parameters[...] = minimize(
                    cost_and_gradient,
                    parameters.astype(np.float64),
                    jac=True,
                    method=SCIPY_METHODS[self.plan.optimizer],
                    callback=after_iteration,
                    options={"maxiter": self.steps - self.step},
                ).x

    def _stepped(self) -> None:
        self.step += 1
        if self.step % self._between_checkpoints == 0 or self.step == self.steps:
            self.measure()
            self._judge(self.latest)
        self.on_step(self)

    def _judge(self, now: Progress) -> None:
        most = BLOWN_UP * max(self._first.train.cost, 1)
        if now.train.cost > most or now.penalty > most + BLOWN_UP * self._first.penalty:
            raise Stop("diverged")
        if now.validation.cost < self._best.validation.cost:
            self._best = now
        elif self.plan.patience and now.epoch - self._best.epoch >= self.plan.patience:
            self.latest = self._best
            raise Stop("stopped early")

    def _snapshot(self) -> Progress:
        return Progress(
            step=self.step,
            epoch=self.step / self.steps_per_epoch,
            train=score(self.network, self._sample(), self.classify),
            validation=score(self.network, self._validation(), self.classify),
            penalty=backprop.penalty(self.network, self.plan.l2 / len(self.train)),
            network=self.network.copy(),
            seconds=time.perf_counter() - self._start - self.idle,
        )
