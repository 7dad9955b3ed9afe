"""A sweep, as it is handed in."""

import math
from collections.abc import Sequence
from html import escape

import numpy as np

from nncore.display import plots
from nncore.lab.items import SweepItem
from nncore.recipes.recipe import SETTINGS
from nncore.training.advice import why_no_best
from nncore.training.states import State
from nncore.training.sweep import Choice, best, choices
from nncore.ui.components.wording import score_in_words, score_text, settings_in_words, sweep_name
from nncore.ui.handin.section import (
    NO_VALIDATION,
    Repeat,
    Section,
    cautions_about,
    command_settings,
    flags,
    quoted,
    repeat_run,
    setting_text,
    settings_of,
)

LABEL_ROOM = 36  # Characters that fit along a plot's axis.


def sweep_section(sweep: SweepItem, address: str, test: bool) -> Section:
    section = Section(
        sweep_name(sweep), cautions_about(sweep.recipes), settings_of(sweep.recipes, [*sweep.varied, "seed"])
    )
    section.settings["Seeds"] = ", ".join(map(str, _levels(sweep, "seed")))
    if sweep.state != State.FINISHED:
        section.cautions.insert(0, f"Unfinished: {sweep.state} after {len(sweep.done)} of {len(sweep.recipes)} runs.")
    found = choices(sweep.cells)
    section.table = _table(found, sweep.varied)

    if not all(choice.scores("validation") for choice in found):
        section.cautions.append(NO_VALIDATION)
    elif winner := best(sweep.cells):
        words = "Best" if sweep.state == State.FINISHED else "Best so far"
        section.results.append(f"{words}: {settings_in_words(winner.recipe, sweep.varied)}.")
        section.results += [
            score_in_words(winner, part) for part in (["validation", "test"] if test else ["validation"])
        ]
        sound = [choice for choice in found if not choice.went_wrong]
        for name in sweep.varied:
            section.figures[f"Validation {winner.measure} against {SETTINGS[name].label}"] = _plot(sweep, sound, name)
        label = f"Repeat the best of {sweep.title}, with seed {winner.recipe.seed}"
        section.repeats.append(repeat_run(label, winner.recipe, address))
    elif found:
        section.results.append(why_no_best(sweep.cells))

    if command := _command(sweep):
        section.repeats.append(Repeat(f"Repeat all of {sweep.title}", command))
    return section


def _levels(sweep: SweepItem, name: str) -> list[object]:
    """The values of a setting, in the order in which they were tried."""
    return list(dict.fromkeys(recipe[name] for recipe in sweep.recipes))


def _table(found: Sequence[Choice], varied: Sequence[str]) -> list[dict[str, str]]:
    """Without any column that is blank all the way down."""
    rows = [_row(choice, varied) for choice in found]
    filled = {heading for row in rows for heading, cell in row.items() if cell}
    return [{heading: cell or "–" for heading, cell in row.items() if heading in filled} for row in rows]


def _row(choice: Choice, varied: Sequence[str]) -> dict[str, str]:
    row = {SETTINGS[name].label: setting_text(choice.recipe, name) for name in varied}
    row["Runs"] = str(len(choice.cells))
    scores = choice.scores("validation")
    if choice.went_wrong or not scores:
        figures = ["", str(choice.went_wrong or ""), ""]
    else:
        training, mean, low, high = (
            score_text(value, choice.measure)
            for value in (float(np.mean(choice.scores("train"))), float(np.mean(scores)), min(scores), max(scores))
        )
        figures = [training, mean, f"{low} to {high}" if len(scores) > 1 else ""]
    headings = [f"Training {choice.measure}", f"Validation {choice.measure}", "Its range over seeds"]
    return row | dict(zip(headings, figures, strict=True))


def _plot(sweep: SweepItem, found: Sequence[Choice], name: str) -> str:
    """A dot for each run, and a line through the best mean at each value of the setting."""
    measure, setting = found[0].measure, SETTINGS[name]
    examples = {recipe[name]: recipe for recipe in sweep.recipes}
    levels = sorted(examples, key=lambda level: (len(level), level) if isinstance(level, tuple) else level)
    labels = [setting_text(examples[level], name) for level in levels]
    stride = math.ceil(sum(len(label) + 1 for label in labels) / LABEL_ROOM)
    x = plots.Axis(-0.5, len(levels) - 0.5, {place: escape(labels[place]) for place in range(0, len(levels), stride)})
    scores = np.concatenate([choice.scores() for choice in found])
    y = plots.log_axis(scores) if measure == "cost" else plots.share_axis(scores)

    dots, means = "", dict[int, list[float]]()
    for choice in found:
        place = levels.index(choice.recipe[name])
        means.setdefault(place, []).append(float(np.mean(choice.scores())))
        dots += "".join(f"M{x.place(place):.1f} {100 - height:.1f}h0" for height in y.place(choice.scores()))
    places, better = sorted(means), min if measure == "cost" else max
    line = plots.line(x.place(places), y.place([better(means[place]) for place in places]), "validation")
    key = plots.legend(
        [("validation", "Mean of seeds" if len(sweep.varied) == 1 else "Best mean"), ("seed", "One run")]
    )
    description = f"The validation {measure} at {len(places)} values of {setting.label}"
    return key + plots.plot(x, y, f'{line}<path class="dots seed" d="{dots}"/>', description, setting.label)


def _command(sweep: SweepItem) -> list[str] | None:
    """None for random draws, which are not a whole grid."""
    values = {name: [SETTINGS[name].text(level) for level in _levels(sweep, name)] for name in sweep.varied}
    seeds = len(_levels(sweep, "seed"))
    if seeds * math.prod(map(len, values.values())) != len(sweep.recipes):
        return None
    varied = [f"--vary {quoted(name + '=' + ','.join(texts))}" for name, texts in values.items()]
    first = command_settings(sweep.recipes[0])
    fixed = {name: text for name, text in first.items() if name == "data" or name not in values}  # Data sets defaults.
    return ["digitlab sweep", *varied, f"--seeds {seeds}", *flags(fixed)]
