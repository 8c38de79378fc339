"""Keyword arguments to option structs and back. The library's own table says what they are, and checks them."""

import ctypes
import math
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from _photic import api

from ._calls import check, encode, plain
from .errors import InvalidError

TEXTS = (api.PHOTIC_OPTION_TEXT, api.PHOTIC_OPTION_PATH)


class Table:
    def __init__(self, group: int) -> None:
        table = api.photic_option_table_of(group).contents
        self.group = group
        self.rows = {row.name.decode(): row for row in table.options[: table.count]}
        self.kinds = {name: row.kind.value for name, row in self.rows.items()}
        self.texts = [name for name, kind in self.kinds.items() if kind in TEXTS]


TABLES = {getattr(api, f"photic_{name}_options"): Table(group) for group, name in enumerate(api.photic_group.names)}


def defaults(kind: type) -> Any:
    return getattr(api, f"{kind.__name__.removesuffix('_options')}_defaults")()


def as_text(value: Any) -> str:
    """As a flag would give it. Python prints a float so that it reads back the same."""
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return str(value)
    if hasattr(value, "tolist"):
        return as_text(value.tolist())
    return ",".join(map(as_text, value)) or "none" if isinstance(value, Iterable) else str(value)


def update(struct: Any, options: Mapping[str, Any]) -> Any:
    """Sets the options over what `struct` holds, as flags are set over a scene file. None is the default."""
    table, address = TABLES[type(struct)], ctypes.addressof(struct)
    for name in options:
        api.photic_option_reset_rivals(table.group, address, encode(name))
    for name, value in options.items():
        kind = table.kinds.get(name)
        if value is None and kind is not None:
            setattr(struct, name, getattr(defaults(type(struct)), name))
        elif kind == api.PHOTIC_OPTION_MAP:
            setattr(struct, name, id_of(value, api.photic_texture_id, name))
        else:
            text = encode(as_text(value))
            check(api.photic_option_parse, table.group, address, encode(name), text)
            if kind in TEXTS:
                setattr(struct, name, text)  # so that the struct keeps it alive
    return struct


def make(kind: type, options: Mapping[str, Any]) -> Any:
    return update(defaults(kind), options)


def copy(struct: Any) -> Any:
    """With strings of its own."""
    result = type(struct).from_buffer_copy(struct)
    for name in TABLES[type(struct)].texts:
        setattr(result, name, getattr(struct, name))
    return result


def settings_over(settings: Any, render: Any, display: Any) -> api.photic_settings:
    return api.photic_settings(
        update(copy(settings.render), render or {}),
        update(copy(settings.display), display or {}),
    )


def read(struct: Any, item: Callable[[Any], object] | None = None) -> Any:
    """Without what is not given, so that the result can be passed back."""
    options = {}
    for name, row in TABLES[type(struct)].rows.items():
        value = getattr(struct, name)
        if row.kind.value == api.PHOTIC_OPTION_CHOICE:
            value = row.choices.decode().split("|")[value.value]
        elif row.kind.value == api.PHOTIC_OPTION_SET:
            value = tuple(choice for bit, choice in enumerate(row.choices.decode().split("|")) if value >> bit & 1)
        else:
            value = plain(value, item)
        first = value[0] if value and isinstance(value, tuple) else value
        if value is not None and not (isinstance(first, float) and math.isnan(first)):
            options[name] = value
    return options


def divide(options: Mapping[str, Any], *kinds: type) -> list[Any]:
    """The options of each of these groups."""
    known = [name for kind in kinds for name in TABLES[kind].rows]
    for name in options.keys() - known:
        names = (ctypes.c_char_p * len(known))(*map(encode, known))
        nearest = api.photic_option_nearest(encode(name), names, len(known)).decode()
        raise InvalidError(f'unknown option "{name}"; the nearest is "{nearest}"')
    return [{name: options[name] for name in TABLES[kind].rows if name in options} for kind in kinds]


def id_of(item: Any, kind: type, name: str) -> Any:
    """The id of something in a scene; None gives zeros."""
    if item is None:
        return kind()
    if not isinstance(getattr(item, "_id", None), kind):
        wanted = kind.__name__.split("_")[1].title()
        raise TypeError(f"{name} must be a photic.{wanted}, not {type(item).__name__}")
    return item._id
