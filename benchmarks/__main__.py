"""Runs the benchmarks, and gives the results as a table and as JSON."""

import json
import platform
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import click
from threadpoolctl import threadpool_info

import nncore  # noqa: F401 - loads the BLAS that is reported.

SUITES = ("epochs", "scripts", "commands", "page", "classroom", "hall")


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice([*SUITES, "soak"]))
@click.option("--out", type=Path, default="benchmarks/results.json", show_default=True)
def main(suites: tuple[str, ...], out: Path) -> None:
    """Runs SUITES; without any, all but the 25-minute soak. Needs the benchmark extra."""
    rows = []
    for suite in suites or SUITES:
        if len(suites) != 1:  # A process each: suites pin cores and import peers.
            subprocess.run([sys.executable, "-m", "benchmarks", suite, "--out", out], check=True)
            rows += json.loads(out.read_text("utf-8"))["results"]
            continue
        print(f"\n{suite}\n| What | Digit Lab | Peers | Times as fast |\n|---|---|---|---|")
        for row in import_module(f"benchmarks.{suite}").measure():
            peers = ", ".join(f"{name} {value:.3g}" for name, value in row.peers.items())
            ratio = f"{row.ratio:.2f}" if row.peers else ""
            print(f"| {row.what} | {row.ours:.3g} {row.unit} | {peers} | {ratio} |", flush=True)
            rows.append({"suite": suite, **row._asdict(), "ratio": row.ratio})
    machine = {"platform": platform.platform(), "python": platform.python_version()}
    machine["blas"] = str(threadpool_info()[0].get("architecture"))
    out.write_text(json.dumps({"machine": machine, "results": rows}, indent=1), "utf-8")


main()
