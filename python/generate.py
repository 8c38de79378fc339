"""generate.py COMPILER INCLUDE LIBRARY FOLDER: writes what Python must know of photic.h, so that nothing is said twice.

api.py has the ctypes twin of each struct and function, and records.py the types that users see.
"""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

SOURCE = """#include <photic.h>
#define ROW(kind, name, ...) @row kind name __VA_ARGS__
#define GROUP(name, NAME) @group name PHOTIC_##NAME##_OPTIONS(ROW)
@version PHOTIC_VERSION PHOTIC_GROUPS(GROUP)
"""
SCALARS = {"bool": ("c_bool", "bool"), "_Bool": ("c_bool", "bool"), "char": ("c_char", "str")}
SCALARS |= {name: (f"c_{name}", "float") for name in ("float", "double")}
SCALARS |= {name: (f"c_{name}", "int") for name in ("int", "size_t")}
SCALARS |= {f"{u}int{bits}_t": (f"c_{u}int{bits}", "int") for u in ("", "u") for bits in (8, 16, 32, 64)}
SCALARS["photic_status"] = SCALARS["int"]
OPTION_TYPES = {
    "FLAG": "bool",
    "INTEGER": "int",
    "NUMBER": "float",
    "NUMBERS": "ArrayLike",
    "COLOR": "ArrayLike",
    "SIZE": "tuple[int, int] | list[int] | str",
    "TEXT": "str | int",
    "PATH": "str | PathLike[str]",
    "MAP": "photic.Texture",
}
API_START = """import ctypes
from pathlib import Path
from typing import ClassVar

library = ctypes.CDLL(str((Path(__file__).parent / "lib" / {library!r}).resolve()))
VERSION = {version}


class Choice(ctypes.c_int):
    names: ClassVar[tuple[str, ...]]
"""
RECORDS_START = """from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict

from numpy.typing import ArrayLike

if TYPE_CHECKING:
    import photic
"""


class Variable(NamedTuple):
    name: str
    base: str  # a function pointer's is the name that was made for its type
    stars: int
    lengths: list[int]


def split(text: str, separator: str) -> list[str]:
    """At the separators outside all brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "({") - (character in ")}")
        if character == separator and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def camel(name: str) -> str:
    return name.removeprefix("photic_").title().replace("_", "")


class Bindings:
    def __init__(self) -> None:
        self.api: list[str] = []
        self.records: list[str] = []
        self.constants: dict[str, int] = {}
        self.types: set[str] = set()  # a struct that is not among them is opaque
        self.shown: set[str] = set()  # those with a type in records.py

    def number(self, text: str) -> int:
        return int(eval(re.sub(r"(?<=\d)u\b", "", text), {}, self.constants))

    def variables(self, text: str, owner: str) -> list[Variable]:
        if match := re.fullmatch(r"(.+?)\(\*(\w+)\) ?\((.*)\)", text):
            result, name, parameters = match.groups()
            kind = f"{owner}_{name}".lstrip("_")
            self.api.append(f"{kind} = ctypes.CFUNCTYPE({', '.join(self.signature(result, parameters, kind))})")
            self.types.add(kind)
            return [Variable(name, kind, 0, [])]
        base, declarators = re.split(r"\b(?=[ *])", text, maxsplit=1)
        return [
            Variable(
                part.partition("[")[0].strip("* "),
                base,
                part.partition("[")[0].count("*"),
                [self.number(length or "0") for length in re.findall(r"\[(.*?)\]", part)],
            )
            for part in split(declarators, ",")
        ]

    def ctype(self, base: str, stars: int) -> str:
        if base == "char" and stars:
            return "ctypes.c_char_p" if stars == 1 else f"ctypes.POINTER({self.ctype(base, stars - 1)})"
        if stars:
            return f"ctypes.POINTER({base})" if stars == 1 and base in self.types else "ctypes.c_void_p"
        if base in SCALARS:
            return f"ctypes.{SCALARS[base][0]}"
        if base != "void" and base not in self.types:
            sys.exit(f"{__file__} does not know the type {base}")
        return "None" if base == "void" else base

    def signature(self, result: str, parameters: str, owner: str) -> list[str]:
        variables = self.variables(f"{result} result", owner)
        variables += [self.variables(text, owner)[0] for text in split(parameters, ",") if text != "void"]
        return [self.ctype(v.base, v.stars + bool(v.lengths)) for v in variables]

    def annotation(self, variable: Variable) -> str | None:
        """None for what a record leaves out."""
        _, base, stars, lengths = variable
        if base == "char":
            return "str" if lengths else "str | None" if stars == 1 else None
        if stars or (base not in SCALARS and base not in self.shown and not base.endswith("_id")):
            return None
        text = SCALARS[base][1] if base in SCALARS else camel(base)
        text = f"photic.{text.removesuffix('Id')} | None" if base.endswith("_id") else text
        return "tuple[" * len(lengths) + text + ", ...]" * len(lengths)

    def add_enum(self, body: str, name: str) -> None:
        value, members = -1, []
        for member, _, given in (part.partition("=") for part in split(body, ",")):
            value = self.constants[member.strip()] = self.number(given) if given else value + 1
            self.api.append(f"{member.strip()} = {value}")
            members += [] if member.strip().endswith("_COUNT") else [member.strip()]
        if not name or name in SCALARS:
            return
        start = os.path.commonprefix(members).rindex("_") + 1
        names = [member[start:].lower() for member in members]
        self.api.append(f"class {name}(Choice):\n    names = {tuple(names)}")
        self.records.append(f"{camel(name)} = Literal{names}")
        self.types.add(name)
        self.shown.add(name)

    def add_struct(self, body: str, name: str) -> None:
        members = [variable for text in split(body, ";") for variable in self.variables(text, name)]
        self.api.append(f"class {name}(ctypes.Structure):\n    _fields_ = (")
        for v in members:
            lengths = "".join(f" * {length}" for length in reversed(v.lengths))
            self.api.append(f"        ({v.name!r}, {self.ctype(v.base, v.stars)}{lengths}),")
        self.api.append("    )")
        self.types.add(name)
        fields = [f"    {v.name}: {self.annotation(v)}" for v in members if self.annotation(v)]
        if fields and not name.endswith(("_options", "_id")) and not name.startswith("photic_option"):
            self.records += [f"class {camel(name)}(NamedTuple):", *fields]
            self.shown.add(name)

    def add_declaration(self, text: str) -> None:
        if match := re.fullmatch(r"(?:typedef )?(enum|struct) ?\w* ?\{(.*)\} ?(\w*)", text):
            (self.add_enum if match[1] == "enum" else self.add_struct)(match[2], match[3])
        elif text.startswith("typedef struct"):
            pass
        elif text.startswith("typedef"):
            self.variables(text.removeprefix("typedef "), "")
        elif match := re.fullmatch(r"(.+?) ?\b(photic_\w+) ?\((.*)\)", text):
            result, *parameters = self.signature(match[1], match[3], name := match[2])
            self.api.append(f"{name} = library.{name}")
            self.api.append(f"{name}.restype, {name}.argtypes = {result}, [{', '.join(parameters)}]")
        else:
            sys.exit(f"{__file__} does not understand: {text}")

    def add_options(self, group: str, rows: list[str]) -> None:
        self.records.append(f"class {camel(group)}Options(TypedDict, total=False):")
        for row in rows:
            kind, name = row.split()[:2]
            *choices, meaning = map(ast.literal_eval, re.findall(r'(?:"(?:[^"\\]|\\.)*"\s*)+', row))
            literal = f"Literal{choices[0].split('|')}" if choices else ""
            types = OPTION_TYPES | {"CHOICE": literal, "SET": f"Iterable[{literal}] | str"}
            plain = {"INPUT": "NUMBER", "COLOR_INPUT": "COLOR"}.get(kind, kind)
            self.records.append(f"    {name}: {types[plain]} | None\n    {meaning!r}")
            if plain != kind:
                self.records.append(f"    {name}_map: {types['MAP']} | None")


def preprocess(compiler: str, include: str) -> str:
    """Without what comes from the system's headers."""
    command = [compiler, "-E", "-x", "c", f"-I{include}", "-"]
    output = subprocess.run(command, input=SOURCE, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    _, *parts = re.split(r'^# \d+ "(.*)".*$', output, flags=re.MULTILINE)
    ours = (text for file, text in zip(parts[::2], parts[1::2], strict=True) if file.startswith((include, "<stdin>")))
    return " ".join(" ".join(ours).split())


def main() -> None:
    compiler, include, library, folder = sys.argv[1:]
    declarations, table = preprocess(compiler, include).split("@version ")
    version, *groups = table.split("@group ")
    bindings = Bindings()
    for text in split(re.sub(r'\bconst\b ?|__attribute__\(\(visibility\("default"\)\)\)', "", declarations), ";"):
        bindings.add_declaration(text)
    for group in groups:
        name, *rows = group.split("@row ")
        bindings.add_options(name.strip(), rows)
    starts = API_START.format(library=library, version=version.strip()), RECORDS_START
    for name, start, lines in zip(("api", "records"), starts, (bindings.api, bindings.records), strict=True):
        text = "\n".join(['"""Generated from photic.h."""', start, *lines, ""])
        Path(folder, f"{name}.py").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
