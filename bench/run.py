#!/usr/bin/env python3
"""Runs the benchmarks and prints their tables. Use an idle machine.

What is compared is run in turns, and each ratio is taken within a round.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import experiments
import floor
import formulas
import quick
import scale
import sharing
import size
import speed
import storage
import viewer
from harness import SOURCE, Bench

PARTS: dict[str, Callable[[Bench], object]] = {
    "quick": quick.quick,
    "models": quick.in_full,
    "bandwidth": speed.bandwidth,
    **{name: partial(speed.speed, case=case) for name, case in speed.CASES.items()},
    "cores": speed.cores,
    "floor": floor.floor,
    "all-active": speed.all_active,
    "old-age": speed.old_age,
    "overheads": size.overheads,
    "growth": size.growth,
    "growth-late": partial(size.growth, start=5000, iterations=50),
    "growth-training": size.growth_in_training,
    "ranks": size.ranks,
    "halos": size.halos,
    "prediction": size.prediction,
    "sparse": storage.sparse,
    "half": storage.half,
    "half-late": partial(storage.half, start=5000, iterations=200),
    "formulas": formulas.built_in,
    "formulas-not-affine": formulas.not_affine,
    "size-tuning": experiments.size_tuning,
    "trials": scale.trials,
    "measuring-memory": scale.measuring_memory,
    "checkpoints": scale.checkpoints,
    "side-by-side": sharing.side_by_side,
    "sweep": sharing.sweep,
    "view": viewer.view,
    "whole-run": speed.whole_run,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (all)")
    add("--build", type=Path, default=SOURCE / "build", help="the build folder (build)")
    add("--work", type=Path, help="where trained states are kept (BUILD/bench/work)")
    add("--rounds", type=int, default=3, help="of each comparison (3)")
    yardstick = SOURCE.parent / "shared" / "yardstick" / "gcal_dense.c"
    add("--yardstick", type=Path, default=yardstick, help="its source, if it is to be had")
    add(
        "--manual",
        action="store_true",
        help="put the table and chart of `quick` or `models` in doc/; needs matplotlib",
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    if options.manual and options.parts not in (["quick"], ["models"]):
        parser.error("--manual goes with one part, which is `quick` or `models`")
    if options.manual and not find_spec("matplotlib"):
        parser.error("--manual needs matplotlib, which this Python lacks")
    if options.manual and not options.yardstick.exists():
        parser.error(f"--manual needs the yardstick, which is not at {options.yardstick}")
    build = options.build.resolve()
    bench = Bench(
        build, options.work or build / "bench" / "work", options.yardstick, options.rounds
    )
    for part in options.parts or PARTS:
        result = PARTS[part](bench)
        if options.manual and isinstance(result, quick.Comparison):
            quick.update_manual(result, SOURCE / "doc")


if __name__ == "__main__":
    main()
