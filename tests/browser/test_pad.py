"""The pad under real hands: a resting thumb, a pen that leaves it, a reload, a lost connection."""

from playwright.sync_api import expect

from tests import samples as s
from tests.browser.actions import answers, click, draw, has_ink, ready_pad


def seen(page):
    """The picture that the network is given."""
    return page.locator(".seen img").first


def test_a_resting_thumb_leaves_no_mark(visit):
    page = visit(size=(360, 740), has_touch=True, is_mobile=True)
    draw(page, s.THREE)
    answers(page, "3")
    alone = seen(page).get_attribute("src")
    click(page, "Clear")
    answers(page, "")

    box, screen = ready_pad(page).bounding_box(), page.context.new_cdp_session(page)

    def touch(kind, *points):
        scale = box["width"] / 280
        touches = [{"id": n, "x": box["x"] + x * scale, "y": box["y"] + y * scale} for n, (x, y) in enumerate(points)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    first, *rest = s.THREE[0]
    touch("touchStart", (20, 260))
    touch("touchMove", (25, 263))  # No thumb is quite still.
    touch("touchStart", (25, 263), first)
    for point in rest:
        touch("touchMove", (25, 263), point)
    touch("touchEnd")
    answers(page, "3")
    expect(seen(page)).to_have_attribute("src", alone)


def test_there_is_no_ink_beyond_the_edge(visit):
    page = visit()
    draw(page, [[(140, 40), (140, 280)]])
    answers(page, "1")
    straight = seen(page).get_attribute("src")
    click(page, "Clear")
    answers(page, "")
    draw(page, [[(140, 40), (140, 320), (260, 320)]])
    expect(seen(page)).to_have_attribute("src", straight)


def test_the_ink_outlasts_a_reload_and_can_still_be_undone(visit):
    page = visit()
    draw(page, s.OPEN_FOUR)
    answers(page, "4")
    page.reload()
    answers(page, "4")
    has_ink(page, True)
    click(page, "Undo")
    click(page, "Undo")
    answers(page, "")
    has_ink(page, False)


def test_no_old_answer_stands_while_the_connection_is_lost(visit):
    page = visit()
    draw(page, s.SEVEN)
    answers(page, "7")
    page.context.set_offline(True)
    click(page, "Clear")
    draw(page, s.ONE)
    expect(page.get_by_test_id("prediction")).to_be_hidden()
    notice = page.locator(".lab:has(.banner)").evaluate("box => getComputedStyle(box, '::before').content")
    assert "No connection" in notice
    page.context.set_offline(False)
    answers(page, "1")
    expect(page.get_by_test_id("prediction")).to_be_visible()
