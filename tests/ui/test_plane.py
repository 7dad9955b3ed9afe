"""Data with one or two inputs: the boundary, the neurons' maps, and points added by hand."""

import base64
import gc
import io
import re
import weakref

import numpy as np
import pytest
from PIL import Image

import nncore
from nncore.data.toys import TOYS
from nncore.lab.snapshot import MAIN
from nncore.lab.tasks import close_stored_data
from nncore.ui.live.messages import Action, Place, Request
from nncore.ui.live.plane import axis_ends
from nncore.ui.live.stations import BY_HAND
from nncore.ui.web.links import follow, from_link, link_to
from tests.lab.helpers import ended, received
from tests.ui.visitor import Visitor, tab_for


def picture_in(html):
    data = re.search(r'src="data:image/png;base64,(.*?)"', html)[1]
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB"), int)


def is_orange(picture, across, up):
    red, _, blue = picture[round((1 - up / 100) * (len(picture) - 1)), round(across / 100 * (picture.shape[1] - 1))]
    return red > blue


def add_file(space, text):
    space.examine({"t.csv": received(space, text.encode())})
    return space.add_dataset()


@pytest.mark.parametrize("name", TOYS)
def test_each_preset_solves_its_data_on_three_seeds(name):
    for seed in range(3):
        assert nncore.train(data=name, seed=seed).summary(test=True)["test_accuracy"] >= 0.95


def test_the_colour_under_a_click_is_the_answer_there(space):
    ended(space, space.train(nncore.preset("xor")))
    visitor = Visitor(space)
    corners = {(20, 20): "blue", (20, 80): "orange", (80, 20): "orange", (80, 80): "blue"}
    for (across, up), label in corners.items():
        visitor.press("plane", f"{across},{up}")
        assert visitor.reads("answer").split()[2] == label
        assert is_orange(picture_in(visitor.parts["source"]), across, up) == (label == "orange")


def test_dragging_a_weight_turns_the_line_and_the_map_is_the_right_way_up(space):
    tab = tab_for(space)
    tab.reply(Request(stations={BY_HAND: Place(["boundary", "by-hand", "tiles"], "data=clusters&hidden=none")}))
    parts = {}
    for field, value in enumerate((0, 4, 0)):
        parts |= tab.reply(Request(action=Action("dial", BY_HAND, str(field), str(value)))).parts
    for name in ("boundary", "tiles"):
        picture = picture_in(parts[f"{BY_HAND}/{name}"])
        redness = picture[..., 0] - picture[..., 2]
        assert redness[8, 16] > redness[-8, 16] + 50
        assert abs(redness[8, 8] - redness[8, -8]) < 3
    for field, value in enumerate((4, 3, -1.5)):
        parts |= tab.reply(Request(action=Action("dial", BY_HAND, str(field), str(value)))).parts
    assert "All of them" in parts[f"{BY_HAND}/by-hand"]


def test_added_points_are_learnt_and_travel_in_the_link(space):
    ended(space, space.train(nncore.preset("clusters").but(hidden=9, optimizer="adam", epochs=200)))
    visitor = Visitor(space)
    visitor.press("plane", "95,8")
    before = visitor.reads("answer").split()[2]
    other = ("blue", "orange").index(before) ^ 1
    visitor.press("adding", other)
    for place in ("95,8", "95,8", "90,4", "50,50"):
        visitor.press("plane", place)
    visitor.press("remove-point")
    settings = space.snapshot.settings
    assert [point.label for point in settings.points] == [other + 1] * 2
    assert "no added points" in visitor.reads("status")

    run = ended(space, space.train(settings))
    visitor.press("adding", "")
    visitor.press("plane", "95,8")
    assert visitor.reads("answer").split()[2] != before
    query = dict(re.findall(r"[?&](.*?)=([^&]*)", link_to(run.recipe, "").replace("%3A", ":").replace("%2C", ",")))
    np.testing.assert_array_equal(nncore.train(from_link(query)[0]).network.parameters, run.model.network.parameters)
    space.change_setting("data", "moons")
    assert space.snapshot.settings.points == ()
    space.change_setting("data", "clusters")
    assert space.snapshot.settings.points == settings.points


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"data": "mnist", "points": "0:0:1"}, "two inputs and classes"),
        ({"data": "xor", "points": "0:0:3"}, "from 1 to 2"),
        ({"data": "xor", "points": "nan:0:1"}, "points must be"),
        ({"data": "xor", "points": "1e300:0:1"}, "too far"),
    ],
)
def test_points_that_cannot_be_added_are_refused(settings, cause):
    with pytest.raises(nncore.InputError, match=cause):
        nncore.train(**settings)


def test_untouched_settings_follow_the_data_and_touched_ones_stay(space):
    space.change_setting("data", "spiral")
    assert space.snapshot.settings == nncore.preset("spiral") == from_link({"data": "spiral"})[0]
    space.change_setting("data", "mnist")
    assert space.snapshot.settings == nncore.Recipe(data="mnist")
    space.change_setting("hidden", 7)
    space.change_setting("data", "xor")
    assert space.snapshot.settings == nncore.Recipe(data="xor", hidden=7)


def test_one_input_gets_its_fitted_curve(space):
    name = add_file(space, "level,flow\n" + "".join(f"{x:.3f},{x * x:.3f}\n" for x in np.linspace(-3, 3.1, 80)))
    ended(space, space.train(nncore.Recipe(data=name, output="linear", hidden=6, optimizer="lbfgs", l2=0, epochs=200)))
    source = Visitor(space).parts["source"]
    downs = [float(pair.split()[1]) for pair in re.search(r'class="line fit" d="M(.*?)"', source)[1].split("L")]
    assert 40 < np.argmax(downs) < 56  # The parabola is lowest in the middle.
    assert "level" in source and "flow" in source


def test_a_visitors_own_two_columns_get_a_boundary(space):
    rows = np.random.default_rng(0).normal(size=(90, 2)) * (10, 0.01) + (500, 0)
    text = "".join(f"{a:.2f},{b:.5f},{'<u>' if a > 505 else 'up' if b > 0 else 'down'}\n" for a, b in rows)
    ended(space, space.train(nncore.Recipe(data=add_file(space, f"<u>a,b,class\n{text}"), l2=0, epochs=200)))
    visitor = Visitor(space)
    visitor.press("adding", 2)
    visitor.press("plane", "25,90")
    [point] = space.snapshot.settings.points
    assert 470 < point.first < 500 and 0.01 < point.second < 0.04
    assert visitor.reads("answer").split()[2] == "up"
    assert all("<u>" not in part for part in visitor.parts.values())
    assert space.snapshot.station(MAIN).run == 1


@pytest.mark.parametrize(
    ("low", "high", "ends"),
    [
        (-2.31, 2.29, ["−2.3", "2.3"]),
        (48.84976, 48.85324, ["48.8498", "48.8532"]),
        (1998.4, 2021.6, ["1998", "2022"]),
        (-7.3e-8, 1.08e-6, ["−1e−07", "1.1e−06"]),
        (-0.004, 9.7, ["0", "9.7"]),
    ],
)
def test_the_ends_of_an_axis_are_short_and_differ(low, high, ends):
    assert axis_ends(low, high) == ends


def test_with_one_input_the_ring_sits_on_the_curve_of_the_answer(space):
    name = add_file(space, "size,class\n" + "".join(f"{x / 10},{'abc'[x // 30]}\n" for x in range(90)))
    ended(space, space.train(nncore.Recipe(data=name, optimizer="lbfgs", l2=0, epochs=100)))
    visitor = Visitor(space)
    for across, label in [(20, "a"), (50, "b"), (80, "c")]:
        visitor.press("plane", f"{across},50")
        assert visitor.reads("answer").split()[2] == label
        assert float(re.search(r'class="asked".*?bottom:(.*?)%', visitor.parts["source"])[1]) > 80


def test_the_key_says_when_classes_share_colours(space):
    name = add_file(space, "a,b,class\n" + "".join(f"{n / 7},{n % 5 / 3},kind{n % 12}\n" for n in range(120)))
    ended(space, space.train(nncore.Recipe(data=name, epochs=1)))
    assert "2 more reuse these colours" in Visitor(space).reads("boundary")


def test_one_output_neuron_is_not_called_two(space):
    ended(space, space.train(nncore.preset("clusters")))
    assert Visitor(space).reads("headings") == "No hidden neurons (the output's firing) 2 classes"


def test_a_point_added_after_choosing_other_data_says_where_it_went(space):
    ended(space, space.train(nncore.preset("clusters")))
    space.change_setting("data", "moons")
    space.show(space.snapshot.runs[1].key)
    visitor = Visitor(space)
    visitor.press("adding", 1)
    visitor.press("plane", "20,20")
    assert space.snapshot.settings.data == "clusters"
    assert "its settings are back" in visitor.reads("message")


def test_nothing_on_the_page_keeps_closed_data_open(space):
    name = add_file(space, "a,b,class\n" + "".join(f"{n / 7},{n % 5 / 3},kind{n % 2}\n" for n in range(120)))
    ended(space, space.train(nncore.Recipe(data=name, epochs=1)))
    visitor = Visitor(space)
    visitor.press("neuron", "0,0")
    visitor.press("silence", "0,0")
    values = weakref.ref(space.dataset(name).train.values)
    del visitor
    close_stored_data()
    gc.collect()
    assert values() is None


def test_a_link_to_points_shows_them_before_any_training_and_a_link_to_digits_brings_the_pad_back(space):
    follow(space, {"preset": "xor"})
    visitor = Visitor(space)
    assert visitor.reads("prompt").startswith("Its boundary")
    assert visitor.reads("status").startswith("Untrained")
    visitor.press("adding", 1)
    visitor.press("plane", "20,20")
    assert (space.snapshot.settings.data, len(space.snapshot.settings.points)) == ("xor", 1)
    assert not space.snapshot.runs
    visitor.press("show", "ready-0")
    assert visitor.reads("prompt") == "You draw"

    ended(space, space.train(space.snapshot.settings.but(epochs=1)))
    follow(space, {"preset": "xor"})
    assert space.snapshot.on_the_pad.name == "Run 1"
    follow(space, {"preset": "rate-too-low"})
    assert space.snapshot.on_the_pad.name == "Ready-made classic"


def test_settings_that_cannot_be_trained_still_show_their_points(space):
    follow(space, {"preset": "clusters", "dropout": "0.5"})
    assert Visitor(space).reads("prompt").startswith("Its boundary")


def test_one_far_example_does_not_squeeze_the_rest(space):
    rows = "".join(f"{n % 11 / 10},{n % 7 / 6},kind{n % 2}\n" for n in range(100))
    name = add_file(space, f"a,b,class\n900.5,0.5,kind0\n{rows}")
    ended(space, space.train(nncore.Recipe(data=name, epochs=1)))
    visitor = Visitor(space)
    assert visitor.reads("source").startswith("−0.1 a 1.1")
    assert "1 far off, at the edge" in visitor.reads("plane-tools")


def test_the_arrow_keys_reach_every_mark_of_the_map(space):
    follow(space, {"preset": "xor"})
    visitor, reached = Visitor(space), set()
    marks = re.findall(r'data-value="validation,(\d+)"', visitor.parts["map"])
    visitor.send(stations={MAIN: Place(["yours"])})
    for _ in marks:
        reached.add(visitor.tab.reply(Request(action=Action("map-key", MAIN, "", "ArrowRight"))).view.peek)
    assert reached == set(map(int, marks)) != set()
    view = visitor.tab.reply(Request(action=Action("map-key", MAIN, "", "Enter"))).view
    assert view.example == ("validation", view.peek)
