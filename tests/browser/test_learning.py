import re

from playwright.sync_api import expect

from nncore.gradients.mistakes import MISTAKES
from nncore.ui.lessons.mystery import CLUES
from tests.browser.actions import choose, click, enter, plotted, says, second_tab

PROJECTOR = (1280, 720)
COLOURS_IN = """async image => {
    await image.decode();
    const pen = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
    pen.drawImage(image, 0, 0);
    return new Set(new Uint32Array(pen.getImageData(0, 0, image.naturalWidth, image.naturalHeight).data.buffer)).size;
}"""


def fits(page):
    page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollHeight <= innerHeight")
    expect(page.locator(".katex-error")).to_have_count(0)


def test_how_it_learns(visit):
    page = visit("welch", PROJECTOR)
    before = plotted(page, "one-weight", "data[0].visible === false")[2]["y"]
    page.get_by_role("slider").press("PageUp")
    plotted(page, "one-weight", f"data[2].y[0] < {before[0]}")
    click(page, "No")
    plotted(page, "one-weight", "data[0].visible")
    click(page, "Next: Forward →")
    click(page, "0.5")
    says(page, "0.0568435")
    fits(page)
    for view, chart in {"The gradient": "along", "Descent and BFGS": "surface", "Predict": "predictions"}.items():
        click(page, f"Next: {view} →")
        plotted(page, chart)
        fits(page)

    page = visit("welch?view=Overfitting", PROJECTOR)
    exact = page.get_by_text("training score by at most 0.0 points")
    expect(exact).to_be_visible()
    enter(page, "Seed", "10")
    expect(exact).to_have_count(0)


def test_backpropagation(visit):
    page = visit("backprop", PROJECTOR)
    for step in range(2, 10):
        click(page, "Next step")
        says(page, f"Step {step} of 9")
        fits(page)
    expect(page.locator(".lab-diagram .delta")).to_have_count(4)
    click(page, "Ng's test network", "tab")
    says(page, "The cost is 2.100951, the gradient's length is 0.522310")
    fits(page)
    click(page, "Zero or random start", "tab")
    click(page, "Train both")
    expect(page.locator("[data-station=random] .status")).to_contain_text(re.compile(r"9\d\.\d% right"))
    fits(page)
    click(page, "Runs", "link")
    zero, _ = plotted(page, "overlay", "data.length === 2")
    assert max(zero["y"]) < 0.5


def test_a_link_plants_a_mistake_and_without_one_the_tiles_are_blank(visit):
    page = visit("gradients?bug=reshape", PROJECTOR)
    says(page, MISTAKES["reshape"].description)
    plotted(page, "nudge")
    fits(page)
    click(page, "Where is it wrong?", "tab")
    errors = page.get_by_alt_text("Backprop's error")
    assert errors.evaluate(COLOURS_IN) > 50
    fits(page)
    choose(page, "Planted mistake", "None")
    says(page, re.compile("^0 of 10,285 slopes are wrong"))
    page.wait_for_url(re.compile("bug=none"))
    page.reload()
    assert errors.evaluate(COLOURS_IN) == 2  # Blank tiles, and the gaps between them.
    click(page, "How small?", "tab")
    click(page, "No")
    plotted(page, "epsilon", "data[0].visible")
    click(page, "Learn with a mistake", "tab")
    click(page, "Train both")
    expect(page.locator("[data-station=wrong] .verdict")).to_contain_text(MISTAKES["reshape"].description)
    fits(page)

    page = visit("gradients?bug=unheard-of")
    says(page, "names a mistake that is not known")
    says(page, "Passed on all 10,285 weights")


def solve(page):
    """From the evidence alone."""
    findings = page.get_by_text(re.compile("[✓✗] (All|Wrong)"))
    expect(findings).to_have_count(4)
    found = findings.all_inner_texts()
    wrong = tuple(place for place, finding in enumerate(found) if "✗" in finding)
    return {
        (0, 1): "reshape" if "no common factor" in found[1] else "missing-slope",
        (0, 1, 2, 3): "wrong-sign" if "−1.0" in found[3] else "missing-mean",
        (1, 3): "penalised-bias",
        (0, 2): "missing-penalty",
    }[wrong]


def test_a_mystery_bug(visit):
    page = visit("gradients?view=A+mystery+bug", PROJECTOR)
    first = solve(page)
    fits(page)
    assert {page.content().count(bug) for bug in CLUES} == {page.content().count(first)}
    assert "bug=" not in page.url
    page.reload()
    assert solve(page) == first
    click(page, MISTAKES[first].title)
    says(page, f"✓ Yes. It was: {MISTAKES[first].title}.")
    says(second_tab(page, "gradients?view=A+mystery+bug"), "✓ Yes.")
    click(page, "Plant another")
    says(page, "Mystery 2.")
    page.reload()
    second = solve(page)
    click(page, MISTAKES[first].title)
    says(page, f"You said: {MISTAKES[first].title}. It was: {MISTAKES[second].title}.")
