"""Decoding in Pillow. It cannot encode radiance."""

from PIL import Image

from wide.cases import Case, Timer, fastest


def decode(case: Case) -> float | None:
    return None if case.name in ("exr", "hdr") else fastest(lambda: Image.open(case.file).load())


TIMERS: dict[str, Timer] = {"decode": decode}
