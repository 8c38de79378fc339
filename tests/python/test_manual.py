"""Runs the examples of the manual, each page in order in one folder. A fence such as ```sh no-run is left out."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from stand_ins import ROOT, provide

PROGRAM = Path(os.environ.get("PHOTIC_PROGRAM", ROOT / "build/photic")).resolve()

# The last use of a flag counts, so renders are tiny whatever the example says.
COMMAND = f"""#!/bin/sh
case $1 in render | check) exec '{PROGRAM}' "$@" --size 32x18 --samples 2 ;; esac
exec '{PROGRAM}' "$@"
"""
SMALL_DEFAULTS = """from _photic import api
def small(defaults=api.photic_render_defaults):
    options = defaults()
    options.size, options.samples = (32, 18), 2
    return options
api.photic_render_defaults = small
"""
FRAGMENT = """#include <photic.h>
#include <stdio.h>
photic_engine *engine; photic_scene *scene; photic_render *render; photic_display *display;
photic_error error; photic_render_options options;
void example(void) {
%s
}
"""


def examples_of(page):
    return re.findall(r"^```(sh|python|c|json)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands_for(language, code, folder):
    if language == "sh":
        return [["bash", "-euo", "pipefail", "-c", code]]
    if language == "python":
        return [[sys.executable, "-c", SMALL_DEFAULTS + code]]
    is_fragment = language == "c" and "main(" not in code
    (folder / f"example.{language}").write_text(FRAGMENT % code if is_fragment else code)
    if language == "json":
        return [["build/photic", "render", "example.json", "-o", "example.pfm"]]
    compiler = ["cc", "-Wall", "-Wno-unused", "-Werror", f"-I{ROOT}/include", "example.c"]
    if is_fragment:
        return [[*compiler, "-fsyntax-only"]]
    return [[*compiler, f"-L{PROGRAM.parent}", f"-Wl,-rpath,{PROGRAM.parent}", "-lphotic", "-lm"], ["./a.out"]]


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if examples_of(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "build").mkdir()
    (tmp_path / "build/photic").write_text(COMMAND)
    (tmp_path / "build/photic").chmod(0o755)
    variables = os.environ | {"PATH": f"{tmp_path}/build:{os.environ['PATH']}"}

    # A page's Python is one script, as in a notebook.
    examples = [example for example in examples_of(page) if example[0] != "python"]
    if script := "".join(code for language, code in examples_of(page) if language == "python"):
        examples.append(("python", script))
    for language, code in examples:
        if ".vdb" in code and not PROGRAM.with_name("photic-vdb").exists():
            continue
        provide(tmp_path, code, "".join(code for _, code in examples))
        for command in commands_for(language, code, tmp_path):
            result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=variables, timeout=120)
            assert result.returncode == 0, f"{code}\n{result.stderr}"
