"""Chromium, less the functions that older iPhones lack. It cannot imitate their syntax or their style sheets."""

import pytest
from playwright.sync_api import expect

from benchmarks import harness
from nncore.lab.home import Home
from tests import samples as s
from tests.browser.actions import TINY, answers, click, draw, enter, has_ink, plotted, says, train

SAFARI_17 = """
    for (const name of Object.getOwnPropertyNames(Iterator.prototype)) delete Iterator.prototype[name];
    for (const name of ["union", "intersection", "difference", "isSubsetOf"]) delete Set.prototype[name];
    delete window.Iterator; delete window.requestIdleCallback; delete Element.prototype.checkVisibility;
    delete Promise.withResolvers; delete Promise.try; delete Object.groupBy; delete Map.groupBy;
    delete URL.parse; delete AbortSignal.any; delete RegExp.escape;
"""
SAFARI_15_4 = f"""{SAFARI_17}
    delete RegExp.prototype.unicodeSets; delete AbortSignal.timeout; delete Array.fromAsync; delete URL.canParse;
    for (const name of ["toSorted", "toReversed", "toSpliced", "with"]) delete Array.prototype[name];
"""


@pytest.fixture
def lab(tmp_path):
    with harness.server(home=tmp_path) as running:
        yield running


def test_the_lab_works_without_what_safari_17_lacks(visit):
    page = visit(TINY)
    page.add_init_script(SAFARI_17)
    page.reload()
    draw(page, s.SEVEN)
    has_ink(page, True)
    train(page, 1)
    answers(page, "7")
    click(page, "Runs", "link")
    plotted(page, "overlay")
    page.goto(page.url.replace("/runs", "/neuron"))
    click(page, "It turns")
    expect(page.locator(".katex").first).to_be_visible()


def test_an_older_phone_is_told_so_and_can_still_draw_for_the_class(visit, lab):
    teacher = visit(f"class?token={Home(lab.home).key}", url=lab.url)
    click(teacher, "Open a class")
    says(teacher, "What they draw")
    phone = visit("join", (360, 640), url=lab.url)
    phone.add_init_script(SAFARI_15_4)
    phone.route("**/static/js/index.*", lambda route: route.abort())  # Such a phone cannot parse Streamlit.
    click(phone, "Open the whole lab", "link")
    says(phone, "This browser is too old")
    click(phone, "join a class and draw", "link")
    enter(phone, "Your nickname", "Ada")
    harness.draw(phone, s.THREE, pad="phone-pad")
    click(phone, "Send")
    says(teacher, "1 drawing from 1 person")
