"""What shows behind the scene: backdrops, alpha and shadow catchers."""

import numpy as np
import pytest
from PIL import Image

from cases.parts import WHITE, glass, light, looking_down, matte, shape
from painted import blocks, image

COLOR = [0.2, 0.5, 0.9]


def alpha(photic, scene, samples=64):
    scene = scene | {"backdrop": scene.get("backdrop", {}) | {"type": "transparent"}}
    result = photic.run(scene, "alpha.png", "--samples", samples, "--denoise", "none", "--filter", "box")
    assert result.returncode == 0, result.stderr
    return np.asarray(Image.open(photic.folder / "alpha.png").convert("RGBA"))[..., 3] / 255


def test_a_color_shows_exactly_and_lights_nothing(photic):
    plane = shape("plane", matte(0.5), position=[1, 0, 0])
    scene = {"shapes": [plane], "environment": WHITE, "backdrop": {"color": COLOR}, "camera": looking_down(1, 1)}
    picture = photic.render(scene, samples=16)
    np.testing.assert_allclose(picture[:, :16], np.broadcast_to(COLOR, (32, 16, 3)), 1e-6)
    np.testing.assert_allclose(picture[:, 16:].mean((0, 1)), 0.5, 0.005)


def test_blur_softens_the_backdrop_but_not_reflections(photic):
    halves = {"file": image(photic, "halves", np.repeat([1.0, 0], 32)[:, None, None] * np.ones((64, 128, 3)))}
    scene = {"environment": halves, "backdrop": {"blur": 20}}
    scene["camera"] = {"position": [0, 0, 5], "target": [0, 0, 0], "fov_y": 30}
    column = photic.render(scene, samples=4).mean((1, 2))
    assert (np.diff(column) < 0).all()
    np.testing.assert_allclose(column + column[::-1], 1, atol=0.01)
    mirror = shape(
        "plane", {"base_metalness": 1, "base_color": 1, "specular_roughness": 0}, rotation=[90, 0, 0], scale=3
    )
    column = photic.render(scene | {"shapes": [mirror]}, samples=4).mean((1, 2))
    np.testing.assert_allclose(column[[13, 18]], [1, 0], atol=1e-4)


def test_the_ground_stays_put_when_the_camera_moves(photic):
    degrees = (np.arange(180) + 0.5)[:, None, None] * np.ones((180, 360, 3))
    scene = {
        "environment": {"file": image(photic, "angles", degrees)},
        "backdrop": {"type": "ground", "ground_height": 2},
    }
    # The point 2 m from the middle was photographed 45° below the horizon.
    for position in ([0, 2, 0], [5, 1, 3], [-1, 7, 0]):
        photic.expect(scene | {"camera": {"position": position, "target": [2, 0, 0], "fov_y": 0.1}}, 135, 0.002, 1)


@pytest.mark.parametrize("glass_alpha", [0, 0.4, 1])
def test_glass_lets_the_backdrop_through(photic, glass_alpha):
    scene = {"shapes": [shape("cube", glass(1.5))], "environment": WHITE, "camera": looking_down(3)}
    # Light that was reflected inside shows the environment.
    through = 0.96**2 * (1 - glass_alpha)
    photic.expect(
        scene | {"backdrop": {"color": COLOR, "glass_alpha": glass_alpha}},
        1 - through * (1 - np.array(COLOR)),
        0.005,
        64,
    )
    assert alpha(photic, scene | {"backdrop": {"glass_alpha": glass_alpha}}).mean() == pytest.approx(
        1 - through, abs=0.005
    )


def test_alpha_is_the_coverage(photic):
    veil = shape("plane", matte(0.5) | {"geometry_opacity": 0.3}, position=[1, 0, 0])
    solid = shape("plane", matte(0.5), position=[0, 0.1, 1])
    found = alpha(photic, {"shapes": [veil, solid], "environment": WHITE, "camera": looking_down(1, 1)})
    np.testing.assert_allclose(blocks(found[..., None], 16)[..., 0], [[0, 0.3], [1, 1]], atol=0.005)


def shot(*shapes, **rest):
    lights = [light("directional", [2, 3, 1], 2, angular_diameter=10)]
    return {"shapes": shapes, "lights": lights, "environment": {"color": 0.3}, "camera": looking_down(5, 4), **rest}


@pytest.mark.parametrize("material", [matte([0.9, 0.2, 0.1]), {"base_metalness": 1, "specular_roughness": 0.3}])
def test_a_shadow_catcher_over_its_own_picture_is_the_real_floor(photic, material):
    ground, ball = shape("plane", matte(0.6), scale=20), shape("sphere", material, position=[0, 0.6, 0], scale=0.6)
    bare = photic.render(shot(ground), samples=64).mean((0, 1))
    caught = photic.render(shot(ground | {"shadow_catcher": True}, ball, backdrop={"color": bare}))
    np.testing.assert_allclose(blocks(caught, 4), blocks(photic.render(shot(ground, ball)), 4), atol=0.01)


def test_a_bare_shadow_catcher_has_no_alpha_and_a_shadow_has_some(photic):
    ground = shape("plane", matte(0.6), scale=20, shadow_catcher=True)
    assert not alpha(photic, shot(ground), 4).any()
    roof = shape("plane", matte(0), position=[0, 6, 0], scale=1000)
    for strength in (1, 0.5):
        found = alpha(photic, shot(ground, roof, backdrop={"shadow_strength": strength}), 16)
        assert found.mean() == pytest.approx(strength, abs=0.005)
