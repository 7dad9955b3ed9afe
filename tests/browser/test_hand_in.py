import re
import shutil

from playwright.sync_api import expect

from tests.browser.actions import TINY, click, says, second_tab, train

VIEW = "files?view=Hand+in"


def handed_in(page, folder):
    """The file, opened from the disk."""
    with page.expect_download() as started:
        click(page, "Download the file to hand in")
    path = shutil.copy(started.value.path(), folder / started.value.suggested_filename)
    opened = page.context.browser.new_page(offline=True)
    opened.goto(path.as_uri())
    return opened


def test_the_file_has_the_last_word_typed_and_a_second_tabs_change(visit, tmp_path):
    page = visit(VIEW)
    page.get_by_label("Your name").fill("Zoë")
    other = second_tab(page, VIEW)
    other.get_by_label("Answer 2").press_sequentially("From the other tab")
    expect(page.get_by_label("Answer 2")).to_have_value("From the other tab")  # Its box was never left.
    for answer in ("First try", "Second try"):
        page.get_by_label("Answer 1").fill(answer)
        with handed_in(page, tmp_path) as file:
            assert file.locator("h1, .written").all_inner_texts() == ["Zoë", answer, "From the other tab"]
    page.reload()
    expect(page.get_by_label("Answer 1")).to_have_value("Second try")


def test_a_stranger_who_follows_the_link_gets_the_same_run(visit, server, tmp_path):
    def hand_in_a_run(page):
        train(page, 1)
        page.goto(f"{server.url}/{VIEW}")
        page.get_by_text("Run 1", exact=True).click()
        with handed_in(page, tmp_path) as file:
            score = re.search(r"Validation accuracy .*", file.inner_text("body"))[0]
            return score, file.get_by_role("link").get_attribute("href")

    score, link = hand_in_a_run(visit(f"{TINY}&seed=7"))
    teacher = visit(link.removeprefix(f"{server.url}/"))
    says(teacher, "This link loaded")
    assert hand_in_a_run(teacher) == (score, link)
