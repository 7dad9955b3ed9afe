"""A real server on loopback, driven over HTTP and its live socket."""

import http.client
import json
import random
import signal
import sys
import time
from contextlib import contextmanager
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import psutil
import pytest
from starlette.requests import Request as WebRequest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks import harness
from nncore.lab.home import OWNER, Home
from nncore.lab.lab import Lab
from nncore.lab.pacing import Pace
from nncore.lab.workspace import Workspace
from nncore.ui.web import current, transfers
from tests.lab.helpers import ENDLESS, add_data, restore, step, wait_for, weights, weights_after

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="They need POSIX signals and limits.")

WORKSPACE = "/" + transfers.WORKSPACE_ADDRESS


class Browser:
    """A cookie jar that follows redirects."""

    def __init__(self, url):
        self.url, self.jar = url, CookieJar()
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.jar))

    def get(self, path="/", url=None, **options):
        request = Request((url or self.url) + path, headers={"accept": "text/html"}, **options)
        try:
            with self._opener.open(request, timeout=60) as response:
                self.address = response.url
                return response.status, response.read()
        except HTTPError as refusal:
            with refusal:
                return refusal.code, refusal.read()

    @property
    def cookies(self):
        self.jar.add_cookie_header(request := Request(self.url))
        return {"Cookie": request.get_header("Cookie")}

    def work(self, space, url=None):
        """Its download, as restored into that empty workspace."""
        restore(space, self.get(WORKSPACE, url)[1])
        return space.snapshot

    @contextmanager
    def tab(self):
        """Yields a function that presses a button, and returns the parts of the page that changed."""
        with connect(self.url.replace("http", "ws") + "/lab/live", additional_headers=self.cookies, proxy=None) as live:

            def ask(request):
                live.send(json.dumps(request))
                while (reply := live.recv(60)) == "poke":
                    pass
                return json.loads(reply)["parts"]

            ask({"stations": {"main": {"parts": ["banner"]}}})
            yield lambda name, value="": ask({"action": {"name": name, "station": "main", "value": str(value)}})


def as_owner(server):
    browser = Browser(server.url)
    assert browser.get(f"/?token={Home(server.home).key}")[0] == 200
    return browser


def as_guest(server, link=""):
    browser = Browser(server.url)
    assert browser.get("/" + link)[0] == 200
    return browser


def all_gone(processes):
    return not [each for each in psutil.wait_procs(processes, 0)[1] if each.status() != psutil.STATUS_ZOMBIE]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It starts with room for as few open files as on macOS."""
    log = tmp_path_factory.mktemp("server") / "log"
    command = ["sh", "-c", 'ulimit -Sn 256; exec "$@"', "sh", *harness.SERVE]
    with log.open("w") as file, harness.server(command, file) as running:
        yield running
    assert "Traceback" not in log.read_text()


def test_the_owners_link_opens_their_work_at_both_addresses_and_nobody_elses_does(server, open_space):
    twin = server.url.replace("127.0.0.1", "localhost")
    first = as_owner(server)
    first.get("/?hidden=7")
    assert first.address == server.url + "/"
    second = Browser(twin)
    second.get(f"/?token={Home(server.home).key}")
    assert second.address == twin + "/"
    wrong, guest, other = Browser(server.url), as_guest(server, "?hidden=8"), as_guest(server)
    assert wrong.get("/?token=" + "x" * 43)[0] == wrong.get("/?token=")[0] == 403
    visits = [(first, twin), (second, twin), (second, server.url), (wrong, None), (guest, None), (other, None)]
    found = [browser.work(open_space(str(n)), url).settings.hidden for n, (browser, url) in enumerate(visits)]
    assert found == [(7,), (7,), (7,), (25,), (8,), (25,)]
    assert Browser(server.url).get(WORKSPACE)[0] == 409


def test_a_download_is_for_the_visitor_to_whom_it_was_offered(tmp_path, monkeypatch):
    monkeypatch.setattr(current, "_lab", lab := Lab(Home(tmp_path), 0))
    offer = transfers.Offer(lab.home.guest("a" * 43), "run.csv", lambda: "mine")

    def status(secret):
        headers = [(b"cookie", f"digitlab={secret}".encode())]
        return transfers.download(
            WebRequest({"type": "http", "headers": headers, "path_params": {"token": offer.token}})
        ).status_code

    try:
        assert [status(secret) for secret in ("a" * 43, "b" * 43, "")] == [200, 404, 404]
    finally:
        lab.close()


def test_stalled_uploads_block_nobody_and_leave_nothing_behind(server):
    stalled = []
    for _ in range(6):
        stalled.append(connection := http.client.HTTPConnection(urlsplit(server.url).netloc))
        connection.request(
            "PUT", "/lab/upload?size=1000", b"half", as_guest(server).cookies | {"content-length": "1000"}
        )

    def arriving():
        return list(server.home.glob("workspaces/*/scratch/*"))

    wait_for(lambda: len(arriving()) == 6)
    status, token = as_guest(server).get("/lab/upload?size=5", data=b"whole", method="PUT")
    assert status == 200
    for connection in stalled:
        connection.close()
    wait_for(lambda: [folder.name for folder in arriving()] == [token.decode()])


def test_a_second_server_on_the_folder_points_to_the_first(server):
    first = as_owner(server)
    first.get("/?seed=4")
    with harness.server(home=server.home) as second:
        status, words = as_owner(second).get(WORKSPACE)
        assert (status, server.url in words.decode()) == (409, True)
        assert as_guest(second).get(WORKSPACE)[0] == 200
    assert first.get(WORKSPACE)[0] == 200


def test_the_server_takes_the_open_files_that_a_class_needs(server):
    """Browsers keep several connections open each."""
    connections = [http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60) for _ in range(60 * 5)]
    for connection in connections:
        connection.request("GET", "/_stcore/health")
        assert connection.getresponse().status == 200
    assert psutil.Process(server.process.pid).num_fds() > 256
    for connection in connections:
        connection.close()


STREAMLIT_RUN = ["streamlit", "run", str(harness.HOME / "app.py")]


@pytest.mark.parametrize(
    ("command", "contacts"),
    [
        (["nncore", "serve", "--no-browser", "--host", "0.0.0.0", "--port"], False),
        ([*STREAMLIT_RUN, "--server.address=0.0.0.0", "--server.port"], False),
        # Streamlit's own welcome does look the machine up, which shows that the test would notice.
        ([*STREAMLIT_RUN, "--server.address=0.0.0.0", "--logger.hideWelcomeMessage=false", "--server.port"], True),
    ],
)
def test_an_open_lab_asks_for_its_code_and_contacts_nobody(tmp_path, command, contacts):
    offline = [sys.executable, "-m", "tests.lab.offline", *command]
    with (tmp_path / "log").open("w") as log, harness.server(offline, log) as server:
        guest = Browser(server.url if sys.platform == "darwin" else server.url.replace("127.0.0.1", "127.0.0.2"))
        assert guest.get()[0] == guest.get("/lab/static/lab.js")[0] == 403
        code = Home(server.home).code
        assert guest.get(f"/?code={code}")[0] == guest.get("/lab/static/lab.js")[0] == 200
        stream, options = guest.url.replace("http", "ws") + "/_stcore/stream", {"proxy": None}
        with connect(stream, origin=guest.url, additional_headers=guest.cookies, **options):
            pass
        with pytest.raises(InvalidStatus):
            connect(stream, origin="http://other.invalid", additional_headers=guest.cookies, **options)
    printed = (tmp_path / "log").read_text()
    assert f"need the code {code}" in printed
    assert ("Tried to contact" in printed) == contacts


def test_after_a_kill_at_any_moment_everything_opens_and_goes_on(tmp_path, scheduler):
    home, chance = Home(tmp_path), random.Random(0)
    space = Workspace(home.workspace(OWNER), scheduler)
    add_data(space)
    space.set_pace(Pace.FASTEST)
    space.train(ENDLESS, paused=True)
    space.close()
    file = home.workspace(OWNER) / "run/1/run.npz"
    for number in (signal.SIGKILL, signal.SIGHUP, signal.SIGKILL, signal.SIGTERM):
        before = space.snapshot.runs[1].kept_step
        with harness.server(home=tmp_path) as server, as_owner(server).tab() as press:
            press("continue", 1)
            resumed = file.read_bytes()
            wait_for(lambda resumed=resumed: file.read_bytes() != resumed)
            time.sleep(chance.random() / 2)
            workers = psutil.Process(server.process.pid).children(recursive=True)
            (scratch := home.workspace(OWNER) / "scratch").mkdir()  # Only a proper stop removes this.
            server.process.send_signal(number)
            server.process.wait(60)
        assert workers and wait_for(lambda workers=workers: all_gone(workers))
        assert scratch.exists() == (number == signal.SIGKILL)

        space = Workspace(home.workspace(OWNER), scheduler)
        assert (space.snapshot.runs[1].state, space.keeper.load_problems) == ("paused", [])
        assert space.snapshot.runs[1].kept_step >= before
        step(space, 1)
        space.close()
    run = space.snapshot.runs[1]
    assert run.kept_step > 4
    assert (weights(run) == weights_after(run.kept_step, run.recipe, space.dataset("t.csv"))).all()
