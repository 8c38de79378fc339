"""The loop of synthetic.py in bpy, with persistent data.

bpy hands over no passes but through a file, so each image goes to an uncompressed EXR in memory. It is not read back.
"""

import argparse
import json
import os
import time
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from arrays import Array
from peers import read_json
from render_with_cycles import TO_Z_UP, build, configure, convert


def shoot(poses: Array, seed: int, exr: Path) -> None:
    for number, pose in enumerate(poses):
        bpy.data.objects[f"Part{number}"].matrix_world = Matrix(TO_Z_UP @ np.vstack([pose, [0, 0, 0, 1]]) @ TO_Z_UP.T)
    bpy.context.scene.cycles.seed = seed
    bpy.context.scene.update_tag()  # A kept scene ignores the new seed otherwise.
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(exr))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("samples", type=int)
    parser.add_argument("images", type=int)
    parser.add_argument("--pairs", action="store_true", help="keep each frame with two seeds, to judge its error")
    parser.add_argument("--no-light-tree", action="store_true")
    args = parser.parse_args()
    spec, poses, exr = read_json(args.folder / "scene.json"), np.load(args.folder / "poses.npy"), args.folder / "a.exr"
    build(spec, args.folder)
    configure(spec["render"])
    scene, layer = bpy.context.scene, bpy.context.view_layer
    scene.cycles.samples, scene.cycles.use_light_tree = args.samples, not args.no_light_tree
    scene.render.use_persistent_data = layer.use_pass_z = layer.use_pass_object_index = True
    for number, item in enumerate(bpy.data.objects, 1):
        item.pass_index = number
    if not args.pairs:
        scene.render.image_settings.media_type = "MULTI_LAYER_IMAGE"
        scene.render.image_settings.exr_codec = "NONE"

    bpy.ops.render.render()
    seconds = []
    for frame in range(args.images):
        for seed in (1, 2) if args.pairs else [frame]:
            start = time.perf_counter()
            shoot(poses[frame], seed, exr)
            seconds.append(time.perf_counter() - start)
            if args.pairs:
                convert(exr, args.folder / f"cycles-{frame}-{seed}.pfm")
    if not args.pairs and not all(name in exr.read_bytes() for name in (b"Depth", b"Index")):
        raise RuntimeError("Cycles left out the depth or the mask")
    result = {"version": bpy.app.version_string, "seconds_each": float(np.mean(seconds))}
    (args.folder / "cycles.json").write_text(json.dumps(result))
    os._exit(0)


if __name__ == "__main__":
    main()
