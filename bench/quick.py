"""The quick part: one thread on each model, beside Topographica's cost and the dense floor."""

from __future__ import annotations

import re
import resource
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import mean

from harness import PAPER, Bench, Case, Report, markdown, output

LATERALS = "laterals=true"
# What an iteration costs Topographica with its compiled kernels, in iterations of the yardstick at
# the paper's size on the same core.
MODELS = {
    "gcal, the paper's size": (replace(PAPER, iterations=2000), 3.2),
    "gcal_od": (Case("gcal_od", 48, 2000), 0.14),
    "lissom_oo_or, density 96": (Case("lissom_oo_or", 96, 2000), 0.72),
    "cgcal": (Case("cgcal", 47, 2000), 0.58),
    "tcal": (Case("tcal", 47, 2000, period=240), 1.4),
    "scal": (Case("scal", 47, 2000), 0.57),
    "scal, long-range": (Case("scal", 47, 2000, settings=(LATERALS, "latexc_strength=1.5")), 3.8),
    "lespi, long-range": (Case("lespi", 47, 2000, 2, settings=(LATERALS,)), 8.7),
}
# The whole of this one would take most of the five minutes.
SHORTENED = {"lespi, long-range": 200}
QUICK_MODELS = {
    name: (replace(case, iterations=SHORTENED.get(name, case.iterations)), cost)
    for name, (case, cost) in MODELS.items()
}
GENERATED = re.compile(
    r"(?<=<!-- bench/run.py writes from here -->\n).*(?=<!-- to here -->)", re.DOTALL
)


@dataclass(frozen=True)
class Row:
    """Times and weights are those of one iteration."""

    name: str
    iterations: int
    ms: float
    megabytes: float
    dense_ms: float
    topographica_ms: float | None


@dataclass(frozen=True)
class Comparison:
    rows: list[Row]
    machine: str
    yardstick_ms: list[float]
    cache_rate: float  # GB/s
    memory_rate: float


def cpu_ms(job: Callable[[int], object], iterations: int) -> float:
    """The CPU time that a program takes for each iteration after its set-up and its first."""

    def seconds(count: int) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        job(count)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    first = seconds(1)
    return 1e3 * (seconds(iterations) - first) / (iterations - 1)


def dense_ms(bench: Bench, case: Case) -> float:
    """An iteration's responses as matrix-vector products of their size, with no shared kernels, no
    gathering of inputs and no learning: a floor under any dense evaluation. A source that activates
    less often than its destination counts once."""
    plan = bench.check(case)
    units = {sheet["name"]: sheet["rows"] * sheet["cols"] for sheet in plan["sheets"]}
    turns = {name: len(sheet["activates"]) for name, sheet in plan["timetable"]["sheets"].items()}
    product = cache(lambda rows, size: bench.machine("dense", rows, size // rows))
    return 1e3 * sum(
        (turns[p["from"]] if turns[p["from"]] >= turns[p["to"]] else 1)
        * product(units[p["to"]], p["connections"])
        for p in plan["projections"]
        if not p["shared"]
    )


def processor() -> str:
    info = Path("/proc/cpuinfo").read_text()
    found = [
        re.search(f"^{key}\\s*: (.*)", info, re.MULTILINE) for key in ("model name", "cpu family")
    ]
    return ", family ".join(match[1] for match in found if match) or "This processor"


def measure(bench: Bench, models: dict[str, tuple[Case, float]]) -> Comparison:
    """The yardstick is timed between the models, and each takes the mean of its two neighbours."""
    yardstick: list[float] = []
    reports: list[Report] = []

    def time_yardstick() -> None:
        if bench.yardstick:
            yardstick.append(
                cpu_ms(lambda n: output(bench.yardstick, PAPER.density, PAPER.area, n), 11)
            )

    def row(name: str, case: Case, cost: float) -> Row:
        ms = cpu_ms(
            lambda n: reports.append(bench.run(replace(case, iterations=n))), case.iterations
        )
        time_yardstick()
        megabytes = reports[-1]["ranks"][0]["weight_bytes_touched"] / case.iterations / 1e6
        theirs = cost * mean(yardstick[-2:]) if yardstick else None
        return Row(name, case.iterations, ms, megabytes, dense_ms(bench, case), theirs)

    time_yardstick()
    rows = [row(name, case, cost) for name, (case, cost) in models.items()]
    cache_rate, memory_rate = (
        max(bench.machine("stream", size) for _ in range(3)) for size in (8, 256)
    )
    machine = f"{processor()}, with the `{reports[-1]['kernel']}` kernel"
    return Comparison(rows, machine, yardstick, cache_rate, memory_rate)


def describe(comparison: Comparison) -> str:
    body = markdown(
        [
            "Model",
            "Iterations",
            "ms each",
            "Times Topographica's speed",
            "Times the dense floor's",
            "MB of weights each",
        ],
        (
            [
                row.name,
                f"{row.iterations:,}",
                f"{row.ms:.3g}",
                f"{row.topographica_ms / row.ms:.0f}" if row.topographica_ms else "no yardstick",
                f"{row.dense_ms / row.ms:.1f}",
                f"{row.megabytes:,.0f}",
            ]
            for row in comparison.rows
        ),
    )
    caption = (
        f"{comparison.machine}. One thread reads {comparison.cache_rate:.0f} GB/s from its cache "
        f"(8 MB in order) and {comparison.memory_rate:.0f} GB/s from memory (256 MB)."
    )
    if times := comparison.yardstick_ms:
        caption += f" The yardstick took {min(times):.0f} to {max(times):.0f} ms an iteration."
    return f"{body}\n\n{textwrap.fill(caption, 110)}"


def draw(rows: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    panels = {
        "Topographica's": [(row.topographica_ms or 0) / row.ms for row in rows],
        "the dense OpenBLAS floor's": [row.dense_ms / row.ms for row in rows],
    }
    longest = max(row.iterations for row in rows)
    names = [
        row.name + (f" (first {row.iterations})" if row.iterations < longest else "")
        for row in rows
    ]
    figure = Figure(figsize=(9, 1 + 0.33 * len(rows)), layout="constrained")
    all_axes = figure.subplots(1, len(panels), sharey=True)
    for axes, (other, ratios) in zip(all_axes, panels.items()):
        bars = axes.barh(names, ratios, height=0.62, color="#3b6ea5")
        labels = [f"{ratio:.0f}" if ratio >= 10 else f"{ratio:.1f}" for ratio in ratios]
        axes.bar_label(bars, labels, padding=3)
        axes.set_xlabel(f"Times {other} speed")
        axes.margins(x=0.1)
        axes.spines[["top", "right"]].set_visible(False)
    all_axes[0].invert_yaxis()
    figure.suptitle(f"Pinwheel on one thread, over the first {longest:,} iterations", fontsize=11)
    figure.savefig(path, dpi=100)


def update_manual(comparison: Comparison, folder: Path) -> None:
    page = folder / "performance.md"
    text, count = GENERATED.subn(
        lambda _: f"\n{describe(comparison)}\n\n", page.read_text(encoding="utf-8")
    )
    if not count:
        raise SystemExit(f"{page} has lost the comments that mark the place for the table")
    draw(comparison.rows, folder / "images" / "speed.png")
    page.write_text(text, encoding="utf-8")


def compare(bench: Bench, models: dict[str, tuple[Case, float]]) -> Comparison:
    comparison = measure(bench, models)
    print(f"\nOne thread, from the first iteration\n\n{describe(comparison)}", flush=True)
    return comparison


def quick(bench: Bench) -> Comparison:
    return compare(bench, QUICK_MODELS)


def in_full(bench: Bench) -> Comparison:
    return compare(bench, MODELS)
