"""The layers of OpenPBR."""

from math import pi, sqrt

from arrays import Json
from cases.parts import (
    WHITE,
    backlit,
    ball,
    floor,
    fresnel,
    glass,
    light,
    looking_down,
    matte,
    shape,
    slab_transmittance,
)
from trial import Trial


def every_white_layer_loses_no_energy(t: Trial) -> None:
    roughness = t.rng.uniform(0.2, 0.6)
    white = {"base_color": [1, 1, 1], "specular_roughness": roughness}
    layers: dict[str, Json] = {
        "rough diffuse": {"base_diffuse_roughness": 1},
        "coat": {"coat_weight": 1, "coat_roughness": roughness},
        "fuzz": {"fuzz_weight": 1, "fuzz_roughness": roughness},
        "anisotropic metal": {"base_metalness": 1, "specular_roughness_anisotropy": 0.8},
        "thin film": {"thin_film_weight": 1},
        "rough glass": {"transmission_weight": 1},
        "dispersive glass": glass(1.6, transmission_dispersion_scale=1),
        "thin-walled glass": {"transmission_weight": 1, "geometry_thin_walled": True},
        "subsurface": {"subsurface_weight": 1, "subsurface_color": [1, 1, 1], "subsurface_radius": 0.3},
        "half of each": {"base_metalness": 0.5, "transmission_weight": 0.5, "coat_weight": 0.5, "fuzz_weight": 0.5},
    }
    for label, layer in layers.items():
        t.expect(ball(white | layer) | {"render": {"bounces": 1024}}, 1, 0.025, label=f"{label}:")


def tinted_glass_follows_beers_law(t: Trial) -> None:
    color, depth, ior = t.rng.uniform(0.2, 0.9, 3), t.rng.uniform(0.2, 1), 1.5
    tinted = glass(ior, transmission_color=color, transmission_depth=depth)
    once, r = color ** (0.5 / depth), fresnel(ior)
    t.expect(
        backlit(shape("cube", tinted, position=[0, 1, 0], scale=[1, 0.25, 1])),
        (1 - r) ** 2 * once / (1 - (r * once) ** 2),
    )


def thin_wall_counts_both_faces(t: Trial) -> None:
    ior = t.rng.uniform(1.4, 2)
    t.expect(
        backlit(shape("plane", glass(ior, geometry_thin_walled=True), position=[0, 1, 0])), slab_transmittance(ior)
    )


def glass_inside_equal_glass_vanishes(t: Trial) -> None:
    ior = t.rng.uniform(1.4, 2)
    t.expect(
        backlit(*(shape("cube", glass(ior), position=[0, 1, 0], scale=s) for s in (0.5, 0.2))), slab_transmittance(ior)
    )


def alpha_holes_cost_no_bounce(t: Trial) -> None:
    opacity = t.rng.uniform(0.005, 0.015)
    veils = [shape("plane", matte(0) | {"geometry_opacity": opacity}, position=[0, 1 + k / 100, 0]) for k in range(100)]
    t.expect(backlit(*veils, render={"bounces": 1}), (1 - opacity) ** 100, 0.02)
    scene = floor(lights=[light("directional", [0, 1, 0], pi)], render={"bounces": 1})
    t.expect(scene | {"shapes": scene["shapes"] + veils}, 0.5 * (1 - opacity) ** 100, 0.02, label="shadow:")


def quarter_wave_film_cancels_the_reflection(t: Trial) -> None:
    film = {"thin_film_weight": 1, "thin_film_ior": sqrt(1.5), "thin_film_thickness": 0.55 / 4 / sqrt(1.5)}
    plane = shape("plane", {"base_color": [0, 0, 0], "specular_roughness": 0} | film)
    green = t.render({"shapes": [plane], "environment": WHITE, "camera": looking_down()})[..., 1].mean()
    assert green < 0.004, f"green reflectance is {green:.4f}; bare glass has 0.04"
