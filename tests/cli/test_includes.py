"""Includes point only down the table in docs/architecture.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCES = sorted(
    path
    for folder in ("apps", "include", "src")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".c", ".h", ".cpp", ".cu")
)
LAYERS = re.findall(r"^\| `src/(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


def includes(folder):
    """Pairs of a file under the folder and what it includes: a path from the root, or a system header in brackets."""
    for source in (path for path in SOURCES if path.is_relative_to(ROOT / folder)):
        for name in re.findall(r'^#\s*include ("[^"]+"|<[^>]+>)', source.read_text(), re.MULTILINE):
            places = [(base / name[1:-1]).resolve() for base in (source.parent, ROOT / "src", ROOT / "include")]
            found = [str(place.relative_to(ROOT)) for place in places if place.is_file()]
            yield str(source.relative_to(ROOT)), found[0] if found else f"<{name[1:-1]}>"


def reaching(folder, *targets):
    pairs = list(includes(folder))
    assert pairs
    return [(source, target) for source, target in pairs if target.startswith(targets)]


def test_the_table_names_every_layer():
    assert sorted(LAYERS) == sorted(path.name for path in (ROOT / "src").iterdir() if path.is_dir())


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_includes_none_above_it(layer):
    assert not reaching(f"src/{layer}", "apps/", *(f"src/{above}/" for above in LAYERS[: LAYERS.index(layer)]))


@pytest.mark.parametrize("folder", ["apps", "include"])
def test_clients_and_the_api_know_no_internals(folder):
    assert not reaching(folder, "src/")


def test_kernels_stand_alone():
    outside = {target for _, target in includes("src/kernel") if not target.startswith("src/kernel/")}
    assert outside <= {"<math.h>", "<stdbool.h>", "<stddef.h>", "<stdint.h>", "<immintrin.h>", "<arm_neon.h>"}


def test_devices_share_only_what_lies_below_them():
    assert not reaching("src/device/bvh", "src/device/cpu/", "src/device/cuda/")
    assert not reaching("src/device/cuda", "src/device/cpu/")
    assert not reaching("src/device/cpu", "src/device/cuda/")


def test_only_devices_name_embree():
    assert all(source.startswith("src/device/") for source, _ in reaching(".", "<embree"))
