"""The first two lessons, and the plane on the Draw page."""

import re

from playwright.sync_api import expect

from tests.browser.actions import answers, click, says, train


def test_a_neuron_is_dragged_and_a_prediction_is_kept(visit):
    page = visit("neuron")
    says(page, "Can you get them all?")
    expect(page.locator(".katex")).to_have_count(0)
    slider = page.get_by_label("Weight w₁")
    box = slider.bounding_box()
    page.mouse.move(box["x"] + 0.42 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"] / 2, steps=5)
    expect(page.locator(".dial output").first).to_have_text("6.0")  # Before the button is let go.
    page.mouse.up()
    page.get_by_label("Weight w₂").fill("4.5")
    page.get_by_label("Bias b").fill("-2.5")
    says(page, "All of them")

    page.get_by_role("button", name="It turns").dblclick()
    says(page, "You said “It turns”")
    page.reload()
    expect(page.locator(".katex").first).to_be_visible()
    for view in ("Let it learn", "Cat or not", "Try a picture", "2. Why hidden layers?"):
        click(page, f"Next: {view} →")
    expect(page).to_have_url(re.compile("/hidden$"))
    click(page, "Train from scratch")
    says(page, "Its boundary (Run 1)")


def test_points_are_added_by_clicking_and_survive_a_reload(visit):
    page = visit("?data=circle")
    train(page, 1)
    plane = page.locator(".plane .area")
    side = plane.bounding_box()["width"]
    plane.click(position={"x": side / 2, "y": side / 2})
    answers(page, "orange")
    click(page, "+ orange")
    plane.click(position={"x": 0.9 * side, "y": 0.1 * side})
    answers(page, "blue")
    page.reload()
    expect(page.locator(".plane .added")).to_be_attached()
    train(page, 2)
    plane.click(position={"x": 0.9 * side, "y": 0.1 * side})
    click(page, "Remove the last point")
    says(page, "Run 2 had 1 added point")
    says(page, "It agrees with nudging each of the 17 weights")


def test_the_map_is_read_with_the_keyboard(visit):
    page = visit("?preset=xor")
    page.locator(".places").press("ArrowRight")
    expect(page.locator(".peeked")).to_be_visible()
    expect(page.locator(".yours figure")).to_be_visible()
