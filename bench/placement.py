"""The 4×4 matrices that a scene file's keys stand for."""

import numpy as np
from numpy.typing import ArrayLike

from arrays import Array, Json

PLACEMENT_KEYS = ("position", "rotation", "scale")
AIM_KEYS = ("position", "target", "up")


def affine(linear: Array, translation: ArrayLike) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, translation
    return matrix


def placement(spec: Json) -> Array:
    linear = np.diag(np.broadcast_to(spec.get("scale", 1.0), 3))
    for axis, angle in enumerate(np.radians(spec.get("rotation", (0, 0, 0)))):
        turn, plane = np.eye(3), [(axis + 1) % 3, (axis + 2) % 3]
        turn[np.ix_(plane, plane)] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
        linear = turn @ linear
    return affine(linear, spec.get("position", 0))


def box(spec: Json) -> Array:
    """Takes the cube from -1 to 1 to a volume's box."""
    low, high = np.array([spec["min"], spec["max"]], float)
    return placement(spec) @ placement({"position": (low + high) / 2, "scale": (high - low) / 2})


def rectangle(spec: Json) -> Array:
    """Takes the square from -1 to 1 that faces +Z to a rect lamp."""
    return aim(spec) @ np.diag([-spec["size"][0] / 2, spec["size"][1] / 2, -1, 1])


def aim(spec: Json) -> Array:
    """Turns -Z towards the target."""
    back = np.subtract(spec["position"], spec.get("target", 0), dtype=float)
    back /= np.linalg.norm(back)
    right = np.cross(spec.get("up", (0, 1, 0)), back)
    if np.linalg.norm(right) < 1e-6:
        right = np.cross((0, 0, -1), back)
    right /= np.linalg.norm(right)
    return affine(np.column_stack([right, np.cross(back, right), back]), spec["position"])
