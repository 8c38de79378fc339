#!/usr/bin/env python3
"""Render a Photic scene file with Blender Cycles (bpy 5.3): unclamped, box-filtered, and by default not denoised.

The seconds leave out import, synchronisation and the BVH build, and the fixed cost that a one-sample render shows.
"""

import itertools
import json
import math
import os
import re
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

import pfm
from arrays import Array, Json
from cycles_materials import assign, emit_on_front_only, fog, surface
from peers import adapter_parser, read_json, require_known
from placement import AIM_KEYS, PLACEMENT_KEYS, aim, box, placement

LIGHT_TYPES = {"rect": "AREA", "sphere": "POINT", "directional": "SUN"}
TO_Z_UP = placement({"rotation": (90, 0, 0)})


def link(data: Any, matrix: Array) -> Any:
    item = bpy.data.objects.new("item", data)
    item.matrix_world = Matrix(TO_Z_UP @ matrix)
    bpy.context.scene.collection.objects.link(item)
    return item


def add_model(spec: Json, folder: Path) -> None:
    require_known(spec, ("file", "objects"))
    earlier = set(bpy.data.materials)
    bpy.ops.import_scene.gltf(filepath=str(folder / spec["file"]), export_import_convert_lighting_mode="COMPAT")
    for material in set(bpy.data.materials) - earlier:
        if material.use_backface_culling:
            emit_on_front_only(material)
    for name, override in spec.get("objects", {}).items():
        # Photic changes only the keys that are given, so the model's material must have OpenPBR's defaults.
        require_known(override, ["material"])
        bpy.data.objects[name].data.materials[0] = surface(override["material"])


def add_primitive(kind: str, matrix: Array, material: Any) -> None:
    if kind == "sphere":
        bpy.ops.mesh.primitive_uv_sphere_add(segments=128, ring_count=64)
        bpy.ops.object.shade_smooth()
    else:
        getattr(bpy.ops.mesh, f"primitive_{kind}_add")()
    bpy.context.object.matrix_world = Matrix(TO_Z_UP @ matrix @ TO_Z_UP.T)
    bpy.context.object.data.materials.append(material)


def add_shape(spec: Json, _folder: Path) -> None:
    require_known(spec, ("type", "material", *PLACEMENT_KEYS))
    add_primitive(spec["type"], placement(spec), surface(spec.get("material", {})))


def add_volume(spec: Json, folder: Path) -> None:
    extent = ("file", "grid") if "file" in spec else ("min", "max")
    require_known(spec, ("extinction", "albedo", "anisotropy", *extent, *PLACEMENT_KEYS))
    if "file" in spec:
        volume = bpy.data.volumes.new("grid")
        volume.filepath = str(folder / spec["file"])
        volume.render.space = "WORLD"
        volume.materials.append(fog(spec))
        link(volume, placement(spec))
    else:
        add_primitive("cube", box(spec), fog(spec))


def add_light(spec: Json, _folder: Path) -> None:
    require_known(spec, ("type", "color", "intensity", "size", "radius", "angular_diameter", *AIM_KEYS))
    require_known([spec["type"]], LIGHT_TYPES)
    light = bpy.data.lights.new("light", LIGHT_TYPES[spec["type"]])
    light.color = spec.get("color", (1, 1, 1))
    if spec["type"] == "rect":
        light.shape = "RECTANGLE"
        light.size, light.size_y = spec["size"]
        light.energy = spec["intensity"] * light.size * light.size_y * math.pi
    elif spec["type"] == "sphere":
        light.energy = spec["intensity"] * 4 * math.pi
        light.shadow_soft_size, light.use_soft_falloff = spec.get("radius", 0), False
    else:
        light.energy = spec["intensity"]
        light.angle = math.radians(spec.get("angular_diameter", 0))
    link(light, aim(spec)).visible_camera = False


def set_environment(spec: Json, folder: Path) -> None:
    require_known(spec, ("file" if "file" in spec else "color", "intensity"))
    world = bpy.context.scene.world = bpy.data.worlds.new("world")
    background = world.node_tree.nodes["Background"].inputs
    assign(background["Strength"], spec.get("intensity", 1))
    if "file" in spec:
        texture = world.node_tree.nodes.new("ShaderNodeTexEnvironment")
        texture.image = bpy.data.images.load(str(folder / spec["file"]))
        world.node_tree.links.new(texture.outputs[0], background["Color"])
    else:
        assign(background["Color"], spec["color"])


def set_camera(spec: Json) -> None:
    require_known(spec, ("projection", "height", "fov_y", "f_stop", "focus_distance", *AIM_KEYS))
    camera = bpy.data.cameras.new("camera")
    camera.sensor_fit, camera.sensor_height = "VERTICAL", 24
    camera.clip_start, camera.clip_end = 1e-6, 1e7
    if spec.get("projection") == "orthographic":
        camera.type, camera.ortho_scale = "ORTHO", spec["height"]
    else:
        camera.angle_y = math.radians(spec["fov_y"])
    if "f_stop" in spec:
        camera.dof.use_dof = True
        camera.dof.aperture_fstop, camera.dof.focus_distance = spec["f_stop"], spec["focus_distance"]
    bpy.context.scene.camera = link(camera, aim(spec))


def build(spec: Json, folder: Path) -> None:
    adders = {"models": add_model, "shapes": add_shape, "volumes": add_volume, "lights": add_light}
    require_known(spec, (*adders, "environment", "camera", "render"))
    bpy.ops.wm.read_factory_settings(use_empty=True)
    for key, add in adders.items():
        for item in spec.get(key, []):
            add(item, folder)
    set_environment(spec["environment"], folder)
    set_camera(spec["camera"])


def configure(options: Json) -> None:
    require_known(options, ("size", "bounces"))
    output, cycles = bpy.context.scene.render, bpy.context.scene.cycles
    output.engine = "CYCLES"
    output.resolution_x, output.resolution_y = options["size"]
    output.resolution_percentage = 100
    output.use_compositing = output.use_sequencer = False
    output.image_settings.file_format = "OPEN_EXR"
    output.image_settings.color_depth = "32"
    output.image_settings.exr_codec = "NONE"
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.sample_clamp_indirect = cycles.blur_glossy = cycles.light_sampling_threshold = 0
    cycles.pixel_filter_type, cycles.filter_width = "BOX", 1
    cycles.transparent_max_bounces = 1024
    for kind in ("max", "diffuse", "glossy", "transmission", "volume"):
        # Cycles counts the bounces after the first scattering event.
        setattr(cycles, f"{kind}_bounces", options.get("bounces", 32) - 1)


def render(samples: int, seed: int, exr: Path) -> float:
    """The seconds by Cycles' own clock, which starts after synchronisation and counts hundredths."""
    scene = bpy.context.scene
    scene.cycles.samples, scene.cycles.seed = samples, seed
    scene.update_tag()  # A kept scene ignores the new seed otherwise.
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(exr))
    stamp = re.search(rb"\.render_time\0string\0....([\d:]+\.\d\d)", exr.read_bytes(), re.DOTALL)
    if not stamp:
        raise RuntimeError("Cycles left no render time in its image")
    return float(sum(float(part) * 60**place for place, part in enumerate(reversed(stamp[1].split(b":")))))


def convert(exr: Path, output: Path) -> None:
    image = bpy.data.images.load(str(exr))
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    pfm.write(output, pixels.reshape(image.size[1], image.size[0], 4)[::-1, :, :3])
    bpy.data.images.remove(image)


def main() -> None:
    parser = adapter_parser(__doc__)
    parser.add_argument("--guiding", action="store_true", help="turn on path guiding")
    parser.add_argument("--no-light-tree", action="store_true", help="choose lights by area, which is cheaper")
    parser.add_argument("--denoised", type=int, nargs="+", default=[], help="samples for PREFIX-denoised-N.pfm")
    parser.add_argument("--series", type=int, nargs="+", default=[], help="more sample counts, for PREFIX-N-SEED.pfm")
    parser.add_argument("--cold", action="store_true", help="render once for each seed, with no warm-up")
    args = parser.parse_args()
    if min([args.samples, *args.series]) < 2 and not args.cold:
        parser.error("timing needs at least 2 samples")
    spec = read_json(args.scene)
    build(spec, args.scene.resolve().parent)
    configure(spec["render"] | ({"size": args.size} if args.size else {}))
    scene = bpy.context.scene
    scene.cycles.use_guiding, scene.cycles.use_light_tree = args.guiding, not args.no_light_tree
    scene.render.use_persistent_data = not args.cold
    exr = Path(f"{args.prefix}.exr").resolve()
    one_sample = 0 if args.cold else min(render(1, 0, exr) for _ in range(3))
    stats: Json = {"version": bpy.app.version_string, "sampling_seconds": [], "one_sample_seconds": one_sample}
    for seed in args.seeds:
        seconds = render(args.samples, seed, exr)
        stats["sampling_ended"] = time.monotonic()
        if not args.cold:
            seconds = (seconds - one_sample) * args.samples / (args.samples - 1)
        stats["sampling_seconds"].append(seconds)
        convert(exr, Path(f"{args.prefix}-{seed}.pfm"))
    stats["series_seconds"] = {samples: [] for samples in args.series}
    for samples, seed in itertools.product(args.series, args.seeds):
        stats["series_seconds"][samples].append((render(samples, seed, exr) - one_sample) * samples / (samples - 1))
        convert(exr, Path(f"{args.prefix}-{samples}-{seed}.pfm"))
    for samples in args.denoised:
        scene.cycles.use_denoising = True  # Its defaults are OIDN's high quality, with prefiltered albedo and normals.
        render(samples, samples, exr)
        convert(exr, Path(f"{args.prefix}-denoised-{samples}.pfm"))
    exr.unlink()
    Path(f"{args.prefix}.json").write_text(json.dumps(stats))
    os._exit(0)  # Blender's shutdown is no part of its start-up time.


if __name__ == "__main__":
    main()
