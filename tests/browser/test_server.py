import asyncio
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from benchmarks import harness
from nncore.ui.web.guard import Guard
from nncore.ui.web.hosting import Hosting
from tests import samples as s
from tests.browser.actions import answers, click, draw, says


def listens_on(process):
    return {each.laddr.ip for each in psutil.Process(process.pid).net_connections() if each.status == "LISTEN"}


def test_streamlit_run_works_from_anywhere_and_as_safely(visit, tmp_path):
    command = [sys.executable, "-m", "streamlit", "run", str(harness.HOME / "app.py"), "--server.port"]
    with harness.server(command, cwd=tmp_path) as server:
        draw(page := visit(url=server.url), s.THREE)
        answers(page, "3")
        assert listens_on(server.process) == {"127.0.0.1"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.outside
def test_the_wheel_runs_by_itself_and_ctrl_c_stops_its_workers(visit, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=harness.HOME, check=True
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path)
    # With -m, the unpacked copy comes first on the path.
    with (tmp_path / "log").open("w") as log, harness.server(log=log, cwd=tmp_path) as server:
        draw(page := visit(url=server.url), s.THREE)
        answers(page, "3")
        assert listens_on(server.process) == {"127.0.0.1"}
        click(page, "Sweep", "link")
        click(page, "Start 27 runs")
        says(page, "Best so far:")
        workers = psutil.Process(server.process.pid).children(recursive=True)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 0
    assert workers
    assert "Traceback" not in (tmp_path / "log").read_text()
    assert not [each for each in psutil.wait_procs(workers, 5)[1] if each.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("kind", ["http", "websocket"])
@pytest.mark.parametrize(
    ("host", "origin", "served"),
    [
        ("localhost:8501", "http://localhost:8501", True),
        ("[::1]:8501", "", True),
        ("localhost:8501", "http://other.invalid", False),
        ("localhost:8501", "http://localhost:9999", False),
        ("rebound.invalid:8501", "http://rebound.invalid:8501", False),
    ],
)
def test_other_sites_never_reach_streamlit(monkeypatch, kind, host, origin, served):
    """With a stand-in for Streamlit, and no socket."""
    monkeypatch.setattr("nncore.ui.web.current.hosting", lambda: Hosting("127.0.0.1", 8501))
    reached = []

    async def streamlit(*_):
        reached.append(True)

    async def nothing(*_):
        pass

    scope = {"type": kind, "query_string": b"", "headers": [(b"host", host.encode()), (b"origin", origin.encode())]}
    with ThreadPoolExecutor() as pool:  # Playwright has this thread's event loop.
        pool.submit(asyncio.run, Guard(streamlit)(scope, nothing, nothing)).result()
    assert bool(reached) == served
