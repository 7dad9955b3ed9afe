"""The app behind real nginx, set up as docs/hosting.md says: over HTTPS, under a prefix, and in a frame."""

import os
import re
import shutil
import socket
import subprocess
import zipfile
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from benchmarks import harness
from launch import installed_browser
from nncore.lab.home import Home
from tests import samples as s
from tests.browser.actions import answers, click, download, draw, ready_pad, says, upload
from tests.lab.helpers import wait_for

pytestmark = pytest.mark.outside

DOCUMENTED = re.search(r"```nginx\n(.*?)```", (harness.HOME / "docs/hosting.md").read_text("utf-8"), re.S)[1]
# It removes the prefix, and passes on neither the visitor's Host nor any sign of itself.
BARE = re.sub(r".*(Host|X-Forwarded).*\n", "", DOCUMENTED).replace(":8501;", ":8501/;")
CONFIG = """
daemon off; master_process off; pid pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    ssl_certificate cert.pem; ssl_certificate_key key.pem;
    server { listen 127.0.0.1:PORT ssl; server_name lab.test; LOCATION }
    server { listen 127.0.0.1:PORT ssl; server_name course.test other.test; root .; }
}
"""
CERTIFICATE = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=lab.test -keyout key.pem -out cert.pem"
TABLE = b"a,b,label\n" + b"".join(b"%d,%d,%d\n" % (n, n * n % 7, n % 2) for n in range(40))


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def behind_nginx(folder, location, prefix):
    if not shutil.which("nginx"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    port = harness.free_port()
    url, course = f"https://lab.test:{port}{prefix}", f"https://course.test:{port}"
    command = [*harness.SERVE[:-1], "--public-url", url, "--embed-in", course, "--port"]
    subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    with (folder / "log").open("w") as log, harness.server(command, log) as server:
        location = location.replace("http://127.0.0.1:8501", server.url).replace("/digits", prefix)
        (folder / "nginx.conf").write_text(CONFIG.replace("PORT", str(port)).replace("LOCATION", location))
        home = Home(server.home)
        frame = f'<iframe src="{url}/?code={home.code}" width="1340" height="740" allow="clipboard-write"></iframe>'
        (folder / "index.html").write_text(frame)
        with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                wait_for(lambda: is_listening(port))
                yield SimpleNamespace(url=url, course=course, home=home, prefix=prefix)
            finally:
                nginx.terminate()
    assert "Traceback" not in (folder / "log").read_text()


@pytest.fixture(scope="module")
def documented(tmp_path_factory):
    with behind_nginx(tmp_path_factory.mktemp("nginx"), DOCUMENTED, "/digits") as site:
        yield site


@pytest.fixture
def bare(tmp_path):
    with behind_nginx(tmp_path, BARE, "/lab") as site:
        yield site


@pytest.fixture
def page(browser):
    """In a browser that finds the test's sites on loopback and nothing else, and blocks other sites' cookies."""
    flags = ["--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND", "--no-proxy-server"]
    flags += ["--test-third-party-cookie-phaseout", *harness.QUIET.split()]
    with browser.browser_type.launch(executable_path=installed_browser(), args=flags) as strict:
        page, faults = strict.new_page(viewport={"width": 1366, "height": 768}, ignore_https_errors=True), []
        page.on("pageerror", lambda error: faults.append(error))
        yield page
    assert not faults


@pytest.mark.parametrize("proxy", ["documented", "bare"])
def test_a_student_follows_a_link_types_the_code_and_works(request, page, proxy):
    site, asked = request.getfixturevalue(proxy), []
    page.on("request", lambda each: asked.append(each.url))
    page.goto(f"{site.url}/neuron?view=Let+it+learn")
    page.get_by_label("Type the code").fill("wrong")
    click(page, "Enter")
    says(page, "That is not this lab's code")
    page.get_by_label("Type the code").fill(site.home.code.lower().replace("-", " "))
    click(page, "Enter")
    expect(page.get_by_role("tab", name="Let it learn")).to_have_attribute("aria-selected", "true")
    assert page.url == f"{site.url}/neuron?view=Let+it+learn"

    page.get_by_role("link", name="Draw", exact=True).click()
    draw(page, s.THREE)
    answers(page, "3")
    click(page, "Share")
    expect(page.get_by_label("A link to these settings")).to_have_value(re.compile(f"^{site.url}/\\?(?!.*code=)"))
    says(page, "It does not hold the lab's code")
    with page.expect_response(f"{site.url}/lab/plotly.js") as plotly:
        page.goto(f"{site.url}/welch")
    assert plotly.value.ok

    page.goto(f"{site.url}/files")
    upload(page, "marks.csv", TABLE)
    says(page, "40 rows")
    page.get_by_role("tab", name="Workspace").click()
    assert zipfile.is_zipfile(download(page, "Download your work"))
    assert not [url for url in asked if not url.startswith((f"{site.url}/", "data:", "blob:"))]
    assert {(each["path"], each["secure"]) for each in page.context.cookies()} == {(site.prefix + "/", True)}


def test_the_owners_link_works_through_the_proxy(page, documented):
    page.goto(f"{documented.url}/?token={documented.home.key}&hidden=7")
    says(page, "This link loaded")
    assert page.url == documented.url + "/"
    assert documented.home.workspace("owner").exists()


def test_a_student_draws_for_the_class_in_a_frame_that_has_no_storage(page, documented):
    page.goto(f"{documented.url}/class?token={documented.home.key}")
    click(page, "Open a class")
    says(page, f"{documented.url}/join")
    page.goto(documented.course)
    frame = page.frame_locator("iframe")
    click(frame, "Class", "link")
    click(frame, "Draw for the class", "link")
    frame.get_by_label("Your nickname").fill("Ada")
    click(frame, "Join")
    expect(frame.get_by_label("Drawing pad")).to_be_visible()
    page.context.set_offline(True)
    harness.draw(SimpleNamespace(locator=frame.locator, mouse=page.mouse), s.THREE, pad="phone-pad")
    click(frame, "Send")
    says(frame, "Not sent yet, so keep this page open: 1.")
    page.context.set_offline(False)
    says(frame, "Sent: 1.")
    expect(frame.locator("#waiting")).to_be_hidden()


def test_it_works_in_the_frame_of_the_site_that_was_named_and_no_other(page, documented):
    with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
        page.goto(documented.course.replace("course.test", "other.test"))
    page.goto(documented.course)
    frame = page.frame_locator("iframe")
    ready_pad(frame)
    harness.draw(SimpleNamespace(locator=frame.locator, mouse=page.mouse), s.THREE)
    answers(frame, "3")
    click(frame, "Files", "link")
    upload(frame, "marks.csv", TABLE)
    says(frame, "40 rows")
    frame.get_by_role("tab", name="Workspace").click()
    with page.expect_download() as started:
        click(frame, "Download your work", "link")
    assert started.value.suggested_filename == "workspace.zip"
    assert zipfile.is_zipfile(started.value.path())
