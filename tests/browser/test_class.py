"""A class, from the teacher's page and from phones."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks import harness
from nncore.lab.home import Home
from tests import samples as s
from tests.browser.actions import choose, click, download, enter, says, second_tab

SHADY = "<img src=x> **Bo**"
PHONE = {"size": (360, 640), "has_touch": True}


@pytest.fixture
def lab(tmp_path):
    with harness.server(home=tmp_path) as running:
        yield running


def teacher_of(visit, lab):
    return visit(f"class?token={Home(lab.home).key}", url=lab.url)


def joined(visit, lab, nickname):
    phone = visit("join", url=lab.url, **PHONE)
    says(phone, "Nothing else is shared")
    enter(phone, "Your nickname", nickname)
    expect(phone.get_by_label("Drawing pad")).to_be_visible()
    return phone


def send(phone):
    label = phone.locator("#symbol").inner_text()
    harness.draw(phone, {"3": s.THREE, "7": s.SEVEN}[label], pad="phone-pad")
    phone.get_by_role("button", name="Send").dblclick()


def test_a_lesson_with_a_class(visit, lab):
    teacher = teacher_of(visit, lab)
    teacher.get_by_role("button", name="Open a class").dblclick()
    says(teacher, "--host 0.0.0.0")
    enter(teacher, "What they draw", "3 7")
    phones = [joined(visit, lab, name) for name in ("Ada", SHADY, "Cy", "Di")]
    for phone in phones * 2:
        send(phone)
    says(teacher, "8 drawings from 4 people")
    says(teacher, SHADY)

    ada, *_, di = phones
    teacher.locator(".card", has_text="Di").press("Enter")
    expect(teacher.get_by_role("button", name="The wall")).to_be_focused()
    teacher.get_by_role("button", name="Remove this 7").dblclick()
    expect(teacher.get_by_role("button", name="Restore this 7")).to_be_visible()
    click(teacher, "Remove this person")
    says(di, "taken you and your drawings out")
    teacher.keyboard.press("Escape")
    says(teacher, "6 drawings from 3 people")
    expect(teacher.get_by_role("button", name="Removed person 4")).to_be_focused()

    harness.draw(ada, s.TWO, pad="phone-pad")  # She is asked for a 3.
    click(ada, "Send")
    says(teacher, "7 drawings")
    click(teacher, "Score a network", "tab")
    says(teacher, "reads 85.7% (6 of 7)")
    expect(teacher.locator(".misread")).to_have_text(re.compile(r"^Ada2 of 3 right3 → 2$"))
    click(teacher, "Train on it", "tab")
    click(teacher, "Compare MNIST alone with MNIST and the class")
    says(teacher, "too few drawings for a score")
    for phone in phones[:3] * 2:
        send(phone)
    for phone, sent in zip(phones, (5, 4, 4), strict=False):
        says(phone, f"Sent: {sent}.")
    click(teacher, "Compare MNIST alone with MNIST and the class")
    for station in ("class-without", "class-with"):
        expect(teacher.locator(f"[data-station={station}] .status")).to_contain_text("right on new examples")

    ada.set_viewport_size({"width": 1366, "height": 768})
    ada.goto(f"{lab.url}/class")
    says(ada, "13 drawings from 3 people")
    expect(ada.get_by_role("button", name="Pause")).to_have_count(0)
    click(ada, "Train on it", "tab")
    text = Path(download(ada, "Download")).read_text("utf-8")
    assert text.count("\n") == 13 and "Ada" not in text
    click(ada, "Copy into my work")
    says(ada, "Copied 13 drawings")
    click(ada, "Train on the class")
    choose(ada, "Speed", "Fastest")
    says(ada, "Run 1 finished")
    ada.goto(f"{lab.url}/files")
    click(ada, "Delete class 1")
    says(ada, "Undo")
    ada.goto(f"{lab.url}/class?view=Score+a+network")
    says(ada, "It may have learnt from these very drawings")


def test_a_phone_that_drops_out_loses_nothing(visit, lab):
    teacher = teacher_of(visit, lab)
    click(teacher, "Open a class")
    enter(teacher, "What they draw", "3 7")
    phone = joined(visit, lab, "Ada")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    phone.route("**/lab/class/phone", lose_the_answer)
    send(phone)
    says(teacher, "1 drawing from")
    phone.unroute("**/lab/class/phone")
    phone.context.set_offline(True)
    send(phone)
    send(phone)
    says(phone, "safe on this phone: 3")
    click(teacher, "Pause")
    says(teacher, "Class 1 is paused")
    phone.context.set_offline(False)
    phone.reload()
    says(phone, "has paused the class")
    click(teacher, "Continue")
    says(phone, "Sent: 3.")
    says(teacher, "3 drawings from 1 person")
    expect(phone.locator("#waiting")).to_be_hidden()
    click(teacher, "Close")
    says(phone, "The class is closed")


def test_what_was_drawn_for_one_class_never_goes_to_the_next(visit, lab):
    teacher = teacher_of(visit, lab)
    click(teacher, "Open a class")
    enter(teacher, "What they draw", "3 7")
    phone = joined(visit, lab, "Ada")
    phone.set_viewport_size({"width": 740, "height": 330})
    phone.context.set_offline(True)
    send(phone)
    harness.draw(phone, s.SEVEN, pad="phone-pad")
    for shown in ("#waiting", "#send", "phone-pad"):
        expect(phone.locator(shown)).to_be_in_viewport(ratio=1)
    assert phone.locator("phone-pad").bounding_box()["width"] > 280
    phone.goto("about:blank")
    projector = second_tab(teacher, "class")
    projector.locator(".card", has_text="Ada").click()
    says(projector, "Remove this person")
    click(teacher, "Close")
    click(teacher, "Open a new class")
    says(teacher, "Class 2 is open")
    phone.context.set_offline(False)
    phone.goto(f"{lab.url}/join")
    enter(phone, "Your nickname", "Ada")
    says(phone, "Kept for an earlier class, in case it is reopened: 1.")
    says(projector, "Class 2 is open (0 drawings from 1 person)")
    expect(phone.locator("#symbol")).to_have_text("3")
    expect(phone.get_by_role("button", name="Send")).to_be_disabled()

    click(teacher, "Close")
    click(teacher, "Earlier classes", "tab")
    teacher.locator("button:enabled", has_text="Put on the wall").click()
    click(teacher, "Wall", "tab")
    click(teacher, "Reopen Class 1")
    says(teacher, "Class 1 is open (1 drawing from 1 person)")
