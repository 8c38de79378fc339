"""The cases through the command line, as whole processes. It has no edits or queries."""

import os

import pfm
from arrays import Array
from peers import run
from wide import cases
from wide.cases import Case, Timer, fastest


def render(case: Case, *words: object, size: tuple[int, ...] = cases.GLANCE, out: str = "command.pfm") -> None:
    options = ("--size", "x".join(map(str, size)), "--device", case.device, "--filter", "box")
    run(os.environ["PHOTIC_PROGRAM"], "render", *words, "-o", case.folder / out, *options)


def load(case: Case) -> float:
    return fastest(lambda: render(case, case.file, "--samples", 1, "--plain"))


def decode(case: Case) -> float:
    return fastest(lambda: render(case, case.folder / "tiny.glb", "--samples", 1, "--backdrop", case.file))


def converge(case: Case) -> float:
    def shot(seed: int) -> Array:
        render(case, case.file, "--samples", cases.SAMPLES, "--seed", seed, size=cases.SHOT[case.size])
        return pfm.read(case.folder / "command.pfm")

    return cases.to_equal_error(shot)


def output(case: Case) -> float:
    flags = ("--samples", cases.SAMPLES, "--aov", case.name)
    return fastest(lambda: render(case, case.file, *flags, size=cases.SHOT[case.size], out="command.exr"))


def denoise(case: Case) -> float:
    flags = ("--samples", 1, "--denoise", case.name, "--denoise-quality", "high")
    return fastest(lambda: render(case, case.file, *flags, size=tuple(2 * side for side in cases.SHOT[case.size])))


def encode(case: Case) -> float:
    files = (case.folder / f"{case.size}.pfm", "-o", case.folder / f"command.{case.name}")
    flags = ("--denoise", "none", "--bits", 16 if case.name == "exr" else 0)
    return fastest(lambda: run(os.environ["PHOTIC_PROGRAM"], "grade", *files, *flags))


TIMERS: dict[str, Timer] = {timer.__name__: timer for timer in (load, decode, output, denoise, encode)}
TIMERS |= {"light": converge, "layer": converge}
