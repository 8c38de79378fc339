"""Reads the plain .glb and .gltf files of the benchmark scenes: triangles, nodes, materials and images."""

import io
import json
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from PIL import Image

from arrays import Array, Json
from peers import require_known
from placement import affine

COMPONENTS = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
# The peers' emitters have one side, so the other is a copy this many metres behind.
BACK_GAP = 2e-4


@dataclass
class Triangles:
    positions: Array
    normals: Array
    uvs: Array
    indices: Array

    def transformed(self, matrix: Array) -> "Triangles":
        """A mirroring matrix keeps the front the front."""
        linear, offset = matrix[:3, :3].astype(np.float32), matrix[:3, 3].astype(np.float32)
        normals = self.normals @ np.linalg.inv(linear)
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
        indices = self.indices if np.linalg.det(linear) > 0 else self.indices[:, ::-1]
        return Triangles(self.positions @ linear.T + offset, normals, self.uvs, indices)

    def back(self) -> "Triangles":
        return Triangles(self.positions - BACK_GAP * self.normals, -self.normals, self.uvs, self.indices[:, ::-1])


def node_matrix(node: Json) -> Array:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    *axis, w = node.get("rotation", (0, 0, 0, 1))
    cross = np.cross(np.eye(3), axis)
    rotation = np.eye(3) + 2 * w * cross + 2 * cross @ cross
    return affine(rotation * node.get("scale", 1), node.get("translation", 0))


class Model:
    def __init__(self, path: Path) -> None:
        self.folder, text, blob = path.parent, path.read_bytes(), memoryview(b"")
        if text.startswith(b"glTF"):
            (length,) = struct.unpack_from("<I", text, 12)
            text, blob = text[20 : 20 + length], memoryview(text)[28 + length :]
        self.document: Json = json.loads(text)
        self.buffers = [self.file(entry["uri"]) if "uri" in entry else blob for entry in self.document["buffers"]]
        require_known(self.document.get("extensions", {}), ())

    def file(self, uri: str) -> memoryview:
        return memoryview((self.folder / unquote(uri)).read_bytes())

    def view(self, index: int) -> memoryview:
        view = self.document["bufferViews"][index]
        buffer: memoryview = self.buffers[view["buffer"]]
        return buffer[view.get("byteOffset", 0) :][: view["byteLength"]]

    def accessor(self, index: int) -> Array:
        entry = self.document["accessors"][index]
        require_known(entry, ("bufferView", "byteOffset", "componentType", "count", "type", "min", "max", "name"))
        item, width = np.dtype(COMPONENTS[entry["componentType"]]), WIDTHS[entry["type"]]
        stride = self.document["bufferViews"][entry["bufferView"]].get("byteStride", width * item.itemsize)
        view, offset = self.view(entry["bufferView"]), entry.get("byteOffset", 0)
        return np.ndarray((entry["count"], width), item, view, offset, (stride, item.itemsize))

    def image(self, texture: int) -> Image.Image:
        source = self.document["images"][self.document["textures"][texture]["source"]]
        return Image.open(io.BytesIO(self.file(source["uri"]) if "uri" in source else self.view(source["bufferView"])))

    def primitives(self, mesh: int) -> Iterator[tuple[Triangles, Json]]:
        """Each with its glTF material."""
        for primitive in self.document["meshes"][mesh]["primitives"]:
            require_known(primitive["attributes"], ("POSITION", "NORMAL", "TEXCOORD_0"))
            arrays = {name: self.accessor(index) for name, index in primitive["attributes"].items()}
            uvs = arrays.get("TEXCOORD_0", np.zeros((len(arrays["POSITION"]), 2)))
            indices = self.accessor(primitive["indices"]).reshape(-1, 3).astype(np.uint32)
            yield (
                Triangles(arrays["POSITION"], arrays["NORMAL"], uvs, indices),
                self.document["materials"][primitive["material"]],
            )

    def instances(self) -> dict[int, list[Array]]:
        """The world matrices of each mesh."""
        found: dict[int, list[Array]] = {}
        pending = [(index, np.eye(4)) for index in self.document["scenes"][self.document.get("scene", 0)]["nodes"]]
        while pending:
            index, parent = pending.pop()
            node = self.document["nodes"][index]
            matrix = parent @ node_matrix(node)
            pending += [(child, matrix) for child in node.get("children", [])]
            if "mesh" in node:
                found.setdefault(node["mesh"], []).append(matrix)
        return found
