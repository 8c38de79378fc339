"""The package against the C API that it is generated from."""

import ctypes
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import photic
from _photic import api, records
from photic import _options, errors

ROOT = Path(__file__).resolve().parents[2]


def test_every_function_of_the_library_is_bound():
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", api.library._name], text=True)
    exported = set(re.findall(r"photic_\w+", symbols))
    source = "".join(path.read_text() for path in Path(photic.__file__).parent.glob("*.py"))
    by_table = {f"photic_{group}_defaults" for group in api.photic_group.names}
    assert len(exported) > 100
    assert exported - set(re.findall(r"\bapi\.(\w+)", source)) - by_table == set()


def test_every_status_has_an_exception():
    header = (ROOT / "include/photic/base.h").read_text()
    statuses = re.findall(r"^ +(PHOTIC_\w+)", re.search(r"enum photic_status \{(.*?)\}", header, re.S)[1], re.M)
    assert {getattr(api, name) for name in statuses} == {0, *errors.BY_STATUS}


def test_the_compiler_agrees_with_every_layout_and_constant():
    facts = [f"{name} == {value}" for name, value in vars(api).items() if name.startswith("PHOTIC_")]
    for name, kind in vars(api).items():
        if isinstance(kind, type) and issubclass(kind, ctypes.Structure):
            facts.append(f"sizeof({name}) == {ctypes.sizeof(kind)}")
            for field, _ in kind._fields_:
                place = getattr(kind, field)
                facts += [
                    f"offsetof({name}, {field}) == {place.offset}",
                    f"sizeof(({name} *)0)->{field} == {place.size}",
                ]
    assert len(facts) > 800
    source = "#include <photic.h>\n" + "".join(f'_Static_assert({fact}, "{fact}");\n' for fact in facts)
    subprocess.run(["cc", "-fsyntax-only", f"-I{ROOT}/include", "-xc", "-"], input=source, text=True, check=True)


@pytest.mark.parametrize("kind", _options.TABLES, ids=lambda kind: kind.__name__)
def test_the_keywords_are_the_rows_of_the_table_and_read_back(kind):
    keywords = getattr(records, kind.__name__.removeprefix("photic_").title().replace("_", ""))
    assert list(keywords.__annotations__) == list(_options.TABLES[kind].rows)
    defaults = _options.read(_options.defaults(kind), lambda _: None)
    assert _options.read(_options.make(kind, defaults), lambda _: None) == defaults


def test_a_type_checker_sees_keywords_and_results(tmp_path):
    code = """import photic
photic.render("a.glb", samples=4, size=(8, 8), aov=["depth"], camera={"orbit": (10, 20)}).mean()
photic.render("a.glb", smaples=4)
photic.Scene().add_light(type="neon")
photic.Render(photic.Scene()).stats.rays.upper()
"""
    variables = os.environ | {"MYPYPATH": str(Path(photic.__file__).parents[1])}
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "-c", code]
    output = subprocess.run(command, capture_output=True, text=True, env=variables, cwd=tmp_path).stdout
    assert re.findall(r"<string>:(\d+): error", output) == ["3", "4", "5"], output
