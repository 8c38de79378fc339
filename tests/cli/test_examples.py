"""The scenes that come with Photic."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = sorted((ROOT / "examples").glob("*.json"))


def picture_of(photic, scene):
    result = photic.run(scene, "image.png", "--size", "64x36", "--samples", 8, "--denoise", "none")
    assert result.returncode == 0, result.stderr
    return np.asarray(Image.open(photic.folder / "image.png").convert("RGBA")) / 255


@pytest.mark.parametrize("scene", EXAMPLES, ids=lambda path: path.stem)
def test_example_renders_a_well_exposed_picture(photic, scene):
    picture = picture_of(photic, scene)
    shown = picture[picture[..., 3] > 0.5][:, :3]
    assert 0.15 < shown.mean() < 0.85
    assert shown.std() > 0.05


def test_the_product_stands_on_a_transparent_floor(photic):
    alpha = picture_of(photic, ROOT / "examples/product.json")[..., 3]
    assert alpha[0, 0] == 0
    assert alpha.max() == 1
