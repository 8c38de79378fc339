#!/usr/bin/env python3
"""Resident and counted memory over one long batch of mixed models, compared at the same point of each round.

batch_memory.py build/photic MODEL ... [--renders 1000] [--flags="--denoise none"]
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from arrays import Array, Json

MIB = 1 << 20
LOOKS: list[Json] = [{}, {"environment": "sky"}, {"floor": True, "backdrop": "transparent"}]


def write_manifest(models: list[Path], renders: int, folder: Path) -> Path:
    """Each line reaches its model through a link of its own, so each is loaded anew."""
    lines = []
    for index in range(renders):
        place = index % len(models)
        (folder / str(index)).symlink_to(models[place].resolve().parent)
        line = {"model": f"{index}/{models[place].name}", "output": f"out/{index}.png"}
        lines.append(json.dumps(line | LOOKS[place % len(LOOKS)]))
    (folder / "batch.jsonl").write_text("\n".join(lines))
    return folder / "batch.jsonl"


def follow(command: list[str]) -> Array:
    """Resident and counted MiB as each picture is finished. The last is left out, as the process may be gone."""
    rows = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        for event in map(json.loads, process.stdout):
            if event["event"] == "finished":
                pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
                rows.append((pages * os.sysconf("SC_PAGE_SIZE") / MIB, event["bytes"] / MIB))
    if process.returncode:
        sys.exit(f"{command[0]} exited {process.returncode}")
    return np.array(rows[:-1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--renders", type=int, default=1000)
    parser.add_argument("--flags", type=shlex.split, default=[], help="more flags for photic render")
    parser.add_argument("--growth", type=float, default=0.05, help="fail if resident memory grows by more")
    args = parser.parse_args()
    count = len(args.models)
    if args.renders <= 5 * count:
        parser.error("the renders must go through the models more than five times")
    with tempfile.TemporaryDirectory() as scratch:
        manifest = write_manifest(args.models, args.renders, Path(scratch))
        words = ["render", "--manifest", str(manifest), "--progress-json", "--size", "96x96", "--samples", "2"]
        memory = follow([args.program, *words, *args.flags])
    rounds = memory[: len(memory) // count * count].reshape(-1, count, 2)
    fifths = np.array_split(rounds, 5)
    for number, part in enumerate(fifths, 1):
        resident, counted = part.mean((0, 1))
        most = part[..., 0].max()
        print(f"fifth {number}: resident {resident:7.1f} MiB, at most {most:7.1f}; counted {counted:8.3f} MiB")
    growth = fifths[-1][..., 0].mean() / fifths[1][..., 0].mean() - 1
    print(f"resident memory grew by {growth:+.1%} from the second fifth to the last")
    return int(growth > args.growth)


if __name__ == "__main__":
    sys.exit(main())
