"""Copies the libraries that installed programs need out of a conda environment, with their licences.

Each copy gets a private name, and so does each of its symbols. The name alone is not enough: the loader binds a symbol
to the first library that has it, and would mix our libstdc++ or TBB with those of the program that loads Photic.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

NEVER_BUNDLED = ("libmpi",)  # a cluster has its own


def run(*command: object) -> str:
    return subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True, check=True).stdout


@dataclass
class Binary:
    source: Path
    target: Path
    needs: list[str]
    defined: set[str]
    undefined: set[str]


def read(source: Path, target: Path) -> Binary:
    defined: set[str] = set()
    undefined: set[str] = set()
    for line in run("nm", "--dynamic", "--portability", source).splitlines():
        name, kind = line.split()[:2]
        if kind != "A":  # the name of a version
            (undefined if kind in "Uwv" else defined).add(name.partition("@")[0])
    return Binary(source, target, run("patchelf", "--print-needed", source).split(), defined, undefined)


def private_name(name: str) -> str:
    return name.replace(".so", "-photic.so", 1)


class Bundle:
    def __init__(self, environment: Path, folder: Path) -> None:
        self.environment, self.folder = environment, folder
        self.libraries: dict[str, Binary] = {}  # by their public names
        self.used: set[str] = set()

    def library(self, name: str) -> Binary | None:
        source = self.environment / "lib" / name
        if name not in self.libraries and source.exists() and not name.startswith(NEVER_BUNDLED):
            self.libraries[name] = read(source.resolve(), self.folder / private_name(name))
        return self.libraries.get(name)

    def follow(self, binary: Binary) -> None:
        """Leaves out what is linked but never called, such as the 40 MB of ICU that OpenVDB names."""
        for name in binary.needs:
            library = self.library(name)
            if library and name not in self.used and library.defined & binary.undefined:
                self.used.add(name)
                self.follow(library)

    def relink(self, binary: Binary, symbols: set[str], folders: list[Path]) -> None:
        edits: list[object] = []
        for name in binary.needs:
            if name in self.used:
                edits += ["--replace-needed", name, private_name(name)]
            elif name in self.libraries:
                edits += ["--remove-needed", name]
        if binary.target.parent == self.folder:
            edits += ["--set-soname", binary.target.name]
        paths = [f"$ORIGIN/{os.path.relpath(folder, binary.target.parent)}" for folder in folders]
        run("strip", "--strip-unneeded", binary.target)
        with tempfile.NamedTemporaryFile("w") as names:
            names.writelines(f"{name} {name}.photic\n" for name in symbols & (binary.defined | binary.undefined))
            names.flush()
            if names.tell():
                run("patchelf", "--rename-dynamic-symbols", names.name, binary.target)
        run("patchelf", *edits, "--set-rpath", ":".join(paths), binary.target)


def copy_licences(environment: Path, sources: list[Path], folder: Path) -> None:
    names = {str(source.relative_to(environment)) for source in sources}
    lines = ["Photic comes with these libraries, as conda-forge built them. Their names and symbols were changed.", ""]
    for record in sorted((environment / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        if names.isdisjoint(package["files"]):
            continue
        lines.append(f"{package['name']} {package['version']} ({package['build']}): {package['license']}")
        texts = Path(package["extracted_package_dir"], "info/licenses")
        installed = [environment / name for name in package["files"] if name.startswith("share/licenses/")]
        (folder / package["name"]).mkdir(parents=True, exist_ok=True)
        if texts.is_dir():
            shutil.copytree(texts, folder / package["name"], dirs_exist_ok=True)
        elif not installed:
            print(f"bundle.py: no licence text of {package['name']} was found in {texts}")
        for text in installed:
            shutil.copy(text, folder / package["name"])
    (folder / "BUNDLED.txt").write_text("\n".join([*lines, ""]))


def glibc_floor(files: list[Path]) -> str:
    versions = re.findall(r"\(?GLIBC_2\.(\d+)", run("objdump", "--private-headers", *files))
    return f"2.{max(map(int, versions))}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--environment", type=Path, required=True)
    parser.add_argument("--libraries", type=Path, required=True, help="where libphotic is; the copies go in photic/")
    parser.add_argument("--licences", type=Path, required=True)
    parser.add_argument("--opened", nargs="*", default=[], help="libraries that are opened by name, and so keep it")
    parser.add_argument("--files", type=Path, nargs="+", required=True, help="changed in place")
    args = parser.parse_args()

    bundle = Bundle(args.environment.resolve(), args.libraries / "photic")
    ours = [read(path, path) for path in args.files]
    opened = [read((bundle.environment / "lib" / name).resolve(), bundle.folder / name) for name in args.opened]
    for binary in ours + opened:
        bundle.follow(binary)
    private = [bundle.libraries[name] for name in sorted(bundle.used)]
    symbols = set().union(*(library.defined for library in private))

    bundle.folder.mkdir(exist_ok=True)
    for binary in private + opened:
        binary.target.unlink(missing_ok=True)  # a running program may have it mapped
        shutil.copy(binary.source, binary.target)
        binary.target.chmod(0o755)
        bundle.relink(binary, symbols, [bundle.folder])
    for binary in ours:
        bundle.relink(binary, symbols, [args.libraries, bundle.folder])
    copy_licences(bundle.environment, [binary.source for binary in private + opened], args.licences)
    floor = glibc_floor([binary.target for binary in private + opened + ours])
    (bundle.folder / "glibc.txt").write_text(f"{floor}\n")
    print(f"-- Bundled {len(private + opened)} libraries; the result needs glibc {floor} or later")


if __name__ == "__main__":
    main()
