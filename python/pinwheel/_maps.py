"""What a measurement gives."""

import ctypes
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._abi import library
from ._native import Array, PathLike, call, take_array, take_texts, text


@dataclass(frozen=True, eq=False)
class Map:
    """An array, and its axes in order. `xarray.DataArray(m.values, m.coords)` takes it as it is."""

    values: Array
    coords: dict[str, NDArray[np.float64]]


def _read(maps: int, name: str) -> Map:
    values = take_array(call(library().pw_maps_read, maps, text(name)))
    coords = {}
    for axis, length in enumerate(values.shape):
        points = ctypes.POINTER(ctypes.c_double)()
        label = library().pw_maps_axis(maps, text(name), axis, ctypes.byref(points))
        coords[label.decode()] = np.array(points[:length], np.float64)
    return Map(values, coords)


def take_maps(maps: int) -> dict[str, Map]:
    try:
        return {name: _read(maps, name) for name in take_texts(library().pw_maps_names(maps))}
    finally:
        library().pw_maps_free(maps)


def read_maps(path: PathLike) -> dict[str, Map]:
    """The arrays of a maps file, by names such as "V1/orientation_preference"."""
    return take_maps(call(library().pw_maps_open, text(path)))
