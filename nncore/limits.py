"""Every limit, stated once. Each is set above real use; past it, the work is refused before it starts."""

from typing import NamedTuple

from nncore.errors import InputError


class Limit(NamedTuple):
    """The most that is taken of something. docs/files.md lists them all."""

    most: int
    what: str

    def check(self, amount: float) -> None:
        if amount > self.most:
            raise InputError(f"Too many {self.what}: {amount:,.0f}, and the limit is {self.most:,}.")


MEGABYTE = 1_000_000
DAY = 86_400

FILE = Limit(300, "megabytes in a file")
UNPACKED = Limit(600, "megabytes after unpacking")
PIXELS = Limit(120_000_000, "pixels in a picture")
ROWS = Limit(1_000_000, "rows")
COLUMNS = Limit(50_000, "columns")
CELLS = Limit(150_000_000, "numbers in a data set")
WORKBOOK = Limit(10_000_000, "cells in an Excel sheet (CSV takes more)")
CLASSES = Limit(200, "classes")
STROKES = Limit(200, "strokes in a drawing")
POINTS = Limit(50_000, "points in a drawing")
LAYERS = Limit(8, "hidden layers")
UNITS = Limit(4096, "neurons in a layer")
WEIGHTS = Limit(2_000_000, "weights")
BFGS_WEIGHTS = Limit(2000, "weights for BFGS (L-BFGS takes more)")
LBFGS_WEIGHTS = Limit(400_000, "weights for L-BFGS")
EPOCHS = Limit(100_000, "epochs")
SWEEP = Limit(500, "runs in a sweep")
ADDED_POINTS = Limit(200, "points added by hand")

GRADIENT_TEXT = Limit(100_000, "characters in a pasted gradient")

# The ranges of settings and of data, as docs/api.md and docs/files.md give them.
SMALLEST_RATE, LARGEST_RATE = 1e-8, 1000
LARGEST_SEED = 2**32 - 1
LONGEST_NAME = 1000  # Of data.
MOST_CATEGORIES = 50  # A column with more different words is free text.
LARGEST_LAMBDA = 100_000
LARGEST_BEND = 2
LARGEST_DROPOUT = 0.9
FARTHEST = 1e12  # Spreads from the average, for an input that is typed.
LARGEST_NUMBER = 1e300  # In a table. Past it, even the difference of two numbers can overflow.

# These hold on the page only, where visitors share one machine.
VISITORS = Limit(60, "visitors at once")
RUNS = Limit(200, "runs in a workspace")
WORKSPACE = Limit(2000, "megabytes in a workspace")
GUESTS = Limit(20_000, "megabytes in all the guests' workspaces together")
KEPT_DAYS = 30  # A guest's work after their last visit, and anyone's deleted items.
READING_SECONDS = 180  # For one uploaded file.
SWEEPS = Limit(20, "sweeps in a workspace")
TAUGHT = Limit(200, "taught drawings")
PEOPLE = Limit(500, "people in a class")
SENT = Limit(500, "drawings from one person")
SENT_POINTS = Limit(5000, "points in a drawing for the class")
NICKNAME = Limit(24, "letters in a nickname")
SYMBOL_NAME = Limit(40, "letters in the name of a symbol")
SYMBOL_DRAWINGS = Limit(1000, "drawings of your own symbols")
SYMBOL_POINTS = Limit(5000, "points in a drawing of a symbol")
SWEEP_WORK = Limit(300, "billions of weights × examples × epochs in one run of a sweep")
CHECK_WORK = Limit(60, "billions of operations in a gradient check on the page")
