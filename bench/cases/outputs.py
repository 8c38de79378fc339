"""Surface outputs and denoisers."""

from math import cos, radians, sin

import numpy as np

import pfm
from cases.parts import looking_down, matte, shape, soft_shadow
from trial import Trial


def depth_and_normal_are_exact(t: Trial) -> None:
    height, tilt = t.rng.uniform(2, 9), t.rng.uniform(10, 40)
    camera = {"position": [0, height, 0], "target": [0, 0, 0], "up": [0, 0, -1], "fov_y": 60}
    t.render({"shapes": [shape("plane", matte(0.5), scale=50)], "camera": camera}, "--aov", "depth", samples=16)
    assert np.allclose(pfm.read(t.folder / "image.depth.pfm"), height, 1e-5), "depth is not along the camera's axis"
    t.render(
        {"shapes": [shape("plane", matte(0.5), rotation=[tilt, 0, 0])], "camera": looking_down(1)},
        "--aov",
        "normal",
        samples=16,
    )
    normal = pfm.read(t.folder / "image.normal.pfm")
    assert np.allclose(normal, (0, cos(radians(tilt)), sin(radians(tilt))), 0, 2e-3), (
        f"the world normal is {normal[0, 0]}"
    )


def surface_outputs_leave_the_image_alone(t: Trial) -> None:
    assert np.array_equal(
        t.render(soft_shadow(), samples=8), t.render(soft_shadow(), "--aov", "depth,normal", samples=8)
    )


def denoisers_halve_the_error_and_keep_the_mean(t: Trial) -> None:
    scene = soft_shadow() | {"render": {"size": [128, 128], "bounces": 1}}
    truth, noisy = t.render(scene, "--seed", 9, samples=1024), t.render(scene, samples=2)
    for denoiser in ("oidn", "jnlm"):
        clean = t.render(scene, "--denoise", denoiser, samples=2)
        assert (clean - truth).std() < 0.5 * (noisy - truth).std(), f"{denoiser} did not halve the error"
        assert abs(clean.mean() / truth.mean() - 1) < 0.02, f"{denoiser} changed the mean"
