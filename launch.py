"""Sets Digit Lab up in .venv, which needs only Python 3.11 to 3.14, and runs it.

python launch.py           opens the app; any arguments go to the `digitlab` command
python launch.py test      runs the tests, getting a browser if there is none
python launch.py lint      runs ruff, mypy and import-linter

On macOS, and on some Linux systems, the command is `python3`.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

HOME = Path(__file__).resolve().parent
VENV = HOME / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
OLDEST, NEWEST = (3, 11), (3, 14)  # For a newer Python, some dependencies would have to be compiled.
SPREAD = "--numprocesses 3 --dist loadfile"  # The browser tests mostly wait, so three fit on two cores.


def installed_browser() -> "str | None":
    names = (os.environ.get("DIGITLAB_BROWSER", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def succeeds(*command: str) -> bool:
    return subprocess.call(command, cwd=HOME) == 0


def venv_works() -> bool:
    """It stops working when the Python that it was made from is removed or upgraded."""
    try:
        return subprocess.call([PYTHON, "-c", "import pip"], stderr=subprocess.DEVNULL) == 0
    except OSError:
        return False


def create_venv() -> None:
    if not OLDEST <= sys.version_info[:2] <= NEWEST:
        this, oldest, newest = (f"{major}.{minor}" for major, minor in (sys.version_info[:2], OLDEST, NEWEST))
        command = f"py -{newest}" if os.name == "nt" else f"python{newest}"
        sys.exit(
            f"Digit Lab needs Python {oldest} to {newest}, and this is {this}. "
            f"Install Python {newest}, which can stand beside this one, and run: {command} launch.py"
        )
    if not succeeds(sys.executable, "-m", "venv", "--clear", str(VENV)):
        sys.exit("Could not create .venv. On Debian or Ubuntu, install the python3-venv package.")


def install(extra: str) -> None:
    """Only if the dependencies have changed since the last time."""
    if not venv_works():
        create_venv()
    wanted = b"".join((HOME / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")) + bytes(HOME)
    stamp = VENV / f"installed-{extra}-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if stamp.exists():
        return
    print("Setting up .venv; this takes a minute or two, once.", flush=True)
    project = f".[{extra}]" if extra else "."
    # An older release that is ready to use is better than the newest, if that needs a compiler here.
    if not succeeds(PYTHON, "-m", "pip", "install", "--quiet", "--prefer-binary", "--editable", project):
        sys.exit("Could not install the dependencies; pip's message is above.")
    stamp.touch()


def get_browser() -> None:
    if installed_browser():
        return
    # Debian's package brings the system libraries that a browser needs, but only root can install it.
    as_root = shutil.which("apt-get") and os.geteuid() == 0
    if as_root and succeeds("apt-get", "update", "-qq") and succeeds("apt-get", "install", "-qqy", "chromium"):
        return
    if not succeeds(PYTHON, "-m", "playwright", "install", "chromium"):
        sys.exit("Could not get a browser. Install Chromium or Chrome, or name one in DIGITLAB_BROWSER.")


def main(arguments: "list[str]") -> int:
    task = arguments[0] if arguments[:1] in (["test"], ["lint"]) else ""
    install(task)
    if task == "test":
        get_browser()
        return subprocess.call([PYTHON, "-m", "pytest", *SPREAD.split(), *arguments[1:]], cwd=HOME)
    if task == "lint":
        tools = ("ruff check", "ruff format --check", "mypy", "lint-imports")
        results = [succeeds(str(Path(PYTHON).with_name(name)), *rest) for name, *rest in map(str.split, tools)]
        return int(not all(results))
    command = [PYTHON, "-m", "nncore", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the child's to handle.
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
