"""The commands that need no simulation."""

import ctypes
import json
from typing import Any, Optional

from ._abi import library
from ._native import Notices, PathLike, call, take_text, take_texts, text


def info(path: PathLike) -> dict[str, Any]:
    """Verifies a file, and gives what `pinwheel info --json` prints."""
    return dict(json.loads(take_text(call(library().pw_file_describe, text(path), True, None))))


def diff(a: PathLike, b: PathLike, tolerance: float = 0) -> Optional[str]:
    """None if two FILE.h5[:GROUP] agree within the tolerance, and else a table of the errors."""
    same = ctypes.c_bool()
    table = take_text(call(library().pw_file_compare, text(a), text(b), tolerance, same, None))
    return None if same else table


def analyse(
    source: PathLike, *, area: float = 0, against: Optional[PathLike] = None
) -> dict[str, Any]:
    """What `pinwheel analyse --json` prints for MAPS.h5[:DATASET]."""
    notices = Notices()
    arguments = (text(source), area, text(against), True, notices.callback, None)
    statistics = take_text(call(library().pw_file_analyse, *arguments))
    notices.pass_on(stacklevel=2)
    return dict(json.loads(statistics))


def figures(source: PathLike) -> list[str]:
    """The figures that a maps file, state file, trace or model has, the most useful first."""
    return take_texts(call(library().pw_file_figures, text(source)))


def plot(source: PathLike, output: PathLike, figure: Optional[str] = None) -> list[str]:
    """Draws one of `figures(source)` as PNG, PDF or SVG, and gives the paths written."""
    return take_texts(call(library().pw_file_plot, text(source), text(figure), text(output)))
