import json

import numpy as np
import pytest

from nncore.data.bundled import bundled
from nncore.data.sources import load_dataset
from nncore.errors import InputError
from tests import samples as s


def strokes_by(writers, each=4):
    """Every drawing is a different zigzag."""
    rng = np.random.default_rng(0)
    lines = [
        {"label": str(number % 2), "writer": writer, "strokes": [rng.uniform(0, 280, (6, 2)).tolist()]}
        for writer in writers
        for number in range(each)
    ]
    return "\n".join(map(json.dumps, lines))


@pytest.mark.parametrize(("people", "held"), [(3, (1, 0)), (5, (1, 0)), (6, (1, 1)), (20, (3, 3))])
def test_nobody_is_on_two_sides_of_the_split(tmp_path, people, held):
    (tmp_path / "class.jsonl").write_text(strokes_by(["Ada", *range(1, people)]))
    data = load_dataset(tmp_path / "class.jsonl")
    originals = data.train[data.train.rows < 4 * people]  # The rows after those are warped copies.
    train, validation, test = (set(part.rows // 4) for part in (originals, data.validation, data.test))
    assert (len(validation), len(test)) == held
    assert sorted([*train, *validation, *test]) == list(range(people))
    assert "Split by writer" in data.notes[0]


def test_two_writers_are_too_few_to_split_by(tmp_path, space):
    (tmp_path / "two.jsonl").write_text(strokes_by("ab", 10))
    assert "writer" not in " ".join(load_dataset(tmp_path / "two.jsonl").notes)
    with pytest.raises(InputError, match="at least 3 writers"):
        space.add_drawings("two", strokes_by("ab"), "mnist", only_to_validate=True)


def test_a_base_with_and_without_the_class_is_validated_on_the_same_people(space):
    text, base = strokes_by(range(5)), bundled("mnist")
    names = space.add_drawings("both", text, "mnist"), space.add_drawings("alone", text, "mnist", True)
    both, alone = map(space.dataset, names)
    assert np.array_equal(alone.train.rows, base.train.rows)
    assert len(set(both.train.rows) - set(base.train.rows)) == 16
    assert len(both.validation) == 4
    assert not set(both.train.rows) & set(both.validation.rows)
    assert np.array_equal(both.validation.arrays()[0], alone.validation.arrays()[0])


def test_the_same_drawings_are_the_same_data_set(space):
    names = [space.add_drawings("Class", strokes_by(range(people))) for people in (3, 3, 4)]
    assert names == ["Class", "Class", "Class (2)"]


def test_three_people_with_a_drawing_or_two_give_no_score(space):
    lines = [(1, "3", s.THREE), (1, "7", s.SEVEN), (2, "3", s.THREE), (3, "7", s.SEVEN)]
    text = "".join(
        json.dumps({"writer": writer, "label": label, "strokes": [np.asarray(each).tolist() for each in strokes]})
        + "\n"
        for writer, label, strokes in lines
    )
    assert len(space.dataset(space.add_drawings("class", text)).validation) == 0
