"""Every limit, stated once. Each is set above real use; past it, the work is refused before it starts."""

from typing import NamedTuple

from nncore.errors import InputError


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, amount: float) -> None:
        if amount > self.most:
            raise InputError(f"Too many {self.what}: {amount:,.0f}, and the limit is {self.most:,}.")


MEGABYTE = 1_000_000

FILE = Limit(300, "megabytes in a file")
UNPACKED = Limit(600, "megabytes after unpacking")
PIXELS = Limit(120_000_000, "pixels in a picture")
ROWS = Limit(1_000_000, "rows")
COLUMNS = Limit(50_000, "columns")
CELLS = Limit(150_000_000, "numbers in a data set")
CLASSES = Limit(200, "classes")
STROKES = Limit(200, "strokes in a drawing")
POINTS = Limit(50_000, "points in a drawing")
LAYERS = Limit(8, "hidden layers")
UNITS = Limit(4096, "units in a layer")
WEIGHTS = Limit(2_000_000, "weights")
BFGS_WEIGHTS = Limit(2000, "weights for BFGS (L-BFGS takes more)")
LBFGS_WEIGHTS = Limit(400_000, "weights for L-BFGS")
EPOCHS = Limit(100_000, "epochs")
SWEEP = Limit(500, "runs in a sweep")

# These hold on the page only, where visitors share one machine.
VISITORS = Limit(60, "visitors at once")
RUNS = Limit(200, "runs in a workspace")
WORKSPACE = Limit(280, "megabytes of data and networks in a workspace")
SWEEPS = Limit(20, "sweeps in a workspace")
TAUGHT = Limit(200, "taught drawings")
SWEEP_WORK = Limit(300, "billions of weights × examples × epochs in one run of a sweep")
CHECK_WORK = Limit(60, "billions of operations in a gradient check on the page")
