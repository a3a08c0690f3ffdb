"""Models, before they run."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Optional, Union

from . import _abi
from ._abi import library
from ._native import PathLike, Settings, call, integer, plain, settings, take_text, text

# A file, an installed model's name, or a mapping with the keys of a model file.
Source = Union[PathLike, Mapping[str, Any]]


@dataclass(frozen=True)
class Sheet:
    shape: tuple[int, int]
    bounds: tuple[float, float, float, float]  # left, bottom, right, top
    density: float
    is_input: bool


@dataclass(frozen=True)
class Projection:
    name: str
    source: str
    to: str
    delay: float
    shared: bool


@contextmanager
def opened(source: Source, parameters: Settings, world: Optional[int] = None) -> Iterator[int]:
    if isinstance(source, Mapping):
        # JSON is YAML too.
        document = json.dumps({"pinwheel": 1, **source}, default=plain, ensure_ascii=False)
        model = call(library().pw_model_parse, document.encode(), settings(parameters), world)
    else:
        model = call(library().pw_model_open, text(source), settings(parameters), world)
    try:
        yield model
    finally:
        library().pw_model_unref(model)


def sheets_of(model: int) -> dict[str, Sheet]:
    found: dict[str, Sheet] = {}
    info = _abi.PwSheetInfo()
    while library().pw_model_sheet_info(model, len(found), info):
        bounds = (info.left, info.bottom, info.right, info.top)
        sheet = Sheet((info.rows, info.cols), bounds, info.density, info.is_input)
        found[info.name.decode()] = sheet
    return found


def projections_of(model: int) -> list[Projection]:
    found: list[Projection] = []
    info = _abi.PwProjectionInfo()
    while library().pw_model_projection_info(model, len(found), info):
        name, source, to = (getattr(info, key).decode() for key in ("name", "from", "to"))
        found.append(Projection(name, source, to, info.delay / _abi.TIME_UNIT, info.shared))
    return found


def check(
    source: Source, parameters: Settings = None, *, ranks: int = 1, placement: str = "split"
) -> dict[str, Any]:
    """What `pinwheel check --json` prints: the model's parts, and each rank's needs."""
    with opened(source, parameters) as model:
        forecast = call(library().pw_model_check, model, integer(ranks), text(placement), True)
    return dict(json.loads(take_text(forecast)))


def expand(source: Source, parameters: Settings = None) -> str:
    """The flat model, as the text of a model file."""
    with opened(source, parameters) as model:
        return take_text(library().pw_model_yaml(model))
