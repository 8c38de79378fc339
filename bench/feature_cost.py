#!/usr/bin/env python3
"""What a feature costs Photic: a scene that has it against the same scene without it.

feature_cost.py build/photic scenes/dispersion.json scenes/glass.json
"""

import argparse
import tempfile
from pathlib import Path

from measure import Measure, render_photic


def seconds_and_error(scene: Path, args: argparse.Namespace) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        *pair, (reference, _) = (
            render_photic(args.program, scene, Path(scratch, "image"), seed, args.device, "--samples", samples)
            for seed, samples in ((1, args.samples), (2, args.samples), (3, 4 * args.samples))
        )
    return min(stats["sampling_seconds"] for _, stats in pair), Measure(reference).noise([image for image, _ in pair])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("scene", type=Path)
    parser.add_argument("without", type=Path)
    parser.add_argument("--samples", type=int, default=32)
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    (seconds, error), (plain_seconds, plain_error) = (seconds_and_error(s, args) for s in (args.scene, args.without))
    cost, noise = seconds / plain_seconds, error / plain_error
    print(f"{seconds:.3f} s against {plain_seconds:.3f} s: {cost:.2f}x a sample, {cost * noise:.2f}x to equal error")


if __name__ == "__main__":
    main()
