"""The cases through Photic's C API: those of with_photic, on a clock that runs only inside the library."""

import time
from typing import Any

from _photic import api
from wide import cases
from wide.with_photic import TIMERS

__all__ = ["TIMERS"]


class Clocked:
    seconds = 0.0

    def __init__(self, function: Any) -> None:
        self.function = function

    def __getattr__(self, name: str) -> Any:
        return getattr(self.function, name)

    def __call__(self, *arguments: object) -> Any:
        start = time.perf_counter()
        result = self.function(*arguments)
        Clocked.seconds += time.perf_counter() - start
        return result


for name, value in list(vars(api).items()):
    if hasattr(value, "argtypes") and not isinstance(value, type):
        setattr(api, name, Clocked(value))
cases.CLOCK[0] = lambda: Clocked.seconds
