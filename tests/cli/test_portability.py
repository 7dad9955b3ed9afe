"""What differs on Windows. The check under Wine runs these there."""

import asyncio
import csv
import json
import os
import socket
import subprocess
import sys

import pytest

from nncore.cli.overwriting import ResultsFile

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows behaves so; see the check under Wine")


def digitlab(line, folder, **environment):
    command = [sys.executable, "-m", "nncore", *line.split()]
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("code_page", ["cp1252", "gbk"])
def test_a_pipe_gets_utf_8(tmp_path, code_page):
    assert "λ" in digitlab("train --help", tmp_path, PYTHONIOENCODING=code_page).stdout
    (tmp_path / "t.csv").write_text("x,label\n" + "1.5,é\n2.5,고\n" * 10, "utf-8")
    summary = json.loads(digitlab("data t.csv --json", tmp_path, PYTHONIOENCODING=code_page).stdout)
    assert summary["classes"] == {"é": 10, "고": 10}


@on_windows
def test_a_sweep_goes_on_while_its_results_are_open_in_excel(tmp_path):
    (tmp_path / "r.csv").touch()
    with (tmp_path / "r.csv").open("rb"):
        done = digitlab("sweep --data xor --vary epochs=1,2,3 --out r.csv", tmp_path)
    assert done.stderr.count("the rows go to r-new.csv") == 1
    rows = csv.DictReader((tmp_path / "r-new.csv").read_text("utf-8-sig").splitlines())
    assert [row["epochs"] for row in rows] == ["1", "2", "3"]


@on_windows
def test_the_results_catch_up_once_excel_lets_go(tmp_path):
    file = ResultsFile(str(tmp_path / "r.csv"))
    file.save(b"1")
    with (tmp_path / "r.csv").open("rb"):
        file.save(b"12")
        with (tmp_path / "r-new.csv").open("rb"):
            file.save(b"123")
        assert (tmp_path / "r-new1.csv").read_bytes() == b"123"
    file.save(b"1234")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"r.csv": b"1234", "r-new.csv": b"12"}


@on_windows
def test_the_server_listens_on_after_a_visitor_hangs_up_while_being_accepted(monkeypatch):
    from nncore.ui.web.windows_loop import new_loop

    accept, failures = asyncio.IocpProactor.accept, [OSError(22, "The network name is gone", None, 64)]

    def accept_or_fail(proactor, listener):
        if not failures:
            return accept(proactor, listener)
        future = asyncio.get_running_loop().create_future()
        future.set_exception(failures.pop())
        return future

    async def serve_one():
        served = asyncio.Event()
        async with await asyncio.start_server(
            lambda _, writer: (writer.close(), served.set()), "127.0.0.1", 0
        ) as server:
            with socket.create_connection(server.sockets[0].getsockname()):
                await asyncio.wait_for(served.wait(), 30)

    monkeypatch.setattr(asyncio.IocpProactor, "accept", accept_or_fail)
    with asyncio.Runner(loop_factory=new_loop) as runner:
        runner.run(serve_one())
    assert not failures
