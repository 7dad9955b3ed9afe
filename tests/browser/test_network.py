"""What the Draw page's picture shows is held against the engine's numbers, on every size of screen."""

import base64
import io
import re

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

import nncore
from nncore.data.bundled import bundled
from nncore.engine import backprop
from nncore.engine.arrays import Batch
from nncore.models.scoring import score
from nncore.training.run import Run
from tests import samples as s
from tests.browser.actions import TINY, answers, choose, click, draw, enter, says, train

PHONE = {"has_touch": True, "is_mobile": True}
STAGES = ("1 Forward", "2 Errors", "3 Back", "4 Gradient", "5 Check", "6 Update", "7 New answer")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, name):
    """A button that stays pressed, which it does once the page has followed."""
    click(page, name)
    expect(button(page, name)).to_have_attribute("aria-pressed", "true")


def levels(page, kind):
    return page.locator(f".neurons .{kind}").evaluate_all("all => all.map(each => Number(each.dataset.level))")


def wires(page):
    """Whether each is a vote for, by the neurons that it joins."""
    found = page.locator("[data-wire]").evaluate_all("all => all.map(g => [g.dataset.wire, g.matches('.plus')])")
    return {tuple(map(int, ends.split(","))): is_for for ends, is_for in found}


def numbers(element):
    return [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?(?:e-\d+)?", element.inner_text().replace("−", "-"))]


def pixels(image):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(image.get_attribute("src").partition(",")[2]))))


def close_to(values):
    return pytest.approx(values, rel=2e-3, abs=1e-6)


@pytest.fixture(scope="module")
def examples(classic):
    run = Run(nncore.Recipe(hidden=()), bundled(classic.recipe.data))
    return {part: run.examples(part) for part in ("train", "validation")}


@pytest.fixture
def reading(visit, examples):
    """A page that reads a 3 of the training set, and that 3's inputs. A mouse would not hit exact points."""
    page = visit()
    click(page, "Examples")
    press(page, "Only 3")
    first = page.locator(".drawer .thumbnails button").first
    index = int(first.get_attribute("data-value").partition(",")[2])
    first.click()
    says(page, "Labelled 3 (a training example)")
    click(page, "Close")
    return page, examples["train"][index : index + 1].arrays()[0]


def test_tiles_outputs_and_wires_are_the_engines(reading, classic):
    page, x = reading
    hidden, output = classic.network.forward(x)
    assert levels(page, "tile") == close_to(hidden.a[0])
    assert levels(page, "output") == close_to(output.a[0])
    tile = pixels(page.locator(".shapes img"))[26:46, 26:46]  # The second of the second row.
    assert np.corrcoef(tile.ravel(), classic.network.layers[0].weights[6])[0, 1] > 0.9

    votes, answer = hidden.a[0] * classic.network.layers[1].weights, int(output.a.argmax())
    drawn = wires(page)
    assert drawn[int(votes[answer].argmax()), answer]
    assert all(end == answer and is_for == (votes[end, start] > 0) for (start, end), is_for in drawn.items())
    press(page, "Output 8")
    assert wires(page)[int(votes[8].argmax()), 8]

    unit = int(hidden.a.argmax())
    press(page, f"Hidden neuron {unit + 1}")
    assert {start for start, _ in wires(page)} == {unit}
    assert wires(page)[unit, int(votes[:, unit].argmax())]
    total, bias, z, a = numbers(page.locator(".inspector .sum"))
    assert total + bias == pytest.approx(z, abs=1e-9)
    assert [bias, z, a] == pytest.approx(
        [classic.network.layers[0].biases[unit], hidden.z[0, unit], hidden.a[0, unit]], abs=0.0051
    )
    expect(page.locator(".inspector .votes b").first).to_have_text(re.compile(f"^{votes[:, unit].argmax()}"))
    expect(page.locator(".favourites button")).to_have_count(6)


def test_silencing_changes_the_answer_and_the_accuracy_but_not_the_network(reading, classic, examples):
    page, x = reading
    whole, quiet = classic.network, classic.network.copy()
    votes = whole.forward(x)[0].a[0] * whole.layers[1].weights[3]
    for count, unit in enumerate(np.argsort(-votes)[:3].tolist(), 1):
        press(page, f"Hidden neuron {unit + 1}")
        click(page, "Silence it")
        expect(page.locator(".tile.silenced")).to_have_count(count)
        quiet.layers[1].weights[:, unit] = 0
    assert levels(page, "output") == close_to(quiet.outputs(x)[0])
    now, before = (score(network, examples["validation"]).accuracy for network in (quiet, whole))
    assert now < before
    says(page, f"3 neurons are silenced: {now:.1%} right on new examples, and {before:.1%} right before")
    click(page, "Let them all speak")
    expect(page.locator(".tile.silenced")).to_have_count(0)
    assert levels(page, "output") == close_to(whole.outputs(x)[0])


def test_the_change_that_why_not_shows_really_wins(reading, classic):
    page, x = reading
    press(page, "Output 8")
    click(page, "Why not an 8?")
    says(page, "8 wins")
    # The picture of the change has no scale, but where it is strongest the changed drawing gives one.
    steps = (pixels(page.get_by_alt_text("The change", exact=True)).ravel() - 127.0) / 127
    grey = pixels(page.get_by_alt_text("The changed drawing")).ravel() / 255
    low, high = classic.transform.input_range
    fit, *_ = np.linalg.lstsq(np.column_stack([x[0] - low, steps]), grey, rcond=None)
    changed = x[0] + steps * fit[1] / fit[0]
    assert low - 0.02 < changed.min() and changed.max() < high + 0.02
    outputs, beyond = classic.network.outputs(np.float32([changed, x[0] + 1.02 * (changed - x[0])]))
    assert beyond.argmax() == 8  # It only just wins, and the pictures have been rounded.
    assert numbers(page.locator(".change p b")) == pytest.approx([outputs[8]], abs=0.05)
    expect(page.locator(".similar .thumbnails").last.locator("small")).to_have_text(["8"] * 6)


def test_every_stage_of_the_walk_is_the_engines(reading, classic):
    page, x = reading
    network, batch = classic.network.copy(np.float64), Batch(x.astype(float), np.eye(10)[[8]])
    activities, gradient = network.forward(batch.x), backprop.gradient_of(network, batch)
    hidden_deltas, output_deltas = (each[0] for each in backprop.deltas_of(network, activities, batch.y))
    unit, source = int(np.abs(hidden_deltas).argmax()), int(np.abs(x).argmax())
    slope = network.architecture.split(gradient)[0].weights[unit, source]

    def stage(name):
        press(page, name)
        return [numbers(line) for line in page.locator(".sums p").all()]

    def printed(value):
        return pytest.approx(value, rel=0.006)

    click(page, "There and back")
    press(page, "It is 8")
    fires, cost = stage("1 Forward")
    assert (fires[0], fires[-1]) == (unit + 1, printed(activities[0].a[0, unit]))
    assert cost[-1] == printed(backprop.cost(network, batch))
    for output, *_, delta in stage("2 Errors"):
        assert delta == printed(output_deltas[int(output)])
    assert levels(page, "output") == close_to(output_deltas)
    assert stage("3 Back")[-1][-1] == printed(hidden_deltas[unit])
    assert levels(page, "tile") == close_to(hidden_deltas)
    assert {start for start, _ in wires(page)} == {unit}
    assert stage("4 Gradient")[-1][-1] == printed(slope)
    top, left = (3 + 23 * place for place in divmod(unit, 5))
    tile = pixels(page.locator(".shapes img"))[top : top + 20, left : left + 20]
    assert np.corrcoef(tile.ravel(), hidden_deltas[unit] * x[0])[0, 1] > 0.9
    _, nudged, backpropagated = stage("5 Check")
    assert (nudged[-1], backpropagated[-1]) == (printed(slope), printed(slope))
    step, weight = stage("6 Update")
    network.parameters[:] += step[0] * gradient  # The first number is minus the rate.
    assert weight[-1] == printed(network.layers[0].weights[unit, source])
    assert stage("7 New answer")[1][-1] == printed(backprop.cost(network, batch))
    assert levels(page, "output") == close_to(network.outputs(batch.x)[0])
    answers(page, str(network.outputs(batch.x).argmax()))

    draw(page, s.SEVEN)
    says(page, "First, say what it is")
    answers(page, "7")


def test_the_map_sorts_one_cloud_into_groups(visit):
    def marks():
        script = "all => all.map(mark => [...'xy'].map(at => parseFloat(mark.getAttribute(at))))"
        found = page.locator(".places [data-hover]")
        return np.array(found.evaluate_all(script)), np.array(found.all_text_contents(), int)

    page = visit(TINY)
    choose(page, "Speed", "Step by step")
    click(page, "Train from scratch")
    says(page, re.compile(r"Run 1 paused.*step 0 "))
    assert np.linalg.norm(marks()[0] - 50, axis=1).max() < 20
    choose(page, "Network", "Ready-made classic")
    draw(page, s.SEVEN)
    answers(page, "7")
    places, labels = marks()
    groups = np.array([np.median(places[labels == digit], axis=0) for digit in range(10)])
    assert (np.linalg.norm(places[:, None] - groups, axis=2).argmin(axis=1) == labels).mean() > 0.85
    yours = page.locator(".you").evaluate("you => [you.style.left, you.style.top].map(parseFloat)")
    assert np.linalg.norm(groups - yours, axis=1).argmin() == 7

    page.locator(".places [data-hover]").last.hover(force=True)
    says(page, f"Labelled {labels[-1]}, read as")
    expect(page.get_by_alt_text("The example pointed at")).to_be_visible()


def test_the_keyboard_never_loses_its_place(visit):
    def use(name):
        button(page, name).focus()
        page.keyboard.press("Enter")

    page = visit(TINY)
    focused = page.locator(".stage :focus")
    use("Hidden neuron 7")
    expect(page.get_by_role("region", name="Inside the network")).to_be_focused()
    use("Silence it")
    expect(button(page, "Let it speak")).to_be_focused()
    use("Let them all speak")
    expect(button(page, "Let them all speak")).to_be_hidden()
    expect(focused).to_have_count(1)
    page.keyboard.press("Escape")
    expect(button(page, "Hidden neuron 7")).to_be_focused()

    use("There and back")
    use("It is 8")
    expect(button(page, "Next")).to_be_visible()
    expect(button(page, "It is 8")).to_be_focused()
    use("Next")
    for name in STAGES[1:-1]:
        expect(button(page, name)).to_have_attribute("aria-pressed", "true")
        page.keyboard.press("Enter")
    expect(button(page, "Next")).to_be_disabled()
    expect(page.get_by_role("region", name="There and back")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "There and back")).to_be_focused()

    page.get_by_role("button", name="Why not").press("Enter")
    expect(page.get_by_role("region", name="Why this answer")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Why not")).to_be_focused()


def test_a_double_click_acts_once(visit):
    page = visit(TINY)
    button(page, "Hidden neuron 7").dblclick()
    button(page, "More").dblclick()
    button(page, "Train from scratch").dblclick()
    says(page, "Run 1 finished")
    expect(page.get_by_role("heading", name="Hidden neuron 7")).to_be_visible()
    expect(page.get_by_label("Preset")).to_be_visible()
    expect(page.get_by_role("option", name="Run 2")).to_have_count(0)


def tour(page):
    """Opens each thing that the page has, and yields its name."""
    says(page, "It agrees")
    yield "the first screen"
    draw(page, s.SCRIBBLE)
    says(page, "Nearest guess")
    yield "a scribble"
    click(page, "Clear")
    draw(page, s.TWO)
    answers(page, "2")
    for name, shows in (("More", "Random seed"), ("Share", "The same in Python"), ("Examples", "What it learns from")):
        click(page, name)
        says(page, shows)
        yield name
    press(page, "Output 8")
    click(page, "Why not an 8?")
    says(page, "8 wins")
    yield "Why not"
    click(page, "There and back")
    press(page, "It is 8")
    for name in STAGES:
        press(page, name)
        yield name
    click(page, "Silence it")
    says(page, "1 neuron is silenced")
    yield "a silenced neuron"


@pytest.mark.parametrize("size", [(1366, 768), (1280, 720)])
def test_nothing_scrolls_or_is_cut_off_on_a_laptop(visit, size):
    page = visit("?preset=overfitting", size=size)
    boxes = page.locator(".stMain, .inspector, .drawer > section, .stage h2, .inspector button")
    overflows = "box => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1"
    for name in tour(page):
        assert boxes.evaluate_all(f"all => all.filter({overflows}).map(box => box.innerText.slice(0, 40))") == [], name


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(visit, scheme):
    page = visit("?preset=overfitting", color_scheme=scheme)
    for name in tour(page):
        if name not in STAGES or name == "5 Check":
            found = Axe().run(page, context=".stage").response["violations"]
            assert [each for each in found if each["impact"] in ("serious", "critical")] == [], name


def test_everything_grows_on_a_projector(visit):
    page = visit()
    things = [page.get_by_label("Drawing pad"), button(page, "Hidden neuron 7"), button(page, "More")]
    before = [thing.bounding_box()["height"] for thing in things]
    page.set_viewport_size({"width": 1920, "height": 1080})
    assert all(thing.bounding_box()["height"] > 1.3 * size for thing, size in zip(things, before, strict=True))
    draw(page, s.SEVEN)
    answers(page, "7")


@pytest.mark.parametrize("size", [(360, 740), (740, 360), (820, 1180)])
def test_the_first_screen_of_a_phone_or_tablet(visit, size):
    page = visit(TINY, size=size, **PHONE)
    answers(page, "3")
    for thing in (
        page.get_by_label("Drawing pad"),
        page.get_by_test_id("prediction"),
        button(page, "Train from scratch"),
    ):
        expect(thing).to_be_in_viewport(ratio=1)
    expect(button(page, "Hidden neuron 1")).to_be_in_viewport()
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    button(page, "Hidden neuron 7").tap()
    expect(button(page, "Silence it")).to_be_in_viewport()


def test_on_a_phone_a_refusal_is_seen_and_the_page_menu_closes(visit):
    page = visit(size=(360, 740), **PHONE)
    click(page, "More")
    enter(page, "Random seed", "many")
    refusal = page.get_by_role("alert")
    expect(refusal).to_be_in_viewport(ratio=1)
    refusal.get_by_role("button", name="Dismiss").tap()  # Nothing lies over it.
    expect(refusal).to_have_count(0)
    expect(page.get_by_label("Random seed")).to_have_value("0")

    page.get_by_test_id("stExpandSidebarButton").tap()
    page.get_by_role("link", name="Files").tap()
    says(page, "Upload data to train on")
    expect(page.get_by_role("link", name="Sweep")).not_to_be_in_viewport()


def test_the_minus_button_takes_the_rate_below_a_hundredth(visit):
    page = visit(f"{TINY}&learning-rate=0.01")
    for rate in ("0.003", "0.001"):
        click(page, "Lower Learning rate")
        expect(page.get_by_label("Learning rate", exact=True)).to_have_value(rate)
    train(page, 1)
    click(page, "Share")
    expect(page.get_by_label("A link that repeats Run 1")).to_have_value(re.compile("learning-rate=0.001"))
