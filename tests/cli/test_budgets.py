"""photic check, and the budgets for memory and work."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest

import pfm
from test_outputs import ALL

MIB = 1 << 20
GLASS = {"transmission_weight": 1, "specular_roughness": 0}
CUBE = {"shapes": [{"type": "cube"}], "environment": {"color": 1}, "render": {"bounces": 2}}
PRODUCT = CUBE | {"environment": {"type": "sky"}, "backdrop": {"floor": True, "color": 1}}
CAUSTIC = {
    "shapes": [{"type": "cube", "position": [0, 2, 0], "material": GLASS}, {"type": "plane", "scale": 4}],
    "lights": [{"type": "sphere", "position": [0, 9, 0], "intensity": 50}],
    "render": {"bounces": 3},
}
# A child's peak starts at its parent's size, so a bare interpreter does the measuring.
MEASURE = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"


def check(photic, scene, output, *flags):
    job = [photic.write(scene), "-o", photic.folder / output, "--device", photic.device, *flags]
    return photic.call("check", *job)


def estimate_of(photic, scene, output, *flags):
    result = check(photic, scene, output, *flags)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def stats_of(photic, scene, output, *flags):
    result = photic.run(scene, output, "--stats", "-", *flags)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def least_budget(photic, scene, output, *flags):
    """As the refusal of too small a one names it."""
    refusal = photic.run(scene, output, *flags, "--memory-budget", 40)
    assert refusal.returncode == 2 and not (photic.folder / output).exists()
    return int(re.search(r"the job needs (\d+) MiB or more", refusal.stderr)[1])


@pytest.mark.parametrize(
    ("scene", "output", "flags"),
    [
        (CAUSTIC, "a.pfm", []),
        (CUBE, "a.exr", ["--aov", "depth,normal,id,cryptomatte", "--aov-samples", 1]),
        (PRODUCT, "a.png", ["--denoise", "none", "--upscale", 2, "--bloom", 1, "--bits", 16]),
    ],
)
def test_the_estimate_tracks_the_allocations(photic, scene, output, flags):
    job = [photic, scene, output, "--size", "480x360", "--samples", 1, *flags]
    estimate = estimate_of(*job)
    assert [path.name for path in photic.folder.iterdir()] == ["scene.json"]
    stats = stats_of(*job)
    assert estimate["counted_bytes"] == pytest.approx(stats["peak_bytes"], rel=0.03)
    assert estimate["ample_bytes"] == pytest.approx(stats["peak_estimated_bytes"], rel=0.08)
    assert estimate["rays"] == pytest.approx(stats["rays"], rel=0.2)


def test_the_estimate_knows_how_much_of_the_frame_is_denoised(photic):
    far = CUBE | {"camera": {"position": [0, 0, 9], "target": [0, 0, 0]}, "backdrop": {"color": 1}}
    job = [photic, far, "a.png", "--size", "1024x1024", "--samples", 1]
    assert estimate_of(*job)["ample_bytes"] == pytest.approx(stats_of(*job)["peak_estimated_bytes"], rel=0.08)


def test_check_refuses_what_render_would(photic):
    for output, flags, words in [
        ("a.webp", ["--size", "20000x10"], "at most 16383"),
        ("a.jpg", ["--bits", 16], "bits cannot be"),
        ("missing/a.png", [], "missing"),
        ("a.png", ["--camera", "Nowhere"], "Nowhere"),
        ("a.png", ["--size", "32768x32768", "--upscale", 2], "outside the limits"),
    ]:
        result = check(photic, CUBE, output, *flags)
        assert result.returncode == 2 and words in result.stderr, result.stderr


@pytest.mark.slow
def test_a_picture_in_tiles_has_the_same_bytes_and_stays_within_its_budget(photic):
    flags = ["--size", "800x500", "--samples", 2, "--denoise", "jnlm", "--bloom", 1, "--vignette", 0.5]
    flags += ["--aov", ALL, "--aov-samples", 1, "--threads", 2]
    budget = least_budget(photic, PRODUCT, "tiled.png", *flags)
    whole = stats_of(photic, PRODUCT, "whole.png", *flags)
    assert whole["peak_bytes"] > 1.3 * budget * MIB and whole["exposure"] != 0
    job = ["render", photic.write(PRODUCT), "-o", photic.folder / "tiled.png", "--device", photic.device]
    command = [sys.executable, "-S", "-c", MEASURE, photic.program, *job, *flags, "--memory-budget", budget]
    assert int(subprocess.check_output(list(map(str, command)))) <= budget * 1024
    files = list(photic.folder.glob("whole.*"))
    assert len(files) > len(ALL.split(","))
    for path in files:
        assert path.read_bytes() == path.with_name(path.name.replace("whole", "tiled")).read_bytes(), path.name


@pytest.mark.slow
def test_the_denoiser_s_tiles_leave_no_seam(photic):
    flags = ["--size", "1600x96", "--samples", 2, "--denoise", "oidn", "--denoise-quality", "balanced"]
    if "Open Image Denoise" in photic.run(CUBE, "probe.png", "--samples", 1, "--denoise", "oidn").stderr:
        pytest.skip("no Open Image Denoise")
    scene = CUBE | {"camera": {"position": [0, 0, 3], "target": [0, 0, 0], "fov_y": 3}}
    whole = stats_of(photic, scene, "whole.pfm", *flags)
    budget = least_budget(photic, scene, "tiled.pfm", *flags)
    tiled = stats_of(photic, scene, "tiled.pfm", *flags, "--memory-budget", budget)
    assert tiled["peak_estimated_bytes"] <= budget * MIB < 0.8 * whole["peak_estimated_bytes"]
    assert np.allclose(pfm.read(photic.folder / "tiled.pfm"), pfm.read(photic.folder / "whole.pfm"), 1e-4, 1e-6)


def test_a_job_that_fits_uses_no_scratch_files(photic):
    job = [photic, CUBE, "a.pfm", "--size", "320x240", "--samples", 1]
    ample = estimate_of(*job)["ample_bytes"]
    assert stats_of(*job, "--memory-budget", ample / MIB)["scratch_bytes"] == 0


def test_a_scene_too_large_for_the_budget_is_refused(photic):
    pfm.write(photic.folder / "sky.pfm", np.ones((1024, 2048, 3), np.float32))
    photic.refused(CUBE | {"environment": {"file": "sky.pfm"}}, "memory_budget is 30 MiB", "--memory-budget", 30)


def test_check_weighs_the_budgets_of_work(photic):
    job = [photic, CUBE, "a.pfm", "--samples", 16]
    rays = estimate_of(*job)["rays"]
    assert check(*job, "--ray-budget", 1.2 * rays).stderr == ""
    near = check(*job, "--ray-budget", 0.8 * rays)
    assert near.returncode == 0 and "may need" in near.stderr
    far = check(*job, "--ray-budget", 0.1 * rays)
    assert far.returncode == 2 and "ray_budget" in far.stderr and not json.loads(far.stdout)["accepted"]
    late = check(photic, CUBE, "a.pfm", "--size", "8000x8000", "--samples", 100000, "--timeout", 1)
    assert late.returncode == 2 and "timeout" in late.stderr


@pytest.mark.parametrize("flags", [["--ray-budget", 10000], ["--timeout", 0.05]])
def test_a_render_past_its_budget_of_work_fails_and_writes_nothing(photic, flags):
    result = photic.run(CUBE, "a.pfm", "--samples", 1 << 30, *flags)
    assert result.returncode == 1 and flags[0][2:].replace("-", "_") in result.stderr
    assert not (photic.folder / "a.pfm").exists()


@pytest.mark.parametrize("tracer", ["embree", "auto"])
def test_a_tree_that_does_not_fit_is_refused_with_its_size(photic, tracer):
    if photic.device != "cpu":
        pytest.skip("the tracers are the CPU's")
    balls = CUBE | {"shapes": [{"type": "sphere", "position": [3 * i, 0, 0]} for i in range(24)]}
    job = [balls, "a.pfm", "--size", "8x8", "--samples", 1, "--plain", "--tracer", tracer, "--threads", 1]
    peak = stats_of(photic, *job)["peak_estimated_bytes"] / MIB
    refusal = photic.run(*job, "--memory-budget", 0.6 * peak)
    assert refusal.returncode == 2
    assert int(re.search(r"needs (\d+) MiB", refusal.stderr)[1]) == pytest.approx(peak, rel=0.15)
