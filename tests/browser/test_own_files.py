"""Files that need a question, a correction or a note, on the page."""

import csv

from playwright.sync_api import expect

from tests import samples as s
from tests.browser.actions import answers, choose, click, download, enter, says, upload

FRUIT = "ripe,colour,weight,pips\n" + "".join(
    f"{int(colour == 'red')},{colour},{100 + 7.5 * (row % 11)},{row % 2}\n"
    for row, colour in enumerate(["red", "green", "brown", "red", "green"] * 12)
)


def test_an_unclear_label_is_asked_for_and_answers_stand_beside_their_inputs(visit):
    page = visit("files")
    upload(page, "fruit.csv", FRUIT.encode())
    says(page, "Which one should the network learn to predict?")
    expect(page.get_by_role("button", name="Train on it")).to_have_count(0)
    click(page, "ripe")
    says(page, "The label is ripe.")
    page.get_by_text("Not right? Correct it").click()
    enter(page, "Leave out", "pips")
    says(page, "60 rows, 4 inputs each")
    click(page, "Train on it")
    choose(page, "Speed", "Fastest")
    says(page, "Run 1 finished")
    for colour, ripe in [("red", "1"), ("brown", "0"), ("red", "1")]:
        choose(page, "colour", colour)
        answers(page, ripe)

    click(page, "Files", "link")
    upload(page, "new.csv", b"Weight,Colour\n110,RED\n-3.25,green\n")
    says(page, "2 rows")
    click(page, "Ask the network on the pad")
    says(page, "There are no labels to score them by")
    rows = list(csv.DictReader(download(page, "All its answers as CSV").read_text().splitlines()))
    assert [(row["colour"], row["weight"], row["label"]) for row in rows] == [
        ("red", "110.0", "1"),
        ("green", "-3.25", "0"),
    ]


def test_a_run_that_is_still_training_can_be_asked(visit):
    page = visit()
    choose(page, "Speed", "Slow")
    click(page, "Train from scratch")
    says(page, "Run 1 running")
    click(page, "Files", "link")
    says(page, "Upload a file.")
    upload(page, "three.png", s.encoded(s.picture(s.THREE)))
    click(page, "Ask the network on the pad")
    says(page, "These are the answers of Run 1 at step")


def test_weights_are_sent_to_the_right_door_and_their_reading_is_told(visit, shared):
    weights = (shared / "files/cases/python-thetas.mat").read_bytes()
    page = visit("files")
    upload(page, "thetas.mat", weights)
    says(page, "Upload it under Networks.")
    click(page, "Networks", "tab")
    says(page, "On the pad: Ready-made classic")
    upload(page, "thetas.mat", weights)
    says(page, "pixels by rows")
    page.get_by_text("Your own weights were misread?").click()
    choose(page, "Its pixels run by", "columns")
    upload(page, "thetas.mat", weights)
    says(page, "pixels by columns")


def test_a_photo_is_read_in_lines_and_a_refused_file_takes_its_answer_away(visit, shared):
    page = visit()
    upload(page, "lines.png", (shared / "files/cases/two-lines.png").read_bytes())
    answers(page, "123 456")
    expect(page.get_by_alt_text("a frame around each character")).to_be_visible()
    upload(page, "scan.pdf", b"%PDF-1.7\n" + bytes(200))
    says(page, "scan.pdf")
    answers(page, "")
