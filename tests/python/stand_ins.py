"""stand_ins.py NAME...: small files in place of those that examples read."""

import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "bench"), str(ROOT / "tests/cli")]

import pfm  # noqa: E402
from glb import Glb, knot  # noqa: E402
from test_world_files import write_vdb  # noqa: E402


def write_model(path, text):
    """Each capitalised word of the text names an object, a material and a camera; those after "variant" a variant."""
    model = Glb()
    lists = re.findall(r"variants?\W+([A-Z][\w,]*)", text) or ["Red,Blue"]
    variants = sorted({name for names in lists for name in names.split(",")})
    model.extensions["KHR_materials_variants"] = {"variants": [{"name": name} for name in variants]}
    for number, name in enumerate(sorted({"Part", *re.findall(r"\b[A-Z][a-z]\w*", text)})):
        mesh = model.mesh(knot(2, 3, 0.2, 24, 5), model.material((0.8, 0.2, 0.1), name=name))
        model.place(mesh, name=name, translation=[0, 0.1 * number, 0])
        camera = model.add("cameras", {"name": name, "type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}})
        model.add("nodes", {"camera": camera, "translation": [0, 1, 4]})
    model.slide(0, [0, 0, 0], [1, 0, 0], seconds=0.05)
    model.save(path)


def write_picture(path, _text):
    Image.new("RGB", (4, 2), "tan").save(path)


def writer_of(content):
    return lambda path, _text: path.write_bytes(content)


WRITERS = {
    ".glb": write_model,
    ".obj": writer_of(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
    ".json": writer_of(json.dumps({"shapes": [{"type": "cube"}]}).encode()),
    ".mtlx": writer_of(b'<materialx version="1.39"><open_pbr_surface name="a" type="surfaceshader"/></materialx>'),
    ".hdr": writer_of(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n" + b"\x80\x80\x80\x81" * 2),
    ".jpg": write_picture,
    ".png": write_picture,
    ".pfm": lambda path, _text: pfm.write(path, np.ones((2, 4, 3))),
    ".ies": lambda path, _text: shutil.copy(ROOT / "examples/downlight.ies", path),
    ".vdb": lambda path, _text: write_vdb(path, np.ones((8, 8, 8)), 1),
}


def provide(folder, code, text):
    """Writes each file that the code names and that is not there, unless it names it as an output."""
    pattern = r"(-o |--output |--stats |> |save\(f?\"|)(?<![\w/*#{}.-])([\w/*-]+(\.[a-z]+))\b"
    for marker, name, suffix in re.findall(pattern, code):
        path = folder / name.replace("*", "model")
        if not marker and suffix in WRITERS and not name.startswith("/") and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            WRITERS[suffix](path, text)


if __name__ == "__main__":
    provide(Path(), " ".join(sys.argv[1:]), "")
