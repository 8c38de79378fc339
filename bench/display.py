#!/usr/bin/env python3
"""Seconds from the last sample to a written 1920×1080 image, for several display settings.

display.py build/photic
"""

import argparse
import json
import tempfile
from pathlib import Path

from peers import read_json, run

SCENE = {
    "shapes": [{"type": "plane", "scale": 100}, {"type": "sphere", "position": [0, 1, 0]}],
    "camera": {"position": [0, 4, 5], "target": [0, 1, 0]},
    "environment": {"type": "sky"},
    "render": {"size": [1920, 1080], "samples": 2},
}

SETTINGS = [
    ("jpg", "--denoise none"),
    ("png", "--denoise none"),
    ("exr", "--denoise none"),
    ("jpg", "--denoise none --bloom 0.2"),
    ("jpg", "--denoise none --size 960x540 --upscale 2"),
    ("jpg", "--denoise jnlm"),
    ("jpg", "--denoise oidn --denoise-quality fast"),
    ("jpg", "--denoise oidn --denoise-quality balanced"),
    ("jpg", "--denoise oidn --denoise-quality high"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    program = parser.parse_args().program
    with tempfile.TemporaryDirectory() as scratch:
        scene, stats = Path(scratch, "scene.json"), Path(scratch, "stats.json")
        scene.write_text(json.dumps(SCENE))
        for extension, flags in SETTINGS:
            run(program, "render", scene, "-o", Path(scratch, f"out.{extension}"), "--stats", stats, *flags.split())
            print(f"{read_json(stats)['display_seconds']:7.3f} s  .{extension} {flags}", flush=True)


if __name__ == "__main__":
    main()
