"""A Photic scene file as a dictionary for mitsuba.load_dict, with its meshes in PLY files."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np

from arrays import Array, Json
from glb_reader import Model, Triangles
from mitsuba_materials import bsdf, rgb
from peers import require_known
from placement import aim, box, placement, rectangle
from simple_materials import Material, from_gltf

# Mitsuba's cameras look along +Z.
HALF_TURN = np.diag([-1.0, 1, -1, 1])
# The middle of its environment maps is +Z.
QUARTER_TURN = placement({"rotation": (0, 90, 0)})


def transform(matrix: Array) -> Any:
    return mi.ScalarTransform4f(matrix.tolist())


def write_ply(path: Path, parts: list[Triangles], textured: bool) -> None:
    fields = ["x", "y", "z", "nx", "ny", "nz", *("u", "v") * textured]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {sum(len(part.positions) for part in parts)}"]
    header += [f"property float {field}" for field in fields]
    header += [f"element face {sum(len(part.indices) for part in parts)}", "property list uchar uint vertex_indices"]
    with path.open("wb") as file:
        file.write("\n".join([*header, "end_header", ""]).encode())
        for part in parts:
            file.write(np.hstack([part.positions, part.normals, *[part.uvs] * textured], dtype="<f4").tobytes())
        start = 0
        for part in parts:
            faces = np.empty(len(part.indices), [("corners", "u1"), ("indices", "<u4", 3)])
            faces["corners"], faces["indices"] = 3, part.indices + start
            file.write(faces.tobytes())
            start += len(part.positions)


class Exporter:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.scene: Json = {"type": "scene"}
        self.shows_emitters = False

    def add(self, entry: Json) -> None:
        self.scene[f"item{len(self.scene)}"] = entry

    def add_shape(self, parts: list[Triangles], material: Material, model: Model) -> None:
        path = self.scratch / f"{len(self.scene)}.ply"
        write_ply(path, parts, material.texture is not None)
        glow = {"emitter": {"type": "area", "radiance": rgb(material.emission)}} if material.emission else {}
        self.shows_emitters |= bool(glow)
        self.add({"type": "ply", "filename": str(path), "bsdf": bsdf(material, model), **glow})

    def add_model(self, model: Model) -> None:
        """Instances are written out in full: Mitsuba traces code for each of its own, and thousands take minutes."""
        merged: dict[Material, list[Triangles]] = defaultdict(list)
        for mesh, matrices in model.instances().items():
            for triangles, spec in model.primitives(mesh):
                merged[from_gltf(spec)] += map(triangles.transformed, matrices)
        for material, parts in merged.items():
            self.add_shape(parts, material, model)
            if material.emits_on_back:
                self.add_shape([part.back() for part in parts], material, model)

    def add_light(self, spec: Json) -> None:
        """Its directional light has no angular diameter, which only makes Mitsuba's task easier."""
        strength = rgb(np.multiply(spec.get("color", 1), spec["intensity"]))
        if spec["type"] == "directional":
            self.add({"type": "directional", "direction": (-aim(spec)[:3, 2]).tolist(), "irradiance": strength})
        else:
            surface = {"emitter": {"type": "area", "radiance": strength}, "bsdf": {"type": "null"}}
            self.add({"type": "rectangle", "to_world": transform(rectangle(spec)), **surface})

    def add_fog(self, spec: Json) -> None:
        medium = {"type": "homogeneous", "sigma_t": float(spec["extinction"]), "albedo": rgb(spec["albedo"])}
        medium |= {"phase": {"type": "hg", "g": float(spec.get("anisotropy", 0))}, "has_spectral_extinction": False}
        self.add({"type": "cube", "to_world": transform(box(spec)), "bsdf": {"type": "null"}, "interior": medium})

    def add_environment(self, spec: Json, folder: Path) -> None:
        intensity = float(spec.get("intensity", 1))
        if "file" in spec:
            image = {"filename": str(folder / spec["file"]), "scale": intensity}
            self.add({"type": "envmap", "to_world": transform(QUARTER_TURN), **image})
        elif np.any(spec["color"]):
            self.add({"type": "constant", "radiance": rgb(np.multiply(spec["color"], intensity))})
        else:
            return
        self.shows_emitters = True

    def add_camera(self, spec: Json, size: list[int], sampler: Json) -> None:
        film = {"type": "hdrfilm", "width": size[0], "height": size[1], "rfilter": {"type": "box"}}
        lens = {"fov": float(spec["fov_y"]), "fov_axis": "y", "near_clip": 1e-4, "far_clip": 1e5}
        self.add(
            {
                "type": "perspective",
                "to_world": transform(aim(spec) @ HALF_TURN),
                "film": film,
                "sampler": sampler,
                **lens,
            }
        )


def export(spec: Json, folder: Path, scratch: Path, sampler: Json, integrator: Json) -> Json:
    exporter = Exporter(scratch)
    for model in spec["models"]:
        exporter.add_model(Model(folder / model["file"]))
    for light in spec["lights"]:
        exporter.add_light(light)
    for volume in spec["volumes"]:
        exporter.add_fog(volume)
    exporter.add_environment(spec["environment"], folder)
    exporter.add_camera(spec["camera"], spec["render"]["size"], sampler)
    # The camera must not see lamps, and Mitsuba hides all emitters or none.
    has_lamps = any(light["type"] == "rect" for light in spec["lights"])
    if has_lamps and exporter.shows_emitters:
        require_known(["a rect lamp beside an environment or glowing surfaces"], ())
    # Mitsuba's depth counts segments.
    exporter.add(integrator | {"max_depth": spec["render"]["bounces"] + 1, "hide_emitters": has_lamps})
    return exporter.scene
