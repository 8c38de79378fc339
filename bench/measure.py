"""The error measure that every race uses, and Photic's timed render."""

import sys
import time
from pathlib import Path

import numpy as np

import pfm
from arrays import Array, Json
from peers import read_json, run


class Measure:
    """Relative mean squared error, without the share `trim` of worst pixels."""

    def __init__(self, reference: Array, trim: float = 0.001) -> None:
        self.scale = 1 / np.sqrt(reference**2 + (0.1 * np.median(reference)) ** 2 + 1e-9)
        self.trim = trim

    def error(self, difference: Array) -> float:
        relative = (difference * self.scale).reshape(-1, 3)
        squares = np.einsum("ij,ij->i", relative, relative)
        kept = int((1 - self.trim) * len(squares))
        return float(np.partition(squares, kept - 1)[:kept].mean(dtype=float) / 3)

    def noise(self, pair: list[Array]) -> float:
        """The error of either of two renders that differ in their seed."""
        return self.error(pair[0] - pair[1]) / 2

    def neighbour_correlation(self, pair: list[Array]) -> float:
        clipped = np.clip((pair[0] - pair[1]) * self.scale, -1, 1)
        return float(np.corrcoef(clipped[:, 1:].ravel(), clipped[:, :-1].ravel())[0, 1])


def relative_brightness(ours: Array, theirs: Array) -> float:
    """Each 16×16 block counts about equally, so that a lamp in view does not decide."""
    rows, columns = ours.shape[0] // 16, ours.shape[1] // 16
    ours, theirs = (
        image[: 16 * rows, : 16 * columns].reshape(rows, 16, columns, 48).mean((1, 3)) for image in (ours, theirs)
    )
    weight = 1 / (ours + np.median(ours) + 1e-9)
    return float((ours * weight).sum() / (theirs * weight).sum())


def render_photic(
    program: str, scene: Path, prefix: Path, seed: int, device: str, *flags: object
) -> tuple[Array, Json]:
    """The image and the statistics, after checking that both can be believed."""
    output, report = Path(f"{prefix}-{seed}.pfm"), Path(f"{prefix}.json")
    start = time.perf_counter()
    run(
        program,
        "render",
        scene,
        "-o",
        output,
        "--seed",
        seed,
        "--filter",
        "box",
        "--device",
        device,
        "--stats",
        report,
        *flags,
    )
    wall = time.perf_counter() - start
    image, stats = pfm.read(output, np.float32), read_json(report)
    if stats["invalid_samples"] or not np.isfinite(image).all() or not image.any():
        sys.exit(f"{scene.stem}: the image is black or has invalid samples")
    # A GPU's driver takes seconds to start and stop, which no statistic counts.
    unaccounted = 0.5 if device == "cpu" else 5
    if stats["load_seconds"] + stats["build_seconds"] + stats["sampling_seconds"] < 0.8 * wall - unaccounted:
        sys.exit(f"{scene.stem}: the stats do not account for the {wall:.2f} s that the program ran")
    return image, stats
