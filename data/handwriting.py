"""Makes up handwriting: distorted skeletons, the pen digits as curves, and things that are not digits."""

import re
import tomllib
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline

from nncore.engine.arrays import Array

Strokes = list[Array]
Rng = np.random.Generator

SKELETONS = tomllib.loads(Path(__file__).with_name("skeletons.toml").read_text("utf-8"))
SCRIBBLE_LENGTH = 3.2  # In sizes of the drawing. A shorter line is too often a fair 2, 6 or 8.


def curve(points: Array) -> Array:
    """A smooth line through the points."""
    along = np.concatenate([[0], (np.hypot(*np.diff(points, axis=0).T) ** 0.5 + 1e-3).cumsum()])
    return CubicSpline(along, points, bc_type="natural")(np.linspace(0, along[-1], 6 * len(points)))


def from_skeleton(skeleton: str, rng: Rng) -> Strokes:
    strokes, shake = [], rng.uniform(1, 4.5)
    for text in skeleton.split("/"):
        pieces, last = [], np.empty((0, 2))
        for piece in text.split("|"):
            points = np.array(re.findall(r"(-?\d+),(-?\d+)", piece), float)
            points = np.concatenate([last, points + rng.normal(0, shake, points.shape)])
            pieces.append(curve(points))
            last = points[-1:]
        stroke = np.concatenate(pieces)
        if rng.random() < 0.3:  # A fast pen rounds its corners.
            stroke[1:-1] = (stroke[:-2] + stroke[1:-1] + stroke[2:]) / 3
        strokes.append(_with_loose_ends(stroke, rng) + rng.normal(0, 2.5, 2))
    return strokes


def from_pen_digit(points: Array, digit: int, rng: Rng) -> Strokes:
    """The set stretches each digit to a square and joins its strokes; this guesses both back."""
    points = points * (rng.uniform(0.15, 0.7) if digit == 1 else rng.uniform(0.45, 0.9), -1)
    steps = np.diff(points, axis=0)
    if digit == 4 and points[-1, 1] > -10 and rng.random() < 0.75:
        return _two_stroke_four(points, rng)
    lift = None
    if digit == 5 and points[-1, 1] < -70:  # The roof comes last.
        lift = 4 + int(steps[4:, 1].argmin())
    elif digit == 7 and points[-1, 1] < -25:  # The bar comes last.
        lift = int(points[:6, 1].argmax())
    if lift is not None and 0 < lift < 6 and rng.random() < 0.95:
        return [_cornered(points[: lift + 1]), _cornered(points[lift + 1 :])]
    return [_cornered(points) if digit in (1, 4, 7) or rng.random() < 0.3 else curve(points)]


def _two_stroke_four(points: Array, rng: Rng) -> Strokes:
    """The bar ends furthest to the right. From there the pen goes through the air to the top of the stem."""
    end = 3 + int(points[3:6, 0].argmax())
    across, down = points[end] - points[end - 1]
    if -down > 1.5 * abs(across):  # That point is already the top of the stem.
        end -= 1
    after = points[end + 1 : -1]
    stem = points[end + 1 + int(after[:, 1].argmin()) :]
    upwards = (stem[0] - stem[-1]) / np.hypot(*(stem[0] - stem[-1]))
    missing = max(stem[0, 1] - points[end, 1], 0) + rng.uniform(3, 25)
    top = stem[0] + upwards * min(missing, 100 + stem[0, 1] + 1)
    return [_cornered(points[: end + 1]), curve(np.vstack([top, stem]))]


def _cornered(points: Array) -> Array:
    """A curve that stays sharp where the pen turns by more than a right angle."""
    steps = np.diff(points, axis=0)
    ends = [0, *(1 + np.flatnonzero((steps[1:] * steps[:-1]).sum(axis=1) < 0)), len(steps)]
    return np.concatenate([curve(points[start : end + 1]) for start, end in pairwise(ends)])


def scribble(rng: Rng) -> Strokes:
    kind = rng.integers(4)
    if kind == 0:  # A tangle.
        return [curve(rng.uniform(0, 100, (rng.integers(8, 26), 2)))]
    if kind == 1:  # Crossing lines.
        return [rng.uniform(0, 100, (rng.integers(2, 4), 2)) for _ in range(rng.integers(4, 8))]
    if kind == 2:  # A zigzag, up to a filled patch.
        turns = rng.integers(6, 36)
        points = np.column_stack([np.linspace(0, 100, turns), np.arange(turns) % 2 * rng.uniform(30, 130)])
        return [(points + rng.normal(0, 3, points.shape))[:, :: rng.choice([1, 1, -1])]]
    angle = np.linspace(0, rng.uniform(2.5, 6) * 2 * np.pi, 150)  # A spiral, or a row of loops.
    radius = np.linspace(rng.uniform(0, 30), 40, 150)
    return [np.column_stack([radius * np.cos(angle) + angle * rng.uniform(0, 5), radius * np.sin(angle)])]


def smooth_scribble(rng: Rng) -> Strokes:
    """A line that swings about without corners. Most are upright like digits, as those are the hard ones to refuse."""
    while True:
        line = _wandering_line(rng) * (rng.uniform(0.35, 1.1), 1)
        if np.hypot(*np.diff(line, axis=0).T).sum() > SCRIBBLE_LENGTH * np.ptp(line, axis=0).max():
            return [line]


def _wandering_line(rng: Rng) -> Array:
    kind = rng.integers(3)
    if kind == 0:  # Through random points.
        return curve(rng.uniform(0, 100, (rng.integers(6, 12), 2)))
    if kind == 1:  # Round and round a centre, now near it and now far.
        count = rng.integers(6, 14)
        angle, radius = rng.normal(rng.choice([-1.5, 1.5]), 0.9, count).cumsum(), rng.uniform(10, 50, count)
        return curve(np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]))
    turns = rng.normal(rng.normal(0, 0.08), 0.2, rng.integers(5, 14))  # At one speed, steering at random.
    heading = rng.uniform(0, 2 * np.pi) + CubicSpline(np.linspace(0, 100, len(turns)), turns)(np.arange(100)).cumsum()
    return np.column_stack([np.cos(heading), np.sin(heading)]).cumsum(axis=0)


def touching(left: Strokes, right: Strokes, rng: Rng) -> Strokes:
    """Two characters of about unit height, the second slid in from the right until they meet or overlap a little."""
    right = [stroke * rng.uniform(0.85, 1.15) + (0, rng.normal(0, 0.06)) for stroke in right]
    across, down = (np.concatenate(left)[:, None] - np.concatenate(right)).T
    level = np.abs(down) <= np.abs(down).min() + 0.06
    shift = across[level].max() + rng.uniform(-0.1, 0.08)
    return [*left, *(stroke + np.array([shift, 0]) for stroke in right)]


def with_a_mouse(strokes: Strokes, rng: Rng) -> Strokes:
    """A mouse is steered from the wrist: the line tilts, drifts off course, and goes in straight, often level runs."""
    points = np.concatenate(strokes)
    size, turn = np.ptp(points, axis=0).max(), rng.normal(0, 0.18)
    turned = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    stride, drift, stiffness = rng.integers(1, 5), rng.uniform(0, 0.05) * size, rng.uniform(0, 0.6)
    result = []
    for stroke in strokes:
        corners = np.concatenate([stroke[:-1:stride], stroke[-1:]]) @ turned
        steps = np.diff(corners, axis=0)
        steps[np.arange(len(steps)), np.abs(steps).argmin(axis=1)] *= 1 - stiffness
        steps += rng.normal(0, drift / np.sqrt(len(steps)), steps.shape)
        line = np.vstack([(0, 0), steps.cumsum(axis=0)])
        result.append(line - line.mean(axis=0) + corners.mean(axis=0))
    return result


def reproportioned(strokes: Strokes, rng: Rng) -> Strokes:
    """The top grows at the cost of the bottom, or the other way round, so that loops come in all sizes."""
    points = np.concatenate(strokes)
    centre, size = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0).max()
    widen, lower, stretch = rng.normal(0, (0.4, 0.25, 0.15))
    units = [((stroke - centre) / size).T for stroke in strokes]
    return [np.column_stack([x * np.exp(widen * y + stretch), y + lower * y**2]) for x, y in units]


def blot(rng: Rng) -> Array:
    """A filled shape, from a disc to a square, as a glyph."""
    y, x = np.abs(np.mgrid[-24:25, -24:25]) / rng.uniform(13, 22, (2, 1, 1))
    power = rng.choice([2, 3, 30])
    return (x**power + y**power < 1).astype(np.uint8) * 255


def distorted(strokes: Strokes, rng: Rng, amount: float = 1.0) -> Strokes:
    """Another hand: bent, stretched, slanted and turned."""
    points = np.concatenate(strokes)
    centre, size = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0).max()
    waves, phases = rng.normal(0, 3, (2, 4)), rng.uniform(0, 2 * np.pi, 4)
    heights = rng.normal(0, 0.035 * amount, (4, 2))
    turn, slant, stretch = rng.normal((0, -0.08, 0.05), np.array([0.09, 0.17, 0.2]) * amount)
    linear = np.array([[np.exp(stretch), 0], [slant, 1]]) @ [
        [np.cos(turn), np.sin(turn)],
        [-np.sin(turn), np.cos(turn)],
    ]
    units = [(stroke - centre) / size for stroke in strokes]
    return [(unit + np.sin(unit @ waves + phases) @ heights) @ linear for unit in units]


def _with_loose_ends(stroke: Array, rng: Rng) -> Array:
    """Pens stop short, overshoot, and leave small hooks where they land and lift."""
    for _ in range(2):
        chance = rng.random()
        if chance < 0.2 and len(stroke) > 20:
            stroke = stroke[: -rng.integers(1, 4)]
        elif chance < 0.35:
            stroke = np.concatenate([stroke, [stroke[-1] + (stroke[-1] - stroke[-2]) * rng.uniform(0, 2.5)]])
        elif chance < 0.47:
            stroke = np.concatenate([stroke, [stroke[-1] + rng.normal(0, 6, 2)]])
        stroke = stroke[::-1]
    return stroke
