#!/usr/bin/env python3
"""Reproduces the main result of Stevens, Law, Antolik and Bednar 2013, J. Neurosci. 33:15747.

Trains GCAL at the paper's size from several seeds, and GCAL and L across contrasts at a smaller
size. Writes table.csv, summary.md and paper.png into the output folder. Started again, it keeps
the runs that have finished and takes the others up from their checkpoints.
The figure needs h5py and Matplotlib.
"""

from __future__ import annotations

import argparse
import csv
import json
import math
import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import h5py
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

PROTOCOL = "orientation_afferent"
SNAPSHOTS = 10  # maps taken along each run, for its stability
COLOURS = {"L": "#d65e00", "GCAL": "#006bad"}
LABELS = {
    "pinwheel_count": "pinwheels",
    "kmax": "kmax",
    "pinwheel_density": "pinwheel density",
    "map_quality": "map quality",
    "mean_selectivity": "mean selectivity",
    "stability": "stability",
    "seconds": "seconds",
}
Row = dict[str, Any]


@dataclass(frozen=True)
class Run:
    part: str
    model: str
    contrast: float
    seed: int
    density: float
    area: float
    iterations: int

    @property
    def name(self) -> str:
        size = f"d{self.density:g}-a{self.area:g}-n{self.iterations}"
        return f"{self.part}-{self.model}-c{self.contrast:g}-s{self.seed}-{size}"

    def maps(self, folder: Path) -> Path:
        return folder / f"{self.name}.{PROTOCOL}.h5"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, default=Path("paper"), help="output folder (paper)")
    add("--jobs", type=int, default=1, help="runs at a time, each on one thread (1)")
    add("--pinwheel", default=os.environ.get("PINWHEEL", "pinwheel"), help="the command")
    add("--iterations", type=int, default=20000, help="of every run (20000)")
    add("--seeds", type=int, default=5, help="full-size runs; 0 leaves them out (5)")
    add("--density", type=float, default=98, help="of the full-size runs (98)")
    add("--area", type=float, default=1.5, help="of the full-size runs; 1.0 is analysed (1.5)")
    add("--contrasts", type=float, nargs="+", default=[10, 25, 50, 100], help="(10 25 50 100)")
    add("--contrast-seeds", type=int, default=2, help="for each point; 0 leaves them out (2)")
    add("--contrast-density", type=float, default=49, help="of the contrast series (49)")
    add("--keep-states", action="store_true", help="keep each finished run's state file")
    options = parser.parse_args()
    if options.jobs < 1 or options.iterations < SNAPSHOTS or options.area < 1:
        parser.error(f"--jobs and --area are at least 1, and --iterations at least {SNAPSHOTS}")
    if max(options.seeds, options.contrast_seeds) < 1:
        parser.error("there is nothing to run")
    return options


def plan(options: argparse.Namespace) -> list[Run]:
    full = [
        Run("full", "GCAL", 100, seed, options.density, options.area, options.iterations)
        for seed in range(1, options.seeds + 1)
    ]
    return full + [
        Run("contrast", model, contrast, seed, options.contrast_density, 1, options.iterations)
        for model in COLOURS
        for contrast in sorted(set(options.contrasts))
        for seed in range(1, options.contrast_seeds + 1)
    ]


def train(run: Run, options: argparse.Namespace, state: Path) -> None:
    mechanisms = "true" if run.model == "GCAL" else "false"
    parameters = {
        "cortex_density": run.density,
        "area": run.area,
        "contrast": run.contrast,
        "seed": run.seed,
        "gain_control": mechanisms,
        "homeostasis": mechanisms,
    }
    period = run.iterations / SNAPSHOTS
    command = [options.pinwheel, "run", "gcal", "--until", str(run.iterations), "-o", str(state)]
    command += ["--measure", f"{PROTOCOL}@{period}", "--checkpoint-every", str(2 * period)]
    command += ["--resume", "--threads", "1", "--quiet"]
    for name, value in parameters.items():
        command += ["-p", f"{name}={value}"]
    subprocess.run(command, check=True)


def complete(run: Run, options: argparse.Namespace) -> Row:
    """The run's row of the table. Its time is unknown if it was taken up from a checkpoint."""
    record, state = options.out / f"{run.name}.json", options.out / f"{run.name}.h5"
    if not record.exists():
        resumed, began = state.exists(), time.monotonic()
        train(run, options, state)
        seconds = None if resumed else round(time.monotonic() - began, 1)
        command = [options.pinwheel, "analyse", str(run.maps(options.out)), "--area", "1", "--json"]
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        partial = record.with_suffix(".part")
        partial.write_text(json.dumps({**report, "seconds": seconds}))
        partial.replace(record)
        if not options.keep_states:
            state.unlink()
        print(f"finished {run.name}", file=sys.stderr)
    report = json.loads(record.read_text())
    # Each earlier map against the last, which would score 1 against itself.
    report["stability"] = statistics.fmean(step["stability"] for step in report["history"][:-1])
    return {**asdict(run), **{key: report[key] for key in LABELS}}


def spread(rows: list[Row], key: str) -> tuple[float, float]:
    """The mean and the sample standard deviation of the runs that have the figure."""
    values = [row[key] for row in rows if row[key] is not None]
    return (
        statistics.fmean(values) if values else math.nan,
        statistics.stdev(values) if len(values) > 1 else math.nan,
    )


def markdown(heads: list[str], groups: list[tuple[list[str], list[Row]]]) -> str:
    def cell(rows: list[Row], key: str) -> str:
        mean, deviation = spread(rows, key)
        digits = {"pinwheel_count": 1, "seconds": 0, "mean_selectivity": 3}.get(key, 2)
        parts = [f"{value:.{digits}f}" for value in (mean, deviation) if not math.isnan(value)]
        return " ± ".join(parts) or "none"

    lines = [[*heads, *LABELS.values()], ["---"] * (len(heads) + len(LABELS))]
    lines += [[*names, *(cell(rows, key) for key in LABELS)] for names, rows in groups]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def select(rows: list[Row], **wanted: object) -> list[Row]:
    return [row for row in rows if wanted.items() <= row.items()]


def summarise(rows: list[Row]) -> str:
    full, series = select(rows, part="full"), select(rows, part="contrast")
    tables = []
    if full:
        seeds = [([str(row["seed"])], [row]) for row in full]
        tables.append(markdown(["seed"], [*seeds, (["mean ± SD"], full)]))
        distance = abs(spread(full, "pinwheel_density")[0] - math.pi)
        tables.append(f"The mean pinwheel density is {distance:.2f} from π.\n")
    if series:
        points = dict.fromkeys((row["model"], row["contrast"]) for row in series)
        groups = [([m, f"{c:g}"], select(series, model=m, contrast=c)) for m, c in points]
        tables.append(markdown(["model", "contrast"], groups))
    return "\n".join(tables)


def draw_map(axes: Any, run: Run, folder: Path, title: str) -> Any:
    """The last map's central unit square, in the colours of `pinwheel plot`."""
    hues = [
        [abs(math.cos(math.pi * (step / 256 - third / 3))) ** 1.6 for third in range(3)]
        for step in range(256)
    ]
    with h5py.File(run.maps(folder)) as file:
        degrees = file["V1/orientation_preference"][-1] * 180 / math.pi
    edge = run.area / 2
    image = axes.imshow(
        degrees,
        cmap=ListedColormap(hues),
        vmin=0,
        vmax=180,
        extent=(-edge, edge, -edge, edge),
        interpolation="nearest",
    )
    axes.set(xlim=(-0.5, 0.5), ylim=(-0.5, 0.5), xticks=[], yticks=[])
    axes.set_title(title, fontsize=9)
    return image


def draw_seeds(panel: Any, runs: list[Run], rows: list[Row], folder: Path) -> None:
    panel.suptitle(f"GCAL at density {runs[0].density:g}, after {runs[0].iterations:,} iterations")
    row_of_axes = panel.subplots(1, len(runs), squeeze=False)[0]
    for axes, run, row in zip(row_of_axes, runs, rows):
        density = spread([row], "pinwheel_density")[0]
        image = draw_map(
            axes, run, folder, f"seed {run.seed}: \N{GREEK SMALL LETTER RHO} = {density:.2f}"
        )
        pinwheels = json.loads((folder / f"{run.name}.json").read_text())["pinwheels"]
        x, y = ([pinwheel[key] for pinwheel in pinwheels] for key in "xy")
        axes.scatter(x, y, s=7, color="white", edgecolors="black", linewidths=0.4)
    panel.colorbar(
        image, ax=row_of_axes, ticks=range(0, 181, 45), label="orientation (°)", pad=0.02
    )


def draw_contrast_maps(panel: Any, runs: list[Run], folder: Path) -> None:
    panel.suptitle(f"Across contrasts, at density {runs[0].density:g}")
    shown = [run for run in runs if run.seed == 1]
    grid = panel.subplots(len(COLOURS), len(shown) // len(COLOURS), squeeze=False)
    for axes, run in zip(grid.flat, shown):
        draw_map(axes, run, folder, f"{run.model}, contrast {run.contrast:g}%")


def draw_contrast_curves(panel: Any, rows: list[Row]) -> None:
    contrasts = sorted({row["contrast"] for row in rows})
    for axes, key in zip(panel.subplots(1, 3), ["mean_selectivity", "stability", "map_quality"]):
        for model, colour in COLOURS.items():
            points = [select(rows, model=model, contrast=contrast) for contrast in contrasts]
            axes.plot(contrasts, [spread(p, key)[0] for p in points], color=colour, label=model)
            for contrast, point in zip(contrasts, points):
                values = [row[key] for row in point if row[key] is not None]
                axes.scatter([contrast] * len(values), values, s=10, color=colour)
        axes.set(xlabel="contrast (%)", ylabel=LABELS[key])
        axes.set_xlim(left=0)
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
        axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def draw(runs: list[Run], rows: list[Row], folder: Path) -> None:
    full = len(select(rows, part="full"))
    heights = [2.1] * (full > 0) + [4.4, 2.4] * (full < len(rows))
    figure = Figure(figsize=(9, sum(heights)), layout="constrained")
    panels = figure.subfigures(len(heights), 1, squeeze=False, height_ratios=heights)[:, 0]
    if full > 0:
        draw_seeds(panels[0], runs[:full], rows[:full], folder)
    if full < len(rows):
        draw_contrast_maps(panels[-2], runs[full:], folder)
        draw_contrast_curves(panels[-1], rows[full:])
    figure.savefig(folder / "paper.png", dpi=150)


def main() -> None:
    options = parse_options()
    options.out.mkdir(parents=True, exist_ok=True)
    runs = plan(options)
    pool = ThreadPoolExecutor(options.jobs)
    try:
        rows = list(pool.map(lambda run: complete(run, options), runs))
    except (OSError, subprocess.CalledProcessError, KeyboardInterrupt) as error:
        sys.exit(f"paper.py: stopped; start it again to go on. {error}")
    finally:
        pool.shutdown(cancel_futures=True)
    with (options.out / "table.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        table.writerows(rows)
    summary = summarise(rows)
    (options.out / "summary.md").write_text(summary, encoding="utf-8")
    draw(runs, rows, options.out)
    print(summary, end="")


if __name__ == "__main__":
    main()
