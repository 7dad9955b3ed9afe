import random
import subprocess
import sys
import time
from pathlib import Path

from nncore.lab.items import Key
from tests.lab.helpers import add_data, ended, repeats, swept

KILLS = 4
# It prints each item once the workspace has said that it has it.
BUSY_VISITOR = """
import itertools, sys
from pathlib import Path
from nncore.lab.scheduler import Scheduler
from nncore.lab.workspace import Workspace
from tests.lab.helpers import TINY, wait_for

space = Workspace(Path(sys.argv[1]), Scheduler(1))
for seed in itertools.count():
    if not any(sweep.state == "running" for sweep in space.snapshot.sweeps.values()):
        print(f"sweep-{space.sweep([TINY.but(seed=seed, epochs=40) for seed in range(8)], ['seed'])}", flush=True)
    number = space.train(TINY.but(seed=seed, epochs=60, optimizer=("adam", "lbfgs")[seed % 2], l2=0))
    print(f"run-{number}", flush=True)
    for step in (0, 3):
        wait_for(lambda: space.keeper.save() or space.snapshot.runs[number].kept_step > step)
        space.change_setting("lambda", step / 100)
"""


def test_whenever_it_is_killed_all_that_was_begun_comes_back_and_can_be_finished(open_space):
    add_data(space := open_space())
    chance = random.Random(0)
    for _ in range(KILLS):
        space.close()
        command = [sys.executable, "-c", BUSY_VISITOR, space.keeper.store.folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]) as process:
            begun = [process.stdout.readline() for _ in range(3)]
            time.sleep(chance.random() / 5)
            process.kill()
            begun += process.stdout.readlines()
        space = open_space()
        assert not space.keeper.load_problems
        assert {Key.parse(line) for line in begun} <= set(space.snapshot.items)
        for number, sweep in space.snapshot.sweeps.items():
            space.resume_sweep(number)
            assert len(swept(space, number).cells) == 8
            space.delete(sweep.key)
        for number, run in space.snapshot.runs.items():
            if run.can_go_on:
                space.resume(number)
            assert repeats(space, ended(space, number))
            space.delete(run.key)
