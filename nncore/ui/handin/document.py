"""Puts the file together."""

import re
from datetime import date
from pathlib import Path

import jinja2

from nncore.display import PLOT_STYLE
from nncore.lab.workspace import Workspace
from nncore.lab.written import NAME
from nncore.ui.components.widgets import STATIC
from nncore.ui.handin import form
from nncore.ui.handin.runs import run_section
from nncore.ui.handin.sweeps import sweep_section
from nncore.ui.lessons.my_gradient import verdict_of

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader([Path(__file__).parent, STATIC, PLOT_STYLE.parent]),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def document(workspace: Workspace, address: str) -> str:
    """`address` is where others reach the lab."""
    snapshot = workspace.snapshot
    test = form.is_ticked(snapshot, form.TEST)
    runs = [run_section(workspace, snapshot, run, address, test) for run in form.chosen_runs(snapshot)]
    sweeps = [sweep_section(sweep, address, test) for sweep in form.chosen_sweeps(snapshot)]
    return _templates.get_template("document.html").render(
        name=form.written(snapshot, NAME).strip(),
        day=date.today(),
        answers=form.answers(snapshot),
        verdict=verdict_of(snapshot),
        sections=runs + sweeps,
    )


def file_name(student: str) -> str:
    """With the student's name, since a teacher gets many."""
    return "-".join(["digit-lab", *re.findall(r"\w+", student[:50])]) + ".html"
