"""What shapes a surface's look: normals, bevels, opacity, colours, sides, emission and motion."""

from math import pi, sqrt

import numpy as np
import pytest

from cases.parts import UNDER_LAMP, WHITE, backlit, floor, light, looking_down, matte, shape
from glb import Glb, grid, quad
from painted import image, model

SQUARE = quad((0, 0, 0), (0, 0, 1), (1, 0, 0))  # faces +Y


def sun(*position):
    return [light("directional", position, pi)]


def test_a_bevel_rounds_edges_and_leaves_faces_alone(photic):
    def row(radius):
        cube = shape("cube", matte(1) | {"bevel_radius": radius})
        scene = {"shapes": [cube], "lights": sun(1, 1, 0), "camera": looking_down(3, 0.4, x=0.8)}
        return photic.render(scene, "--bounces", 1, "--bevel-samples", 32, samples=8).mean((0, 2))

    sharp, round_ = row(0), row(0.1)
    np.testing.assert_allclose(round_[:23], sharp[:23], 1e-5)
    assert (np.diff(round_[25:]) > 0).all()
    assert round_[-1] == pytest.approx(1, abs=0.06), "at the edge the normal is halfway between the faces'"


def test_blended_opacity_has_the_same_mean_with_less_noise(photic):
    colors = ([1, 0, 0], [0, 1, 0], [0, 0, 1])
    veils = [
        shape(
            "plane",
            matte(0) | {"geometry_opacity": 0.3, "emission_luminance": 2, "emission_color": color},
            position=[0, 1 + i / 10, 0],
        )
        for i, color in enumerate(colors)
    ]
    expected = 0.6 * 0.7 ** np.array([2, 1, 0]) + 0.7**3
    photic.expect(backlit(*veils), expected, samples=64)
    blended = photic.render(backlit(*veils), "--partial-opacity", "blend", samples=1)
    np.testing.assert_allclose(blended, np.broadcast_to(expected, blended.shape), 1e-5)


def test_unlit_shows_its_color_and_lights_nothing(photic):
    unlit = shape("plane", {"unlit": True, "base_color": [0.2, 0.4, 0.9]}, position=[0, 1, 0])
    photic.expect({"shapes": [unlit], "lights": sun(0, 1, 0), "camera": looking_down(2)}, [0.2, 0.4, 0.9], 1e-5, 1)
    assert not photic.render(floor() | {"shapes": [*floor()["shapes"], unlit]}, samples=4).any()


def test_instance_and_vertex_colors_multiply_the_base_color(photic):
    entry = model(photic, SQUARE, matte(0.8), attributes={"COLOR_0": [[1, 0, 0.5], [0, 1, 0.5]] * 2})
    entry["objects"]["Mesh"]["color"] = [1, 0.5, 1]
    scene = {"models": [entry], "lights": sun(0, 1, 0), "camera": looking_down(x=0.5)}
    photic.expect(scene, [0.2, 0.3, 0.4], 0.001, 1)


@pytest.mark.parametrize("mirrors_mesh", [1, -1])
@pytest.mark.parametrize("mirrors_u", [1, -1])
@pytest.mark.parametrize("mirrors_v", [1, -1])
def test_normal_maps_follow_mirrored_coordinates_and_instances(photic, mirrors_mesh, mirrors_u, mirrors_v):
    tilt = np.array([0.48, 0.36, 0.8])
    material = matte(1) | {"geometry_normal_map": image(photic, "normals", [[tilt / 2 + 0.5]])}
    uvs = SQUARE[0][:, [0, 2]] * [mirrors_u, mirrors_v]
    entry = model(photic, SQUARE, material, attributes={"TEXCOORD_0": uvs}, scale=[mirrors_mesh, 1, 1])
    # Red is the way in which u grows, and green the way in which v falls.
    normal = np.array([tilt[0] * mirrors_u * mirrors_mesh, tilt[2], -tilt[1] * mirrors_v])
    towards = np.array([2, 6, 3]) / 7
    scene = {"models": [entry], "lights": sun(*towards), "camera": looking_down(), "render": {"bounces": 1}}
    photic.expect(scene, normal @ towards, 0.001, 1)


def coarse_ball(photic, material):
    down, around = np.meshgrid(np.linspace(0.01, pi - 0.01, 9), np.linspace(0, -2 * pi, 17), indexing="ij")
    points = np.dstack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)])
    positions, _, triangles = grid(points)
    return model(photic, (positions, positions, triangles[:, ::-1]), material)


def test_a_coarse_ball_has_no_stepped_shadow_edge(photic):
    towards = np.array([0.9, 0.3, 0.2]) / sqrt(0.94)
    scene = {"models": [coarse_ball(photic, matte(1))], "lights": sun(*towards), "camera": looking_down(3, 1.2)}
    x, z = np.meshgrid(*[(np.arange(32) - 15.5) / 32 * 1.2] * 2)
    smooth = np.maximum(np.dstack([x, np.sqrt(1 - x * x - z * z), z]) @ towards, 0)
    np.testing.assert_allclose(photic.render(scene, "--bounces", 1, samples=16)[..., 0], smooth, atol=0.035)


@pytest.mark.parametrize(
    "material",
    [
        matte(1),
        {"base_metalness": 1, "specular_roughness": 0},
        {"base_metalness": 1, "specular_roughness": 0.3},
        {"transmission_weight": 1, "specular_roughness": 0, "geometry_thin_walled": False},
    ],
)
def test_a_coarse_ball_has_no_black_fringe(photic, material):
    scene = {"models": [coarse_ball(photic, material)], "environment": WHITE, "camera": looking_down(3, 2.1)}
    picture = photic.render(scene, "--bounces", 256, samples=128)
    # At the rim of glass, smooth normals let a few rays in at angles from which they cannot get out.
    assert picture.min() > (0.8 if "transmission_weight" in material else 0.88)
    assert picture.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    "layer", [{"coat_weight": 1, "coat_color": [0.9, 0.5, 0.2]}, {"fuzz_weight": 1, "fuzz_color": 0}]
)
def test_light_samples_and_camera_rays_see_the_same_covered_emission(photic, layer):
    lamp = shape(
        "plane", matte(0) | layer | {"emission_luminance": 1e4}, position=[1, 1, 0], rotation=[180, 0, 0], scale=0.01
    )
    camera = {"position": [0, 0, 0], "target": [1, 1, 0], "fov_y": 0.1}
    radiance = photic.render({"shapes": [lamp], "camera": camera}, samples=1).mean((0, 1))
    assert (radiance < 0.96e4).all()
    scene = floor(1, render={"bounces": 1})
    photic.expect(scene | {"shapes": [*scene["shapes"], lamp]}, radiance * 0.02**2 / 4 / pi, samples=4)


def test_a_textured_emitter_lights_by_its_texels(photic):
    texels = {"file": image(photic, "glow", [[[2, 0, 0], [0, 0, 0]], [[0, 0, 1], [0, 4, 1]]]), "nearest": True}
    material = matte(0) | {"emission_luminance": 10, "emission_color_map": texels}
    lamp = shape("plane", material, position=[0, 1, 0], rotation=[180, 0, 0], scale=0.5)
    scene = floor(render={"bounces": 1})
    photic.expect(scene | {"shapes": [*scene["shapes"], lamp]}, UNDER_LAMP * np.array([0.5, 1, 0.5]), samples=64)


def test_only_camera_rays_pass_the_back_of_a_single_sided_material(photic):
    facing_down = model(photic, quad((0, 1, 0), (1, 0, 0), (0, 0, 1)), matte(0), single_sided=True)
    photic.expect(backlit(models=[facing_down]), 1, 1e-5, 1)
    assert not photic.render(floor(models=[facing_down], lights=sun(0, 1, 0), render={"bounces": 1}), samples=4).any()
    facing_up = model(photic, quad((0, 1, 0), (0, 0, 1), (1, 0, 0)), matte(0), single_sided=True)
    assert not photic.render(backlit(models=[facing_up]), samples=1).any()


def test_motion_blur_spreads_an_object_over_its_way(photic):
    glb = Glb()
    node = glb.place(
        glb.mesh(quad((0, 0, 0), (0, 0, 2), (0.25, 0, 0)), glb.material((0, 0, 0), emissiveFactor=[1, 1, 1]))
    )
    glb.slide(node, [-0.5, 0, 0], [0.5, 0, 0])
    glb.save(photic.folder / "moving.glb")
    scene = {"models": [{"file": "moving.glb", "shutter": 1}], "camera": looking_down(1, 2)}
    x = (np.arange(32) - 15.5) / 16
    np.testing.assert_allclose(photic.render(scene, samples=64).mean((0, 2)), np.clip(0.75 - abs(x), 0, 0.5), atol=0.01)
