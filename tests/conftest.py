import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import nncore

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# Under `nohup`, the servers that tests start would go on ignoring SIGHUP. They do not inherit a handler.
if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)
# Likewise SIGINT, which a shell's background jobs ignore.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, lambda *_: None)


@pytest.fixture(scope="session")
def shared():
    """The public drawings and files, which are not part of the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "drawings").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the public test files are not in ../shared")
    return folder


@pytest.fixture(scope="session")
def classic():
    return nncore.load_model("classic")


@pytest.fixture(scope="session")
def quick():
    return nncore.Recipe(data="mnist", train_size=2000, epochs=3, batch_size=128, learning_rate=0.02, l2=4)


@pytest.fixture
def octave(tmp_path):
    """Runs statements in the test's folder."""
    program = shutil.which("octave-cli")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Octave is not installed")
    return lambda code: subprocess.run(
        [program, "--no-init-file", "--no-history", "--eval", code], cwd=tmp_path, check=True
    )
