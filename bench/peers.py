"""Runs another renderer on a Photic scene file, through its adapter render_with_PEER.py.

An adapter writes PREFIX-SEED.pfm for each seed, and PREFIX.json with `version` and each seed's `sampling_seconds`.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import pfm
from arrays import Array, Json
from placement import AIM_KEYS, PLACEMENT_KEYS, box
from trial import Trial

PEERS = ("cycles", "mitsuba", "luxcore")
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


def scaled_size(scene: Path, scale: float) -> str:
    """As WxH."""
    return "x".join(str(round(side * scale)) for side in read_json(scene)["render"]["size"])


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


def read_simple_scene(args: argparse.Namespace) -> Json:
    """The scene, if it has only what both the Mitsuba and the LuxCore adapter translate."""
    spec = read_json(args.scene)
    require_known(spec, ("models", "lights", "volumes", "environment", "camera", "render"))
    require_known(spec["render"], ("size", "bounces"))
    require_known(spec["camera"], ("fov_y", *AIM_KEYS))
    require_known(spec["environment"], ("file" if "file" in spec["environment"] else "color", "intensity"))
    for key in ("models", "lights", "volumes"):
        spec.setdefault(key, [])
    for model in spec["models"]:
        require_known(model, ["file"])
    for light in spec["lights"]:
        require_known(light, ("type", "color", "intensity", "size", "angular_diameter", *AIM_KEYS))
        require_known([light["type"]], ("directional", "rect"))
    for volume in spec["volumes"]:
        require_known(volume, ("min", "max", "extinction", "albedo", "anisotropy", *PLACEMENT_KEYS))
        if abs(np.linalg.solve(box(volume), [*spec["camera"]["position"], 1])[:3]).max() < 1:
            require_known(["a camera in fog"], ())
    require_known(["a second volume" for _ in spec["volumes"][1:]], ())
    spec["render"] = {"bounces": 32} | spec["render"] | ({"size": args.size} if args.size else {})
    return spec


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
