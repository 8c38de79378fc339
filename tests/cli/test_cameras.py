"""Where cameras put things in the picture."""

import numpy as np
import pytest

import pfm
from cases.parts import matte, shape


def dot(position, radius, **rest):
    return shape("sphere", matte(0) | {"emission_luminance": 1}, position=position, scale=radius, **rest)


def centre_and_spread(image):
    """Of the light in the image, as (x, y) with pixel centres at whole numbers, and its mean distance from there."""
    weights = image[..., 1] / image[..., 1].sum()
    places = np.indices(weights.shape)[::-1]
    centre = (places * weights).sum((1, 2))
    return centre, (np.hypot(*(places - centre[:, None, None])) * weights).sum()


def test_opencv_projection_is_exact_to_a_hundredth_of_a_pixel(photic):
    for _ in range(3):
        rotation, _ = np.linalg.qr(photic.rng.normal(size=(3, 3)))
        rotation *= np.linalg.det(rotation)
        translation, focal, principal = photic.rng.normal(size=3), photic.rng.uniform(300, 400, 2), (21.3, 17.9)
        seen = np.array([*photic.rng.uniform(-0.07, 0.07, 2), 3])
        camera = {"pose": np.column_stack([rotation, translation]).ravel(), "intrinsics": [*focal, *principal]}
        scene = {"shapes": [dot(rotation.T @ (seen - translation), 0.04)], "camera": camera}
        centre, _ = centre_and_spread(photic.render(scene | {"render": {"size": [48, 36]}}, samples=512))
        assert centre == pytest.approx(focal * seen[:2] / seen[2] + principal, abs=0.01)


@pytest.mark.parametrize("lens", [{"fov_y": 10}, {"projection": "orthographic", "height": 1}])
def test_shift_moves_the_picture_by_picture_heights(photic, lens):
    camera = {"position": [0, 0, 5], "target": [0, 0, 0], "shift": [0.5, 0.25]} | lens
    image = photic.render({"shapes": [dot([0, 0, 0], 0.1)], "camera": camera, "render": {"size": [64, 32]}})
    assert centre_and_spread(image)[0] == pytest.approx([31.5 - 16, 15.5 + 8], abs=0.02)


def test_a_panorama_is_laid_out_as_an_environment(photic):
    rows, columns = np.indices((32, 64))
    image = np.dstack([rows, columns, np.ones_like(rows)]).astype(float)
    pfm.write(photic.folder / "around.pfm", image)
    camera = {"projection": "equirectangular", "position": [1, 2, 3]}
    scene = {"environment": {"file": "around.pfm"}, "camera": camera, "render": {"size": [64, 32]}}
    assert photic.render(scene, samples=16)[1:-1, 1:-1] == pytest.approx(image[1:-1, 1:-1], abs=0.05)


@pytest.mark.parametrize("focus", [{"focus_object": "near"}, {"focus_pixel": [16, 16]}, {"focus_distance": 0.5}])
def test_the_chosen_thing_is_sharp_and_the_other_is_not(photic, focus):
    shapes = [dot([-0.025, 0, -0.5], 0.002, name="near"), dot([0.05, 0, -1], 0.004)]
    lens = {"intrinsics": [320, 320, 32, 16], "f_stop": 6} | focus
    camera = {"position": [0, 0, 0], "target": [0, 0, -1]} | lens
    image = photic.render({"shapes": shapes, "camera": camera, "render": {"size": [64, 32]}})
    blur_radius = 0.024 * 320 / 32 / 6 / 2 * (1 / 0.5 - 1) * 320
    assert centre_and_spread(image[:, :32])[1] < 1
    assert centre_and_spread(image[:, 32:])[1] == pytest.approx(2 / 3 * blur_radius, rel=0.05)


@pytest.mark.parametrize("size", [[80, 40], [40, 80]])
def test_automatic_framing_fills_the_picture(photic, size):
    image = photic.render({"shapes": [dot([70, -3, 9], 0.01)], "render": {"size": size}}, samples=16)
    assert centre_and_spread(image)[0] == pytest.approx(np.subtract(size, 1) / 2, abs=0.1)
    assert image[..., 1].sum() == pytest.approx(np.pi * 18**2, rel=0.01)


def test_bad_cameras_are_refused(photic):
    photic.refused({}, 'no camera is called "Side"', "--camera", "Side")
    photic.refused({"camera": {"fov_y": 20, "intrinsics": [1, 1, 0, 0]}}, "intrinsics cannot be combined with fov_y")
