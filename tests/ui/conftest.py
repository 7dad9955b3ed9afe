import pytest

from nncore.lab.pacing import Pace
from nncore.lab.scheduler import Scheduler
from nncore.lab.workspace import Workspace


@pytest.fixture(scope="module")
def scheduler():
    scheduler = Scheduler(1)
    yield scheduler
    scheduler.close()


@pytest.fixture
def space(tmp_path, scheduler, monkeypatch):
    monkeypatch.setattr("nncore.lab.intake.isolated", lambda function, *arguments: function(*arguments))
    space = Workspace(tmp_path, scheduler)
    space.set_pace(Pace.FASTEST)
    yield space
    space.close()
