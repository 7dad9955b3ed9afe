import pytest
from playwright.sync_api import expect

from benchmarks import harness

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log"
    with log.open("w") as file, harness.server(log=file) as running:
        yield running
    assert "Traceback" not in log.read_text(), log.read_text()


@pytest.fixture(scope="session")
def browser():
    with harness.browser() as running:
        yield running


@pytest.fixture
def visit(server, browser):
    """Opens a page as a new visitor. No script may fail, and no request may leave the server."""
    contexts, faults = [], []

    def visit(path="", size=(1366, 768), url=server.url, **options):
        contexts.append(browser.new_context(viewport={"width": size[0], "height": size[1]}, **options))
        own = (url, url.replace("127.0.0.1", "localhost"), "blob:", "data:")
        contexts[-1].on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        contexts[-1].on("weberror", lambda failure: faults.append(failure.error))
        page = contexts[-1].new_page()
        page.goto(f"{url}/{path}")
        return page

    yield visit
    for context in contexts:
        for page in context.pages:
            faults += page.get_by_test_id("stException").all_inner_texts()
        context.close()
    assert not faults
