"""Every material feature at once: the same picture at any width and thread count, and no invalid sample."""

import json

import numpy as np
import pytest

from cases.parts import glass, light, matte, shape
from painted import blocks, image


def crowd(materials, **rest):
    """Balls and cubes on a floor, in rows of four."""
    shapes = [
        shape("cube" if i % 3 == 0 else "sphere", material, position=[i % 4 - 1.5, 0.45, i // 4 - 1.5], scale=0.44)
        for i, material in enumerate(materials)
    ]
    return {
        "shapes": [shape("plane", matte(0.5), scale=5), *shapes],
        "lights": [light("rect", [1, 5, 1], 3, size=[3, 3]), light("sphere", [-3, 3, 0], 5, radius=1)],
        "environment": {"color": [0.4, 0.5, 0.6]},
        "camera": {"position": [0, 5, 4], "target": [0, 0, 0], "fov_y": 40},
        **rest,
    }


@pytest.fixture
def everything(photic):
    noise = image(photic, "noise", photic.rng.uniform(0.3, 1, (8, 8, 3)))
    materials = [
        {"bevel_radius": 0.1, "base_color_map": noise},
        {"base_metalness": 1, "specular_roughness_anisotropy": 0.7, "geometry_normal_map": noise},
        glass(1.6, transmission_dispersion_scale=1),
        glass(1.4, specular_roughness=0.3, transmission_depth=0.5, transmission_color=0.6, transmission_scatter=0.4),
        {"subsurface_weight": 1, "subsurface_radius": 0.1},
        {"coat_weight": 1, "coat_color": [0.9, 0.4, 0.2], "coat_roughness": 0.2},
        {"geometry_opacity": 0.5, "base_diffuse_roughness": 1},
        {"fuzz_weight": 1, "conventions": "gltf"},
        {"thin_film_weight": 1, "base_color": 0.1, "fuzz_weight": 0.3},
        glass(1.5, geometry_thin_walled=True, specular_roughness=0.2),
        {"emission_luminance": 1, "emission_color_map": noise},
        {"unlit": True},
        glass(1.7, bevel_radius=0.1, transmission_dispersion_scale=1, geometry_opacity=0.8),
    ]
    scene = crowd(materials, render={"partial_opacity": "blend"}, backdrop={"color": 0.5})
    scene["shapes"][0]["shadow_catcher"] = True
    return scene


def test_any_thread_count_gives_the_same_bytes(photic, everything):
    first, *others = (
        photic.render(everything, "--threads", count, "--size", "64x48", samples=9) for count in (1, 2, 5)
    )
    for other in others:
        np.testing.assert_array_equal(first, other)


def test_what_memory_held_before_changes_no_byte(photic, everything, monkeypatch):
    pictures = []
    for fill in ("255", "1"):  # glibc fills new blocks with the complement
        monkeypatch.setenv("MALLOC_PERTURB_", fill)
        pictures.append(photic.render(everything, "--size", "64x48", samples=9))
    np.testing.assert_array_equal(*pictures)


@pytest.mark.slow
@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_every_width_gives_the_same_picture(photic, everything, lanes):
    if photic.run(everything, "probe.pfm", "--lanes", lanes, "--samples", 1).returncode:
        pytest.skip(f"this machine or build has no {lanes} lanes")
    scalar, vector = (blocks(photic.render(everything, "--lanes", n, samples=64), 4) for n in (1, lanes))
    reseeded = blocks(photic.render(everything, "--lanes", lanes, "--seed", 1, samples=64), 4)
    # With one seed, only rounding sends a few paths another way.
    assert np.abs(vector - scalar).mean() < 0.3 * np.abs(vector - reseeded).mean()


def extreme_material(rng, properties):
    material = {}
    for name, rule in properties.items():
        number = next((form for form in rule.get("anyOf", [rule]) if form.get("type") == "number"), None)
        if number and "displacement" not in name and "cutoff" not in name and rng.random() < 0.5:
            low, high = number["minimum"], min(number["maximum"], 1e6)
            material[name] = float(rng.choice([low, high, *np.clip([1e-30, 1e-6, 1, rng.random()], low, high)]))
    flags = {"geometry_thin_walled": rng.random() < 0.3, "conventions": str(rng.choice(["openpbr", "gltf"]))}
    return material | flags


@pytest.mark.parametrize("seed", range(12))
def test_extreme_materials_give_no_invalid_sample(photic, seed):
    schema = json.loads(photic.call("schema").stdout)
    rng = np.random.default_rng(seed)
    materials = [extreme_material(rng, schema["$defs"]["material"]["anyOf"][1]["properties"]) for _ in range(16)]
    assert all(len(material) > 8 for material in materials)
    assert photic.render(crowd(materials), "--bounces", 8, samples=8).min() >= 0
