"""Fog together with every kind of light and surface."""

from math import exp, pi

import numpy as np
import pytest
from PIL import Image

from cases.parts import WHITE, backlit, floor, fog, glass, henyey_greenstein, light, looking_down, matte, shape

ONCE = {"bounces": 1}


def box(low, high, extinction, albedo=0, anisotropy=0):
    return {"min": low, "max": high, "extinction": extinction, "albedo": [albedo] * 3, "anisotropy": anisotropy}


def scattered_once(points, normal, intensities, extinction, g):
    """Along the axis of the slab, from point sources inside it, which shine by the cosine to `normal` if given."""
    y = (np.arange(2000) + 0.5) / 1000
    offsets = np.stack([0 * y, y, 0 * y], 1)[:, None] - np.asarray(points, float)
    r = np.linalg.norm(offsets, axis=2)
    shine = intensities * (1 if normal is None else np.maximum(offsets @ normal / r, 0))
    arriving = shine / r**2 * np.exp(-extinction * r) * henyey_greenstein(g, offsets[..., 1] / r)
    return 2 * np.mean(extinction * np.exp(-extinction * (2 - y)) * arriving.sum(1))


def lit_slab(**parts):
    return {"volumes": fog(0.7, 1, 0.5), "camera": looking_down(3, 0.001), "render": ONCE, **parts}


def alpha_of(photic, scene, samples=256):
    result = photic.run(scene, "image.png", "--samples", samples, "--denoise", "none")
    assert result.returncode == 0, result.stderr
    return np.asarray(Image.open(photic.folder / "image.png").convert("RGBA"))[..., 3].mean() / 255


@pytest.mark.parametrize("kind", ["lamp", "mesh"])
def test_large_emitter_in_fog_scatters_once(photic, kind):
    across = (np.arange(40) + 0.5) / 40 - 0.5
    points = [(0.6 + x, 0.5, z) for x in across for z in across]
    expected = scattered_once(points, np.array([0, 1, 0]), 3 / 1600, 0.7, 0.5)
    lamp = light("rect", [0.6, 0.5, 0], 3, size=[1, 1]) | {"target": [0.6, 1, 0]}
    mesh = shape("plane", matte(0) | {"emission_luminance": 3}, position=[0.6, 0.5, 0], scale=0.5)
    photic.expect(lit_slab(lights=[lamp]) if kind == "lamp" else lit_slab(shapes=[mesh]), expected)


def test_many_lamps_in_fog_add_up(photic):
    points = photic.rng.uniform([0.02, 0.1, -1], [1, 1.9, 1], (12, 3))
    intensities = photic.rng.uniform(0.1, 3, 12)
    lamps = [light("sphere", point, intensity) for point, intensity in zip(points, intensities, strict=True)]
    photic.expect(lit_slab(lights=lamps), scattered_once(points, None, intensities, 0.7, 0.5))


def test_lamp_close_to_the_ray_gives_little_noise(photic):
    image = photic.render(
        lit_slab(lights=[light("sphere", [0.003, 1, 0], 1)], camera=looking_down(3, 1e-6)), samples=16
    )
    assert image.mean() == pytest.approx(scattered_once([(0.003, 1, 0)], None, 1, 0.7, 0.5), rel=0.02)
    assert image.std() < 0.1 * image.mean()


def test_overlapping_boxes_add_up(photic):
    def scene(volumes):
        lights = [light("rect", [0.5, 1.5, 0], 8, size=[0.5, 0.5]), light("directional", [1, 2, 0], 2)]
        return floor(volumes=volumes, lights=lights, environment=WHITE, camera=looking_down(3), render={"bounces": 4})

    whole = photic.render(scene([box([-2, 0, -2], [2, 2, 2], 0.8, 0.75, 0.4)])).mean()
    parts = [box([-2, 0, -2], [2, 2, 2], 0.2, 0), box([-2, 0, -2], [2, 2, 2], 0.1, 1, 0.4)]
    parts += [box([-2, y / 2, -2], [2, y / 2 + 0.5, 2], 0.5, 1, 0.4) for y in range(4)]
    photic.expect(scene(parts), whole)


def test_hundreds_of_turned_boxes_absorb(photic):
    def cube(position):
        return {"position": position, "rotation": [0, 30, 0], "scale": 0.1, "extinction": 0.5, "albedo": [0, 0, 0]}

    cubes = [cube([x, y / 10, z]) for x in range(-3, 4) for y in range(10) for z in range(-3, 4)]
    photic.expect({"volumes": cubes, "environment": WHITE, "camera": looking_down(3)}, exp(-1))


def test_fog_dims_the_light_on_a_surface_both_ways(photic):
    scene = floor(volumes=fog(0.3, 0), lights=[light("directional", [3, 4, 0], 2)], camera=looking_down(3))
    photic.expect(scene, 0.5 / pi * 2 * 0.8 * exp(-0.6 / 0.8 - 0.6))


@pytest.mark.parametrize(("low", "high", "length"), [(-1e8, 2, 2), (2, 1e8, 1)])
def test_vast_box_keeps_its_near_face(photic, low, high, length):
    scene = backlit(volumes=[box([-1e8, low, -1e8], [1e8, high, 1e8], 0.5)])
    photic.expect(scene, exp(-0.5 * length))


def test_there_is_no_fog_inside_glass(photic):
    slab = shape("cube", glass(1), position=[0, 1, 0], scale=[1, 0.25, 1])
    scene = {"shapes": [slab], "volumes": fog(0.6, 0), "environment": WHITE, "camera": looking_down(3)}
    photic.expect(scene, exp(-0.6 * 1.5))


def test_fog_does_not_dim_a_lamp_inside_glass(photic):
    scene = floor(
        lights=[light("sphere", [0, 1, 0], 2)], volumes=fog(0.6, 0), camera=looking_down(2), render={"bounces": 2}
    )
    scene["shapes"].append(shape("cube", glass(1), scale=1.5))
    photic.expect(scene, 0.5 / pi * 2 * exp(-0.6 * 0.5))


@pytest.mark.slow
def test_lamp_in_white_fog_sends_all_its_light_out(photic):
    """Over all directions from far away, the fog's glow is what it takes from the lamp."""
    extinction, total = 1.5, 0
    directions = photic.rng.normal(size=(200000, 3))
    taken = 1 - np.exp(-extinction * np.linalg.norm(directions, axis=1) / np.abs(directions).max(1)).mean()
    # The glow has kinks at the cube's own axes, so the views are spread evenly over a hemisphere by the golden angle.
    for view in range(64):
        z, angle = (view + 0.5) / 64, view * np.pi * (3 - 5**0.5)
        position = 5 * np.array([np.cos(angle) * (1 - z * z) ** 0.5, np.sin(angle) * (1 - z * z) ** 0.5, z])
        scene = {
            "volumes": [box([-1, -1, -1], [1, 1, 1], extinction, 1, 0.5)],
            "lights": [light("sphere", [0, 0, 0], 1, radius=0.02)],
            "camera": {"projection": "orthographic", "height": 3.6, "position": position, "target": [0, 0, 0]},
            "render": {"bounces": 256},
        }
        total += 3.6**2 * photic.render(scene, "--seed", view, samples=64).mean() / 64
    assert total == pytest.approx(taken, rel=0.015)


@pytest.mark.parametrize(
    "material",
    [
        matte(1),
        glass(1.5),
        matte(1) | {"subsurface_weight": 1, "subsurface_color": [1, 1, 1], "subsurface_radius": 0.5},
    ],
    ids=["matte", "glass", "subsurface"],
)
def test_white_things_in_white_fog_lose_no_energy(photic, material):
    scene = {
        "shapes": [shape("sphere", material, scale=0.7)],
        "volumes": [box([-1, -1, -1], [1, 1, 1], 1, 1, 0.3)],
        "environment": WHITE,
        "camera": looking_down(3, 1),
        "render": {"bounces": 256},
    }
    photic.expect(scene, 1, samples=64)


def test_alpha_is_what_fog_hides(photic):
    scene = {"volumes": fog(0.4, 0.9), "environment": WHITE, "camera": looking_down(3)}
    assert alpha_of(photic, scene | {"backdrop": {"type": "transparent"}}) == pytest.approx(1 - exp(-0.8), abs=0.005)


def test_fog_casts_its_shadow_on_a_catcher(photic):
    catcher = shape("plane", matte(0.5), scale=5, shadow_catcher=True)
    scene = {
        "shapes": [catcher],
        "volumes": [box([-1, 1, -1], [1, 2, 1], 0.7)],
        "lights": [light("directional", [0, 1, 0], 3)],
        "backdrop": {"type": "transparent"},
        "camera": looking_down(),
    }
    assert alpha_of(photic, scene) == pytest.approx(1 - exp(-0.7), abs=0.005)


@pytest.mark.parametrize("away", [0, 1e7])
def test_fog_alone_gets_a_floor_wherever_it_is(photic, away):
    camera = {"projection": "orthographic", "height": 0.01, "position": [away + 2, 5.5, 0], "target": [away + 2, 0, 0]}
    scene = {
        "volumes": [box([away - 1, 5, -1], [away + 1, 7, 1], 0.5)],
        "lights": [light("directional", [-1, 1, 0], 3)],
        "backdrop": {"type": "transparent", "floor": True},
        "camera": camera,
    }
    assert alpha_of(photic, scene) == pytest.approx(1 - exp(-0.5 * 2**0.5), abs=0.005)


@pytest.mark.parametrize("lanes", [1, 4, 8, 16])
def test_vector_widths_agree(photic, lanes):
    volumes = [box([-1, 0, -1], [0.5, 1, 1], 1, 0.9, 0.5), box([-0.5, 0.5, -1], [1, 2, 0.5], 2, 0.5, -0.3)]
    lamps = [light("rect", [0, 1.5, 0], 8, size=[0.5, 0.5]), light("sphere", [0.2, 0.4, 0], 1)]
    scene = floor(volumes=volumes, lights=lamps, environment=WHITE, camera=looking_down(3, 3))
    if "no kernels" in photic.run(scene, "image.pfm", "--samples", 1, "--lanes", lanes).stderr:
        pytest.skip(f"this processor or build has no kernels of {lanes} lanes")
    widest, narrow = photic.render(scene, samples=4), photic.render(scene, "--lanes", lanes, samples=4)
    assert np.isclose(widest, narrow, rtol=1e-3).mean() > 0.99
