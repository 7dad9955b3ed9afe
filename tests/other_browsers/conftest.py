import pytest

from benchmarks import harness
from tests.other_browsers import drivers
from tests.other_browsers.page import Page


@pytest.fixture(scope="module")
def server(driver, tmp_path_factory):
    """Each browser has its own, and so its own class."""
    log = tmp_path_factory.mktemp("server") / "log"
    with log.open("w", encoding="utf-8") as file, harness.server(log=file) as running:
        yield running
    assert "Traceback" not in log.read_text("utf-8"), log.read_text("utf-8")


@pytest.fixture(scope="module", params=[drivers.firefox, drivers.webkit])
def driver(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as running:
        yield running


@pytest.fixture
def page(server, driver):
    """A new visitor's. No script may fail."""
    page = Page(driver, server.url)
    yield page
    faults = page.faults()
    driver.execute_script("sessionStorage.clear(); localStorage.clear()")
    driver.delete_all_cookies()
    driver.get("about:blank")
    assert not faults
