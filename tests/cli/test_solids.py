"""Light inside things: dispersion, nested dielectrics and subsurface scattering."""

from math import radians, sin, tan

import numpy as np
import pytest

from cases.parts import WHITE, backlit, ball, fresnel, glass, looking_down, matte, shape
from painted import faceted, image, model


@pytest.mark.parametrize("wavelengths", [3, 1])
def test_dispersion_keeps_white_light_white(photic, wavelengths):
    material = glass(1.7, transmission_dispersion_scale=2)
    photic.expect(ball(material) | {"render": {"wavelengths": wavelengths}}, 1, 0.005, samples=64)


@pytest.mark.parametrize("wavelengths", [3, 1])
def test_a_prism_follows_cauchys_law(photic, wavelengths):
    ior, abbe, angle, drop = 1.5, 20, radians(20), 10
    # Rays enter the level top unbent, and leave by a bottom that passes through the origin.
    slope = tan(angle)
    corners = [(x, y, z) for z in (-1, 1) for x, y in ((-1, 1), (1, 1), (1, slope), (-1, -slope))]
    prism = faceted(corners, [(0, 4, 5), (0, 5, 1), (3, 2, 6), (3, 6, 7)])
    material = glass(ior, transmission_dispersion_scale=1, geometry_thin_walled=False, conventions="openpbr")

    def seen(ramp):
        glow = matte(0) | {"emission_luminance": 1, "emission_color_map": {"file": image(photic, "ramp", [ramp])}}
        scene = {
            "models": [model(photic, prism, material)],
            "shapes": [shape("plane", glow, position=[0, -drop, 0], scale=4)],
            "camera": looking_down(2, 1e-4),
            "render": {"wavelengths": wavelengths, "bounces": 2},
        }
        return photic.render(scene, samples=32).mean((0, 1))

    places = (np.arange(64) + 0.5) / 8
    reached = 4 - seen(places[:, None].repeat(3, 1)) / seen(np.ones((1, 3)))
    found = np.sin(angle + np.arctan(reached / drop)) / sin(angle)
    slope = (ior - 1) / abbe / (0.4861**-2 - 0.6563**-2)
    microns = (0.5876**-2 + (found - ior) / slope) ** -0.5
    # The middles of sRGB's three responses; red's includes its small lobe in the violet.
    np.testing.assert_allclose(microns, [0.595, 0.54, 0.452], atol=0.012)


def stack_transmittance(*ratios):
    """Of clear parallel interfaces, over all reflections between them."""
    return 1 / (1 + sum(fresnel(ratio) / (1 - fresnel(ratio)) for ratio in ratios))


@pytest.mark.parametrize("inner", [1, 1.33, 2.4])
def test_nested_solids_reflect_by_the_ratio_of_their_indices(photic, inner):
    cubes = [shape("cube", glass(ior), position=[0, 1, 0], scale=size) for ior, size in ((1.8, 0.5), (inner, 0.2))]
    photic.expect(backlit(*cubes), stack_transmittance(1.8, inner / 1.8, inner / 1.8, 1.8), 0.004)


@pytest.mark.parametrize("overlap", [0, 0.05])
def test_touching_solids_have_one_interface(photic, overlap):
    upper = shape("cube", glass(1.9), position=[0, 1.5 - overlap, 0], scale=0.25)
    lower = shape("cube", glass(1.33), position=[0, 1, 0], scale=0.25)
    photic.expect(backlit(upper, lower), stack_transmittance(1.9, 1.33 / 1.9, 1.33), 0.004)


def test_an_inner_solid_displaces_the_outer_medium(photic):
    color = np.array([0.8, 0.5, 0.2])
    outer = shape("cube", glass(1, transmission_color=color, transmission_depth=1), position=[0, 1, 0], scale=0.5)
    photic.expect(backlit(outer, shape("cube", glass(1), position=[0, 1, 0], scale=0.2)), color**0.6, 0.002, 4)


def test_a_camera_inside_solids_starts_in_their_medium(photic):
    colors = np.array([[0.8, 0.5, 0.2], [0.3, 0.9, 0.6]])
    cubes = [
        shape("cube", glass(1.5, transmission_color=color, transmission_depth=1), position=[0, 3, 0], scale=size)
        for color, size in zip(colors, (1, 0.25), strict=True)
    ]
    # Radiance is higher in glass by the square of its index.
    expected = colors[0] ** 0.75 * colors[1] ** 0.25 * (1 - fresnel(1.5)) * 1.5**2
    photic.expect(backlit(*cubes, render={"bounces": 2}), expected, 0.005)


def test_a_camera_inside_a_cloudy_solid_sees_it_scatter(photic):
    cloudy = glass(1, transmission_color=np.exp(-1), transmission_scatter=1, transmission_depth=1)
    # With a black world around it, only the light that is not scattered comes from so small a lamp.
    lamp = shape("plane", matte(0) | {"emission_luminance": 1}, position=[0, -2, 0], scale=0.02)
    photic.expect({"shapes": [shape("cube", cloudy), lamp], "camera": looking_down(0)}, np.exp(-1), 0.01)


@pytest.mark.parametrize("anisotropy", [0, 0.6, -0.4])
def test_a_thick_piece_shows_its_subsurface_color(photic, anisotropy):
    color = [0.85, 0.5, 0.15]
    material = {
        "subsurface_weight": 1,
        "subsurface_color": color,
        "subsurface_radius": 0.002,
        "subsurface_scatter_anisotropy": anisotropy,
        "specular_weight": 0,
    }
    scene = {"shapes": [shape("cube", material)], "environment": WHITE, "camera": looking_down(3)}
    np.testing.assert_allclose(photic.render(scene, "--bounces", 1, samples=64).mean((0, 1)), color, atol=0.02)
