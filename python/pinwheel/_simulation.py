"""A running model."""

import json
import threading
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Callable, Optional

import numpy as np
from numpy.typing import ArrayLike

from . import _abi, _model, _native
from ._abi import library
from ._interrupt import Interruptible
from ._maps import Map, take_maps
from ._native import (
    Array,
    Communicator,
    Error,
    InputError,
    PathLike,
    Settings,
    call,
    integer,
    settings,
    take_array,
    take_text,
    text,
)


def _free(handle: int, uses_mpi: bool) -> None:
    # Its communicator cannot be freed once MPI has ended.
    if not (uses_mpi and _native.mpi_finalized()):
        library().pw_simulation_free(handle)


class Simulation:
    """A model file, an installed model, a mapping with a model file's keys, or a state file.

    The keywords are the options of `pinwheel run`. With `comm`, an mpi4py communicator, its ranks
    share the work: each makes every call, and each gets whole arrays.
    """

    def __init__(
        self,
        source: _model.Source,
        parameters: Settings = None,
        *,
        comm: Optional[Communicator] = None,
        load: Optional[PathLike] = None,
        output: Optional[PathLike] = None,
        trace: Optional[PathLike] = None,
        resume: bool = False,
        force: bool = False,
        threads: int = 0,
        kernel: str = "auto",
        placement: str = "split",
        devices: Optional[str] = None,
    ) -> None:
        self._notices = _native.Notices()
        self._lock = threading.Lock()
        words = {"load": load, "output": output, "trace": trace, "devices": devices}
        words.update(kernel=kernel, placement=placement)
        options = _abi.PwOptions(
            resume=resume,
            force=force,
            threads=integer(threads),
            notice=self._notices.callback,
            **{key: text(word) for key, word in words.items()},
        )
        with _native.world(comm) as options.world:
            if isinstance(source, Mapping):
                with _model.opened(source, parameters, options.world) as model:
                    self._handle: int = call(library().pw_simulation_new, model, options)
            else:
                options.parameters = settings(parameters)
                self._handle = call(library().pw_simulation_open, text(source), options)
        self._finalizer = weakref.finalize(self, _free, self._handle, comm is not None)
        model = library().pw_simulation_model(self._handle)
        self.sheets = _model.sheets_of(model)
        self.projections = _model.projections_of(model)
        self._notices.pass_on(stacklevel=2)

    @contextmanager
    def _using(self) -> Iterator[int]:
        if not self._lock.acquire(blocking=False):
            raise Error("the simulation is busy, in another thread or calling `progress`")
        try:
            if not self._finalizer.alive:
                raise Error("the simulation is closed")
            yield self._handle
        finally:
            self._lock.release()
            self._notices.pass_on(stacklevel=4)

    def _call(self, function: Any, *arguments: object) -> Any:
        with self._using() as sim:
            return call(function, sim, *arguments)

    def close(self) -> None:
        """Frees its memory now."""
        if self._finalizer.alive:
            with self._using():
                self._finalizer()

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def time(self) -> float:
        with self._using() as sim:
            return int(library().pw_simulation_time(sim)) / _abi.TIME_UNIT

    @property
    def parameters(self) -> dict[str, Any]:
        """A copy of their present values; `set` changes them."""
        with self._using() as sim:
            return dict(json.loads(take_text(library().pw_simulation_parameters(sim))))

    def _advance(
        self, function: Any, time: float, progress: Optional[Callable[[float], object]]
    ) -> bool:
        with self._using() as sim, Interruptible(progress) as watch:
            poll = _abi.Progress(lambda _, now: watch.poll(now / _abi.TIME_UNIT))
            library().pw_simulation_set_progress(sim, poll, None)
            call(function, sim, _native.time(time))
            return not library().pw_simulation_stopped(sim)

    def run(self, until: float, *, progress: Optional[Callable[[float], object]] = None) -> bool:
        """Advances to that time, inclusive, and says whether it got there.

        `progress` is given the time after each superstep, and may return True to stop at a whole
        time soon after. Ctrl-C stops likewise and raises KeyboardInterrupt. The run can go on.
        """
        return self._advance(library().pw_simulation_run, until, progress)

    def step(
        self, duration: float = 1, *, progress: Optional[Callable[[float], object]] = None
    ) -> bool:
        """Like `run`, by that much."""
        return self._advance(library().pw_simulation_step, duration, progress)

    def set(self, **parameters: object) -> None:
        """Changes parameters from now on. One that decides a shape or a delay is refused."""
        self._call(library().pw_simulation_set, settings(parameters))

    def present(self, sheet: str, frames: ArrayLike) -> None:
        """Queues a frame [rows, cols], or several, for an input sheet's next presentations."""
        stack = np.array(frames, np.float32, order="C")
        if stack.ndim not in (2, 3):
            raise InputError(f"frames are [rows, cols] or [n, rows, cols], not {stack.shape}")
        if stack.ndim == 3 and not np.isfinite(stack).all():
            raise InputError("the frames are not all finite, so none is queued")
        for frame in stack if stack.ndim == 3 else stack[np.newaxis]:
            self._call(library().pw_simulation_push, text(sheet), frame.ctypes.data, *frame.shape)

    def activity(self, sheet: str) -> Array:
        """[rows, cols], with row 0 on top."""
        return take_array(self._call(library().pw_simulation_activity, text(sheet)))

    def weights(self, to: str, name: str) -> Array:
        """Of that projection into the sheet `to`: [rows, cols, kr, kc], or [kr, kc] if shared."""
        return take_array(self._call(library().pw_simulation_weights, text(to), text(name)))

    def field(self, to: str, name: str, row: int, col: int) -> Array:
        """One unit's [kr, kc] of `weights`."""
        unit = integer(row), integer(col)
        return take_array(self._call(library().pw_simulation_field, text(to), text(name), *unit))

    def read(self, path: str) -> Array:
        """An array by its path in a state file, such as "sheets/V1/threshold"."""
        return take_array(self._call(library().pw_simulation_read, text(path)))

    def digest(self) -> str:
        """A fingerprint of the whole state, the same for any ranks and threads."""
        return take_text(self._call(library().pw_simulation_digest))

    def summary(self) -> str:
        """A line on ranks, threads, kernel, binding and devices."""
        with self._using() as sim:
            return take_text(library().pw_simulation_summary(sim))

    def report(self) -> dict[str, Any]:
        """Each rank's time, memory and traffic so far, as --report writes them."""
        with self._using() as sim:
            return dict(json.loads(take_text(library().pw_simulation_report(sim, True))))

    def record(self, sheet: str, period: float = 0) -> None:
        """Keeps a sheet's activity for the state file: every activation, or one a period."""
        self._call(library().pw_simulation_record, text(sheet), _native.time(period))

    def checkpoint_every(self, period: float) -> None:
        """Saves to `output` at each multiple of the period, as well as when a run ends."""
        self._call(library().pw_simulation_checkpoint_every, _native.time(period))

    def save(self, path: PathLike) -> None:
        """Writes a state file, replacing whatever is there."""
        self._call(library().pw_simulation_save, text(path))

    def measure(
        self,
        protocol: PathLike,
        parameters: Settings = None,
        *,
        sheet: Optional[str] = None,
        afferent: bool = False,
        output: Optional[PathLike] = None,
        force: bool = False,
        progress: Optional[Callable[[int, int], object]] = None,
    ) -> dict[str, Map]:
        """Runs a protocol on a copy, and gives arrays such as "V1/orientation_preference".

        `progress` is given the trials done and their total. Returning True cancels, with an Error.
        """
        with self._using() as sim, Interruptible(progress) as watch:
            how = _abi.PwMeasureOptions(
                sheet=text(sheet),
                settings=settings(parameters),
                afferent=afferent,
                force=force,
                output=text(output),
                progress=_abi.TrialProgress(lambda _, done, trials: watch.poll(done, trials)),
            )
            return take_maps(call(library().pw_simulation_measure, sim, text(protocol), how))
