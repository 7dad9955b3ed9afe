import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import nncore
from tests import samples as s


def read(model, source):
    [reading] = nncore.predict(model, source)
    return reading.label if reading.recognised or reading.label is None else "refused"


DRAWINGS = {
    "small, in a corner": (s.placed(s.THREE, 0.35, -20, -10), "3"),
    "a plain line": (s.ONE, "1"),
    "a stray dot": ([*s.placed(s.THREE, 0.35), [(260, 260)]], "3"),
    "a stray tick": ([[(250, 20), (254, 23)], *s.placed(s.TWO, 0.5, 0, 120)], "2"),
    "hooked 9": (s.HOOKED_NINE, "9"),
    "crossed 7": (s.CROSSED_SEVEN, "7"),
    "1 with flag and foot": (s.FOOTED_ONE, "1"),
    "4 whose strokes do not meet": (s.OPEN_FOUR, "4"),
    "5 with a loose roof": (s.FIVE, "5"),
    "10": (s.number(s.ONE, s.ZERO), "10"),
    "11": (s.number(s.ONE, s.ONE), "11"),
    "45": (s.number(s.OPEN_FOUR, s.FIVE), "45"),
    "2027": (s.number(s.TWO, s.ZERO, s.TWO, s.CROSSED_SEVEN), "2027"),
    "dash": (s.DASH, "refused"),
    "scribble": (s.SCRIBBLE, "refused"),
    "blank": ([], None),
}


@pytest.mark.parametrize("network", ["classic", "wide"])
@pytest.mark.parametrize("name", DRAWINGS)
def test_as_strokes_and_as_a_picture(name, network):
    strokes, expected = DRAWINGS[name]
    model = nncore.load_model(network)
    assert read(model, strokes) == expected
    assert read(model, s.picture(strokes, width=3)) == expected


@given(st.floats(0.1, 3), st.floats(-300, 300), st.floats(-300, 300), st.floats(-0.4, 0.4))
def test_size_position_and_slant_do_not_matter(classic, scale, x, y, slant):
    for strokes, label in ((s.THREE, "3"), (s.OPEN_FOUR, "4"), (s.FIVE, "5"), (s.ONE, "1")):
        assert read(classic, s.placed(strokes, scale, x, y, slant)) == label


@given(st.lists(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 280)), max_size=4), max_size=6))
def test_any_strokes_get_an_answer(classic, strokes):
    assert (nncore.predict(classic, strokes)[0].label is None) == (not any(strokes))


def ruled(colour, tilt, squared=False):
    image = Image.new("RGB", (280, 280), "white")
    for at in range(-20, 320, 45):
        ImageDraw.Draw(image).line([(0, at), (280, at + tilt)], colour, 2)
        if squared:
            ImageDraw.Draw(image).line([(at, 0), (at - tilt, 280)], colour, 2)
    ImageDraw.Draw(image).line(s.THREE[0], (30, 30, 90), 7, joint="curve")
    return image


def shaded(light):
    grain = np.random.default_rng(0).normal(0, 4, (280, 280))
    return Image.fromarray(
        (np.asarray(s.picture(s.THREE, 60, 240, 6, "L")) * light + grain).clip(0, 255).astype(np.uint8)
    )


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return s.encoded(s.picture(s.THREE).rotate(90), "JPEG", exif=exif)


def paper_on_transparency():
    image = Image.new("RGBA", (400, 400))
    image.paste(s.picture(s.THREE), (60, 60))
    return image


PICTURES = {
    "light on dark": s.encoded(s.picture(s.THREE, "white", "black")),
    "grey paper": s.encoded(s.picture(s.THREE, (70, 70, 70), (140, 140, 140))),
    "yellow ink": s.encoded(s.picture(s.THREE, "yellow")),
    "red on green": s.encoded(s.picture(s.THREE, (200, 0, 0), (0, 110, 0))),
    "hairline": s.encoded(s.picture(s.THREE, width=1)),
    "marker": s.encoded(s.picture(s.THREE, width=36)),
    "tightly cropped": s.encoded(s.picture(s.THREE, width=24).crop((66, 30, 208, 252))),
    "black, only in alpha": s.encoded(s.picture(s.THREE, (0, 0, 0, 255), (0, 0, 0, 0), mode="RGBA")),
    "white, only in alpha": s.encoded(s.picture(s.THREE, (255, 255), (255, 0), mode="LA")),
    "paper on transparency": s.encoded(paper_on_transparency()),
    "16-bit": s.encoded(Image.fromarray(np.asarray(s.picture(s.THREE, 40, 200, mode="L")).astype(np.uint16) * 257)),
    "EXIF rotation": turned(),
    "faint ruling": s.encoded(ruled((170, 200, 240), 6)),
    "dark ruling": s.encoded(ruled((40, 40, 90), 9)),
    "dark squares": s.encoded(ruled((60, 60, 60), -5, squared=True)),
    "uneven light": s.encoded(shaded(np.linspace(0.3, 1, 280))),
    "hard shadow": s.encoded(shaded(np.where(np.arange(280) < 130, 0.5, 1))),
    "CMYK": s.encoded(s.picture(s.THREE).convert("CMYK"), "JPEG"),
    "48 megapixels": s.encoded(s.picture(s.THREE, width=4).convert("L").resize((8000, 6000), 0), "JPEG"),
} | {kind: s.encoded(s.picture(s.THREE), kind) for kind in ("GIF", "BMP", "TIFF", "WEBP", "AVIF")}


@pytest.mark.parametrize("name", PICTURES)
def test_pictures_of_a_three(classic, tmp_path, name):
    (tmp_path / "picture").write_bytes(PICTURES[name])
    assert read(classic, tmp_path / "picture") == "3"


@pytest.mark.parametrize("grain", [0, 6])
@pytest.mark.parametrize("grey", [0, 128, 255])
def test_blank_paper(classic, grey, grain):
    paper = np.random.default_rng(0).normal(grey, grain, (200, 300)).clip(0, 255).astype(np.uint8)
    assert read(classic, Image.fromarray(paper)) is None


@pytest.mark.parametrize("side", [40, 160])
def test_a_filled_square_is_not_a_digit(classic, side):
    image = s.picture([])
    ImageDraw.Draw(image).rectangle((60, 60, 60 + side, 60 + side), "black")
    assert read(classic, image) == "refused"
