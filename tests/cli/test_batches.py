"""Many pictures from one run: names, variants, manifests, failures, interruption and memory."""

import contextlib
import json
import os
import signal
import subprocess

import numpy as np
import pytest
from PIL import Image

import pfm
from glb import Glb, quad

SMALL = ("--size", "24x16", "--samples", 2, "--denoise", "none")
COLORS = {"red": (1, 0, 0), "../green": (0, 1, 0), "blue": (0, 0, 1)}


@pytest.fixture
def render(photic, monkeypatch):
    monkeypatch.chdir(photic.folder)

    def call(*words, status=0):
        result = photic.call("render", *SMALL, "--device", photic.device, *words)
        assert result.returncode == status, result.stderr
        return result

    return call


def card(path, colors=COLORS):
    """A grey card with a variant for each colour, a frame that has none, and three cameras."""
    model = Glb()
    mesh = model.mesh(quad((0, 0, 0), (1, 0, 0), (0, 1, 0)), model.material((0.2, 0.2, 0.2), name="grey"))
    mappings = [{"material": model.material(c, name=n), "variants": [i]} for i, (n, c) in enumerate(colors.items())]
    model.tables["meshes"][mesh]["primitives"][0]["extensions"] = {"KHR_materials_variants": {"mappings": mappings}}
    model.extensions = {"KHR_materials_variants": {"variants": [{"name": name} for name in colors]}}
    model.place(mesh, name="Card")
    model.place(model.mesh(quad((0, 0, -0.1), (1.2, 0, 0), (0, 1.2, 0)), model.material((0.5, 0.5, 0))))
    lens = model.add("cameras", {"type": "perspective", "perspective": {"yfov": 0.8, "znear": 0.1}})
    for name, distance in (("Near", 2), ("/far", 6), ("Near", 4)):
        model.add("nodes", {"name": name, "camera": lens, "translation": [0, 0, distance]})
    path.parent.mkdir(exist_ok=True)
    model.save(path)
    return path


def textured(folder, name, texture):
    (folder / f"{name}.obj").write_text(
        f"mtllib {name}.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1"
    )
    (folder / f"{name}.mtl").write_text(f"newmtl a\nmap_Kd {texture}\n")
    Image.new("RGB", (2, 2)).save(folder / texture)


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def events(result):
    return [event for event in map(json.loads, result.stdout.splitlines()) if event["event"] != "progress"]


def write_manifest(path, lines):
    path.write_bytes(b"\xef\xbb\xbf" + "\r\n\r\n".join(map(json.dumps, lines)).encode())


def test_each_camera_and_variant_is_the_picture_of_a_run_of_its_own(photic, render):
    card(photic.folder / "card.glb")
    render("card.glb", "--cameras", "all", "--variants", "all", "-o", "out/{model}/{camera}/{variant}.pfm")
    cameras, variants = {"Near": "Near", "_far": "/far", "2": "2"}, {"red": "red", "_._green": "../green", "blue": "2"}
    assert files(photic.folder) == ["card.glb", *sorted(f"out/card/{c}/{v}.pfm" for c in cameras for v in variants)]
    for (camera, camera_name), (variant, variant_name) in zip(cameras.items(), variants.items(), strict=True):
        render("card.glb", "--camera", camera_name, "--variant", variant_name, "-o", "one.pfm")
        assert np.array_equal(
            pfm.read(photic.folder / "one.pfm"), pfm.read(photic.folder / f"out/card/{camera}/{variant}.pfm")
        )


def test_variants_reach_the_repeats_and_overrides_of_a_scene_file(photic, render):
    card(photic.folder / "card.glb")
    models = [
        {"file": "card.glb", "objects": {"Card": {"material": {"base_metalness": 1}}}},
        {
            "file": "card.glb",
            "position": [3, 0, 0],
        },
    ]
    scene = photic.write({"models": models, "environment": {"color": [1, 1, 1]}, "camera": {"name": "auto"}})
    render(scene, "--variants", "red,blue,default", "-o", "{variant}.pfm")
    for variant in ("red", "blue", "default"):
        render(scene, "-o", "one.pfm", *(() if variant == "default" else ("--variant", variant)))
        assert np.array_equal(pfm.read(photic.folder / "one.pfm"), pfm.read(photic.folder / f"{variant}.pfm"))
    scene = photic.write({"models": [{"file": "card.glb", "materials": {"blue": {"emission_luminance": 1}}}]})
    render(scene, "--variants", "red,blue", "-o", "{variant}.pfm")
    assert [pfm.read(photic.folder / f"{variant}.pfm").max() > 0.5 for variant in ("red", "blue")] == [False, True]


def test_exposure_holds_across_variants_and_views_whatever_is_skipped(photic, render):
    card(photic.folder / "card.glb", {"dark": (0.01, 0.01, 0.01), "light": (1, 1, 1)})
    words = ("card.glb", "--environment", "sky", "--progress-json")
    series = (*words, "--variants", "all", "--turntable", 3, "-o", "{variant}-#.png", "--skip-existing")
    first = events(render(*series))
    (photic.folder / "light-2.png").unlink()
    second = events(render(*series))
    assert [event["event"] for event in second] == ["planned", *["skipped"] * 5, "started", "finished", "ended"]
    exposures = [event["exposure"] for event in first + second if event["event"] == "finished"]
    assert len(exposures) == 7 and len(set(exposures)) == 1
    alone = events(render(*words, "--camera", "auto", "--size", "192x128", "--samples", 16, "-o", "one.png"))[-2]
    assert exposures[0] == pytest.approx(alone["exposure"], abs=0.2) and exposures[0] < -5


def test_each_model_gets_its_own_exposure(photic, render):
    card(photic.folder / "card.glb")
    lines = [
        {"model": "card.glb", "output": f"{i}.png", "environment": "sky", "environment_intensity": i} for i in (1, 8)
    ]
    write_manifest(photic.folder / "m.jsonl", [*lines, {"model": "card.glb", "output": "studio.png"}])
    finished = events(render("--manifest", "m.jsonl", "--progress-json"))[2::2]
    assert [event["exposure"] for event in finished[1:]] == pytest.approx([finished[0]["exposure"] - 3, 0], abs=0.01)


def test_a_manifest_loads_a_model_once_and_its_lines_leave_each_other_alone(photic, render):
    card(photic.folder / "set/a.glb")
    card(photic.folder / "set/b.glb")
    Image.new("RGB", (4, 2), "orange").save(photic.folder / "set/sky.png")
    lines = [
        (
            {"variant": "red", "environment": "sky.png", "size": [8, 12]},
            "--variant red --environment set/sky.png --size 8x12 --orbit 10,10",
        ),
        ({"camera": {"name": "/far", "fov_y": 20}, "floor": True}, "--camera /far --camera-fov-y 20 --floor"),
        ({"variant": "2", "render": {"samples": 1}}, "--variant blue --samples 1 --orbit 10,10"),
    ]
    manifest = [{"model": "a.glb", "output": f"out/{i}.pfm"} | keys for i, (keys, _) in enumerate(lines)]
    write_manifest(photic.folder / "set/m.jsonl", [manifest[0], {"model": "b.glb"}, *manifest[1:]])
    result = render("--manifest", "set/m.jsonl", "-o", "{model}.pfm", "--orbit", "10,10", "--progress-json")
    outputs = [event["output"] for event in events(result) if event["event"] == "finished"]
    assert outputs == ["set/out/0.pfm", "set/out/1.pfm", "set/out/2.pfm", "b.pfm"]
    for output, (_, flags) in zip(outputs, lines, strict=False):
        render("set/a.glb", "-o", "one.pfm", *flags.split())
        assert np.array_equal(pfm.read(photic.folder / "one.pfm"), pfm.read(photic.folder / output)), flags


def test_a_model_is_read_once(photic, render):
    """The first shot's stats go to a pipe, which holds the run while the model is taken away."""
    model = card(photic.folder / "a.glb")
    lines = [{"model": "a.glb", "output": f"{name}.png", "variant": name} for name in ("red", "blue")]
    write_manifest(photic.folder / "m.jsonl", [lines[0] | {"stats": "pipe"}, lines[1]])
    os.mkfifo(photic.folder / "pipe")
    with running(photic, "--manifest", "m.jsonl", *SMALL) as process:
        wait_for(process, "started")
        model.unlink()
        (photic.folder / "pipe").read_text()
        assert process.wait(60) == 0
    assert (photic.folder / "blue.png").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"model": "a.glb", "output": "b.png"', "m.jsonl:2: '}' expected"),
        ('{"output": "b.png"}', 'm.jsonl:2: a line needs a "model"'),
        (
            '{"model": "a.glb", "output": "b.png", "sampels": 4}',
            'm.jsonl:2: sampels: unknown key; the nearest is "samples"',
        ),
        ('{"model": "a.glb", "output": "b.png", "samples": -4}', "m.jsonl:2: samples: "),
        ('{"model": "a.glb", "output": "b.png", "fit": "yes"}', "m.jsonl:2: fit: must be true or false"),
        ('{"model": "a.glb", "output": "b.png", "threads": 1}', "m.jsonl:2: --threads holds for the whole run"),
        ('{"model": "a.glb", "output": "b.tiff"}', "b.tiff"),
        ('{"model": "a.glb", "output": "new/../a.png"}', "would be written for both"),
        ('{"model": "a.glb", "output": "b.png", "stats": "m.jsonl"}', "m.jsonl is an input"),
        ('{"model": "a.glb", "output": "a.depth.png"}', "a.depth.png would be written"),
    ],
)
def test_a_wrong_manifest_is_refused_before_any_picture(photic, render, line, message):
    card(photic.folder / "a.glb")
    (photic.folder / "m.jsonl").write_text(f'{{"model": "a.glb", "output": "a.png", "aov": ["depth"]}}\n{line}\n')
    assert message in render("--manifest", "m.jsonl", status=2).stderr
    assert files(photic.folder) == ["a.glb", "m.jsonl"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.glb sub/a.glb -o {model}.png", "for both a.glb and sub/a.glb"),
        ("a.glb sub/a.glb -o {variant}.png --variants all", "for both a.glb and sub/a.glb"),
        ("a.glb -o a.png --variants all", "put {variant} in its name"),
        ("a.glb -o {camera}.png --cameras all --stats s.json", "put {camera} in its name"),
        ("a.glb -o {variant}.png --variants a/b,a:b", "a_b.png would be written twice"),
        ("a.glb -o {veiw}.png --turntable 2", "{veiw} is none of"),
        ("a.glb -o {frame}.png --turntable 2", "{frame} needs --frames"),
        ("a.glb -o a.png --turntable 0", "whole number"),
        ("a.glb -o a.png --turntable 2 --views 2", "cannot be combined"),
        ("a.glb -o a.png --turntable 2000 --frames 0-2000", "one input may have"),
        ("a.glb -o a.png --views 2 --view-elevations 50,10", "LOW,HIGH"),
        ("a.glb -o a.png --views absent.json", "absent.json"),
        ("a.glb -o a.png --stats - --progress-json", "standard output"),
    ],
)
def test_wrong_batches_are_refused_before_any_picture(photic, render, words, message):
    card(photic.folder / "a.glb")
    card(photic.folder / "sub/a.glb")
    assert message in render(*words.split(), status=2).stderr
    assert files(photic.folder) == ["a.glb", "sub/a.glb"]


@pytest.mark.parametrize(
    ("flags", "status"), [(("-o", "{model}.png"), 2), (("-o", "{model}{variant}.png", "--variants", "all"), 1)]
)
def test_no_picture_replaces_the_texture_of_a_later_model(photic, render, flags, status):
    texture = "wood.png" if status == 2 else "wooddefault.png"
    textured(photic.folder, "wood", "grain.png")
    textured(photic.folder, "table", texture)
    assert f"{texture} is an input" in render("wood.obj", "table.obj", *flags, status=status).stderr
    assert Image.open(photic.folder / texture).size == (2, 2)


def test_no_later_line_replaces_the_texture_of_its_own_model(photic, render):
    textured(photic.folder, "table", "wood1.png")
    lines = [{"model": "table.obj", "output": "a.png"}, {"model": "table.obj", "output": "wood#.png", "turntable": 2}]
    write_manifest(photic.folder / "m.jsonl", lines)
    assert "wood1.png is an input" in render("--manifest", "m.jsonl", status=1).stderr
    assert Image.open(photic.folder / "wood1.png").size == (2, 2)


def test_bad_files_are_reported_and_the_rest_go_on(photic, render):
    card(photic.folder / "a.glb")
    card(photic.folder / "z.glb", {"red": (1, 0, 0)})
    (photic.folder / "cut.glb").write_bytes((photic.folder / "a.glb").read_bytes()[:100])
    words = ("a.glb", "cut.glb", "absent.glb", "z.glb", "--variants", "blue,red", "-o", "out/{model}-{variant}.png")
    result = render(*words, "--progress-json", status=1)
    assert files(photic.folder / "out") == ["a-blue.png", "a-red.png", "z-red.png"]
    assert [event["model"] for event in events(result) if event["event"] == "failed"] == list(words[1:4])
    assert events(result)[-1] == {"event": "ended", "finished": 3, "skipped": 0, "failed": 3, "interrupted": False}
    assert all(word in result.stderr for word in ("cut.glb", "absent.glb", 'no variant "blue"', "3 failed"))


def test_a_model_with_nothing_left_to_do_is_not_read(photic, render):
    (photic.folder / "a.png").write_text("finished")
    render("absent/a.glb", "-o", "{model}.png", "--skip-existing")
    assert (photic.folder / "a.png").read_text() == "finished"


@contextlib.contextmanager
def running(photic, *words):
    command = [photic.program, "render", *map(str, words), "--progress-json", "--device", photic.device]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=photic.folder) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(process, name, count=1):
    for _ in range(count):
        while json.loads(process.stdout.readline())["event"] != name:
            pass


def test_an_interrupted_shot_never_takes_its_name(photic):
    card(photic.folder / "a.glb")
    with running(
        photic,
        "a.glb",
        "--views",
        3,
        "--time",
        1000,
        "--size",
        "8x8",
        "--save-every",
        0.01,
        "--denoise",
        "none",
        "-o",
        "out/#.png",
    ) as process:
        wait_for(process, "progress", 3)
        process.send_signal(signal.SIGTERM)
        assert json.loads(process.stdout.readlines()[-1])["interrupted"]
        assert process.wait(60) == 1
    assert set(files(photic.folder / "out")) <= {"0.partial.png"}


def test_counted_memory_stays_flat(photic, render):
    textured(photic.folder, "table", "wood.png")
    lines = []
    for round_number in range(6):
        card(photic.folder / f"{round_number}.glb")
        (photic.folder / f"{round_number}.obj").write_text((photic.folder / "table.obj").read_text())
        lines += [
            {"model": f"{round_number}.obj", "environment": "wood.png"},
            {"model": f"{round_number}.glb", "variants": "all"},
        ]
    write_manifest(
        photic.folder / "m.jsonl", [line | {"output": f"out/{i}{{variant}}.png"} for i, line in enumerate(lines)]
    )
    result = render("--manifest", "m.jsonl", "--progress-json", "--threads", 1)
    held = [event["bytes"] for event in events(result) if event["event"] == "finished"]
    assert len(held) == 24 and held[-4:] == held[4:8]
