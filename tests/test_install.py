"""launch.py, and what requirements.txt promises."""

import os
import re
import subprocess
import sys
import venv

import pytest

import launch

UV = [sys.executable, "-m", "uv"]
VERSIONS = [f"3.{minor}" for minor in range(launch.OLDEST[1], launch.NEWEST[1] + 1)]
PLATFORMS = ["x86_64-pc-windows-msvc", "x86_64-apple-darwin", "aarch64-apple-darwin", "x86_64-manylinux_2_28"]


def output(*command, **environment):
    done = subprocess.run(command, cwd=launch.HOME, env=os.environ | environment, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout.decode(errors="replace")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """In place of .venv."""
    monkeypatch.setattr(launch, "PYTHON", str(tmp_path / os.path.relpath(launch.PYTHON, launch.VENV)))
    monkeypatch.setattr(launch, "VENV", tmp_path)
    return tmp_path


@pytest.mark.parametrize("version", [(3, 9), (3, launch.NEWEST[1] + 1)])
def test_an_unsuitable_python_is_told_which_to_get(folder, monkeypatch, version):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=f"this is 3.{version[1]}. Install Python"):
        patch.setattr(sys, "version_info", (*version, 0))
        launch.install("")
    assert not list(folder.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_a_venv_whose_python_has_gone_is_rebuilt(folder, monkeypatch):
    installs, succeeds = [], launch.succeeds
    monkeypatch.setattr(
        launch, "succeeds", lambda *line: not installs.append(line) if "pip" in line else succeeds(*line)
    )
    venv.create(folder, symlinks=True)
    with monkeypatch.context() as patch:
        patch.setattr(launch, "venv_works", lambda: True)
        launch.install("")
    (folder / "bin/python").unlink()
    (folder / "bin/python").symlink_to(folder / "gone")
    launch.install("")
    launch.install("")
    assert launch.venv_works() and len(installs) == 2


@pytest.mark.outside
@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("version", VERSIONS)
def test_nothing_needs_a_compiler(version, platform):
    options = f"--only-binary :all: --python-version {version} --python-platform {platform} requirements.txt"
    assert "streamlit==" in output(*UV, "pip", "compile", *options.split(), MACOSX_DEPLOYMENT_TARGET="12.0")


@pytest.mark.outside
@pytest.mark.skipif(sys.version_info[:2] != launch.OLDEST, reason="the oldest libraries need the oldest Python")
def test_the_oldest_libraries_that_are_allowed_work(folder):
    floors = re.findall(r"^([\w-]+)>=([\d.]+)", (launch.HOME / "requirements.txt").read_text("utf-8"), re.MULTILINE)
    pins = [f"{name}=={version}" for name, version in floors]
    tools = ["pytest", "hypothesis", "playwright", "scikit-learn", "onnxruntime", "psutil"]
    venv.create(folder, symlinks=os.name != "nt")
    output(*UV, "pip", "install", "--python", launch.PYTHON, *pins, *tools)
    # Between them, these use every library.
    tests = [
        "tests/data",
        "tests/engine",
        "tests/models/test_files.py",
        "tests/test_cli.py",
        "tests/ui/test_charts.py",
        "tests/browser/test_draw.py",
    ]
    output(launch.PYTHON, "-m", "pytest", "-q", "--tb=short", *tests, PYTHONPATH=str(launch.HOME))
