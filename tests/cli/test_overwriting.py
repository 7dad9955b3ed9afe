"""No command writes over its own input, or over a file of another kind."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import nncore
from nncore.cli import main, overwriting

TRAIN = "train --epochs 1"
SWEEP = "sweep --epochs 1 --vary hidden=2"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder of things to lose. Returns its exit status and what it said on stderr."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    table = "a,b,label\n" + "".join(f"{a:.2f},{b:.2f},{'yes' if a > b else 'no'}\n" for a, b in rng.random((60, 2)))
    Path("folder").mkdir()
    for name in ("marks.csv", "other.csv", "folder/train.csv"):
        Path(name).write_text(table, encoding="utf-8")
    np.savez("more.npz", X=rng.random((30, 20, 20)), y=np.arange(30) % 10)
    Path("r.toml").write_text('data = "marks.csv"', encoding="utf-8")
    nncore.save_model(nncore.train(data="marks.csv", epochs=1).model, "m.npz")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["digitlab", *line.split()])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code or 0, capsys.readouterr().err

    return run


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refusal(run, line):
    before = files()
    status, said = run(line)
    assert (status, len(said.splitlines())) == (2, 1), said
    assert files() == before
    return said


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{TRAIN} --data marks.csv --out marks.csv", "an input"),
        (f"{TRAIN} --data marks.csv --out folder/../marks.csv", "an input"),
        (f"{TRAIN} --data marks.csv --out missing/../marks.csv", "an input"),
        (f"{TRAIN} --data drawings+more.npz --out more.npz", "an input"),
        (f"{TRAIN} --data bundled:MNIST+more.npz --out ./more.npz", "an input"),
        (f"{TRAIN} --data folder --out folder/train.csv", "in the data folder"),
        (f"{TRAIN} --recipe r.toml --out r.toml", "an input"),
        (f"{TRAIN} --recipe r.toml --out marks.csv", "an input"),
        (f"{TRAIN} --start m.npz --out m.npz", "an input"),
        (f"{TRAIN} --start m.npz --out marks.csv", "an input"),  # The network's recipe names it.
        (f"{SWEEP} --data marks.csv --out marks.csv", "an input"),
        (f"{SWEEP} --recipe r.toml --out r.toml", "an input"),
        (f"{SWEEP} --data marks.csv --vary data=marks.csv,other.csv --out other.csv", "an input"),
        ("export m.npz --model ./m.npz", "an input"),
        ("export m.npz", "--model"),
        ("export missing/../m.npz", "--model"),
        (f"{TRAIN} --data other.csv --out marks.csv", "not a network"),
        (f"{TRAIN} --data other.csv --out more.npz", "not a network"),
        ("export marks.csv --model m.npz", "not a network"),
        (f"{SWEEP} --data other.csv --out marks.csv", "not a sweep's results"),
        (f"{SWEEP} --data other.csv --out m.npz", "not a sweep's results"),
    ],
)
def test_what_would_be_destroyed_is_refused(run, line, cause):
    assert cause in refusal(run, line)


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_links_are_seen_through(run):
    Path("soft.npz").symlink_to("m.npz")
    Path("hard.npz").hardlink_to("m.npz")
    Path("linked").mkdir()
    Path("linked/train.csv").symlink_to("../marks.csv")
    Path("loop").symlink_to("loop")
    assert "an input" in refusal(run, f"{TRAIN} --start m.npz --out soft.npz")
    assert "an input" in refusal(run, "export m.npz --model soft.npz")
    assert "an input" in refusal(run, "export hard.npz --model m.npz")
    assert "in the data folder" in refusal(run, f"{TRAIN} --data linked --out marks.csv")
    assert "Cannot write" in refusal(run, "export loop")


def test_a_ready_made_network_is_an_input_too(run, monkeypatch, tmp_path, classic):
    monkeypatch.setattr(overwriting, "FOLDER", tmp_path)  # So that a failure cannot harm the real one.
    nncore.save_model(classic, "classic.npz")
    assert "an input" in refusal(run, "export classic.npz --model classic")


@pytest.mark.parametrize("out", ["again.npz", "again.mat", "again.onnx", "again"])
def test_a_network_may_replace_a_network(run, out):
    assert run(f"export {out} --model classic")[0] == 0
    before = Path(out).read_bytes()
    assert run(f"{TRAIN} --start m.npz --out {out}")[0] == 0
    assert Path(out).read_bytes() != before


def test_a_sweep_may_replace_a_sweep(run):
    from joblib import parallel_config

    Path("rows.csv").touch()
    with parallel_config("threading"):
        for seeds in (1, 2):
            assert run(f"{SWEEP} --data marks.csv --seeds {seeds} --out rows.csv")[0] == 0
            assert len(Path("rows.csv").read_text(encoding="utf-8").splitlines()) == 1 + seeds


def test_export_says_which_network_it_saved(run, classic):
    assert run("export new.npz") == (0, "Saved the network classic as new.npz.\n")
    assert np.array_equal(nncore.load_model("new.npz").network.parameters, classic.network.parameters)


@pytest.mark.parametrize(
    ("line", "home"),
    [
        ("", None),
        ("serve", None),
        ("--home h", Path("h")),
        ("serve --home h", Path("h")),
        ("--home h serve", Path("h")),
    ],
)
def test_home_reaches_the_app(run, monkeypatch, line, home):
    homes = []
    module = SimpleNamespace(launch=lambda host, port, browser, home, **hosting: homes.append(home))
    monkeypatch.setitem(sys.modules, "nncore.ui.web.launch", module)
    assert run(line)[0] == 0
    assert homes == [home]


def test_a_home_that_cannot_be_meant_is_refused(run):
    assert "is a file" in refusal(run, "serve --home marks.csv")
    assert "does not use it" in refusal(run, "--home h train")
