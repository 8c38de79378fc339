"""Diffuse, metal and glass under each basic light; cameras, samplers and refusals."""

from math import cos, pi, radians, sin, tan

import numpy as np
from PIL import Image

from arrays import Json
from cases.parts import (
    UNDER_LAMP,
    WHITE,
    ball,
    floor,
    form_factor,
    fresnel,
    glass,
    lamp_model,
    light,
    looking_down,
    matte,
    shape,
    slab_transmittance,
    soft_shadow,
    write_hdr,
)
from trial import Trial


def matte_ball_shows_its_albedo(t: Trial) -> None:
    color = t.rng.uniform(0.1, 1, 3)
    t.expect(ball(matte(color)), color)


def glowing_box_sums_its_bounces(t: Trial) -> None:
    albedo = t.rng.uniform(0.75, 0.85)
    box = shape("cube", matte(albedo) | {"emission_luminance": 1, "emission_sides": "both"})
    for bounces in (1, 2, 8, None):
        scene = {"shapes": [box], "camera": looking_down(0, 1), "render": {"bounces": bounces} if bounces else {}}
        t.expect(scene, sum(albedo**k for k in range((bounces or 32) + 1)), label=f"{bounces} bounces:")


def sun_follows_the_cosine_law(t: Trial) -> None:
    angle, color = t.rng.uniform(0.3, 1.2), t.rng.uniform(0.2, 1, 3)
    for diameter in (0, 0.53):
        sun = light("directional", [sin(angle), cos(angle), 0], 3, color=color, angular_diameter=diameter)
        t.expect(floor(lights=[sun]), 0.5 / pi * 3 * cos(angle) * color)


def rect_light_has_one_side(t: Trial) -> None:
    size, height = t.rng.uniform(0.5, 2, 2), t.rng.uniform(0.5, 2)
    lamp = light("rect", [0, height, 0], 7, size=size)
    t.expect(floor(lights=[lamp]), 0.5 * 7 * form_factor(size[0] / 2, size[1] / 2, height))
    t.expect(floor(lights=[lamp | {"target": [0, 9, 0]}]), 0)


def emission_follows_the_winding(t: Trial) -> None:
    half = t.rng.uniform(0.3, 1)
    for turn, sides, lit in ((180, "front", 1), (0, "front", 0), (0, "both", 1)):
        scene = floor()
        glow = matte(0) | {"emission_luminance": 4, "emission_sides": sides}
        scene["shapes"].append(shape("plane", glow, position=[0, 1, 0], rotation=[turn, 0, 0], scale=half))
        t.expect(scene, lit * 0.5 * 4 * form_factor(half, half, 1), label=f"{sides}, turned {turn}:")


def gltf_emitter_lights_the_floor(t: Trial) -> None:
    t.expect(lamp_model(t), UNDER_LAMP)


def white_metal_loses_no_energy(t: Trial) -> None:
    for roughness in (0, t.rng.uniform(0.3, 0.7), 1):
        t.expect(
            ball({"base_color": [1, 1, 1], "base_metalness": 1, "specular_roughness": roughness}),
            1,
            label=f"{roughness:.2f}:",
        )


def white_plastic_loses_no_energy(t: Trial) -> None:
    for roughness in (0, t.rng.uniform(0.3, 0.7), 1):
        t.expect(ball({"base_color": [1, 1, 1], "specular_roughness": roughness}), 1, label=f"{roughness:.2f}:")


def black_plastic_reflects_by_fresnel(t: Trial) -> None:
    ior = t.rng.uniform(1.3, 2)
    for angle in (0.01, t.rng.uniform(1, 1.3)):
        camera = looking_down() | {"position": [sin(angle), cos(angle), 0], "target": [0, 0, 0]}
        plane = shape("plane", {"base_color": [0, 0, 0], "specular_roughness": 0, "specular_ior": ior})
        t.expect({"shapes": [plane], "environment": WHITE, "camera": camera}, fresnel(ior, angle), 0.02)


def glass_slab_transmits_by_fresnel(t: Trial) -> None:
    ior = t.rng.uniform(1.3, 2)
    backlight = shape("plane", matte(0) | {"emission_luminance": 1})
    slab = shape("cube", glass(ior), position=[0, 1, 0], scale=[1, 0.1, 1])
    t.expect({"shapes": [backlight, slab], "camera": looking_down(2)}, slab_transmittance(ior))


def environment_faces_the_right_way(t: Trial) -> None:
    sky = np.zeros((32, 64, 3))
    sky[:, 24:40], sky[:, 40:56], sky[:, 8:24], sky[:6] = (1, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0)
    environment = {"file": write_hdr(t.folder / "sky.hdr", 1 + sky), "intensity": 2}
    for target, color in (
        ([1, 0, 0], (2, 0, 0)),
        ([0, 0, 1], (0, 0, 2)),
        ([0, 0, -1], (0, 2, 2)),
        ([0.3, 1, 0], (0, 2, 0)),
    ):
        camera = {"position": [0, 0, 0], "target": target, "fov_y": 10}
        t.expect(
            {"environment": environment, "camera": camera},
            np.add(2, color),
            0.02,
            samples=4,
            label=f"towards {target}:",
        )


def one_hot_texel_is_importance_sampled(t: Trial) -> None:
    sky, row = np.zeros((128, 256, 3)), t.rng.integers(15, 45)
    sky[row, t.rng.integers(256)] = 4096
    angle = (row + 0.5) * pi / 128
    scene = floor(environment={"file": write_hdr(t.folder / "sky.hdr", sky)})
    t.expect(scene, 0.5 / pi * 4096 * sin(angle) * (pi / 128) ** 2 * cos(angle), 0.02)
    image = t.render(scene, samples=64)
    assert image.std() < 0.2 * image.mean(), f"noise is {image.std() / image.mean():.2f} of the mean at 64 samples"


def camera_has_its_field_of_view(t: Trial) -> None:
    fov = t.rng.uniform(35, 70)
    card = shape("plane", matte(0) | {"emission_luminance": 1}, position=[0.5, 0, -0.25], scale=[0.5, 1, 0.25])
    camera = {"position": [0, 4, 0], "target": [0, 0, 0], "up": [0, 0, -1], "fov_y": fov}
    image = t.render({"shapes": [card], "camera": camera, "render": {"size": [64, 32]}})
    covered, found = 0.5 / (2 * (8 * tan(radians(fov / 2))) ** 2), image[:16, 32:].sum() / image.size
    assert abs(found / covered - 1) < 0.01, f"the upper right quarter covers {found:.5f}, expected {covered:.5f}"


def only_the_seed_changes_the_image(t: Trial) -> None:
    scene: Json = soft_shadow() | {"render": {"size": [97, 61]}}
    scene["shapes"].append(shape("sphere", glass(1.5), position=[0.7, 0.2, 0], scale=0.15))
    one, three, other = (
        t.render(scene, "--threads", n, "--seed", seed, samples=32) for n, seed in ((1, 5), (3, 5), (1, 6))
    )
    assert np.array_equal(one, three), "the thread count changed the image"
    assert not np.array_equal(one, other), "the seed did not change the image"


def sobol_beats_white_noise(t: Trial) -> None:
    def noise(sampler: str) -> float:
        first, second = (t.render(soft_shadow(), "--sampler", sampler, "--seed", seed, samples=64) for seed in (1, 2))
        return float((first - second).std())

    ratio = noise("sobol") / noise("random")
    assert ratio < 0.46, f"Sobol's error is {ratio:.2f} of white noise's at 64 samples"


def png_is_srgb(t: Trial) -> None:
    color = t.rng.uniform(0.01, 1, 3)
    flags = ("--samples", 4, "--tone-map", "none", "--denoise", "none")
    t.run({"environment": {"color": color}, "camera": looking_down()}, "image.png", *flags)
    found, expected = (
        np.asarray(Image.open(t.folder / "image.png").convert("RGB")).mean((0, 1)),
        255 * (1.055 * color ** (1 / 2.4) - 0.055),
    )
    assert np.allclose(found, expected, 0, 1), f"got {found}, expected {expected.round(1)}"


def mistakes_are_refused_by_name(t: Trial) -> None:
    t.refused({"shapes": [shape("cube", {"base_colour": [1, 0, 0]})]}, "base_color")
    t.refused({"shapes": [shape("cube", {"base_metalness": 7})]}, "base_metalness")
    t.refused({"camera": None}, "camera")
    t.refused({"models": [{"file": "absent.glb"}]}, "absent.glb")
    t.refused(floor(), "size", "--size", "2000000x2000000")
    t.refused(lamp_model(t) | {"models": [{"file": "lamp.glb", "objects": {"lamp ": {"material": {}}}}]}, "lamp ")
