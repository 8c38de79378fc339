"""The cases in Blender, with Cycles on the CPU and persistent data."""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

import pfm
import render_with_cycles as cycles
from arrays import Array
from glb import Mesh
from peers import read_json
from placement import placement
from wide import cases
from wide.cases import Case, Timer, fastest, hills

PASSES = {
    "depth": "z",
    "normal": "normal",
    "position": "position",
    "albedo": "diffuse_color",
    "id": "object_index",
    "motion": "vector",
    "cryptomatte": "cryptomatte_object",
}


def start_empty() -> None:
    camera = {"position": cases.EYE, "target": [0, 0, 0], "fov_y": 40}
    cycles.build({"environment": {"color": [1, 1, 1]}, "camera": camera}, Path())
    configure(cases.GLANCE, 1, 2)


def configure(size: tuple[int, ...], samples: int, bounces: int) -> None:
    cycles.configure({"size": size, "bounces": bounces})
    bpy.context.scene.cycles.samples = samples
    bpy.context.scene.render.use_persistent_data = True


def shot(case: Case, samples: int = cases.SAMPLES, scale: int = 1) -> None:
    spec = read_json(case.file)
    cycles.build(spec, case.folder)
    configure(tuple(scale * side for side in cases.SHOT[case.size]), samples, spec["render"]["bounces"])


def new_mesh(mesh: Mesh) -> Any:
    data = bpy.data.meshes.new("mesh")
    data.vertices.add(len(mesh[0]))
    data.loops.add(mesh[2].size)
    data.polygons.add(len(mesh[2]))
    data.attributes["position"].data.foreach_set("vector", mesh[0].astype(np.float32).ravel())
    data.loops.foreach_set("vertex_index", mesh[2].astype(np.int32).ravel())
    data.polygons.foreach_set("loop_start", np.arange(0, mesh[2].size, 3, dtype=np.int32))
    data.update(calc_edges=True)
    return data


def add_crowd(case: Case) -> list[Any]:
    small = new_mesh(hills(200))
    return [cycles.link(small, placement({"position": place, "scale": 0.02})) for place in cases.places(case.size)]


def remove_meshes() -> None:
    bpy.data.batch_remove([*bpy.data.meshes, *(item for item in bpy.data.objects if item.type == "MESH")])


def make_missing_inputs(folder: Path) -> None:
    for size in cases.SIZES:
        if (folder / f"{size}.hdr").exists():
            continue
        start_empty()
        cycles.link(new_mesh(hills(cases.TRIANGLES[size])), np.eye(4))
        bpy.ops.export_scene.fbx(filepath=str(folder / f"{size}.fbx"), object_types={"MESH"})
        bpy.context.scene.render.image_settings.file_format = "HDR"
        bpy.data.images.load(str(folder / f"{size}.exr")).save_render(str(folder / f"{size}.hdr"))


def load(case: Case) -> float | None:
    if case.name == "3mf":
        return None
    start_empty()
    read = bpy.ops.import_scene.gltf if case.name == "glb" else getattr(bpy.ops.wm, f"{case.name}_import")

    def run() -> None:
        read(filepath=str(case.file))
        remove_meshes()

    return fastest(run)


def decode(case: Case) -> float:
    def run() -> None:
        image = bpy.data.images.load(str(case.file))
        image.size[0]  # Asking for it decodes the file.
        bpy.data.images.remove(image)

    return fastest(run)


def commit(case: Case) -> float:
    start_empty()
    mesh = hills(cases.TRIANGLES[case.size])

    def run() -> None:
        _ = add_crowd(case) if case.name == "instances" else cycles.link(new_mesh(mesh), np.eye(4))
        bpy.ops.render.render()
        remove_meshes()

    return fastest(run)


def converge(case: Case) -> float:
    shot(case)

    def read(seed: int) -> Array:
        cycles.render(cases.SAMPLES, seed, case.folder / "blender.exr")
        cycles.convert(case.folder / "blender.exr", case.folder / "blender.pfm")
        return pfm.read(case.folder / "blender.pfm")

    return cases.to_equal_error(lambda _: bpy.ops.render.render(), read)


def output(case: Case) -> float:
    shot(case)
    setattr(bpy.context.view_layer, f"use_pass_{PASSES[case.name]}", True)
    return fastest(bpy.ops.render.render)


def denoise(case: Case) -> float:
    shot(case, 1, 2)
    bpy.context.scene.cycles.use_denoising = True
    return fastest(bpy.ops.render.render)


def encode(case: Case) -> float:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.view_settings.view_transform = "Khronos PBR Neutral"
    settings = scene.render.image_settings
    settings.file_format = {"jpg": "JPEG", "exr": "OPEN_EXR"}.get(case.name, case.name.upper())
    settings.color_mode, settings.color_depth, settings.quality = "RGB", "16" if case.name == "exr" else "8", 92
    image = bpy.data.images.load(str(case.folder / f"{case.size}.exr"))
    return fastest(lambda: image.save_render(str(case.folder / f"blender.{case.name}")))


def live_scene(case: Case) -> dict[str, Callable[[float], object]]:
    start_empty()
    count = cases.TRIANGLES[case.size] // 4
    poses = [hills(count, phase)[0].astype(np.float32).ravel() for phase in (0.1, 0.2)]
    ground = cycles.link(new_mesh(hills(count)), np.eye(4)).data
    ground.materials.append(bpy.data.materials.new("paint"))
    color = ground.materials[0].node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    first = add_crowd(case)[0]
    cycles.add_light(
        {"type": "rect", "position": [0, 3, 0], "target": [0, 0, 0], "size": [1, 1], "intensity": 1}, Path()
    )
    bpy.ops.render.render()
    return {
        "camera": lambda x: setattr(bpy.context.scene.camera.location, "x", x),
        "material": lambda x: setattr(color, "default_value", (x, x, x, 1)),
        "light": lambda x: setattr(bpy.data.lights[0], "energy", x),
        "transform": lambda x: setattr(first.location, "x", x),
        "vertices": lambda x: (
            ground.attributes["position"].data.foreach_set("vector", poses[x > 0.15]),
            ground.update(),
        ),
    }


def edit(case: Case) -> float:
    change, values = live_scene(case)[case.name], itertools.cycle((0.1, 0.2))
    return fastest(lambda: (change(next(values)), bpy.ops.render.render()))


def query(case: Case) -> float:
    if case.name == "normals":
        mesh = new_mesh(hills(cases.TRIANGLES[case.size]))
        normals = np.empty(3 * len(mesh.vertices), np.float32)
        return fastest(lambda: (mesh.transform(np.eye(4)), mesh.vertex_normals.foreach_get("vector", normals)))
    live_scene(case)
    scene, graph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
    eye = scene.camera.location.copy()
    aims = [(Vector((i % 7, i // 7, 0)) * 0.05 - eye).normalized() for i in range(1 if case.name == "pick" else 49)]
    return fastest(lambda: [scene.ray_cast(graph, eye, aim) for aim in aims])


TIMERS: dict[str, Timer] = {
    timer.__name__: timer for timer in (load, decode, commit, output, denoise, encode, edit, query)
}
TIMERS |= {"light": converge, "layer": converge}
