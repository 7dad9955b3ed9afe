"""Symbols that the transform for digits cannot tell apart, or takes for several characters."""

import json

import numpy as np


def _arc(x, y, radius, start=0, end=360):
    angles = np.radians(np.linspace(start, end, 16))
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)]).tolist()


SHAPES = {
    "/": [[(185, 50), (95, 230)]],
    "\\": [[(95, 50), (185, 230)]],
    "|": [[(140, 50), (140, 230)]],
    "-": [[(60, 140), (220, 140)]],
    "=": [[(60, 105), (220, 105)], [(60, 175), (220, 175)]],
    "÷": [[(60, 140), (220, 140)], [(140, 80), (141, 82)], [(140, 200), (141, 202)]],
    "smile": [[(100, 80), (101, 83)], [(180, 80), (181, 83)], _arc(140, 120, 80, 30, 150)],
    "cup": [_arc(140, 120, 80, 30, 150)],
    "face": [_arc(140, 140, 95), [(108, 110), (109, 112)], [(172, 110), (173, 112)], _arc(140, 140, 50, 30, 150)],
    "ring": [_arc(140, 140, 95)],
}


def drawn(name, seed):
    """Never quite the same twice."""
    rng = np.random.default_rng([seed, list(SHAPES).index(name)])
    change = rng.uniform(0.7, 1) * (np.eye(2) + rng.normal(0, 0.05, (2, 2)))
    return [(np.array(stroke) - 140) @ change + 140 + rng.normal(0, 1.5, (len(stroke), 2)) for stroke in SHAPES[name]]


def write_symbols(path, each, names=SHAPES):
    lines = [{"label": name, "strokes": [s.tolist() for s in drawn(name, n)]} for name in names for n in range(each)]
    path.write_text("\n".join(map(json.dumps, lines)))
    return path
