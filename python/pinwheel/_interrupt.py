"""Ctrl-C, and exceptions in a caller's progress function, during a long call into C."""

import signal
import threading
from types import FrameType
from typing import Any, Callable, Optional

from ._abi import GO_ON, STOP


class Interruptible:
    """Inside this context, `poll` turns either into a request to stop. Leaving it raises them.

    Python runs a signal's handler only between its own instructions, which here means inside
    `poll`, where ctypes would swallow a KeyboardInterrupt. So our handler only takes a note.
    """

    def __init__(self, progress: Optional[Callable[..., object]]) -> None:
        self._progress = progress
        self._handler: Any = None
        self._interrupted = False
        self._raised: Optional[BaseException] = None

    def _note(self, _number: int, _frame: Optional[FrameType]) -> None:
        self._interrupted = True

    def poll(self, *figures: float) -> int:
        try:
            if self._interrupted or self._raised is not None:
                return STOP
            return STOP if self._progress and self._progress(*figures) else GO_ON
        except BaseException as exception:
            self._raised = exception
            return STOP

    def __enter__(self) -> "Interruptible":
        on_main_thread = threading.current_thread() is threading.main_thread()
        if on_main_thread and callable(signal.getsignal(signal.SIGINT)):
            self._handler = signal.signal(signal.SIGINT, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        if self._handler:
            signal.signal(signal.SIGINT, self._handler)
        if self._interrupted:
            self._handler(signal.SIGINT, None)
        if self._raised is not None:
            raise self._raised from None
