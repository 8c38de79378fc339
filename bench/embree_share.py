#!/usr/bin/env python3
"""The share of each renderer's sampling time that is spent inside Embree, by `perf record`.

Both load Embree as a shared library, so the library that holds a sampled address decides, and no symbols are needed.
Only the middle of the sampling period counts, which leaves the BVH build out.
"""

import argparse
import tempfile
from pathlib import Path

import peers


def profile(command: list[object], data: Path) -> list[tuple[float, bool]]:
    """For each sample, its time on the monotonic clock and whether it fell in Embree."""
    peers.run("perf", "record", "-N", "-e", "cpu-clock", "-F", 2000, "-k", "monotonic", "-o", data, "--", *command)
    lines = peers.run("perf", "script", "-i", data, "-F", "time,ip,dso").splitlines()
    return [(float(line.partition(":")[0]), "libembree" in line) for line in lines]


def share(samples: list[tuple[float, bool]], end: float, seconds: float) -> float:
    inside = [in_embree for time, in_embree in samples if end - 0.9 * seconds < time < end - 0.1 * seconds]
    return sum(inside) / len(inside)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--samples", type=int, default=16, help="enough for a second or more of sampling")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        prefix, data = Path(scratch, "image"), Path(scratch, "perf.data")
        for scene in args.scenes:
            samples = profile(peers.command("cycles", scene, prefix, "--samples", args.samples), data)
            stats = peers.read_json(f"{prefix}.json")
            theirs = share(samples, stats["sampling_ended"], stats["sampling_seconds"][0])
            flags = ["--samples", args.samples, "--filter", "box", "--device", "cpu", "--stats", f"{prefix}.json"]
            samples = profile([args.program, "render", scene, "-o", f"{prefix}.pfm", *flags], data)
            ours = share(samples, max(samples)[0], peers.read_json(f"{prefix}.json")["sampling_seconds"])
            print(f"{scene.stem:10} in Embree: Cycles {theirs:.0%}, Photic {ours:.0%}", flush=True)


if __name__ == "__main__":
    main()
