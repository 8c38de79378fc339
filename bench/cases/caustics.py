"""Light that reaches a matte surface through glass or by a mirror."""

from math import pi

from cases.parts import WHITE, floor, glass, light, looking_down, matte, shape, slab_transmittance
from trial import Trial


def sun_shines_through_a_window(t: Trial) -> None:
    ior = t.rng.uniform(1.3, 1.8)
    shapes = [
        shape("plane", matte(0.1), scale=0.4),
        shape("cube", glass(ior), position=[0, 1, 0], scale=[0.7, 0.05, 0.7]),
    ]
    for eye, crossings in ((0.5, 1), (2, 2)):
        camera = {"position": [0.2 * eye, eye, 0], "target": [0, 0, 0], "up": [0, 0, -1], "fov_y": 25 / eye}
        scene = {"shapes": shapes, "lights": [light("directional", [0, 1, 0], 10)], "camera": camera}
        t.expect(scene, 0.1 / pi * 10 * slab_transmittance(ior) ** crossings, 0.03, label=f"{crossings} crossings:")


def mirror_doubles_a_point_light(t: Trial) -> None:
    height = t.rng.uniform(1.1, 1.4)
    mirror = {"base_color": [1, 1, 1], "base_metalness": 1, "specular_roughness": 0}
    shapes = [
        shape("plane", matte(0.1), scale=0.3),
        shape("plane", mirror, position=[0, height, 0], rotation=[180, 0, 0], scale=0.3),
    ]
    scene = {"shapes": shapes, "lights": [light("sphere", [0, 1, 0], 10)], "camera": looking_down(0.5, 0.1)}
    t.expect(scene, 0.1 / pi * 10 * (1 + 1 / (2 * height - 1) ** 2), 0.02, samples=8192)


def caustics_are_counted_once(t: Trial) -> None:
    scene = floor(1, environment=WHITE, camera=looking_down(0.2, 1), render={"bounces": 256})
    scene["shapes"].append(shape("sphere", glass(t.rng.uniform(1.3, 1.8)), position=[0, 0.8, 0], scale=0.5))
    t.expect(scene, 1)
