"""Light samples that go through panes of glass."""

from math import cos, exp, pi, radians, sin, sqrt

import numpy as np
import pytest

from cases.parts import floor, fog, form_factor, fresnel, glass, henyey_greenstein, light, looking_down, matte, shape

THIN = glass(1.5, geometry_thin_walled=True)
TINTED = glass(1.5, transmission_color=[0.9, 0.6, 0.3], transmission_depth=0.1)


def sheet(material=THIN, y=1, size=4, **rest):
    return shape("plane", material, position=[0, y, 0], scale=size, **rest)


def slab(material=None, y=1, size=4, **rest):
    return shape("cube", material or glass(1.5), position=[0, y, 0], scale=[size, 0.05, size], **rest)


def sun(degrees, **rest):
    return light("directional", [sin(radians(degrees)), cos(radians(degrees)), 0], pi, **rest)


def under(panes, albedo=0.5, **rest):
    """A patch of floor too small to light itself by way of the glass."""
    return {"shapes": [shape("plane", matte(albedo), scale=0.02), *panes], "camera": looking_down(), **rest}


def through_surfaces(count, degrees):
    """Stokes's pile of plates."""
    reflected = fresnel(1.5, radians(degrees))
    return (1 - reflected) / (1 + (count - 1) * reflected)


@pytest.mark.parametrize("degrees", [0, 50])
@pytest.mark.parametrize(
    "panes", [[sheet()], [slab()], [sheet(), sheet(y=1.2)], [slab(), slab(y=1.2)], [slab(), sheet(y=1.2)]]
)
def test_point_like_sun_through_panes(photic, panes, degrees):
    expected = 0.5 * cos(radians(degrees)) * through_surfaces(2 * len(panes), degrees)
    photic.expect(under(panes, lights=[sun(degrees)]), expected, 0.003)


def test_a_slab_absorbs_along_the_refracted_ray(photic):
    reflected = fresnel(1.5, radians(50))
    passed = np.array([0.9, 0.6, 0.3]) ** (1 / sqrt(1 - (sin(radians(50)) / 1.5) ** 2))
    expected = 0.5 * cos(radians(50)) * (1 - reflected) ** 2 * passed / (1 - (reflected * passed) ** 2)
    photic.expect(under([slab(TINTED)], lights=[sun(50)]), expected, 0.003)


def test_point_lamp_through_a_thin_pane(photic):
    photic.expect(under([sheet()], lights=[light("sphere", [0, 2, 0], 4 * pi)]), 0.5 * through_surfaces(2, 0), 0.003)


def test_lamp_before_the_pane_is_not_dimmed(photic):
    lamp = light("rect", [0, 0.999, 0], 2, size=[1, 1])
    photic.expect(under([sheet()], lights=[lamp]), form_factor(0.5, 0.5, 0.999), 0.003)


def test_each_crossing_is_a_bounce(photic):
    scene = under([slab()], lights=[sun(0)])
    photic.expect(scene | {"render": {"bounces": 2}}, 0)
    photic.expect(scene | {"render": {"bounces": 3}}, 0.5 * (1 - fresnel(1.5)) ** 2, 0.003)


def test_what_lies_beyond_a_pane_casts_a_shadow(photic):
    photic.expect(under([slab(), sheet(matte(0), 2)], lights=[sun(0)]), 0)


def test_sun_through_a_slab_lights_fog(photic):
    camera = {"projection": "orthographic", "height": 0.01, "position": [0, 1, 0], "target": [1, 1, 0]}
    scene = {"shapes": [slab(y=3, size=60)], "volumes": fog(0.5, 1), "lights": [sun(0)], "camera": camera}
    expected = pi * (1 - fresnel(1.5)) ** 2 * exp(-0.5) * henyey_greenstein(0, 0)
    scene["volumes"][0]["albedo"] = [0.001] * 3
    scene["lights"][0]["intensity"] *= 1000
    photic.expect(scene | {"render": {"bounces": 3}}, expected)


WIDE_SUN = {"lights": [sun(30, angular_diameter=40)], "environment": {"color": [0.1, 0.2, 0.3]}}
LAMPS = {"lights": [light("rect", [0.5, 2, 0], 3, size=[2, 2]), light("sphere", [-1, 2.5, 0], 4, radius=0.8)]}
GLOW = sheet(matte(0) | {"emission_luminance": 2, "emission_sides": "both"}, 2, 1.5)
DUSTY = THIN | {
    "transmission_weight": 0.6,
    "transmission_color": [0.9, 0.7, 0.5],
    "coat_weight": 1,
    "geometry_opacity": 0.8,
}
WAX = shape("sphere", {"subsurface_weight": 1, "subsurface_radius": 0.1}, position=[0, 0.3, 0], scale=0.3)
FROSTED = shape("sphere", TINTED | {"specular_roughness": 0.4}, position=[0, 0.3, 0], scale=0.3)
MILKY = TINTED | {"transmission_scatter": [0.1, 0.3, 0.5]}
SETTINGS = {
    "thin, lamps": ([sheet(), sheet(y=1.2)], LAMPS),
    "thin, mesh light": ([sheet(), GLOW], {}),
    "dusty": ([sheet(DUSTY), sheet(DUSTY, 1.2)], {"lights": LAMPS["lights"] + WIDE_SUN["lights"]}),
    "solid, lamps": ([slab(), GLOW], LAMPS),
    "solid, sun": ([slab(TINTED, size=1), slab(y=1.3, size=1, rotation=[5, 20, 10])], WIDE_SUN),
    "block": ([shape("cube", glass(1.5), position=[0, 0.3, 0], scale=0.4)], WIDE_SUN),
    "milky": ([slab(MILKY)], WIDE_SUN),
    "wax": ([slab(), WAX], WIDE_SUN),
    "frosted": ([slab(), FROSTED], WIDE_SUN),
    "fog": (
        [sheet(), slab(y=1.4, size=0.7)],
        {"lights": LAMPS["lights"] + WIDE_SUN["lights"], "volumes": fog(0.4, 0.8, 0.3)},
    ),
    "few bounces": ([slab(), sheet(y=1.3)], WIDE_SUN | {"render": {"bounces": 4}}),
}


@pytest.mark.parametrize(
    "name", [name if "solid" in name else pytest.param(name, marks=pytest.mark.slow) for name in SETTINGS]
)
def test_means_agree_with_plain_path_tracing(photic, name):
    shapes, rest = SETTINGS[name]
    scene = floor(camera=looking_down(0.9, 1), **rest)
    scene["shapes"] += shapes
    ours, plain = photic.render(scene), photic.render(scene, "--plain", "--seed", 1, samples=512)
    difference = (ours - plain).reshape(-1, 3)
    deviation = difference.std(0) / sqrt(len(difference))
    assert (deviation < 0.005 * plain.mean((0, 1))).all(), "too noisy to tell"
    assert (abs(difference.mean(0)) < 4 * deviation).all(), f"{ours.mean((0, 1))} against {plain.mean((0, 1))}"
