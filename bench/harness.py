"""Running and timing the built command, the yardstick and the machine's probes."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

SOURCE = Path(__file__).resolve().parents[1]
ENVIRONMENT = {
    **os.environ,
    "PINWHEEL_PATH": str(SOURCE / "models"),
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}
Report = dict[str, Any]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Case:
    """That many iterations of a model, after it has been trained to `start`."""

    model: str
    density: int
    iterations: int
    area: float | None = None
    start: int = 0
    settings: tuple[str, ...] = ()
    period: int = 1  # the model's time for an iteration

    @property
    def parameters(self) -> list[str]:
        area = [f"area={self.area}"] if self.area else []
        return [f"cortex_density={self.density}", *area, *self.settings]

    @property
    def words(self) -> list[str]:
        return [self.model, *(word for setting in self.parameters for word in ("-p", setting))]

    def __str__(self) -> str:
        span = f"iterations {self.start} to {self.start + self.iterations}"
        return f"{' '.join(self.words)}, {span}"


@dataclass(frozen=True)
class Turn:
    """The ms an iteration on one core, on two, and of two copies at once; and the ns that a cache
    line took between the cores, before and after."""

    alone: float
    together: float
    copies: float
    crossings: tuple[float, float]


PAPER = Case("gcal", 98, 300, 1.5)


def output(*words: object) -> str:
    argv = [str(word) for word in words]
    return subprocess.run(
        argv, env=ENVIRONMENT, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def interleave(rounds: int, jobs: Mapping[str, Callable[[], Result]]) -> dict[str, list[Result]]:
    """Every job once in each round, so that a busy spell on the machine slows them alike."""
    results: dict[str, list[Result]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            results[name].append(job())
    return results


def ratio(slow: Iterable[float], fast: Iterable[float]) -> str:
    """The median of the rounds' ratios, and their range."""
    each = [a / b for a, b in zip(slow, fast)]
    spread = f" ({min(each):.2f} to {max(each):.2f})" if len(each) > 1 else ""
    return f"{statistics.median(each):.2f}{spread}"


def quartiles(values: list[float]) -> str:
    low, middle, high = statistics.quantiles(values)
    return f"{middle:.2f} ({low:.2f} to {high:.2f})"


def markdown(heads: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def table(title: object, heads: list[str], rows: Iterable[Iterable[object]]) -> None:
    print(f"\n{title}\n\n{markdown(heads, rows)}", flush=True)


def worst(report: Report, key: str) -> float:
    return float(max(rank[key] for rank in report["ranks"]))


class Bench:
    def __init__(self, build: Path, work: Path, yardstick: Path, rounds: int) -> None:
        self.command, self.probe = build / "pinwheel", build / "bench" / "machine"
        self.launcher = build / "tests" / "mpiexec"
        self.work, self.rounds = work, rounds
        self.cores = len(os.sched_getaffinity(0))
        work.mkdir(parents=True, exist_ok=True)
        self.yardstick = work / "yardstick" if yardstick.exists() else None
        if self.yardstick:
            flags = ["-O3", "-march=native", "-ffast-math", "-fopenmp"]
            output("cc", *flags, yardstick, "-o", self.yardstick, "-lm")
        else:
            print(f"There is no yardstick at {yardstick}.")

    def kernels(self) -> list[str]:
        def runs(kernel: str) -> bool:
            argv = [str(self.command), "run", "tiny", "--until", "0", "--kernel", kernel]
            return subprocess.run(argv, env=ENVIRONMENT, capture_output=True).returncode == 0

        return [kernel for kernel in ("avx512", "avx2", "neon", "reference") if runs(kernel)]

    def check(self, case: Case, ranks: int = 1, placement: str = "split") -> Report:
        report: Report = json.loads(
            output(
                self.command,
                "check",
                *case.words,
                "--ranks",
                ranks,
                "--placement",
                placement,
                "--json",
            )
        )
        return report

    def state(self, case: Case) -> Path:
        """The file that a case starts from, which is kept for the next benchmark."""
        path = self.work / ("_".join(case.words).replace("-p_", "") + f"_{case.start}.h5")
        if not path.exists():
            self.run(replace(case, start=0, iterations=case.start), "-o", path, threads=self.cores)
        return path

    def run(self, case: Case, *options: object, threads: int = 1, ranks: int = 1) -> Report:
        """The run's report, with `ms` for the time of an iteration."""
        source: list[object] = [self.state(case)] if case.start else [*case.words]
        # The tests' launcher yields the core while it waits, which only suits too many ranks.
        launcher: list[object] = ["mpirun" if ranks <= self.cores else self.launcher, "-n", ranks]
        path = self.work / "report.json"
        words: list[object] = [
            self.command,
            "run",
            *source,
            "--for",
            case.iterations * case.period,
            "--threads",
            threads,
        ]
        output(
            *(launcher if ranks > 1 else []),
            *words,
            "--report",
            path,
            "--quiet",
            "--force",
            *options,
        )
        report: Report = json.loads(path.read_text())
        return {**report, "ms": 1e3 * report["simulation_seconds"] / case.iterations}

    def in_pieces(self, case: Case, pieces: int) -> Callable[[], float]:
        """A job that runs the next piece of a case, and gives its ms an iteration."""
        path = self.work / f"pieces_{case.density}_{case.area}.h5"
        path.unlink(missing_ok=True)
        piece = replace(case, iterations=case.iterations // pieces)
        return lambda: float(self.run(piece, "-o", path, "--resume")["ms"])

    def lockstep(self, case: Case, ranks: int, iterations_a_turn: int = 10) -> list[Turn]:
        source, settings = (self.state(case), []) if case.start else (case.model, case.parameters)
        text = output(
            *(["mpirun", "-n", ranks] if ranks > 1 else []),
            self.probe.with_name("lockstep"),
            source,
            case.iterations // iterations_a_turn,
            iterations_a_turn,
            *settings,
        )
        rows = [[float(word) for word in line.split()] for line in text.splitlines()]
        return [Turn(row[0], row[1], row[2], (row[3], row[4])) for row in rows]

    def yardstick_ms(self, case: Case) -> float:
        """Its iterations all cost about the same, so it runs only some seconds' worth."""
        size = (case.density / 49) ** 4 * (case.area or 1) ** 2
        iterations = max(2, round(300 / size))
        return float(output(self.yardstick, case.density, case.area, iterations).split()[-1])

    def floor_ms(self, case: Case) -> list[float]:
        """Just loading the weights that an iteration needs: as they lie, and end to end."""
        program = self.probe.with_name("floor")
        model = SOURCE / "models" / f"{case.model}.yaml"
        times = output(program, model, case.iterations, case.period, *case.parameters)
        return [float(word) for word in times.split()]

    def machine(self, *words: object) -> float:
        return float(output(self.probe, *words))
