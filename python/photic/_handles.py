"""Who keeps what alive, and who may use it when."""

import ctypes
import pathlib
import threading
import weakref
from collections.abc import Callable
from typing import Any, Self

from _photic import api

from ._calls import check
from .errors import CancelledError, InvalidError

interrupt = ctypes.PyDLL(str(pathlib.Path(api.__file__).with_name("libinterrupt.so")))
interrupt.begin_call.restype = interrupt.end_call.restype = None


class Pointer(ctypes.c_void_p):
    """The C object lasts as long as this, which running calls, its dependants and lent images hold too."""

    owner: "Pointer | None" = None  # where that frees it

    def __init__(self, address: int | None = None) -> None:
        super().__init__(address)
        self.kept: dict[object, object] = {}  # what C points to


def destroy_later(destroy: Callable[[int], None], address: int, _owner: Pointer | None) -> None:
    """The owner is an argument so that it lasts until after this, also in a cycle of garbage."""
    destroy(address)


class Handle:
    _cancel: Any = None  # the C function that stops a long call
    _pointer: Pointer | None = None

    def _adopt(self, pointer: Pointer, owner: "Handle | None", lock: "threading.RLock | None" = None) -> None:
        self._pointer = pointer
        self._lock = lock or threading.RLock()
        self._dependants: weakref.WeakSet[Handle] = weakref.WeakSet()
        self._was_signalled = ctypes.c_bool()
        if owner:
            owner._dependants.add(self)

    def _create(
        self,
        create: Any,
        destroy: Any,
        owner: "Handle | None",
        *arguments: object,
        lock: "threading.RLock | None" = None,
    ) -> None:
        pointer, parent = Pointer(), owner._live() if owner else None
        try:
            with lock or threading.RLock():
                check(create, *([parent] if parent else []), *arguments, ctypes.byref(pointer))
        finally:  # a notice may raise after a success
            if pointer.value:
                finalizer: Any = weakref.finalize(pointer, destroy_later, destroy, pointer.value, parent)
                finalizer.atexit = False  # another thread may still be rendering
        self._adopt(pointer, owner, lock)

    def _live(self) -> Pointer:
        pointer = self._pointer
        if pointer is None:
            raise InvalidError(f"this {type(self).__name__} is closed")
        return pointer

    def _get(self, function: Any, *arguments: object) -> Any:
        """For a function that cannot fail. What its result points to holds only under the lock."""
        with self._lock:
            return function(self._live(), *arguments)

    def _call(self, function: Any, *arguments: object) -> None:
        with self._lock:
            check(function, self._live(), *arguments)

    def _run(self, function: Any, *arguments: object) -> None:
        """A long call, which Ctrl-C stops."""
        if threading.current_thread() is not threading.main_thread():
            return self._call(function, *arguments)
        with self._lock:
            pointer, depth = self._live(), interrupt.call_depth()
            try:
                try:
                    interrupt.begin_call(type(self)._cancel, pointer, ctypes.byref(self._was_signalled))
                    return check(function, pointer, *arguments)
                finally:
                    interrupt.end_call(depth)
            except CancelledError:
                if not self._was_signalled:
                    raise
            # The signal's handler wants us to go on, or the signal came too late for the call that it was meant for.
            self._was_signalled.value = False
            return self._run(function, *arguments)

    def _stop(self) -> None:
        self._was_signalled.value = False
        type(self)._cancel(self._live())

    def close(self) -> None:
        """Frees it and all that depends on it, without waiting for the garbage collector."""
        for dependant in list(self._dependants):
            dependant.close()
        self._pointer = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")
