"""Spheres, spots, IES profiles, many lights and the lens."""

from math import cos, pi, radians, sqrt, tan

import numpy as np

from cases.parts import floor, light, looking_down, matte, shape
from trial import Trial


def sphere_light_follows_the_inverse_square(t: Trial) -> None:
    height = t.rng.uniform(1, 3)
    for radius in (0, 0.3):
        t.expect(floor(lights=[light("sphere", [0, height, 0], 20, radius=radius)]), 0.5 / pi * 20 / height**2)


def spot_light_has_gltf_falloff(t: Trial) -> None:
    spot = light("spot", [0, 1, 0], 20, inner_angle=20, outer_angle=40)
    for angle in map(radians, (10, t.rng.uniform(25, 33), 45)):
        falloff = np.clip((cos(angle) - cos(radians(40))) / (cos(radians(20)) - cos(radians(40))), 0, 1) ** 2
        t.expect(floor(lights=[spot], camera=looking_down(x=tan(angle))), 0.5 / pi * 20 * falloff * cos(angle) ** 3)


def ies_profile_points_along_the_axis(t: Trial) -> None:
    angles = range(0, 91, 5)
    lines = [
        "IESNA:LM-63-2002",
        "TILT=NONE",
        f"1 -1 2 {len(angles)} 1 1 2 0 0 0",
        "1 1 10",
        " ".join(map(str, angles)),
        "0",
    ]
    (t.folder / "lamp.ies").write_text("\r\n".join([*lines, " ".join(str(100 - angle) for angle in angles)]))
    for degrees in (2, t.rng.uniform(20, 60)):
        scene = floor(
            lights=[light("spot", [0, 1, 0], 1, ies="lamp.ies")], camera=looking_down(x=tan(radians(degrees)))
        )
        t.expect(scene, 0.5 / pi * 2 * (100 - degrees) * cos(radians(degrees)) ** 3)


def a_thousand_lights_add_up(t: Trial) -> None:
    places, powers = t.rng.uniform((-20, 0.5, -20), (20, 3, 20), (1000, 3)), t.rng.uniform(0.1, 5, 1000)
    irradiance = (powers * places[:, 1] / np.linalg.norm(places, axis=1) ** 3).sum()
    t.expect(
        floor(lights=[light("sphere", *pair) for pair in zip(places, powers, strict=True)]), 0.5 / pi * irradiance, 0.02
    )


def lens_blurs_by_its_aperture(t: Trial) -> None:
    f_stop, focus, fov = t.rng.uniform(0.8, 1.4), 0.5, 20
    camera = {
        "position": [0, 1, 0],
        "target": [0, 0, 0],
        "up": [0, 0, -1],
        "fov_y": fov,
        "f_stop": f_stop,
        "focus_distance": focus,
    }
    dot = shape("plane", matte(0) | {"emission_luminance": 100}, scale=0.004)
    image = t.render({"shapes": [dot], "camera": camera, "render": {"size": [64, 64]}}, samples=2048)[..., 1]
    aperture = 0.024 / (2 * tan(radians(fov / 2))) / f_stop
    expected = aperture * (1 - focus) / (2 * focus * tan(radians(fov / 2))) * 64
    found = sqrt(8 * (image * ((np.indices(image.shape) - 31.5) ** 2).sum(0)).sum() / image.sum())
    assert abs(found / expected - 1) < 0.06, f"the blur is {found:.1f} pixels across, expected {expected:.1f}"
