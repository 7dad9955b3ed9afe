import re

from playwright.sync_api import expect

import nncore
from tests import samples as s
from tests.browser.actions import answers, choose, click, download, draw, enter, plotted, says, train, upload

QUICK = "?data=mnist&train-size=3000&epochs=3"
SHADY = "<b>[x](http://example.invalid)<img src=http://example.invalid/x>"


def reaches(page, station, least):
    """Waits until the accuracy on new examples, of a lesson's run, is above a share."""
    status = page.locator(f"[data-station={station}] .status").element_handle()
    page.wait_for_function(f"status => status.innerText.match(/([\\d.]+)% right/)?.[1] > {100 * least}", arg=status)
    expect(page.locator(f"[data-station={station}] .accuracy .line.validation")).to_be_attached()


def test_comparing_runs(visit):
    page = visit(QUICK)
    draw(page, s.THREE)
    train(page, 1)
    enter(page, "Hidden neurons", "9")
    train(page, 2)
    click(page, "Runs", "link")
    names = [each["name"] for each in plotted(page, "overlay")]
    assert names == ["Run 1: Hidden neurons 25", "Run 2: Hidden neurons 9"]
    enter(page, "Name", "=" + SHADY[:50])
    plotted(page, "overlay", "data[1].name.includes('&lt;b&gt;')")
    assert download(page, "Curves as CSV").read_text().count("\n") > 8

    click(page, "History", "tab")
    answers(page, "3")
    page.get_by_role("slider").press("Home")
    says(page, "(Run 2 at step 0)")
    click(page, "Mistakes", "tab")
    plotted(page, "confusion")
    cells = page.locator("lab-slot[name=confusion] .nsewdrag")
    box = cells.bounding_box()
    cells.click(position={"x": 0.95 * box["width"], "y": 0.45 * box["height"]})
    expect(page.locator(".lab-gallery figcaption").last).to_contain_text("4 → 9")
    click(page, "Layers", "tab")
    assert len(plotted(page, "layers-False")[0]["y"]) == 2
    click(page, "Scores", "tab")
    click(page, "Show the test score")
    says(page, "Test accuracy")
    click(page, "Export", "tab")
    assert nncore.load_model(download(page, "Model file (.npz)")).shape == "400-9-10"
    click(page, "Train further")
    says(page, "Run 3 finished")
    click(page, "Runs", "link")
    click(page, "Compare", "tab")
    plotted(page, "overlay", "data.length === 3")
    click(page, "Delete Run 3")
    plotted(page, "overlay", "data.length === 2")


def test_the_homework(visit):
    page = visit(QUICK)
    click(page, "Sweep", "link")
    enter(page, "Learning rate values", "0.02, 1000")
    enter(page, "Penalty λ values", "0, 4")
    click(page, "Start 12 runs")
    says(page, "12 of 12 runs, finished")
    plotted(page, "sweep-1", "layout.annotations.length === 2")
    says(page, "Best: Learning rate 0.02")
    expect(page.get_by_text("Test accuracy")).to_have_count(0)
    click(page, "Show the test score")
    says(page, re.compile(r"Test accuracy .* \(mean of 3 seeds"))
    click(page, "Curves", "tab")
    plotted(page, "sweep-curves")
    click(page, "Table", "tab")
    assert download(page, "Table as CSV").read_text().count("diverged") == 6
    click(page, "Adopt it")
    says(page, "Run 1 finished")


def test_own_data_and_the_workspace(visit):
    page = visit("files")
    rows = "".join(f"{n},5;{n % 3};{SHADY if n > 14 else 'low'}\r\n" for n in range(30))
    upload(page, "![x](y) *marks*.csv", f"Marks\r\n\r\nhours;tries;class\r\n{rows}".encode("utf-8-sig"))
    says(page, "30 rows, 2 inputs each")
    says(page, f"{SHADY} (15)")
    upload(page, "bad.mat", b"MATLAB 5.0 and then nothing")
    says(page, "bad.mat is damaged")
    click(page, "Train on it")
    expect(page.get_by_label("hours", exact=True)).to_be_visible()
    choose(page, "Speed", "Fastest")
    says(page, "Run 1 finished")
    click(page, "Files", "link")
    click(page, "Workspace", "tab")
    saved = download(page, "Download your work").read_bytes()

    other = visit("files?view=Workspace")
    says(other, "Runs: 0")
    upload(other, "workspace.zip", saved)
    says(other, "Runs: 1, sweeps: 0, networks: 0, data sets: 1")
    click(other, "Runs", "link")
    click(other, "Mistakes", "tab")
    plotted(other, "confusion")


def test_the_course_weights_read_the_pad(visit, shared):
    page = visit("files?view=Networks")
    upload(page, "ex4weights.mat", (shared / "files/ex4weights.mat").read_bytes())
    says(page, "On the pad: ex4weights.mat, with 400 pixels, 25 hidden neurons, 10 outputs")
    click(page, "Draw", "link")
    draw(page, s.SEVEN)
    answers(page, "7")


def test_the_cat_neuron_learns_and_reads_a_picture(visit):
    page = visit("neuron?view=Cat+or+not")
    click(page, "Train from scratch")
    reaches(page, "neuron", 0.7)
    click(page, "Pause")
    click(page, "Try a picture", "tab")
    says(page, "pictures that it never saw")
    upload(page, "sea.png", s.encoded(s.picture([], paper=(90, 150, 250))))
    expect(page.get_by_test_id("prediction")).to_have_text("not a cat")
    click(page, "Cat or not", "tab")
    click(page, "Take these settings to the Draw page")
    expect(page.get_by_label("Data", exact=True)).to_have_value("cats")
