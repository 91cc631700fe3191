"""Event sets."""

import ctypes
import enum
from typing import Dict, NamedTuple

from ._library import check, library, to_bytes

_VERSION, _NO_SET, _RUNNING, _NO_COUNTER = 0x07020000, -1, 0x2, -8


class Quality(enum.IntEnum):
    """How far a value can be trusted, best first."""

    EXACT = 0
    SCALED = 1
    ESTIMATED = 2
    NOT_COUNTED = 3


class Value(NamedTuple):
    value: int
    quality: Quality
    coverage: float


class EventSet:
    """Counts events on the calling thread.

    `with` starts it, and at the end stops and frees it. `values` then has the result.
    """

    def __init__(self, *events: str) -> None:
        self.events = events
        self.values: Dict[str, Value] = {}
        self._handle = ctypes.c_int(_NO_SET)
        self._counts = (ctypes.c_longlong * len(events))()
        self._qualities = (ctypes.c_int * len(events))()
        self._coverage = (ctypes.c_double * len(events))()
        self._open()

    def _open(self) -> None:
        if not library.PAPI_is_initialized():
            check(library.PAPI_library_init(_VERSION))
        check(library.PAPI_create_eventset(ctypes.byref(self._handle)))
        try:
            for event in self.events:
                check(library.PAPI_add_named_event(self._handle, to_bytes(event)))
        except BaseException:
            self.close()
            raise

    def start(self) -> None:
        if self._handle.value == _NO_SET:
            self._open()
        check(library.PAPI_start(self._handle))

    def read(self) -> Dict[str, Value]:
        """What each event has counted since the start, by its name."""
        check(library.tally_read(self._handle, self._counts, self._qualities, self._coverage))
        self.values = {event: Value(self._counts[i], Quality(self._qualities[i]), self._coverage[i])
                       for i, event in enumerate(self.events)}
        return self.values

    def stop(self) -> Dict[str, Value]:
        """An event that got no counter is no error: its quality says so."""
        status = library.PAPI_stop(self._handle, None)
        check(0 if status == _NO_COUNTER else status)
        return self.read()

    def _is_running(self) -> bool:
        state = ctypes.c_int()
        library.PAPI_state(self._handle, ctypes.byref(state))
        return bool(state.value & _RUNNING)

    def close(self) -> None:
        """Frees the counters. A later start opens them again."""
        if self._handle.value != _NO_SET:
            if self._is_running():
                library.PAPI_stop(self._handle, None)
            library.PAPI_cleanup_eventset(self._handle)
            library.PAPI_destroy_eventset(ctypes.byref(self._handle))
            self._handle.value = _NO_SET

    def __enter__(self) -> "EventSet":
        self.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        try:
            if self._is_running():
                self.stop()
        finally:
            self.close()

    def __del__(self) -> None:
        self.close()
