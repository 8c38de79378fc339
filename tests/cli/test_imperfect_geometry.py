"""Geometry as exporters leave it, and great numbers of instances, on each of the CPU's tracers."""

import json

import numpy as np
import pytest

import pfm
from cases.parts import (
    WHITE,
    backlit,
    ball,
    floor,
    fresnel,
    glass,
    light,
    looking_down,
    matte,
    shape,
    slab_transmittance,
)
from glb import Glb, grid, joined, knot, quad
from painted import faceted, model


@pytest.fixture(params=["embree", "stream"])
def traced(request, photic):
    """The program, with that tracer for every render."""
    plain = photic.run
    photic.run = lambda scene, output, *flags, **rest: plain(scene, output, "--tracer", request.param, *flags, **rest)
    if request.param == "stream" and "lanes" in photic.run({}, "a.pfm", "--samples", 1).stderr:
        pytest.skip("this CPU or build has too few lanes for the stream tracer")
    return photic


def box(centre=(0, 1, 0), half=0.5, steps=1, without=()):
    """A cube's faces in the order +X, -X, +Y, -Y, +Z, -Z, each with vertices of its own."""
    line, faces = np.linspace(-1, 1, steps + 1), []
    for axis in range(3):
        out, u, v = np.roll(np.eye(3), -axis, 0)
        faces += [grid(centre + half * (s * (out + line[:, None, None] * u) + line[:, None] * v)) for s in (1, -1)]
    return joined([face for number, face in enumerate(faces) if number not in without])


def flipped(mesh, which):
    """Faceted, with some triangles and their normals turned over."""
    positions, _, triangles = mesh
    return faceted(positions, np.where(np.asarray(which)[..., None], triangles[:, ::-1], triangles))


def notices(photic, scene):
    return " ".join(json.loads(photic.call("info", photic.write(scene), "--json").stdout)["notices"])


TINT = np.array([0.8, 0.5, 0.2])
SOLID = {"conventions": "openpbr", "geometry_thin_walled": False, "base_metalness": 0}
TINTED = glass(1, transmission_color=TINT, transmission_depth=1) | SOLID
GLOW = matte(0) | {"emission_luminance": 1, "emission_color": 1, "emission_sides": "front"}


@pytest.mark.parametrize(("steps", "share"), [(1, 0.4), (8, 0.1), (8, 0.7), (8, 1)])
def test_a_solid_with_mixed_winding_keeps_its_inside(traced, steps, share):
    mesh = box(steps=steps)
    wrong = traced.rng.random(len(mesh[2])) < share
    scene = backlit(models=[model(traced, flipped(mesh, wrong), TINTED)], camera=looking_down(3, 0.9))
    traced.expect(scene, TINT, 0.002, samples=4)
    assert f"are turned: {wrong.sum()}" in notices(traced, scene)


def test_a_cavity_stays_one(traced):
    mesh = joined([box(), flipped(box(half=0.2), True)])
    scene = backlit(models=[model(traced, mesh, TINTED)])
    traced.expect(scene, TINT**0.6, 0.002, samples=4)
    assert not notices(traced, scene)


def test_a_closed_emitter_with_mixed_winding_shines_outwards(traced):
    mesh = flipped(box(steps=4), traced.rng.random(192) < 0.7)
    traced.expect({"models": [model(traced, mesh, GLOW)], "camera": looking_down(3, 0.9)}, 1, 1e-4, samples=4)


@pytest.mark.parametrize(("share", "seen"), [(0.2, 0), (0.8, 1)])
def test_a_single_sided_surface_follows_most_of_its_area(traced, share, seen):
    sheet = flipped(box(steps=8, without=(0, 1, 3, 4, 5)), traced.rng.random(128) < share)
    scene = backlit(models=[model(traced, sheet, matte(0), single_sided=True)], camera=looking_down(3, 0.9))
    traced.expect(scene, seen, 1e-4, samples=4)


def test_sound_doubled_and_two_sided_meshes_are_left_alone(photic):
    card = quad((0, 0, 0), (1, 0, 0), (0, 0, 1))
    meshes = [knot(2, 3, 0.1, 32, 6), flipped(box(), True), joined([card, card]), joined([card, flipped(card, True)])]
    models = [model(photic, mesh, {}, single_sided=True) for mesh in meshes]
    assert not notices(photic, {"models": [*models, model(photic, flipped(box(), np.arange(12) < 5), {})]})


@pytest.mark.parametrize("facing", [1, -1])
@pytest.mark.parametrize("tint", [1, TINT])
def test_an_upright_sheet_of_solid_glass_is_a_pane(traced, tint, facing):
    material = glass(1.5, transmission_color=tint, transmission_depth=0.01) | SOLID
    scene = {
        "models": [model(traced, quad((0, 0, 0), (facing, 0, 0), (0, 1, 0)), material)],
        "shapes": [shape("plane", GLOW, position=[0, 0, -5], rotation=[90, 0, 0])],
        "camera": {"projection": "orthographic", "height": 0.1, "position": [0, 0, 1], "target": [0, 0, 0]},
    }
    traced.expect(scene, np.multiply(tint, slab_transmittance(1.5)), 0.01)
    assert "thin sheet" in notices(traced, scene)


@pytest.mark.parametrize("tint", [1, TINT])
def test_light_comes_in_by_a_hole_undimmed(traced, tint):
    material = glass(1.5, transmission_color=tint, transmission_depth=1) | SOLID
    scene = {"models": [model(traced, box(without=[3]), material)], "environment": WHITE, "camera": looking_down(3)}
    traced.expect(scene, 1, 0.005)
    assert not notices(traced, scene)


@pytest.mark.parametrize("mode", ["sample", "blend"])
def test_partly_transparent_glass_neither_makes_nor_loses_light(traced, mode):
    room = shape("cube", GLOW | {"emission_sides": "both"}, scale=5)
    scene = ball(glass(1.5, geometry_opacity=0.5)) | {"render": {"partial_opacity": mode}}
    traced.expect(scene, 1, 0.005, 64)
    traced.expect(scene | {"shapes": [*scene["shapes"], room]}, 1, 0.005, 64)


def test_the_tint_of_a_solid_ends_at_a_hole(traced):
    tinted = glass(1, transmission_color=TINT, transmission_depth=1, geometry_opacity=0.5)
    # Half of the rays enter by the top's surface, and are tinted only as far as the bottom.
    traced.expect(backlit(shape("cube", tinted, position=[0, 2, 0], scale=0.5)), (1 + TINT) / 2, 0.005)


def test_an_open_surface_of_water_keeps_its_depth(traced):
    water = glass(1.33, transmission_color=TINT, transmission_depth=1) | SOLID
    scene = backlit(models=[model(traced, quad((0, 2, 0), (0, 0, 1), (1, 0, 0)), water)])
    traced.expect(scene, TINT**2 * (1 - fresnel(1.33)) / 1.33**2, 0.005)


@pytest.mark.parametrize("scale", [[-1, 1, 1], [-1, 1, -1], [1, 1, -2]])
def test_a_mirrored_solid_keeps_its_inside(traced, scale):
    traced.expect(backlit(models=[model(traced, box(), TINTED, scale=scale)]), TINT, 0.002, samples=4)


@pytest.mark.parametrize(("scale", "seen"), [([0, 0, 0], 1), ([0, 1, 0], 1), ([0, 1, 1], 1), ([1, 0, 1], 0)])
def test_a_flattened_object_covers_what_is_left_of_it(traced, scale, seen):
    flat = model(traced, box(), matte(0), scale=scale, translation=[0, 1, 0])
    traced.expect(backlit(models=[flat], camera=looking_down(3, 0.5)), seen, 0.001, samples=4)


@pytest.mark.parametrize("turn", [[0, 0, 0, 1], [0.1, 0.5, 0.3, 0.8]])
def test_a_flattened_object_is_blurred_as_a_thin_one_is(traced, turn):
    glb = Glb()
    node = glb.place(glb.mesh(box((0, 0, 0)), glb.material((0.2, 0.2, 0.2))), rotation=turn)
    glb.slide(node, [-0.5, 0, 0], [0.5, 0, 0])
    glb.save(traced.folder / "moving.glb")

    def picture(depth):
        moving = {"file": "moving.glb", "shutter": 1, "scale": [1, depth, 1], "rotation": [20, 10, 30]}
        return traced.render(backlit(models=[moving], camera=looking_down(3, 2.5)), samples=16)

    thin = picture(1e-3)
    assert thin.mean() < 0.92
    assert np.abs(picture(0) - thin).mean() < 0.003


@pytest.mark.parametrize(("unit", "x"), [(1e-3, 0), (1e3, 0), (1, 6.4e6), (1e-3, 5000)])
def test_size_and_place_leave_glass_alone(traced, unit, x):
    material = TINTED | {"transmission_depth": unit}
    scene = {
        "models": [model(traced, box(), material, scale=[unit] * 3, translation=[x, 0, 0])],
        "shapes": [shape("plane", GLOW, scale=unit, position=[x, 0, 0])],
        "camera": looking_down(3 * unit, 0.9 * unit, x),
    }
    traced.expect(scene, TINT, 0.002, samples=4)


def test_a_thin_gap_stays_open_and_a_thin_wall_tight(traced):
    slabs = [shape("cube", glass(1.5), position=[0, y, 0], scale=0.25) for y in (0.5, 1.0001)]
    traced.expect(backlit(*slabs), 1 / (1 + 4 * fresnel(1.5) / (1 - fresnel(1.5))), 0.004)
    lamp = shape("plane", GLOW | {"emission_luminance": 1e4}, position=[0, -1e-4, 0], scale=0.5)
    traced.expect({"shapes": [lamp, shape("cube", matte(0.9), position=[0, 1, 0])], "camera": looking_down()}, 0)


@pytest.mark.parametrize("degrees", [5, 30])
def test_no_light_leaks_in_at_a_sharp_crease(traced, degrees):
    rise = np.tan(np.radians(degrees))
    corners = [(x, y, z) for z in (-1, 1) for x, y in ((0, 0), (1, 0), (1, rise))]
    faces = [(0, 2, 1), (3, 4, 5), (0, 1, 4), (0, 4, 3), (1, 2, 5), (1, 5, 4), (2, 0, 3), (2, 3, 5)]
    camera = {"position": [0.001, 0.0005 * rise, 0], "target": [0, 0, 0], "fov_y": degrees / 4}
    wedge = model(traced, faceted(corners, faces), matte(0.9) | SOLID)
    assert traced.render({"models": [wedge], "environment": WHITE, "camera": camera}, samples=32).max() == 0


@pytest.mark.parametrize("texel", [np.inf, -np.inf])
def test_an_infinite_texel_does_not_spread(traced, texel):
    sky = np.ones((64, 128, 3))
    sky[10, 20] = texel
    pfm.write(traced.folder / "sky.pfm", sky)
    traced.expect(floor(environment={"file": "sky.pfm"}), 0.5, samples=64)


@pytest.mark.parametrize("sun", [0, np.pi])
def test_an_all_black_environment_adds_nothing(traced, sun):
    pfm.write(traced.folder / "sky.pfm", np.zeros((8, 16, 3)))
    scene = floor(environment={"file": "sky.pfm"}, lights=[light("directional", [0, 1, 0], sun)])
    traced.expect(scene, 0.5 * sun / np.pi, 0.001, samples=4)


def tiles(photic, side, **material):
    """A square of side² instances, each with its own shade, then a single object in the corner above them."""
    glb = Glb()
    x, z = np.meshgrid(*[(np.arange(side) + 0.5) / side - 0.5] * 2)
    shades = np.dstack([x + 0.5, z + 0.5, 0 * x])
    columns = {"TRANSLATION": np.dstack([x, 0 * x, z]), "_COLOR_0": shades}
    attributes = {name: glb.accessor(values.reshape(-1, 3).astype("<f4")) for name, values in columns.items()}
    unlit = glb.material((1, 1, 1), extensions={"KHR_materials_unlit": {}})
    tile = glb.mesh(box((0, 0, 0), 0.5 / side), unlit)
    glb.place(tile, name="Tiles", extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    glb.place(glb.mesh(box((-0.5, 1, -0.5), 1 / 32), unlit))
    glb.save(photic.folder / "tiles.glb")
    entry = {"file": "tiles.glb", "objects": {"Tiles": {"material": material}}}
    return {"models": [entry], "camera": looking_down(3, 1)}, shades


@pytest.mark.parametrize(("side", "opacity"), [(32, 1), (288, 1), (288, 0.5)])
def test_each_instance_keeps_its_place_and_color(traced, side, opacity):
    scene, shades = tiles(traced, side, geometry_opacity=opacity)
    expected = shades.reshape(32, side // 32, 32, side // 32, 3).mean((1, 3)) * (1 - (1 - opacity) ** 2)
    expected[0, 0] = 1
    assert np.abs(traced.render(scene, samples=64) - expected).mean() < (0.002 if opacity == 1 else 0.02)


def test_a_section_cuts_each_instance_where_it_stands(traced):
    scene, shades = tiles(traced, 4)
    scene["sections"] = [{"position": [0.125, 0, 0], "normal": [1, 0, 0]}]
    expected = shades.repeat(8, 0).repeat(8, 1) * (np.arange(32) < 20)[:, None]
    expected[0, 0] = 1
    assert np.abs(traced.render(scene, samples=16) - expected).max() < 0.07


def test_masks_tell_instances_apart(photic):
    photic.render(tiles(photic, 4)[0], "--aov", "mask", samples=1)
    masks = pfm.read(photic.folder / "image.mask.pfm")[..., 0]
    assert masks[4::8, 4::8].ravel().tolist() == list(range(1, 17))
    assert masks[0, 0] == 17


def test_an_instance_takes_less_than_250_bytes(photic):
    peaks = []
    for side in (1, 1000):
        photic.render(tiles(photic, side)[0], "--device", "cpu", samples=1)
        peaks.append(json.loads((photic.folder / "stats.json").read_text())["peak_bytes"])
    assert peaks[1] - peaks[0] < 250e6


@pytest.mark.parametrize(("width", "is_told"), [(0.01, True), (10, False)])
def test_a_model_that_its_lamps_leave_black_names_the_studio(photic, width, is_told):
    glb = Glb()
    glb.place(glb.mesh(quad((0, 0, 0), (0, 0, 10), (width, 0, 0)), glb.material((0.5, 0.5, 0.5))))
    glb.extensions["KHR_lights_punctual"] = {"lights": [{"type": "point"}]}
    glb.add("nodes", {"translation": [0, 20, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}})
    glb.save(photic.folder / "lit.glb")
    result = photic.run(photic.folder / "lit.glb", "a.png", "--size", "32x32", "--samples", 4, "--denoise", "none")
    assert result.returncode == 0
    assert ("--environment studio" in result.stderr) == is_told
