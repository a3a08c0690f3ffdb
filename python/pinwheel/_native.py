"""Calling the library: errors, ownership, and values on their way in and out."""

import ctypes
import logging
import operator
import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, Optional, Protocol, Union

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._abi import library

PathLike = Union[str, "os.PathLike[str]"]
Settings = Optional[Mapping[str, object]]
Array = NDArray[np.float32]


class Communicator(Protocol):
    """What we need of an mpi4py communicator."""

    def py2f(self) -> int: ...


class Error(Exception):
    """The work could not be done: memory, disk, a non-finite value."""


class InputError(Error, ValueError):
    """A file, parameter or argument is wrong."""


def call(function: Any, *arguments: object) -> Any:
    """Calls a function whose last argument is a GError, and raises that."""
    error = ctypes.POINTER(_abi.GError)()
    result = function(*arguments, ctypes.byref(error))
    if not error:
        return result
    kind = InputError if error.contents.code == _abi.ERROR_INPUT else Error
    message = error.contents.message.decode(errors="replace")
    library().g_error_free(error)
    raise kind(message)


def text(value: Optional[PathLike]) -> Optional[bytes]:
    encoded = None if value is None else os.fsencode(value)
    if encoded and b"\0" in encoded:
        raise InputError(f"{value!r} contains a null character")
    return encoded


def integer(value: int) -> int:
    """Refuses what ctypes would silently wrap round."""
    if abs(operator.index(value)) >= 2**31:
        raise InputError(f"{value} is too large")
    return operator.index(value)


def time(value: float) -> int:
    exact = ctypes.c_int64()
    if not library().pw_time_from_double(value, ctypes.byref(exact)):
        raise InputError(f"{value} is not a time: it must be finite, and at most 1e12")
    return exact.value


def plain(value: object) -> Any:
    """NumPy's values and paths as Python's own."""
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _spell(value: object) -> str:
    value = plain(value)
    if isinstance(value, (list, tuple, range)):
        return f"[{', '.join(map(_spell, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def settings(values: Settings) -> Any:
    """A NULL-ended array of NAME=VALUE."""
    words = [text(f"{name}={_spell(value)}") for name, value in (values or {}).items()]
    return (ctypes.c_char_p * (len(words) + 1))(*words)


def take_text(pointer: int) -> str:
    copy = ctypes.string_at(pointer)
    library().g_free(pointer)
    return copy.decode(errors="replace")


def take_texts(pointer: Any) -> list[str]:
    copy = [os.fsdecode(word) for word in takewhile(lambda word: word is not None, pointer)]
    library().g_strfreev(pointer)
    return copy


def take_array(pointer: Any) -> Array:
    array = pointer.contents
    try:
        copy = np.empty(array.shape[: array.n_axes], np.float32)
        ctypes.memmove(copy.ctypes.data, array.values, copy.nbytes)
        return copy
    finally:
        library().pw_array_free(pointer)


@contextmanager
def world(comm: Optional[Communicator]) -> Iterator[Optional[int]]:
    handle = None if comm is None else call(library().pw_world_new_fortran, comm.py2f())
    try:
        yield handle
    finally:
        library().pw_world_free(handle)


def mpi_finalized() -> bool:
    mpi = sys.modules.get("mpi4py.MPI")
    return bool(mpi and mpi.Is_finalized())


class Notices:
    """Keeps what the library says until it returns, since a warning may be set to raise."""

    def __init__(self) -> None:
        lines: list[bytes] = []
        self._lines = lines
        self.callback = _abi.Notice(lambda _, line: lines.append(line))

    def pass_on(self, stacklevel: int) -> None:
        while self._lines:
            line = self._lines.pop(0).decode(errors="replace")
            if line.startswith("warning: "):
                warnings.warn(line.removeprefix("warning: "), RuntimeWarning, stacklevel + 1)
            else:
                logging.getLogger("pinwheel").info("%s", line)
