"""A PNG is compressed in stripes on several threads, and in several waves of them if it is large."""

import numpy as np
from PIL import Image

import pfm


def test_a_large_png_holds_its_pixels_at_any_thread_count(photic):
    codes = photic.rng.integers(11, 256, (1001, 1111, 3), np.uint8)
    codes[300:600] = 77
    pfm.write(photic.folder / "in.pfm", ((codes / 255 + 0.055) / 1.055) ** 2.4)
    for threads in (1, 3):
        flags = ("--tone-map", "none", "--no-dither", "--denoise", "none", "--threads", threads)
        assert (
            photic.call("grade", photic.folder / "in.pfm", "-o", photic.folder / f"{threads}.png", *flags).returncode
            == 0
        )
    assert (photic.folder / "1.png").read_bytes() == (photic.folder / "3.png").read_bytes()
    assert np.array_equal(Image.open(photic.folder / "3.png"), codes)
