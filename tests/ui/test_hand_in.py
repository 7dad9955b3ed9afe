import html
import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest

from nncore.lab.items import Key, Kind
from nncore.lab.written import NAME
from nncore.recipes.plan import plan
from nncore.recipes.presets import preset
from nncore.recipes.recipe import Recipe
from nncore.ui.handin import form
from nncore.ui.handin.document import document, file_name
from nncore.ui.lessons import my_gradient
from nncore.ui.web.links import from_link
from tests.gradients.homework import gradients, unrolled
from tests.lab.helpers import add_data, ended, swept, table

ADDRESS = "https://school.example/digits"
SPIRAL = preset("spiral").but(epochs=6, seed=4, changes="5:lambda:2", points="-0.5:0.25:2")
NASTY = "<script>alert(1)</script> {{ 7 * 7 }} **λ** & <img src=x>"


def handed_in(space, *items):
    for item in items:
        space.choose(form.item_choice(item), True)
    return document(space, ADDRESS)


def trained(space, recipe, **more):
    number = space.train(recipe, **more)
    ended(space, number)
    return space.snapshot.runs[number]


def sweep_of(space, base, vary, seeds, random=0):
    number = space.sweep(plan(base, vary, seeds, random), list(vary))
    swept(space, number)
    return space.snapshot.sweeps[number]


def words(page):
    return html.unescape(re.sub("<[^>]*>", "", page.partition("</style>")[2]))


def commands(page):
    return [shlex.split(line) for line in words(page).splitlines() if line.strip().startswith("digitlab ")]


def results_of(command, folder):
    done = subprocess.run(
        [sys.executable, "-m", "nncore", *command[1:], "--json"], cwd=folder, capture_output=True, check=True
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("own_data", [False, True])
def test_the_command_repeats_the_run(space, tmp_path_factory, own_data):
    folder = tmp_path_factory.mktemp("teacher")
    recipe = SPIRAL
    if own_data:
        (folder / "Ann's $data.csv").write_bytes(table())
        add_data(space, "Ann's $data.csv")
        recipe = Recipe(data="Ann's $data.csv", epochs=3)
    run = trained(space, recipe)
    page = handed_in(space, run)
    [command] = commands(page)
    [result] = results_of(command, folder)
    assert result["validation_cost"] == run.kept.validation_cost
    assert ("the student's own data" in words(page)) == own_data


@pytest.mark.parametrize("recipe", [SPIRAL, Recipe(data="mnist", train_size=200, epochs=1, hidden="4x3")])
def test_both_the_link_and_its_printed_form_hold_the_recipe(space, recipe):
    [links] = re.findall('<a href="(.*?)">(.*?)</a>', handed_in(space, trained(space, recipe)))
    for link in map(html.unescape, links):
        assert link.startswith(f"{ADDRESS}/?")
        assert from_link(dict(parse_qsl(urlsplit(link).query))) == (recipe, [])


def test_a_sweep_names_its_best_and_its_command_repeats_it(space, tmp_path_factory):
    sweep = sweep_of(space, preset("circle").but(epochs=20, seed=3), {"lambda": "1000, 0"}, 2)
    page = handed_in(space, sweep)
    assert "Best: Penalty λ 0." in words(page)
    assert "Test" not in words(page)
    rows = results_of(commands(page)[-1], tmp_path_factory.mktemp("teacher"))
    assert {(row["lambda"], row["seed"]): row["validation_cost"] for row in rows} == {
        (cell.recipe.l2, cell.recipe.seed): cell.result["validation_cost"] for cell in sweep.cells
    }


def test_random_draws_get_no_command_for_a_whole_grid(space):
    sweep = sweep_of(space, SPIRAL, {"lambda": "lin:0:1", "learning-rate": "log:0.01:0.1"}, 1, random=3)
    assert [command[1] for command in commands(handed_in(space, sweep))] == ["train"]


def test_test_scores_appear_only_when_asked_for(space):
    run = trained(space, SPIRAL)
    assert "Test" not in words(handed_in(space, run))
    space.choose(form.TEST, True)
    assert "Test accuracy" in words(handed_in(space))


def test_a_deleted_run_drops_out_and_no_other_takes_its_place(space):
    handed_in(space, trained(space, SPIRAL))
    space.delete(Key(Kind.RUN, 1))
    trained(space, SPIRAL)
    assert "Run " not in words(handed_in(space))
    space.undelete(Key(Kind.RUN, 1))
    assert re.findall(r"<h2>(Run \d)", handed_in(space)) == ["Run 1"]


def test_an_unusual_run_says_so(space):
    plain = trained(space, SPIRAL)
    assert 'class="caution"' not in handed_in(space, plain)
    number = space.train(SPIRAL.but(bug="wrong-sign"), start=plain.model, paused=True)
    said = words(handed_in(space, space.snapshot.runs[number]))
    for caution in ("Unfinished: paused at epoch 0 of 6", "Continued from another network", "planted mistake"):
        assert caution in said
    assert re.findall(r"Repeat Run \d", said) == ["Repeat Run 1"]


def test_a_run_without_validation_has_no_score(space):
    run = trained(space, SPIRAL)
    history = tuple(point._replace(validation_cost=None, validation_accuracy=None) for point in run.history)
    with space.keeper.change() as draft:
        draft.snapshot = draft.snapshot.with_item(replace(run, history=history))
    said = words(handed_in(space, run))
    assert "there is no score" in said
    assert not re.search(r"%|\bnan\b", said.partition("Repeat")[0])


def test_what_the_student_wrote_stays_text_and_nothing_is_loaded(space):
    run = trained(space, SPIRAL)
    space.rename_run(run.number, NASTY)
    space.choose(NAME, NASTY)
    space.choose(form.answer_choice(2), NASTY)
    space.choose(my_gradient.TEXT, str(unrolled(gradients())))
    page = handed_in(space, run)
    assert words(page).count(NASTY) == 3
    assert re.findall(r"Answer \d", page) == ["Answer 2"]
    assert "Passed on all 38" in page
    assert not re.search(r'<script|<link|<img src=x|src="(?!data:)|url\(|@import', page)
    assert len(page.encode()) < 80_000
    assert file_name("../Zoë O'Neil") == "digit-lab-Zoë-O-Neil.html"
