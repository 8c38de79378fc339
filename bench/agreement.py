#!/usr/bin/env python3
"""Tests that default renders and --plain ones agree within their noise. README.md gives the method.

agreement.py build/photic SCENE.json ... [--scale 0.15] [--seconds 1.5] [--keep kept]
"""

import argparse
import itertools
import math
import os
import shlex
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import pfm
from arrays import Array
from measure import render_photic
from peers import scaled_size

# Pixels in a square of this side share their samples' schedule, so the square counts as one observation.
CELL = 4
GRIDS = (1, 2, 4)
CHANNELS = ("red", "green", "blue")
# Sums of floats differ by this much, where there is no noise to hide it.
ROUNDING = 1e-4
UNSEEN_FIREFLIES = 2


@dataclass(frozen=True)
class Difference:
    """Of one block's mean, as a share of the plain one."""

    place: str
    change: float
    standard_error: float
    chance: float


def student_tails(t: float, freedom: float) -> float:
    """The chance of a Student's t as far from zero as this, by integrating over the angle atan(t / √freedom)."""

    def beyond(start: float) -> float:
        width = math.pi / 2 - start
        return width * float((np.cos(start + width * (np.arange(4096) + 0.5) / 4096) ** (freedom - 1)).mean())

    return beyond(math.atan(abs(t) / math.sqrt(freedom))) / beyond(0)


def cells(images: Array) -> Array:
    *seeds, height, width, _ = images.shape
    rows, columns = height // CELL, width // CELL
    whole = images[..., : rows * CELL, : columns * CELL, :].astype(float)
    return np.asarray(whole.reshape(*seeds, rows, CELL, columns, CELL, 3).mean((-4, -2)))


def welch(place: str, default: Array, plain: Array, fireflies: Array) -> Difference:
    """Each side is (seed, cell). `fireflies` is what each side's brightest one, from anywhere, would add to a cell."""
    seeds, level = len(plain), max(plain.mean(), default.mean(), 1e-30)
    by_cell = np.concatenate([side.var(0, ddof=1) for side in (default, plain)]) / (seeds * plain.shape[1] ** 2)
    # Photons make the noise of distant cells correlate, which only the spread of whole blocks shows.
    by_block = sum(side.mean(1).var(ddof=1) for side in (default, plain)) / seeds
    change = float(default.mean() - plain.mean())
    # The darker side may have met none of its fireflies here, and then its variance knows nothing of them.
    unseen = UNSEEN_FIREFLIES * fireflies[int(change > 0)] / plain.size
    error = math.sqrt(max(by_cell.sum(), by_block) + unseen**2 + (ROUNDING * level) ** 2)
    # A firefly that rules the variance leaves few degrees of freedom, which widens the test.
    freedom = (seeds - 1) * max(by_cell.sum() ** 2 / max((by_cell**2).sum(), 1e-300), 1)
    if by_block > 4 * by_cell.sum():
        freedom = 2 * (seeds - 1)
    unit = plain.mean() or level
    return Difference(place, change / unit, error / unit, student_tails(change / error, freedom))


def compare(default: list[Array], plain: list[Array], pilot: Array) -> list[Difference]:
    """The whole picture first, then each block and channel. `pilot` is one more render, which weighs the cells."""
    level = cells(pilot).mean(-1, keepdims=True)
    weight = 1 / (level + np.median(level) + 0.01 * level.mean())
    sides = cells(np.array([default, plain]))
    fireflies = (sides - np.median(sides, 1, keepdims=True)).max((1, 2, 3))
    sides, shape = sides * weight, (2, len(plain), -1)
    default_cells, plain_cells = sides.mean(-1).reshape(shape)
    found = [welch("the whole picture", default_cells, plain_cells, fireflies.mean(-1) * weight.mean())]
    for grid in GRIDS:
        rows, columns = (np.array_split(range(length), grid) for length in weight.shape[:2])
        for row, column, channel in itertools.product(range(grid), range(grid), range(3)):
            down, across = np.ix_(rows[row], columns[column])
            place = f"{CHANNELS[channel]} in row {row + 1}, column {column + 1} of {grid}"
            default_cells, plain_cells = sides[..., down, across, channel].reshape(shape)
            found.append(welch(place, default_cells, plain_cells, fireflies[:, channel] * weight[down, across].mean()))
    return found


def corrected_chance(differences: list[Difference]) -> float:
    """Bonferroni's correction, with half of the risk given to the whole picture."""
    whole, *blocks = differences
    return min(1, 2 * whole.chance, 2 * len(blocks) * min(block.chance for block in blocks))


def render_all(scene: Path, folder: Path, args: argparse.Namespace) -> list[Array]:
    """Default renders and then plain ones; the first is the pilot."""

    def render(index: int) -> Array:
        flags = ["--size", scaled_size(scene, args.scale), "--time", args.seconds, "--threads", 1, *args.flags]
        flags += ["--plain"] * (index > args.seeds)
        return render_photic(args.program, scene, folder / str(index), args.first_seed + index, "cpu", *flags)[0]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(render, range(2 * args.seeds + 1)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--scale", type=float, default=0.15, help="of each scene's own width and height")
    parser.add_argument("--seconds", type=float, default=1.5, help="for each render, on one thread")
    parser.add_argument("--seeds", type=int, default=4, help="renders on each side, at least 2")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--risk", type=float, default=0.01, help="of a false alarm, over all the scenes")
    parser.add_argument("--gain", type=float, default=1.02, help="a fault to plant, to see whether it is caught")
    parser.add_argument("--flags", type=shlex.split, default=[], help="more flags for photic render")
    parser.add_argument("--keep", type=Path, help="a folder for the mean image of each side")
    args = parser.parse_args()
    if args.seeds < 2:
        parser.error("noise shows only between 2 seeds or more")
    risk, failures = args.risk / len(args.scenes), 0
    for scene in args.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            pilot, *images = render_all(scene, Path(scratch), args)
        default, plain = images[: args.seeds], images[args.seeds :]
        differences = compare(default, plain, pilot)
        whole, worst = differences[0], min(differences, key=lambda difference: difference.chance)
        chance = corrected_chance(differences)
        caught = corrected_chance(compare([args.gain * image for image in default], plain, pilot)) < risk
        failures += chance < risk
        print(
            f"{scene.stem:10} {'DIFFERS' if chance < risk else 'agrees'}, p = {chance:.2g} | "
            f"{whole.change:+.2%} ± {whole.standard_error:.2%} | least likely: {worst.change:+.2%} ± "
            f"{worst.standard_error:.2%}, {worst.place} | gain of {args.gain} {'caught' if caught else 'MISSED'}",
            flush=True,
        )
        if args.keep:
            args.keep.mkdir(parents=True, exist_ok=True)
            for name, side in (("default", default), ("plain", plain)):
                pfm.write(args.keep / f"{scene.stem}-{name}.pfm", np.mean(side, 0))
    print(f"{failures} of {len(args.scenes)} scenes differ")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
