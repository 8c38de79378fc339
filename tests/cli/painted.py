"""Models with coordinates, colours and maps, and measurements of images."""

import numpy as np

import pfm
from glb import Glb


def image(photic, name, pixels):
    """Saves rows of RGB floats, and gives the file's name."""
    pfm.write(photic.folder / f"{name}.pfm", np.array(pixels, float))
    return f"{name}.pfm"


def model(photic, mesh, material, *, single_sided=False, attributes=None, **node):
    """A scene file's entry for one mesh, with OpenPBR parameters over a glTF material."""
    glb = Glb()
    index = glb.mesh(mesh, glb.material((1, 1, 1), doubleSided=not single_sided))
    for name, values in (attributes or {}).items():
        accessor = glb.accessor(np.array(values, "<f4"))
        glb.tables["meshes"][index]["primitives"][0]["attributes"][name] = accessor
    glb.place(index, name="Mesh", **node)
    path = photic.folder / f"model{len(list(photic.folder.glob('*.glb')))}.glb"
    glb.save(path)
    return {"file": path.name, "objects": {"Mesh": {"material": material}}}


def faceted(corners, triangles):
    points = np.array(corners, float)[np.ravel(triangles)].reshape(-1, 3, 3)
    normals = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return points.reshape(-1, 3), normals.repeat(3, 0), np.arange(3 * len(points)).reshape(-1, 3)


def blocks(picture, side):
    height, width, channels = picture.shape
    return picture.reshape(height // side, side, width // side, side, channels).mean((1, 3))
