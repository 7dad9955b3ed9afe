"""Work is kept, and no page shows one thing under another's name."""

import csv
import re
import sys
import time
import zipfile

from playwright.sync_api import expect

import nncore
from benchmarks import harness
from nncore.lab.home import Home
from tests import samples as s
from tests.browser.actions import (
    TINY,
    answers,
    choose,
    click,
    download,
    draw,
    enter,
    plotted,
    says,
    second_tab,
    train,
    upload,
)

ENDLESS = "?data=mnist&train-size=2000&epochs=5000"
MARKS = "hours,tries,class\n" + "".join(f"{n},{n % 3},{'high' if n > 14 else 'low'}\n" for n in range(30))


def with_runs(visit, *widths):
    """On the Runs page, with a run for each number of hidden neurons."""
    page = visit(TINY)
    for number, width in enumerate(widths, 1):
        enter(page, "Hidden neurons", str(width))
        train(page, number)
    click(page, "Runs", "link")
    plotted(page, "overlay", f"data.length === {len(widths)}")
    return page


def plots_runs(page, *numbers):
    plotted(page, "overlay", f"data.map(each => each.name.match(/\\d+/)).join(' ') === '{' '.join(map(str, numbers))}'")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, label):
    return page.get_by_label(label, exact=True)


def shared_link(page, label):
    return "?" + page.get_by_label(label).input_value().partition("?")[2]


def train_on(page, name, rows, number):
    click(page, "Files", "link")
    says(page, "Upload data to train on")
    upload(page, name, rows.encode())
    expect(page.locator("dd").first).to_have_text(name)
    click(page, "Train on it")
    choose(page, "Speed", "Fastest")
    says(page, f"Run {number} finished")


def test_the_run_that_is_chosen_is_the_one_that_is_shown(visit):
    page = with_runs(visit, 4, 9, 16)
    click(page, "Export", "tab")
    for number, width in [(1, 4), (2, 9), (3, 16), (1, 4), (2, 9)]:
        choose(page, "Run", f"Run {number}: Hidden neurons {width}")
        says(page, f"A link that repeats Run {number}")
        assert nncore.load_model(download(page, "Model file (.npz)")).shape == f"400-{width}-10"
    click(page, "Compare", "tab")
    accuracy = plotted(page, "overlay")[1]["y"][-1]
    click(page, "Put on the pad")
    expect(page.locator(".status")).to_contain_text(re.compile(f"Run 2 finished.* {accuracy:.1%} right"))
    page.go_back()
    button(page, "Train further").dblclick()
    says(page, "Run 4 finished")
    click(page, "Runs", "link")
    expect(button(page, "Delete Run 4")).to_be_visible()
    plots_runs(page, 1, 2, 3, 4)


def test_ticks_and_numbers_stay_with_their_runs_through_deleting_and_restoring(visit):
    page = with_runs(visit, 2, 4, 9, 16)
    table = page.get_by_test_id("stDataFrame")
    table.click(position={"x": 16, "y": 88})
    plots_runs(page, 2)
    table.click(position={"x": 16, "y": 123})
    plots_runs(page, 2, 3)
    choose(page, "Run", "Run 1: Hidden neurons 2")
    button(page, "Delete Run 1").dblclick(delay=150)
    says(page, "Deleted Run 1.")
    plots_runs(page, 2, 3)
    tab = second_tab(page, "files?view=Workspace")
    says(tab, "Runs: 3,")
    saved = download(tab, "Download your work").read_bytes()
    click(page, "Undo")
    says(tab, "Runs: 4,")

    other = visit("files?view=Workspace")
    for words in ("Restored 3 runs", "All of that is here already."):
        upload(other, "workspace.zip", saved)
        says(other, words)
    click(other, "Runs", "link")
    plots_runs(other, 2, 3)  # The ticks came too.
    table = csv.DictReader(download(other, "Table as CSV").read_text("utf-8-sig").splitlines())
    assert [row["Run"] for row in table] == [f"Run {n}: Hidden neurons {n * n}" for n in (2, 3, 4)]


def test_two_tabs_have_the_same_settings(visit):
    page = visit(TINY)
    expect(field(page, "Hidden neurons")).to_have_value("25")
    enter(second_tab(page), "Hidden neurons", "9")
    expect(field(page, "Hidden neurons")).to_have_value("9")
    page.reload()
    expect(field(page, "Hidden neurons")).to_have_value("9")
    click(page, "Share")
    assert "hidden=9&" in shared_link(page, "A link to these settings")


def test_a_shared_link_repeats_a_run_that_was_changed_on_the_way(visit):
    page = visit(TINY + "&changes=10:lambda=30", permissions=["clipboard-read", "clipboard-write"])
    choose(page, "Speed", "Step by step")
    click(page, "Train from scratch")
    click(page, "One step")
    says(page, "step 1 ·")
    enter(page, "Learning rate", "0.001")
    choose(page, "Speed", "Fastest")
    click(page, "Continue")
    says(page, "Run 1 finished")
    result = re.search(r"[\d.]+% right", page.locator(".status").inner_text())[0]
    expect(button(page, "One step")).to_be_disabled()
    click(page, "Share")
    link = shared_link(page, "A link that repeats Run 1")
    button(page, "Copy").first.click()
    says(page, "Copied")
    assert page.evaluate("navigator.clipboard.readText()").endswith(link)

    train(other := visit(link), 1)
    expect(other.locator(".status")).to_contain_text(result)


def test_a_preset_stops_the_run_whose_settings_it_replaces(visit):
    page = visit(ENDLESS)
    click(page, "Train from scratch")
    says(page, "Run 1 running")
    click(page, "More")
    field(page, "Preset").select_option("zero-weights")
    says(page, "Run 1 stopped")


def test_a_taught_network_is_never_taken_for_another(visit):
    page = visit(ENDLESS)
    draw(page, s.SEVEN)
    click(page, "Train from scratch")
    says(page, re.compile(r"Run 1 running.* 9\d\.\d% right on new examples"))
    network = field(page, "Network")
    button(page, "That was a 7").dblclick(delay=150)
    says(page, "Learnt: that is a 7")
    click(page, "Continue run 1")
    says(page, "Run 1 running")
    expect(page.get_by_text("Learnt: that")).to_have_count(0)
    network.select_option("network-1")
    click(page, "Forget last (1 taught)")
    expect(network).to_have_value("run-1")
    click(page, "Pause")

    choose(page, "Network", "Ready-made classic")
    expect(page.locator(".status")).to_contain_text("Ready-made classic")
    click(page, "That was a 2")
    answers(page, "2")
    click(second_tab(page, "files?view=Networks"), "Delete Ready-made classic, taught")
    answers(page, "7")
    expect(page.get_by_text("Learnt: that")).to_have_count(0)


def test_a_lesson_keeps_its_controls_with_its_curves(visit):
    page = visit("ng?view=Faster+steps")
    page.get_by_role("slider").press("Home")
    expect(page.locator("[data-station=ng-lbfgs]")).to_have_attribute("data-recipe", re.compile("epochs=10&"))
    click(page, "Train both")
    says(page, "Run 2 finished")
    page.reload()
    says(page, "of at most 10 ")
    click(page, "Take these settings to the Draw page")
    click(page, "More")
    expect(field(page, "Epochs (passes through the data)")).to_have_value("10")

    page = second_tab(page, "gradients?view=Learn+with+a+mistake")
    choose(page, "Planted mistake", "The hidden slope is left out")
    wrong = page.locator("[data-station=wrong]")
    expect(wrong).to_have_attribute("data-recipe", re.compile("missing-slope"))
    click(page, "Files", "link")
    page.get_by_role("button", name="Course").click()
    click(page, "5. Is the gradient right?", "menuitem")
    click(page, "Learn with a mistake", "tab")
    expect(wrong).to_have_attribute("data-recipe", re.compile("missing-slope"))


def test_welchs_settings_reach_the_draw_page_whole(visit):
    page = visit("welch?view=Overfitting")
    plotted(page, "bent")
    page.get_by_role("slider").press("End")
    field(page, "Seed").fill("7")  # No Enter: the click ends the typing.
    click(page, "Take these settings to the Draw page")
    click(page, "Share")
    link = shared_link(page, "A link to these settings")
    assert {"lambda=0.04", "seed=7", "train-size=4"} <= set(link[1:].split("&"))


def test_a_sweep_keeps_its_form_and_outlasts_its_data(visit):
    page = visit("files")
    train_on(page, "marks.csv", MARKS, 1)
    train_on(page, "www.example.invalid :smile: *marks*.csv", MARKS.replace("low", "poor"), 2)
    click(page, "Sweep", "link")
    enter(page, "Learning rate values", "0.1")
    enter(page, "Penalty λ values", "0, 1")
    enter(page, "Seeds", "1")
    button(page, "Start 2 runs").dblclick(delay=150)
    says(page, "2 of 2 runs, finished")
    click(page, "Runs", "link")
    names = [each["name"] for each in plotted(page, "overlay", "data.length === 2")]
    assert names == ["Run 1: Data marks.csv", "Run 2: Data www.example.invalid :smile: *marks*.csv"]

    click(page, "Files", "link")
    button(page, "Delete www\u2060.example.invalid :smile: *marks*.csv").dblclick(delay=150)
    says(page, "Deleted www.example.invalid :smile: *marks*.csv.")
    expect(button(page, "Delete marks.csv")).to_be_visible()
    click(page, "Runs", "link")
    click(page, "Mistakes", "tab")
    says(page, "is not here")
    click(page, "Put on the pad")
    choose(page, "Data", "MNIST digits")

    click(page, "Sweep", "link")
    expect(field(page, "Penalty λ values")).to_have_value("0, 1")
    expect(field(page, "Seeds")).to_have_value("1")
    click(page, "Table", "tab")
    rows = csv.DictReader(download(page, "Table as CSV").read_text("utf-8-sig").splitlines())
    assert [row["data"][-11:] for row in rows] == ["*marks*.csv"] * 2
    click(page, "Adopt it")
    says(page, "is not here")
    says(page, "Not varied: Data MNIST digits")
    button(page, "Delete Sweep 1").dblclick(delay=150)
    says(page, "Deleted Sweep 1.")
    click(page, "Undo")
    says(page, "2 of 2 runs, finished")


def test_the_owner_gets_their_work_back_after_a_crash_at_either_address(visit, tmp_path):
    with harness.server(home=tmp_path) as server:
        token = f"?token={Home(tmp_path).key}"
        page = visit(token, url=server.url)
        page.goto(f"{server.url}/{ENDLESS}")
        click(page, "Train from scratch")
        says(page, "% right on new examples")
        click(page, "Pause")
        says(page, "Run 1 paused")
        page.goto(server.url.replace("127.0.0.1", "localhost"))
        says(page, "Run 1 paused")
        page.close()
        server.process.kill()
    with harness.server(home=tmp_path) as server:
        says(visit("files?view=Workspace", url=server.url), "Runs: 0")
        page = visit(token, url=server.url)
        click(page, "Continue")
        says(page, "Run 1 running")


def server_after(code):
    """A server that first runs some Python, to bring about what would take too long otherwise."""
    start = "import runpy; runpy.run_module('nncore', run_name='__main__')"
    return harness.server([sys.executable, "-c", f"{code}\n{start}", *harness.SERVE[3:]])


def test_a_full_lab_still_lets_a_guest_download_their_work(visit):
    with server_after("from nncore import limits; limits.VISITORS = limits.Limit(0, 'visitors')") as server:
        page = visit(url=server.url)
        says(page, "The lab is full")
        assert zipfile.is_zipfile(download(page, "Download your work"))


ENDLESS_CHECK = """
import concurrent.futures, nncore.lab.workspace
def call(workspace, task):
    result = concurrent.futures.Future()
    result.add_done_callback(lambda _: (workspace.keeper.store.folder / "cancelled").touch())
    return result
nncore.lab.workspace.Workspace.call = call
"""


def test_a_check_ends_when_its_visitor_leaves(visit):
    with server_after(ENDLESS_CHECK) as server:
        for left, leave in enumerate([lambda page: click(page, "Files", "link"), lambda page: page.close()]):
            says(page := visit("gradients", url=server.url), "Nudging every weight")
            assert len(list(server.home.rglob("cancelled"))) == left
            leave(page)
            deadline = time.monotonic() + 30
            while len(list(server.home.rglob("cancelled"))) == left:
                assert time.monotonic() < deadline, "The check goes on."
                time.sleep(0.1)
