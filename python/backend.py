"""What pip calls to build Photic (PEP 517). It runs `make`, so the libraries come from where they always do."""

import base64
import hashlib
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

PROJECT = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
VERSION = re.findall(r"project\(photic VERSION (\S+)", Path("CMakeLists.txt").read_text(encoding="utf-8"))[0]
NAME = f"photic-{VERSION}"

# It starts the real program without importing NumPy.
COMMAND = """#!python
import importlib.util, os, signal, sys

program = os.path.join(os.path.dirname(importlib.util.find_spec("_photic").origin), "bin", "photic")
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
os.execv(program, [program, *sys.argv[1:]])
"""


def metadata() -> bytes:
    lines = ["Metadata-Version: 2.4", "Name: photic", f"Version: {VERSION}", f"Summary: {PROJECT['description']}"]
    lines += [f"License-Expression: {PROJECT['license']}", f"Requires-Python: {PROJECT['requires-python']}"]
    lines += [f"Requires-Dist: {requirement}" for requirement in PROJECT["dependencies"]]
    lines += ["Description-Content-Type: text/markdown", "", Path(PROJECT["readme"]).read_text(encoding="utf-8")]
    return "\n".join(lines).encode()


def gather(build: Path, root: Path) -> str:
    """Lays out the wheel's files, and gives its platform."""
    native, data = root / "_photic", root / f"{NAME}.data"
    command = ["make", "install", f"BUILD={build}", f"PREFIX={native}"]
    path = f"{os.environ['PATH']}:{Path(sys.executable).parent}"  # the system's Python may be too old
    subprocess.run(command, stdout=sys.stderr, env=os.environ | {"PATH": path, "DESTDIR": ""}, check=True)
    shutil.copytree("python/photic", root / "photic", ignore=shutil.ignore_patterns("__pycache__"))
    generated = shutil.ignore_patterns("__pycache__", "lib")
    shutil.copytree(build / "python/_photic", native, ignore=generated, dirs_exist_ok=True)

    # A wheel has no links, so the library stays only under the name that programs ask for.
    (native / "lib/libphotic.so").unlink()
    for link in [path for path in native.rglob("*") if path.is_symlink()]:
        link.resolve().replace(link)
    for folder in ("include", "lib/cmake", "lib/pkgconfig", "share/doc"):
        shutil.rmtree(native / folder)
    (root / f"{NAME}.dist-info").mkdir()
    (native / "share/licenses/photic").rename(root / f"{NAME}.dist-info/licenses")
    (native / "share/licenses").rmdir()
    shutil.move(native / "share", data / "data/share")
    (data / "scripts").mkdir()
    (data / "scripts/photic").write_text(COMMAND)
    (data / "scripts/photic").chmod(0o755)

    floor = native / "lib/photic/glibc.txt"
    system = f"manylinux_{floor.read_text().strip().replace('.', '_')}" if floor.exists() else "linux"
    return f"{system}_{platform.machine()}"


def record_line(root: Path, path: Path) -> str:
    content = path.read_bytes()
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{path.relative_to(root)},sha256={digest},{len(content)}\n"


def build_wheel(
    wheel_directory: str, config_settings: dict[str, str] | None = None, metadata_directory: str | None = None
) -> str:
    """The setting `build` names the build folder."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        tag = f"py3-none-{gather(Path((config_settings or {}).get('build', 'build')), root)}"
        info = root / f"{NAME}.dist-info"
        (info / "METADATA").write_bytes(metadata())
        (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: photic\nRoot-Is-Purelib: false\nTag: {tag}\n")
        files = sorted(path for path in root.rglob("*") if path.is_file())
        lines = [record_line(root, path) for path in files]
        (info / "RECORD").write_text("".join([*lines, f"{info.name}/RECORD,,\n"]))
        wheel = Path(wheel_directory, f"{NAME}-{tag}.whl")
        with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for path in [*files, info / "RECORD"]:
                archive.write(path, path.relative_to(root))
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    names = subprocess.run(["git", "ls-files"], stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    with tarfile.open(Path(sdist_directory, f"{NAME}.tar.gz"), "w:gz") as archive:
        for name in names:
            archive.add(name, f"{NAME}/{name}")
        entry = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        entry.size = len(metadata())
        archive.addfile(entry, io.BytesIO(metadata()))
    return f"{NAME}.tar.gz"


if __name__ == "__main__":
    print(build_wheel(sys.argv[1], {"build": sys.argv[2]}))
