"""Models from the command line: photic info, sequences of frames, and formats that must agree with each other."""

import json
import zipfile

import numpy as np
import pytest

import pfm
from glb import Glb, quad

VIEW = ("--size", "48x32", "--samples", 4, "--filter", "box")


def sliding_card(path):
    """A card that moves 4 m along X in one second."""
    model = Glb()
    model.place(
        model.mesh(quad((0, 0, 0), (0.5, 0, 0), (0, 0.5, 0)), model.material((0, 0, 0), name="ink")), name="Card"
    )
    model.slide(0, [0, 0, 0], [4, 0, 0], name="Slide\x1b")
    model.add("meshes", {"primitives": [{"attributes": {"POSITION": 0}, "mode": 0}]})
    model.place(1)
    model.save(path)
    return path


def info(photic, *arguments):
    result = photic.call("info", *arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_info_lists_what_a_model_holds(photic):
    model = sliding_card(photic.folder / "card.glb")
    facts = info(photic, model, "--animation-time", 0.5)
    bounds = {"min": [1.5, -0.5, 0], "max": [2.5, 0.5, 0]}
    assert facts["objects"] == [{"name": "Card", "triangles": 2, "instances": 1, "materials": [0], "bounds": bounds}]
    assert facts["bounds"] == bounds
    assert facts["animations"] == [{"name": "Slide\x1b", "seconds": 1}]
    assert "points or lines" in facts["notices"][0]
    text = photic.call("info", model).stdout
    assert '"Card": 2 triangles, material "ink"' in text
    assert "\x1b" not in text


def test_info_shows_no_negative_zero(photic):
    (photic.folder / "corner.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert "from 0, 0, 0 to 1, 1, 0" in photic.call("info", photic.folder / "corner.obj").stdout


def test_info_refuses_what_render_would(photic):
    (photic.folder / "empty.glb").touch()
    result = photic.call("info", photic.folder / "empty.glb")
    assert (result.returncode, result.stdout) == (2, "")
    assert "empty.glb: the file is empty" in result.stderr


def test_a_frame_is_the_picture_of_its_moment(photic):
    model = sliding_card(photic.folder / "card.glb")
    camera = {"position": [2, 0, 10], "target": [2, 0, 0]}
    scene = {"models": [{"file": model.name}, {"file": model.name, "position": [0, 1.5, 0]}], "camera": camera}
    scene["environment"] = {"color": [1, 1, 1]}
    result = photic.run(scene, "f##.pfm", *VIEW, "--frames", "all", "--fps", 2)
    assert result.returncode == 0, result.stderr
    frames = [pfm.read(path) for path in sorted(photic.folder.glob("f0?.pfm"))]
    assert len(frames) == 3
    assert not np.array_equal(frames[0], frames[2])
    for number, frame in enumerate(frames):
        assert np.array_equal(frame, photic.render(scene, *VIEW, "--animation-time", number / 2, samples=4))


def test_automatic_framing_holds_still(photic):
    model = sliding_card(photic.folder / "card.glb")
    centres = []
    for frame in (0, 24):
        result = photic.run(model, "f.pfm", *VIEW, "--frames", frame, "--orbit", "0,0", "--environment", "1,1,1")
        assert result.returncode == 0, result.stderr
        centres.append(np.nonzero(pfm.read(photic.folder / f"f.{frame:04}.pfm")[..., 0] < 0.5)[1].mean())
    assert centres[0] < 12
    assert centres[1] == pytest.approx(47 - centres[0], abs=0.5)


def test_a_shutter_spreads_the_card_over_its_path(photic):
    sliding_card(photic.folder / "card.glb")
    camera = {"projection": "orthographic", "height": 0.5, "position": [2, 0, 10], "target": [2, 0, 0]}
    scene = {"models": [{"file": "card.glb", "shutter": 1, "materials": {"ink": {"specular_weight": 0}}}]}
    photic.expect(scene | {"camera": camera, "environment": {"color": [1, 1, 1]}}, 0.75)


@pytest.mark.parametrize(
    ("flags", "word"),
    [
        (("--frames", "3-1"), "--frames"),
        (("--frames", "1", "--fps", "0"), "--fps"),
        (("--fps", "30"), "needs --frames"),
        (("--frames", "1", "--animation-time", "1"), "both"),
        (("--animation", "Run"), "no animation"),
    ],
)
def test_wrong_animation_flags_are_refused(photic, flags, word):
    photic.refused(sliding_card(photic.folder / "card.glb"), word, *flags)


def test_frames_need_an_animation(photic):
    photic.refused({"shapes": [{"type": "cube"}]}, "plays an animation", "--frames", "1-2")


def test_a_refitted_skin_is_the_picture_of_its_moment(photic, assets):
    for name in ("RiggedSimple.glb", "AnimatedMorphCube.glb"):
        scene = {"models": [{"file": str(assets / "gltf" / name)}], "environment": {"color": [1, 1, 1]}}
        scene["camera"] = {"position": [9, 5, 12], "target": [0, 0, 0]}
        assert photic.run(scene, "f#.pfm", *VIEW, "--frames", "0-1", "--fps", 1).returncode == 0
        first, second = (pfm.read(photic.folder / f"f{number}.pfm") for number in (0, 1))
        still = photic.render(scene, *VIEW, "--animation-time", 1, samples=4)
        assert np.abs(second - still).mean() < 0.01 * np.abs(first - still).mean()


def test_a_shutter_blurs_skins_and_morphs(photic, assets):
    for name in ("RiggedSimple.glb", "AnimatedMorphCube.glb"):
        scene = {"models": [{"file": str(assets / "gltf" / name)}], "environment": {"color": [1, 1, 1]}}
        scene["camera"] = {"position": [9, 5, 12], "target": [0, 0, 0]}
        moments = [
            photic.render(scene, "--size", "48x48", "--animation-time", 0.525 + 0.05 * i, samples=256) for i in range(8)
        ]
        blurred = photic.render(scene, "--size", "48x48", "--animation-time", 0.5, "--shutter", 0.4, samples=1024)
        mean = np.mean(moments, axis=0)
        assert np.abs(blurred - mean).mean() < 0.25 * np.abs(moments[0] - mean).mean()


def test_3mf_as_slicers_save_it(photic):
    """Deflated, with 64-bit records, and with its mesh in a part of its own."""
    vertices = "".join(f'<vertex x="{x}" y="0" z="{z}"/>' for x, z in ((0, 0), (500, 0), (0, 250)))
    mesh = f'<mesh><vertices>{vertices}</vertices><triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh>'
    component = '<components><component p:path="/3D/Objects/one.model" objectid="1"/></components>'
    parts = {
        "_rels/.rels": '<Relationships><Relationship Target="/3D/3dmodel.model" Type="x/3dmodel"/></Relationships>',
        "3D/3dmodel.model": f'<model><resources><object id="1">{component}</object></resources>'
        '<build><item objectid="1"/></build></model>',
        "3D/Objects/One.model": f'<model><resources><object id="1" name="Wedge">{mesh}</object></resources></model>',
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 0)
        with zipfile.ZipFile(photic.folder / "plate.3mf", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in parts.items():
                archive.writestr(name, text)
    facts = info(photic, photic.folder / "plate.3mf")
    assert facts["objects"][0]["name"] == "Wedge"
    assert facts["bounds"] == {"min": [0, 0, 0], "max": [0.5, 0.25, 0]}


def test_fbx_has_its_own_unit_and_up_axis(photic):
    (photic.folder / "part.fbx").write_text("""; FBX 7.4.0 project file
FBXHeaderExtension:  {
    FBXVersion: 7400
}
GlobalSettings:  {
    Properties70:  {
        P: "UpAxis", "int", "Integer", "",2
        P: "UnitScaleFactor", "double", "Number", "",50
    }
}
Objects:  {
    Geometry: 1, "Geometry::", "Mesh" {
        Vertices: *9 {
            a: 0,0,0,2,0,0,0,4,6
        }
        PolygonVertexIndex: *3 {
            a: 0,1,-3
        }
    }
    Model: 2, "Model::Part", "Mesh" {
        Version: 232
    }
}
Connections:  {
    C: "OO",2,0
    C: "OO",1,2
}
""")
    facts = info(photic, photic.folder / "part.fbx")
    assert facts["objects"][0]["name"] == "Part"
    assert facts["bounds"] == {"min": [0, 0, -2], "max": [1, 3, 0]}


@pytest.mark.parametrize(
    ("plain", "twin"),
    [
        ("Box.glb", "Box-Draco/Box.gltf"),
        ("Box.glb", "Box-Embedded/Box.gltf"),
        ("RiggedSimple.glb", "RiggedSimple-Draco/RiggedSimple.gltf"),
        ("MorphPrimitivesTest.glb", "MorphPrimitivesTest-Draco/MorphPrimitivesTest.gltf"),
        ("AnimatedMorphCube.glb", "AnimatedMorphCube-Quantized/AnimatedMorphCube.gltf"),
        ("TextureCoordinateTest.glb", "TextureCoordinateTest-Meshopt.glb"),
    ],
)
def test_a_compressed_model_gives_the_picture_of_its_twin(photic, assets, plain, twin):
    flags = ("--size", "48x48", "--animation-time", 1)
    first, second = (photic.render(assets / "gltf" / name, *flags, samples=16) for name in (plain, twin))
    assert np.abs(first - second).mean() < 0.02 * first.std()


def test_every_public_model_loads(photic, assets):
    suffixes = {".glb", ".gltf", ".obj", ".ply", ".stl", ".3mf"}
    paths = [path for folder in ("gltf", "meshes") for path in (assets / folder).rglob("*")]
    models = [path for path in paths if path.suffix.lower() in suffixes]
    assert models
    for path in models:
        if "KTX2" in str(path):
            photic.refused(path, "ktxdecompress")
        else:
            assert info(photic, path)["triangles"] > 0
