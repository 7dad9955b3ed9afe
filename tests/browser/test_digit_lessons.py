"""The lessons on digits, and the Runs page that their runs end up on."""

import re
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from tests import samples as s
from tests.browser.actions import answers, choose, click, draw, enter, plotted, says, train

PROJECTOR = (1280, 720)


def at_full_speed(visit, path):
    page = visit(size=PROJECTOR)
    choose(page, "Speed", "Fastest")
    page.goto(urljoin(page.url, f"/{path}"))
    return page


def accuracy_at_the_end(page, station):
    status = page.locator(f"[data-station={station}] .status")
    expect(status).to_contain_text(re.compile("finished|stopped early"))
    return float(re.search(r"([\d.]+)% right", status.inner_text())[1])


def scrolls(page):
    return page.locator(".stMain").evaluate("main => main.scrollHeight > main.clientHeight")


def test_overfitting_and_a_cure(visit):
    page = at_full_speed(visit, "overfitting")
    says(page, re.compile(r"2\d\d of their labels are wrong"))
    click(page, "It keeps rising")
    click(page, "Train from scratch")
    fallen = accuracy_at_the_end(page, "overfitting")
    says(page, re.compile(r"peak 9\d\.\d%"))
    assert not scrolls(page)
    click(page, "Next: A penalty →")
    click(page, "Train both")
    assert accuracy_at_the_end(page, "uncured") == fallen < accuracy_at_the_end(page, "penalty") - 5
    assert not scrolls(page)


@pytest.mark.parametrize(("lesson", "least"), [("ng", 88), ("rashid", 93)])
def test_a_lessons_network_learns_to_read_the_pad(visit, lesson, least):
    page = at_full_speed(visit, lesson)
    click(page, "Train from scratch")
    assert accuracy_at_the_end(page, lesson) > least
    draw(page, s.SEVEN)
    answers(page, "7")
    assert not scrolls(page)
    click(page, "Take these settings to the Draw page")
    expect(page.get_by_label("Data", exact=True)).to_have_value(lesson)


def test_the_true_lambda_is_held_back_until_it_is_predicted(visit):
    page = visit("pytorch")
    says(page, "Untrained")
    expect(page.get_by_text("is Ng's λ")).to_have_count(0)
    click(page, "λ = 1")
    says(page, "its lm = 1 is Ng's λ = 200")


def test_many_runs_leave_room_for_their_curves(visit):
    page = visit("?preset=welch", PROJECTOR)
    train(page, 1)
    page.goto(urljoin(page.url, "/?data=mnist&train-size=300&epochs=2"))
    for number in range(2, 10):
        enter(page, "Hidden neurons", str(number))
        train(page, number)
    click(page, "Runs", "link")
    plotted(page, "overlay", "data.length === 8")
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 53})
    plotted(page, "overlay", "data.length === 0")
    says(page, "Left out: Run 1.")
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 88})
    assert max(plotted(page, "overlay")[0]["x"]) == 2
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 18})  # Unticks them all.
    plotted(page, "overlay", "data.length === 8")
    assert page.locator("lab-slot[name=overlay] .nsewdrag").bounding_box()["height"] > 240

    click(page, "History", "tab")
    expect(page.get_by_role("link", name="Grid as a picture")).to_be_visible()
    assert not scrolls(page)
