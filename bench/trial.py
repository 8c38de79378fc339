"""Drives the photic program for a test, in a scratch folder."""

import json
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

import pfm
from arrays import Array, Json


class Trial:
    """A scene is a file, or a scene file's content; that defaults to 32×32 pixels and a black environment."""

    def __init__(self, program: str, device: str, folder: Path, seed: int) -> None:
        self.program, self.device, self.folder = program, device, folder
        self.rng = np.random.default_rng(seed)

    def write(self, scene: Json | Path) -> Path:
        if isinstance(scene, Path):
            return scene
        scene = {"environment": {"color": [0, 0, 0]}} | scene
        scene["render"] = {"size": [32, 32]} | scene.get("render", {})
        path = self.folder / "scene.json"
        path.write_text(json.dumps(scene, default=lambda array: array.tolist()))
        return path

    def call(self, *arguments: object, timeout: float = 120) -> subprocess.CompletedProcess[str]:
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False)

    def run(
        self, scene: Json | Path, output: str, *flags: object, timeout: float = 120
    ) -> subprocess.CompletedProcess[str]:
        return self.call(
            "render", self.write(scene), "-o", self.folder / output, "--device", self.device, *flags, timeout=timeout
        )

    def render(self, scene: Json | Path, *flags: object, samples: int = 256) -> Array:
        """Linear radiance as (height, width, 3). The statistics are left in stats.json."""
        stats = self.folder / "stats.json"
        result = self.run(scene, "image.pfm", "--samples", samples, "--filter", "box", "--stats", stats, *flags)
        assert result.returncode == 0, f"exit {result.returncode}: {result.stderr.strip()[-2000:]}"
        assert json.loads(stats.read_text())["invalid_samples"] == 0, "some samples were NaN or infinite"
        return pfm.read(self.folder / "image.pfm")

    def expect(
        self, scene: Json | Path, expected: ArrayLike, within: float = 0.01, samples: int = 256, label: str = ""
    ) -> None:
        """The image's mean is `expected`, per channel, within a fraction of it."""
        mean, wanted = self.render(scene, samples=samples).mean((0, 1)), np.asarray(expected, float)
        assert np.allclose(mean, wanted, within, 1e-6), f"{label} got {mean.round(5)}, expected {wanted.round(5)}"

    def refused(self, scene: Json | Path, word: str, *flags: object) -> None:
        """The program exits with 2, says `word`, and leaves an earlier output alone."""
        output = self.folder / "kept.png"
        output.write_text("an earlier image")
        result = self.run(scene, output.name, "--samples", 1, *flags, timeout=10)
        assert result.returncode == 2, f"exit {result.returncode}, expected 2 and a message with '{word}'"
        assert word.lower() in result.stderr.lower(), f"no '{word}' in: {result.stderr.strip()[-200:]}"
        assert output.read_text() == "an earlier image", "the existing output was overwritten"
