"""The cases in Mitsuba 3. Loading and single rays use its scalar variant, and pictures its compiled ones."""

import argparse
import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np

from arrays import Json
from glb import Mesh
from peers import read_simple_scene
from wide import cases
from wide.cases import Case, Timer, fastest, hills


def use_compiled(case: Case) -> None:
    mi.set_variant("cuda_ad_rgb" if case.device == "cuda" else "llvm_ad_rgb")


def new_mesh(mesh: Mesh) -> Any:
    shape = mi.Mesh("mesh", len(mesh[0]), len(mesh[2]), has_vertex_normals=False)
    parameters = mi.traverse(shape)
    parameters["vertex_positions"], parameters["faces"] = mesh[0].astype("f4").ravel(), mesh[2].astype("u4").ravel()
    parameters.update()
    return shape


def crowd(case: Case) -> Json:
    group = mi.load_dict({"type": "shapegroup", "mesh": new_mesh(hills(200))})
    moves = (mi.ScalarTransform4f().translate(place).scale(0.02) for place in cases.places(case.size))
    return {"group": group} | {
        f"copy{i}": {"type": "instance", "of": group, "to_world": m} for i, m in enumerate(moves)
    }


def scene_of(items: Json) -> Any:
    film = {"type": "hdrfilm", "width": cases.GLANCE[0], "height": cases.GLANCE[1], "rfilter": {"type": "box"}}
    aim = mi.ScalarTransform4f().look_at(cases.EYE, (0, 0, 0), (0, 1, 0))
    sensor = {"type": "perspective", "fov": 40, "to_world": aim, "film": film}
    rest = {"sensor": sensor, "sky": {"type": "constant"}, "integrator": {"type": "path", "max_depth": 3}}
    return mi.load_dict({"type": "scene"} | rest | items)


def load(case: Case) -> float | None:
    mi.set_variant("scalar_rgb")
    is_read = case.name in ("obj", "ply")
    return fastest(lambda: mi.load_dict({"type": case.name, "filename": str(case.file)})) if is_read else None


def decode(case: Case) -> float | None:
    return None if case.name == "webp" else fastest(lambda: mi.Bitmap(str(case.file)))


def commit(case: Case) -> float:
    """Compiling a kernel for one picture would cost more than the scalar variant's slower rays."""
    mi.set_variant("scalar_rgb")
    mesh = hills(cases.TRIANGLES[case.size])
    items: Callable[[], Json] = (lambda: crowd(case)) if case.name == "instances" else lambda: {"mesh": new_mesh(mesh)}
    return fastest(lambda: mi.render(scene_of(items()), spp=1))


def converge(case: Case) -> float:
    use_compiled(case)
    from mitsuba_scene import export  # It needs a variant.

    spec = read_simple_scene(argparse.Namespace(scene=case.file, size=cases.SHOT[case.size]))
    sampler = {"type": "multijitter", "sample_count": cases.SAMPLES}
    with tempfile.TemporaryDirectory() as scratch:
        scene = mi.load_dict(export(spec, case.folder, Path(scratch), sampler, {"type": "path"}))
    return cases.to_equal_error(lambda seed: mi.render(scene, seed=seed).numpy())


def encode(case: Case) -> float | None:
    """With no tone curve and no dithering."""
    mi.set_variant("scalar_rgb")
    image, is_exr = mi.Bitmap(cases.picture(case.size)), case.name == "exr"
    layout = (mi.Bitmap.PixelFormat.RGB, mi.Struct.Type.Float16 if is_exr else mi.Struct.Type.UInt8, not is_exr)
    path, quality = str(case.folder / f"mitsuba.{case.name}"), 92 if case.name == "jpg" else -1
    return None if case.name == "webp" else fastest(lambda: image.convert(*layout).write(path, quality=quality))


def live_scene(case: Case) -> Any:
    lamp = {"type": "point", "position": (0, 3, 0)}
    return scene_of({"ground": new_mesh(hills(cases.TRIANGLES[case.size] // 4)), "lamp": lamp} | crowd(case))


def edit(case: Case) -> float:
    use_compiled(case) if case.device == "cuda" else mi.set_variant("scalar_rgb")
    scene = live_scene(case)
    parameters = mi.traverse(scene)
    poses = [hills(cases.TRIANGLES[case.size] // 4, phase)[0].astype("f4").ravel() for phase in (0.1, 0.2)]
    eyes = [mi.ScalarTransform4f().look_at((x, *cases.EYE[1:]), (0, 0, 0), (0, 1, 0)) for x in (0.1, 0.2)]
    key, values = {
        "camera": ("sensor.to_world", eyes),
        "material": ("ground.bsdf.reflectance.value", [0.1, 0.2]),
        "light": ("lamp.intensity.value", [0.1, 0.2]),
        "transform": ("copy0.to_world", [mi.ScalarTransform4f().scale(x) for x in (0.01, 0.02)]),
        "vertices": ("ground.vertex_positions", poses),
    }[case.name]
    turns = itertools.cycle(values)
    return fastest(lambda: (parameters.update({key: next(turns)}), np.array(mi.render(scene, spp=1))))


def query(case: Case) -> float:
    mi.set_variant("scalar_rgb")
    if case.name == "normals":
        mesh = hills(cases.TRIANGLES[case.size])
        shape = mi.Mesh("mesh", len(mesh[0]), len(mesh[2]), has_vertex_normals=True)
        mi.traverse(shape).update({"vertex_positions": mesh[0].ravel(), "faces": mesh[2].astype("u4").ravel()})
        return fastest(lambda: (shape.recompute_vertex_normals(), dr.sync_thread()))
    scene = live_scene(case)
    sensor = scene.sensors()[0]
    spots = [(0.4 + i % 7 / 30, 0.4 + i // 7 / 30) for i in range(1 if case.name == "pick" else 49)]
    return fastest(lambda: [scene.ray_intersect(sensor.sample_ray(0, 0, spot, (0, 0))[0]).t for spot in spots])


TIMERS: dict[str, Timer] = {timer.__name__: timer for timer in (load, decode, commit, encode, edit, query)}
TIMERS |= {"light": converge}
