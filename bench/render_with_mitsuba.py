#!/usr/bin/env python3
"""Render a Photic scene file with Mitsuba 3: cuda_ad_rgb or llvm_ad_rgb, box-filtered, with warm kernels.

`sampling_seconds` is the time of its kernels alone. `wall_seconds` adds the tracing that precedes each launch.
"""

import json
import tempfile
import time
from pathlib import Path
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np

import pfm
from arrays import Array, Json
from mitsuba_scene import export
from peers import adapter_parser, read_simple_scene

PILOT_RAYS = 1 << 16
EVEN_SHARE = 0.05


def weigh_emitters(scene: Any) -> list[float]:
    """Mitsuba picks emitters evenly. Have it pick by the light that reaches what the camera sees."""
    emitters = scene.emitters()
    if len(emitters) < 2:
        return [1.0]
    sampler = mi.load_dict({"type": "independent"})
    sampler.seed(0, PILOT_RAYS)
    ray, _ = scene.sensors()[0].sample_ray(0.0, 0.0, sampler.next_2d(), sampler.next_2d())
    hit = scene.ray_intersect(ray)
    sample, light = scene.sample_emitter_direction(hit, sampler.next_2d(), True, hit.is_valid())
    # Light that comes from behind an opaque surface does not count.
    cosine = dr.maximum(dr.mulsign(dr.dot(sample.d, hit.sh_frame.n), hit.wi.z), 0)
    parts = [dr.select(sample.emitter == emitter, mi.luminance(light) * cosine, 0) for emitter in emitters]
    dr.eval(parts)
    received = np.array([np.nansum(part.numpy()) for part in parts]) + 1e-30
    weights = (1 - EVEN_SHARE) * received / received.sum() + EVEN_SHARE / len(emitters)
    for emitter, weight in zip(emitters, weights, strict=True):
        parameters = mi.traverse(emitter)
        parameters["sampling_weight"] = float(weight)
        parameters.update()
    scene.parameters_changed()
    return list(map(float, weights))


def render(scene: Any, seed: int) -> tuple[Array, float, float]:
    """The image, the kernels' seconds and the wall's."""
    dr.sync_thread()
    start = time.perf_counter()
    with dr.scoped_set_flag(dr.JitFlag.KernelHistory):
        image = mi.render(scene, seed=seed)
        dr.eval(image)
        dr.sync_thread()
    wall = time.perf_counter() - start
    return image.numpy(), sum(kernel["execution_time"] for kernel in dr.kernel_history()) / 1000, wall


def main() -> None:
    parser = adapter_parser(__doc__)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--sampler", default="multijitter", help="or independent, stratified, ldsampler")
    parser.add_argument(
        "--integrator", help="path, or volpath: the default in fog, whose shadow rays pass through alpha"
    )
    parser.add_argument("--roulette-depth", type=int, default=5)
    parser.add_argument("--even-emitters", action="store_true", help="leave the choice of emitters as Mitsuba has it")
    args = parser.parse_args()
    mi.set_variant("cuda_ad_rgb" if args.device == "cuda" else "llvm_ad_rgb")
    spec = read_simple_scene(args)
    sampler = {"type": args.sampler, "sample_count": args.samples}
    integrator = {
        "type": args.integrator or ("volpath" if spec["volumes"] else "path"),
        "rr_depth": args.roulette_depth,
    }
    with tempfile.TemporaryDirectory() as scratch:
        scene = mi.load_dict(export(spec, args.scene.parent, Path(scratch), sampler, integrator))
    stats: Json = {"version": mi.__version__, "variant": mi.variant(), "sampling_seconds": [], "wall_seconds": []}
    stats["emitter_weights"] = None if args.even_emitters else weigh_emitters(scene)
    stats["warm_up_seconds"] = render(scene, 0)[2]
    for seed in args.seeds:
        image, kernels, wall = render(scene, seed)
        stats["sampling_seconds"].append(kernels)
        stats["wall_seconds"].append(wall)
        pfm.write(Path(f"{args.prefix}-{seed}.pfm"), image)
    Path(f"{args.prefix}.json").write_text(json.dumps(stats))


if __name__ == "__main__":
    main()
