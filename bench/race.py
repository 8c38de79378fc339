#!/usr/bin/env python3
"""How many times sooner Photic reaches the error that a peer has at --samples. README.md gives the method.

    race.py build/photic SCENE.json ... [--goal 2] [--json results.json]
    race.py build/photic SCENE.json ... --peer mitsuba --device cuda --size 1920x1080 --samples 256

Give flags for the renderers with an equals sign: --flags="--lanes 8" --peer-flags=--guiding
"""

import argparse
import hashlib
import json
import shlex
import sys
import tempfile
from pathlib import Path

import numpy as np

import peers
import pfm
from arrays import Array, Json
from measure import Measure, relative_brightness, render_photic

LONGER = 8
BRIGHTNESS = (0.9, 1.2)
BLUR = 0.2
SHARED_BY_ADAPTERS = ("glb_reader.py", "placement.py", "simple_materials.py")


def fingerprint(scene: Path, peer: str, flags: list[object]) -> str:
    """Changes with the scene, its models, the flags and the adapter."""
    models = [scene.parent / model["file"] for model in peers.read_json(scene).get("models", [])]
    adapters = [*sorted(peers.BENCH.glob(f"*{peer}*.py")), *(peers.BENCH / name for name in SHARED_BY_ADAPTERS)]
    content = b"".join(path.read_bytes() for path in (scene, *models, *adapters))
    return hashlib.sha256(repr(flags).encode() + content).hexdigest()[:12]


def size_flags(scene: Path, args: argparse.Namespace) -> list[str]:
    return ["--size", args.size or peers.scaled_size(scene, args.scale)] if args.size or args.scale != 1 else []


def render_peer(scene: Path, folder: Path, args: argparse.Namespace) -> tuple[list[Array], Json]:
    flags = ["--samples", args.samples, "--seeds", 1, 2, *size_flags(scene, args), *args.peer_flags]
    flags += ["--device", args.device] if args.peer == "mitsuba" else []
    name = f"{scene.stem}-{args.peer}"
    prefix = args.cache / f"{name}-{fingerprint(scene, args.peer, flags)}" if args.cache else folder / name
    cached = bool(args.cache) and Path(f"{prefix}.json").exists()
    if not cached:
        peers.run(*peers.command(args.peer, scene, prefix, *flags))
    images = [pfm.read(Path(f"{prefix}-{seed}.pfm"), np.float32) for seed in (1, 2)]
    if args.cache and args.keep:
        for seed, image in enumerate(images, 1):
            pfm.write(folder / f"{name}-{seed}.pfm", image)
    # A peer's NaN would hide all its other errors.
    return [np.nan_to_num(image, posinf=0) for image in images], peers.read_json(f"{prefix}.json") | {"cached": cached}


def race(scene: Path, folder: Path, args: argparse.Namespace) -> Json:
    def photic(seconds: float, seed: int) -> tuple[Array, Json]:
        flags = ["--time", seconds, *size_flags(scene, args), *args.flags]
        return render_photic(args.program, scene, folder / f"{scene.stem}-photic", seed, args.device, *flags)

    theirs, peer = render_peer(scene, folder, args)
    their_seconds, speedup, reference_seconds = min(peer["sampling_seconds"]), args.guess, 0.0
    for _ in range(4):
        target = their_seconds / max(speedup, 0.5)
        if reference_seconds < 0.75 * LONGER * target:
            reference, stats = photic(LONGER * target, 3)
            reference_seconds = stats["sampling_seconds"]
            measure = Measure(reference, 0.005 if args.caustics else 0.001)
            brightness = relative_brightness(reference, (theirs[0] + theirs[1]) / 2)
            if args.caustics:
                their_error = sum(measure.error(image - reference) for image in theirs) / 2
            else:
                their_error = measure.noise(theirs) * brightness**2
        (first, stats), (second, second_stats) = photic(target, 1), photic(target, 2)
        seconds = (stats["sampling_seconds"] + second_stats["sampling_seconds"]) / 2
        distance = measure.error(first - reference) / (1 + seconds / reference_seconds)
        error = max(measure.noise([first, second]), distance)
        speedup = their_error * their_seconds / (error * seconds)
        if 0.7 < error / their_error < 1.4:
            break
    blur = measure.neighbour_correlation([first, second])
    return {
        "scene": scene.stem,
        "speedup": speedup,
        "brightness": brightness,
        "correlation": blur,
        "biased": not (BRIGHTNESS[0] < brightness < BRIGHTNESS[1] and (args.caustics or blur < BLUR)),
        "photic": stats | {"seconds": seconds, "error": error},
        "peer": peer | {"name": args.peer, "samples": args.samples, "seconds": their_seconds, "error": their_error},
    }


def describe(result: Json) -> str:
    peer, ours = result["peer"], result["photic"]
    notes = " (cached)" * peer["cached"] + (
        f" ({min(peer['wall_seconds']):.3f} s wall)" if "wall_seconds" in peer else ""
    )
    return (
        f"{result['scene']:10} {peer['name']} {peer['version']}: {peer['seconds']:6.3f} s{notes}, "
        f"error {peer['error']:.4g} | Photic: {ours['seconds']:6.3f} s, {ours['samples']:.1f} samples, "
        f"error {ours['error']:.4g} | brightness {result['brightness']:.3f}, "
        f"correlation {result['correlation']:.2f}{' BIASED' * result['biased']} | {result['speedup']:.2f}x"
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--peer", choices=peers.PEERS, default="cycles")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu", help="of both renderers")
    parser.add_argument("--samples", type=int, default=32, help="the peer's samples per pixel")
    sizes = parser.add_mutually_exclusive_group()
    sizes.add_argument("--size", help="WxH, in place of the scenes'")
    sizes.add_argument("--scale", type=float, default=1, help="of each scene's own width and height")
    parser.add_argument("--flags", type=shlex.split, default=[], help="more flags for photic render")
    parser.add_argument("--peer-flags", type=shlex.split, default=[], help="more flags for the peer's adapter")
    parser.add_argument("--caustics", action="store_true", help="measure the peer against Photic's long render")
    parser.add_argument("--guess", type=float, default=4, help="the ratio to try first; a close one saves renders")
    parser.add_argument("--goal", type=float, default=0, help="fail below this geometric mean")
    parser.add_argument("--floor", type=float, default=0, help="fail if any scene is below this")
    parser.add_argument("--keep", type=Path, help="a folder to leave the images in")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peer's results; for tuning only")
    parser.add_argument("--json", type=Path, help="a file for the results, rewritten after each scene")
    args = parser.parse_args()
    if args.peer != "mitsuba" and args.device != "cpu":
        parser.error("only Mitsuba is raced on the GPU")
    return args


def main() -> int:
    args = parse_arguments()
    for folder in filter(None, (args.keep, args.cache)):
        folder.mkdir(parents=True, exist_ok=True)
    results = []
    for scene in args.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            results.append(race(scene, args.keep or Path(scratch), args))
        print(describe(results[-1]), flush=True)
        speedups = [result["speedup"] for result in results]
        mean = float(np.exp(np.log(speedups).mean()))
        if args.json:
            args.json.write_text(json.dumps({"command": sys.argv, "geometric_mean": mean, "scenes": results}, indent=1))
    biased = sum(result["biased"] for result in results)
    print(f"geometric mean {mean:.2f}x, worst {min(speedups):.2f}x, {biased} scenes biased")
    return int(mean < args.goal or min(speedups) < args.floor or biased > 0)


if __name__ == "__main__":
    sys.exit(main())
