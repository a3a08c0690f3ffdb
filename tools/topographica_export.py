"""Writes a Topographica network as an HDF5 file for `pinwheel run MODEL --load FILE.h5`.

It runs inside Topographica, so it is Python 2.7, and needs h5py there:

    ./topographica MODEL.ty -c 'topo.sim.run(10000)' \\
        topographica_export.py -c 'export_to_pinwheel(topo.sim, "trained.h5")'
"""

# Python 2 has no f-strings, and its types go in comments.
# ruff: noqa: UP032, F401
import os
import warnings

import h5py
import numpy

MYPY = False
if MYPY:
    from typing import Any


def _field_centres(projection):
    # type: (Any) -> Any
    """The source cell under each unit, [rows, cols, 2]. It may lie off the source."""
    xs, ys = projection.dest.sheetcoords_of_idx_grid()
    cells = [
        projection.src.sheet2matrixidx(*projection.coord_mapper(x, y))
        for x, y in zip(xs.flat, ys.flat)
    ]
    return numpy.array(cells, "int32").reshape(xs.shape[0], xs.shape[1], 2)


def _write_fields(group, projection):
    # type: (Any, Any) -> None
    centres = _field_centres(projection)
    rows, cols = centres.shape[:2]
    high, wide = projection.mask_template.shape
    group["centre"] = centres
    group["mask"] = (projection.mask_template != 0).astype("uint8")
    shared = getattr(projection, "_SharedWeightCFProjection__sharedcf", None)
    if shared is not None and shared.weights.shape == (high, wide):
        group["weights"] = shared.weights.astype("float32")
        return
    if shared is not None:
        raise ValueError("the shared field of {} is wider than its source".format(group.name))
    weights = group.create_dataset("weights", (rows, cols, high, wide), "float32")
    for row in range(rows):  # a row at a time, since the network may already fill the memory
        fields = numpy.zeros((cols, high, wide), "float32")
        for col, field in enumerate(projection.cfs[row]):
            if field is not None:
                # Topographica keeps only the part that is on the source.
                top, bottom, left, right = field.input_sheet_slice
                i, j = (
                    top - centres[row, col, 0] + high // 2,
                    left - centres[row, col, 1] + wide // 2,
                )
                fields[col, i : i + bottom - top, j : j + right - left] = field.weights
        weights[row] = fields


def _write_thresholds(group, function, to_train):
    # type: (Any, Any, bool) -> None
    threshold, average = function.t, function.y_avg
    if to_train and function.plastic:
        average = (1 - function.smoothing) * function._x_prev + function.smoothing * average
        threshold = threshold + function.learning_rate * (average - function.target_activity)
    group["threshold"] = threshold.astype("float32")
    group["average"] = average.astype("float32")


def write_network(root, sim, to_train=False):
    # type: (Any, Any, bool) -> None
    """Fills an open h5py group."""
    root.attrs["time"] = float(sim.time())
    for name, sheet in sim.objects().items():
        if not hasattr(sheet, "activity"):
            continue
        group = root.create_group("sheets/" + name)
        group["activity"] = sheet.activity.astype("float32")
        for function in sheet.output_fns:
            if hasattr(function, "_y_avg_prev") and function.t is not None:
                _write_thresholds(group, function, to_train)
        for projection in sheet.in_connections:
            if not hasattr(projection, "cfs"):
                warnings.warn(
                    "{}/{} has no fields, and is left out".format(name, projection.name),
                    stacklevel=2,
                )
                continue
            group = root.create_group("projections/{}/{}".format(name, projection.name))
            group["activity"] = projection.activity.astype("float32")
            _write_fields(group, projection)


def export_to_pinwheel(sim, path, to_train=False):
    # type: (Any, str, bool) -> None
    """Writes the time, weights, activities and homeostatic thresholds of `topo.sim` to a new file.

    Homeostasis takes in an iteration at the start of the next, which a loaded model does not.
    With `to_train` the last iteration is taken in here, so that training goes on exactly as it
    would have. Without it, responses are those that Topographica would measure now.
    """
    if os.path.exists(path):
        raise ValueError("{} exists already".format(path))
    partial = path + ".partial"
    try:
        with h5py.File(partial, "w") as root:
            write_network(root, sim, to_train)
        os.rename(partial, path)
    finally:
        if os.path.exists(partial):
            os.remove(partial)
