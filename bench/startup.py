#!/usr/bin/env python3
"""Wall time and peak memory of whole one-sample runs, from process start to the written image, beside Blender's.

startup.py build/photic --scene kitchen.json --box Box.glb
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import peers


def cost(command: list[object], on_cpu: bool = False) -> tuple[float, float]:
    """Seconds on the wall or on the CPU, and peak resident MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command[0]} exited {process.returncode}")
    return usage.ru_utime + usage.ru_stime if on_cpu else seconds, usage.ru_maxrss / 1024


def compare(program: str, scene: Path, folder: Path, repeats: int) -> None:
    ours: list[object] = [program, "render", scene, "-o", folder / "photic.pfm", "--samples", 1, "--device", "cpu"]
    theirs = peers.command("cycles", scene, folder / "cycles", "--samples", 1, "--cold")
    (our_time, our_peak), (their_time, their_peak) = (min(cost(run) for _ in range(repeats)) for run in (ours, theirs))
    print(
        f"{scene.stem:10} Blender: {their_time:6.3f} s, {their_peak:5.0f} MiB | "
        f"Photic: {our_time:6.3f} s, {our_peak:5.0f} MiB | "
        f"{our_time / their_time:.3f} of the time, {our_peak / their_peak:.3f} of the memory",
        flush=True,
    )


def scene_around(model: Path, folder: Path) -> Path:
    scene = {
        "models": [{"file": str(model.resolve())}],
        "camera": {"position": [2, 1.5, 3], "target": [0, 0, 0], "fov_y": 30},
        "environment": {"color": [1, 1, 1]},
        "render": {"size": [64, 64]},
    }
    path = folder / f"{model.stem}.json"
    path.write_text(json.dumps(scene))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("--scene", type=Path, action="append", default=[], help="a scene file")
    parser.add_argument("--box", type=Path, action="append", default=[], help="a unit-sized model, rendered at 64×64")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for scene in args.scene + [scene_around(model, Path(scratch)) for model in args.box]:
            compare(args.program, scene, Path(scratch), args.repeats)


if __name__ == "__main__":
    main()
