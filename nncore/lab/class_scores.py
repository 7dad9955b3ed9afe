"""How a network reads each person of a class. A worker finds that out."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from nncore.errors import InputError
from nncore.lab.class_items import Person, Sent
from nncore.lab.tasks import DataSource
from nncore.lab.worker import Turn
from nncore.models.model import Model
from nncore.models.prediction import predict


class PersonScore(NamedTuple):
    nickname: str
    total: int  # Of their drawings that are of the network's classes.
    misread: list[tuple[Sent, str]]  # Each with what it was read as.
    learnt: bool  # The network was trained on drawings of theirs, so their score flatters it.

    @property
    def right(self) -> int:
        return self.total - len(self.misread)


def score_people(model: Model, data: DataSource | None, people: Sequence[Person], turn: Turn) -> list[PersonScore]:
    """The worst read come first. `data` is what the network was trained on, if that may hold their drawings."""
    if not model.transform.reads_ink or not model.classes:
        raise InputError("That network does not read drawings; choose another.")
    known: set[bytes] = set()
    if data:
        train = data.open().train
        known = {model.transform.inputs(train.values[row]).tobytes() for row in set(train.rows.tolist())}
    scores = []
    for person in people:
        drawings = [each for each in person.drawings if each.label in model.classes]
        misread, learnt = [], False
        for drawing in drawings:
            turn.give_way()
            [reading] = predict(model, msgspec.json.decode(drawing.strokes))
            learnt = learnt or any(inputs.tobytes() in known for inputs in reading.inputs)
            if reading.label != drawing.label:
                misread.append((drawing, reading.label or "nothing"))
        if drawings:
            scores.append(PersonScore(person.nickname, len(drawings), misread, learnt))
    return sorted(scores, key=lambda score: score.right / score.total)
