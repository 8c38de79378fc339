#!/usr/bin/env python3
"""What `photic check` estimates, beside what the same job then takes. Further flags go to both commands.

estimates.py build/photic gallery.json kitchen.json --samples 4
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from peers import read_json
from startup import cost

MIB = 1 << 20
TOLERANCE = 0.15


def compare(program: str, scene: Path, output: Path, flags: list[str]) -> float:
    """Prints a row, and gives the larger relative error of the two estimates of memory."""
    job = [str(scene), "-o", str(output), *flags]
    estimate = json.loads(subprocess.run([program, "check", *job], stdout=subprocess.PIPE, check=True).stdout)
    _, resident = cost([program, "render", *job, "--stats", output.with_suffix(".json")])
    stats = read_json(output.with_suffix(".json"))
    pairs = [
        ("counted MiB", estimate["counted_bytes"] / MIB, stats["peak_bytes"] / MIB),
        ("resident MiB", estimate["resident_bytes"] / MIB, resident),
        ("sampling s", estimate["sampling_seconds"], stats["sampling_seconds"]),
        ("finishing s", estimate["finishing_seconds"], stats["display_seconds"]),
    ]
    cells = [f"{name} {guess:6.1f} of {real:6.1f} ({guess / real - 1:+4.0%})" for name, guess, real in pairs]
    print(f"{scene.stem:10} {output.suffix:5}", " | ".join(cells), flush=True)
    return max(abs(float(guess / real) - 1) for _, guess, real in pairs[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("program")
    parser.add_argument("scenes", nargs="+", type=Path)
    parser.add_argument("--formats", default="pfm,png", help="radiance is not denoised, and a picture is")
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        worst = max(
            compare(arguments.program, scene, Path(folder, f"picture.{extension}"), flags)
            for scene in arguments.scenes
            for extension in arguments.formats.split(",")
        )
    print(f"the largest error in memory is {worst:.1%}")
    sys.exit(worst > TOLERANCE)


if __name__ == "__main__":
    main()
