from tests.lab.helpers import ended
from tests.symbols import drawn
from tests.ui.visitor import Visitor


def test_a_score_on_a_few_drawings_says_how_few(space):
    for number, name in enumerate("/=", 1):
        space.add_symbol(name)
        for seed in range(10):
            space.add_example(number, drawn(name, seed))
    ended(space, space.train_symbols())
    assert "right on new examples (only 4 of them, so that is rough)" in Visitor(space).reads("status")
