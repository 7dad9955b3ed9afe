"""Where the ink is found. No network has a say in that, so most of these tests need none."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage

import nncore
from nncore.data.readers.drawings import is_picture, open_picture
from nncore.errors import InputError
from nncore.ink.drawing import as_strokes, characters_of
from nncore.ink.filters import closing, spread
from tests import samples as s
from tests.ink import photos


@pytest.fixture(scope="module")
def digits():
    """One of each from our own training data, as 20×20 pictures."""
    train = nncore.load_dataset("ng").train
    inputs, targets = train[np.arange(200)].arrays()
    return [(inputs[row].clip(0, 1) * 255).astype(np.uint8).reshape(20, 20) for row in targets.argmax(axis=0)]


def page(strokes, scale, width):
    """The pad's middle goes to the page's."""
    ink = Image.new("L", (photos.WIDTH, photos.HEIGHT))
    for stroke in s.placed(strokes, scale, photos.WIDTH / 2 - 140 * scale, photos.HEIGHT / 2 - 140 * scale):
        ImageDraw.Draw(ink).line(stroke, 255, width, joint="curve")
    return ink


def assert_found(picture, ink):
    [character] = characters_of(picture)
    left, top, right, bottom = ink.getbbox()
    assert character.box == pytest.approx((left, top, right, bottom), abs=0.05 * (bottom - top) + 3)


@pytest.mark.parametrize("paper", photos.PAPERS)
def test_a_digit_is_found_on_any_paper(digits, paper):
    rng = np.random.default_rng(0)
    for digit in (0, 1, 3, 7):
        ink = photos.written(digits[digit], rng.uniform(80, 250))
        assert_found(photos.photo(photos.PAPERS[paper](rng), ink, rng), ink)
    ink = page(s.TWO, 1.2, 4)
    assert_found(photos.photo(photos.PAPERS[paper](rng), ink, rng, photos.PENCIL), ink)


@pytest.mark.parametrize("paper", photos.PAPERS)
def test_blank_paper_has_no_characters(paper):
    rng = np.random.default_rng(0)
    assert characters_of(photos.photo(photos.PAPERS[paper](rng), None, rng)) == []


@pytest.mark.parametrize("light_ink", [False, True])
@pytest.mark.parametrize(("scale", "width"), [(0.13, 2), (3.8, 5), (2, 80), (2.8, 120)])
def test_small_large_and_very_thick_digits(scale, width, light_ink):
    rng, ink = np.random.default_rng(0), page(s.HOOKED_NINE, scale, width)
    picture = photos.photo(photos.plain(rng), ink, rng)
    assert_found(ImageOps.invert(picture) if light_ink else picture, ink)


def test_a_faint_part_of_a_stroke_is_kept():
    rng, ink = np.random.default_rng(0), page(s.THREE, 2, 5)
    pressure = np.linspace(0, 1.3, photos.HEIGHT)[:, None].clip(0.28, 1)
    assert_found(photos.photo(photos.plain(rng), Image.fromarray((ink * pressure).astype(np.uint8)), rng), ink)


@pytest.mark.parametrize("border", [(0, 0, 6, 280), (0, 0, 280, 25), (0, 0, 279, 279), (20, 15, 260, 265)])
def test_a_windows_border_is_not_ink(border):
    picture = s.picture(s.SEVEN, "white", "black", mode="L")
    ink = picture.copy()
    ImageDraw.Draw(picture).rectangle(border, "white" if border[3] - border[1] < 30 else None, "white", 4)
    assert_found(picture, ink)


@pytest.mark.parametrize("left", [-70, 0])
def test_a_border_is_rubbed_out_beside_a_tall_stem_and_where_a_digit_touches_it(left):
    ink = s.picture(s.placed([[(180, 0), (70, 150), (220, 150)], [(180, 0), (180, 280)]], x=left), 255, 0, 5, "L")
    picture = ink.copy()
    ImageDraw.Draw(picture).rectangle((0, 0, 2, 280), 210)
    [character], [alone] = characters_of(picture), characters_of(ink)
    assert character.box == pytest.approx(alone.box, abs=3)
    assert character.glyph.mean() == pytest.approx(alone.glyph.mean(), rel=0.1)


@pytest.mark.parametrize("seed", [3, 7, 30, 76, 93])
def test_what_is_left_of_squared_paper_is_not_a_one(seed):
    """Here a line runs close beside the margin, or grazes the edge."""
    rng = np.random.default_rng(seed)
    assert characters_of(photos.photo(photos.squared(rng), None, rng)) == []


def test_a_bar_from_edge_to_edge_is_not_ruling():
    ink = s.picture([[(150, 30), (0, 170), (280, 170)], [(170, 30), (170, 260)]], "white", "black", 5, "L")
    assert_found(ink, ink)


def both(strokes):
    return as_strokes(strokes), s.picture(strokes, width=4)


def test_lines_are_read_from_the_top():
    upper, lower = s.number(s.ONE, s.TWO, s.THREE), s.number(s.SEVEN, s.ZERO)
    for drawing in both(s.placed(lower, y=55) + s.placed(upper, y=-65)):
        assert [character.line for character in characters_of(drawing)] == [0, 0, 0, 1, 1]
        for network in ("classic", "wide"):
            [reading] = nncore.predict(nncore.load_model(network), drawing)
            assert (reading.label, reading.recognised) == ("123 70", True)
            assert [box.top < 140 for box in reading.boxes] == [True, True, True, False, False]


def ring(x, y, radius, start=0.0, end=6.3):
    return [(x + radius * np.sin(t), y - radius * np.cos(t)) for t in np.linspace(start, end, 30)]


LAYOUTS = {
    "a column of digits": (s.placed(s.TWO, 0.4) + s.placed(s.THREE, 0.4, 0, 130), [0, 1]),
    "an 8 of two loose rings": ([ring(140, 80, 45), ring(140, 185, 52)], [0]),
    "a 0 in two halves": (s.placed([s.ZERO[0][:13], s.ZERO[0][12:]]), [0]),
    "a small 0 after a 1": ([*s.placed(s.ONE, x=-70), ring(170, 195, 42)], [0, 0]),
    "a sloping line": ([x for n in range(5) for x in s.placed(s.TWO, 0.25, 52 * n, 40 + 18 * n)], [0] * 5),
    "a wide H": ([[(30, 60), (30, 220)], [(30, 140), (250, 140)], [(250, 60), (250, 220)]], None),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(name):
    strokes, lines = LAYOUTS[name]
    for drawing in both(strokes):
        assert [character.line for character in characters_of(drawing)] == (lines or [0])


@pytest.mark.parametrize(("left", "right", "number"), [(s.ZERO, s.ZERO, "00"), (s.THREE, s.ZERO, "30")])
def test_digits_that_touch_are_read_as_their_number(classic, left, right, number):
    for drawing in both(s.placed(left, 0.8, -20) + s.placed(right, 0.8, 77)):
        [reading] = nncore.predict(classic, drawing)
        assert (reading.label, reading.recognised) == (number, True)


@pytest.mark.parametrize(("strokes", "crossings"), [(s.ONE, 1), (s.ZERO, 1.75)])
def test_crossings(strokes, crossings):
    for drawing in both(strokes):
        assert characters_of(drawing)[0].crossings == pytest.approx(crossings, abs=0.1)


def test_heic_is_read_upright(classic):
    data = Path(__file__).with_name("three.heic").read_bytes()  # Our own 3, stored on its side as phones do.
    assert is_picture(data)
    assert nncore.predict(classic, open_picture(data, "three.heic"))[0].label == "3"


def test_a_pillow_picture_obeys_its_exif_rotation(classic):
    picture = s.picture(s.THREE).rotate(90)
    picture.getexif()[0x0112] = 6
    before = picture.tobytes()
    assert nncore.predict(classic, picture)[0].label == "3"
    assert picture.tobytes() == before


def test_a_pdf_is_called_a_pdf():
    with pytest.raises(InputError, match=r"scan\.pdf.*PDF document.*picture"):
        open_picture(s.encoded(s.picture(s.THREE), "PDF"), "scan.pdf")


@given(arrays(np.uint8, st.tuples(st.integers(1, 12), st.integers(1, 12), st.sampled_from([3, 4]))), st.integers(1, 30))
def test_any_picture_gives_boxes_inside_it(pixels, zoom):
    picture = Image.fromarray(pixels.repeat(zoom, axis=1))
    for character in characters_of(picture):
        left, top, right, bottom = character.box
        assert 0 <= left < right <= picture.width
        assert 0 <= top < bottom <= picture.height
        assert character.glyph.any()


@pytest.mark.parametrize("reach", [1, 3, 6])
def test_the_filters_agree_with_scipy(reach):
    plane, window = np.random.default_rng(0).integers(0, 4000, (30, 40)), 2 * reach + 1
    assert np.array_equal(spread(plane, reach), ndimage.maximum_filter(plane, window, mode="nearest"))
    extended = ndimage.grey_closing(np.pad(plane, window, "edge"), window)
    assert np.array_equal(closing(plane, window), extended[window:-window, window:-window])


def test_a_small_note_on_a_dark_desk():
    rng, ink, desk = np.random.default_rng(0), page(s.THREE, 0.6, 3), Image.new("RGB", (600, 800), (60, 55, 55))
    ImageDraw.Draw(desk).rectangle((200, 300, 400, 500), (240, 230, 120))
    assert_found(photos.photo(desk, ink, rng), ink)


def test_no_digit_of_a_full_page_is_lost():
    rng, ink = np.random.default_rng(0), Image.new("L", (photos.WIDTH, photos.HEIGHT))
    for row, column in np.ndindex(14, 11):
        ImageDraw.Draw(ink).line(s.placed(s.THREE, 0.16, 54 * column + 5, 56 * row + 10)[0], 255, 3)
    for picture in (ink, photos.photo(photos.plain(rng), ink, rng)):
        assert [character.line for character in characters_of(picture)] == sorted([*range(14)] * 11)
