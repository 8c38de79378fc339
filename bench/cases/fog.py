"""Absorption and scattering in boxes of fog."""

from math import cos, exp, sin

import numpy as np

from cases.parts import WHITE, fog, henyey_greenstein, light, looking_down, soft_shadow
from trial import Trial


def fog_absorbs_from_the_eye_on(t: Trial) -> None:
    extinction = t.rng.uniform(0.2, 0.8)
    inside = {"position": [0, 1.5, 0], "target": [0, 0, 0], "up": [0, 0, -1], "fov_y": 1}
    for camera, length in ((looking_down(3), 2), (inside, 1.5)):
        t.expect({"volumes": fog(extinction, 0), "environment": WHITE, "camera": camera}, exp(-extinction * length))


def white_fog_loses_no_energy(t: Trial) -> None:
    volumes = fog(t.rng.uniform(0.3, 1), 1, t.rng.uniform(-0.9, 0.9))
    t.expect({"volumes": volumes, "environment": WHITE, "camera": looking_down(3), "render": {"bounces": 256}}, 1)


def sunlit_fog_scatters_once(t: Trial) -> None:
    extinction, albedo, g, angle = (
        t.rng.uniform(0.2, 1),
        t.rng.uniform(0.3, 1, 3),
        t.rng.uniform(0.2, 0.7),
        t.rng.uniform(0.2, 1),
    )
    sun, paths = light("directional", [sin(angle), cos(angle), 0], 5), 1 + 1 / cos(angle)
    scene = {
        "volumes": fog(extinction, albedo, g),
        "lights": [sun],
        "camera": looking_down(3),
        "render": {"bounces": 1},
    }
    t.expect(scene, 5 * albedo * henyey_greenstein(g, -cos(angle)) * (1 - exp(-2 * extinction * paths)) / paths)


def lamp_in_fog_scatters_once(t: Trial) -> None:
    extinction, g, aside = t.rng.uniform(0.2, 1), t.rng.uniform(-0.6, 0.6), t.rng.uniform(0.1, 0.3)
    y = (np.arange(20000) + 0.5) / 10000
    r = np.hypot(aside, y - 1)
    expected = 2 * np.mean(
        extinction * np.exp(-extinction * (2 - y + r)) * henyey_greenstein(g, (y - 1) / r) * 3 / r**2
    )
    lamp = light("sphere", [aside, 1, 0], 3)
    t.expect(
        {
            "volumes": fog(extinction, 1, g),
            "lights": [lamp],
            "camera": looking_down(3, 0.001),
            "render": {"bounces": 1},
        },
        expected,
    )


def fog_of_no_extinction_changes_nothing(t: Trial) -> None:
    assert np.array_equal(
        t.render(soft_shadow(), samples=8), t.render(soft_shadow() | {"volumes": fog(0, 1)}, samples=8)
    )
