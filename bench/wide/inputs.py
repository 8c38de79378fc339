"""Writes the files that the cases read. The FBX and HDR files come from Blender, and are left out without it."""

import json
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

import pfm
from arrays import Json
from feature_scenes import MATERIALS, product, studio
from glb import Glb, Mesh, joined, knot, moved
from make_scenes import write
from peers import run
from wide.cases import SIZES, TRIANGLES, hills, picture

AIM = {"position": [-2, 3, 2], "target": [0, 0.4, 0]}
LIGHTS: dict[str, Json] = {
    "rect": {"lights": [AIM | {"type": "rect", "size": [1.5, 1], "intensity": 20}]},
    "sphere": {"lights": [AIM | {"type": "sphere", "radius": 0.4, "intensity": 30}]},
    "directional": {"lights": [AIM | {"type": "directional", "angular_diameter": 0.53, "intensity": 2}]},
    "spot": {"lights": [AIM | {"type": "spot", "radius": 0.2, "intensity": 40}]},
    "environment": {"environment": {"file": "huge.exr"}},
    "emitters": {},
}


def write_meshes(stem: Path, mesh: Mesh) -> None:
    positions, normals, triangles = mesh[0].astype("<f4"), mesh[1].astype("<f4"), mesh[2].astype("<i4")
    model = Glb()
    model.place(model.mesh(mesh, model.material((0.5, 0.5, 0.5))))
    model.save(stem.with_suffix(".glb"))

    with stem.with_suffix(".obj").open("w") as text:
        np.savetxt(text, positions, "v %.6f %.6f %.6f")
        np.savetxt(text, normals, "vn %.4f %.4f %.4f")
        np.savetxt(text, np.repeat(triangles + 1, 2, 1), "f %d//%d %d//%d %d//%d")

    fields = "".join(f"property float {name}\n" for name in ("x", "y", "z", "nx", "ny", "nz"))
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(positions)}\n{fields}"
    header += f"element face {len(triangles)}\nproperty list uchar int vertex_indices\nend_header\n"
    faces = np.zeros(len(triangles), "u1,(3,)<i4")
    faces["f0"], faces["f1"] = 3, triangles
    stem.with_suffix(".ply").write_bytes(header.encode() + np.hstack([positions, normals]).tobytes() + faces.tobytes())

    facets = np.zeros(len(triangles), "(3,)<f4,(3,3)<f4,<u2")
    facets["f1"] = positions[triangles]
    stem.with_suffix(".stl").write_bytes(bytes(80) + np.uint32(len(triangles)).tobytes() + facets.tobytes())

    vertices = "".join(f'<vertex x="{x:.6f}" y="{y:.6f}" z="{z:.6f}"/>' for x, y, z in positions.tolist())
    corners = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in triangles.tolist())
    body = f'<object id="1"><mesh><vertices>{vertices}</vertices><triangles>{corners}</triangles></mesh></object>'
    with zipfile.ZipFile(stem.with_suffix(".3mf"), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        link = '<Relationship Target="/3D/3dmodel.model" Type="x/3dmodel"/>'
        archive.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
        build = '<build><item objectid="1"/></build>'
        archive.writestr("3D/3dmodel.model", f"<model><resources>{body}</resources>{build}</model>")


def write_images(stem: Path, program: str) -> None:
    linear = picture(stem.name)
    for suffix in (".png", ".jpg", ".webp"):
        Image.fromarray((255 * linear.clip(0, 1) ** 0.45).astype(np.uint8)).save(stem.with_suffix(suffix), quality=92)
    pfm.write(stem.with_suffix(".pfm"), linear)
    run(program, "grade", stem.with_suffix(".pfm"), "-o", stem.with_suffix(".exr"), "--bits", 16)


def write_scenes(folder: Path) -> None:
    for name, material in MATERIALS.items():
        model = Glb()
        write(folder, name, model, product(model, material))
    for name, light in LIGHTS.items():
        model = Glb()
        studio(model)
        model.place(model.mesh(moved(knot(3, 4, 0.15), 1, (0, 0.5, 0)), model.material((0.7, 0.4, 0.2), 0.35)))
        if name == "emitters":
            spots = np.random.default_rng(5).uniform((-3, 1.5, -3), (3, 3, 3), (60, 3))
            tubes = joined([moved(knot(2, 3, 0.2, 16, 4), 0.1, spot) for spot in spots])
            glow = {"KHR_materials_emissive_strength": {"emissiveStrength": 20}}
            model.place(model.mesh(tubes, model.material((0, 0, 0), emissiveFactor=[1, 1, 1], extensions=glow)))
        write(
            folder, name, model, {"camera": {"position": [0.4, 2.2, 2.6], "target": [0, 0.4, 0], "fov_y": 40}} | light
        )


def write_all(folder: Path, program: str) -> None:
    done = folder / "inputs.json"
    if done.exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    for size in SIZES:
        write_meshes(folder / size, hills(TRIANGLES[size]))
        write_images(folder / size, program)
    write_scenes(folder)
    done.write_text(json.dumps(TRIANGLES))
