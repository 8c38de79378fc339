"""OpenPBR parameters and fog as Blender materials."""

from typing import Any

import bpy
import numpy as np

from arrays import Json
from peers import require_known

# OpenPBR's name: the Principled BSDF's name, OpenPBR's default, and the factor between their units.
INPUTS: dict[str, tuple[str, Any, float]] = {
    "base_color": ("Base Color", 0.8, 1),
    "base_metalness": ("Metallic", 0, 1),
    "base_diffuse_roughness": ("Diffuse Roughness", 0, 1),
    "specular_weight": ("Specular IOR Level", 1, 0.5),
    "specular_roughness": ("Roughness", 0.3, 1),
    "specular_ior": ("IOR", 1.5, 1),
    "transmission_weight": ("Transmission Weight", 0, 1),
    "transmission_dispersion_scale": ("Transmission Dispersion Scale", 0, 1),
    "transmission_dispersion_abbe_number": ("Transmission Dispersion Abbe Number", 20, 1),
    "subsurface_weight": ("Subsurface Weight", 0, 1),
    "subsurface_radius": ("Subsurface Scale", 1, 1),
    "subsurface_radius_scale": ("Subsurface Radius", (1, 0.5, 0.25), 1),
    "subsurface_scatter_anisotropy": ("Subsurface Anisotropy", 0, 1),
    "coat_weight": ("Coat Weight", 0, 1),
    "coat_roughness": ("Coat Roughness", 0, 1),
    "coat_ior": ("Coat IOR", 1.6, 1),
    "fuzz_weight": ("Sheen Weight", 0, 1),
    "fuzz_color": ("Sheen Tint", 1, 1),
    "fuzz_roughness": ("Sheen Roughness", 0.5, 1),
    "thin_film_thickness": ("Thin Film Thickness", 0.5, 1000),
    "thin_film_ior": ("Thin Film IOR", 1.4, 1),
    "emission_luminance": ("Emission Strength", 0, 1),
    "emission_color": ("Emission Color", 1, 1),
    "geometry_opacity": ("Alpha", 1, 1),
    "geometry_thin_walled": ("Thin Wall", 0, 1),
}
OTHER_KEYS = ("subsurface_color", "thin_film_weight", "coat_darkening", "emission_sides", "conventions")


def assign(socket: Any, value: Any) -> None:
    if socket.type == "RGBA":
        socket.default_value = (*np.broadcast_to(value, 3), 1)
    else:
        socket.default_value = bool(value) if socket.type == "BOOLEAN" else value


def emit_on_front_only(material: Any) -> None:
    tree = material.node_tree
    for node in [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]:
        strength, color = node.inputs["Emission Strength"], node.inputs["Emission Color"]
        if strength.default_value and (color.is_linked or any(color.default_value[:3])):
            front = tree.nodes.new("ShaderNodeMapRange")
            front.inputs["To Min"].default_value, front.inputs["To Max"].default_value = strength.default_value, 0
            tree.links.new(tree.nodes.new("ShaderNodeNewGeometry").outputs["Backfacing"], front.inputs["Value"])
            tree.links.new(front.outputs[0], strength)


def surface(spec: Json) -> Any:
    require_known(spec, [*INPUTS, *OTHER_KEYS])
    spec = dict(spec)
    # Cycles has one colour for diffuse, subsurface and glass, and its film has no weight.
    if spec.get("transmission_weight") == 1:
        spec["base_color"] = 1
    elif spec.get("subsurface_weight") == 1:
        spec["base_color"] = spec.get("subsurface_color", 0.8)
    if not spec.get("thin_film_weight"):
        spec["thin_film_thickness"] = 0
    material = bpy.data.materials.new("surface")
    principled = material.node_tree.nodes["Principled BSDF"]
    principled.subsurface_method = "RANDOM_WALK"
    for key, (name, default, factor) in INPUTS.items():
        assign(principled.inputs[name], np.multiply(spec.get(key, default), factor))
    if spec.get("emission_sides", "front") == "front":
        emit_on_front_only(material)
    return material


def fog(spec: Json) -> Any:
    material = bpy.data.materials.new("fog")
    tree = material.node_tree
    tree.links.clear()
    volume = tree.nodes.new("ShaderNodeVolumePrincipled")
    assign(volume.inputs["Color"], spec.get("albedo", 0.9))
    assign(volume.inputs["Density"], spec.get("extinction", 1))
    assign(volume.inputs["Anisotropy"], spec.get("anisotropy", 0))
    # With no attribute to look up, Cycles knows the fog to be homogeneous and takes its faster path.
    assign(volume.inputs["Density Attribute"], spec.get("grid", "density") if "file" in spec else "")
    assign(volume.inputs["Temperature Attribute"], "")
    tree.links.new(volume.outputs[0], tree.nodes["Material Output"].inputs["Volume"])
    return material
