#!/usr/bin/env python3
"""Times GCAL on one CPU core, and then twice on devices, all in this process.

The first run on a device also pays for starting its runtime and loading the kernels. Exits with 1
if the runs do not all end with the same digest.
"""

import argparse
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass

import pinwheel


@dataclass
class Timing:
    setup: float  # seconds
    iteration: float  # seconds
    copied: float  # for each iteration, as a share of the weights' bytes
    digest: str


def measure(options: argparse.Namespace, devices: str, kernel: str, threads: int) -> Timing:
    parameters = {"cortex_density": options.density, "area": options.area}
    start = time.perf_counter()
    with pinwheel.Simulation(
        "gcal", parameters, devices=devices, kernel=kernel, threads=threads
    ) as sim:
        setup = time.perf_counter() - start
        before = sim.report()["ranks"][0]
        start = time.perf_counter()
        sim.run(options.iterations)
        seconds = time.perf_counter() - start
        copied = sim.report()["ranks"][0]["device_bytes_copied"] - before["device_bytes_copied"]
        return Timing(
            setup,
            seconds / options.iterations,
            copied / options.iterations / before["weight_bytes"],
            sim.digest(),
        )


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", default="0")
    parser.add_argument("--density", type=float, default=196)
    parser.add_argument("--area", type=float, default=1)
    parser.add_argument("--iterations", type=int, default=300)
    parser.add_argument("--threads", type=int, default=1, help="of the host, beside the devices")
    parser.add_argument("--kernels", nargs="*", default=["auto"], help="for the CPU's runs")
    parser.add_argument(
        "--after",
        metavar="COMMAND",
        type=shlex.split,
        help="to run after each run on devices, such as one that prints their memory in use",
    )
    return parser.parse_args()


def main() -> int:
    options = read_options()
    runs = [(f"one core, {kernel}", "none", kernel, 1) for kernel in options.kernels]
    runs += [
        (f"devices, {which} run", options.devices, "auto", options.threads)
        for which in ("first", "second")
    ]
    print(f"{'':22}{'set-up s':>9}{'ms/iteration':>14}{'speed':>8}{'copied':>9}  digest")
    timings: list[Timing] = []
    for label, devices, kernel, threads in runs:
        timing = measure(options, devices, kernel, threads)
        timings.append(timing)
        baseline = min(each.iteration for each in timings[: max(len(options.kernels), 1)])
        print(
            f"{label:22}{timing.setup:9.2f}{1000 * timing.iteration:14.2f}"
            f"{baseline / timing.iteration:8.1f}{timing.copied:9.2%}  {timing.digest}",
            flush=True,
        )
        if options.after and devices != "none":
            subprocess.run(options.after, check=True)
    return int(len({timing.digest for timing in timings}) > 1)


if __name__ == "__main__":
    sys.exit(main())
