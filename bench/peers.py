"""Runs another renderer on a Photic scene file, through its adapter render_with_PEER.py.

An adapter writes PREFIX-SEED.pfm for each seed, and PREFIX.json with `version` and each seed's `sampling_seconds`.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import pfm
from arrays import Array, Json
from trial import Trial

PEERS = ("cycles", "mitsuba")
BENCH = Path(__file__).parent


def command(peer: str, scene: Path, prefix: Path, *flags: object) -> list[object]:
    return [sys.executable, BENCH / f"render_with_{peer}.py", scene, prefix, *flags]


def run(*words: object) -> str:
    """The command's output. If it fails, so does this program."""
    result = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{words[0]} exited {result.returncode}: {(result.stderr or result.stdout).strip()[-1500:]}")
    return result.stdout


def read_json(path: Path | str) -> Json:
    content: Json = json.loads(Path(path).read_text())
    return content


def adapter_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scene", type=Path)
    parser.add_argument("prefix")
    parser.add_argument("--samples", type=int, default=16)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument(
        "--size", type=lambda text: list(map(int, text.split("x"))), help="WxH, in place of the scene's"
    )
    return parser


def require_known(given: Iterable[str], known: Iterable[str]) -> None:
    """A key that an adapter passed over would make the two renderers' scenes differ unnoticed."""
    if unknown := set(given).difference(known):
        raise NotImplementedError(f"the adapter does not translate {', '.join(sorted(unknown))}")


class CyclesTrial(Trial):
    """Puts the closed-form cases to Cycles, to check its adapter."""

    def call(self, *arguments: object, timeout: float = 120) -> subprocess.CompletedProcess[str]:
        raise NotImplementedError("this case is about Photic's command line")

    def render(self, scene: Json | Path, *flags: object, samples: int = 256) -> Array:
        if flags:
            self.call(*flags)
        words = command("cycles", self.write(scene), self.folder / "image", "--samples", samples, "--cold")
        result = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)
        kind, _, cause = result.stderr.strip().rpartition("\n")[2].partition(": ")
        if kind == "NotImplementedError":
            raise NotImplementedError(cause)
        assert result.returncode == 0, f"{kind}: {cause}"
        return pfm.read(self.folder / "image-1.pfm")
