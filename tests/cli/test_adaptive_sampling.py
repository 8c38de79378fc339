"""Adaptive sampling stops where it is told, repeats itself, and leaves the mean alone."""

import json

import numpy as np
import pytest

import pfm
from agreement import compare, corrected_chance, student_tails
from cases.parts import floor, glass, light, looking_down, matte, shape

RISK = 1e-3


def room():
    """A lamp over a glass ball and a red one, with walls that pass its light around."""
    walls = shape("cube", matte(0.6), position=[0, 1, 0], scale=[1.5, 1, 1.5])
    balls = [
        shape("sphere", glass(1.5), position=[-0.5, 0.35, 0], scale=0.3),
        shape("sphere", matte([0.7, 0.2, 0.1]), position=[0.5, 0.3, -0.3], scale=0.3),
    ]
    return {
        "shapes": [walls, *balls],
        "lights": [light("rect", [0, 1.9, 0], 10, size=[0.8, 0.8])],
        "camera": {"position": [0, 1, 1.4], "target": [0, 0.4, 0], "fov_y": 70},
        "render": {"bounces": 4},
    }


def render(photic, scene, *flags):
    """With no count of samples. Gives the image and the samples a pixel that it took."""
    stats = photic.folder / "stats.json"
    result = photic.run(scene, "image.pfm", "--filter", "box", "--stats", stats, *flags)
    assert result.returncode == 0, result.stderr
    return pfm.read(photic.folder / "image.pfm"), json.loads(stats.read_text())["samples"]


@pytest.mark.parametrize(("t", "freedom", "chance"), [(1, 1, 0.5), (3.182, 3, 0.05), (3.646, 30, 0.001), (0, 9, 1)])
def test_students_tails_are_those_of_the_tables(t, freedom, chance):
    assert student_tails(t, freedom) == pytest.approx(chance, rel=2e-3)


@pytest.mark.parametrize("rate", [5e-3, 2e-3])
def test_fireflies_raise_no_false_alarm(rate):
    """At the lower rate most blocks meet none."""
    rng = np.random.default_rng(0)
    shape = (4, 32, 32, 1)
    alarms = 0
    for _ in range(10):
        smooth = rng.normal(1, 0.05, shape).repeat(3, -1)
        spiky = (rng.normal(0.9, 0.05, shape) + 0.1 / rate * rng.poisson(rate, shape)).repeat(3, -1)
        alarms += corrected_chance(compare(list(smooth), list(spiky), np.ones((32, 32, 3)))) < RISK
    assert alarms == 0


@pytest.mark.slow
def test_default_and_plain_renders_agree_and_two_percent_would_show(photic):
    pilot, *default = (render(photic, room(), "--noise-threshold", 0.05, "--seed", seed)[0] for seed in range(5))
    plain = [photic.render(room(), "--plain", "--seed", seed, samples=128) for seed in range(5, 9)]
    assert corrected_chance(compare(default, plain, pilot)) > RISK
    for gain in (0.98, 1.02):
        assert corrected_chance(compare([gain * image for image in default], plain, pilot)) < RISK


@pytest.mark.slow
def test_a_dim_noisy_scene_is_not_darkened(photic):
    """One ray in 64 passes the veils to a dim glow, so most pixels are still black after their first samples."""
    veil = matte(0) | {"geometry_opacity": 0.5}
    veils = [shape("plane", veil, position=[0, 1 + layer / 10, 0]) for layer in range(6)]
    glow = shape("plane", matte(0) | {"emission_luminance": 0.01})
    scene = {"shapes": [glow, *veils], "camera": looking_down(3), "render": {"size": [64, 64]}}
    image, samples = render(photic, scene, "--noise-threshold", 0.4)
    assert samples > 100
    assert image.mean() == pytest.approx(0.01 / 64, rel=0.03)  # Its noise is 0.8%.


@pytest.mark.parametrize("threshold", [0.08, 0.04])
def test_a_render_stops_near_its_noise_threshold(photic, threshold):
    first, second = (render(photic, room(), "--noise-threshold", threshold, "--seed", seed)[0] for seed in (1, 2))
    first, second = first.mean(-1), second.mean(-1)
    error = np.sqrt((((first - second) / ((first + second) / 2 + 0.1 * np.median(first))) ** 2).mean() / 2)
    assert 0.5 * threshold < error < 1.1 * threshold


def test_an_easy_scene_stops_sooner(photic):
    easy, hard = (
        render(photic, scene, "--noise-threshold", 0.05)[1]
        for scene in (floor(environment={"color": [1, 1, 1]}), room())
    )
    assert 3 * easy < hard


@pytest.mark.parametrize("samples", [1, 7, 100])
def test_samples_alone_are_exact(photic, samples):
    """Each pixel on an edge is a count of hits over the count of samples."""
    card = shape("plane", matte(0), rotation=[0, 30, 0], scale=0.3)
    scene = {"shapes": [card], "environment": {"color": [1, 1, 1]}, "camera": looking_down(1, 1)}
    image, taken = render(photic, scene, "--samples", samples)
    assert taken == samples
    assert np.allclose(image * samples, np.rint(image * samples), atol=1e-3)
    assert len(np.unique(np.rint(image * samples))) > min(samples, 20)


def test_adaptive_renders_repeat_at_any_thread_count(photic):
    scene = room() | {"render": {"bounces": 4, "size": [50, 38]}}
    (one, samples), (three, _) = (render(photic, scene, "--noise-threshold", 0.07, "--threads", n) for n in (1, 3))
    assert samples % 1, "pixels got different counts"
    assert one.tobytes() == three.tobytes()
