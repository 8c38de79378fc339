"""Each glTF material as the cheapest Mitsuba BSDF that is like it."""

from dataclasses import dataclass
from functools import cache

import drjit as dr
import mitsuba as mi
import numpy as np
from numpy.typing import ArrayLike

from arrays import Array, Json
from glb_reader import Model
from peers import require_known

EXTENSIONS = ("emissive_strength", "ior", "specular", "transmission", "volume")
SRGB = np.arange(256, dtype=np.float32) / 255
SRGB_TO_LINEAR = np.where(SRGB < 0.04045, SRGB / 12.92, ((SRGB + 0.055) / 1.055) ** 2.4)


@dataclass(frozen=True)
class Material:
    """Equal materials become one BSDF on one mesh, which keeps Mitsuba's kernel small."""

    kind: str
    color: tuple[float, ...]
    texture: int | None = None
    roughness: float = 0
    ior: float = 1.5
    opacity: float = 1
    texture_alpha: bool = False
    emission: tuple[float, ...] = ()
    emits_on_back: bool = False


def rgb(value: ArrayLike) -> Json:
    return {"type": "rgb", "value": np.broadcast_to(value, 3).astype(float).tolist()}


def from_gltf(spec: Json) -> Material:
    require_known(spec, ("name", "pbrMetallicRoughness", "doubleSided", "alphaMode", "emissiveFactor", "extensions"))
    extensions = {name.removeprefix("KHR_materials_"): value for name, value in spec.get("extensions", {}).items()}
    require_known(extensions, EXTENSIONS)
    require_known(extensions.get("volume", {}), ["thicknessFactor"])
    require_known([spec.get("alphaMode", "OPAQUE")], ("OPAQUE", "BLEND"))
    base = spec["pbrMetallicRoughness"]
    require_known(base, ("baseColorFactor", "baseColorTexture", "metallicFactor", "roughnessFactor"))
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


def bitmap(texels: ArrayLike) -> Json:
    return {"type": "bitmap", "bitmap": mi.Bitmap(np.ascontiguousarray(texels, np.float16)), "raw": True}


def mean_albedo(spec: Json) -> float:
    sampler = mi.load_dict({"type": "independent"})
    sampler.seed(0, 1 << 16)
    hit = dr.zeros(mi.SurfaceInteraction3f)
    hit.wi = mi.warp.square_to_cosine_hemisphere(sampler.next_2d())
    _, weight = mi.load_dict(spec).sample(mi.BSDFContext(), hit, sampler.next_1d(), sampler.next_2d())
    return float(weight[1].numpy().mean())


def principled(roughness: float, ior: float, color: Json) -> Json:
    """Not roughplastic, which loses up to half of the light at high roughness."""
    return {"type": "principled", "base_color": color, "roughness": float(roughness), "eta": float(ior)}


@cache
def diffuse_scale(roughness: float, ior: float) -> float:
    """The principled BSDF adds its lobes up. This factor on its colour makes white reflect all light, and no more."""
    black, white = (mean_albedo(principled(roughness, ior, rgb(value))) for value in (0, 1))
    return min(1, (1 - black) / (white - black))


def lobes(material: Material, linear: Array) -> Json:
    """`linear` is one colour or an image."""
    texture = rgb if linear.ndim == 1 else bitmap
    if material.kind == "plastic" and material.roughness:
        color = texture(linear * diffuse_scale(material.roughness, material.ior))
        # By default half of the rays would follow a lobe that holds a tenth of the light.
        rates = {"main_specular_sampling_rate": 0.12, "diffuse_reflectance_sampling_rate": float(linear.mean()) + 0.01}
        return principled(material.roughness, material.ior, color) | rates
    color, indices = texture(linear), {"int_ior": float(material.ior), "ext_ior": 1.0}
    parameters: dict[str, Json] = {
        "diffuse": {"reflectance": color},
        "plastic": {"diffuse_reflectance": color} | indices,
        "conductor": {"specular_reflectance": color, "material": "none"},
        "dielectric": {"specular_transmittance": color} | indices,
        "thindielectric": {"specular_transmittance": color} | indices,
    }
    rough = {"type": f"rough{material.kind}", "distribution": "ggx", "alpha": float(material.roughness) ** 2}
    return parameters[material.kind] | (rough if material.roughness else {"type": material.kind})


def bsdf(material: Material, model: Model) -> Json:
    color = np.array(material.color, np.float32)
    opacity: Json | float = material.opacity
    if material.texture is not None:
        texels = np.asarray(model.image(material.texture).convert("RGBA"))
        color = color * SRGB_TO_LINEAR[texels[..., :3]]
        if material.texture_alpha:
            opacity = bitmap(texels[..., 3:] * (material.opacity / 255))
    result = lobes(material, color)
    if "dielectric" not in material.kind:
        result = {"type": "twosided", "bsdf": result}
    return result if opacity == 1 else {"type": "mask", "opacity": opacity, "bsdf": result}
