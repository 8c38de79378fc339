#!/usr/bin/env python3
"""A turntable as a good Blender script makes it: one import, a scene that is kept between views, and no denoiser.

It writes PREFIX-VIEW.png, or with --radiance PREFIX-SEED-VIEW.pfm.
"""

import os
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from peers import adapter_parser, read_json
from render_with_cycles import TO_Z_UP, build, configure, convert, render

FROM_OPENCV = np.diag([1.0, -1, -1, 1])


def main() -> None:
    parser = adapter_parser(__doc__)
    parser.add_argument("--cameras", type=Path, nargs="+", required=True, help="Photic's camera files")
    parser.add_argument("--radiance", action="store_true")
    args = parser.parse_args()
    spec = read_json(args.scene)
    build(spec, args.scene.resolve().parent)
    configure(spec["render"] | {"size": args.size})
    scene, exr = bpy.context.scene, Path(f"{args.prefix}.exr").resolve()
    scene.render.use_persistent_data = True
    scene.cycles.samples = args.samples
    if not args.radiance:
        scene.render.image_settings.file_format = "PNG"
        scene.render.image_settings.color_depth = "8"
        scene.view_settings.view_transform = "Khronos PBR Neutral"
    for view, path in enumerate(args.cameras):
        scene.camera.matrix_world = Matrix(TO_Z_UP @ read_json(path)["camera_to_world"] @ FROM_OPENCV)
        if args.radiance:
            for seed in args.seeds:
                render(args.samples, seed, exr)
                convert(exr, Path(f"{args.prefix}-{seed}-{view}.pfm"))
        else:
            scene.render.filepath = f"{args.prefix}-{view}.png"
            bpy.ops.render.render(write_still=True)
    os._exit(0)  # Blender's shutdown is not counted.


if __name__ == "__main__":
    main()
