"""Every view of every lesson, on a projector and on a phone."""

from urllib.parse import urljoin

from playwright.sync_api import expect

from nncore.ui.lessons import course
from tests.browser.actions import click, says

PROJECTOR, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 740}
# Only once the script has ended and the live parts are drawn does a view have its full size.
DRAWN = """() => document.querySelector('[data-test-script-state=notRunning]')
    && [...document.querySelectorAll('lab-part:is([name=boundary], [name=status], [name=tiles])')]
        .every(part => part.children.length)"""
FITS_A_PHONE = """() => {
    const main = document.querySelector('.stMain');
    const within = (each, frame) => each.getBoundingClientRect().right <= frame.getBoundingClientRect().right + 1;
    const formulas = [...document.querySelectorAll('.katex .base')];
    return main.scrollWidth <= main.clientWidth
        && [...document.querySelectorAll('[role=tab]')].every(tab => within(tab, tab.parentElement))
        && formulas.every(formula => within(formula, formula.closest('[data-testid=stMarkdownContainer]')));
}"""


def test_every_view_fits_with_its_answer_shown(visit):
    page = visit()
    for path, lesson in course().items():
        page.goto(urljoin(page.url, f"/{path}"))
        for view in lesson.views:
            page.set_viewport_size(PROJECTOR)
            page.get_by_role("tab", name=view.title, exact=True).click()
            if question := view.question:
                wrong = max((answer for answer in question.answers if answer != question.right), key=len)
                click(page, wrong)
                says(page, f"You said “{wrong}”")
            expect(page.get_by_role("tabpanel", name=view.title, exact=True).locator(".stButton").last).to_be_visible()
            page.wait_for_function(DRAWN)
            assert page.locator(".stMain").evaluate("main => main.scrollHeight <= main.clientHeight"), view.title
            page.set_viewport_size(PHONE)
            page.wait_for_function(FITS_A_PHONE, timeout=5000)


def test_on_a_phone_the_next_view_opens_at_its_top(visit):
    page = visit("welch?view=Predict", (360, 740))
    click(page, "Next: Overfitting →")
    says(page, "Now it trains on four students")
    expect(page.get_by_role("tab", selected=True)).to_be_in_viewport(ratio=0.9)
    assert page.locator(".stMain").evaluate("main => main.scrollTop") == 0


def test_on_a_phone_the_question_comes_before_the_picture_and_the_way_on_after_it(visit):
    page = visit("hidden", (360, 740))
    picture = page.locator(".plane").bounding_box()["y"]
    assert page.get_by_role("button", name="No, never").bounding_box()["y"] < picture
    assert page.get_by_role("button", name="Next: A fence").bounding_box()["y"] > picture


def test_the_keyboard_stays_with_a_question_that_it_has_answered(visit):
    page = visit("hidden")
    says(page, "Its boundary")
    page.get_by_role("button", name="No, never").press("Enter")
    says(page, "Ask again")
    expect(page.locator(".st-key-question")).to_be_focused()
