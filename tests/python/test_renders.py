"""Rendering and showing from Python."""

import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import photic

DEMO = Path(__file__).resolve().parents[2] / "examples/demo.json"


@pytest.fixture
def render(scene, ball):
    return photic.Render(scene, size=(24, 16), samples=4)


def test_one_call_gives_the_command_lines_picture(tmp_path, capsys):
    options = {"size": (32, 18), "samples": 2, "device": "cpu", "denoise": "jnlm", "tone_map": "agx"}
    picture = photic.render(DEMO, camera={"orbit": (60, 15)}, environment={"type": "sky"}, progress=True, **options)
    flags = "--size 32x18 --samples 2 --device cpu --denoise jnlm --tone-map agx --orbit 60,15 --environment sky"
    subprocess.run([os.environ["PHOTIC_PROGRAM"], "render", DEMO, "-o", tmp_path / "a.png", *flags.split()], check=True)
    assert np.array_equal(picture, Image.open(tmp_path / "a.png").convert("RGBA"))
    assert "100%" in capsys.readouterr().err
    with pytest.raises(ValueError, match='the nearest is "tone_map"'):
        photic.render(DEMO, tonemap="agx")


def test_notebooks_get_a_png_and_arithmetic_a_plain_array(render):
    assert render._repr_png_() is None
    render.display.set_options(denoise="none")
    picture = render.converge().picture()
    for shown, pixels in ((render, picture), (picture[::-1, 2:, :3],) * 2):
        assert np.array_equal(Image.open(io.BytesIO(shown._repr_png_())), pixels)
    assert picture[..., 0]._repr_png_() is None
    assert (type(picture / 255), type(picture.max())) == (np.ndarray, np.uint8)


def test_every_output_has_its_channels(scene, ball):
    scene.set_environment(group="sky")
    scene.remember_pose((9, 9))
    ball.set_transform([[1, 0, 0, 4 / 9], [0, 1, 0, 0], [0, 0, 1, 0]])
    scene.commit()
    render = photic.Render(scene, size=(9, 9), samples=4, aov=photic.records.Output.__args__).converge()
    outputs = {name: render.output(name) for name in render.options["aov"]}
    assert outputs["raw_depth"][4, 5] == pytest.approx(4, 1e-3)
    assert outputs["raw_normal"][4, 5] == pytest.approx((0, 0, 1), abs=1e-2)
    assert outputs["motion"][4, 5] == pytest.approx((-1, 0, 0), abs=1e-3)
    assert (outputs["mask"].dtype, outputs["mask"][4, [0, 5]].tolist()) == (np.uint32, [0, 1])
    assert outputs["id"][0, 0].tolist() == [2**32 - 1] * 4
    assert render.light_groups == ["sky"]
    assert outputs["light_groups"].sum(0) == pytest.approx(render.radiance()[..., :3], 1e-4)
    assert render.draw_output("normal")[4, 5, 2] > 240
    assert render.describe_ids()["objects"][0]["name"] == "Ball"
    render.close()
    assert outputs["coverage"][4, 5] == 1


def test_a_render_is_refined_raised_and_aimed(render, scene):
    while render.refine(0.001) != "finished":
        pass
    render.set_options(samples=8)
    whole = photic.Render(scene, size=(24, 16), samples=8).converge()
    assert np.array_equal(render.converge().radiance(), whole.radiance())
    assert (render.stats.samples, render.stats.invalid_samples) == (8, 0)
    render.set_camera(position=(0, 0, 5), target=(0, 0, 9))
    assert render.converge().radiance() == pytest.approx(1)


def test_a_pick_names_the_object(render, ball):
    hit = render.pick(0.5, 0.5)
    assert (hit.object, hit.material, hit.depth) == (ball, ball.material(), pytest.approx(4, 1e-3))
    assert render.pick(0.01, 0.01) is None
    assert render.sample_depths(0.5, 0.5, 0.4)[3, [0, 3]] == pytest.approx((0, 4), 1e-3)


def test_saved_radiance_grades_to_the_same_picture(render, engine, tmp_path):
    render.converge().save(tmp_path / "a.exr")
    display = photic.Display(engine, denoise="none", exposure=-1)
    display.grade(tmp_path / "a.exr", tmp_path / "a.png")
    assert np.array_equal(Image.open(tmp_path / "a.png").convert("RGBA"), display.read(render))
    assert display.exposure == -1
    with pytest.raises(photic.InvalidError):
        display.check(tmp_path / "a.gif")


def test_a_snapshot_outlasts_its_render(render, engine, tmp_path):
    display = photic.Display(engine, denoise="jnlm")
    expected = display.read(render.converge())
    snapshot = photic.Snapshot(display, render)
    render.scene.close()
    display.save(snapshot, tmp_path / "a.png")
    assert np.array_equal(display.read(snapshot), expected)
    assert np.array_equal(Image.open(tmp_path / "a.png").convert("RGBA"), expected)


def test_a_denoiser_and_passes_of_ones_own(render):
    seen = []

    def denoise(given, output):
        seen.append(given)
        output[...] = (1, 0, 0, 1)

    def turn(source, output):
        output[...] = source.transpose(1, 0, 2)[..., [1, 0, 2, 3]]

    render.display.set_options(tone_map="none", dither=False)
    render.display.set_denoiser(denoise, ["mask"])
    render.display.set_passes([photic.Pass(turn, lambda width, height: (height, width))])
    picture = render.converge().picture()
    assert (picture.shape, picture[12, 8].tolist()) == ((24, 16, 4), [0, 255, 0, 255])
    assert (seen[0].outputs["mask"][8, 12, 0], seen[0].normal[8, 12, 2] > 0.9) == (1, True)
    render.display.set_passes([photic.Pass(lambda source, output: 1 / 0)])
    with pytest.raises(ZeroDivisionError):
        render.picture()


def test_a_budget_that_runs_out_raises_and_keeps_the_samples(render):
    render.set_options(samples=100000, ray_budget=20000)
    with pytest.raises(photic.OverBudgetError):
        render.converge()
    assert render.radiance().mean() > 0.5


def test_the_loop_previews_edits_and_then_finishes(scene, ball):
    loop = photic.Loop(scene, render={"size": (24, 16), "samples": 2}, display={"denoise": "none"}, idle_time=0)
    colors = [(1, 0, 0), (0, 0, 1)]

    def paint(scene):
        scene.find_material("Grey").set(base_color=colors.pop())
        if not colors:
            loop.remove_sync(paint)

    loop.add_sync(paint)
    frames = [loop.tick()]
    while not frames[-1].is_finished:
        frames.append(loop.tick())
    assert (frames[0].is_preview, frames[-1].samples) == (True, 2)
    assert loop.picture[8, 12, :3].argmax() == 0
    assert np.array_equal(loop.picture, loop.render.picture())
    loop.set_settings(display={"saturation": 0})
    loop.tick()
    assert np.ptp(loop.picture[8, 12, :3]) <= 2
    loop.show_output("normal")
    while not loop.tick().is_finished:
        pass
    assert loop.picture[8, 12, :3].argmax() == 2
    render = loop.render
    loop.close()
    with pytest.raises(photic.InvalidError, match="closed"):
        render.radiance()


def test_a_checkpoint_resumes_to_the_same_bytes(render, scene, engine, tmp_path):
    render.converge().save_checkpoint(tmp_path / "a.ckpt", "für später")
    resumed = photic.Render(scene, size=(24, 16), samples=8)
    resumed.resume(tmp_path / "a.ckpt")
    assert (resumed.stats.samples, engine.read_note(tmp_path / "a.ckpt")) == (4, "für später")
    whole = photic.Render(scene, size=(24, 16), samples=8).converge()
    assert np.array_equal(resumed.converge().radiance(), whole.radiance())


def test_parts_add_up_through_files_and_through_a_function(render, scene, tmp_path):
    other = photic.Render(scene, size=(24, 16), samples=4)
    for part, first in ((render, 0), (other, 4)):
        part.add_range(first, 4)
        part.converge().even_out()
    assert (other.part.first, other.part.end, other.part.fingerprint) == (4, 8, render.part.fingerprint)
    alone = other.radiance()
    mean = (render.radiance() + alone) / 2
    other.save_checkpoint(tmp_path / "part")
    render.merge(tmp_path / "part")
    assert render.radiance() == pytest.approx(mean, 1e-5)
    other.combine(lambda values: values + values, is_leader=True)
    assert (other.stats.samples, other.radiance()) == (8, pytest.approx(alone, 1e-5))


def test_a_preflight_estimates_and_refuses(scene, ball, tmp_path):
    estimate = scene.preflight(render={"size": (64, 64), "samples": 16}, pilot_seconds=0.01)
    assert (estimate.samples, estimate.ample_bytes >= estimate.least_bytes > 0) == (16, True)
    with pytest.raises(photic.InvalidError, match="nowhere"):
        scene.preflight(tmp_path / "nowhere/a.png", pilot_seconds=0)


def test_the_cpu_is_a_device():
    assert (photic.devices()[0].device, photic.devices()[0].problem) == ("cpu", None)
