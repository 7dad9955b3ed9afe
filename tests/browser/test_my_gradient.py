import numpy as np
from playwright.sync_api import expect

from tests.browser.actions import click, enter, says, upload
from tests.gradients.homework import gradients, unrolled

VIEW = "gradients?view=Check+my+gradient"


def paste(page, text):
    page.get_by_label("Your gradient", exact=True).fill(text)
    click(page, "Check")


def test_lambda_is_worked_out_unless_it_is_given(visit):
    page = visit(VIEW)
    page.set_viewport_size({"width": 1280, "height": 720})
    paste(page, f"grad {np.round(unrolled(gradients(3, 'half-penalty')), 4)}")
    says(page, "It is right for λ = 1.5")
    enter(page, "The λ that you used", "3")
    says(page, "Likely mistake: the penalty's slope is halved")
    for part in (page.locator(".katex-display"), page.get_by_text("Likely mistake"), page.get_by_text("The network")):
        expect(part.first).to_be_in_viewport(ratio=1)
    enter(page, "The λ that you used", "three")
    says(page, "lambda must be a number")
    enter(page, "The λ that you used", "")
    says(page, "It is right for λ = 1.5")
    page.set_viewport_size({"width": 360, "height": 720})
    page.wait_for_function("document.querySelector('.katex-html .base').getBoundingClientRect().right <= innerWidth")


def test_a_file_says_that_it_replaced_the_text_and_gives_it_back(visit):
    page = visit(VIEW)
    paste(page, str(unrolled(gradients())))
    says(page, "Passed on all 38")
    for name, cause in (("wrong-sign", "the sign is flipped"), ("wrong-end", "the wrong end")):
        upload(page, f"{name}.txt", str(unrolled(gradients(0, name))).encode())
        says(page, f"The box now holds {name}.txt, in place of your earlier text")
        says(page, cause)
        page.reload()
        says(page, cause)
    upload(page, "empty.txt", b" ")
    says(page, "The file is empty")
    click(page, "Bring my earlier text back")
    says(page, "Passed on all 38")
