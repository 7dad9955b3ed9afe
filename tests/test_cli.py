import gzip
import io
import json
import os
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pytest

import nncore
from tests import samples as s

DIGITLAB = [sys.executable, "-m", "nncore"]
QUICK = "--data mnist --train-size 20000 --epochs 2"


@pytest.fixture
def run(tmp_path):
    def run(line, code=0, **options):
        done = subprocess.run(DIGITLAB + line.split(), cwd=tmp_path, capture_output=True, encoding="utf-8", **options)
        assert done.returncode == code, done.stderr
        if code == 2:
            [message] = done.stderr.splitlines()
            return message
        return [json.loads(each) for each in done.stdout.splitlines()] if "--json" in line else done.stdout

    return run


def test_train_predict_evaluate_and_check(run, tmp_path):
    (tmp_path / "r.toml").write_text('hidden = "12"\nlambda = 1\nepochs = 50')
    [result] = run(f"train --recipe r.toml {QUICK} --out m.npz --json")
    assert result["train_accuracy"] > 0.8 and result["validation_accuracy"] > 0.8 and result["seconds"] > 0
    assert "test_accuracy" not in result
    assert nncore.load_model(tmp_path / "m.npz").recipe.differences(nncore.Recipe())["hidden"] == "12"

    (tmp_path / "d.jsonl").write_text("\n".join(json.dumps({"label": "3", "strokes": each}) for each in (s.THREE, [])))
    (tmp_path / "p.png").write_bytes(s.encoded(s.picture(s.ONE)))
    assert [line["label"] for line in run("predict d.jsonl p.png --model m.npz --json")] == ["3", None, "1"]
    assert run("evaluate d.jsonl --json")[0]["confusion"] == {"3": {"3": 1, "blank": 1}}
    assert "50.00%" in run("evaluate d.jsonl")
    assert run("data d.jsonl --json")[0]["classes"] == {"3": 2}
    assert run("gradcheck --model m.npz --json")[0]["checked"] == 401 * 12 + 130
    assert run("gradcheck --bug missing-mean --json", code=1)[0]["diagnosis"] == "missing-mean"
    (tmp_path / "g.txt").write_text("0.1234\n" * 38)
    assert run("gradcheck --mine g.txt --lambda 3 --json", code=1)[0]["diagnosis"] is None


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train --learning-rate nan", "learning-rate must be a number"),
        ("train --hidden 4000x4000", "Too many weights"),
        ("train --optimizer bfgs", "L-BFGS"),
        ("train --out missing/m.npz", "folder is missing"),
        ("train --activation relu --out m.mat", "sigmoids"),
        ("train --preset nope", "no preset"),
        ("predict missing.png", "missing.png"),
        ("predict x --model wid", "classic, wide"),
        ("sweep --vary hiden=1,2", "did you mean hidden"),
        ("frobnicate", "No such command"),
    ],
)
def test_errors_are_one_line(run, line, cause):
    assert cause in run(line, code=2)


def test_a_diverged_run_does_not_replace_a_good_file(run, tmp_path):
    (tmp_path / "m.npz").write_text("precious")
    [result] = run(f"train {QUICK} --learning-rate 1000 --out m.npz --json", code=1)
    assert (result["saved"], (tmp_path / "m.npz").read_text()) == ("m-diverged.npz", "precious")


def huge_zip():
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("X.npy", "w") as member,
    ):
        for _ in range(70):
            member.write(bytes(10_000_000))
    return buffer.getvalue()


def huge_png():
    data = s.encoded(s.picture([]))
    header = b"IHDR" + struct.pack(">II", 12_000, 12_000) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def huge_h5():
    import h5py

    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        file.create_dataset("X", (10**6, 10**4), np.float64, chunks=True)
    return buffer.getvalue()


TOO_BIG = {
    "gzip": (lambda: gzip.compress(bytes(10_000_000), 1) * 300, "after unpacking"),
    "zip": (huge_zip, "after unpacking"),
    "h5": (huge_h5, "after unpacking"),
    "png": (huge_png, "pixels"),
    "rows": (lambda: b"1,0\n" * 20_000_000, "rows"),
    "columns": (lambda: b"1," * 20_000_000, "columns"),
    "file": (None, "megabytes in a file"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a working memory cap")
@pytest.mark.parametrize("kind", TOO_BIG)
def test_past_a_limit_is_refused_before_the_memory_is_spent(run, tmp_path, kind):
    import resource

    make, cause = TOO_BIG[kind]
    with (tmp_path / "big").open("wb") as file:
        file.write(make()) if make else file.truncate(2 * 10**9)
    message = run(
        "predict big",
        code=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (550 * 10**6,) * 2),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert "Too many" in message and cause in message
