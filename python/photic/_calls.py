"""Crossing into C and back: statuses, callbacks, strings and structs."""

import ctypes
import os
from collections.abc import Callable
from threading import get_ident
from typing import Any, TypeVar

from _photic import api, records

from .errors import BY_STATUS, InvalidError

Path = str | os.PathLike[str]
T = TypeVar("T")

# What a callback raised, by thread, until the call that ran it returns.
raised: dict[int, BaseException] = {}


def raise_pending() -> None:
    if raised and get_ident() in raised:
        raise raised.pop(get_ident())


def check(function: Any, *arguments: object) -> None:
    """Calls a function whose last parameter is its error. ctypes releases the GIL meanwhile."""
    error = api.photic_error()
    status = function(*arguments, error)
    raise_pending()
    if status:
        raise BY_STATUS[status](decode(error.message))


def callback(kind: Any, function: Callable[..., object] | None) -> Any:
    """`function` gets all arguments but `user`. C sees false if it returns False or raises."""

    def run(_user: object, *arguments: object) -> bool | None:
        try:
            result = function is not None and function(*arguments) is not False
        except BaseException as exception:
            raised.setdefault(get_ident(), exception)
            result = False
        return result if kind._restype_ else None

    return kind(run) if function else kind()


def receive_text(call: Callable[..., None], function: Any, *arguments: object) -> str:
    texts: list[bytes] = []
    call(function, *arguments, callback(function.argtypes[-3], texts.append), None)
    return decode(texts[0])


def encode(text: Path) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise InvalidError(f"{text!r} holds a null character")
    return encoded


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def choose(kind: type[api.Choice], name: str) -> int:
    if name not in kind.names:
        raise InvalidError(f"{name!r} is none of {', '.join(kind.names)}")
    return kind.names.index(name)


def plain(value: Any, item: Callable[[Any], object] | None = None) -> Any:
    """A field as Python data. `item` stands for the scene whose ids it may hold."""
    if isinstance(value, bytes):
        return decode(value)
    if isinstance(value, api.Choice):
        return value.names[value.value]
    if isinstance(value, ctypes.Array):
        return tuple(plain(element, item) for element in value)
    if not isinstance(value, ctypes.Structure):
        return value
    name = type(value).__name__
    if item and name.endswith("_id"):
        return item(value)
    return record(getattr(records, name.removeprefix("photic_").title().replace("_", "")), value, item)


def record(kind: type[T], struct: object, item: Callable[[Any], object] | None = None) -> T:
    return kind(*(plain(getattr(struct, name), item) for name in kind.__annotations__))
