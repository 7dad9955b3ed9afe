"""What the student has written and chosen. Each entry is a choice of its own, so two tabs never undo each other."""

from nncore.lab.items import Item, RunItem, SweepItem
from nncore.lab.snapshot import Snapshot
from nncore.lab.written import ANSWER

# Names of the workspace's choices.
BOXES, TEST = "hand-in:boxes", "hand-in:test"
FIRST_BOXES, MOST_BOXES = 3, 30
LONGEST_NAME, LONGEST_ANSWER = 100, 20_000


def answer_choice(number: int) -> str:
    return f"{ANSWER}{number}"


def item_choice(item: Item) -> str:
    return f"hand-in:{item.key}"


def written(snapshot: Snapshot, choice: str) -> str:
    return str(snapshot.choices.get(choice, ""))


def is_ticked(snapshot: Snapshot, choice: str) -> bool:
    return snapshot.choices.get(choice) is True


def box_count(snapshot: Snapshot) -> int:
    """As many as were asked for, and enough for any answers that were restored."""
    count = snapshot.choices.get(BOXES)
    filled = [number for number in range(1, MOST_BOXES + 1) if written(snapshot, answer_choice(number))]
    return max([min(count, MOST_BOXES) if isinstance(count, int) else FIRST_BOXES, *filled])


def answers(snapshot: Snapshot) -> dict[int, str]:
    """Those that are not empty, by the number of their box."""
    texts = {number: written(snapshot, answer_choice(number)) for number in range(1, box_count(snapshot) + 1)}
    return {number: text.rstrip() for number, text in texts.items() if text.strip()}


def chosen_runs(snapshot: Snapshot) -> list[RunItem]:
    return [run for run in snapshot.runs.values() if is_ticked(snapshot, item_choice(run))]


def chosen_sweeps(snapshot: Snapshot) -> list[SweepItem]:
    return [sweep for sweep in snapshot.sweeps.values() if is_ticked(snapshot, item_choice(sweep))]
