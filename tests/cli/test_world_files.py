"""IES profiles and OpenVDB grids, from the file to the picture."""

import struct
from math import exp, pi
from pathlib import Path

import numpy as np
import pytest

from cases.parts import WHITE, floor, light, looking_down


def text(string):
    return struct.pack("<I", len(string)) + string.encode()


def mask(bits, index=None):
    return (0 if index is None else 1 << index).to_bytes(bits // 8, "little")


def node(size, child, tile=None, tile_value=0):
    """The child mask, the mask of active tiles and the values of an inner node."""
    values = np.zeros(size, "<f4")
    if tile is not None:
        values[tile] = tile_value
    return mask(size, child) + mask(size, tile) + b"\6" + values.tobytes()


def write_vdb(path, leaf, tile_value, name="density"):
    """Voxels of 0.1 m, the first centred at (1, 0, 0): a leaf indexed [x, y, z], and a tile beside it along +X."""
    transform = text("ScaleTranslateMap") + np.repeat([1, 0.1, 0.1, 10, 100, 5], 3).astype("<f8").tobytes()
    transform = transform.replace(struct.pack("<3d", 1, 1, 1), struct.pack("<3d", 1, 0, 0))
    root, full = struct.pack("<IfII3i", 1, 0, 0, 1, 0, 0, 0), b"\xff" * 64
    tree = root + node(32**3, 0) + node(16**3, 0, 16**2, tile_value) + full
    grid = (
        struct.pack("<II", 0, 1)
        + text("name")
        + text("string")
        + text(name)
        + transform
        + tree
        + full
        + b"\6"
        + leaf.astype("<f4").tobytes()
    )
    header = struct.pack("<qIII?", 0x56444220, 224, 10, 0, False) + b"00000000-0000-0000-0000-000000000000"
    descriptor = text(name) + text("Tree_float_5_4_3") + text("") + bytes(24)
    path.write_bytes(header + struct.pack("<Ii", 0, 1) + descriptor + grid)


@pytest.fixture
def vdb(photic):
    if not (Path(photic.program).parent / "photic-vdb").exists():
        pytest.skip("this build lacks OpenVDB")
    leaf = np.zeros((8, 8, 8))
    leaf[:, :, :4], leaf[:, :, 4:], leaf[:, 7] = 1, -5, np.nan
    write_vdb(photic.folder / "smoke.vdb", leaf, 2, name="fog")
    return photic.folder / "smoke.vdb"


def seen_through(x, z, **volume):
    volumes = [{"file": "smoke.vdb", "albedo": 0} | volume]
    return {"volumes": volumes, "environment": WHITE, "camera": looking_down(5, x=x, z=z)}


@pytest.mark.parametrize(("x", "z", "depth"), [(1.3, 0.1, 0.7), (1.3, 0.6, 0), (2.1, 0.6, 1.6), (0.95, 0.1, 0.35)])
def test_voxels_and_tiles_lie_where_the_grid_says(photic, vdb, x, z, depth):
    photic.expect(seen_through(x, z), exp(-depth))


def test_min_and_max_refit_the_active_voxels(photic, vdb):
    photic.expect(seen_through(-1.5, 0.5, min=[-3, 0, 0], max=[-1, 0.5, 1]), exp(-1))
    photic.expect(seen_through(-1, 0.5, min=[-3, 0, 0], max=[-1, 0.5, 1]), exp(-0.5))


def test_damaged_grids_are_refused(photic, vdb):
    photic.refused(seen_through(0, 0, grid="heat"), 'smoke.vdb: no grid is called "heat"; there are: fog')
    whole = vdb.read_bytes()
    for length in (0, 30, 90, 5000, len(whole) - 1):
        vdb.write_bytes(whole[:length])
        photic.refused(seen_through(0, 0), "smoke.vdb: the file ends too soon")
    vdb.write_bytes(whole.replace(text("fog"), b"\xff\xff\xff\xfffog"))
    photic.refused(seen_through(0, 0), "smoke.vdb: the file is damaged")
    vdb.unlink()
    photic.refused(seen_through(0, 0), "smoke.vdb: No such file")


def test_c_planes_run_counter_clockwise_seen_from_behind_the_lamp(photic):
    planes = "10 10 20 20 30 30 40 40 10 10"
    (photic.folder / "lamp.ies").write_text(f"TILT=NONE\n1 -1 1 2 5 1 2 0 0 0 1 1 9 0 90 0 90 180 270 360 {planes}")
    for x, z, candela in ((1, 0, 10), (0, -1, 20), (-1, 0, 30), (0, 1, 40)):
        scene = floor(lights=[light("spot", [0, 1, 0], 1, ies="lamp.ies")], camera=looking_down(x=x, z=z))
        photic.expect(scene, 0.5 / pi * candela * 0.5**1.5, samples=16)
    (photic.folder / "lamp.ies").write_text("TILT=NONE\n1 -1 1 2 5")
    photic.refused(scene, "lamp.ies: the file ends after 5 of the 13 numbers")


def test_real_profiles_give_their_own_candela(photic, assets):
    for path in sorted((assets / "ies").glob("*.ies")):
        numbers = np.array(path.read_bytes().split(b"TILT=NONE")[1].replace(b",", b" ").split(), float)
        rows, planes = int(numbers[3]), int(numbers[4])
        first_plane = numbers[13 + rows + planes :][:rows] * numbers[2] * numbers[10]
        for angle in np.radians([21, 58]):
            candela = np.interp(np.degrees(angle), numbers[13:][:rows], first_plane)
            camera = looking_down(width=1e-4, x=np.tan(angle))
            scene = floor(lights=[light("spot", [0, 1, 0], 1, ies=str(path))], camera=camera)
            photic.expect(scene, 0.5 / pi * candela * np.cos(angle) ** 3, 0.005, samples=4, label=path.name)
