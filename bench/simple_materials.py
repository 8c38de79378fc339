"""Sorts glTF materials into the few kinds that every renderer has, and refuses the rest."""

from dataclasses import dataclass

import numpy as np

from arrays import Array, Json
from glb_reader import Model
from peers import require_known

KEYS = ("name", "pbrMetallicRoughness", "doubleSided", "alphaMode", "emissiveFactor", "extensions")
EXTENSIONS = ("emissive_strength", "ior", "specular", "transmission", "volume")
SRGB = np.arange(256, dtype=np.float32) / 255
SRGB_TO_LINEAR = np.where(SRGB < 0.04045, SRGB / 12.92, ((SRGB + 0.055) / 1.055) ** 2.4)


@dataclass(frozen=True)
class Material:
    """Hashable, so that equal materials become one."""

    kind: str
    color: tuple[float, ...]
    texture: int | None = None
    roughness: float = 0
    ior: float = 1.5
    opacity: float = 1
    texture_alpha: bool = False
    emission: tuple[float, ...] = ()
    emits_on_back: bool = False


def from_gltf(spec: Json) -> Material:
    extensions = {name.removeprefix("KHR_materials_"): value for name, value in spec.get("extensions", {}).items()}
    require_known([*spec, *extensions], (*KEYS, *EXTENSIONS))
    require_known(extensions.get("volume", {}), ["thicknessFactor"])
    require_known([spec.get("alphaMode", "OPAQUE")], ("OPAQUE", "BLEND"))
    base = spec["pbrMetallicRoughness"]
    require_known(base, ("baseColorFactor", "baseColorTexture", "metallicFactor", "roughnessFactor"))
    require_known(base.get("baseColorTexture", {}), ["index"])
    *color, alpha = base.get("baseColorFactor", (1, 1, 1, 1))
    if base.get("metallicFactor", 1) > 0.5:
        kind = "conductor"
    elif extensions.get("transmission", {}).get("transmissionFactor", 0) > 0.5:
        kind = "dielectric" if extensions.get("volume", {}).get("thicknessFactor") else "thindielectric"
    else:
        kind = "plastic" if extensions.get("specular", {}).get("specularFactor", 1) else "diffuse"
    strength = extensions.get("emissive_strength", {}).get("emissiveStrength", 1)
    emission = tuple(strength * value for value in spec.get("emissiveFactor", ()))
    blends = spec.get("alphaMode") == "BLEND"
    return Material(
        kind,
        tuple(color),
        texture=base.get("baseColorTexture", {}).get("index"),
        roughness=0 if kind in ("diffuse", "thindielectric") else base.get("roughnessFactor", 1),
        ior=extensions.get("ior", {}).get("ior", 1.5),
        opacity=alpha if blends else 1,
        texture_alpha=blends and "baseColorTexture" in base,
        emission=emission if any(emission) else (),
        emits_on_back=any(emission) and spec.get("doubleSided", False),
    )


def color_and_opacity(material: Material, model: Model) -> tuple[Array, Array]:
    """Each is linear, and one value or an image."""
    color, opacity = np.array(material.color, np.float32), np.array(material.opacity)
    if material.texture is None:
        return color, opacity
    texels = np.asarray(model.image(material.texture).convert("RGBA"))
    return color * SRGB_TO_LINEAR[texels[..., :3]], opacity * texels[
        ..., 3:
    ] / 255 if material.texture_alpha else opacity
