#!/usr/bin/env python3
"""The FLIP error of denoised pictures: Cycles at --samples, and Photic in a third of that sampling time.

    flip.py build/photic kitchen.json toycar.json

Each is measured against its own long render. It needs bpy and flip-evaluator from PyPI; README.md gives the method.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import flip_evaluator
import numpy as np

import peers
import pfm
from arrays import Array, Json

TIME_SHARE = 1 / 3


def displayed(radiance: Array, gain: float) -> Array:
    """One plain tone curve for both renderers."""
    exposed = gain * np.maximum(np.nan_to_num(radiance, posinf=0), 0)
    linear = exposed / (1 + exposed)
    return np.asarray(np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055), np.float32)


def flip(image: Array, reference: Array) -> float:
    gain = 0.25 / float(np.median(reference.mean(2)))
    return float(flip_evaluator.evaluate(displayed(reference, gain), displayed(image, gain), "LDR")[1])


def compare(scene: Path, folder: Path, args: argparse.Namespace) -> Json:
    def photic(name: str, *flags: object) -> tuple[Array, Json]:
        image, stats = folder / f"{scene.stem}-photic-{name}.pfm", folder / "stats.json"
        common = ["--denoise", "oidn", "--filter", "box", "--device", "cpu", "--stats", stats, *args.size]
        peers.run(args.program, "render", scene, "-o", image, *common, *flags)
        return pfm.read(image), peers.read_json(stats)

    prefix, counts = folder / f"{scene.stem}-cycles", (args.samples, args.longer * args.samples)
    if not args.reuse:
        peers.run(*peers.command("cycles", scene, prefix, "--samples", args.samples, "--denoised", *counts, *args.size))
    their_seconds = peers.read_json(f"{prefix}.json")["sampling_seconds"][0]
    theirs, their_reference = (pfm.read(Path(f"{prefix}-denoised-{count}.pfm")) for count in counts)
    ours, stats = photic("short", "--time", TIME_SHARE * their_seconds, "--seed", 1)
    reference, _ = photic("long", "--time", args.longer * TIME_SHARE * their_seconds, "--seed", 2)
    return {
        "scene": scene.stem,
        "cycles": {"samples": args.samples, "seconds": their_seconds, "flip": flip(theirs, their_reference)},
        "photic": {"samples": stats["samples"], "seconds": stats["sampling_seconds"], "flip": flip(ours, reference)},
        "upscaled": compare_upscaling(scene, folder, args) if args.upscaling else {},
    }


def compare_upscaling(scene: Path, folder: Path, args: argparse.Namespace) -> Json:
    """Display images at twice the size, against a render of that size."""

    def picture(name: str, size: str, *flags: object) -> str:
        path = folder / f"{scene.stem}-{name}.png"
        peers.run(args.program, "render", scene, "-o", path, "--size", size, "--samples", 128, "--no-dither", *flags)
        return str(path)

    half = "x".join(str(int(side) // 2) for side in args.size[1].split("x"))
    large = picture("large", args.size[1], "--seed", 2)
    kinds = {"plain": "--no-upscale-detail", "detail": "--upscale-detail"}
    pictures = {name: picture(name, half, "--upscale", 2, flag) for name, flag in kinds.items()}
    return {name: float(flip_evaluator.evaluate(large, path, "LDR")[1]) for name, path in pictures.items()}


def describe(result: Json) -> str:
    parts = [
        f"{name}: {side['seconds']:.2f} s, {side['samples']:.1f} samples, FLIP {side['flip']:.4f}"
        for name, side in (("Cycles", result["cycles"]), ("Photic", result["photic"]))
    ]
    parts += [f"upscaled, {name}: {error:.4f}" for name, error in result["upscaled"].items()]
    return f"{result['scene']:10} {' | '.join(parts)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--samples", type=int, default=16, help="Cycles' samples per pixel")
    parser.add_argument("--longer", type=int, default=12, help="how many times longer each reference is")
    parser.add_argument("--size", type=lambda size: ["--size", size], default="320x180", help="WxH")
    parser.add_argument("--keep", type=Path, help="a folder to leave the images in")
    parser.add_argument("--reuse", action="store_true", help="take Cycles' pictures and time from the --keep folder")
    parser.add_argument("--upscaling", action="store_true", help="also measure upscaling with and without detail")
    parser.add_argument("--json", type=Path, help="a file for the results")
    args = parser.parse_args()
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
    results = []
    for scene in args.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            results.append(compare(scene, args.keep or Path(scratch), args))
        print(describe(results[-1]), flush=True)
    if args.json:
        args.json.write_text(json.dumps({"command": sys.argv, "scenes": results}, indent=1))
    return int(any(result["photic"]["flip"] >= result["cycles"]["flip"] for result in results))


if __name__ == "__main__":
    sys.exit(main())
