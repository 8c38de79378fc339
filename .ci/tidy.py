"""tidy.py BUILD FILE...: clang-tidy on every core, once for each source however often it is compiled.

A header is checked through a source that includes it.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

# The analyser's default of 225,000 steps a function takes minutes on the kernels.
CLANG_FLAGS = ("-Wno-unknown-warning-option", "-Wno-error", "-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000")


@cache
def includes(path: Path) -> list[Path]:
    names = re.findall(r'^\s*#\s*include "(.+)"', path.read_text(), re.MULTILINE)
    folders = (path.parent, Path("src"), Path("include"), Path("tests"))
    return [(folder / name).resolve() for name in names for folder in folders if (folder / name).is_file()]


def reach(source: Path) -> set[Path]:
    found, pending = {source}, [source]
    while pending:
        new = set(includes(pending.pop())) - found
        found |= new
        pending += new
    return found


def sources_for(files: set[Path], compiled: list[Path]) -> list[Path]:
    chosen = [source for source in compiled if source in files]
    missing = files.difference(*map(reach, chosen))
    for source in compiled:
        if missing & reach(source):
            chosen.append(source)
            missing -= reach(source)
    for path in sorted(missing):
        print(f"{os.path.relpath(path)}: not tidied, as no C source of this build uses it")
    return sorted(chosen, key=lambda source: -len(reach(source)))


def tidy(database: str, source: Path) -> bool:
    command = ["clang-tidy", "--quiet", "-p", database, *(f"--extra-arg={flag}" for flag in CLANG_FLAGS), str(source)]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode:
        print(result.stdout, flush=True)
    return result.returncode == 0


def main() -> int:
    build, *names = sys.argv[1:]
    entries = json.loads(Path(build, "compile_commands.json").read_text())
    # The tests compile the GPU kernels as C.
    commands = {Path(item["file"]).resolve(): item for item in entries if item["file"].endswith((".c", ".cu"))}
    sources = sources_for({Path(name).resolve() for name in names}, [path for path in commands if path.exists()])
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        passed = list(pool.map(lambda source: tidy(database, source), sources))
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
