"""Help, mistakes on the command line, and the pages that are made from the option table."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import jsonschema
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]


def flags_in(text):
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE)


def test_help_is_short_and_leads_to_every_group(photic):
    assert re.fullmatch(r"photic \d+\.\d+\.\d+\n", photic.call("--version").stdout)
    assert "render" in photic.call("--help").stdout
    result = photic.call("render", "--help")
    lines = result.stdout.splitlines()
    assert result.returncode == 0 and len(lines) < 50 and max(map(len, lines)) <= 100
    assert flags_in(result.stdout)[0] == "--output"
    for group in lines[-1].split():
        assert flags_in(photic.call("help", group).stdout)
    assert "coat_weight" in photic.call("help", "material").stdout


def test_no_two_options_have_the_same_flag(photic):
    listed = flags_in(photic.call("help", "all").stdout)
    assert {"--output", "--tone-map", "--variant", "--camera-fov-y", "--backdrop-color", "--orbit"} <= set(listed)
    counts = Counter([*listed, "--help"])
    assert [flag for flag, count in counts.items() if count > 1] == []
    assert [flag for flag in counts if flag.replace("--", "--no-") in counts] == []


@pytest.mark.parametrize(("page", "command"), [("options.md", "help --markdown"), ("scene.schema.json", "schema")])
def test_generated_pages_are_up_to_date(photic, page, command):
    is_current = photic.call(*command.split()).stdout == (ROOT / "docs" / page).read_text()
    assert is_current, f"run: build/photic {command} > docs/{page}"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "a command is needed"),
        ("rendre", 'nearest is "render"'),
        ("a.glb -o a.png", "photic render a.glb"),
        ("help camra", 'nearest is "camera"'),
        ("render", "scene file is needed"),
        ("render a.glb", "-o picture.png"),
        ("render a.glb a.png", "after -o"),
        ("render a.glb -o", "--output needs a value"),
        ("render a.glb -o a.png --sampels 4", "nearest is --samples"),
        ("render a.glb -o a.png --tone_map=agx", "nearest is --tone-map"),
        ("render a.glb -o a.png --fov 20", "nearest is --camera-fov-y"),
        ("render a.glb -orbit 0,0", "nearest is --orbit"),
        ("render a.glb -o a.png --samples --floor", "--samples needs a value"),
        ("render a.glb -o a.png --samples -1", "from 0 to"),
        ("render a.glb -o a.png --orbit 30", "2 numbers"),
        ("render a.glb -o a.png --device gpu", "auto|cpu|cuda"),
        ("render a.glb -o a.png --backdrop clear", "transparent"),
        ("render a.glb -o a.png --backdrop #12", "#rrggbb"),
        ("render a.glb -o a.png --environment absent.hdr", "absent.hdr"),
        ("render a.glb -o a.tiff", "a.tiff"),
        ("render a.glb -o absent/a.png", "absent/a.png"),
        ("render a.glb -o a.png --stats absent/a.json", "absent/a.json"),
        ("render a.glb -o a.png --stats ./a.png", "both"),
        ("render -o a.png -- -a.glb", "-a.glb"),
    ],
)
def test_mistakes_are_refused_before_the_scene_is_read(photic, monkeypatch, words, message):
    monkeypatch.chdir(photic.folder)
    result = photic.call(*words.split())
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert message in result.stderr
    assert not list(photic.folder.iterdir())


def test_inputs_are_never_overwritten(photic):
    scene = photic.write({})
    before = scene.read_bytes()
    (photic.folder / "link.png").symlink_to(scene)
    photic.refused(scene, "is an input", "--stats", scene)
    photic.refused(scene, "is an input", "--backdrop", photic.folder / "kept.png")
    assert photic.run(scene, "link.png").returncode == 2
    assert scene.read_bytes() == before


@pytest.mark.parametrize(
    "scene",
    [
        {"environment": {"file": "chair.png"}},
        {"shapes": [{"material": {"base_color_map": "./chair.png"}}]},
        {"models": [{"file": "chair.obj"}]},
        "chair.obj",
    ],
)
def test_a_picture_does_not_replace_its_own_texture(photic, scene):
    (photic.folder / "chair.obj").write_text(
        "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
    )
    (photic.folder / "a.mtl").write_text("newmtl a\nmap_Kd chair.png\n")
    Image.new("RGB", (2, 2)).save(photic.folder / "chair.png")
    result = photic.run(photic.folder / scene if isinstance(scene, str) else scene, "chair.png", "--samples", 1)
    assert result.returncode == 2 and "chair.png is an input" in result.stderr
    assert Image.open(photic.folder / "chair.png").size == (2, 2)


def test_control_characters_from_a_file_are_made_harmless(photic):
    result = photic.run({"\x1b[2J\n\x9bé": 1}, "a.png")
    assert result.returncode == 2 and '"\\x1b[2J\\x0a\\x9bé"' in result.stderr


@pytest.mark.parametrize(
    ("scene", "is_valid"),
    [
        ({"version": 1, "$schema": "x", "lights": [{"size": 2, "color": "#fa0"}], "sections": [{"cap": False}]}, True),
        ({"shapes": [{"scale": [1, 2, 3], "material": {"base_color": 0.5}}], "display": {"exposure": -1.5}}, True),
        ({"volumes": [{"min": [0, 0, 0], "max": [1, 1, 1]}], "backdrop": {"type": "transparent"}}, True),
        ({"version": 2}, False),
        ({"engine": {}}, False),
        ({"camera": {"position": 1}}, False),
        ({"render": {"bounces": 1.5}}, False),
        ({"models": [{}]}, False),
        ({"shapes": [{"material": {"coat_weight": 2}}]}, False),
        ({"shapes": [{"material": {"base_color_map": {"scale": 2}}}]}, False),
    ],
)
def test_the_schema_agrees_with_the_reader(photic, scene, is_valid):
    validator = jsonschema.Draft202012Validator(json.loads(photic.call("schema").stdout))
    assert validator.is_valid(scene) == is_valid
    assert photic.run(scene, "a.pfm", "--samples", 1, "--size", "8x8").returncode == (0 if is_valid else 2)


def test_the_examples_follow_the_schema(photic):
    schema = json.loads(photic.call("schema").stdout)
    manual = re.findall(r"```json\n(.*?)```", (ROOT / "docs/scene-file.md").read_text(), re.DOTALL)
    assert manual
    for text in [*manual, *(path.read_text() for path in (ROOT / "examples").glob("*.json"))]:
        jsonschema.validate(json.loads(text), schema)


def test_the_library_exports_what_its_header_declares(photic):
    library = Path(photic.program).with_name("libphotic.so")
    listing = subprocess.run(["nm", "-D", "--defined-only", library], capture_output=True, text=True, check=True)
    exported = {line.split()[-1] for line in listing.stdout.splitlines()}
    headers = "".join(path.read_text() for path in (ROOT / "include").rglob("*.h"))
    declared = set(re.findall(r"PHOTIC_API [^(#]*?(photic_\w+)\(", headers))
    assert {name for name in exported if not re.fullmatch(r"photic_\w+_defaults", name)} == declared


def test_the_embedding_example_saves_a_red_triangle(photic):
    subprocess.run([Path(photic.program).with_name("embed")], cwd=photic.folder, capture_output=True, check=True)
    red, green, _ = Image.open(photic.folder / "embed.png").convert("RGB").getpixel((160, 120))
    assert red > 1.5 * green
