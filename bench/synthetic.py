#!/usr/bin/env python3
"""Images a second of a loop that moves objects and reads colour, depth and masks: from Python, from C, and in bpy.

    PYTHONPATH=build/python .env/bin/python bench/synthetic.py build/synthetic_loop --peer-python PYTHON_WITH_BPY

Python and C take turns, a tenth of the images at a time. Cycles gets the most samples at which its error is still no
lower than Photic's, and the faster of its two ways to choose lights.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import peers
import pfm
import photic
from arrays import Array, Json
from glb import Glb, knot, quad
from measure import Measure, relative_brightness
from placement import placement

OBJECTS = 12
ROUNDS = 10
JUDGED_FRAMES = 3


def write_scene(folder: Path) -> None:
    """Knots of 12,288 triangles each, of plastic and metal, over a floor, under a lamp and a sky."""
    rng, model = np.random.default_rng(0), Glb()
    for number in range(OBJECTS):
        paint = model.material(rng.uniform(0.1, 0.9, 3), rng.uniform(0.2, 0.7), metal=float(number % 3 == 0))
        model.place(model.mesh(knot(2, 3 + 2 * (number % 3), 0.12), paint), name=f"Part{number}")
    model.place(model.mesh(quad((0, 0, 0), (0, 0, 20), (20, 0, 0)), model.material((0.5, 0.5, 0.5))), name="Floor")
    model.save(folder / "parts.glb")
    scene = {
        "models": [{"file": "parts.glb"}],
        "lights": [{"type": "rect", "position": [3, 6, 2], "target": [0, 0, 0], "size": [2, 2], "intensity": 20}],
        "environment": {"color": [0.3, 0.35, 0.4]},
        "camera": {"position": [0, 4, 5], "target": [0, 0.5, 0], "fov_y": 40},
        "render": {"size": [256, 256], "bounces": 8},
    }
    (folder / "scene.json").write_text(json.dumps(scene))


def make_poses(count: int) -> Array:
    rng = np.random.default_rng(1)
    places = rng.uniform((-1.8, 0.5, -1.8), (1.8, 1.2, 1.8), (count * OBJECTS, 3))
    poses = [placement({"position": place, "rotation": rng.uniform(0, 360, 3), "scale": 0.5}) for place in places]
    return np.array(poses)[:, :3].reshape(count, OBJECTS, 3, 4)


class Camera:
    def __init__(self, folder: Path, args: argparse.Namespace) -> None:
        self.scene = photic.Scene(photic.Engine(device=args.device, threads=args.threads))
        self.scene.load(folder / "scene.json")
        self.scene.commit()
        self.parts = [self.scene.find_object(f"Part{number}") for number in range(OBJECTS)]
        self.render = photic.Render(self.scene, samples=args.samples, filter="box", aov=["raw_depth", "mask"])

    def shoot(self, poses: Array, seed: int) -> tuple[Array, Array, Array]:
        for part, pose in zip(self.parts, poses, strict=True):
            part.set_transform(pose)
        self.scene.commit()
        self.render.set_options(seed=seed)
        self.render.converge()
        return self.render.radiance(), self.render.output("raw_depth"), self.render.output("mask")


def time_python(folder: Path, poses: Array, args: argparse.Namespace) -> tuple[float, int]:
    """The seconds and the last mask's sum. As in C, the scene is loaded and rendered once before the clock starts."""
    camera = Camera(folder, args)
    camera.render.converge()
    start = time.perf_counter()
    for frame, pose in enumerate(poses):
        _, _, mask = camera.shoot(pose, frame)
    return time.perf_counter() - start, int(mask.sum())


def time_c(folder: Path, poses: Array, args: argparse.Namespace) -> tuple[float, int]:
    poses.tofile(folder / "round.bin")
    words = args.program, folder / "scene.json", folder / "round.bin", args.samples, args.device, args.threads
    seconds, mask_sum = peers.run(*words).split()
    return float(seconds), int(mask_sum)


def run_cycles(python: str, folder: Path, samples: int, images: int, *flags: object) -> Json:
    peers.run(python, peers.BENCH / "synthetic_with_cycles.py", folder, samples, images, *flags)
    return peers.read_json(folder / "cycles.json")


def race_cycles(folder: Path, poses: Array, args: argparse.Namespace) -> Json:
    camera, frames = Camera(folder, args), range(JUDGED_FRAMES)
    ours = [[camera.shoot(poses[frame], seed)[0][..., :3] for seed in (1, 2)] for frame in frames]
    camera.render.set_options(samples=16 * args.samples)
    references = [camera.shoot(poses[frame], 3)[0][..., :3] for frame in frames]

    def noise(pairs: list[list[Array]]) -> float:
        return float(np.mean([Measure(references[frame]).noise(pairs[frame]) for frame in frames]))

    def judge(samples: int, flags: list[str]) -> Json:
        result = run_cycles(args.peer_python, folder, samples, JUDGED_FRAMES, "--pairs", *flags)
        pairs = [[pfm.read(folder / f"cycles-{frame}-{seed}.pfm") for seed in (1, 2)] for frame in frames]
        brightness = relative_brightness(references[0], pairs[0][0])
        return result | {"samples": samples, "flags": flags, "error": noise(pairs), "brightness": brightness}

    def match(flags: list[str]) -> Json:
        result = judge(args.samples, flags)
        result = judge(max(1, int(args.samples * result["error"] / goal)), flags)
        while result["error"] < goal and result["samples"] > 1:
            result = judge(int(result["samples"] * min(0.97, result["error"] / goal)) or 1, flags)
        while (more := judge(result["samples"] * 33 // 32 + 1, flags))["error"] >= goal:
            result = more
        return result

    goal = noise(ours)
    best = min((match(flags) for flags in ([], ["--no-light-tree"])), key=lambda result: result["seconds_each"])
    timed = run_cycles(args.peer_python, folder, best["samples"], args.peer_images, *best["flags"])
    return best | timed | {"our_error": goal}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", help="the same loop in C")
    parser.add_argument("--images", type=int, default=1000)
    parser.add_argument("--peer-images", type=int, default=1000, help="0 leaves bpy out")
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--samples", type=int, default=16)
    parser.add_argument("--device", default="cpu", choices=("cpu", "cuda"), help="Photic's; Cycles is on the CPU")
    parser.add_argument("--threads", type=int, default=0, help="Photic's")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        folder, poses = Path(name), make_poses(max(args.images, args.peer_images, JUDGED_FRAMES))
        write_scene(folder)
        np.save(folder / "poses.npy", poses)
        rounds = np.array_split(poses[: args.images], min(ROUNDS, args.images))
        results = np.array([[timed(folder, part, args) for timed in (time_python, time_c)] for part in rounds])
        if (results[:, 0, 1] != results[:, 1, 1]).any():
            sys.exit("Python and C made different masks")
        python, c = args.images / results[..., 0].sum(0)
        print(f"C       {c:7.2f} images a second at {args.samples} samples")
        print(f"Python  {python:7.2f}, {python / c:.1%} of C", flush=True)
        if args.peer_images:
            peer = race_cycles(folder, poses, args)
            print(f"bpy     {1 / peer['seconds_each']:7.2f} at {peer['samples']} samples", *peer["flags"])
            print(f"Errors: Photic {peer['our_error']:.5f}, Cycles {peer['version']} {peer['error']:.5f}")
            print(f"Photic's brightness is {peer['brightness']:.3f} of Cycles'")
            print(f"Python makes {python * peer['seconds_each']:.2f}× as many images as bpy")


if __name__ == "__main__":
    main()
