"""Speed by kernel, threads and ranks, beside the yardstick, OpenBLAS and the memory's limits."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median

from harness import PAPER, Bench, Case, Report, interleave, quartiles, ratio, table, worst
from quick import dense_ms

CASES = {
    "gcal49": Case("gcal", 49, 300, 1.0),
    "gcal49-late": Case("gcal", 49, 1000, 1.0, start=5000),
    "gcal98": PAPER,
    "gcal98-late": replace(PAPER, start=5000, iterations=200),
    "gcal196": Case("gcal", 196, 20, 1.5),
    "gcal196-late": Case("gcal", 196, 20, 1.5, start=5000),
    "lissom": Case("lissom_oo_or", 96, 100),
    "som": Case("som_retinotopy", 40, 1000, settings=("retina_density=24",)),
}
FAR_NS = 130  # a cache line passes sooner than this between cores that share a cache


def speed(bench: Bench, case: Case) -> None:
    fastest, *others = bench.kernels()
    jobs: dict[str, Callable[[], Report]] = {fastest: partial(bench.run, case)}
    if case.model == "gcal":
        if bench.yardstick:
            jobs["yardstick"] = lambda: {"ms": bench.yardstick_ms(case)}
        jobs["dense OpenBLAS"] = lambda: {"ms": dense_ms(bench, case)}
    for count in (2**k for k in range(1, bench.cores.bit_length())):
        jobs[f"{count} threads"] = partial(bench.run, case, threads=count)
        jobs[f"{count} ranks"] = partial(bench.run, case, ranks=count)
    # Where fused multiply-add is no base instruction, as on x86, `reference` calls the C library.
    brief = replace(case, iterations=max(1, case.iterations // 50))
    for kernel in others:
        jobs[kernel] = partial(
            bench.run, brief if kernel == "reference" else case, "--kernel", kernel
        )
    results = interleave(bench.rounds, jobs)
    times = {name: [run["ms"] for run in runs] for name, runs in results.items()}

    def row(name: str) -> list[str]:
        reports = [run for run in results[name] if "ranks" in run]
        rates = [
            sum(rank["weight_bytes_touched"] for rank in run["ranks"]) / run["simulation_seconds"]
            for run in reports
        ]
        return [
            name + (f" (first {brief.iterations})" if name == "reference" and others else ""),
            f"{median(times[name]):.4g}",
            ratio(times[name], times[fastest]),
            ratio(times[fastest], times[name]),
            f"{median(rates) / 1e9:.1f}" if rates else "",
        ]

    heads = ["", "ms an iteration", f"time over {fastest}", "speed over it", "weights, GB/s"]
    table(case, heads, map(row, jobs))
    touched = worst(results[fastest][0], "weight_bytes_touched") / case.iterations / 1e6
    print(f"\nAn iteration goes through {touched:.1f} MB of weights.")


def bandwidth(bench: Bench) -> None:
    sizes = [1, 8, 16, 128]
    jobs = {
        f"{way} {size}": partial(bench.machine, way, size)
        for way in ("stream", "scatter")
        for size in sizes
    }
    rates = {name: f"{median(each):.1f}" for name, each in interleave(bench.rounds, jobs).items()}
    rows = [[way, *(rates[f"{way} {size}"] for size in sizes)] for way in ("stream", "scatter")]
    table("One thread's reading, GB/s", ["", *(f"{size} MB" for size in sizes)], rows)


def cores(bench: Bench) -> None:
    """What a second core gains us, beside what it gains two separate copies, by how close it is."""
    if bench.cores < 2:
        return
    for case in (PAPER, replace(PAPER, start=5000)):
        ways = {"2 threads": 1, "2 ranks": 2}
        jobs = {way: partial(bench.lockstep, case, ranks) for way, ranks in ways.items()}
        rows = []
        for way, runs in interleave(bench.rounds, jobs).items():
            turns = [turn for run in runs for turn in run]
            groups = {
                "near": [turn for turn in turns if max(turn.crossings) < FAR_NS],
                "far": [turn for turn in turns if min(turn.crossings) >= FAR_NS],
                "any": turns,
            }
            rows += [
                [
                    way,
                    name,
                    len(some),
                    f"{median(turn.crossings[0] for turn in some):.0f}",
                    quartiles([turn.alone / turn.together for turn in some]),
                    quartiles([2 * turn.alone / turn.copies for turn in some]),
                ]
                for name, some in groups.items()
                if len(some) > 1
            ]
        heads = ["", "cores", "turns", "ns between them", "speed over one", "two copies' speed"]
        table(case, heads, rows)


def beside(bench: Bench, case: Case, other: str, other_ms: Callable[[Case], float] | None) -> None:
    """One thread of ours, in turns with something else if that is to be had."""
    jobs = {"ours": lambda: float(bench.run(case)["ms"])}
    if other_ms:
        jobs[other] = partial(other_ms, case)
    times = interleave(bench.rounds, jobs)
    rows = [[name, f"{median(ms):.4g}", ratio(ms, times["ours"])] for name, ms in times.items()]
    table(case, ["", "ms an iteration", "time over ours"], rows)


def whole_run(bench: Bench, pieces: int = 10, iterations: int = 20000) -> None:
    """The paper's run on one thread, with the yardstick timed between its pieces."""
    jobs = {"ours": bench.in_pieces(replace(PAPER, iterations=iterations), pieces)}
    if bench.yardstick:
        jobs["yardstick"] = lambda: bench.yardstick_ms(PAPER)
    times = interleave(pieces, jobs)
    rows = [
        [name, f"{sum(each) / pieces:.4g}", f"{sum(each) / sum(times['ours']):.2f}"]
        for name, each in times.items()
    ]
    table(replace(PAPER, iterations=iterations), ["", "ms an iteration", "time over ours"], rows)
    print("\nBy piece:", *(f"{ms:.1f}" for ms in times["ours"]))


def all_active(bench: Bench) -> None:
    """A threshold far under zero keeps every unit of V1 on."""
    settings = ("t_init=-1", "homeostasis=false", "exc_strength=1.2", "inh_strength=0.6")
    case = replace(PAPER, iterations=10, settings=settings)
    beside(bench, case, "yardstick", bench.yardstick_ms if bench.yardstick else None)


def old_age(bench: Bench) -> None:
    """Denormals would show as more time for each weight read."""
    cases = [Case("gcal", 49, 1000, 1.0, start=start) for start in (5000, 100000)]
    runs = interleave(bench.rounds, {str(case.start): partial(bench.run, case) for case in cases})
    rows = [
        [
            start,
            f"{median(run['ms'] for run in each):.4g}",
            ratio([run["ms"] for run in each], [run["ms"] for run in runs["5000"]]),
            f"{worst(each[0], 'weight_bytes_touched') / 1e9:.1f}",
        ]
        for start, each in runs.items()
    ]
    table(
        cases[0], ["from iteration", "ms an iteration", "over the first", "MB an iteration"], rows
    )
