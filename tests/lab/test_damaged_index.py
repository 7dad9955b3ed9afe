import json

import pytest

import nncore
from tests.lab.helpers import ended


@pytest.mark.parametrize("damage", [b"", b"\0" * 64, b'{"version":3,"sett', b'{"version":3}', b'{"\xff":1}', b"[]"])
def test_a_damaged_index_is_set_aside_and_the_items_open(space, open_space, damage):
    ended(space, space.train(nncore.Recipe(data="t.csv", epochs=1)))
    space.add_symbol("star")
    space.delete(space.snapshot.symbols[1].key)
    space.add_symbol("star")
    weights, folder = space.snapshot.runs[1].model.network.parameters, space.keeper.store.folder
    space.close()
    (folder / "workspace.json").write_bytes(damage)

    space = open_space()
    [aside], [news] = folder.glob("damaged-*"), space.keeper.load_problems
    assert aside.read_bytes() == damage
    assert aside.name in news
    assert (space.snapshot.runs[1].model.network.parameters == weights).all()
    assert len({symbol.name for symbol in space.snapshot.symbols.values()}) == 2
    assert space.train(nncore.Recipe(data="t.csv", epochs=1)) == 2
    assert not open_space().keeper.load_problems


def test_the_index_of_a_newer_release_is_left_alone(space, open_space):
    index, newer = space.keeper.store.folder / "workspace.json", json.dumps({"version": 99}).encode()
    space.close()
    index.write_bytes(newer)
    with pytest.raises(nncore.InputError, match="newer Digit Lab"):
        open_space()
    assert index.read_bytes() == newer


def test_without_an_index_new_runs_do_not_overwrite_the_old_ones(space, open_space):
    space.train(nncore.preset("xor"), paused=True)
    space.close()
    (space.keeper.store.folder / "workspace.json").unlink()
    again = open_space()
    assert "was missing" in again.keeper.load_problems[0]
    assert again.train(nncore.preset("moons"), paused=True) == 2
    assert again.snapshot.runs[1].recipe.data == "xor"
