"""Each glTF material as the cheapest Mitsuba BSDF that is like it."""

from functools import cache

import drjit as dr
import mitsuba as mi
import numpy as np
from numpy.typing import ArrayLike

from arrays import Array, Json
from glb_reader import Model
from simple_materials import Material, color_and_opacity


def rgb(value: ArrayLike) -> Json:
    return {"type": "rgb", "value": np.broadcast_to(value, 3).astype(float).tolist()}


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
    color, opacity = color_and_opacity(material, model)
    result = lobes(material, color)
    if "dielectric" not in material.kind:
        result = {"type": "twosided", "bsdf": result}
    if (opacity == 1).all():
        return result
    return {"type": "mask", "opacity": bitmap(opacity) if opacity.ndim else float(opacity), "bsdf": result}
