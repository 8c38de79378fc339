#!/usr/bin/env python3
"""Plots error over time for Photic, Photic with --plain, and Cycles, as an SVG. Every point is measured.

convergence.py build/photic OUT.svg SCENE.json ... [--scale 0.33] [--json points.json]
"""

import argparse
import json
import math
import tempfile
from html import escape
from pathlib import Path

import numpy as np

import peers
import pfm
from measure import Measure, relative_brightness, render_photic

Points = list[tuple[float, float]]
Curves = dict[str, Points]

COLORS = {"Photic": "#d9480f", "Photic --plain": "#e8a33d", "Cycles": "#3b6ea5"}
TIME_SHARES = (1 / 27, 1 / 9, 1 / 3, 1)
WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 220, 190, 58, 58, 44


def measure_curves(scene: Path, folder: Path, args: argparse.Namespace) -> Curves:
    """Seconds and error, by the measure of race.py. Photic's longest render takes as long as Cycles' longest."""
    size = ("--size", peers.scaled_size(scene, args.scale))
    *series, most = sorted(args.samples)
    prefix = folder / "cycles"
    peers.run(*peers.command("cycles", scene, prefix, "--samples", most, "--series", *series, "--seeds", 1, 2, *size))
    stats = peers.read_json(f"{prefix}.json")
    timings = {f"{prefix}-{samples}": seconds for samples, seconds in stats["series_seconds"].items()}
    timings[str(prefix)] = stats["sampling_seconds"]
    longest = min(stats["sampling_seconds"])
    reference, _ = render_photic(args.program, scene, folder / "photic", 3, "cpu", "--time", longest, *size)
    measure = Measure(reference)
    curves: Curves = {name: [] for name in COLORS}
    for name, seconds in timings.items():
        pair = [np.nan_to_num(pfm.read(Path(f"{name}-{seed}.pfm")), posinf=0) for seed in (1, 2)]
        brightness = relative_brightness(reference, (pair[0] + pair[1]) / 2)
        curves["Cycles"].append((min(seconds), measure.noise(pair) * brightness**2))
    for name, extra in (("Photic", []), ("Photic --plain", ["--plain"])):
        for share in TIME_SHARES:
            flags = ["--time", share * longest, *size, *extra]
            runs = [render_photic(args.program, scene, folder / "photic", seed, "cpu", *flags) for seed in (1, 2)]
            spent = sum(stats["sampling_seconds"] for _, stats in runs) / 2
            curves[name].append((spent, measure.noise([image for image, _ in runs])))
    return curves


class LogAxis:
    def __init__(self, values: list[float], start: float, end: float) -> None:
        self.low, self.high, self.start, self.end = min(values) / 1.4, max(values) * 1.4, start, end

    def place(self, value: float) -> float:
        return round(self.start + (self.end - self.start) * math.log(value / self.low, self.high / self.low), 1)

    def ticks(self) -> list[float]:
        steps = (1,) if self.high > 500 * self.low else (1, 3)
        values = [step * 10.0**power for power in range(-9, 9) for step in steps]
        return [value for value in values if self.low <= value <= self.high]


def text(x: float, y: float, words: str, attributes: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:g}" y="{y:g}" {attributes}>{escape(words)}</text>'


def panel(title: str, curves: Curves, left: float) -> list[str]:
    # A render that is shorter than its clock's tick has no place on the axis.
    curves = {name: [point for point in points if min(point) > 0] for name, points in curves.items()}
    times, errors = zip(*(point for points in curves.values() for point in points), strict=True)
    bottom, middle = TOP + HEIGHT, left + WIDTH / 2
    x, y = LogAxis(list(times), left, left + WIDTH), LogAxis(list(errors), bottom, TOP)
    parts = [text(middle, TOP - 8, title, 'text-anchor="middle" font-size="13" font-weight="600" fill="#222"')]
    for tick in x.ticks():
        parts.append(f'<path d="M{x.place(tick)} {TOP}V{bottom}" stroke="#e6e6e6"/>')
        parts.append(text(x.place(tick), bottom + 15, f"{tick:g}"))
    for tick in y.ticks():
        parts.append(f'<path d="M{left} {y.place(tick)}h{WIDTH}" stroke="#e6e6e6"/>')
        parts.append(text(left - 5, y.place(tick) + 4, f"{tick:g}", 'text-anchor="end"'))
    parts.append(f'<path d="M{left} {TOP}V{bottom}h{WIDTH}" stroke="#999" fill="none"/>')
    parts.append(text(middle, bottom + 33, "Seconds of sampling"))
    for name, points in reversed(curves.items()):
        places = [(x.place(seconds), y.place(error)) for seconds, error in points]
        line = " ".join(f"{across},{down}" for across, down in places)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{COLORS[name]}" stroke-width="2"/>')
        parts += [f'<circle cx="{across}" cy="{down}" r="3" fill="{COLORS[name]}"/>' for across, down in places]
    return parts


def plot(scenes: dict[str, Curves]) -> str:
    width, height = len(scenes) * (LEFT + WIDTH) + 30, TOP + HEIGHT + BOTTOM
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="Helvetica, Arial, sans-serif" font-size="11" fill="#555">',
        '<title>Error over time</title><rect width="100%" height="100%" rx="6" fill="#fff"/>',
        text(-TOP - HEIGHT / 2, 18, "Relative mean squared error", 'text-anchor="middle" transform="rotate(-90)"'),
    ]
    left = width / 2 - 135
    for name, color in COLORS.items():
        parts.append(f'<path d="M{left:g} 18h18" stroke="{color}" stroke-width="3" stroke-linecap="round"/>')
        parts.append(text(left + 24, 22, name, 'font-size="12" fill="#222"'))
        left += 50 + 5.5 * len(name)
    for index, (title, curves) in enumerate(scenes.items()):
        parts += panel(title, curves, 14 + LEFT + index * (LEFT + WIDTH))
    return "\n".join([*parts, "</svg>", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("output", type=Path)
    parser.add_argument("scenes", type=Path, nargs="*")
    parser.add_argument("--scale", type=float, default=0.33, help="of each scene's own width and height")
    parser.add_argument("--samples", type=int, nargs="+", default=[4, 12, 32], help="Cycles' points, two or more")
    parser.add_argument("--json", type=Path, help="keeps the points; its other scenes are drawn too")
    args = parser.parse_args()
    results = peers.read_json(args.json) if args.json and args.json.exists() else {}
    for scene in args.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            results[scene.stem] = measure_curves(scene, Path(scratch), args)
        if args.json:
            args.json.write_text(json.dumps(results))
    args.output.write_text(plot(results))


if __name__ == "__main__":
    main()
