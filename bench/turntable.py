#!/usr/bin/env python3
"""The whole time of a turntable of PNGs, beside that of a Blender script with no less error. Neither denoises.

turntable.py build/photic toycar.json [--views 36] [--size 512x512] [--samples 32]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

import peers
import pfm
from arrays import Array
from measure import Measure, relative_brightness
from race import BRIGHTNESS, LONGER
from startup import cost


class Turntable:
    """The error is measured on a few evenly spaced views, which are among those that are timed."""

    def __init__(self, scene: Path, folder: Path, args: argparse.Namespace) -> None:
        self.scene, self.folder, self.args = scene, folder, args
        peers.run(*self.photic(args.views, "cameras/####.pfm", "--samples", 1, "--size", "1x1", "--write-camera"))
        self.cameras = sorted((folder / "cameras").glob("*.json"))

    def photic(self, views: int, output: str, *flags: object) -> list[object]:
        words = ["render", self.scene, "-o", self.folder / output, "--turntable", views, "--size", self.args.size]
        return [self.args.program, *words, "--filter", "box", "--denoise", "none", "--device", "cpu", *flags]

    def cycles(self, cameras: list[Path], *flags: object) -> list[object]:
        words = [peers.BENCH / "turntable_with_cycles.py", self.scene, self.folder / "cycles", "--size", self.args.size]
        return [sys.executable, *words, "--samples", self.args.samples, *flags, "--cameras", *cameras]

    def read(self, name: str, seed: int) -> list[Array]:
        paths = (self.folder / f"{name}-{seed}-{view}.pfm" for view in range(self.args.measured))
        return [np.nan_to_num(pfm.read(path, np.float32), posinf=0) for path in paths]

    def ours(self, seconds: float, seed: int) -> list[Array]:
        peers.run(*self.photic(self.args.measured, f"photic-{seed}-#.pfm", "--time", seconds, "--seed", seed))
        return self.read("photic", seed)

    def theirs(self) -> list[list[Array]]:
        peers.run(*self.cycles(self.cameras[:: self.args.views // self.args.measured], "--radiance", "--seeds", 1, 2))
        return [list(pair) for pair in zip(self.read("cycles", 1), self.read("cycles", 2), strict=True)]


def match_error(table: Turntable, guess: float) -> tuple[float, float, float]:
    """The seconds for each view at which Photic has no more error than Cycles, their ratio, and the brightness."""
    references, theirs = table.ours(LONGER * guess, 3), table.theirs()
    measures = [Measure(reference) for reference in references]
    brightness = np.mean(
        [relative_brightness(ours, (a + b) / 2) for ours, (a, b) in zip(references, theirs, strict=True)]
    )
    their_error = np.mean([measure.noise(pair) for measure, pair in zip(measures, theirs, strict=True)]) * brightness**2
    seconds, best = guess, (np.inf, np.inf)
    for _ in range(8):
        views = zip(measures, references, table.ours(seconds, 1), table.ours(seconds, 2), strict=True)
        share = 1 + seconds / (LONGER * guess)
        errors = [max(measure.noise([a, b]), measure.error(a - long) / share) for measure, long, a, b in views]
        ratio = float(np.mean(errors) / their_error)
        if ratio <= 1:
            best = min(best, (seconds, ratio))
        if 0.9 < ratio <= 1:
            break
        seconds *= (ratio / 0.95) ** 0.8
    if np.isinf(best[0]):
        sys.exit(f"{table.scene.stem}: Photic did not reach Cycles' error")
    return *best, float(brightness)


def compare(scene: Path, folder: Path, args: argparse.Namespace) -> float:
    table = Turntable(scene, folder, args)
    their_time, _ = cost(table.cycles(table.cameras))
    seconds, ratio, brightness = match_error(table, their_time / args.views / 5)
    our_time, _ = cost(table.photic(args.views, "photic-##.png", "--time", seconds))
    print(
        f"{scene.stem:10} Blender: {their_time:6.2f} s | Photic: {our_time:6.2f} s, of which sampling "
        f"{seconds * args.views:.2f}, at {ratio:.2f} of the error and {brightness:.3f} of the brightness | "
        f"{our_time / their_time:.3f} of the time",
        flush=True,
    )
    return our_time / their_time if BRIGHTNESS[0] < brightness < BRIGHTNESS[1] else np.inf


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("scenes", type=Path, nargs="+", help="scene files, whose camera goes round its target")
    parser.add_argument("--views", type=int, default=36)
    parser.add_argument("--measured", type=int, default=4, help="views on which the error is measured")
    parser.add_argument("--size", default="512x512")
    parser.add_argument("--samples", type=int, default=32, help="Cycles' samples per pixel")
    parser.add_argument("--goal", type=float, default=1, help="fail if any scene takes a larger share of the time")
    parser.add_argument("--keep", type=Path, help="a folder to leave the images in")
    args = parser.parse_args()
    if args.views % args.measured:
        parser.error("--measured must divide --views")
    shares = []
    for scene in args.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            shares.append(compare(scene, args.keep / scene.stem if args.keep else Path(scratch), args))
    return int(max(shares) > args.goal)


if __name__ == "__main__":
    sys.exit(main())
