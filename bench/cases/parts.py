"""Pieces of scenes, and the formulas that give their answers."""

from math import atan, cos, hypot, pi, sin, sqrt
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from arrays import Array, Json
from glb import Glb, Mesh, quad
from trial import Trial

WHITE = {"color": [1, 1, 1]}


def matte(color: ArrayLike) -> Json:
    return {"base_color": np.broadcast_to(color, 3), "specular_weight": 0}


def glass(ior: float, **rest: object) -> Json:
    return {"transmission_weight": 1, "specular_ior": ior, "specular_roughness": 0, **rest}


def shape(kind: str, material: Json, **placement: object) -> Json:
    return {"type": kind, "material": material, **placement}


def light(kind: str, position: ArrayLike, intensity: float, **rest: object) -> Json:
    aim = {} if kind == "sphere" else {"target": [0, 0, 0]}
    return {"type": kind, "position": position, "intensity": intensity, **aim, **rest}


def looking_down(y: float = 0.2, width: float = 0.01, x: float = 0, z: float = 0) -> Json:
    return {
        "projection": "orthographic",
        "height": width,
        "position": [x, y, z],
        "target": [x, y - 1, z],
        "up": [0, 0, -1],
    }


def floor(albedo: ArrayLike = 0.5, **rest: object) -> Json:
    return {"shapes": [shape("plane", matte(albedo), scale=5)], "camera": looking_down(), **rest}


def ball(material: Json) -> Json:
    """A sphere that fills the view, in a white furnace."""
    return {"shapes": [shape("sphere", material)], "environment": WHITE, "camera": looking_down(3, 1.35)}


def form_factor(half_x: float, half_z: float, height: float) -> float:
    """From a point to a parallel rectangle centred above it."""
    x, z = half_x / height, half_z / height
    return 2 / pi * sum(a / hypot(1, a) * atan(b / hypot(1, a)) for a, b in ((x, z), (z, x)))


def fresnel(ior: float, angle: float = 0) -> float:
    c, g = cos(angle), sqrt(ior**2 - sin(angle) ** 2)
    return (((c - g) / (c + g)) ** 2 + ((ior**2 * c - g) / (ior**2 * c + g)) ** 2) / 2


def slab_transmittance(ior: float) -> float:
    return (1 - fresnel(ior)) / (1 + fresnel(ior))


def henyey_greenstein(g: float, cosine: float | Array) -> float | Array:
    return (1 - g * g) / (4 * pi * (1 + g * g - 2 * g * cosine) ** 1.5)


def write_hdr(path: Path, image: Array) -> str:
    _, exponent = np.frexp(image.max(2, keepdims=True))
    rgbe = np.dstack([np.ldexp(image, 8 - exponent), np.where(image.any(2, keepdims=True), exponent + 128, 0)])
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {image.shape[0]} +X {image.shape[1]}\n"
    path.write_bytes(header.encode() + rgbe.astype(np.uint8).tobytes())
    return path.name


def lamp_model(t: Trial, mesh: Mesh | None = None, **node: object) -> Json:
    """A 1 m square of radiance 10, one metre above a floor of albedo 0.5 and facing it."""
    model = Glb()
    strength = {"KHR_materials_emissive_strength": {"emissiveStrength": 10}}
    material = model.material((0, 0, 0), 1, 1, emissiveFactor=[1, 1, 1], extensions=strength, doubleSided=False)
    model.place(model.mesh(mesh or LAMP, material), name="Lamp", **node)
    model.save(t.folder / "lamp.glb")
    return floor(models=[{"file": "lamp.glb"}], render={"bounces": 1})


LAMP = quad((0, 1, 0), (0.5, 0, 0), (0, 0, 0.5))
UNDER_LAMP = 0.5 * 10 * form_factor(0.5, 0.5, 1)


def soft_shadow() -> Json:
    scene = floor(lights=[light("rect", [0, 2, 0], 5, size=[2, 2])], camera=looking_down(0.4, 2), render={"bounces": 1})
    scene["shapes"].append(shape("sphere", matte(0), position=[0, 1, 0], scale=0.4))
    return scene


def backlit(*shapes: Json, **rest: object) -> Json:
    return {
        "shapes": [shape("plane", matte(0) | {"emission_luminance": 1}), *shapes],
        "camera": looking_down(3),
        **rest,
    }


def fog(extinction: float, albedo: ArrayLike, anisotropy: float = 0) -> list[Json]:
    """A slab from y = 0 to y = 2."""
    return [
        {
            "min": [-50, 0, -50],
            "max": [50, 2, 50],
            "extinction": extinction,
            "albedo": np.broadcast_to(albedo, 3),
            "anisotropy": anisotropy,
        }
    ]
