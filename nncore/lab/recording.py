"""What a worker's report makes of a run."""

import contextlib
from dataclasses import replace
from pathlib import Path

from nncore.engine.network import Network
from nncore.lab import moments
from nncore.lab.items import RunItem
from nncore.lab.tasks import Report

MOST_POINTS = 4000  # Past this, a run's older points are thinned out.


def after_turn(run: RunItem, report: Report, moments_file: Path) -> RunItem:
    """The run with what a worker reports, whose weights also become a past moment if one is due."""
    if report.kept is None:
        return run
    point, parameters = report.kept
    history, past = (*run.history, *report.points), run.moments
    if point not in history[-1:] and point not in history:  # The best network's point may have been thinned out.
        history = tuple(sorted((*history, point)))
    if len(history) > MOST_POINTS and not report.outcome:
        history = history[: MOST_POINTS // 2 : 2] + history[MOST_POINTS // 2 :]
    due = report.outcome or moments.is_due(len(past), point.step / report.steps, parameters.nbytes)
    if due and (not past or point.step > past[-1].step):
        with contextlib.suppress(OSError):  # On a full disk the run goes on without this moment.
            moments.write_moment(moments_file, len(past), parameters)
            past = (*past, point)
    return replace(
        run,
        model=replace(run.model, network=Network(run.model.network.architecture, parameters)),
        state=report.outcome or run.state,
        history=history,
        kept_step=point.step,
        moments=past,
        checkpoint=report.checkpoint,
    )
