"""Photons must bring just the light that the camera's paths leave to them."""

import numpy as np
import pytest

from cases.parts import glass, light, matte, shape, write_hdr

MIRROR = {"base_color": [1, 1, 1], "base_metalness": 1, "specular_roughness": 0}
CAMERA = {"position": [0, 1.1, 1.9], "target": [0, 0, 0], "fov_y": 45}
FLOOR = shape("plane", matte(0.6), scale=1.5)
# A lamp that shines upwards lights the floor by caustics alone.
UPLIGHT = light("rect", [0, 1.2, 0], 5, size=[1.5, 1.5]) | {"target": [0, 2, 0]}
DOWNLIGHT = light("rect", [0, 1.6, 0], 5, size=[1.5, 1.5])


def ceiling(material=MIRROR):
    return shape("plane", material, position=[0, 1.5, 0], rotation=[180, 0, 0], scale=1.5)


def mirrored(*shapes, **rest):
    return {"shapes": [FLOOR, ceiling(), *shapes], "lights": [UPLIGHT], "camera": CAMERA, **rest}


def reflected_by(material):
    return mirrored() | {"shapes": [FLOOR, ceiling(material)]}


def landing_on(material):
    return mirrored() | {"shapes": [FLOOR | {"material": material}, ceiling()]}


def under(caster, **rest):
    return {"shapes": [FLOOR, caster], "lights": [DOWNLIGHT], "camera": CAMERA, **rest}


def ball(material):
    return shape("sphere", material, position=[0, 0.6, 0], scale=0.5)


def water(material=None):
    return shape("plane", material or glass(1.33), position=[0, 0.3, 0], scale=3)


def quarters(image):
    height, width = image.shape[:2]
    return image.reshape(2, height // 2, 2, width // 2, 3).mean((1, 3))


def assert_agree(ours, reference):
    assert np.allclose(ours.mean((0, 1)), reference.mean((0, 1)), rtol=0.02, atol=0)
    assert np.allclose(quarters(ours), quarters(reference), rtol=0.04, atol=0.01 * reference.mean())


def assert_photons_keep_the_mean(photic, scene, *flags):
    ours = photic.render(scene, "--caustics", "on", *flags, samples=512)
    reference = photic.render(scene, "--caustics", "off", *flags, samples=512)
    assert reference.mean() > 1e-3
    assert_agree(ours, reference)


FOG = [
    {"min": [-1.5, 0, -1.5], "max": [1.5, 1.4, 1.5], "extinction": 0.6, "albedo": [0.9, 0.6, 0.3], "anisotropy": 0.4}
]
GLOW = matte(0) | {"emission_luminance": 5}
SKYLIGHT = [light("directional", [0.3, 1, 0.2], 3, angular_diameter=50)]
COATED = matte([0.3, 0.02, 0.02]) | {"coat_weight": 1, "coat_ior": 2.5}
WAX = matte(0.5) | {"subsurface_weight": 1, "subsurface_radius": 0.3, "subsurface_radius_scale": [1, 1, 1]}
PANE = shape("plane", glass(2, geometry_thin_walled=True), position=[0, 1.35, 0], scale=2)
SLAB = shape("cube", glass(1.8), position=[0, 0.7, 0], scale=[0.8, 0.1, 0.8])

SCENES = {
    "mirror": mirrored(),
    "satin_mirror": reflected_by(MIRROR | {"specular_roughness": 0.08}),
    "coat": reflected_by(COATED),
    "satin_coat": reflected_by(COATED | {"coat_roughness": 0.08}),
    "alpha_mirror": reflected_by(MIRROR | {"geometry_opacity": 0.5}),
    "alpha_veil": mirrored(shape("plane", matte(0.2) | {"geometry_opacity": 0.5}, position=[0, 0.4, 0])),
    "glossy_floor": landing_on({"base_color": [0.5, 0.3, 0.1], "specular_roughness": 0.4}),
    "coated_floor": landing_on(COATED),
    "subsurface": mirrored()
    | {"shapes": [ceiling(), shape("cube", WAX, position=[0, -0.3, 0], scale=[1.5, 0.3, 1.5])]},
    "curved_floor": mirrored() | {"shapes": [ceiling(), shape("sphere", matte(0.5), position=[0, -0.4, 0], scale=0.9)]},
    "lampshade": mirrored(
        shape("plane", matte(0.5) | {"subsurface_weight": 1, "geometry_thin_walled": True}, position=[0, 0.4, 0]),
        camera=CAMERA | {"position": [0, 0.1, 1.9]},
    ),
    "glass": under(ball(glass(1.5))),
    "tinted_glass": under(ball(glass(1.5, transmission_color=[0.9, 0.5, 0.3], transmission_depth=1))),
    "dispersion": under(water(glass(1.5, transmission_dispersion_scale=2))),
    "water": under(water()),
    "two_bounces": under(water(), render={"bounces": 2}, camera=CAMERA | {"position": [0, 0.25, 0.6]}),
    "three_bounces": under(ball(glass(1.5)), render={"bounces": 3}),
    "thin_pane": under(water(glass(2, geometry_thin_walled=True))),
    "pane_then_mirror": mirrored(PANE),
    "mirror_then_pane": mirrored(water(glass(2, geometry_thin_walled=True))),
    "pane_then_satin": mirrored() | {"shapes": [FLOOR, ceiling(MIRROR | {"specular_roughness": 0.08}), PANE]},
    "slab_under_lamp": under(SLAB),
    "slab_under_sun": under(SLAB, lights=SKYLIGHT, volumes=[FOG[0] | {"max": [1.5, 0.5, 1.5]}]),
    "fog": mirrored(volumes=FOG),
    "sphere_lamp": under(water(), lights=[light("sphere", [0.2, 1.6, 0], 5, radius=0.7)]),
    "spot_lamp": under(water(), lights=[light("spot", [0.2, 1.6, 0], 5, radius=0.7, outer_angle=70)]),
    "sun": under(water(), lights=SKYLIGHT),
    "emissive_mesh": under(water(), lights=[])
    | {"shapes": [FLOOR, water(), shape("plane", GLOW, position=[0, 1.6, 0], rotation=[180, 0, 0], scale=0.8)]},
    "shadow_catcher": mirrored() | {"shapes": [FLOOR | {"shadow_catcher": True}, ceiling()]},
    "orthographic": mirrored(
        camera={"position": [0, 1.1, 1.9], "target": [0, 0, 0], "projection": "orthographic", "height": 2}
    ),
    "lens": mirrored(camera=CAMERA | {"f_stop": 0.1, "focus_distance": 1}),
    "panorama": mirrored(camera={"position": [0, 0.5, 0.3], "target": [0, 0.5, -1], "projection": "equirectangular"}),
}


@pytest.mark.parametrize(
    "name", [name if name in ("fog", "dispersion") else pytest.param(name, marks=pytest.mark.slow) for name in SCENES]
)
def test_photons_keep_the_mean(photic, name):
    assert_photons_keep_the_mean(photic, SCENES[name])


@pytest.mark.parametrize("pixel_filter", ["gaussian", "tent"])
def test_photons_follow_the_pixel_filter(photic, pixel_filter):
    assert_photons_keep_the_mean(photic, mirrored(render={"size": [16, 16]}), "--filter", pixel_filter)


def test_environment_sends_photons(photic):
    sky = np.full((16, 32, 3), 0.05)
    sky[1:5, 4:14] = 5
    scene = under(water(), lights=[], environment={"file": write_hdr(photic.folder / "sky.hdr", sky)})
    assert_photons_keep_the_mean(photic, scene)


def test_point_in_a_mirror_is_its_image(photic):
    """In fog too, and by default. The lamp shines away from everything but the mirror."""

    def spot(y, towards):
        return light("spot", [0.2, y, 0], 5, inner_angle=20, outer_angle=35) | {"target": [0.2, towards, 0]}

    fog = [FOG[0] | {"max": [1.5, 0.8, 1.5]}]
    scene = mirrored(volumes=fog, lights=[spot(1.2, 2)], render={"bounces": 2})
    image = {"shapes": [FLOOR], "lights": [spot(1.8, 0)], "volumes": fog, "camera": CAMERA, "render": {"bounces": 1}}
    assert_agree(photic.render(scene), photic.render(image))


SMALL_LAMP = under(ball(glass(1.5)), lights=[light("sphere", [0.5, 2, 0], 5, radius=0.02)], volumes=FOG)


def test_bytes_repeat_at_any_thread_count(photic):
    one, five = (
        photic.render(SMALL_LAMP, "--threads", count, "--noise-threshold", 0.01, samples=48) for count in (1, 5)
    )
    assert np.array_equal(one, five)
    assert not np.array_equal(
        one, photic.render(SMALL_LAMP, "--caustics", "off", "--noise-threshold", 0.01, samples=48)
    )


@pytest.mark.parametrize("scene", [SMALL_LAMP | {"shapes": [FLOOR, ball(matte(0.5))]}, under(ball(glass(1.5)))])
def test_no_photons_without_a_caster_or_a_small_light(photic, scene):
    assert np.array_equal(photic.render(scene, samples=16), photic.render(scene, "--caustics", "off", samples=16))
