"""Commands and readers, on small and large inputs, from process start."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import savemat

import nncore
from benchmarks.results import Row, seconds
from benchmarks.scripts import output_of
from nncore.data.bundled import mnist

SEVEN = [
    [(70 + 4 * n, 55) for n in range(35)] + [(206 - 2 * n, 55 + 5 * n) for n in range(38)],
    [(110, 150), (210, 146)],
]


def _write_inputs(folder: Path) -> None:
    pictures, labels, _ = mnist()
    rows = np.column_stack([labels, pictures.reshape(-1, 784)])
    for count in (100, 6000, 60_000):
        (folder / f"{count}.csv").write_text(
            "\n".join(",".join(map(str, row)) for row in rows[:count].tolist()), "utf-8"
        )
    savemat(folder / "60000.mat", {"X": rows[:60_000, 1:], "y": labels[:60_000]})
    np.savez_compressed(folder / "60000.npz", X=pictures[:60_000], y=labels[:60_000])
    np.savetxt(folder / "table-500000.csv", np.random.default_rng(0).random((500_000, 8)), "%.5f", ",")
    for count in (1, 10_000):
        (folder / f"{count}.jsonl").write_text((json.dumps({"label": "7", "strokes": SEVEN}) + "\n") * count, "utf-8")
    rng = np.random.default_rng(0)
    for count in (30, 6000):
        drawings = (
            {"label": "/|"[row % 2], "writer": row // 30, "strokes": [(rng.normal(0, 9, (60, 2)).cumsum(0)).tolist()]}
            for row in range(count)
        )
        (folder / f"{count}-symbols.jsonl").write_text("\n".join(map(json.dumps, drawings)), "utf-8")
    paper = np.asarray(Image.fromarray(220 - pictures[0] // 2).resize((8000, 6000)).convert("RGB"))
    grain = np.random.default_rng(0).integers(12, size=paper.shape, dtype=np.uint8)
    Image.fromarray(paper + grain).save(folder / "48-megapixels.jpg", quality=92)
    for row in range(2000):
        (folder / f"2000-pictures/{labels[row]}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(pictures[row]).save(folder / f"2000-pictures/{labels[row]}/{row}.png")


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write_inputs(folder)
        for line in (
            "--help",
            "predict @1.jsonl",
            "predict @10000.jsonl",
            "predict @48-megapixels.jpg",
            "evaluate @60000.npz",
            *(
                f"data @{file}"
                for file in ("100.csv", "6000.csv", "60000.csv", "60000.mat", "table-500000.csv", "2000-pictures")
            ),
            "gradcheck",
            "gradcheck --model wide",
            "train",
            "train --data spiral",
            "train --data @30-symbols.jsonl",
            "train --data @6000-symbols.jsonl",
        ):
            arguments = [word.replace("@", f"{folder}/") for word in line.split()]
            yield Row(
                f"digitlab {line.replace('@', '')}", seconds(partial(output_of, "-m", "nncore", *arguments), 2), "s"
            )
        yield Row("digitlab reproduce", seconds(partial(output_of, "-m", "nncore", "reproduce"), 1), "s")
    for network in ("classic", "wide"):
        teach = partial(nncore.teach, nncore.load_model(network), [nncore.Taught([np.array(s) for s in SEVEN], "4")])
        yield Row(f"Teaching {network} one drawing", seconds(teach), "s")
