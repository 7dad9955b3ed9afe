"""The lab's code, its addresses, and the guard in front of a stand-in for the app."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import urljoin

import ifaddr
import pytest
from starlette.datastructures import Headers

from nncore.errors import InputError
from nncore.lab.home import OWNER, Home
from nncore.ui.components.share import share
from nncore.ui.web import admission, current, server
from nncore.ui.web.guard import Guard
from nncore.ui.web.hosting import EMBED_IN, PUBLIC_URL, Hosting

LOCAL, OPEN = Hosting("127.0.0.1", 8501), Hosting("0.0.0.0", 8501)
PUBLIC = Hosting("127.0.0.1", 8501, "https://example.org/lab", ("https://course.example",))


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.fixture
def guarded(monkeypatch, home):
    """Gives a function that makes one request. A reply's `reached` is the path at which the app got it, if it did."""
    monkeypatch.setattr(current, "_lab", SimpleNamespace(home=home))
    monkeypatch.setattr(admission, "PAUSE", 0)
    monkeypatch.setattr(admission, "time", SimpleNamespace(monotonic=lambda: 0.0))

    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": [], "reached": scope["path"]})

    def guarded(hosting):
        monkeypatch.setattr(current, "hosting", lambda: hosting)
        guard = Guard(app, server.ROUTES)

        def get(address, client="192.0.2.9", scope=(), **headers):
            headers = {"host": "127.0.0.1:8501", "accept": "text/html"} | headers
            path, _, query = address.partition("?")
            request = {"type": "http", "method": "GET", "path": path, "query_string": query.encode()}
            request["headers"] = [(name.replace("_", "-").encode(), text.encode()) for name, text in headers.items()]
            sent = []

            async def send(message):
                sent.append(message)

            pool.submit(asyncio.run, guard(request | {"client": (client, 1)} | dict(scope), None, send)).result()
            answer = Headers(raw=sent[0].get("headers", []))
            return SimpleNamespace(
                status=sent[0].get("status"),
                reached=sent[0].get("reached"),
                headers=answer,
                cookie="; ".join(each.partition(";")[0] for each in answer.getlist("set-cookie")),
                text=sent[-1].get("body", b"").decode(),
            )

        return get

    with ThreadPoolExecutor() as pool:  # Playwright may have this thread's event loop.
        yield guarded


def test_the_code_is_kept_and_is_forgiving_to_type(home):
    assert Home(home.folder).code == home.code
    assert home.is_code(" " + home.code.lower().replace("-", " – "))
    assert not any(map(home.is_code, ["", "-", home.code[:-1], home.code + "B", "é"]))
    (home.folder / "workspaces" / "code").write_text("")
    assert not Home(home.folder).is_code("")


def test_a_new_code_shuts_out_only_newcomers(guarded, home):
    get, old = guarded(OPEN), home.code
    cookie = get(f"/?code={old}").cookie
    assert home.new_code() == Home(home.folder).code != old
    assert get(f"/?code={old}").status == 403
    assert get(f"/?code={old}", cookie=cookie).status == 303
    assert get("/", cookie=cookie).reached


@pytest.mark.parametrize("hosting", [OPEN, PUBLIC])
@pytest.mark.parametrize(
    ("path", "scope"),
    [
        ("/neuron", {}),
        ("/static/js/index.js", {}),
        ("/media/a.png", {}),
        ("/lab/static/lab.js", {}),
        ("/lab/workspace.zip", {"method": "HEAD"}),
        ("/lab/upload", {"method": "PUT"}),
        ("/lab/live", {"type": "websocket", "method": None}),
        ("/_stcore/stream", {"type": "websocket", "method": None}),
    ],
)
def test_an_open_lab_serves_nothing_without_the_code_even_to_loopback(guarded, home, hosting, path, scope):
    get = guarded(hosting)
    for cookie in ["", get("/").cookie, get("/?code=wrong").cookie, f"{current.pass_cookie(home)}={home.code}"]:
        for accept in ("text/html", "*/*"):
            assert not get(path, "127.0.0.1", scope, cookie=cookie, accept=accept).reached
    assert get(path, scope=scope, cookie=get(f"/?code={home.code}").cookie).reached == path


def test_the_code_leaves_the_address_and_the_rest_stays_text(guarded, home):
    get = guarded(OPEN)
    assert get(f"/neuron?view=A+b&code={home.code}&x=").headers["location"] == "./neuron?view=A+b&x="
    assert get(f"//other.example?code={home.code}").headers["location"] == "./other.example"
    assert "<b>" not in get('/?"><b>="><b>&code="><b>').text


@pytest.mark.parametrize(
    "sign",
    [
        {"x_forwarded_for": "127.0.0.1"},
        {"forwarded": "for=127.0.0.1"},
        {"x_real_ip": "127.0.0.1"},
        {"connection": "upgrade"},
        {"scope": {"http_version": "1.0"}},
    ],
)
def test_a_proxy_that_the_host_did_not_mention_needs_the_code_and_is_no_owner(guarded, home, sign):
    get = guarded(LOCAL)
    assert get("/", "127.0.0.1").reached
    assert not get("/", "127.0.0.1", **sign).reached
    cookie = get(f"/?code={home.code}", "127.0.0.1", **sign).cookie
    assert get("/", "127.0.0.1", cookie=cookie, **sign).reached
    assert current.visitor_of(dict(each.split("=") for each in cookie.split("; "))) != OWNER
    assert get(f"/?token={home.key}", "127.0.0.1", **sign).headers["location"] == "./"
    assert "--public-url" in get("/", "127.0.0.1", host="example.org", **sign).text


def test_the_key_admits_its_owner_and_is_in_no_redirect(guarded, home):
    get = guarded(OPEN)
    reply = get(f"/?token={home.key}")
    assert reply.headers["location"].startswith("http://localhost:8501/?token=")
    assert home.key not in reply.headers["location"]
    assert get("/", cookie=reply.cookie).reached


def test_a_class_behind_one_address_gets_in_despite_typos_and_an_old_link(guarded, home):
    get = guarded(OPEN)
    for student in range(200):
        assert get("/join?code=OLD").status == 403
        if student % 3 == 0:
            assert get(f"/join?code=TYPO{student}").status == 403
        assert get(f"/join?code={home.code}").status == 303


def test_guesses_are_limited_whatever_address_they_claim(guarded, home):
    get = guarded(OPEN)
    inside = get(f"/?code={home.code}").cookie
    # The server takes a local proxy's word for the client's address, so that is forged too.
    statuses = [get(f"/?code=X{n}", f"10.0.0.{n}", x_forwarded_for=f"10.0.0.{n}").status for n in range(110)]
    assert statuses == [403] * 100 + [429] * 10
    assert get(f"/?code={home.code}", via="1.1 proxy").status == 429
    assert get("/", cookie=inside, via="1.1 proxy").reached
    assert get(f"/?code={home.code}").status == 303
    admission.time.monotonic = lambda: 1.0
    assert get(f"/?code={home.code}", via="1.1 proxy").status == 303


def test_many_addresses_share_one_limit(guarded):
    get = guarded(OPEN)
    assert sum(get(f"/?code=X{n}", f"2001:db8::{n}").status == 403 for n in range(520)) == 500


@pytest.mark.parametrize("path", ["/", "/neuron", "/static/js/a.js", "/lab/static/lab.js", "/lab/live"])
def test_the_prefix_may_be_there_or_not_even_if_it_is_lab(guarded, home, path):
    get = guarded(PUBLIC)
    asked = {"cookie": get(f"/?code={home.code}").cookie, "host": "example.org"}
    assert get(path, **asked).reached == get("/lab" + path, **asked).reached == path


@pytest.mark.parametrize(("typed", "proper"), [("/lab?a=1", "/lab/?a=1"), ("/lab/neuron/?a=1", "/lab/neuron?a=1")])
def test_a_stray_or_missing_slash_is_put_right(guarded, typed, proper):
    assert urljoin(typed, guarded(PUBLIC)(typed, host="example.org").headers["location"]) == proper


def test_cookies_and_frames_follow_what_the_host_asked_for(guarded):
    def attributes(reply):
        return {each for each in reply.headers["set-cookie"].split("; ")[1:] if "Max-Age" not in each} - {"HttpOnly"}

    reply = guarded(LOCAL)("/", sec_fetch_dest="iframe")
    assert attributes(reply) == {"Path=/", "SameSite=Lax"}
    assert reply.headers["content-security-policy"] == "frame-ancestors 'self'"
    get = guarded(PUBLIC)
    assert attributes(get("/")) == {"Path=/", "SameSite=Lax"}
    assert attributes(get("/", host="example.org")) == {"Path=/lab/", "SameSite=Lax", "Secure"}
    reply = get("/", host="example.org", sec_fetch_dest="iframe")
    assert attributes(reply) == {"Path=/lab/", "SameSite=None", "Secure", "Partitioned"}
    assert reply.headers["content-security-policy"] == "frame-ancestors 'self' https://course.example"


def test_a_site_that_may_frame_the_app_may_not_call_it(guarded, home):
    get = guarded(PUBLIC)
    asked = {"cookie": get(f"/?code={home.code}").cookie, "x_forwarded_proto": "https"}
    assert get("/lab/live", origin="https://example.org", **asked).reached
    assert not get("/lab/live", origin="https://course.example", **asked).reached


@pytest.mark.parametrize(
    ("hosting", "seen", "addresses"),
    [
        (LOCAL, "http://localhost:8501/", []),
        (PUBLIC, "http://192.0.2.1:8501/", ["https://example.org/lab"]),
        (OPEN, "ws://laptop.local:8501/lab/live", ["http://laptop.local:8501"]),
        (OPEN, "http://localhost:8501/runs", ["http://192.168.1.7:8501", "http://172.17.0.1:8501"]),
        (OPEN, "http://0.0.0.0:8501/", ["http://192.168.1.7:8501", "http://172.17.0.1:8501"]),
        (Hosting("::", 8501), "", ["http://[2001:db8::7]:8501"]),
        (Hosting("172.17.0.1", 8501), "", ["http://172.17.0.1:8501"]),
    ],
)
def test_where_others_reach_the_lab(monkeypatch, quick, hosting, seen, addresses):
    machine = {
        "lo": ["127.0.0.1", ("::1", 0, 0)],
        "docker0": ["172.17.0.1"],
        "eth0": ["169.254.3.4"],
        "wlan0": ["192.168.1.7", ("fe80::7", 0, 3), ("2001:db8::7", 0, 0)],
    }
    adapters = [ifaddr.Adapter(name, name, [ifaddr.IP(ip, 24, name) for ip in ips]) for name, ips in machine.items()]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    monkeypatch.setattr(current, "hosting", lambda: hosting)
    assert hosting.addresses(seen) == addresses
    assert f'value="{[*addresses, "http://localhost:8501"][0]}/?' in share(seen, quick, None)


def test_the_hosts_addresses_are_tidied_or_refused(monkeypatch):
    monkeypatch.setenv(PUBLIC_URL, "HTTPS://Example.org:443/lab/")
    monkeypatch.setenv(EMBED_IN, "https://course.example/week/1")
    assert Hosting.from_environment("127.0.0.1", 8501) == PUBLIC
    for url in ["example.org", "https://example.org/a?b", "https://example.org/a;b", "https://example.org/../a"]:
        monkeypatch.setenv(PUBLIC_URL, url)
        with pytest.raises(InputError, match="not a plain web address"):
            Hosting.from_environment("127.0.0.1", 8501)
    monkeypatch.setenv(PUBLIC_URL, "http://example.org")
    with pytest.raises(InputError, match="needs an https public URL"):
        Hosting.from_environment("127.0.0.1", 8501)
