"""Weights in half precision: how it is asked for, what it keeps, and that its bits are the same."""

import csv
import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from test_models import LIGHTER, time_for
from test_same_bits import PLAIN, cpu_kernels, digests, job

from conftest import SOURCE

GCAL = ["gcal", "-p", "cortex_density=12"]
HALF = ["--precision", "half"]
STEADY = """
pinwheel: 1
parameters: {PARAMETERS}
sheets:
  - {name: In, radius: 0.5, density: 16, input: {pattern: {type: constant}}}
  - {name: V, radius: 0.5, density: 8}
projections:
  - name: P
    from: In
    to: V
    radius: 0.3
    strength: 0.01
    weights: {type: noise, offset: 1}
    learning: RULE
"""
WEIGHTS = "projections/V/P/weights"


def write_steady(parameters="", rule="{type: hebbian, rate: 0.02}"):
    Path("m.yaml").write_text(STEADY.replace("PARAMETERS", parameters).replace("RULE", rule))


def read(path, name=WEIGHTS):
    with h5py.File(path) as file:
        return file[name][()]


def fits_16_bits(weights):
    return not (weights.view(np.uint32) & 0xFFFF).any()


@pytest.mark.parametrize(
    "rule",
    [
        "{type: hebbian, rate: 0.02}",
        "{type: oja, rate: 0.02, alpha: 0.1}",
        "{type: formula, change: 2e-4 * x * sqrt(w)}",
    ],
    ids=["added", "rewritten", "by field"],
)
def test_changes_far_below_the_last_bit_add_up(pinwheel, rule):
    write_steady(rule=rule)
    growth = []
    for precision in ("single", "half"):
        for until in (0, 400):
            options = ["--until", until, "--precision", precision, "--force"]
            pinwheel("run", "m.yaml", *options, "-o", f"{until}.h5")
        first, last = read("0.h5"), read("400.h5")
        assert fits_16_bits(first) == fits_16_bits(last) == (precision == "half")
        growth.append((last - first)[first != 0].mean())
    # From 1 to 2, the last bit is worth 2^-7. Over 3,000 weights, 2% is several standard errors.
    assert 0 < growth[0] / 400 < 2**-7 / 10
    assert growth[1] == pytest.approx(growth[0], rel=0.02)


def test_one_digest_on_any_ranks_threads_and_kernels():
    names = ["gcal", "gcal_sparse", "lissom_oo_or", "som_retinotopy", "scal"]
    subjects = [(n, ["cortex_density=13", *LIGHTER.get(n, [])], time_for(n, 3.35)) for n in names]
    subjects.append((SOURCE / "tests" / "parallel" / "medley.yaml", [], 6.35))

    def jobs(precision="half", **options):
        setting = f"precision={precision}"
        return [job(m, *words, setting, until=t, **options) for m, words, t in subjects]

    wanted = digests(1, jobs(**PLAIN))
    assert not set(wanted) & set(digests(1, jobs("single")))
    tuned = [*cpu_kernels()[1:], "blas"]
    assert digests(1, [j for k in tuned for j in jobs(kernel=k, threads=2)]) == wanted * len(tuned)
    assert digests(3, jobs() + jobs(placement="whole")) == wanted * 2


def test_a_state_file_goes_on_in_its_own_precision(pinwheel, digest):
    pinwheel("run", *GCAL, *HALF, "--until", 6, "-o", "whole.h5")
    pinwheel("run", *GCAL, *HALF, "--until", 3.35, "-o", "part.h5")
    pinwheel("run", "part.h5", "--until", 6, "-o", "rest.h5", ranks=2)
    pinwheel("run", *GCAL, *HALF, "--until", 6, "-o", "part.h5", "--resume")
    assert digest("rest.h5") == digest("part.h5") == digest("whole.h5")
    other = pinwheel("run", *GCAL, "--until", 7, "-o", "part.h5", "--resume", status=2)
    assert "another run" in other.stderr and "'precision' differs" in other.stderr


@pytest.mark.parametrize(("first", "then"), [("single", "half"), ("half", "single")])
def test_only_load_changes_the_precision(pinwheel, first, then):
    write_steady()
    pinwheel("run", "m.yaml", "--precision", first, "--until", 2, "-o", "a.h5")
    pinwheel("run", "a.h5", "--precision", first, "--for", 1)
    refusal = pinwheel("run", "a.h5", "--precision", then, "--for", 1, status=2)
    assert "'precision' cannot change" in refusal.stderr and "--load" in refusal.stderr
    pinwheel("run", "m.yaml", "--precision", then, "--load", "a.h5", "--for", 0, "-o", "b.h5")
    assert fits_16_bits(read("b.h5"))
    np.testing.assert_allclose(read("b.h5"), read("a.h5"), rtol=2**-8 if then == "half" else 0)


def test_asking_for_single_is_the_same_run_as_not_asking(pinwheel):
    pinwheel("run", *GCAL, "--until", 1, "-o", "a.h5")
    again = pinwheel("run", *GCAL, "--precision", "single", "--until", 2, "-o", "a.h5", "--resume")
    assert "resuming" in again.stderr


def test_a_model_file_can_ask_for_it(pinwheel):
    write_steady("precision: half")
    for options, half in [([], True), (["--precision", "single"], False)]:
        result = pinwheel("run", "m.yaml", *options, "--until", 1, "-o", "a.h5", "--force")
        assert fits_16_bits(read("a.h5")) == half
        assert "no effect" not in result.stderr


def test_a_model_keeps_its_own_parameter_of_that_name(pinwheel):
    write_steady("precision: 2", "{type: hebbian, rate: precision}")
    assert pinwheel.json("check", "m.yaml", "-p", "precision=3")["parameters"]["precision"] == 3
    assert "'half'" in pinwheel("check", "m.yaml", *HALF, status=2).stderr


def test_other_precisions_are_refused(pinwheel):
    refusal = pinwheel("run", *GCAL, "--precision", "double", "--until", 1, ranks=2, status=2)
    assert all(word in refusal.stderr for word in ("precision", "double", "single", "half"))


def test_weights_take_half_the_bytes_as_foretold(pinwheel):
    write_steady()
    single, half = (pinwheel.json("check", "m.yaml", *words)["ranks"][0] for words in ([], HALF))
    pinwheel("run", "m.yaml", *HALF, "--until", 1, "--report", "r.json")
    (rank,) = json.loads(Path("r.json").read_text())["ranks"]
    assert rank["weight_bytes"] == half["weight_bytes"] == single["weight_bytes"] / 2


def test_a_sweep_can_vary_it(pinwheel, digest):
    pinwheel("sweep", *GCAL, "--vary", "precision=single,half", "--until", 2, "-o", "study")
    rows = list(csv.DictReader(Path("study/table.csv").read_text().splitlines()))
    assert [row["precision"] for row in rows] == ["single", "half"]
    for row in rows:
        options = ["--precision", row["precision"], "--until", 2, "--force"]
        pinwheel("run", *GCAL, *options, "-o", "a.h5")
        assert row["digest"] == digest("a.h5")
