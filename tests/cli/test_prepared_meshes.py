"""Solids that touch, and displacement."""

from math import asin, radians, sin, tan

import numpy as np
import pytest

import pfm
from cases.parts import backlit, fresnel, glass, looking_down, matte, shape


@pytest.mark.parametrize("unit", [0.001, 1, 1000])
def test_touching_solids_reflect_by_the_ratio_of_their_indices(photic, unit):
    size = np.multiply([0.5, 0.25, 0.5], unit)
    slabs = [shape("cube", glass(ior), position=[0, y * unit, 0], scale=size) for ior, y in ((1.5, 1), (1.33, 1.5))]
    scene = backlit(*slabs, camera=looking_down(3 * unit, 0.5 * unit))
    scene["shapes"][0]["scale"] = unit
    # In a stack of clear interfaces, the ratios of reflected to passed light add up.
    photic.expect(scene, 1 / (1 + sum(r / (1 - r) for r in map(fresnel, (1.5, 1.5 / 1.33, 1.33)))), 0.004)


def test_light_passes_from_water_into_glass_where_an_air_gap_would_turn_it_back(photic):
    """A ray enters the water's top, and meets the wall of glass at more than the critical angle to air."""
    angle = radians(50)
    in_water = asin(sin(angle) / 1.33)
    in_glass = np.pi / 2 - asin(1.33 * sin(np.pi / 2 - in_water) / 1.5)
    x = (1.9 - 0.5 / tan(in_water)) * tan(in_glass)
    water = shape("cube", glass(1.33), position=[-1, -1, 0])
    wall = shape("cube", glass(1.5), position=[1, -1, 0])
    lamp = shape("plane", matte(0) | {"emission_luminance": 1}, position=[x, -1.9, 0], scale=0.03)
    eye = [-0.5 - sin(angle), np.cos(angle), 0]
    camera = {"projection": "orthographic", "height": 0.01, "position": eye, "target": [-0.5, 0, 0]}
    passed = (1 - fresnel(1.33, angle)) * (1 - fresnel(1.5 / 1.33, np.pi / 2 - in_water))
    found = photic.render({"shapes": [water, wall, lamp], "camera": camera}).mean()
    # Radiance scales with the square of the index of the medium that the lamp stands in.
    assert found == pytest.approx(passed / 1.5**2, rel=0.01)


def light_inside(photic, kind, heights, bounces, samples=32, **texture):
    pfm.write(photic.folder / "bumps.pfm", np.dstack([0.5 + heights] * 3))
    bumps = {"file": "bumps.pfm", "range": [-0.5, 0.5]} | texture
    solid = shape(kind, matte(0.5) | {"displacement_map": bumps, "displacement_height": 1})
    camera = {"projection": "equirectangular", "position": [0.1, 0.2, 0]}
    scene = {"shapes": [solid], "environment": {"color": 1e4}, "camera": camera}
    return photic.render(scene | {"render": {"size": [128, 64], "bounces": bounces}}, samples=samples).max()


@pytest.mark.parametrize("kind", ["cube", "sphere"])
def test_steeply_displaced_solids_have_no_cracks(photic, kind):
    heights = photic.rng.uniform(-0.1, 0.1, (24, 24))
    assert light_inside(photic, kind, heights, bounces=0, scale=[1.7, 0.9], rotation=20) == 0


@pytest.mark.parametrize("kind", ["cube", "sphere"])
def test_displaced_solids_let_no_light_in(photic, kind):
    heights = photic.rng.uniform(-0.1, 0.1, (24, 24))
    assert light_inside(photic, kind, heights, bounces=2, samples=64, scale=[1.7, 0.9], rotation=20) == 0


def test_instances_get_their_own_displacement(photic):
    pfm.write(photic.folder / "white.pfm", np.ones((1, 1, 3)))
    lifted = matte(0) | {"emission_luminance": 1, "displacement_map": "white.pfm"}
    shapes = [
        shape("cube", lifted | {"displacement_height": height}, position=[x, 0, 0])
        for x, height in ((-4, 1), (0, 0), (4, 0.5))
    ]
    photic.expect({"shapes": shapes, "camera": looking_down(5, 16)}, (16 + 4 + 9) / 256, 0.002)
