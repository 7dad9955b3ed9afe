import json

from playwright.sync_api import expect

from tests.browser.actions import answers, click, download, draw, enter, says, second_tab
from tests.symbols import drawn

NAMES = {"/": "/", "|": "<b>*bar*</b>", "smile": "smile"}


def test_from_naming_symbols_to_reading_them(visit):
    page = visit("symbols")
    for name in NAMES.values():
        enter(page, "Name of a new symbol", name)
    thumbnails = page.locator(".drawings button")
    expect(page.locator("[data-symbol]")).to_have_count(3)
    for key, (shape, name) in enumerate(NAMES.items(), 1):
        draw(page, drawn(shape, 0))
        click(page, f"Add to {name}")
        for seed, shortcut in enumerate([str(key), "Enter"], 1):
            draw(page, drawn(shape, seed))
            page.keyboard.press(shortcut)
    expect(thumbnails).to_have_count(9)
    page.keyboard.press("1")
    says(page, "Draw the symbol on the pad first.")

    enter(page, "Name of a new symbol", "smile")
    says(page, "There is already a symbol named “smile”.")
    enter(page, "Name of smile", "grin")
    expect(page.get_by_label("Name of grin")).to_be_visible()
    expect(page.locator(".message .problem")).to_have_count(0)
    enter(page, "Name of grin", "smile")

    other = second_tab(page, "symbols")
    click(other, "Delete drawing 2 of smile")
    expect(thumbnails).to_have_count(8)
    page.bring_to_front()
    page.reload()
    click(page, "Bring it back")
    expect(thumbnails).to_have_count(9)
    lines = download(page, "Download symbols.jsonl").read_text().splitlines()
    assert [json.loads(line)["label"] for line in lines[::3]] == list(NAMES.values())

    click(page, "Train")
    says(page, "Run 1 finished")
    expect(page.locator(".status")).to_contain_text("too few drawings to validate, so no score")
    expect(page.locator(".line.validation")).to_have_count(0)
    draw(page, drawn("smile", 9))
    answers(page, "smile")

    click(page, "Runs", "link")
    says(page, "Too few drawings to validate")
    click(page, "Mistakes", "tab")
    says(page, "there is no score on new ones")
    click(page, "Symbols", "link")
    expect(thumbnails).to_have_count(9)
