"""A Photic scene file as a LuxCore scene, each material as the cheapest one that is like it."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pyluxcore
from PIL import Image

from arrays import Array, Json
from glb_reader import Model, Triangles
from placement import aim, box, placement, rectangle
from simple_materials import Material, color_and_opacity, from_gltf

GAMMA = 2.2
# A smooth glossy2 reflects Schlick's mean, F0 + (1 - F0) / 21, but takes only F0 from its base, so it gains light.
SMOOTH, UNDER_SMOOTH_COAT = 0.1, 20 / 21
# LuxCore's environment maps have +Z at the top and -X in the middle, and are mirrored.
MAP_TO_WORLD = np.array([[-1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
SQUARE = Triangles(
    np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]),
    np.tile([0.0, 0, 1], (4, 1)),
    np.zeros((4, 2)),
    np.array([[0, 1, 2], [0, 2, 3]]),
)
CUBE_FACES = [
    placement({"rotation": turn}) @ placement({"position": (0, 0, 1)})
    for turn in ((0, 0, 0), (0, 90, 0), (0, 180, 0), (0, 270, 0), (90, 0, 0), (270, 0, 0))
]


def properties(values: Json) -> Any:
    result = pyluxcore.Properties()
    for key, value in values.items():
        # Its matrices go by columns.
        result.Set(pyluxcore.Property(key, np.ravel(value, "F").tolist()))
    return result


def rgb(value: Any) -> Array:
    return np.broadcast_to(value, 3).astype(float)


class Exporter:
    def __init__(self, scratch: Path) -> None:
        self.scratch, self.scene, self.count = scratch, pyluxcore.Scene(), 0
        self.values: Json = {}

    def new_name(self) -> str:
        self.count += 1
        return f"item{self.count}"

    def add(self, kind: str, values: Json) -> str:
        name = self.new_name()
        self.values |= {f"scene.{kind}.{name}.{key}": value for key, value in values.items()}
        return name

    def add_mesh(self, mesh: Triangles, textured: bool = False) -> str:
        name = self.new_name()
        points, normals, uvs = (
            np.array(part, np.float32, order="C") for part in (mesh.positions, mesh.normals, mesh.uvs)
        )
        self.scene.DefineMeshExt(
            name, points, np.array(mesh.indices, np.uint32, order="C"), normals, [uvs] if textured else None
        )
        return name

    def texture(self, linear: Array) -> Array | str:
        if linear.ndim < 2:
            return linear
        path = self.scratch / f"{self.new_name()}.tif"
        Image.fromarray(np.rint(255 * linear.squeeze() ** (1 / GAMMA)).astype(np.uint8)).save(path)
        return self.add("textures", {"type": "imagemap", "file": str(path), "gamma": GAMMA, "storage": "half"})

    def lobes(self, material: Material, color: Array | str) -> Json:
        rough = dict.fromkeys(("uroughness", "vroughness"), max(material.roughness**2, 1e-3))
        glass = {"kr": rgb(1), "kt": color, "interiorior": material.ior, "exteriorior": 1.0}
        if material.kind == "diffuse":
            return {"type": "matte", "kd": color}
        if material.kind == "plastic":
            specular = rgb(((material.ior - 1) / (material.ior + 1)) ** 2)
            return {"type": "glossy2", "kd": color, "ks": specular, "doublesided": True, **rough}
        if material.kind == "conductor" and material.roughness:
            return {"type": "metal2", "fresnel": self.add("textures", {"type": "fresnelcolor", "kr": color}), **rough}
        if material.kind == "conductor":
            return {"type": "mirror", "kr": color}
        if material.kind == "thindielectric":
            return {"type": "archglass", **glass}
        return {"type": "roughglass", **glass, **rough} if material.roughness else {"type": "glass", **glass}

    def add_material(self, material: Material, model: Model) -> str:
        color, opacity = color_and_opacity(material, model)
        if material.kind == "plastic" and material.roughness < SMOOTH:
            color = color * UNDER_SMOOTH_COAT
        values = self.lobes(material, self.texture(color))
        if (opacity < 1).any():
            values["transparency"] = self.texture(opacity)
        return self.add("materials", values | (glow(material.emission) if material.emission else {}))

    def add_model(self, model: Model) -> None:
        """A mesh that is placed once, or glows, is written out in world space; the others are instanced."""
        names: dict[Material, str] = {}
        for mesh, matrices in model.instances().items():
            for triangles, spec in model.primitives(mesh):
                material = from_gltf(spec)
                if material not in names:
                    names[material] = self.add_material(material, model)
                textured = material.texture is not None
                if len(matrices) > 1 and not material.emission:
                    shape = self.add_mesh(triangles, textured)
                    for matrix in matrices:
                        self.add("objects", {"shape": shape, "material": names[material], "transformation": matrix})
                    continue
                parts = list(map(triangles.transformed, matrices))
                if material.emits_on_back:
                    parts += [part.back() for part in parts]
                for part in parts:
                    self.add("objects", {"shape": self.add_mesh(part, textured), "material": names[material]})

    def add_light(self, spec: Json) -> None:
        strength = rgb(spec.get("color", 1)) * spec["intensity"]
        if spec["type"] == "rect":
            material = self.add("materials", {"type": "matte", "kd": rgb(0), **glow(strength)})
            shape = self.add_mesh(SQUARE.transformed(rectangle(spec)))
            self.add("objects", {"shape": shape, "material": material, "camerainvisible": True})
        elif radius := spec.get("angular_diameter", 0) / 2:
            radiance = strength / (math.pi * math.sin(math.radians(radius)) ** 2)
            self.add("lights", {"type": "distant", "color": radiance, "direction": -aim(spec)[:3, 2], "theta": radius})
        else:
            self.add("lights", {"type": "sharpdistant", "color": strength, "direction": -aim(spec)[:3, 2]})

    def add_fog(self, spec: Json) -> None:
        scattering = spec["extinction"] * rgb(spec["albedo"])
        medium = {"type": "homogeneous", "scattering": scattering, "absorption": spec["extinction"] - scattering}
        medium |= {"asymmetry": rgb(spec.get("anisotropy", 0)), "multiscattering": True}
        material = self.add("materials", {"type": "null", "volume.interior": self.add("volumes", medium)})
        for face in CUBE_FACES:
            self.add("objects", {"shape": self.add_mesh(SQUARE.transformed(box(spec) @ face)), "material": material})

    def add_environment(self, spec: Json, folder: Path) -> None:
        gain = rgb(spec.get("intensity", 1))
        if "file" in spec:
            image = {"file": str(folder / spec["file"]), "gamma": 1.0, "transformation": MAP_TO_WORLD}
            self.add("lights", {"type": "infinite", "gain": gain, **image})
        elif np.any(spec["color"]):
            self.add("lights", {"type": "constantinfinite", "gain": gain, "color": rgb(spec["color"])})

    def add_camera(self, spec: Json, size: list[int]) -> None:
        _, up, back, position = aim(spec)[:3].T
        # Its rays pass one pixel too high, which would set its edges against the wrong part of the reference.
        aspect, pixel = size[0] / size[1], 2 / size[1]
        window = [-aspect, aspect, -1 - pixel, 1 - pixel]
        camera = {"type": "perspective", "lookat.orig": position, "lookat.target": position - back, "up": up}
        camera |= {"fieldofview": spec["fov_y"], "screenwindow": window, "autovolume.enable": False}
        self.values |= {f"scene.camera.{key}": value for key, value in camera.items()}


def glow(radiance: Any) -> Json:
    return {"emission": rgb(radiance), "emission.power": 0.0, "emission.efficency": 0.0}


def export(spec: Json, folder: Path, scratch: Path) -> Any:
    exporter = Exporter(scratch)
    exporter.add_camera(spec["camera"], spec["render"]["size"])
    for model in spec["models"]:
        exporter.add_model(Model(folder / model["file"]))
    for light in spec["lights"]:
        exporter.add_light(light)
    for volume in spec["volumes"]:
        exporter.add_fog(volume)
    exporter.add_environment(spec["environment"], folder)
    exporter.scene.Parse(properties(exporter.values))
    return exporter.scene
