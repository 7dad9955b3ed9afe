from pathlib import Path

import numpy as np
import pytest

import nncore
from nncore.lab.pacing import Pace
from nncore.lab.symbols import as_jsonl
from nncore.training.states import State
from tests.lab.helpers import download, ended, restore, swept, weights
from tests.symbols import drawn


def fill(space, names="/|="):
    for name in names:
        space.add_symbol(name)
        for seed in range(3):
            space.add_example(max(space.snapshot.symbols), drawn(name, seed))
    return space


def counts(space):
    return {symbol.name: len(space.snapshot.examples[number]) for number, symbol in space.snapshot.symbols.items()}


def test_the_download_trains_the_same_network_whatever_the_pace(space, tmp_path):
    fill(space).set_pace(Pace.BY_HAND)
    number = space.train_symbols()
    ended(space, number)
    (tmp_path / "symbols.jsonl").write_text(as_jsonl(space.snapshot))
    again = nncore.train(data=tmp_path / "symbols.jsonl")
    assert np.array_equal(weights(space.snapshot.runs[number]), again.network.parameters)
    assert space.snapshot.pace == Pace.BY_HAND


def test_a_set_without_validation_is_swept_and_stored(open_space):
    space = fill(open_space())
    ended(space, space.train_symbols())
    swept(space, space.sweep([space.snapshot.settings.but(epochs=1, l2=l2) for l2 in (0, 1)], ["lambda"]))
    restore(other := open_space("other"), download(space))
    assert as_jsonl(other.snapshot) == as_jsonl(space.snapshot)
    assert other.snapshot.sweeps[1].state == State.FINISHED
    assert other.snapshot.runs[1].kept.validation_cost is None


def test_what_is_missing_is_named(space):
    for change, words in [
        (space.train_symbols, "at least two symbols"),
        (lambda: space.add_symbol("  "), "needs a name"),
        (lambda: fill(space, "//"), "already a symbol"),
        (lambda: space.add_example(1, []), "on the pad first"),
        (lambda: (space.add_symbol("star"), space.train_symbols()), "Draw “star”"),
        (lambda: space.rename_symbol(2, "/"), "already a symbol"),
    ]:
        with pytest.raises(nncore.InputError, match=words):
            change()


def test_a_deleted_symbol_comes_back_with_its_drawings_and_a_name_of_its_own(space):
    key = fill(space, "/|").snapshot.symbols[1].key
    space.delete(key)
    space.add_symbol("/")
    assert counts(space) == {"|": 3, "/": 0}
    space.undelete(key)
    assert counts(space) == {"/ (2)": 3, "|": 3, "/": 0}


def test_restoring_joins_symbols_by_name_or_by_their_drawings(open_space):
    space, other = fill(open_space(), "/|="), open_space("other")
    space.delete(space.snapshot.symbols[3].key)
    other.add_symbol("|")
    other.add_example(1, drawn("|", 7))
    restore(other, download(space))
    assert counts(other) == {"|": 4, "/": 3}
    other.rename_symbol(2, "slash")
    restore(other, download(space))
    assert counts(other) == {"|": 4, "slash": 3}


def test_a_version_3_workspace_still_opens(space):
    restore(space, (Path(__file__).parents[1] / "fixtures/workspace-v3.zip").read_bytes())
    assert counts(space) == {"/": 3, "|": 3, "=": 3}
    assert nncore.predict(space.snapshot.runs[1].model, drawn("=", 9))[0].label == "="
    assert len(space.dataset("symbols.jsonl").validation) == 0
