#!/usr/bin/env python3
"""Seconds from an edit to the next picture of one sample, beside Cycles with persistent data.

The edits move the camera, change a material's colour, and move one object. Each figure is a median.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import bpy

import peers
import render_with_cycles as cycles


def median_seconds(edit: Callable[[], None], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        edit()
        bpy.ops.render.render()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def time_cycles(scene: Path, size: list[int], bounces: int, repeats: int) -> dict[str, float]:
    cycles.build(peers.read_json(scene), scene.resolve().parent)
    cycles.configure({"size": size, "bounces": bounces})
    own = bpy.context.scene
    own.render.use_persistent_data = True
    own.cycles.samples = 1
    objects = [item for item in own.objects if item.type == "MESH"]
    middle = objects[len(objects) // 2]
    nodes = middle.material_slots[0].material.node_tree.nodes
    color = next(node for node in nodes if node.type == "BSDF_PRINCIPLED").inputs["Base Color"].default_value

    def move_camera() -> None:
        own.camera.location.x += 0.01

    def change_material() -> None:
        color[0] = 0.9 * color[0] + 0.01

    def move_object() -> None:
        middle.location.x += 0.01

    bpy.ops.render.render()
    edits = {"camera": move_camera, "material": change_material, "object": move_object}
    return {name: median_seconds(edit, repeats) for name, edit in edits.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the build's edit_speed")
    parser.add_argument("scene", type=Path)
    parser.add_argument("--size", type=int, nargs=2, default=[320, 180])
    parser.add_argument("--bounces", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=7)
    args = parser.parse_args()
    ours = json.loads(peers.run(args.program, args.scene, *args.size, args.bounces))
    for name, theirs in time_cycles(args.scene, args.size, args.bounces, args.repeats).items():
        own = ours[name]
        print(
            f"{name:9} Photic {1e3 * own['median']:6.1f} ms (commit {1e3 * own['commit']:.2f}, "
            f"first {1e3 * own['first']:.0f})  Cycles {1e3 * theirs:6.0f} ms  {theirs / own['median']:.1f}x"
        )
    print(f"the longest cancellation at 1280x720 took {1e3 * ours['cancel']:.0f} ms")


if __name__ == "__main__":
    main()
