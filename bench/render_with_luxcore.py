#!/usr/bin/env python3
"""Render a Photic scene file with LuxCore: PATHCPU and Sobol, box-filtered, with no clamp, cache or denoiser.

The seconds leave out loading and the BVH build. LuxCore stops a little after --samples; `samples_taken` says where.
"""

import json
import os
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyluxcore

import pfm
from arrays import Array, Json
from luxcore_scene import export, properties
from peers import adapter_parser, read_simple_scene

POLL_SECONDS = 0.005


def settings(options: Json) -> Json:
    # LuxCore's depth counts the vertex at which a path finds its light.
    depths = {f"path.pathdepth.{kind}": options["bounces"] + 1 for kind in ("total", "diffuse", "glossy", "specular")}
    return depths | {
        "renderengine.type": "PATHCPU",
        "accelerator.type": "EMBREE",
        "native.threads.count": len(os.sched_getaffinity(0)),
        "sampler.type": "SOBOL",
        "sampler.sobol.adaptive.strength": 0.0,
        "path.clamping.variance.maxvalue": 0.0,
        "film.width": options["size"][0],
        "film.height": options["size"][1],
        "film.filter.type": "NONE",
        "film.opencl.enable": False,
        "film.imagepipelines.0.0.type": "NOP",
        "film.outputs.0.type": "RGB",
        "film.outputs.0.filename": "unused.exr",
    }


def render(scene: Any, values: Json) -> tuple[Array, float, float]:
    """The image, the seconds and the samples per pixel."""
    config = pyluxcore.RenderConfig(properties(values), scene)
    session = pyluxcore.RenderSession(config)
    session.Start()
    start = time.perf_counter()
    while not session.HasDone():
        time.sleep(POLL_SECONDS)
        session.UpdateStats()  # It tests for the end only here.
    seconds = time.perf_counter() - start
    image = np.empty((values["film.height"], values["film.width"], 3), np.float32)
    session.GetFilm().GetOutputFloat(pyluxcore.FilmOutputType.RGB, image)
    samples = session.GetStats().Get("stats.renderengine.total.samplecount").GetFloat() / image[..., 0].size
    session.Stop()
    return image[::-1], seconds, samples


def main() -> None:
    parser = adapter_parser(__doc__)
    parser.add_argument("--light-strategy", default="POWER", help="or LOG_POWER, UNIFORM, DLS_CACHE")
    parser.add_argument("--roulette-depth", type=int, default=5)
    args = parser.parse_args()
    spec = read_simple_scene(args)
    pyluxcore.Init()
    with tempfile.TemporaryDirectory() as scratch:
        scene = export(spec, args.scene.parent, Path(scratch))
    values = settings(spec["render"]) | {
        "batch.haltspp": args.samples,
        "lightstrategy.type": args.light_strategy,
        "path.russianroulette.depth": args.roulette_depth,
    }
    stats: Json = {"version": pyluxcore.Version(), "sampling_seconds": [], "samples_taken": []}
    for seed in args.seeds:
        # Its threads take consecutive seeds.
        image, seconds, samples = render(scene, values | {"renderengine.seed": 1000 * seed + 1})
        stats["sampling_seconds"].append(seconds)
        stats["samples_taken"].append(samples)
        pfm.write(Path(f"{args.prefix}-{seed}.pfm"), image)
    Path(f"{args.prefix}.json").write_text(json.dumps(stats))
    os._exit(0)  # Freeing its scene can crash.


if __name__ == "__main__":
    main()
