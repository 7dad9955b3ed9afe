"""The page in a real browser, beside a plain Streamlit app."""

import sys
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from joblib import cpu_count
from playwright.sync_api import Browser, Page

import nncore
from benchmarks import harness
from benchmarks.results import Row, seconds
from nncore.ui.lessons import COURSE

_FLAGS = "--server.headless=true --browser.gatherUsageStats=false --runner.postScriptGC=true --server.address=127.0.0.1"
PLAIN = (sys.executable, "-m", "streamlit", "run", "benchmarks/plain_app.py", *_FLAGS.split(), "--server.port")
# How to start each, and how to tell that its pad is usable: it is there, and so is a first answer.
_CANVAS = "[...document.querySelectorAll('.stBidiComponent *')].some(e => e.shadowRoot?.querySelector('.upper-canvas'))"
APPS = {
    "ours": (
        harness.SERVE,
        "document.querySelector('lab-pad')?.canvas && document.querySelector('.note')?.textContent",
    ),
    "plain app": (PLAIN, f"document.querySelector('[data-testid=stText]') && {_CANVAS}"),
}
PADS = {"ours": "lab-pad", "plain app": "canvas.upper-canvas"}
STATUS = "document.querySelector('.status').textContent"
# Notes when the pen lifts, and when the answer changes. For ours, only a reply to a lifted pen counts.
WATCH = """
window.times = { lifted: 0, answers: [], moving: 0, frames: 0, longest: 0 };
new PerformanceObserver((tasks) => {
  for (const { duration } of tasks.getEntries()) times.longest = Math.max(times.longest, duration);
}).observe({ type: "longtask" });
const answered = () => times.lifted && (times.answers.push(performance.now() - times.lifted), times.lifted = 0);
addEventListener("pointerup", () => (times.lifted = performance.now()), true);
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
  if (this.url.includes("/lab/live")) {
    const { strokes, drawing } = JSON.parse(data);
    const replied = (reply) => {  // After the page's own listener, so the parts are in place.
      if (reply.data === "poke") return;
      this.removeEventListener("message", replied);
      if (JSON.parse(reply.data).parts["main/shapes"]) times.frames++;
      if (strokes) drawing ? times.moving++ : answered();
    };
    this.addEventListener("message", replied);
  }
  send.call(this, data);
};
let text;
new MutationObserver(() => {
  const now = document.querySelector("[data-testid=stText]")?.textContent;
  if (now !== text) answered();
  text = now;
}).observe(document, { subtree: true, characterData: true, childList: true });
"""


def _open(browser: Browser, url: str, app: str = "ours") -> Page:
    page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    page.add_init_script(WATCH)
    page.goto(url, wait_until="commit")
    page.wait_for_function(f"() => Boolean({APPS[app][1]})", polling=10)
    return page


def _pen_up(page: Page, count: int = 40, app: str = "ours") -> list[float]:
    rng = np.random.default_rng(0)
    page.evaluate("times.answers = []; times.lifted = 0")
    for done in range(count):
        if done % 3 == 0 and page.locator(".clear").count():  # As many strokes as a digit has.
            page.evaluate("document.querySelector('.clear').click()")
        stroke = np.linspace(rng.uniform(40, 240, 2), rng.uniform(40, 240, 2), 6).tolist()
        harness.draw(page, [stroke], 0.008, pad=PADS[app])
        page.wait_for_function(f"times.answers.length > {done}", polling=50)
        time.sleep(0.1)
    return list(page.evaluate("times.answers"))


def _click(page: Page, name: str, role: str = "button") -> None:
    page.get_by_role(role, name=name, exact=True).click()  # type: ignore[arg-type]


def _train_fastest(page: Page, number: int) -> None:
    page.get_by_label("Speed").select_option("fastest")
    _click(page, "Train from scratch")
    page.wait_for_function(f"{STATUS}.includes('Run {number} finished')", polling=20)


def _opening_neurons(page: Page) -> float:
    """From the click until the next frame after the neuron's panel is in place; the median."""
    timed = """button => new Promise(done => {
      const began = performance.now(), panel = document.querySelector('.inspector');
      const watcher = new MutationObserver(() => {
        if (panel.querySelector('h2').textContent !== button.ariaLabel) return;
        watcher.disconnect();
        requestAnimationFrame(() => done(performance.now() - began));
      });
      watcher.observe(panel, { subtree: true, childList: true, characterData: true });
      button.click();
    })"""
    times = []
    for button in page.locator(".neurons button").all():
        times.append(button.evaluate(timed))
        time.sleep(0.1)
    page.keyboard.press("Escape")
    return float(np.median(times))


def _training(page: Page) -> Iterator[Row]:
    began = time.perf_counter()
    _click(page, "Train from scratch")
    page.wait_for_function(f"/step [1-9]/.test({STATUS})", polling=20)
    yield Row("Train to the first moving curve", time.perf_counter() - began, "s")
    page.evaluate("times.frames = 0")
    time.sleep(5)
    yield Row("Frames of the network while training", page.evaluate("times.frames") / 5, "a second")
    yield Row("Pen-up to answer while training, p95", float(np.percentile(_pen_up(page, 20), 95)), "ms")
    page.get_by_text("Run 1 finished").wait_for()
    yield Row("A default run on the page", time.perf_counter() - began, "s")
    yield Row("The longest freeze of the page since it became usable", page.evaluate("times.longest"), "ms")

    began = time.perf_counter()
    _train_fastest(page, 2)
    watched = time.perf_counter() - began
    page.context.close()
    yield Row("The fastest speed, with the picture live", 100 * nncore.train().kept.seconds / watched, "% of alone")


def _clicks(browser: Browser, url: str) -> Iterator[Row]:
    """The second visit to each tab, from the click until Streamlit has finished the page."""
    page = _open(browser, f"{url}/?epochs=2")
    _train_fastest(page, 1)
    timed = """tab => new Promise(done => {
      const app = document.querySelector('.stApp'), began = performance.now();
      const finished = () => app.dataset.testScriptState === 'notRunning';
      const watcher = new MutationObserver(() => finished() && (watcher.disconnect(), done(performance.now() - began)));
      watcher.observe(app, { attributeFilter: ['data-test-script-state'] });
      setTimeout(() => done(NaN), 5000);
      tab.click();
    })"""
    for path in ("runs", "files", "class", *COURSE):
        page.goto(f"{url}/{path}")
        time.sleep(2.5)
        tabs, times = page.get_by_role("tab").all(), {}
        for tab in (tabs[1:] + tabs[:1]) * 2:
            times[tab.inner_text()] = tab.evaluate(timed)
            time.sleep(0.7)
        slowest = max(times, key=times.__getitem__)
        yield Row(f"Slowest click on /{path} ({slowest})", times[slowest], "ms")


def _default_sweep(browser: Browser, url: str) -> Iterator[Row]:
    """Its work is what its runs take one after another, on one core, with nothing else going on."""
    page = browser.new_page()
    page.goto(f"{url}/sweep")
    _click(page, "Start 27 runs")
    began, reached = time.perf_counter(), {}
    done = "Number(document.body.innerText.match(/(\\d+) of 27 runs/)?.[1])"
    for count in (9, 27):  # One seed of every combination comes first.
        page.wait_for_function(f"{done} >= {count}", polling=100, timeout=600_000)
        reached[count] = time.perf_counter() - began
    page.close()
    work = 27 * seconds(lambda: nncore.train().summary(test=True), 2)
    yield Row("The default sweep: until every combination has a result", reached[9], "s")
    yield Row("The default sweep: the whole", reached[27], "s", {"its work ÷ cores": work / cpu_count()})


def _arrivals(browser: Browser, app: str) -> dict[str, float]:
    launches, visits = [], []
    for _ in range(5):
        began = time.perf_counter()
        with harness.server(APPS[app][0]) as server:
            page = _open(browser, server.url, app)
            launches.append(time.perf_counter() - began)
            time.sleep(1.5)
            page.context.close()
            began = time.perf_counter()
            page = _open(browser, server.url, app)
            visits.append(time.perf_counter() - began)
            page.context.close()
    return {
        "Launch to a usable pad": 1000 * float(np.median(launches)),
        "A new visitor on a warm server": 1000 * float(np.median(visits)),
    }


def measure() -> Iterator[Row]:
    found: dict[str, dict[str, float]] = {}
    with harness.browser() as browser:
        for app, (command, *_) in APPS.items():
            with harness.server(command) as server:
                page = _open(browser, server.url, app)
                time.sleep(3)
                pen_up = float(np.median(_pen_up(page, app=app)))
                page.context.close()
            found[app] = {"Pen-up to answer, median": pen_up} | _arrivals(browser, app)
        yield from (
            Row(what, ours, "ms", {"plain app": found["plain app"][what]}) for what, ours in found["ours"].items()
        )

        with harness.server() as server:
            page = _open(browser, server.url)
            page.evaluate("times.longest = 0")
            time.sleep(3)
            circle = [(140 + 90 * np.sin(t), 140 - 90 * np.cos(t)) for t in np.linspace(0, 12, 150)]
            took = seconds(partial(harness.draw, page, [circle]), 1)
            yield Row("Mid-stroke answers", page.evaluate("times.moving") / took, "a second")
            yield Row("Opening a neuron, median", _opening_neurons(page), "ms")
            _click(page, "Clear")
            yield from _training(page)
            yield from _clicks(browser, server.url)
            yield from _default_sweep(browser, server.url)
