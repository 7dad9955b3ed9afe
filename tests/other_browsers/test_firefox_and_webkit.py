"""The main jobs, in the engines of Firefox and Safari. tests/browser/ tries everything else, in Chromium."""

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from nncore.lab.home import Home
from tests import samples as s
from tests.other_browsers.page import PHONE

pytestmark = pytest.mark.outside

# Whether the canvas has ink under a point of the pad. It looks through the screen's coordinates, as the eye does.
INK_AT = """(([x, y]) => {
    const roots = [...document.querySelectorAll('.st-key-canvas *')].map(each => each.shadowRoot);
    const canvas = roots.map(root => root?.querySelector('.lower-canvas.dc-canvas')).find(Boolean);
    if (!canvas?.checkVisibility({visibilityProperty: true, opacityProperty: true})) return null;
    const pad = document.querySelector('lab-pad').getBoundingClientRect(), box = canvas.getBoundingClientRect();
    const across = (pad.x + x * pad.width / 280 - box.x) / box.width;
    const down = (pad.y + y * pad.height / 280 - box.y) / box.height;
    return canvas.getContext('2d').getImageData(across * canvas.width, down * canvas.height, 1, 1).data[3] > 0;
})(arguments[0])"""
CURVE_POINTS = "document.querySelector('.cost .line.train')?.getAttribute('d').split('L').length ?? 0"


def answers(page, label):
    page.shows("[data-testid=prediction]", label)


def has_ink(page, strokes, expected):
    page.until(lambda: page.value(INK_AT, strokes[0][0]) is expected, "ink" if expected else "no ink")


def set_speed(page, speed):
    Select(page.find("select[aria-label=Speed]")).select_by_visible_text(speed)


def test_drawing_undoing_reloading_and_opening_a_neuron(page):
    page.open()
    answers(page, "3")
    page.click("Clear")
    answers(page, "")
    page.drag("lab-pad", s.SEVEN)
    answers(page, "7")
    has_ink(page, s.SEVEN, True)
    page.click("Undo")
    answers(page, "")
    has_ink(page, s.SEVEN, False)

    page.drag("lab-pad", s.TWO)
    answers(page, "2")
    page.reload()
    answers(page, "2")
    has_ink(page, s.TWO, True)
    page.click("Hidden neuron 7")
    page.says("Hidden neuron 7")
    page.click("Clear")
    answers(page, "")
    has_ink(page, s.TWO, False)


def test_training_moves_the_curves_and_plotly_draws_the_run(page):
    page.open("?data=mnist&train-size=2000&epochs=10")
    set_speed(page, "Step by step")
    page.click("Train from scratch")
    page.says("Run 1 paused")
    set_speed(page, "Normal")
    page.click("Continue")
    first = page.until(lambda: page.value(CURVE_POINTS), "a curve")
    page.until(lambda: page.value(CURVE_POINTS) > first, "the curve to grow")
    set_speed(page, "Fastest")
    page.says("Run 1 finished")

    page.find("a[href*='/runs']").click()
    line = "document.querySelector('lab-slot[name=overlay] .js-line')?.getBoundingClientRect().width ?? 0"
    page.until(lambda: page.value(line) > 200, "Plotly's curve")


def test_a_click_on_the_plane_is_answered(page):
    page.open("?data=circle")
    set_speed(page, "Fastest")
    page.click("Train from scratch")
    page.says("Run 1 finished")
    page.drag(".plane .area", [[(140, 140)]])
    answers(page, "orange")
    page.drag(".plane .area", [[(252, 28)]])
    answers(page, "blue")


def test_the_first_lessons_sliders_move_the_boundary(page):
    page.open("neuron")
    page.says("It sorts 127 of the 200")
    page.drag(".dial input", [[(118, 140), (200, 140), (279, 140)]])
    page.shows(".dial output", "6.0")
    page.until(lambda: "It sorts 127 " not in page.value("document.body.innerText"), "another score")
    page.find(".dial input").send_keys(Keys.HOME)
    page.shows(".dial output", "−6.0")


def test_a_phones_drawing_reaches_the_wall(page, server):
    wall = f"class?token={Home(server.home).key}"
    page.open(wall)
    page.click("Open a class")
    page.says("What they draw")

    page.open("join", PHONE)
    page.says("Nothing else is shared")
    page.find("input").send_keys("Ada", Keys.ENTER)
    page.says("Sent: 0.")
    page.drag("phone-pad", s.THREE, "touch")  # WebKitGTK's driver sends these as a mouse.
    page.reload()
    ink_height = "document.querySelector('phone-pad path').getBBox().height"
    page.until(lambda: page.value(ink_height) > 100, "the ink")
    page.click("Send")
    page.says("Sent: 1.")
    assert page.value(ink_height) == 0

    page.open(wall)
    page.says("1 drawing from 1 person")
    page.says("Ada")
