#!/usr/bin/env python3
"""How well one image is shared out.

scaling.py build/photic SCENE...           the speed of N threads and of N ranks, over that of N separate renders
scaling.py build/photic SCENE... --error   the error of N merged parts and of N ranks, over that of a single render
"""

import argparse
import os
import shlex
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pfm
from arrays import Array, Json
from measure import Measure, relative_brightness
from peers import read_json, run


@dataclass
class Job:
    program: str
    scene: Path
    flags: list[object]
    launcher: list[str]
    count: int
    folder: Path

    def render(self, name: str, *flags: object, ranks: bool = False) -> Json:
        launch: list[object] = [*self.launcher, "-n", self.count] if ranks else []
        output, stats = self.folder / name, self.folder / f"{name}.json"
        run(*launch, self.program, "render", self.scene, "-o", output, "--stats", stats, *self.flags, *flags)
        return read_json(stats)

    def image(self, seed: int, ranks: bool = False) -> Array:
        self.render("image.pfm", "--seed", seed, ranks=ranks)
        return pfm.read(self.folder / "image.pfm")

    def merged(self, seed: int, samples: int) -> Array:
        for i in range(self.count):
            first, end = samples * i // self.count, samples * (i + 1) // self.count
            self.render(f"{i}.photic", "--seed", seed, "--sample-range", f"{first}-{end - 1}")
        parts = [self.folder / f"{i}.photic" for i in range(self.count)]
        run(self.program, "merge", *parts, "-o", self.folder / "image.pfm")
        return pfm.read(self.folder / "image.pfm")


def compare_speeds(job: Job) -> None:
    """Every render is the same whole job. Loading is left out, and adding up the ranks' films is not."""
    with ThreadPoolExecutor(job.count) as pool:
        separate = list(pool.map(lambda i: job.render(f"{i}.pfm", "--threads", 1, "--seed", i), range(job.count)))
    together = sum(1 / stats["sampling_seconds"] for stats in separate)
    threads = job.render("threads.pfm", "--threads", job.count)["sampling_seconds"]
    ranks = job.render("ranks.pfm", "--threads", 1, ranks=True)["shared_seconds"]
    print(
        f"{job.scene.stem:10} {job.count} separate renders: {1 / together:6.2f} s an image | "
        f"threads: {threads:6.2f} s, {1 / (threads * together):.0%} | "
        f"ranks: {ranks:6.2f} s, {1 / (ranks * together):.0%}",
        flush=True,
    )


def compare_errors(job: Job, samples: int) -> None:
    singles = [job.image(seed) for seed in (1, 2)]
    whole = (singles[0] + singles[1]) / 2
    measure = Measure(whole)
    line = f"{job.scene.stem:10} relative MSE {measure.noise(singles):.2e}"
    for name, pair in (
        ("parts", [job.merged(seed, samples) for seed in (1, 2)]),
        ("ranks", [job.image(seed, ranks=True) for seed in (1, 2)]),
    ):
        line += f" | {job.count} {name}: {measure.noise(pair) / measure.noise(singles):.2f} of it"
        line += f", brightness {relative_brightness((pair[0] + pair[1]) / 2, whole):.4f}"
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=len(os.sched_getaffinity(0)), help="N; by default the cores")
    parser.add_argument("--size", default="256x144")
    parser.add_argument("--samples", type=int, default=2048)
    parser.add_argument("--launcher", default="mpirun", help="with its flags, but for -n")
    parser.add_argument("--error", action="store_true")
    args = parser.parse_args()
    flags: list[object] = ["--device", "cpu", "--size", args.size, "--samples", args.samples]
    for scene in args.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            job = Job(args.program, scene, flags, shlex.split(args.launcher), args.count, Path(scratch))
            if args.error:
                compare_errors(job, args.samples)
            else:
                compare_speeds(job)


if __name__ == "__main__":
    main()
