"""Scenes whose answers are known in closed form. Each module is a group, and each function in it a case."""

import inspect
from collections.abc import Callable

from cases import caustics, core, files, fog, lights, materials, outputs
from trial import Trial

GROUPS: dict[str, list[Callable[[Trial], None]]] = {
    module.__name__.removeprefix("cases."): [
        case for case in vars(module).values() if inspect.isfunction(case) and case.__module__ == module.__name__
    ]
    for module in (core, materials, lights, fog, files, caustics, outputs)
}
