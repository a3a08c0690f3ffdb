"""How much of each model's time memory alone accounts for."""

from __future__ import annotations

from statistics import mean

from harness import PAPER, Bench, Case, table
from quick import QUICK_MODELS

HEADS = [
    "Model",
    "ms each",
    "Loads alone",
    "Loads end to end",
    "Times Topographica's speed",
    "With loads alone",
    "With loads end to end",
]


def row(bench: Bench, name: str, case: Case, cost: float) -> list[str]:
    """The yardstick is timed before and after."""

    def yardstick() -> list[float]:
        return [bench.yardstick_ms(PAPER)] if bench.yardstick else []

    before = yardstick()
    times = [float(bench.run(case)["ms"]), *bench.floor_ms(case)]
    both = before + yardstick()
    ratios = [f"{cost * mean(both) / ms:.0f}" if both else "no yardstick" for ms in times]
    return [name, *(f"{ms:.3g}" for ms in times), *ratios]


def floor(bench: Bench) -> None:
    rows = [row(bench, name, case, cost) for name, (case, cost) in QUICK_MODELS.items()]
    table("One thread, beside only loading the weights that it needs", HEADS, rows)
