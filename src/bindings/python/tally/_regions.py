"""Regions, as context managers and as decorators."""

import functools
import inspect
import multiprocessing.util
from typing import Any, Callable, TypeVar, Union, cast, overload

from ._library import library, to_bytes

Function = TypeVar("Function", bound=Callable[..., Any])

_begin, _end = library.PAPI_hl_region_begin, library.PAPI_hl_region_end
_begin.restype = _end.restype = None


def _report_at_workers_end(_: object = None) -> None:
    """A forked worker of multiprocessing skips the exit handlers, and has its own."""
    multiprocessing.util.Finalize(None, library.tally_regions_finish, exitpriority=-1000)


multiprocessing.util.register_after_fork(library, _report_at_workers_end)
if multiprocessing.current_process().name != "MainProcess":
    _report_at_workers_end()


class Region:
    """Holds only a name, so it may be entered again, by any thread. Mistakes go to stderr."""

    # As a slot, __enter__ leads to the library with no frame of Python's.
    __slots__ = ("__enter__", "_name")

    def __init__(self, name: str) -> None:
        self._name = to_bytes(name)
        self.__enter__: Callable[[], None] = functools.partial(_begin, self._name)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        _end(self._name)

    def __call__(self, function: Function) -> Function:
        name = self._name
        if (inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function)
                or inspect.isasyncgenfunction(function)):
            raise TypeError("a generator or coroutine runs after its call; put the region inside it")

        @functools.wraps(function)
        def measured(*arguments: Any, **keywords: Any) -> Any:
            _begin(name)
            try:
                return function(*arguments, **keywords)
            finally:
                _end(name)

        return cast(Function, measured)


@overload
def region(name: str) -> Region: ...


@overload
def region(name: Function) -> Function: ...


@functools.lru_cache(maxsize=4096)  # making a Region costs more than entering it
def region(name: Union[str, Function]) -> Union[Region, Function]:
    """`with region("solve"):`, `@region("solve")`, or `@region` for the function's own name."""
    if not callable(name):
        return Region(name)
    return cast(Function, Region(name.__qualname__)(name))
