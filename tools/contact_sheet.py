#!/usr/bin/env python3
"""Render materials or models side by side, each with its name.

    contact_sheet.py build/photic sheet.png materials/*.mtlx
    contact_sheet.py build/photic sheet.png models/*.glb --tile 400 --columns 4 --flags="--orbit 0,0"

A .mtlx file is shown on a ball 10 units across, which suits materials that give their lengths in centimetres.
"""

import argparse
import json
import shlex
import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw

LABEL_HEIGHT = 14


def ball_scene(material: Path, folder: Path) -> Path:
    Image.frombytes("L", (2, 2), bytes([60, 190, 190, 60])).save(folder / "squares.png")
    floor = {"base_color_map": {"file": "squares.png", "scale": 40, "nearest": True}, "specular_weight": 0}
    scene = {
        "shapes": [
            {"type": "plane", "scale": 100, "material": floor},
            {"type": "sphere", "position": [0, 5.01, 0], "scale": 5, "material": str(material.resolve())},
        ],
        "camera": {"position": [0, 17, 22], "target": [0, 4.5, 0], "fov_y": 27},
    }
    (folder / "scene.json").write_text(json.dumps(scene))
    return folder / "scene.json"


def render_tile(file: Path, args: argparse.Namespace) -> Image.Image:
    with tempfile.TemporaryDirectory() as scratch:
        scene = ball_scene(file, Path(scratch)) if file.suffix == ".mtlx" else file
        output = Path(scratch, "tile.png")
        flags = ["--size", f"{args.tile}x{args.tile}", "--samples", str(args.samples), *args.flags]
        subprocess.run([args.program, "render", scene, "-o", output, *flags], check=True)
        return Image.open(output).convert("RGB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("sheet", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--tile", type=int, default=128, help="pixels along a tile's side")
    parser.add_argument("--columns", type=int, default=12)
    parser.add_argument("--samples", type=int, default=64)
    parser.add_argument("--flags", type=shlex.split, default=[], help="more flags for photic render")
    args = parser.parse_args()
    rows, row_height = -(-len(args.files) // args.columns), args.tile + LABEL_HEIGHT
    sheet = Image.new("RGB", (args.columns * args.tile, rows * row_height), "white")
    for index, file in enumerate(args.files):
        x, y = index % args.columns * args.tile, index // args.columns * row_height
        sheet.paste(render_tile(file, args), (x, y))
        ImageDraw.Draw(sheet).text((x + 2, y + args.tile), file.stem.removeprefix("open_pbr_"), "black")
    sheet.save(args.sheet)


if __name__ == "__main__":
    main()
