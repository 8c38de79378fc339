#!/usr/bin/env python3
"""How loading grows with the input, and what the largest inputs cost. Times are CPU seconds of the whole process.

loading.py build/photic [growth] [instances] [big] [--blender]
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import peers
from glb import Glb, Mesh, grid, knot, quad
from startup import cost, scene_around

SQUARE = quad((0, 0, 0), (0, 0, 0.01), (0.01, 0, 0))


def places(count: int) -> list[list[float]]:
    return [list(place) for place in np.random.default_rng(1).uniform(-1, 1, (count, 3)).round(4).tolist()]


def terrain(count: int) -> Mesh:
    x, z = np.meshgrid(*[np.linspace(-1, 1, round((count / 2) ** 0.5) + 1)] * 2)
    return grid(np.dstack([x, 0.05 * np.sin(20 * x) * np.cos(17 * z), z]))


def triangles(model: Glb, count: int) -> None:
    model.place(model.mesh(terrain(count), model.material((0.5, 0.5, 0.5), doubleSided=False)))


def emissive_triangles(model: Glb, count: int) -> None:
    model.place(model.mesh(terrain(count), model.material((0, 0, 0), emissiveFactor=[1, 1, 1])))


def nodes(model: Glb, count: int) -> None:
    mesh = model.mesh(SQUARE, model.material((0.5, 0.5, 0.5)))
    for number, place in enumerate(places(count)):
        model.place(mesh, translation=place, name=f"Node {number}")


def materials(model: Glb, count: int) -> None:
    first = model.mesh(SQUARE, 0)
    primitive = model.tables["meshes"][first]["primitives"][0]
    for place in places(count):
        own = primitive | {"material": model.material(np.abs(place))}
        model.place(model.add("meshes", {"primitives": [own]}), translation=place)


def lights(model: Glb, count: int) -> None:
    triangles(model, 2)
    model.extensions["KHR_lights_punctual"] = {"lights": [{"type": "point", "intensity": 1 + i} for i in range(count)]}
    for number, place in enumerate(places(count)):
        model.add("nodes", {"translation": place, "extensions": {"KHR_lights_punctual": {"light": number}}})


def instances(model: Glb, count: int) -> None:
    rng = np.random.default_rng(1)
    turns = rng.normal(size=(count, 4))
    columns = {
        "TRANSLATION": rng.uniform(-1, 1, (count, 3)),
        "ROTATION": turns / np.linalg.norm(turns, axis=1, keepdims=True),
        "SCALE": rng.uniform(0.002, 0.004, (count, 3)),
    }
    attributes = {name: model.accessor(values.astype("<f4")) for name, values in columns.items()}
    mesh = model.mesh(knot(2, 3, 0.2, 32, 6), model.material((0.5, 0.5, 0.5)))
    model.place(mesh, extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})


def generate(fill: Callable[[Glb, int], None], count: int, path: Path) -> None:
    model = Glb()
    fill(model, count)
    model.save(path)


class Bench:
    def __init__(self, program: str, folder: Path, repeats: int) -> None:
        self.program, self.folder, self.repeats = program, folder, repeats

    def write(self, fill: Callable[[Glb, int], None], count: int) -> Path:
        # A child's peak memory starts from its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(generate, fill, count, self.folder / "model.glb").result()
        return scene_around(self.folder / "model.glb", self.folder)

    def first_sample(self, scene: Path, *flags: object) -> tuple[float, float, int]:
        """CPU seconds, peak resident bytes and peak counted bytes."""
        stats = self.folder / "stats.json"
        command = [self.program, "render", scene, "-o", self.folder / "a.pfm", "--samples", 1, "--device", "cpu"]
        seconds, mebibytes = min(cost([*command, "--stats", stats, *flags], on_cpu=True) for _ in range(self.repeats))
        return seconds, mebibytes * 2**20, json.loads(stats.read_text())["peak_bytes"]

    def growth(self) -> None:
        bare = self.first_sample(self.write(triangles, 2), "--threads", 1)[0]
        print(f"To the first sample on one thread, less the {bare:.3f} s that two triangles take:")
        sizes = {triangles: 100_000, emissive_triangles: 20_000, nodes: 20_000, materials: 5_000, lights: 10_000}
        for fill, count in sizes.items():
            few, many = (self.first_sample(self.write(fill, n), "--threads", 1)[0] - bare for n in (count, 10 * count))
            print(
                f"{fill.__name__:18} {count:7}: {few:.3f} s | ten times: {many:.3f} s | {many / few:.1f}×", flush=True
            )

    def instances(self) -> None:
        seconds, resident, counted = self.first_sample(self.write(instances, 10**6))
        print(f"A million instances: {seconds:.2f} s, {counted / 1e6:.0f} MB counted, {resident / 1e6:.0f} MB resident")

    def big(self, with_blender: bool) -> None:
        scene = self.write(triangles, 10**7)
        seconds, resident, counted = self.first_sample(scene)
        print(
            f"Ten million triangles: {seconds:.2f} s, {counted / 1e7:.0f} B each counted, {resident / 1e7:.0f} resident"
        )
        if with_blender:
            command = peers.command("cycles", scene, self.folder / "cycles", "--samples", 1, "--cold")
            theirs, mebibytes = cost(command, on_cpu=True)
            print(f"Blender: {theirs:.2f} s, {mebibytes * 2**20 / 1e7:.0f} B each resident | {theirs / seconds:.1f}×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("parts", nargs="*", default=["growth", "instances", "big"])
    parser.add_argument("--blender", action="store_true", help="give it the big file too, once")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.program, Path(scratch), args.repeats)
        parts: dict[str, Callable[[], None]] = {
            "growth": bench.growth,
            "instances": bench.instances,
            "big": partial(bench.big, args.blender),
        }
        for part in args.parts:
            parts[part]()


if __name__ == "__main__":
    main()
