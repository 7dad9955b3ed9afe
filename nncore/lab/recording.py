"""What a worker's report makes of a run."""

from dataclasses import replace
from pathlib import Path

from nncore.engine.arrays import Array
from nncore.engine.network import Network
from nncore.lab import moments
from nncore.lab.items import RunItem
from nncore.lab.tasks import Report
from nncore.training.progress import Point

MOST_POINTS = 4000  # Past this, a run's older points are thinned out.


def after_turn(run: RunItem, report: Report, moments_file: Path) -> RunItem:
    """The run with what a worker reports, whose weights also become a past moment if one is due."""
    if report.kept is None or (run.checkpoint and report.step == run.kept_step and not report.outcome):
        return run  # There is nothing new: a turn may be over as soon as the run has been taken up again.
    point, parameters = report.kept
    last_step = run.history[-1].step if run.history else -1  # A run that is taken up at its end measures it anew.
    history, past = (*run.history, *(new for new in report.points if new.step > last_step)), run.moments
    if all(other.step != point.step for other in reversed(history)):  # The best network's may have been thinned out.
        history = tuple(sorted((*history, point)))
    if len(history) > MOST_POINTS and not report.outcome:
        history = history[: MOST_POINTS // 2 : 2] + history[MOST_POINTS // 2 :]
    if not run.history and point.step > 0:  # The first turn has already taken steps from the starting weights.
        past = _with_moment(past, report.points[0], run.model.network.parameters, moments_file)
    due = report.outcome or moments.is_due(len(past), point.step / report.steps, parameters.nbytes)
    if due and (not past or point.step > past[-1].step):
        past = _with_moment(past, point, parameters, moments_file)
    network = Network(run.model.network.architecture, parameters)
    return replace(
        run,
        model=replace(run.model, network=network, recipe=report.recipe or run.recipe),
        state=report.outcome or run.state,
        history=history,
        kept_step=point.step,
        moments=past,
        checkpoint=report.checkpoint,
    )


def _with_moment(past: tuple[Point, ...], point: Point, parameters: Array, file: Path) -> tuple[Point, ...]:
    try:
        moments.write_moment(file, len(past), parameters)
    except OSError:  # On a full disk the run goes on without this moment.
        return past
    return (*past, point)
