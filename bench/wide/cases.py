"""What is timed, on which inputs, and how."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from arrays import Array
from feature_scenes import MATERIALS
from glb import Mesh, grid
from measure import Measure

SIZES = ("tiny", "huge")
NAMES = {
    "load": ["glb", "obj", "ply", "stl", "fbx", "3mf"],
    "decode": ["png", "jpg", "webp", "exr", "hdr"],
    "commit": ["triangles", "instances"],
    "light": ["rect", "sphere", "directional", "spot", "environment", "emitters"],
    "layer": [*MATERIALS],
    "output": ["depth", "normal", "position", "albedo", "id", "motion", "cryptomatte"],
    "denoise": ["oidn", "jnlm"],
    "encode": ["png", "jpg", "webp", "exr"],
    "edit": ["camera", "material", "light", "transform", "vertices"],
    "query": ["pick", "depths", "normals"],
}
# For each size: the triangles of a mesh, the instances of a crowd, and the pixels of a shot and of an image file.
TRIANGLES = {"tiny": 200, "huge": 1_000_000}
INSTANCES = {"tiny": 8, "huge": 20_000}
SHOT = {"tiny": (48, 32), "huge": (384, 256)}
IMAGE = {"tiny": (64, 32), "huge": (3072, 1536)}
GLANCE = (64, 64)  # the picture of one sample that follows a load, a commit or an edit
EYE = (0.0, 2.0, 3.0)
SAMPLES = 16
ERROR = 0.001
CLOCK: list[Callable[[], float]] = [time.perf_counter]


@dataclass(frozen=True)
class Case:
    kind: str
    name: str
    size: str
    folder: Path
    device: str

    @property
    def key(self) -> str:
        return f"{self.kind} {self.name} {self.size}"

    @property
    def file(self) -> Path:
        """The input of a load or a decoding, or the scene of anything that renders a shot."""
        if self.kind in ("load", "decode"):
            return self.folder / f"{self.size}.{self.name}"
        return self.folder / f"{self.name if self.kind in ('light', 'layer') else 'rect'}.json"


Timer = Callable[[Case], float | None]


def fastest(action: Callable[[], object], seconds: float = 0.3) -> float:
    """The least time of several calls. The first may warm a cache or compile, so there are at least two."""
    times: list[float] = []
    end = np.inf
    while len(times) < 2 or (time.perf_counter() < end and len(times) < 200):
        start = CLOCK[0]()
        action()
        times.append(CLOCK[0]() - start)
        end = min(end, time.perf_counter() + seconds)
    return min(times)


def to_equal_error(render: Callable[[int], Array], read: Callable[[int], Array] | None = None) -> float:
    """Seconds to ERROR, from renders of SAMPLES with two seeds. `read` gives the picture where `render` does not."""
    pair = [(read or render)(seed)[..., :3].astype(float) for seed in (1, 2)]
    return fastest(lambda: render(3)) * Measure((pair[0] + pair[1]) / 2).noise(pair) / ERROR


def hills(triangles: int, phase: float = 0) -> Mesh:
    x, z = np.meshgrid(*[np.linspace(-1, 1, round((triangles / 2) ** 0.5) + 1)] * 2)
    return grid(np.dstack([x, 0.1 * np.sin(9 * x + phase) * np.cos(7 * z * x), z]))


def places(size: str) -> Array:
    return np.random.default_rng(5).uniform(-1, 1, (INSTANCES[size], 3)) * (1, 0.2, 1) + (0, 0.4, 0)


def picture(size: str) -> Array:
    """Linear RGB with smooth parts, edges and a little grain, as a finished render has."""
    width, height = IMAGE[size]
    y, x = np.mgrid[:height, :width] / height
    shade = 0.5 + 0.4 * np.sin(9 * x + 3 * np.sin(5 * y)) * np.sign(np.sin(23 * y * x))
    grain = np.random.default_rng(5).normal(1, 0.01, (height, width, 3))
    return np.asarray(shade[..., None] * np.dstack([0.2 + x / 3, 0.3 + y / 2, 1 - y / 2]) * grain, np.float32)
