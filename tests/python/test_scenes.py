"""Building and editing scenes from Python."""

import json

import numpy as np
import pytest

import photic
from glb import Glb, quad
from stand_ins import write_model

SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
HALVES = [[0, 1, 2], [0, 2, 3]]
UVS = [[0, 1], [1, 1], [1, 0], [0, 0]]


def shot(scene, **options):
    scene.commit()
    return photic.Render(scene, size=(8, 8), samples=4, filter="box", aov=["mask", "raw_depth"], **options).converge()


def covered(scene):
    """The columns in which row 3 shows an object; each is half a metre wide, from x = -2."""
    return np.flatnonzero(shot(scene).output("mask")[3]).tolist()


def moved(x):
    matrix = np.eye(4)
    matrix[0, 3] = x
    return matrix


def test_a_mesh_from_arrays_has_its_slots_and_colours(scene):
    red, green = (scene.add_material(unlit=True, base_color=color) for color in ((1, 0, 0), "#00ff00"))
    mesh = scene.add_mesh(SQUARE, HALVES, material_slots=[0, 1], colors=np.full((4, 4), (0.5, 0.25, 1, 1)))
    scene.add_object(mesh, [red, green])
    image = shot(scene).radiance()
    assert image[5, 5, :3] == pytest.approx((0.5, 0, 0))
    assert image[2, 2, :3] == pytest.approx((0, 0.25, 0))


@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.float64, 1), (">u2", 65535)])
def test_a_texture_from_any_array_keeps_its_top_left(scene, dtype, white):
    pixels = np.zeros((3, 2, 2), dtype).transpose(1, 2, 0)
    pixels[0, 0, 0] = pixels[0, 1, 2] = white
    paint = scene.add_material(unlit=True, base_color=1, base_color_map=scene.add_texture(pixels, nearest=True))
    scene.add_object(scene.add_mesh(SQUARE, HALVES, uvs=UVS), paint)
    assert shot(scene).radiance()[[2, 2, 5], [2, 5, 2], :3] == pytest.approx(np.diag([1, 1, 0])[:, [0, 2, 1]])


def test_objects_move_hide_multiply_and_go(scene):
    mesh = scene.add_mesh(SQUARE / 2, HALVES)
    item = scene.add_object(mesh, name="Tile", matrix=moved(-1)[:3])
    assert covered(scene) == [1, 2]
    item.set_transform(np.asfortranarray(moved(1)))
    assert scene.commit() == {"transforms"}
    assert scene.commit() == set()
    assert covered(scene) == [5, 6]
    assert scene.bounds.tolist() == [[0.5, -0.5, 0], [1.5, 0.5, 0]]
    assert scene.objects == [item] == [scene.find_object("Tile")]
    assert (item.info.name, item.info.mesh, item.info.triangle_count) == ("Tile", mesh, 2)
    item.set_instances([[-2.5, 0, 0], [0, 0, 0]])
    assert covered(scene) == [0, 1, 5, 6]
    item.keep_instances(0)
    mesh.move_vertices(SQUARE / 2 - (1, 0, 0))
    assert covered(scene) == [3, 4]
    item.set_visible(False)
    assert (covered(scene), scene.bounds) == ([], None)
    item.remove()
    scene.drop_unused()
    assert scene.objects == []
    with pytest.raises(photic.InvalidError):
        scene.add_object(mesh)


def test_vertices_blur(scene):
    mesh = scene.add_mesh(SQUARE, HALVES)
    scene.add_object(mesh)
    mesh.blur_vertices(SQUARE + np.array([1, 0, 0]))
    scene.set_environment(color=1)
    scene.set_backdrop(type="transparent")
    scene.commit()
    alpha = photic.Render(scene, size=(8, 8), samples=256, filter="box").converge().radiance()[3, :, 3]
    assert alpha == pytest.approx([0, 0, 0.25, 0.75, 1, 1, 0.75, 0.25], abs=0.05)


def test_a_setter_keeps_what_it_is_not_given(scene, ball):
    paint = scene.find_material("Grey")
    assert scene.materials == [paint] == [ball.material()]
    paint.set(coat_weight=np.float32(0.25), geometry_thin_walled=np.True_)
    expected = {"name": "Grey", "base_color": (0.5, 0.5, 0.5), "coat_weight": 0.25, "geometry_thin_walled": True}
    assert expected.items() <= paint.options.items()
    paint.set(base_color=None, specular_ior=1 + 1 / 3)
    assert (paint.options["base_color"], paint.options["specular_ior"]) == ((0.8, 0.8, 0.8), 1 + 1 / 3)
    ball.set_material(None)
    assert ball.material() is None

    lamp = scene.add_light(type="spot", group="key")
    lamp.set(intensity=3)
    assert {"type": "spot", "group": "key", "intensity": 3}.items() <= scene.lights[0].options.items()
    lamp.remove()
    assert scene.lights == []


def test_keywords_win_over_a_scene_file_as_flags_do(engine, tmp_path):
    content = {"shapes": [{"type": "cube"}], "camera": {"position": [0, 0, 9], "fov_y": 20}}
    (tmp_path / "é.json").write_text(json.dumps(content | {"render": {"size": [6, 4], "time": 1e6, "seed": 3}}))
    scene = photic.Scene(engine)
    stages = []
    scene.watch(lambda stage, done: stages.append(stage))
    scene.load(tmp_path / "é.json")
    scene.set_camera(orbit=(90, 0))
    assert "position" not in scene.camera
    scene.commit()
    camera = scene.resolve_camera(6, 4)
    assert (camera["fov_y"], camera["position"][0] > 1) == (20, True)
    options = photic.Render(scene, samples=2).options
    assert {"size": (6, 4), "time": 0, "samples": 2, "seed": 3}.items() <= options.items()
    assert stages[0] == "reading"
    assert len(scene.describe()["objects"]) == scene.stats.objects == 1


def test_an_array_lights_the_scene_until_a_colour_replaces_it(scene):
    scene.set_environment(np.full((2, 4, 3), (1.0, 2.0, 3.0)), color=None)
    assert shot(scene).radiance()[0, 0, :3] == pytest.approx((1, 2, 3), 1e-3)
    scene.set_backdrop(color=(0, 1, 0))
    assert shot(scene).radiance()[0, 0, :3] == pytest.approx((0, 1, 0))
    assert scene.backdrop["color"] == (0, 1, 0)
    assert "color" not in scene.environment


def test_densities_are_indexed_z_y_x(scene):
    scene.set_environment(color=1)
    densities = np.zeros((2, 3, 8))
    densities[:, :, :4] = 1
    scene.add_volume(densities, min=(-2, -2, -1), max=(2, 2, 1), extinction=20, albedo=0)
    assert shot(scene).radiance()[4, [1, 6], 0] == pytest.approx((0, 1), abs=1e-3)


def test_a_section_cuts(scene, ball):
    scene.add_section(position=(0, 0, 0.25))
    assert shot(scene).output("raw_depth")[4, 4] == pytest.approx(4.75, 1e-4)


def test_a_model_is_animated_varied_fitted_and_metered(engine, tmp_path):
    write_model(tmp_path / "a.glb", "")
    scene = photic.Scene(engine)
    scene.load(tmp_path / "a.glb", animation_time=0, variants="all")
    start = scene.bounds
    scene.hold_framing(0, scene.animation_length)
    scene.set_animation_time(scene.animation_length)
    assert scene.bounds - start == pytest.approx(np.array([[1, 0, 0]] * 2), abs=1e-6)
    scene.set_variant("Red")
    with pytest.raises(photic.InvalidError, match="Green"):
        scene.set_variant("Green")
    before, fit = scene.bounds, scene.fit()
    assert scene.bounds == pytest.approx(before * fit.scale + fit.offset, abs=1e-6)
    scene.set_environment(type="sky")
    scene.commit()
    render = photic.Render(scene, size=(8, 8))
    render.display.meter(render)
    assert render.display.exposure < -5


def test_threads_share_the_normals_of_a_large_mesh():
    x, y = np.mgrid[:300, :300].reshape(2, -1) / 300
    corners = np.arange(300 * 300).reshape(300, 300)[:-1, :-1].reshape(-1, 1)
    mesh = np.stack([x, y, x * y], 1), (corners + np.array([0, 300, 1, 1, 300, 301])).reshape(-1, 3)
    alone, shared = (photic.Engine(device="cpu", threads=count).make_normals(*mesh) for count in (1, 3))
    assert np.array_equal(alone, shared)
    assert np.allclose(shared / shared[:, 2:], np.stack([-y, -x, np.ones_like(x)], 1), atol=0.004)


def test_normals_and_tangents_are_made(engine):
    normals = engine.make_normals(SQUARE, HALVES)
    assert normals.tolist() == [[0, 0, 1]] * 4
    assert engine.make_tangents(SQUARE, HALVES, normals=normals, uvs=UVS)[:, :3].tolist() == [[1, 0, 0]] * 4


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda scene: scene.add_material(base_colour=1), 'the nearest is "base_color"'),
        (lambda scene: scene.add_material(base_colour=None), 'the nearest is "base_color"'),
        (lambda scene: scene.add_material(base_color=(1, 0)), "base_color must be a colour"),
        (lambda scene: scene.add_material(coat_weight=2), "coat_weight must be from 0 to 1"),
        (lambda scene: scene.add_material(coat_weight=float("nan")), "coat_weight"),
        (lambda scene: scene.add_light(type="neon"), "rect"),
        (lambda scene: scene.load("missing.glb"), "missing.glb"),
        (lambda scene: scene.load("a.glb\0.txt"), "null"),
        (lambda scene: scene.add_mesh(SQUARE), "threes"),
        (lambda scene: scene.add_mesh(SQUARE[:, :2], HALVES), "N × 3"),
        (lambda scene: scene.add_mesh(SQUARE, HALVES, normals=SQUARE[:3]), "4 × 3"),
        (lambda scene: scene.add_mesh(SQUARE, [[0, 1, 4]]), "4"),
        (lambda scene: scene.add_mesh(SQUARE, [[0, 1, 2**32]]), "whole numbers"),
        (lambda scene: scene.add_mesh(SQUARE, [[0, 1, 1.5]]), "whole numbers"),
        (lambda scene: scene.add_image(np.zeros((2, 2), int)), "int64"),
        (lambda scene: scene.objects[0].info.mesh.move_vertices(SQUARE), "shape"),
        (lambda scene: scene.objects[0].set_transform(moved(1).T), "last row"),
        (lambda scene: scene.add_object(photic.Scene(scene.engine).add_shape("cube")), "mesh"),
        (lambda scene: scene.find_object("Bal"), "Bal"),
    ],
)
def test_a_mistake_is_an_exception_that_names_it(scene, ball, mistake, message):
    with pytest.raises(photic.InvalidError, match=message):
        mistake(scene)
    assert scene.commit() <= {"content"}


def test_one_kind_of_item_is_not_taken_for_another(scene):
    with pytest.raises(TypeError, match=r"photic\.Texture, not str"):
        scene.add_material(base_color_map="oak.jpg")
    with pytest.raises(TypeError, match=r"photic\.Mesh, not Material"):
        scene.add_object(scene.add_material())


def test_what_is_skipped_is_a_warning_or_goes_to_a_function(scene, tmp_path):
    model = Glb()
    model.mesh(quad((0, 0, 0), (1, 0, 0), (0, 1, 0)), model.material((1, 1, 1)))
    model.tables["meshes"][0]["primitives"].append({"attributes": {"POSITION": 0}, "mode": 0})
    model.place(0)
    model.save(tmp_path / "points.glb")
    with pytest.warns(photic.Notice, match="points or lines"):
        scene.load(tmp_path / "points.glb")
    notices = []
    photic.Scene(photic.Engine(device="cpu", notice=notices.append)).load(tmp_path / "points.glb")
    assert "points or lines" in notices[0]
