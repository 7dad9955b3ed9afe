"""What a visitor does and sees."""

from urllib.parse import urljoin

from playwright.sync_api import expect

from benchmarks import harness

TINY = "?data=mnist&train-size=2000&epochs=2"


def ready_pad(page):
    pad = page.locator("lab-pad:defined")
    expect(pad).to_be_visible()
    return pad


def draw(page, strokes, **options):
    ready_pad(page)
    harness.draw(page, strokes, **options)


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=role == "button").click()


def enter(page, label, text):
    field = page.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")


def choose(page, label, option):
    """In one of our own lists, or in one of Streamlit's."""
    box = page.get_by_role("combobox", name=label, exact=True)
    if box.evaluate("box => box.tagName") == "SELECT":
        box.select_option(label=option)
    else:
        box.hover()  # Scrolls to it first, as a scroll would close the open list.
        box.click()
        page.get_by_role("option", name=option, exact=True).click()


def train(page, number):
    """On the Draw page, to the end of the run, which must get that number."""
    choose(page, "Speed", "Fastest")
    click(page, "Train from scratch")
    says(page, f"Run {number} finished")


def says(page, text):
    expect(page.get_by_text(text).first).to_be_visible(timeout=45_000)


def answers(page, label):
    expect(page.get_by_test_id("prediction")).to_have_text(label)


def has_ink(page, expected):
    lit = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
    page.wait_for_function(
        f"c => ({lit})(c) === {str(expected).lower()}",
        arg=page.locator("canvas.lower-canvas.dc-canvas").element_handle(),
    )


def plotted(page, name, condition="data.length"):
    """Waits until a chart's `data` and `layout` meet a condition in JavaScript, and returns its data."""
    chart = f"document.querySelector('lab-slot[name={name}] .js-plotly-plot')"
    page.wait_for_function(f"() => {{ const {{data, layout}} = {chart} ?? {{}}; return data && ({condition}) }}")
    return page.evaluate(f"{chart}.data")


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    return started.value.path()


def upload(page, name, data):
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    )


def second_tab(page, path=""):
    """The same visitor's."""
    tab = page.context.new_page()
    tab.goto(urljoin(page.url, f"/{path}"))
    return tab
