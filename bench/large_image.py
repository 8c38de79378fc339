#!/usr/bin/env python3
"""Peak resident memory of a large denoised picture under a budget. Further flags go to photic.

large_image.py build/photic gallery.json --size 8192x8192 --budget 1907
"""

import argparse
import sys
import tempfile
from pathlib import Path

from peers import read_json
from startup import cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("program")
    parser.add_argument("scene")
    parser.add_argument("--size", default="8192x8192")
    parser.add_argument("--budget", type=float, default=1907, help="MiB; the default is 2 GB")
    parser.add_argument("--samples", type=int, default=4)
    parser.add_argument("--keep", type=Path, help="where to leave the picture")
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "stats.json")
        command = [arguments.program, "render", arguments.scene, "-o", arguments.keep or Path(folder, "large.png")]
        command += ["--size", arguments.size, "--samples", arguments.samples, "--denoise", "oidn"]
        seconds, resident = cost([*command, "--memory-budget", arguments.budget, "--stats", report, *flags])
        stats = read_json(report)
    print(
        f"{arguments.size}: {resident:.0f} MiB resident of {arguments.budget:.0f}, "
        f"{stats['scratch_bytes'] / (1 << 20):.0f} MiB of scratch files, {seconds:.1f} s "
        f"(sampling {stats['sampling_seconds']:.1f}, finishing {stats['display_seconds']:.1f})"
    )
    sys.exit(resident > arguments.budget)


if __name__ == "__main__":
    main()
