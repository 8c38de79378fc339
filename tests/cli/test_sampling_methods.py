"""Methods that change the noise must leave the mean alone; clamping and roughening may not, and start off."""

import numpy as np
import pytest

from cases.parts import floor, form_factor, glass, light, looking_down, matte, shape, soft_shadow


def noise(photic, scene, *flags, samples=32):
    first, second = (photic.render(scene, "--seed", seed, *flags, samples=samples) for seed in (1, 2))
    return (first - second).std() / first.mean()


@pytest.mark.parametrize("candidates", [1, 2, 16])
def test_resampled_lights_add_up(photic, candidates):
    places, colors = photic.rng.uniform((-3, 0.5, -3), (3, 2, 3), (100, 3)), photic.rng.uniform(0, 1, (100, 3)) ** 4
    irradiance = (colors * (places[:, 1] / np.linalg.norm(places, axis=1) ** 3)[:, None]).sum(0)
    lights = [light("sphere", place, 1, color=color) for place, color in zip(places, colors, strict=True)]
    photic.expect(floor(lights=lights, render={"light_candidates": candidates}), 0.5 / np.pi * irradiance, samples=64)


def test_resampling_keeps_one_soft_shadow_stratified(photic):
    assert noise(photic, soft_shadow(), "--light-candidates", 8) < 1.05 * noise(photic, soft_shadow())


def test_a_hidden_sun_stops_taking_the_lamps_samples(photic):
    scene = floor(lights=[light("rect", [0, 1, 0], 500, size=[0.1, 0.1]), light("directional", [0, 1, 0], 1000)])
    scene["shapes"].append(shape("plane", matte(0), position=[0, 2, 0], scale=6))
    scene["render"] = {"bounces": 2}
    photic.expect(scene, 0.5 * 500 * form_factor(0.05, 0.05, 1))
    assert noise(photic, scene, samples=128) < 0.5 * noise(photic, scene, "--plain", samples=128)


def test_guiding_finds_a_bright_patch_and_keeps_the_mean(photic):
    """The floor is lit only by a spot on the ceiling."""
    spot = light("spot", [0, 1, 0], 1000, target=[0, 2, 0], inner_angle=15, outer_angle=20)
    scene = floor(lights=[spot], camera=looking_down(0.5, 0.5), render={"bounces": 2, "size": [64, 64]})
    scene["shapes"].append(shape("plane", matte(0.5), position=[0, 2, 0], scale=5))
    guided, plain = photic.render(scene, samples=128), photic.render(scene, "--plain", samples=512)
    assert guided.mean() == pytest.approx(plain.mean(), rel=0.01)
    assert noise(photic, scene, samples=128) < 0.7 * noise(photic, scene, "--plain", samples=128)


def test_the_tracers_agree(photic):
    scene = soft_shadow() | {"render": {"bounces": 4}}
    scene["shapes"] += [shape("sphere", glass(1.5), position=[x / 9, 0.1, 0.5], scale=0.05) for x in range(-20, 20)]
    scene["shapes"].append(shape("plane", matte(0.5) | {"geometry_opacity": 0.5}, position=[0, 1.5, 0]))
    embree, auto = (photic.render(scene, "--plain", "--tracer", tracer, samples=16) for tracer in ("embree", "auto"))
    assert np.isclose(embree, auto, rtol=1e-2).mean() > 0.97
    assert embree.mean() == pytest.approx(auto.mean(), rel=2e-3)


def test_a_clamp_limits_each_sample_and_keeps_its_hue(photic):
    scene = {"environment": {"color": [8, 4, 2]}, "camera": looking_down()}
    assert np.allclose(photic.render(scene, "--clamp", 2, samples=4), (2, 1, 0.5))
    assert np.allclose(photic.render(scene, samples=4), (8, 4, 2))


def test_roughening_blurs_only_after_a_rough_bounce(photic):
    mirror = {"base_color": [1, 1, 1], "base_metalness": 1, "specular_roughness": 0}
    lamp = light("sphere", [0, 1, 0], 10)
    seen = {"shapes": [shape("plane", mirror)], "lights": [lamp], "camera": looking_down(0.5, 0.5)}
    assert not photic.render(seen, "--roughening", 0.5, samples=4).any()

    # A point light in a mirror is out of plain path tracing's reach, until the mirror is rough.
    scene = floor(0.1, lights=[lamp], render={"bounces": 2})
    scene["shapes"].append(shape("plane", mirror, position=[0, 1.25, 0], rotation=[180, 0, 0], scale=5))
    direct = 0.1 / np.pi * 10
    assert photic.render(scene, "--plain").mean() == pytest.approx(direct, rel=0.01)
    assert photic.render(scene, "--roughening", 0.3).mean() == pytest.approx(direct * (1 + 1 / 1.5**2), rel=0.05)
