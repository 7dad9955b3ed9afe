import re

import pytest
from playwright.sync_api import expect

import nncore
from tests import samples as s
from tests.browser.actions import answers, choose, click, download, draw, enter, has_ink, plotted, says, upload


def test_the_main_job(visit):
    page = visit()
    answers(page, "")
    for strokes, label in ((s.THREE, "3"), (s.OPEN_FOUR, "4"), (s.number(s.ONE, s.ZERO), "10")):
        draw(page, strokes)
        answers(page, label)
        click(page, "Clear")
        answers(page, "")
    says(page, "Passed on all 10,285 weights")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")

    click(page, "Train")
    plotted(page, "main-cost", "data[0]?.y.length > 2")
    grid = page.get_by_alt_text("The weights of each hidden unit")
    before = grid.get_attribute("src")
    draw(page, s.CROSSED_SEVEN)
    plotted(page, "main-cost", "data[0].y.at(-1) < data[0].y[0] / 10")
    answers(page, "7")
    expect(grid).not_to_have_attribute("src", before)
    expect(page.get_by_role("img", name=re.compile(r"[1-9]\d* units are excited"))).to_be_visible()
    says(page, re.compile(r"Run 1 finished.*accuracy 9[6-9]"))
    says(page, re.compile(r"Passed on all 10,285 weights.*Run 1 at step"))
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
    says(page, "Upload a file")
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
    pad = page.get_by_label("Drawing pad")
    expect(pad).to_be_in_viewport(ratio=1)
    box, touch = pad.bounding_box(), page.context.new_cdp_session(page)
    for index, (x, y) in enumerate(s.THREE[0]):
        point = {"x": box["x"] + x, "y": box["y"] + y}
        touch.send("Input.dispatchTouchEvent", {"type": "touchMove" if index else "touchStart", "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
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
    click(page, "Reset")
    says(page, re.compile(r"Run 1 paused.*step 0 "))
    click(page, "Step")
    says(page, re.compile(r"Run 1 paused.*step 1 "))
    click(page, "Slow", "radio")
    click(page, "Resume")
    plotted(page, "main-cost", "data[0].y.length > 10")

    box = page.locator("lab-slot[name=main-cost]").bounding_box()
    page.mouse.move(box["x"] + 150, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] + 180, steps=5)
    page.mouse.up()
    count = len(plotted(page, "main-cost", "layout.xaxis.autorange === false")[0]["y"])
    click(page, "Settings")
    enter(page, "λ", "9")
    plotted(
        page,
        "main-cost",
        f"data[0].y.length > {count} && layout.shapes[0]?.label.text === 'λ 9' && !layout.xaxis.autorange",
    )
    has_ink(page, True)
    page.keyboard.press("Escape")
    click(page, "Ready-made wide", "radio")
    says(page, "Wide, 400-512-256-10")
    answers(page, "3")

    page.reload()
    says(page, "Run 1 running")
    says(stranger := visit(page.url.split("/", 3)[3]), "Train starts over")
    click(stranger, "Settings")
    expect(stranger.get_by_label("λ", exact=True)).to_have_value("9")


def test_a_dropped_connection_loses_nothing(visit):
    page, sockets = visit("files"), []
    page.route_web_socket(re.compile("/lab/live/"), lambda route: (sockets.append(route), route.connect_to_server()))
    page.goto(page.url.removesuffix("files"))
    draw(page, s.THREE)
    answers(page, "3")
    for socket in list(sockets):
        socket.close()
    expect(page.get_by_test_id("prediction")).to_be_hidden()
    click(page, "Clear")
    draw(page, s.SEVEN)
    answers(page, "7")
    expect(page.get_by_test_id("prediction")).to_be_visible()


def test_bad_links_and_divergence_are_explained(visit):
    page = visit("?learning-rate=1000&lambda=100000&data=mnist&epochs=![x](http://example.invalid/x.png)")
    says(page, "epochs must be a whole number")
    click(page, "Flat out", "radio")
    click(page, "Train")
    says(page, "Lower the learning rate or λ")
    click(page, "Settings")
    choose(page, "Preset", "Preset: Welch's study and sleep")
    page.keyboard.press("Escape")
    click(page, "Train")
    says(page, "This network reads numbers")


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

    click(page, "Read a picture")
    upload(page, "two.png", s.encoded(s.picture(s.TWO, "blue")))
    expect(page.get_by_test_id("picture-prediction")).to_have_text("2")
