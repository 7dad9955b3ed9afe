"""Drawings on a 280 px pad, made up for the tests."""

import io

import numpy as np
from PIL import Image, ImageDraw

THREE = [[(80, 70), (110, 48), (150, 42), (182, 60), (186, 92), (160, 120), (128, 134), (165, 138),
          (196, 165), (196, 205), (165, 234), (115, 240), (78, 220)]]  # fmt: skip
ONE = [[(140, 40), (140, 140), (140, 240)]]
SEVEN = [[(70, 55), (140, 52), (205, 50), (160, 140), (120, 240)]]
CROSSED_SEVEN = [*SEVEN, [(105, 150), (210, 146)]]
FOOTED_ONE = [[(95, 95), (145, 40), (143, 235)], [(90, 238), (195, 236)]]
HOOKED_NINE = [[(190, 70), (150, 42), (100, 55), (85, 100), (115, 135), (165, 125), (192, 75),
                (195, 160), (178, 220), (135, 242), (88, 220)]]  # fmt: skip
OPEN_FOUR = [[(90, 45), (70, 150), (165, 148)], [(185, 45), (180, 240)]]
FIVE = [[(100, 60), (90, 135), (140, 120), (185, 150), (185, 205), (135, 240), (80, 220)], [(118, 52), (205, 45)]]
TWO = [[(80, 85), (105, 48), (155, 42), (188, 75), (175, 130), (125, 190), (75, 238), (205, 236)]]
ZERO = [[(140 + 62 * np.sin(t), 140 - 100 * np.cos(t)) for t in np.linspace(0, -6.4, 24)]]
DASH = [[(50, 140), (230, 142)]]
SCRIBBLE = [[(40 + 14 * i, 60 + 160 * (i % 2)) for i in range(15)]]


def placed(strokes, scale=1.0, x=0.0, y=0.0, slant=0.0):
    return [[(scale * (a + slant * (140 - b)) + x, scale * b + y) for a, b in stroke] for stroke in strokes]


def number(*digits):
    return [stroke for index, digit in enumerate(digits) for stroke in placed(digit, 0.4, 66 * index - 15, 80)]


def picture(strokes, ink="black", paper="white", width=10, mode="RGB"):
    image = Image.new(mode, (280, 280), paper)
    for stroke in strokes:
        ImageDraw.Draw(image).line([tuple(point) for point in stroke], ink, width, joint="curve")
    return image


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()
