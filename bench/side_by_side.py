#!/usr/bin/env python3
"""Lay float images out in rows for the eye, at one exposure a row.

side_by_side.py OUT.png kept/gallery-photic-3.pfm kept/gallery-cycles-1.pfm ... [--ratio]
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import pfm
from arrays import Array

BLOCK = 8


def luminance(image: Array) -> Array:
    return np.asarray(image @ (0.2126, 0.7152, 0.0722))


def to_picture(radiance: Array) -> Image.Image:
    positive = np.maximum(radiance, 0)
    return Image.fromarray((255 * (positive / (1 + positive)) ** (1 / 2.2)).astype(np.uint8))


def ratio_map(first: Array, second: Array) -> Image.Image:
    """Red where the first is brighter and blue where it is darker, in full at half a stop."""
    blocks = [
        np.asarray(Image.fromarray(luminance(image).astype(np.float32)).reduce(BLOCK)) for image in (first, second)
    ]
    stops = np.clip(2 * np.log2((blocks[0] + 1e-4) / (blocks[1] + 1e-4)), -1, 1)
    colors = 1 - np.dstack([np.maximum(-stops, 0), abs(stops), np.maximum(stops, 0)])
    return Image.fromarray((255 * colors).astype(np.uint8)).resize(
        (first.shape[1], first.shape[0]), Image.Resampling.NEAREST
    )


def row(paths: list[Path], ratio: bool) -> list[Image.Image]:
    images = [pfm.read(path) for path in paths]
    lit = luminance(images[0])
    exposure = 0.3 / np.median(lit[lit > 0])
    tiles = [to_picture(exposure * image) for image in images]
    for tile, path in zip(tiles, paths, strict=True):
        ImageDraw.Draw(tile).text((3, 2), path.stem, "white", stroke_width=1, stroke_fill="black")
    return [*tiles, ratio_map(images[0], images[-1])] if ratio else tiles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("output", type=Path)
    parser.add_argument("images", type=Path, nargs="+")
    parser.add_argument("--columns", type=int, default=2, help="images in a row")
    parser.add_argument("--ratio", action="store_true", help="end each row with its first image over its last")
    args = parser.parse_args()
    rows = [row(args.images[i : i + args.columns], args.ratio) for i in range(0, len(args.images), args.columns)]
    heights = [max(tile.height for tile in tiles) for tiles in rows]
    sheet = Image.new("RGB", (max(sum(tile.width for tile in tiles) for tiles in rows), sum(heights)))
    for index, tiles in enumerate(rows):
        for column, tile in enumerate(tiles):
            sheet.paste(tile, (sum(left.width for left in tiles[:column]), sum(heights[:index])))
    sheet.save(args.output)


if __name__ == "__main__":
    main()
