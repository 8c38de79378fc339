#!/usr/bin/env python3
"""Checks a GPU's images against the CPU's, that they repeat, and how fast they come. Without a GPU it skips.

    gpu.py build/photic SCENE.json ... [--limit kitchen=1] [--json results.json]

Agreement is the GPU's distance from a CPU render over that of a second CPU render, all with other seeds. It is 1 where
the devices agree. Pixels are averaged in blocks first, which shrinks the noise and leaves any bias.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from arrays import Array, Json
from measure import Measure, relative_brightness, render_photic

COMPARED = ("--size", "480x272", "--samples", 32)
TIMED = ("--size", "1920x1080", "--samples", 64, "--bounces", 6)
BLOCK = 8
MOST_DISTANCE = 1.3


def in_blocks(image: Array) -> Array:
    blocks: Array = image.reshape(image.shape[0] // BLOCK, BLOCK, -1, BLOCK, 3).mean((1, 3))
    return blocks


def check(program: str, scene: Path, prefix: Path) -> Json:
    ours, first, second = (
        render_photic(program, scene, prefix, seed, device, *COMPARED)[0]
        for seed, device in enumerate(("cuda", "cpu", "cpu"))
    )
    measure = Measure(in_blocks(first), trim=0.01)
    (image, stats), (again, again_stats) = (render_photic(program, scene, prefix, 0, "cuda", *TIMED) for _ in range(2))
    seconds = min(stats["sampling_seconds"], again_stats["sampling_seconds"])
    return {
        "scene": scene.stem,
        "device": stats["device_name"],
        "agreement": measure.error(in_blocks(ours - first)) / measure.error(in_blocks(second - first)),
        "brightness": relative_brightness(ours, (first + second) / 2),
        "repeats": bool(np.array_equal(image, again)) and stats["device"] == again_stats["device"] == "cuda",
        "build_seconds": stats["build_seconds"],
        "seconds": seconds,
        "rays_per_second": stats["rays"] / seconds,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--limit", action="append", default=[], help="NAME=SECONDS that a scene may take")
    parser.add_argument("--json", type=Path, help="a file for the results")
    args = parser.parse_args()
    limits = {name: float(seconds) for name, seconds in (limit.split("=") for limit in args.limit)}
    devices = subprocess.run([args.program, "devices"], capture_output=True, text=True, check=True).stdout
    if not any(line.startswith("cuda") and "unavailable" not in line for line in devices.splitlines()):
        print(f"skipped, as no GPU works:\n{devices}", end="")
        return 0

    results = []
    for scene in args.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            result = check(args.program, scene, Path(scratch, scene.stem))
        is_in_time = result["seconds"] <= limits.get(scene.stem, np.inf)
        results.append(result | {"passed": result["agreement"] < MOST_DISTANCE and result["repeats"] and is_in_time})
        print(
            f"{scene.stem:10} agreement {result['agreement']:.2f}, brightness {result['brightness']:.4f}, "
            f"{'repeats' if result['repeats'] else 'DOES NOT REPEAT'} | build {result['build_seconds']:.2f} s, "
            f"sampling {result['seconds']:.3f} s, {result['rays_per_second'] / 1e6:.0f} M rays/s"
            f"{'' if results[-1]['passed'] else ' | FAILED'}",
            flush=True,
        )
    if args.json:
        args.json.write_text(json.dumps(results, indent=1))
    return int(not all(result["passed"] for result in results))


if __name__ == "__main__":
    sys.exit(main())
