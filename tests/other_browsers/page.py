"""What a visitor does and sees, through Selenium."""

from selenium.common import ElementClickInterceptedException, StaleElementReferenceException
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE = 30  # Seconds.
LAPTOP, PHONE = (1366, 768), (390, 844)
REDRAWN = (StaleElementReferenceException, ElementClickInterceptedException)
NOTE_FAULTS = """window.faults = [];
    addEventListener('error', (event) => faults.push(event.message));
    addEventListener('unhandledrejection', (event) => faults.push(String(event.reason)));"""


class Page:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url

    def open(self, path="", size=LAPTOP):
        assert not self.faults()
        self.resize(*size)
        self.driver.get(f"{self.url}/{path}")
        self.driver.execute_script(NOTE_FAULTS)

    def resize(self, width, height):
        """The size is the page's, without the bars. Firefox stays 500 px wide at least, and WebKit about 450."""
        self.driver.set_window_size(width, height + self.value("outerHeight - innerHeight"))

    def reload(self):
        assert not self.faults()
        self.driver.refresh()
        self.driver.execute_script(NOTE_FAULTS)

    def faults(self):
        return self.value("window.faults ?? []") + self.texts("[data-testid=stException]")

    def value(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def texts(self, selector):
        return self.value("[...document.querySelectorAll(arguments[0])].map(each => each.textContent.trim())", selector)

    def until(self, condition, what):
        return WebDriverWait(self.driver, PATIENCE, 0.05, REDRAWN).until(lambda _: condition(), f"Waited for {what}")

    def find(self, selector):
        return self.until(lambda: self.driver.find_element(By.CSS_SELECTOR, selector), selector)

    def says(self, text):
        self.until(lambda: text in self.value("document.body.innerText"), text)

    def shows(self, selector, text):
        self.until(lambda: self.texts(selector)[:1] == [text], f"{text!r} in {selector}")

    def click(self, name):
        path = f"//button[not(@disabled)][normalize-space()='{name}' or @aria-label='{name}']"

        def clicked():
            shown = [button for button in self.driver.find_elements(By.XPATH, path) if button.is_displayed()]
            if shown:
                shown[0].click()
            return shown

        self.until(clicked, f"the button {name}")

    def drag(self, selector, strokes, pointer="mouse"):
        """The points are on a grid of 280 by 280 that covers the element. One point alone is a click."""
        element = self.find(selector)
        self.value("arguments[0].scrollIntoView({block: 'nearest'})", element)
        box = self.value("arguments[0].getBoundingClientRect().toJSON()", element)
        actions = ActionBuilder(self.driver, mouse=PointerInput(pointer, pointer), duration=0)
        for stroke in strokes:
            for index, (x, y) in enumerate(stroke):
                actions.pointer_action.move_to_location(
                    round(box["x"] + x * box["width"] / 280), round(box["y"] + y * box["height"] / 280)
                )
                if index == 0:
                    actions.pointer_action.pointer_down()
            actions.pointer_action.pointer_up()
        actions.perform()
