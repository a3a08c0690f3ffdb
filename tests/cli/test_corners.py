"""Rules that only unusual models reach."""

from pathlib import Path

import h5py
import pytest

MODEL = """
pinwheel: 1
name: corner
parameters: {reach: 0.4}
schedule: [{at: 1, reach: 0.13}]
sheets:
  - {name: In, radius: 1, density: 16, input: {pattern: PATTERN}}
  - {name: V, radius: 0.5, density: 16, SHEET}
projections:
  - {name: Drive, from: In, to: V, strength: 1, normalise: l1, DRIVE}
"""


def write_model(pattern, sheet, drive, *laterals):
    text = MODEL.replace("PATTERN", pattern).replace("SHEET", sheet).replace("DRIVE", drive)
    lines = [f"  - {{name: L{i}, from: V, to: V, {keys}}}\n" for i, keys in enumerate(laterals)]
    Path("m.yaml").write_text(text + "".join(lines))


@pytest.mark.parametrize("order", [1, -1])
def test_pruning_allows_for_negative_strength_that_excites(pinwheel, digest, order):
    laterals = [
        "radius: 0.4, strength: -0.02, weights: {type: constant, scale: -1}",
        "radius: 0.4, strength: -0.01, weights: {type: noise}",
    ]
    write_model(
        "{type: disk, size: 0.3}",
        "settle: 3, transfer: [{type: piecewise_linear, lower: 0.1}]",
        "radius: 0.1, weights: {type: noise}",
        *laterals[::order],
    )
    pinwheel("run", "m.yaml", "--until", 2, "-o", "pruned.h5")
    pinwheel("run", "m.yaml", "--until", 2, "-o", "plain.h5", "--no-pruning")
    assert digest("pruned.h5") == digest("plain.h5")


def test_a_moving_mask_survives_a_stop_just_before_learning(pinwheel, digest):
    write_model(
        "{type: noise}",
        "settle: 3, mask: {type: disk, size: 0.5, x: 0.1 * t}",
        "radius: 0.2, weights: {type: noise}, learning: {type: hebbian, rate: 1}",
        "radius: 0.2, strength: 0.01, weights: {type: noise}",
    )
    pinwheel("run", "m.yaml", "--until", 4, "-o", "straight.h5")
    pinwheel("run", "m.yaml", "--until", 3.2, "-o", "stopped.h5")
    pinwheel("run", "stopped.h5", "--until", 4, "-o", "resumed.h5")
    assert digest("resumed.h5") == digest("straight.h5")


@pytest.mark.parametrize("shared", ["true", "false"])
def test_a_field_that_shrinks_is_normalised_again(pinwheel, shared):
    drive = f"radius: reach, weights: {{type: gaussian, size: 0.5}}, shared: {shared}"
    write_model("{type: constant}", "settle: 0", drive)
    pinwheel("run", "m.yaml", "--until", 2, "-o", "a.h5")
    with h5py.File("a.h5") as state:
        assert state["projections/V/Drive/weights"].shape[-1] == 5
        assert state["sheets/V/activity"][()] == pytest.approx(1, abs=1e-6)
