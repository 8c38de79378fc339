"""Surface outputs, against values known in closed form."""

import json
import math

import numpy as np
import pytest
from PIL import Image

import pfm
from cases.parts import WHITE, ball, form_factor, fresnel, glass, light, looking_down, matte, shape
from test_models import sliding_card

AVERAGED = "depth,position,normal,coverage,albedo,roughness,diffuse_albedo,specular_albedo,diffuse_color,specular_color"
ALL = AVERAGED + ",shadow,id,motion,raw_depth,raw_normal,raw_camera_normal,mask,cryptomatte"


def outputs(photic, scene, names, *flags, samples=1):
    """Every file that a render writes beside its picture, by the output's name."""
    for stale in photic.folder.glob("image.*.pfm"):
        stale.unlink()
    photic.render(scene, "--aov", names, *flags, samples=samples)
    return {path.name.split(".")[1]: pfm.read(path) for path in photic.folder.glob("image.*.pfm")}


def card(material, **rest):
    return {"shapes": [shape("plane", material)], "camera": looking_down(2, 1), "environment": WHITE, **rest}


def still_life():
    shapes = [
        shape("plane", matte(0.5), scale=2),
        shape("sphere", {"name": "paint", "base_color": [0.8, 0.1, 0.1]}, name="Ball", position=[0, 1, 0], scale=0.6),
    ]
    return {"shapes": shapes, "camera": {"position": [0, 2, 6], "target": [0, 0.5, 0]}, "environment": WHITE}


def test_an_output_does_not_depend_on_the_others_or_the_threads(photic):
    together = outputs(photic, still_life(), ALL)
    for name in ("depth", "specular_albedo", "shadow", "raw_normal", "mask"):
        assert np.array_equal(outputs(photic, still_life(), name, "--threads", 1)[name], together[name]), name


def test_edges_average_only_what_is_hit_and_far_scenes_keep_their_place(photic):
    scene = {"shapes": [shape("plane", matte(0.5), position=[1000, 0, 0], scale=0.26)]}
    found = outputs(photic, scene | {"camera": looking_down(2, 1, x=1000)}, AVERAGED, "--aov-samples", 64)
    covered = found["coverage"][..., 0] > 0
    assert found["coverage"].mean() == pytest.approx(0.52**2, rel=0.002)
    assert np.allclose(found["depth"][covered], 2, 1e-5)
    assert (found["depth"][~covered] == 0).all()
    assert np.allclose(found["position"][16, 20], [1000 + 4.5 / 32, 0, 0.5 / 32], 0, 1e-3)


def test_colours_are_the_material_inputs(photic):
    color, coat = np.array([0.8, 0.4, 0.2]), np.array([1, 0.5, 0.25])
    material = {"base_color": color, "base_metalness": 0.25, "specular_roughness": 0.6}
    found = outputs(photic, card(material | {"coat_weight": 1, "coat_color": coat}), AVERAGED)
    assert np.allclose(found["roughness"], [0.6, 0.25, 0])
    assert np.allclose(found["diffuse_color"], 0.75 * color * coat)
    assert np.allclose(found["specular_color"], (0.25 * color + 0.75 * 0.04) * coat)


@pytest.mark.parametrize(
    "layers",
    [
        {"base_diffuse_roughness": 1},
        {"base_metalness": 0.5, "specular_roughness": 0.7, "specular_roughness_anisotropy": 0.7},
        {"coat_weight": 1, "coat_color": [1, 0.5, 0.5], "fuzz_weight": 0.7, "thin_film_weight": 1},
    ],
)
def test_the_albedos_add_up_to_the_picture_in_a_white_furnace(photic, layers):
    scene = ball({"base_color": [0.7, 0.3, 0.1]} | layers)
    found = outputs(photic, scene, "diffuse_albedo,specular_albedo", samples=64)
    seen = pfm.read(photic.folder / "image.pfm").mean((0, 1))
    assert np.allclose((found["diffuse_albedo"] + found["specular_albedo"]).mean((0, 1)), seen, 0.01)
    assert found["specular_albedo"].mean() > 0.02


def test_glass_stops_rays_and_reflects_by_fresnel(photic):
    found = outputs(photic, card(glass(1.5)), "raw_depth,diffuse_albedo,specular_albedo")
    assert np.allclose(found["raw_depth"], 2)
    assert np.allclose(found["specular_albedo"], fresnel(1.5), 1e-3)
    assert (found["diffuse_albedo"] == 0).all()


def test_the_centre_ray_follows_the_alpha_threshold_and_ignores_the_lens(photic):
    scene = card(matte(0.5))
    scene["shapes"].append(shape("plane", {"geometry_opacity": 0.4}, position=[0, 1, 0]))
    assert np.allclose(outputs(photic, scene, "raw_depth")["raw_depth"], 2)
    assert np.allclose(outputs(photic, scene, "raw_depth", "--aov-alpha-threshold", 0.3)["raw_depth"], 1)
    assert outputs(photic, scene, "depth", "--aov-samples", 64)["depth"].mean() == pytest.approx(1.6, abs=0.01)
    sharp, blurred = still_life(), still_life()
    blurred["camera"] |= {"f_stop": 0.5, "focus_distance": 1}
    assert np.array_equal(*(outputs(photic, scene, "raw_depth")["raw_depth"] for scene in (sharp, blurred)))


def test_raw_normals_are_in_world_or_camera_space(photic):
    found = outputs(photic, card(matte(0.5)), "raw_normal,raw_camera_normal")
    assert np.allclose(found["raw_normal"], [0, 1, 0], 0, 1e-4)
    assert np.allclose(found["raw_camera_normal"], [0, 0, 1], 0, 1e-4)


def test_ids_and_masks_agree_with_the_table_of_names(photic):
    found = outputs(photic, still_life(), "id,mask,raw_depth", "--floor")
    table = json.loads((photic.folder / "image.names.json").read_text())
    assert table["objects"][1] == {"id": 1, "name": "Ball", "mask": 2, "instances": 1}
    assert set(np.unique(found["mask"])) == {0, 1, 2}
    assert np.array_equal(found["mask"], found["object_id"] + 1)
    assert np.array_equal(found["mask"] == 0, found["raw_depth"] == 0)
    (material,) = np.unique(found["material_id"][found["mask"] == 2])
    assert table["materials"][int(material)]["name"] == "paint"
    assert set(np.unique(found["triangle_id"][found["mask"] == 1])) == {0, 1}


def test_the_caps_of_a_section_have_a_material(photic):
    scene = ball(matte(0.5)) | {"sections": [{"normal": [0, 1, 0], "cap_color": [1, 0, 0]}]}
    (cap,) = np.unique(outputs(photic, scene, "id,cryptomatte")["material_id"])
    assert json.loads((photic.folder / "image.names.json").read_text())["materials"][int(cap)]["name"] == "cap"
    assert b'"cap":' in (photic.folder / "image.cryptomatte.exr").read_bytes()


def test_shadow_is_the_share_of_direct_light_that_is_blocked(photic):
    shapes = [shape("plane", matte(0.5), scale=5), shape("plane", matte(0.5), position=[0, 1, 0])]
    scene = {"shapes": shapes, "camera": looking_down()}
    under_sky = outputs(photic, scene | {"environment": WHITE}, "shadow", "--aov-samples", 64)["shadow"]
    assert under_sky.mean() == pytest.approx(form_factor(1, 1, 1), rel=0.02)
    for height, expected in ((3, 1), (0.5, 0)):
        lamp = {"lights": [light("sphere", [0, height, 0], 1)]}
        assert np.allclose(outputs(photic, scene | lamp, "shadow")["shadow"], expected, 0, 1e-5)


def test_motion_matches_a_known_move(photic):
    sliding_card(photic.folder / "card.glb")  # at 4 m/s along X
    scene = {"models": [{"file": "card.glb"}], "camera": {"position": [1, 0, 10], "target": [1, 0, 0], "fov_y": 40}}
    pixels_per_metre = 16 / (10 * math.tan(math.radians(20)))
    assert photic.run(scene, "f.pfm", "--samples", 1, "--frames", 2, "--fps", 8, "--aov", "motion,mask").returncode == 0
    motion, on_card = pfm.read(photic.folder / "f.0002.motion.pfm"), pfm.read(photic.folder / "f.0002.mask.pfm") > 0
    assert on_card.any()
    assert np.allclose(motion, on_card * [-0.5 * pixels_per_metre, 0, 0], 0, 1e-3)
    scene["models"][0]["shutter"] = 0.25
    assert outputs(photic, scene, "motion")["motion"].min() == pytest.approx(-pixels_per_metre, abs=1e-3)


def test_outputs_come_at_display_resolution(photic):
    small = outputs(photic, still_life(), "raw_depth", "--aov-scale", 2)["raw_depth"]
    assert np.allclose(small, outputs(photic, still_life(), "raw_depth", "--size", "64x64")["raw_depth"], 1e-4)
    assert photic.run(still_life(), "a.exr", "--samples", 1, "--aov", "depth", "--aov-scale", 2).returncode == 0
    assert b"depth.Z" in (photic.folder / "a.outputs.exr").read_bytes()


def test_every_output_has_a_picture_and_a_layer(photic):
    scene = still_life() | {"render": {"aov": ALL.split(",")}}
    for name in ("a.png", "a.exr"):
        assert photic.run(scene, name, "--samples", 2, "--denoise", "none").returncode == 0
    header = (photic.folder / "a.exr").read_bytes()
    for name in ALL.replace("cryptomatte", "CryptoObject,CryptoMaterial").split(","):
        picture = np.asarray(Image.open(photic.folder / f"a.{name}.png"))
        assert picture.std() > 0 or name == "motion", name
        assert name.encode() in header


@pytest.mark.parametrize(
    ("aov", "name"),
    [
        ("normal", "normal"),
        ("cryptomatte", "CryptoMaterial"),
        ("light_groups", "light_key.left"),
        ("light_groups", "other_light"),
    ],
)
def test_an_output_does_not_replace_a_texture(photic, aov, name):
    Image.new("RGB", (2, 2)).save(photic.folder / f"kept.{name}.png")
    scene = card({"base_color_map": f"kept.{name}.png"})
    photic.refused(scene, "is an input", "--aov", aov)
    photic.refused(scene | {"render": {"aov": aov}}, "is an input")


def test_an_unknown_output_is_refused(photic):
    photic.refused(still_life(), '"dept"', "--aov", "normal,dept")
    photic.refused(still_life() | {"render": {"aov": ["depth", 3]}}, "aov")


def grouped_scene(*extra_shapes, **rest):
    """Each group shines in one channel."""
    glow = {"emission_luminance": 5, "emission_color": [0, 1, 0], "group": "glow"}
    lights = [
        light("rect", [1, 3, 0], 600, size=[0.1, 0.1], color=[1, 0, 0], group="key"),
        light("directional", [-1, 3, 1], 1, color=[1, 0, 0], angular_diameter=20, group="key"),
        {"type": "ambient", "intensity": 0.1, "color": [1, 0, 0], "group": "key"},
    ]
    scene = still_life() | {"lights": lights, "environment": {"color": [0, 0, 0.5], "group": "sky"}} | rest
    scene["shapes"] += [shape("sphere", glow, position=[1.2, 0.4, 0], scale=0.3), *extra_shapes]
    return scene


@pytest.mark.parametrize(
    "scene",
    [
        grouped_scene(),
        grouped_scene(volumes=[{"min": [-2, 0, -2], "max": [2, 3, 2], "extinction": 0.3}]),
        grouped_scene(shape("cube", glass(1.5), position=[0, 2, 0], scale=[2, 0.02, 2])),
        grouped_scene(shape("sphere", glass(1.5), position=[-1, 0.6, 1], scale=0.5)),
    ],
    ids=["plain", "fog", "pane", "caustic"],
)
def test_each_light_group_holds_just_its_own_light(photic, scene):
    found = outputs(photic, scene, "light_groups", "--clamp", 20, samples=32)
    image = pfm.read(photic.folder / "image.pfm")
    for channel, name in zip(np.eye(3), ("key", "glow", "sky"), strict=True):
        assert found[f"light_{name}"].mean() > 0.002
        assert np.allclose(found[f"light_{name}"], image * channel, 1e-3, 1e-5), name
    assert found["other_light"].max() < 1e-3


def test_light_groups_sum_to_the_image_and_leave_it_alone(photic):
    scene = grouped_scene(backdrop={"floor": True, "color": [1, 1, 1]})
    scene["lights"].append(light("sphere", [0, 3, 2], 10))
    found = outputs(photic, scene, "light_groups", samples=8)
    image = pfm.read(photic.folder / "image.pfm")
    assert np.allclose(sum(found.values()), image, 1e-4, 1e-6)
    for source in (*scene["lights"][:3], scene["environment"], scene["shapes"][2]["material"]):
        del source["group"]
    assert np.array_equal(photic.render(scene, samples=8), image)


def test_light_groups_are_denoised_with_the_picture(photic):
    scene = grouped_scene(backdrop={"floor": True, "color": [1, 1, 1]})
    truth, noisy = (outputs(photic, scene, "light_groups", samples=samples) for samples in (128, 2))
    clean = outputs(photic, scene, "light_groups", "--denoise", "jnlm", samples=2)
    assert np.allclose(sum(clean.values()), pfm.read(photic.folder / "image.pfm"), 1e-4, 1e-6)
    assert (
        abs(clean["light_sky"] - truth["light_sky"]).mean() < 0.8 * abs(noisy["light_sky"] - truth["light_sky"]).mean()
    )


def test_a_group_is_named_plainly_and_there_are_few(photic):
    photic.refused(still_life() | {"lights": [light("sphere", [0, 3, 0], 1, group="../a")]}, "letters")
    photic.refused(still_life() | {"lights": [light("sphere", [0, 3, 0], 1, group=f"g{i}") for i in range(17)]}, "16")


def test_upscaling_with_detail_is_nearer_to_the_large_render(photic):
    texture = np.random.default_rng(0).integers(60, 255, (48, 48, 3), np.uint8)
    Image.fromarray(texture).save(photic.folder / "paint.png")
    scene = card(matte(1) | {"base_color_map": "paint.png"}) | {"camera": looking_down(2, 2.4)}
    pictures = []
    for flags in (("--size", "64x64"), ("--upscale", 2, "--no-upscale-detail"), ("--upscale", 2, "--upscale-detail")):
        assert photic.run(scene, "a.png", "--samples", 64, "--denoise", "none", *flags).returncode == 0
        pictures.append(np.asarray(Image.open(photic.folder / "a.png"), float))
    large, plain, detailed = pictures
    assert abs(detailed - large).mean() < 0.6 * abs(plain - large).mean()
    assert np.array_equal(detailed[0], plain[0])


def test_saving_at_intervals_leaves_the_samples_alone(photic):
    flags = ("--size", "96x96", "--threads", 1)
    image = photic.render(still_life(), *flags, samples=200)
    assert np.array_equal(photic.render(still_life(), *flags, "--save-every", 0.01, "--aov", "id", samples=200), image)
    photic.refused(still_life(), "--save-every", "--save-every", "soon")
