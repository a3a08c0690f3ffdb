"""The library itself."""

from typing import Optional

from ._abi import library
from ._native import Communicator, PathLike, call, take_texts, text, world


def version() -> str:
    """The version of the C library in use."""
    return str(library().pw_version().decode())


def models() -> list[str]:
    """The names of the installed models."""
    return take_texts(library().pw_installed_models())


def protocols() -> list[str]:
    """The names of the installed protocols."""
    return take_texts(library().pw_installed_protocols())


def load_plugin(path: PathLike, *, comm: Optional[Communicator] = None) -> None:
    """Makes a plugin's patterns, transfer functions, responses and rules usable by name."""
    with world(comm) as ranks:
        call(library().pw_plugin_load, text(path), ranks)
