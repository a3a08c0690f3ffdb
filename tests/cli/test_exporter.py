"""The exporter, on stand-ins for Topographica's objects that hold a state of ours."""

import runpy
from pathlib import Path
from types import SimpleNamespace as Object

import h5py
import numpy as np
import pytest

from conftest import SOURCE

EXPORTER = runpy.run_path(str(SOURCE / "tools" / "topographica_export.py"))
SMALL = ["gcal", "-p", "cortex_density=12"]


def cropped_field(weights, centre, shape):
    corner = centre - len(weights) // 2
    (top, left), (bottom, right) = np.maximum(corner, 0), np.minimum(corner + len(weights), shape)
    kept = weights[top - corner[0] : bottom - corner[0], left - corner[1] : right - corner[1]]
    return Object(weights=kept, input_sheet_slice=(top, bottom, left, right))


def lateral_projection(group):
    """In a frame where a unit's coordinates are its row and column."""
    weights, centre = group["weights"][()], group["centre"][()]
    shape = weights.shape[:2]
    sheet = Object(
        sheetcoords_of_idx_grid=lambda: np.indices(shape), sheet2matrixidx=lambda *cell: cell
    )
    return Object(
        name=Path(group.name).name,
        src=sheet,
        dest=sheet,
        coord_mapper=lambda *place: place,
        activity=group["activity"][()],
        mask_template=group["mask"][()],
        cfs=[[cropped_field(*unit, shape) for unit in zip(*row)] for row in zip(weights, centre)],
    )


def simulation(path):
    with h5py.File(path) as state:
        activity, threshold, average = (
            state["sheets/V1"][name][()] for name in ("activity", "threshold", "average")
        )
        lateral = lateral_projection(state["projections/V1/LateralInhibitory"])
    homeostasis = Object(t=threshold, y_avg=average, _y_avg_prev=average, _x_prev=activity)
    vars(homeostasis).update(
        plastic=True, smoothing=0.991, learning_rate=0.01, target_activity=0.024
    )
    sheet = Object(activity=activity, output_fns=[homeostasis], in_connections=[lateral])
    return Object(time=lambda: 3, objects=lambda: {"V1": sheet})


@pytest.mark.parametrize(("to_train", "thresholds_at"), [(False, 3), (True, 4)])
def test_what_is_exported_loads(pinwheel, to_train, thresholds_at):
    for time in {3, thresholds_at}:
        pinwheel("run", *SMALL, "--until", time, "-o", f"{time}.h5")
    EXPORTER["export_to_pinwheel"](simulation("3.h5"), "exported.h5", to_train)
    pinwheel("run", *SMALL, "-p", "seed=1", "--load", "exported.h5", "--for", 0, "-o", "loaded.h5")
    with h5py.File("loaded.h5") as loaded:
        assert loaded.attrs["time"] == 3
        for name, time in {
            "projections/V1/LateralInhibitory/weights": 3,
            "sheets/V1/threshold": thresholds_at,
            "sheets/V1/average": thresholds_at,
        }.items():
            with h5py.File(f"{time}.h5") as expected:
                assert np.allclose(loaded[name], expected[name], rtol=1e-5, atol=0), name
    with pytest.raises(ValueError, match="exists"):
        EXPORTER["export_to_pinwheel"](None, "exported.h5")
