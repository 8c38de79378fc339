"""Turntables, sets of views, --fit, and the camera files, which are checked by projecting known points."""

import json

import numpy as np
import pytest
from PIL import Image

import pfm
from glb import Glb, quad

# Small lamps of one colour each, far from the origin, which do not fill their box.
POINTS = np.array([[100.0, 20, -3], [106, 21, -1], [103, 23, -4]])
HALF = 0.2
LOW, HIGH = POINTS.min(0) - HALF, POINTS.max(0) + HALF
VIEW = ("--size", "96x64", "--samples", 16, "--filter", "box", "--environment", "0", "--bounces", 0)


@pytest.fixture
def markers(photic):
    model = Glb()
    for point, color in zip(POINTS, np.eye(3), strict=True):
        material = model.material(color.tolist(), extensions={"KHR_materials_unlit": {}})
        for normal, u, v in (np.roll(np.eye(3), k, 0) * side * HALF for k in range(3) for side in (1, -1)):
            model.place(model.mesh(quad(point + normal, u, v), material))
    model.save(photic.folder / "markers.glb")
    return photic.folder / "markers.glb"


def cameras_of(photic, model, *flags, output="v#.pfm"):
    result = photic.run(model, output, *VIEW, *flags)
    assert result.returncode == 0, result.stderr
    return [json.loads(path.read_text()) for path in sorted(photic.folder.glob("v*.camera.json"))]


def project(camera, points):
    fitted = points * camera["fit"]["scale"] + camera["fit"]["offset"]
    seen = np.c_[fitted, np.ones(len(points))] @ np.transpose(camera["pose"])
    plane = seen[:, :2] / (seen[:, 2:] if camera["projection"] == "perspective" else 1)
    return plane * camera["intrinsics"][:2] + camera["intrinsics"][2:]


def centres(image):
    rows, columns = np.indices(image.shape[:2])
    return np.array(
        [[(image[..., c] * axis).sum() / image[..., c].sum() for axis in (columns, rows)] for c in range(3)]
    )


def positions(cameras):
    return np.array([camera["camera_to_world"] for camera in cameras])[:, :3, 3]


@pytest.mark.parametrize(
    "flags",
    [
        "--views 3",
        "--views 3 --fit --view-seed 5 --camera-shift 0.05,-0.03",
        "--views 2 --fit --camera-projection orthographic --camera-shift 0.04,0.02",
        "--views 1 --view-elevations 90,90",
        "--turntable 2 --write-camera --camera-position 103,28,12 --camera-intrinsics 130,100,44,33",
    ],
)
def test_known_points_project_to_where_the_pictures_show_them(photic, markers, flags):
    cameras = cameras_of(photic, markers, *flags.split())
    assert len(cameras) == int(flags.split()[1])
    for camera in cameras:
        assert centres(pfm.read(photic.folder / camera["output"])) == pytest.approx(project(camera, POINTS), abs=0.15)
        assert np.array(camera["pose"]) @ camera["camera_to_world"] == pytest.approx(np.eye(4)[:3], abs=1e-9)


def test_intrinsics_are_those_of_an_enlarged_picture(photic, markers):
    flags = ("--views", 1, "--upscale", 2, "--denoise", "none", "--tone-map", "none", "--no-dither")
    (camera,) = cameras_of(photic, markers, *flags, output="v#.png")
    image = (np.asarray(Image.open(camera["output"])) / 255) ** 2.2
    assert camera["size"] == [192, 128]
    assert centres(image) == pytest.approx(project(camera, POINTS), abs=0.35)


def test_a_file_of_views_takes_the_cameras_that_were_written(photic, markers):
    written = cameras_of(photic, markers, "--views", 2, "--fit")
    views = [{key: camera[key] for key in ("pose", "intrinsics")} for camera in written]
    (photic.folder / "list.json").write_text(json.dumps([*views, {"orbit": [0, 0]}, {"orbit": [90, 45]}]))
    first = pfm.read(photic.folder / "v1.pfm")
    again = cameras_of(photic, markers, "--views", photic.folder / "list.json", "--fit")
    assert np.abs(pfm.read(photic.folder / "v1.pfm") - first).max() < 0.07  # one sample may cross an edge
    assert positions(again[:2]) == pytest.approx(positions(written))
    assert np.linalg.norm(positions(again)[2]) == pytest.approx(np.linalg.norm(positions(again)[3]))
    (photic.folder / "list.json").write_text('[{}, {"fovy": 3}]')
    photic.refused(
        markers, 'list.json: [1]: fovy: unknown key; the nearest is "fov-y"', "--views", photic.folder / "list.json"
    )


@pytest.mark.parametrize("flags", ["--turntable 8 --write-camera", "--views 9 --view-elevations -90,90"])
def test_views_keep_one_distance_at_which_all_is_seen(photic, markers, flags):
    cameras = cameras_of(photic, markers, *flags.split(), "--samples", 1)
    arms = positions(cameras) - (LOW + HIGH) / 2
    assert np.linalg.norm(arms, axis=1) == pytest.approx(np.linalg.norm(arms[0]))
    corners = (POINTS[:, None] + HALF * (2 * np.indices((2, 2, 2)).reshape(3, 8).T - 1)).reshape(-1, 3)
    reach = max((np.abs(project(camera, corners) - [47.5, 31.5]) / [48, 32]).max() for camera in cameras)
    assert 0.7 < reach < 1
    if "turntable" in flags:
        assert np.diff(np.unwrap(np.arctan2(arms[:, 0], arms[:, 2]))) == pytest.approx(np.pi / 4)


def test_a_seed_gives_the_same_first_views_at_any_count(photic, markers):
    def directions(*flags):
        places = positions(cameras_of(photic, markers, "--fit", "--size", "4x4", "--view-elevations", "10,40", *flags))
        return places / np.linalg.norm(places, axis=1, keepdims=True)

    few, many, other = directions("--views", 2), directions("--views", 9), directions("--views", 9, "--view-seed", 1)
    assert np.array_equal(few, many[:2]) and not np.allclose(many, other, atol=0.1)
    assert np.all(np.abs(np.degrees(np.arcsin(many[:, 1])) - 25) <= 15)


def test_fit_fills_the_unit_box(photic, markers):
    (camera,) = cameras_of(photic, markers, "--fit", "--write-camera", "--aov", "position", output="v.pfm")
    low, high = np.array([LOW, HIGH]) * camera["fit"]["scale"] + camera["fit"]["offset"]
    assert low == pytest.approx(-high, abs=1e-5) and high.max() == pytest.approx(0.5)
    assert 0.45 < np.abs(pfm.read(photic.folder / "v.position.pfm")).max() < 0.501
    photic.refused({}, "not a whole scene file", "--fit")


def test_fit_keeps_the_look_of_lamps_cameras_and_animation(photic):
    model = Glb()
    model.place(model.mesh(quad((0, 0, 0), (3, 0, 0), (0, 3, 0)), model.material((0.8, 0.8, 0.8))))
    lens = model.add(
        "cameras", {"type": "orthographic", "orthographic": {"xmag": 5, "ymag": 5, "znear": 0, "zfar": 99}}
    )
    model.add("nodes", {"camera": lens, "translation": [2, 0, 9]})
    model.add("nodes", {"translation": [1, 1, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}})
    model.extensions = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 9, "range": 5}]}}
    model.slide(0, [0, 0, 0], [4, 0, 0])
    model.save(photic.folder / "lit.glb")
    for name, flags in (("plain", ()), ("fitted", ("--fit",))):
        result = photic.run(
            photic.folder / "lit.glb",
            f"{name}#.pfm",
            "--size",
            "24x16",
            "--samples",
            4,
            "--frames",
            1,
            "--fps",
            2,
            *flags,
        )
        assert result.returncode == 0, result.stderr
    plain = pfm.read(photic.folder / "plain1.pfm")
    assert plain.max() > 0.3
    assert pfm.read(photic.folder / "fitted1.pfm") == pytest.approx(plain, abs=2e-3)
