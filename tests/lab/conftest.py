import pytest

from nncore.lab.pacing import Pace
from nncore.lab.scheduler import Scheduler
from nncore.lab.workspace import Workspace
from tests.lab.helpers import add_data


@pytest.fixture(scope="session")
def scheduler():
    scheduler = Scheduler(2)
    yield scheduler
    scheduler.close()


@pytest.fixture(autouse=True)
def _read_files_in_this_process(monkeypatch):
    """A new process for each file would take most of these tests' time."""
    monkeypatch.setattr("nncore.lab.intake.isolated", lambda function, *arguments: function(*arguments))


@pytest.fixture
def open_space(tmp_path, scheduler):
    """Opens a workspace by name. Opening it again closes it first, as a restart would."""
    spaces = {}

    def open_space(name="space", scheduler=scheduler, **options):
        if name in spaces:
            spaces[name].close()
        spaces[name] = Workspace(tmp_path / name, scheduler, **options)
        spaces[name].set_pace(Pace.FASTEST)
        return spaces[name]

    yield open_space
    for space in spaces.values():
        space.close()


@pytest.fixture
def space(open_space):
    """With the small data set t.csv."""
    space = open_space()
    add_data(space)
    return space
