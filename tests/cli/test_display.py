"""Real renders through the display, read back by another library."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

GLASS = {"transmission_weight": 1, "specular_roughness": 0}


def product(**material):
    ball = {"type": "sphere", "scale": 0.5, "material": {"base_color": [0.8, 0.1, 0.1]} | material}
    camera = {"position": [0, 1, 4], "target": [0, 0, 0], "fov_y": 30}
    return {"shapes": [ball], "camera": camera, "environment": {"type": "studio"}, "render": {"size": [48, 40]}}


def picture(photic, scene, name, *flags):
    result = photic.run(scene, name, "--samples", 8, *flags)
    assert result.returncode == 0, result.stderr
    return np.asarray(Image.open(photic.folder / name)).astype(int)


def border(image):
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


@pytest.mark.parametrize("denoiser", ["auto", "jnlm", "none"])
@pytest.mark.parametrize("material", [{}, GLASS])
def test_a_backdrop_colour_survives_denoising_and_grading(photic, denoiser, material):
    flags = ("--denoise", denoiser, "--tone-map", "agx", "--exposure", 1, "--backdrop", "#ff8001")
    assert (border(picture(photic, product(**material), "a.png", *flags)) == [255, 128, 1]).all()


@pytest.mark.parametrize("name", ["a.png", "a.webp"])
def test_a_cut_out_has_no_fringe(photic, name):
    flags = ("--backdrop", "transparent", "--quality", 100, "--tone-map", "none")
    image = picture(photic, product(unlit=True), name, "--denoise", "none", *flags)
    outline = image[(image[..., 3] > 0) & (image[..., 3] < 255)]
    assert (border(image)[:, 3] == 0).all()
    assert image[20, 24, 3] == 255
    assert len(outline) > 20
    assert np.abs(outline[:, :3] - [231, 89, 89]).max() <= 1


def on_floor(**rest):
    return {"shapes": [{"type": "cube"}], "environment": {"type": "studio"}, "render": {"size": [72, 60]}} | rest


@pytest.mark.parametrize(
    "flags", ["", "--denoise jnlm", "--denoise none --camera-projection orthographic", "--upscale 1.5"]
)
def test_the_floors_shadow_fades_before_the_frame(photic, flags):
    assert (border(picture(photic, on_floor(), "a.png", "--floor", *flags.split())) == 255).all()


@pytest.mark.parametrize("height", [5, 1.6])
def test_the_fade_spares_contact_shadows(photic, height):
    """The floor matches a catcher of the user's, which never fades. The closer view cuts the cube on every side."""
    camera = {"projection": "orthographic", "height": height, "position": [5, 3, 5], "target": [0, -0.5, 0]}
    scene = on_floor(camera=camera, backdrop={"color": 1})
    scene["shapes"][0]["material"] = {"base_color": 1, "unlit": True}
    catcher = {"type": "plane", "scale": 50, "position": [0, -1, 0], "shadow_catcher": True}
    catcher["material"] = {"base_color": 0.8, "specular_weight": 0}
    whole = photic.render(scene | {"shapes": [*scene["shapes"], catcher]}, samples=64)
    faded = photic.render(scene, "--floor", samples=64)
    contact = whole < 0.65
    assert contact.sum() > 60 and border(whole).mean() < 0.99
    assert faded[contact].mean() == pytest.approx(whole[contact].mean(), abs=0.02)


def test_a_blurred_outline_is_denoised(photic):
    scene = product(unlit=True)
    scene["camera"] |= {"f_stop": 0.1, "focus_distance": 2}

    def alpha(*flags):
        return picture(photic, scene, "a.png", "--backdrop", "transparent", "--sampler", "random", *flags)[..., 3]

    truth = alpha("--denoise", "none", "--samples", 512)
    assert np.square(alpha() - truth).mean() < np.square(alpha("--denoise", "none") - truth).mean() / 2


def test_custom_weights_take_the_place_of_oidns(photic):
    """OIDN's library holds its networks as .tza files, and just one of those for three inputs is the default."""
    library = next(Path(__file__).parents[2].glob(".env/lib/libOpenImageDenoise_core.so*"), None)
    if not library or photic.run(product(), "a.png", "--samples", 1, "--denoise", "oidn").returncode:
        pytest.skip("this build has no OIDN from .env/")
    content, flags, matches = library.read_bytes(), ("--denoise-quality", "balanced"), []
    built_in = picture(photic, product(), "a.png", *flags)
    for header in re.finditer(b"\xd7\x41\x02\x00(.{8})", content, re.DOTALL):
        table = header.start() + int.from_bytes(header[1], "little")
        if b"enc_conv0.weight\x04\x20\0\0\0\x09" in content[table : table + 32]:
            (photic.folder / "a.tza").write_bytes(content[header.start() : table + 8192])
            scene = product() | {"display": {"denoise_weights": "a.tza"}}
            matches.append((picture(photic, scene, "a.png", *flags) == built_in).all())
    assert len(matches) > 1 and sum(matches) == 1


def test_a_jpeg_of_a_cut_out_lies_on_white(photic):
    assert border(picture(photic, product(), "a.jpg", "--backdrop", "transparent")).min() >= 253


def test_a_sunlit_scene_is_exposed_and_its_radiance_is_not(photic):
    scene = product() | {"environment": {"type": "sky"}}
    assert 80 < picture(photic, scene, "a.png", "--denoise", "none").mean() < 200
    assert photic.render(scene, samples=4).mean() > 1000


@pytest.mark.parametrize("change", [{"environment": {"type": "sky"}}, {"backdrop": {"type": "transparent"}}])
def test_grading_a_saved_render_gives_the_same_picture(photic, change):
    scene, flags = product() | change, ("--denoise", "none", "--bloom", 0.3, "--upscale", 1.5, "--contrast", 1.2)
    flags += ("--no-upscale-detail",)  # A saved render cannot be traced at the larger size.
    direct = picture(photic, scene, "direct.png", *flags)
    assert photic.run(scene, "saved.exr", "--samples", 8).returncode == 0
    result = photic.call("grade", photic.folder / "saved.exr", "-o", photic.folder / "graded.png", *flags)
    assert result.returncode == 0, result.stderr
    assert direct.shape[:2] == (60, 72)
    assert np.abs(np.asarray(Image.open(photic.folder / "graded.png")) - direct).max() <= 1


def test_grade_refuses_what_it_cannot_use(photic):
    saved, kept = photic.folder / "saved.exr", photic.folder / "kept.png"
    saved.write_text("not an image")
    kept.write_text("an earlier image")
    for arguments, words in [
        ([saved], "needed"),
        ([saved, "-o", saved], "an input"),
        ([saved, "-o", kept], "not a PNG"),
    ]:
        result = photic.call("grade", *arguments)
        assert (result.returncode, words in result.stderr) == (2, True), result.stderr
    assert kept.read_text() == "an earlier image"
