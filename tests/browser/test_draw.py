import re

import pytest
from playwright.sync_api import expect

import nncore
from tests import samples as s
from tests.browser.actions import (
    answers,
    choose,
    click,
    download,
    draw,
    enter,
    has_ink,
    ready_pad,
    says,
    second_tab,
    upload,
)


def has_points(page, more_than):
    """Waits for the curve of the training cost to have more points, and returns how many it has."""
    count = "document.querySelector('.cost .line.train')?.getAttribute('d').split('L').length"
    page.wait_for_function(f"() => {count} > {more_than}")
    return page.evaluate(count)


def training_cost(page):
    return float(page.locator(".cost .legend span").first.inner_text().split()[-1])


def test_the_main_job(visit):
    page = visit()
    says(page, "That is our example")
    answers(page, "3")
    click(page, "Clear")
    answers(page, "")
    for strokes, label in ((s.THREE, "3"), (s.OPEN_FOUR, "4"), (s.number(s.ONE, s.ZERO), "10")):
        draw(page, strokes)
        answers(page, label)
        click(page, "Clear")
        answers(page, "")
    says(page, "It agrees with nudging each of the 10,285 weights")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")

    choose(page, "Speed", "Step by step")
    click(page, "Train from scratch")
    says(page, re.compile(r"Run 1 paused.*step 0 "))
    grid = page.get_by_alt_text("The shape that each neuron of layer 1 looks for")
    before, first_cost = grid.get_attribute("src"), training_cost(page)
    choose(page, "Speed", "Normal")
    click(page, "Continue")
    has_points(page, more_than=2)
    draw(page, s.CROSSED_SEVEN)
    choose(page, "Speed", "Fastest")
    expect(page.locator(".status")).to_have_text(re.compile(r"Run 1 finished.* 9[5-9]\.\d% right"), timeout=120_000)
    assert training_cost(page) < first_cost / 10
    answers(page, "7")
    expect(grid).not_to_have_attribute("src", before)
    assert page.locator(".tile").evaluate_all("tiles => tiles.some(tile => tile.dataset.level > 0.5)")
    says(page, re.compile(r"It agrees with nudging each of the 10,285 weights.*Run 1 at step"))
    expect(page.get_by_role("button", name="Pause")).to_be_disabled()


def test_the_answer_follows_the_pen_and_matches_the_ink(visit):
    page = visit()
    draw(page, s.ONE, lift=False)
    answers(page, "1")
    page.mouse.up()
    click(page, "Undo")
    answers(page, "")
    has_ink(page, False)
    draw(page, s.number(s.TWO, s.SEVEN))
    answers(page, "27")

    click(page, "Files", "link")
    says(page, "Upload data to train on")
    click(page, "Draw", "link")
    answers(page, "27")
    has_ink(page, True)
    click(page, "Undo")
    answers(page, "2")
    has_ink(page, True)
    click(page, "Clear")
    has_ink(page, False)
    draw(page, s.SCRIBBLE)
    says(page, "Not a digit")
    says(page, "Nearest guess")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_touch_on_a_phone(visit, scheme):
    page = visit(size=(360, 740), has_touch=True, is_mobile=True, color_scheme=scheme)
    pad = ready_pad(page)
    expect(pad).to_be_in_viewport(ratio=1)
    box, touch = pad.bounding_box(), page.context.new_cdp_session(page)
    for index, (x, y) in enumerate(s.THREE[0]):
        point = {"x": box["x"] + x * box["width"] / 280, "y": box["y"] + y * box["height"] / 280}
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove" if index else "touchStart", "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    says(page, "Wrong? Teach it")  # The example that it starts with is a 3 too.
    answers(page, "3")
    has_ink(page, True)
    expect(page.get_by_test_id("prediction")).to_be_in_viewport(ratio=1)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    page.get_by_role("button", name="Undo").tap()
    answers(page, "")
    has_ink(page, False)


def test_steering_a_run(visit):
    page = visit()
    draw(page, s.THREE)
    choose(page, "Speed", "Step by step")
    click(page, "Train from scratch")
    says(page, re.compile(r"Run 1 paused.*step 0 "))
    click(page, "One step")
    says(page, re.compile(r"Run 1 paused.*step 1 "))
    choose(page, "Speed", "Slow")
    click(page, "Continue")
    count = has_points(page, more_than=10)
    enter(page, "Penalty λ", "9")
    expect(page.locator(".cost .mark")).to_have_text("Penalty λ 9")
    has_points(page, more_than=count)
    has_ink(page, True)
    choose(page, "Network", "Ready-made wide")
    says(page, "512, 256 neurons")
    answers(page, "3")

    click(page, "Share")
    link = page.get_by_label("A link to these settings").input_value()

    page.reload()
    choose(page, "Network", "Run 1")
    says(page, "Run 1 running")
    has_ink(page, True)
    says(stranger := visit(link.split("/", 3)[3]), "train your own")
    expect(stranger.get_by_label("Penalty λ", exact=True)).to_have_value("9")


def test_a_dropped_connection_loses_nothing(visit):
    page, sockets = visit("files"), []
    page.route_web_socket(re.compile("/lab/live"), lambda route: (sockets.append(route), route.connect_to_server()))
    page.goto(page.url.removesuffix("files"))
    draw(page, s.TWO)
    answers(page, "2")
    click(page, "Hidden neuron 7")
    click(page, "Silence it")
    says(page, "1 neuron is silenced")
    for socket in list(sockets):
        socket.close()
    expect(page.get_by_test_id("prediction")).to_be_hidden()
    click(page, "Clear")
    draw(page, s.SEVEN)
    answers(page, "7")
    expect(page.get_by_test_id("prediction")).to_be_visible()
    says(page, "Hidden neuron 7 (silenced)")


def test_bad_links_and_divergence_are_explained(visit):
    page = visit("?learning-rate=1000&lambda=100000&data=mnist&epochs=![x](http://example.invalid/x.png)")
    says(page, "epochs must be a whole number")
    choose(page, "Speed", "Fastest")
    click(page, "Train from scratch")
    says(page, "Lower the learning rate or λ")
    says(page, "Do not trust it")
    click(page, "More")
    choose(page, "Preset", "Welch's study and sleep")
    page.keyboard.press("Escape")
    click(page, "Train from scratch")
    expect(page.locator(".plane-inputs input")).to_have_count(2)
    expect(page.get_by_label("Drawing pad")).to_be_hidden()


def test_teaching_and_pictures(visit):
    page = visit()
    draw(page, s.HOOKED_NINE)
    answers(page, "9")
    click(page, "That was a 4")
    answers(page, "4")
    draw(other := visit(), s.HOOKED_NINE)
    answers(other, "9")

    click(page, "Files", "link")
    assert nncore.evaluate(nncore.load_model(), download(page, "Download"))["confusion"] == {"4": {"9": 1}}
    click(page, "Draw", "link")
    click(page, "Forget last (1 taught)")
    answers(page, "9")

    upload(page, "two.png", s.encoded(s.picture(s.TWO, "blue")))
    answers(page, "2")
    has_ink(page, False)
    upload(page, "two.pdf", b"%PDF-1.4")
    says(page, "It is a PDF document, which is not read")
    answers(page, "")
    draw(page, s.SEVEN)
    answers(page, "7")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_each_tab_has_its_own_drawing_and_all_share_the_network(visit):
    page = visit()
    draw(page, s.SEVEN)
    answers(page, "7")
    draw(other := second_tab(page), s.TWO)
    choose(other, "Network", "Ready-made wide")
    answers(other, "2")
    page.bring_to_front()
    says(page, "512, 256 neurons")
    answers(page, "7")
