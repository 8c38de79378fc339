"""Flags over scene files, scene files over models, and files as people save them."""

import json

import numpy as np
import pytest

import pfm
from glb import Glb, quad

BALL = {"shapes": [{"material": {"emission_luminance": 1}}, {"type": "cube", "position": [2, 0, 0]}]}
CLOSE_UP = {"position": [0, 0, 1.5], "target": [0, 0.5, 0], "up": [1, 1, 0]}


def stats_of(photic, scene, *flags):
    result = photic.run(scene, "a.pfm", "--stats", "-", *flags)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_one_limit_on_the_command_line_lifts_the_files_other(photic):
    scene = {"render": {"samples": 2, "size": [4, 4]}}
    assert stats_of(photic, scene)["samples"] == 2
    assert stats_of(photic, scene, "--time", 0.5)["samples"] > 2
    assert stats_of(photic, scene, "--time", 100, "--samples", 3)["samples"] == 3
    assert stats_of(photic, {"render": {"time": 1e-6}}, "--samples", 300)["samples"] == 300


def test_stats_describe_the_run(photic):
    stats = stats_of(photic, BALL | {"display": {"exposure": 2}}, "--size=8x6", "--samples", 4)
    assert (stats["size"], stats["objects"], stats["triangles"]) == ([8, 6], 2, 2 * 128 * 63 + 12)
    assert (stats["device"], stats["exposure"], stats["interrupted"]) == (photic.device, 2, False)
    assert stats["rays"] >= 8 * 6 * 4
    assert min(stats[key] for key in ("load_seconds", "build_seconds", "sampling_seconds", "peak_bytes")) > 0


@pytest.mark.parametrize(
    ("written", "flags", "meant"),
    [
        ({"camera": CLOSE_UP | {"fov_y": 50}}, "--orbit -70,10", {"camera": {"orbit": [-70, 10], "fov_y": 50}}),
        ({"camera": CLOSE_UP}, "--camera auto", {}),
        ({"camera": CLOSE_UP}, "--camera-fov-y 90", {"camera": CLOSE_UP | {"fov_y": 90}}),
        ({"camera": {"orbit": [9, 9]}}, "--camera-position 0,0,9", {"camera": {"position": [0, 0, 9]}}),
        ({"environment": {"file": "red.pfm", "intensity": 9}}, "--environment 0.5", {"environment": {"color": 0.5}}),
        ({"environment": {"file": "red.pfm"}}, "--environment studio", {"environment": {"type": "studio"}}),
        (
            {"environment": {"color": 3}},
            "--environment-intensity 2 --environment red.pfm",
            {"environment": {"file": "red.pfm", "intensity": 2}},
        ),
        ({"backdrop": {"file": "red.pfm"}}, "--backdrop #00f", {"backdrop": {"color": [0, 0, 1]}}),
        ({"backdrop": {"color": 1}}, "--backdrop environment", {}),
        ({"environment": {"color": 1}, "backdrop": {"floor": True}}, "--no-floor", {"environment": {"color": 1}}),
    ],
)
def test_a_flag_replaces_what_the_file_says(photic, monkeypatch, written, flags, meant):
    monkeypatch.chdir(photic.folder)
    pfm.write(photic.folder / "red.pfm", np.full((4, 8, 3), [1.0, 0, 0]))
    image = photic.render(BALL | written, *flags.split(), samples=2)
    assert np.array_equal(image, photic.render(BALL | meant, samples=2))
    assert not np.array_equal(image, photic.render(BALL | written, samples=2))


def write_panels(path):
    """Two panels of one black material, which fill the left and the right half of the view."""
    model = Glb()
    mesh = model.mesh(quad([0, 0, 0], [1, 0, 0], [0, 1, 0]), model.material([0, 0, 0], name="Paint"))
    model.place(mesh, name="Left", translation=[-1, 0, 0])
    model.place(mesh, name="Right", translation=[1, 0, 0])
    model.save(path)
    return {"camera": {"projection": "orthographic", "height": 1, "position": [0, 0, 1], "target": [0, 0, 0]}}


def test_a_model_glows_by_node_and_by_material(photic):
    view = write_panels(photic.folder / "panels.glb")
    model = {"file": "panels.glb", "objects": {"Left": {"material": {"emission_luminance": 5}}}}
    image = photic.render(view | {"models": [model]}, samples=4)
    assert np.allclose(image[:, :15], 5) and np.allclose(image[:, 17:], 0)
    model["materials"] = {"Paint": {"emission_luminance": 2, "emission_color": "#ff0000"}}
    image = photic.render(view | {"models": [model]}, samples=4)
    assert np.allclose(image[:, :15], [5, 0, 0]) and np.allclose(image[:, 17:], [2, 0, 0])


def test_a_scene_as_windows_saves_it(photic):
    (photic.folder / "Mes modèles").mkdir()
    view = write_panels(photic.folder / "Mes modèles/板 1.GLB")
    scene = view | {"models": [{"file": "Mes modèles\\板 1.GLB", "materials": {"Paint": {"emission_luminance": 3}}}]}
    text = json.dumps(
        scene | {"render": {"size": [8, 8]}, "environment": {"color": 0}}, indent="\t", ensure_ascii=False
    )
    (photic.folder / "Scène.JSON").write_text(text, encoding="utf-8-sig", newline="\r\n")
    photic.expect(photic.folder / "Scène.JSON", 3, samples=4)


def test_every_public_openpbr_material_loads(photic, assets):
    files = sorted((assets / "openpbr").glob("*.mtlx"))
    shapes = [{"position": [3 * i, 0, 0], "material": str(file.resolve())} for i, file in enumerate(files)]
    assert stats_of(photic, {"shapes": shapes}, "--samples", 1)["objects"] == len(files) > 0
