"""Small studio shots in which one material layer, or a density grid, fills most of the frame."""

from pathlib import Path

from arrays import Json
from glb import Glb, knot, moved, quad

CLEAR: Json = {"transmission_weight": 1, "specular_roughness": 0, "specular_ior": 1.6}
MATERIALS: dict[str, Json] = {
    # Cycles' coat does not darken what lies under it.
    "coat": {
        "base_color": [0.6, 0.04, 0.03],
        "base_metalness": 0.5,
        "specular_roughness": 0.4,
        "coat_weight": 1,
        "coat_roughness": 0.08,
        "coat_ior": 1.5,
        "coat_darkening": 0,
    },
    "fuzz": {
        "base_color": [0.05, 0.08, 0.35],
        "specular_weight": 0,
        "fuzz_weight": 1,
        "fuzz_color": [0.7, 0.8, 1],
        "fuzz_roughness": 0.5,
    },
    "thin_film": {
        "base_color": [0.02, 0.02, 0.02],
        "specular_roughness": 0.2,
        "thin_film_weight": 1,
        "thin_film_thickness": 0.3,
        "thin_film_ior": 2,
    },
    "glass": CLEAR,
    "dispersion": CLEAR | {"transmission_dispersion_scale": 1, "transmission_dispersion_abbe_number": 20},
    "subsurface": {"subsurface_weight": 1, "subsurface_color": [0.85, 0.6, 0.45], "subsurface_radius": 0.06},
}


def studio(model: Glb) -> Json:
    model.place(model.mesh(quad((0, 0, 0), (0, 0, 30), (30, 0, 0)), model.material((0.35, 0.35, 0.35), 0.9)))
    key = {"type": "rect", "position": [-2.5, 3.5, 2], "target": [0, 0.4, 0], "size": [2, 2], "intensity": 12}
    rim = {"type": "rect", "position": [2.5, 2.5, -2.5], "target": [0, 0.4, 0], "size": [1, 2], "intensity": 16}
    return {"lights": [key, rim], "environment": {"color": [0.2, 0.22, 0.25]}}


def product(model: Glb, material: Json) -> Json:
    model.place(
        model.mesh(moved(knot(2, 3, 0.2, 384, 48), 1, (0, 0.51, 0)), model.material((0.8, 0.8, 0.8), 0.3)),
        name="Product",
    )
    override = material | {"conventions": "openpbr", "geometry_thin_walled": False}
    return studio(model) | {
        "models": [{"objects": {"Product": {"material": override}}}],
        "camera": {"position": [0.4, 2.2, 2.6], "target": [0.1, 0.45, 0.1], "fov_y": 32},
        "render": {"size": [416, 312], "bounces": 12},
    }


def smoke(model: Glb, grid: Path) -> Json:
    volume = {
        "file": str(grid),
        "scale": 0.02,
        "position": [0.15, 0.28, 0],
        "extinction": 20,
        "albedo": [0.9, 0.9, 0.9],
        "anisotropy": 0.3,
    }
    return studio(model) | {
        "volumes": [volume],
        "camera": {"position": [0.6, 1.9, 4], "target": [0, 1.1, 0], "fov_y": 30},
        "render": {"size": [270, 480], "bounces": 12},
    }
