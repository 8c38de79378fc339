"""The program on the stand-in driver of tests/cuda/, which runs the GPU's kernels on the CPU."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from test_outputs import ALL, outputs

FLOOR = {"type": "plane", "scale": 4}
LAMP = {"type": "rect", "position": [1, 4, 1], "target": [0, 0, 0], "size": [1, 1], "intensity": 20}
VIEW = {"camera": {"position": [0, 2, 5], "target": [0, 1, 0]}, "environment": {"color": [0.2, 0.2, 0.3]}}


def ball_scene(material=None, **more):
    ball = {"type": "sphere", "position": [0, 1.01, 0], "material": material or {}}
    return VIEW | {"shapes": [FLOOR, ball], "lights": [LAMP]} | more


SCENES = {
    "plain": ball_scene({"base_metalness": 0.5, "emission_luminance": 0.2}),
    "layers": ball_scene({"coat_weight": 1, "fuzz_weight": 0.5, "thin_film_weight": 1}),
    "holes": ball_scene({"geometry_opacity": 0.4}),
    "dispersion": ball_scene({"transmission_weight": 1, "specular_roughness": 0, "transmission_dispersion_scale": 1}),
    "subsurface": ball_scene({"subsurface_weight": 1, "subsurface_radius": 0.1}),
    "fog": ball_scene(volumes=[{"min": [-2, 0, -2], "max": [2, 3, 2], "extinction": 0.4}]),
    "catcher": VIEW | {"shapes": [{"type": "cube"}], "lights": [LAMP], "backdrop": {"floor": True}},
}


@pytest.fixture
def gpu(photic, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path(photic.program).parent / "tests/fake_cuda"))
    if "no CUDA kernels" in photic.call("devices").stdout:
        pytest.skip("built with PHOTIC_CUDA=OFF")
    photic.device = "cuda"
    return photic


def device_used(gpu):
    return json.loads((gpu.folder / "stats.json").read_text())["device"]


@pytest.mark.parametrize("name", SCENES)
def test_the_devices_take_the_same_paths(gpu, name):
    image = gpu.render(SCENES[name], "--plain", samples=8)
    assert device_used(gpu) == "cuda"
    reference = gpu.render(SCENES[name], "--plain", "--device", "cpu", samples=8)
    assert np.isclose(image, reference, 2e-3, 1e-4).mean() > 0.98


CAUSTIC = SCENES["dispersion"] | {"lights": [LAMP | {"size": [0.05, 0.05], "intensity": 8000}]}


@pytest.mark.parametrize("more", [{}, {"volumes": SCENES["fog"]["volumes"]}])
def test_the_devices_trace_the_same_photons(gpu, more):
    image = gpu.render(CAUSTIC | more, samples=1)
    assert device_used(gpu) == "cuda"
    assert np.isclose(image, gpu.render(CAUSTIC | more, "--device", "cpu", samples=1), 1e-2, 1e-4).mean() > 0.95
    assert not np.array_equal(image, gpu.render(CAUSTIC | more, "--caustics", "off", samples=1))


@pytest.mark.parametrize("name", ["layers", "holes", "catcher"])
def test_the_devices_give_the_same_surface_outputs(gpu, name):
    scene = SCENES[name] | {"lights": [LAMP | {"group": "key"}]}
    found = outputs(gpu, scene, ALL + ",light_groups", "--plain")
    assert device_used(gpu) == "cuda"
    for output, reference in outputs(gpu, scene, ALL + ",light_groups", "--plain", "--device", "cpu").items():
        assert np.isclose(found[output], reference, 2e-3, 1e-4).mean() > 0.98, output


def test_a_render_repeats_whatever_builds_its_tree(gpu):
    images = [gpu.render(SCENES["holes"], "--threads", threads, samples=8) for threads in (1, 3)]
    assert np.array_equal(*images)


def test_the_display_gives_the_same_picture(gpu):
    for device in ("cpu", "cuda"):
        flags = ("--samples", 4, "--plain", "--denoise", "jnlm", "--device", device)
        assert gpu.run(SCENES["plain"], f"{device}.png", *flags).returncode == 0
    cpu, cuda = (np.asarray(Image.open(gpu.folder / f"{device}.png"), int) for device in ("cpu", "cuda"))
    assert (abs(cpu - cuda) <= 1).mean() > 0.99


def test_devices_lists_what_works_and_why_not(gpu, monkeypatch):
    assert gpu.call("devices").stdout.splitlines()[1:] == ["cuda  Fake GPU, 1.0 GiB"]
    monkeypatch.setenv("FAKE_CUDA_CAPABILITY", "61")
    cpu, cuda = gpu.call("devices").stdout.splitlines()
    assert cpu.startswith("cpu   CPU, ")
    assert cuda == "cuda  unavailable: Fake GPU has compute capability 6.1, and Photic needs 7.5"


@pytest.mark.parametrize(("setting", "cause"), [("NO_CARD", "no card"), ("MEMORY", "memory of Fake GPU")])
def test_auto_falls_back_and_cuda_fails(gpu, monkeypatch, setting, cause):
    monkeypatch.setenv(f"FAKE_CUDA_{setting}", "1")
    failed = gpu.run(SCENES["plain"], "a.pfm", "--samples", 1)
    assert failed.returncode == 1
    assert cause in failed.stderr
    done = gpu.run(SCENES["plain"], "a.pfm", "--samples", 1, "--device", "auto")
    assert done.returncode == 0
    (notice,) = done.stderr.splitlines()
    assert "on the CPU" in notice
    assert cause in notice


def test_a_fault_is_reported_and_survived(gpu, monkeypatch):
    reference = gpu.render(SCENES["plain"], "--plain", samples=8)
    monkeypatch.setenv("FAKE_CUDA_FAULT_AT", "130")
    assert "the GPU failed (illegal address)" in gpu.run(SCENES["plain"], "a.pfm", "--samples", 8, "--plain").stderr
    assert np.array_equal(gpu.render(SCENES["plain"], "--plain", samples=8), reference)


def test_without_a_gpu_cuda_says_why(photic):
    cuda = photic.call("devices").stdout.splitlines()[1]
    if "unavailable" not in cuda:
        pytest.skip("this machine has a GPU")
    result = photic.run(SCENES["plain"], "a.pfm", "--device", "cuda")
    assert result.returncode == 1
    assert cuda.partition("unavailable: ")[2] in result.stderr


@pytest.mark.parametrize("stays_broken", [0, 1])
def test_photons_that_a_fault_loses_are_traced_again(gpu, monkeypatch, stays_broken):
    """The lamp shines up at a mirror, so photons bring all the light."""
    mirror = {"type": "plane", "position": [0, 3, 0], "material": {"base_metalness": 1, "specular_roughness": 0}}
    spot = {"type": "spot", "position": [0, 2, 0], "target": [0, 3, 0], "inner_angle": 10, "outer_angle": 30}
    scene = {"camera": VIEW["camera"], "shapes": [FLOOR, mirror], "lights": [spot], "render": {"bounces": 2}}
    wanted = gpu.render(scene, samples=4).mean()
    assert wanted > 0
    monkeypatch.setenv("FAKE_CUDA_STAYS_BROKEN", str(stays_broken))
    for call in range(30, 230, 11):
        monkeypatch.setenv("FAKE_CUDA_FAULT_AT", str(call))
        assert gpu.render(scene, "--device", "auto", samples=4).mean() == pytest.approx(wanted, 0.03)
