#!/usr/bin/env python3
"""How fast the viewer orbits in a 1280×720 page, at what traced size, and how soon its final render gives way.

viewer.py build/photic kitchen.json [--no-browser] [options of photic view]
"""

import argparse
import math
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from arrays import Json
from viewer_client import Browser, Viewer, wait_for

WARM_UP_SECONDS = 2

# Swings the pointer at 60 Hz, and notes the status of each picture once it is on the canvas.
ORBIT_IN_PAGE = """
const [seconds, finish] = arguments, frame = document.querySelector("#frame"), shown = [], start = performance.now();
const time = () => (performance.now() - start) / 1000;
const point = (type) => frame.dispatchEvent(
  new PointerEvent(type, { pointerId: 1, clientX: 640 + 40 * Math.sin(2 * time()), clientY: 360 }));
import("./store.js").then(({ on }) => {
  on("news", ({ status, picture }) => picture && shown.push({ ...status, time: time() }));
  point("pointerdown");
  const mover = setInterval(() => point("pointermove"), 1000 / 60);
  setTimeout(() => (clearInterval(mover), point("pointerup"), finish(shown)), 1000 * seconds);
});
"""


def orbit_in_page(viewer: Viewer, folder: Path, seconds: float) -> list[Json]:
    browser = Browser(folder)
    try:
        browser.open(viewer.address, 1280, 720)
        browser.type("body", "p")  # without panels, the picture fills the page
        wait_for(lambda: browser.run("return document.querySelector('#frame').clientWidth") == 1280)
        return list(browser.command("/execute/async", script=ORBIT_IN_PAGE, args=[seconds]))
    finally:
        browser.close()


def orbit_over_http(viewer: Viewer, seconds: float) -> list[Json]:
    camera, start = viewer.call("values", group="camera")["outcome"], time.perf_counter()
    x, y, z = (a - b for a, b in zip(camera["position"], camera["target"], strict=True))

    def swing() -> None:
        while (now := time.perf_counter() - start) < seconds:
            angle = math.pi * 40 / 720 * math.sin(2 * now)
            offset = x * math.cos(angle) - z * math.sin(angle), y, x * math.sin(angle) + z * math.cos(angle)
            viewer.edit(
                "camera", **camera | {"position": [a + b for a, b in zip(camera["target"], offset, strict=True)]}
            )
            time.sleep(1 / 60)

    shown, serial = [], 0
    with ThreadPoolExecutor(1) as pool:
        swinging = pool.submit(swing)
        while time.perf_counter() - start < seconds:
            news, picture = viewer.news(serial)
            serial = news["serial"]
            if picture:
                shown.append(news["status"] | {"time": time.perf_counter() - start})
        swinging.result()
    return shown


def report_orbit(shown: list[Json], seconds: float) -> None:
    """Only the first picture of each view counts."""
    views = list({status["edits"]: status for status in reversed(shown) if status["time"] > WARM_UP_SECONDS}.values())
    sizes = sorted(status["traced"] for status in views)
    smallest, median = ("×".join(map(str, size)) for size in (sizes[0], sizes[len(sizes) // 2]))
    print(f"orbit: {len(views) / seconds:.1f} pictures a second, traced at {median} (at least {smallest})")


def report_cancelling(viewer: Viewer, repeats: int) -> None:
    """A call about the scene is answered only once the final render or its denoiser has stopped."""
    rng, waits = random.Random(0), []
    viewer.edit("render", samples=100_000)
    for _ in range(repeats):
        time.sleep(rng.uniform(0.2, 1))
        start = time.perf_counter()
        viewer.values("display")
        waits.append(1000 * (time.perf_counter() - start))
    print(f"cancelling: {statistics.median(waits):.1f} ms, at most {max(waits):.1f} ms in {repeats} tries")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--no-browser", action="store_true", help="count the pictures at an HTTP client")
    parser.add_argument("--seconds", type=float, default=10, help="of orbiting")
    parser.add_argument("--cancellations", type=int, default=40)
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as name:
        folder, seconds = Path(name), WARM_UP_SECONDS + arguments.seconds
        viewer = Viewer(
            str(arguments.program.resolve()), folder, arguments.scene.resolve(), "--size", "1280x720", *flags
        )
        try:
            shown = orbit_over_http(viewer, seconds) if arguments.no_browser else orbit_in_page(viewer, folder, seconds)
            report_orbit(shown, arguments.seconds)
            if arguments.cancellations:
                report_cancelling(viewer, arguments.cancellations)
        finally:
            viewer.stop()


if __name__ == "__main__":
    main()
