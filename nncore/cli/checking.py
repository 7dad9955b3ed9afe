"""`digitlab gradcheck` and `digitlab reproduce`."""

from typing import Any

import click

import nncore
from nncore.cli import common
from nncore.files import decode, read_bytes, reading
from nncore.gradients.mistakes import MISTAKES
from nncore.gradients.report import GradientReport
from nncore.gradients.verdict import verdict


@click.command()
@common.model
@click.option("--bug", type=click.Choice(list(MISTAKES)), help="Plant a classic mistake, and see it found.")
@click.option("--mine", metavar="FILE", help="Check your own 38 numbers for the test network of Ng's course.")
@click.option("--lambda", "l2", type=float, help="[default: the model's own; with --mine, worked out from the numbers]")
@common.as_json
def gradcheck(model: str, bug: str | None, mine: str | None, l2: float | None, as_json: bool, **options: Any) -> int:
    """Compare backprop with central differences, for every weight. Exits with 1 if they differ."""
    if mine and bug:
        raise click.UsageError("Use --mine or --bug, not both.")
    if mine:
        data = read_bytes(mine)
        with reading(mine):
            own = nncore.check_numbers(decode(data), l2)
        report: GradientReport = own
        more = {"lambda": own.l2, "other_cost": own.other_cost, "verdict": verdict(own)}
    else:
        report = nncore.check_gradient(common.take_model(model, options), bug or "none", l2)
        more = {}
    if as_json:
        common.show({**report.summary(), **more}, as_json)
    else:
        click.echo(verdict(report, planted=bool(bug)))
    return int(not report.passed)


@click.command()
@click.option("--weights", metavar="FILE", help="The course's ex4weights.mat, for the figures that need it.")
@common.as_json
def reproduce(weights: str | None, as_json: bool) -> int:
    """Recompute the published figures of the five classic systems. Exits with 1 if one does not hold."""
    from nncore.classics.figures import figures

    failures = 0
    for figure in figures(common.take_model(weights, {}) if weights else None):
        failures += not figure.holds
        if as_json:
            common.show(figure._asdict(), as_json)
        else:
            mark = "holds" if figure.holds else "FAILS"
            click.echo(f"{mark}  {figure.system}  {figure.name}: {figure.measured:.12g} (expected {figure.expected})")
    return int(failures > 0)
