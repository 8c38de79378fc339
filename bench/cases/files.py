"""Files and geometry as they come in practice."""

import json
import struct
from math import cos, pi, radians

import numpy as np

import pfm
from cases.parts import (
    LAMP,
    UNDER_LAMP,
    floor,
    lamp_model,
    light,
    looking_down,
    matte,
    shape,
)
from glb import joined
from trial import Trial


def mirrored_emitter_keeps_its_front(t: Trial) -> None:
    t.expect(lamp_model(t, scale=[-1, 1, 1]), UNDER_LAMP)


def degenerate_triangles_and_normals_do_no_harm(t: Trial) -> None:
    positions, normals, triangles = joined(
        [LAMP, (np.array([[0, 1, 0], [1, 1, 1], [2, 1, 2.0]]), np.zeros((3, 3)), np.array([[0, 1, 2], [0, 0, 0]]))]
    )
    t.expect(lamp_model(t, (positions, 0 * normals, triangles)), UNDER_LAMP)


def doubled_faces_do_not_shadow_each_other(t: Trial) -> None:
    tilt = t.rng.uniform(10, 40)
    for flip in (0, 180):
        shapes = [shape("plane", matte(0.5), rotation=[tilt + turn, 0, 0], position=[0.3, 0, 0]) for turn in (0, flip)]
        t.expect(
            {"shapes": shapes, "lights": [light("directional", [0, 1, 0], pi)], "camera": looking_down(1, 0.5)},
            0.5 * cos(radians(tilt)),
        )


def units_and_place_do_not_matter(t: Trial) -> None:
    for unit, x in ((1e-4, 0), (1e5, 0), (1, t.rng.uniform(2000, 5000))):
        lamp = light("rect", [x, unit, 0], 10, size=[unit, unit], target=[x, 0, 0])
        scene = {"shapes": [shape("plane", matte(0.5), scale=5 * unit, position=[x, 0, 0])], "lights": [lamp]}
        t.expect(
            scene | {"camera": looking_down(0.2 * unit, 0.01 * unit, x)}, UNDER_LAMP, label=f"unit {unit}, at {x:.0f}:"
        )


def closed_box_lets_no_light_in(t: Trial) -> None:
    box = shape("cube", matte(0.9), rotation=t.rng.uniform(0, 90, 3))
    camera = {"position": [0, 0, 0], "target": [1, 0, 0], "fov_y": 120}
    scene = {
        "shapes": [box],
        "environment": {"color": [1e4] * 3},
        "lights": [light("directional", [1, 2, 3], 1e4)],
        "camera": camera,
    }
    leaks = (t.render(scene, samples=256) > 0).any(2).sum()
    assert leaks <= 8, f"light leaked into {leaks} pixels"


def broken_texels_do_not_spread(t: Trial) -> None:
    sky = np.ones((64, 128, 3))
    sky[10, 20], sky[12, 90] = np.nan, -5
    pfm.write(t.folder / "sky.pfm", sky)
    t.expect(floor(environment={"file": "sky.pfm"}), 0.5)


def files_as_windows_saves_them(t: Trial) -> None:
    scene, folder = lamp_model(t), t.folder / "Mes modèles 模型"
    folder.mkdir()
    (t.folder / "lamp.glb").rename(folder / "Lampe Été.GLB")
    text = json.dumps(
        json.loads(t.write(scene | {"models": [{"file": "Lampe Été.GLB"}]}).read_text()), indent=2, ensure_ascii=False
    )
    (folder / "Scene.JSON").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    t.expect(folder / "Scene.JSON", UNDER_LAMP)


def broken_models_are_refused(t: Trial) -> None:
    scene, path = lamp_model(t), t.folder / "lamp.glb"
    whole = path.read_bytes()
    for broken in (b"", whole[:-20], whole[:-4] + struct.pack("<I", 999), whole.replace(b'"count": 4', b'"count": 9')):
        path.write_bytes(broken)
        t.refused(scene, "lamp.glb")
    t.refused(lamp_model(t, children=[0]), "lamp.glb")
    (t.folder / "deep.json").write_text('{"shapes":' + "[" * 200000)
    t.refused(t.folder / "deep.json", "deep.json")
