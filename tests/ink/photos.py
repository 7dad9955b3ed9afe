"""Made-up photos: our own training digits, on the kinds of paper and in the kinds of light that phones meet."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

WIDTH, HEIGHT = 600, 800
BLUE, PENCIL = (40, 50, 130), (120, 120, 125)


def written(glyph, height, centre=(WIDTH / 2, HEIGHT / 2), ink=None):
    """Adds a small picture of a digit, light on black, to a page of ink. Only the core of its strokes is kept."""
    ink = ink or Image.new("L", (WIDTH, HEIGHT))
    digit = Image.fromarray(glyph)
    scale = height / (digit.getbbox()[3] - digit.getbbox()[1])
    digit = digit.resize((round(digit.width * scale), round(digit.height * scale)), Image.Resampling.BICUBIC)
    digit = digit.point(lambda grey: 255 * (grey > 130))
    ink.paste(255, (round(centre[0] - digit.width / 2), round(centre[1] - digit.height / 2)), digit)
    return ink


def plain(rng):
    return Image.new("RGB", (WIDTH, HEIGHT), (235, 232, 225))


def ruled(rng, squared=False):
    """With a red margin, a little turned, and in perspective."""
    paper = plain(rng)
    draw, tilt, fan = ImageDraw.Draw(paper), rng.uniform(-0.08, 0.08), rng.uniform(-0.04, 0.04)
    gap, width, blue = int(rng.integers(45, 130)), int(rng.integers(2, 5)), int(rng.integers(130, 190))
    for at in range(int(rng.integers(gap)) - 2 * gap, HEIGHT + gap, gap):
        draw.line([(0, at), (WIDTH, at + (tilt + fan * at / HEIGHT) * WIDTH)], (blue, blue + 15, 215), width)
        if squared:
            draw.line([(at, 0), (at - tilt * HEIGHT, HEIGHT)], (blue, blue + 15, 215), width)
    margin = rng.uniform(90, 220)
    draw.line([(margin, 0), (margin - tilt * HEIGHT, HEIGHT)], (210, 80, 90), width + 1)
    return paper


def squared(rng):
    return ruled(rng, squared=True)


def on_a_desk(rng, paper=plain):
    """The desk is wood, with a grain."""
    grain = Image.fromarray(rng.integers(150, 256, (120, 5), np.uint8)).resize((WIDTH, HEIGHT))
    desk = np.asarray(grain)[..., None] / 255 * rng.uniform(0.5, 1.1) * np.array([150, 105, 70])
    corners = np.array([(70, 90), (530, 90), (530, 710), (70, 710)]) + rng.uniform(-45, 45, (4, 2))
    sheet = Image.new("L", (WIDTH, HEIGHT))
    ImageDraw.Draw(sheet).polygon(corners.ravel().tolist(), 255)
    return Image.composite(paper(rng), Image.fromarray(desk.astype(np.uint8)), sheet)


def ruled_on_a_desk(rng):
    return on_a_desk(rng, ruled)


def bound(rng):
    """A spiral binding down one side."""
    paper, left = plain(rng), rng.uniform(-10, 25)
    for at in range(10, HEIGHT, 45):
        ImageDraw.Draw(paper).ellipse((left, at, left + 55, at + 22), outline=(25, 25, 25), width=6)
    return paper


def shadowed(rng):
    """The phone's own shadow falls across the page."""
    shade = Image.new("RGB", (WIDTH, HEIGHT), "white")
    corner = rng.uniform(200, 450), rng.uniform(300, 600)
    ImageDraw.Draw(shade).polygon([(0, corner[1] - 90), corner, (corner[0] + 70, HEIGHT), (0, HEIGHT)], (130,) * 3)
    shade = np.asarray(shade.filter(ImageFilter.GaussianBlur(rng.uniform(3, 30)))) / 255
    return Image.fromarray((np.asarray(plain(rng)) * shade).astype(np.uint8))


PAPERS = {paper.__name__: paper for paper in (plain, ruled, squared, on_a_desk, ruled_on_a_desk, bound, shadowed)}


def photo(paper, ink, rng, colour=BLUE):
    """With blur, dark corners, the sensor's grain, and JPEG's."""
    cover = np.asarray(ink or Image.new("L", paper.size), np.float32)[..., None] / 255
    page = Image.fromarray((np.asarray(paper) * (1 - cover * (1 - np.float32(colour) / 255))).astype(np.uint8))
    y, x = np.ogrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]
    light = rng.uniform(0.7, 1) * (1 - rng.uniform(0, 0.2) * (x**2 + y**2))
    colours = np.asarray(page.filter(ImageFilter.GaussianBlur(1))) * light[..., None].astype(np.float32)
    colours += 3 * rng.standard_normal((HEIGHT, WIDTH, 1), np.float32)
    file = io.BytesIO()
    Image.fromarray(colours.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=80)
    return Image.open(file)
