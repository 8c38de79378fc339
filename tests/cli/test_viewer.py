"""The viewer's program: edits, saving, dropped files and reloading."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import numpy as np
import pytest

from viewer_client import RefusedError, Viewer
from viewing import picture_of, pixels_of, png_of, render_saved, save_panels

SMALL = ("--size", "48x32")
SKY = png_of(np.random.default_rng(0).integers(0, 255, (8, 16, 3)))


@pytest.fixture
def panels(tmp_path):
    return save_panels(tmp_path / "panels.glb")


@pytest.fixture
def room(photic):
    """A scene file with relative paths, things without a name or with the same, and an object without a material."""
    folder = photic.folder / "room"
    (folder / "parts").mkdir(parents=True)
    save_panels(folder / "parts/panels.glb", names=("Twin", "Twin", None))
    (folder / "parts/sky.png").write_bytes(SKY)
    scene = {
        "models": [{"file": "parts\\panels.glb", "materials": {"Twin": {"specular_roughness": 0.2}}}],
        "shapes": [
            {"type": "plane", "name": "Floor", "position": [0, -0.5, 0], "scale": 3},
            {"type": "cube", "position": [0, 0, 1], "scale": 0.2, "material": {"base_color_map": "parts/sky.png"}},
        ],
        "lights": [{"position": [0, 3, 2], "intensity": 9}, {"type": "spot", "position": [2, 2, 2], "intensity": 20}],
        "environment": {"file": "parts/sky.png"},
        "camera": {"position": [1, 1, 5], "target": [0, 0, 0]},
    }
    (folder / "room.json").write_text("\ufeff" + json.dumps(scene))
    return Path("room/room.json")


def assert_saves_its_picture(photic, viewer):
    shown, saved = picture_of(viewer), viewer.fetch("scene-file")
    difference = np.abs(render_saved(photic, saved) - shown)
    # A tree that was refitted after a move rounds a few hits differently from a new one.
    assert difference.max() <= (b'"matrix"' in saved) and np.count_nonzero(difference) < 10
    return saved


def random_value(rng, row):
    if row["kind"] in ("map", "path") or (row["preset"] is None and rng.random() < 0.2):
        return None
    low, high = max(row["min"], -2), min(row["max"], max(row["min"], 0) + 2)
    numbers = [rng.uniform(low, high) for _ in range(row["count"])]
    return {
        "flag": lambda: rng.random() < 0.5,
        "choice": lambda: rng.choice(row["choices"]),
        "integer": lambda: round(numbers[0]),
        "number": lambda: numbers[0],
        "size": lambda: [rng.randint(24, 40), rng.randint(24, 40)],
        "text": lambda: "key",
        "set": lambda: [rng.choice(row["choices"])],
    }.get(row["kind"], lambda: numbers)()


@pytest.mark.parametrize(
    "group", ["object", "material", "light", "camera", "environment", "backdrop", "display", "render"]
)
def test_every_control_is_saved(photic, view, room, group):
    viewer, rng = view(room, *SMALL), random.Random(0)
    numbers = range(len(viewer.call("scene").get(group, [0])))
    # These end a render by the clock or never, or make it fail.
    left_alone = {"render.time", "render.timeout", "render.ray_budget", "render.samples", "display.bits"}
    for row in viewer.call("tables")[group] * 2:
        number, value = rng.choice(numbers), random_value(rng, row)
        if f"{group}.{row['name']}" in left_alone or value in ("oidn", "auto"):
            continue
        before = viewer.values(group, number)
        try:
            assert viewer.edit(group, number, **{row["name"]: value})["values"] == before | {row["name"]: value}
        except RefusedError:
            assert viewer.values(group, number) == before
    saved = assert_saves_its_picture(photic, viewer)
    jsonschema.validate(json.loads(saved), json.loads(photic.call("schema").stdout))
    if group != "object":  # whose values are moves from where it was loaded
        again = Viewer(photic.program, photic.folder, "elsewhere/saved.json")
        values = [again.values(group, number) for number in numbers]
        again.stop()
        assert values == [viewer.values(group, number) for number in numbers]


def test_each_kind_of_item_changes_the_picture_and_is_saved(photic, view, room):
    viewer = view(room, *SMALL)
    objects = viewer.call("scene")["object"]
    floor, cube, twin = (objects[i]["materials"][0] for i in range(3))
    edits = [
        ("material", floor, {"base_color": [0.9, 0.5, 0]}),
        ("material", twin, {"base_color": [0, 1, 1]}),
        ("material", cube, {"base_color": [1, 0.2, 1]}),
        ("material", cube, {"base_color_map": None}),
        ("object", 3, {"visible": False}),
        ("object", 4, {"rotation": [10, 20, 30], "scale": [1, 2, 1]}),
        ("object", 0, {"position": [0, -0.2, 0]}),
        ("light", 1, {"temperature": 2000, "outer_angle": 20}),
        ("light", 2, {"type": "sphere", "position": [-1, 1, 2], "intensity": 9}),
        ("environment", 0, {"file": None}),
    ]
    for group, number, values in edits:
        before = picture_of(viewer)
        viewer.edit(group, number, **values)
        assert not np.array_equal(picture_of(viewer), before), values
    saved = assert_saves_its_picture(photic, viewer)
    assert {"object": "Floor"}.items() <= json.loads(saved)["edits"][5].items()

    again = view(photic.folder / "elsewhere/saved.json")
    again.edit("material", floor, base_metalness=1)
    again.edit("object", 3, visible=True)
    again.edit("light", 2, intensity=30)
    assert_saves_its_picture(photic, again)


def test_an_object_turns_about_its_middle(view, panels):
    bounds = view(panels, *SMALL).edit("object", 2, rotation=[0, 90, 0], scale=[2, 1, 1], position=[0, 1, 0])
    assert np.allclose(bounds["outcome"]["bounds"], [[1, 0.55, -0.9], [1, 1.45, 0.9]])


def test_flags_are_saved(photic, view, panels):
    (photic.folder / "sky.png").write_bytes(SKY)
    flags = (*SMALL, "--environment", "sky.png", "--backdrop", "sky.png", "--up", "z", "--orbit", "10,60")
    viewer = view(panels.name, *flags, "--contrast", 1.5)
    saved = json.loads(assert_saves_its_picture(photic, viewer))
    assert (saved["models"][0]["up"], saved["camera"]["orbit"], saved["display"]["contrast"]) == ("z", [10, 60], 1.5)


def test_a_spot_gets_its_profile_back(photic, view):
    profile = str(Path(__file__).parents[2] / "examples/downlight.ies")
    scene = {"shapes": [{"type": "plane"}], "lights": [{"type": "spot", "ies": profile, "intensity": 0.001}]}
    viewer = view(photic.write(scene))
    before = picture_of(viewer)
    viewer.edit("light", type="sphere")
    assert_saves_its_picture(photic, viewer)
    viewer.edit("light", type="spot")
    assert np.array_equal(picture_of(viewer), before)


def test_a_removed_light_leaves_no_trace(photic, view, panels):
    viewer = view(panels, *SMALL)
    before = picture_of(viewer)
    viewer.edit("light", 0, position=[0, 0, 3])
    viewer.call("edit", group="light", number=0, values=None)
    assert np.array_equal(picture_of(viewer), before)
    assert "edits" not in json.loads(assert_saves_its_picture(photic, viewer))


@pytest.mark.parametrize(
    ("group", "number", "values", "word"),
    [
        ("material", 0, {"base_weight": 0.5, "base_metalness": 2}, "base_metalness"),
        ("material", 0, {"base_color": "red"}, "colour"),
        ("material", 9, {}, "no material 9"),
        ("object", 0, {"position": [1e15, 0, 0], "scale": 1e15, "rotation": [0, 0]}, "rotation"),
        ("light", 0, {"position": [0, 0, 0]}, "no direction"),
        ("camera", 0, {"height": 2}, "cannot be combined"),
        ("camera", 0, {"name": "Missing"}, "no camera"),
        ("environment", 0, {"type": "sky", "time": "noon"}, "time"),
        ("render", 0, {"sample": 1}, "no option"),
    ],
)
def test_a_bad_edit_leaves_the_scene(view, panels, group, number, values, word):
    viewer = view(panels, *SMALL)
    picture, saved = picture_of(viewer), viewer.fetch("scene-file")
    with pytest.raises(RefusedError, match=word):
        viewer.edit(group, number, **values)
    assert viewer.fetch("scene-file") == saved
    assert np.array_equal(picture_of(viewer), picture)


def test_picking_and_the_cover_agree(view, panels):
    viewer = view(panels, *SMALL, "--orbit", "0,0")
    viewer.edit("object", 0, visible=False)
    viewer.edit("camera", orbit=None, position=[0, 0, 5], target=[0, 0, 0])
    for number in (1, 2):
        runs = viewer.call("cover", object=number)["runs"]
        x, y, length = runs[len(runs) // 2]
        hit = viewer.call("pick", x=(x + length / 2) / 48, y=(y + 0.5) / 32)
        assert (hit["object"], hit["material"], hit["depth"]) == (number, number, pytest.approx(5))
    assert viewer.call("cover", object=0)["runs"] == []
    assert viewer.call("pick", x=0, y=0) == {"object": None, "depth": 0}
    assert viewer.call("pick", x=0.5, y=0.5 - 0.45 / (10 * np.tan(np.radians(15))) - 0.01)["depth"] == pytest.approx(5)


def test_frames_show_the_picture_and_each_output(view, panels):
    viewer = view(panels, *SMALL)
    picture = picture_of(viewer)
    assert np.abs(pixels_of(viewer.news()[1]) - picture).mean() < 3
    names = next(row for row in viewer.call("tables")["render"] if row["name"] == "aov")["choices"]
    for number in [i for i, name in enumerate(names) if name not in ("light_groups", "cryptomatte")]:
        viewer.call("show", output=number)
        viewer.finish()
        assert np.abs(pixels_of(viewer.news()[1]) - picture).mean() > 10, names[number]


def test_dropped_files_last_only_if_a_saved_scene_names_them(photic, view, panels):
    viewer = view(*SMALL)
    viewer.edit("environment", **viewer.call("offer", drop=viewer.drop({"sky.png": SKY}), name="sky.png"))
    viewer.call("open", drop=viewer.drop({"a b/#1.glb": panels.read_bytes()}), name="a b/#1.glb")
    assert viewer.values("environment")["file"].endswith("sky.png")
    viewer.edit("material", 1, base_metalness=1)
    shown, saved = picture_of(viewer), viewer.fetch("scene-file")
    viewer.call("open", drop=viewer.drop({"later.glb": panels.read_bytes()}), name="later.glb")
    viewer.stop()
    assert np.array_equal(render_saved(photic, saved), shown)
    assert sorted(path.name for path in (photic.folder / "data").rglob("*.*")) == ["#1.glb", "sky.png"]


def test_a_dropped_scene_file_is_saved(photic, view, room):
    folder, viewer = photic.folder / "room", view(*SMALL)
    files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}
    viewer.call("open", drop=viewer.drop(files), name="room.json")
    viewer.edit("light", 0, intensity=2)
    assert_saves_its_picture(photic, viewer)


def test_a_bad_drop_leaves_the_scene(view, panels):
    viewer = view(panels, *SMALL)
    before, drop = picture_of(viewer), viewer.drop({"bad.glb": b"glTF", "bad.hdr": b"#?RADIANCE"})
    with pytest.raises(RefusedError, match=r"bad\.glb"):
        viewer.call("open", drop=drop, name="bad.glb")
    with pytest.raises(RefusedError, match=r"bad\.hdr"):
        viewer.edit("environment", **viewer.call("offer", drop=drop, name="bad.hdr"))
    assert np.array_equal(picture_of(viewer), before)


def test_a_changed_file_is_reloaded_and_keeps_the_edits_that_still_fit(photic, view, panels):
    scene = photic.write({"models": [{"file": panels.name}]})
    viewer = view(scene)
    viewer.edit("camera", orbit=[5, 5])
    viewer.edit("material", 0, base_metalness=1)
    viewer.edit("material", 1, base_metalness=1)

    panels.write_bytes(b"half a file")
    viewer.wait_until(lambda news: any("panels.glb" in message["text"] for message in news["messages"]))
    assert len(viewer.call("scene")["object"]) == 3

    save_panels(panels, names=("Middle", "Left"), colors=((1, 1, 0), (0.8, 0.1, 0.1)))
    viewer.wait_until(lambda news: news["status"]["loads"] == 2)
    assert [item["name"] for item in viewer.call("scene")["material"]] == ["Middle", "Left"]
    assert [viewer.values("material", number)["base_metalness"] for number in (0, 1)] == [0, 1]
    assert viewer.values("camera")["orbit"] == [5, 5]
    assert_saves_its_picture(photic, viewer)

    photic.write({"models": [{"file": panels.name}], "camera": {"orbit": [40, 0]}})
    viewer.wait_until(lambda news: news["status"]["loads"] == 3)
    assert viewer.values("camera")["orbit"] == [40, 0]


def test_several_pages_at_once(photic, view, panels):
    viewer = view(panels, *SMALL)

    def use(page):
        for step in range(10):
            viewer.edit("display", contrast=1 + step / 10)
            viewer.edit("camera", orbit=[page, step])
            viewer.call("cover", object=0)
            viewer.news()
        viewer.call("open", drop=viewer.drop({"m.glb": panels.read_bytes()}), name="m.glb")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(use, range(3)))
    assert viewer.call("scene")["edits"] == 1 + 3 * 21
    assert_saves_its_picture(photic, viewer)


def test_bad_usage_is_refused(photic, view, panels):
    taken = view(panels, *SMALL).port
    for arguments, status, word in [
        (["missing.glb"], 2, "missing.glb"),
        ([panels, "--port", "http"], 2, "--port"),
        ([panels, "--camera", "Missing"], 2, "Missing"),
        ([panels, "--port", taken], 1, "in use"),
    ]:
        result = photic.call("view", *arguments, timeout=20)
        assert (result.returncode, result.stdout) == (status, "")
        assert word in result.stderr
