"""Models cut open by section planes."""

import numpy as np
import pytest

from cases.parts import WHITE, backlit, glass, looking_down, matte, shape, slab_transmittance


def cut_from_above(*shapes, y=0, **section):
    sections = [{"position": [0, y, 0], "normal": [0, 1, 0], **section}]
    return {"shapes": list(shapes), "sections": sections, "environment": WHITE, "camera": looking_down(3, 0.5)}


@pytest.mark.parametrize("scale", [1, [-1, 1, 1], [1, -2, 1]])
def test_a_cap_has_the_material_of_its_solid(photic, scale):
    photic.expect(cut_from_above(shape("sphere", matte([0.2, 0.4, 0.6]), scale=scale)), [0.2, 0.4, 0.6], samples=16)


def test_cap_color(photic):
    scene = cut_from_above(shape("sphere", {"base_metalness": 1}), cap_color=[0.7, 0.1, 0.3])
    photic.expect(scene, [0.7, 0.1, 0.3], samples=16)


def test_without_a_cap_the_inside_shows(photic):
    bowl = shape("sphere", matte(0) | {"emission_luminance": 3, "emission_sides": "both"})
    photic.expect(cut_from_above(bowl, cap=False, cap_color=0.5), 3, samples=4)


@pytest.mark.parametrize("order", [1, -1])
def test_the_smaller_of_overlapping_parts_shows_everywhere(photic, order):
    glow = [matte(0) | {"emission_luminance": luminance} for luminance in (1, 2)]
    parts = [shape("cube", glow[0]), shape("sphere", glow[1], scale=0.5)][::order]
    assert np.allclose(photic.render(cut_from_above(*parts), samples=4), 2)


@pytest.mark.parametrize("height", [3, 2.2])
def test_cut_glass_is_a_thinner_slab(photic, height):
    """Also for a camera within the part that is gone."""
    block = shape("cube", glass(1.5), position=[0, 1.5, 0])
    scene = backlit(block, sections=[{"position": [0, 1, 0], "normal": [0, 1, 0]}], camera=looking_down(height))
    photic.expect(scene, slab_transmittance(1.5))


def test_what_is_cut_away_casts_no_shadow(photic):
    roof = shape("cube", matte(0), position=[0, 5, 0], scale=[50, 1, 50])
    photic.expect(cut_from_above(shape("plane", matte(0.5)), roof, y=1), 0.5, samples=16)


def test_a_scene_can_be_cut_away_entirely(photic):
    photic.expect(cut_from_above(shape("sphere", matte(0)), y=-2), 1, samples=1)
