"""Windows' own Python and wheels, under Wine. The browser stays on this side."""

import os
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest

from benchmarks import harness
from nncore.lab.home import Home
from tests import samples as s
from tests.browser.actions import TINY, answers, choose, click, draw, enter, says, train, upload

pytestmark = pytest.mark.outside

VERSION = "3.12"
# Those that lean most on the system: files, processes and pipes.
TESTS = [
    "tests/cli",
    "tests/test_cli.py::test_train_predict_evaluate_and_check",
    "tests/lab/test_archive.py",
    "tests/lab/test_killed.py",
]
FRUIT = "größe,label\n" + "1.5,梨\n2.5,사과\n" * 30


def run(*command, **options):
    options |= {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(command, cwd=harness.HOME, timeout=1200, **options)
    assert done.returncode == 0, done.stdout.decode(errors="replace")


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """The command that starts it."""
    if not (shutil.which("wine") and shutil.which("micromamba")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs wine and micromamba")
    folder = tmp_path_factory.mktemp("windows")
    home = folder / "python"
    run("micromamba", "create", "-qy", "-p", home, "--platform=win-64", "-c", "conda-forge", f"python={VERSION}")
    (home / "DLLs/_wmi.pyd").unlink()  # It calls something that Wine 8 lacks.
    wheels = f"--python-platform windows --python-version {VERSION} --only-binary :all: -r requirements.txt"
    tools = ["pytest", "hypothesis", "psutil"]
    run(sys.executable, "-m", "uv", "pip", "install", "--target", home / "Lib/site-packages", *wheels.split(), *tools)
    in_wine = [
        "env",
        f"WINEPREFIX={folder / 'wine'}",
        "WINEDEBUG=-all",
        "WINEDLLOVERRIDES=mscoree=;mshtml=;ucrtbase=n,b",  # NumPy needs Microsoft's own C runtime.
        f"PYTHONPATH=Z:{harness.HOME}",
        "PYTHONWARNDEFAULTENCODING=1",
        "DISPLAY=",
    ]
    (folder / "wine").mkdir()
    # Started apart, or Wine's own services would hold the first command's pipes open.
    quietly = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([*in_wine, "wineserver", "--persistent"], check=True, **quietly)
    try:
        subprocess.run([*in_wine, "wine", "winecfg", "-v", "win10"], check=True, timeout=600, **quietly)
        python = [*in_wine, "wine", str(home / "python.exe")]
        # A first import compiles each module, which would use up a test's patience.
        run(*python, "-c", "import nncore.cli, nncore.ui.web.server, pandas, plotly.graph_objects, streamlit, uvicorn")
        yield python
    finally:
        subprocess.run([*in_wine, "wineserver", "--kill"], **quietly)
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def serving(python, log, home):
    """The app, once it answers. Under Wine that can take longer than a browser waits."""
    through_a_pipe = ["bash", "-c", 'exec "$@" > >(cat) 2>&1', "bash"]  # Wine cannot print straight to a file.
    with harness.server([*through_a_pipe, *python, *harness.SERVE[1:]], log, home=home) as server:
        with closing(HTTPConnection(server.url.removeprefix("http://"), timeout=300)) as connection:
            connection.request("GET", "/")
            connection.getresponse().read()
        yield server


def test_the_command_line_and_the_store(python):
    run(*python, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", *TESTS)


def test_the_app_keeps_work_and_a_class_through_a_kill(python, visit, tmp_path):
    home, log = tmp_path / "Zoë 的 work", tmp_path / "log"
    key = Home(home).key
    with log.open("wb") as file:
        with serving(python, file, home) as server:
            page = visit(f"{TINY}&token={key}", url=server.url)
            draw(page, s.THREE)
            answers(page, "3")
            train(page, 1)
            click(page, "Files", "link")
            upload(page, "fruit.csv", FRUIT.encode())
            click(page, "Train on it")
            choose(page, "Speed", "Fastest")
            says(page, "Run 2 finished")
            click(page, "Files", "link")
            click(page, "Delete fruit.csv")
            says(page, "Deleted fruit.csv")

            teacher = visit(f"class?token={key}", url=server.url)
            click(teacher, "Open a class")
            enter(teacher, "What they draw", "3 7")
            phone = visit("join", url=server.url)
            enter(phone, "Your nickname", "Zoë")
            harness.draw(phone, s.THREE, pad="phone-pad")
            click(phone, "Send")
            says(teacher, "1 drawing from")
            server.process.kill()
        with serving(python, file, home) as server:
            says(visit(f"?token={key}", url=server.url), "Run 2 finished")
            says(visit(f"class?token={key}", url=server.url), "Zoë")
    printed = log.read_text("utf-8")
    assert "Zoë 的 work" in printed and "Traceback" not in printed, printed
    assert not [line for line in printed.splitlines() if "EncodingWarning" in line and "nncore" in line]
