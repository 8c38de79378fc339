"""NumPy arrays on their way into C and out of it."""

import ctypes
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from _photic import api

from .errors import InvalidError


def shaped(name: str, value: ArrayLike, dtype: DTypeLike, *shape: int | None) -> NDArray[Any]:
    """A contiguous array, which is `value` itself if that is one. None in the shape is any length."""
    array = np.asarray(value)
    if array.ndim != len(shape) or any(wanted not in (None, n) for wanted, n in zip(shape, array.shape, strict=True)):
        wanted = " × ".join("N" if length is None else str(length) for length in shape)
        raise InvalidError(f"{name} must have the shape {wanted}, not {array.shape}")
    becomes_index = dtype is np.uint32 and array.dtype != dtype and array.size
    if becomes_index and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= 2**32):
        raise InvalidError(f"{name} must be whole numbers from 0 to 2³² − 1")
    return np.ascontiguousarray(array, dtype)


def pointer_to(kept: list[object], name: str, value: ArrayLike | None, dtype: DTypeLike, *shape: int | None) -> Any:
    """An address that holds as long as `kept`."""
    if value is None:
        return None
    kept.append(array := shaped(name, value, dtype, *shape))
    return array.ctypes.data


def matrix_rows(matrix: ArrayLike | None) -> bytes | None:
    if matrix is None:
        return None
    array = np.asarray(matrix, np.float64)
    if array.shape != (3, 4) and (array.shape != (4, 4) or array[3].tolist() != [0, 0, 0, 1]):
        raise InvalidError("a matrix must be 3 × 4, or 4 × 4 with a last row of 0, 0, 0, 1")
    return array.tobytes()


def view(address: int, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    """Of the library's memory, so it must be copied before a user sees it."""
    memory = (ctypes.c_char * (math.prod(shape) * np.dtype(dtype).itemsize)).from_address(address)
    return np.ndarray(shape, dtype, memory)


def mesh_data(
    kept: list[object],
    positions: ArrayLike,
    indices: ArrayLike | None,
    normals: ArrayLike | None = None,
    uvs: ArrayLike | None = None,
) -> api.photic_mesh_data:
    positions = shaped("positions", positions, np.float32, None, 3)
    count = len(positions)
    if indices is None and count % 3:
        raise InvalidError(f"without indices, the positions must come in threes, and there are {count}")
    data = api.photic_mesh_data(count, count // 3 if indices is None else len(np.atleast_1d(indices)))
    data.positions = pointer_to(kept, "positions", positions, np.float32, count, 3)
    data.indices = pointer_to(kept, "indices", indices, np.uint32, None, 3)
    data.normals = pointer_to(kept, "normals", normals, np.float32, count, 3)
    data.uvs[0] = pointer_to(kept, "uvs", uvs, np.float32, count, 2)
    return data


def image_data(kept: list[object], pixels: ArrayLike) -> api.photic_image_data:
    array = np.atleast_3d(pixels)
    types = {"uint8": api.PHOTIC_UINT8, "uint16": api.PHOTIC_UINT16, "float32": api.PHOTIC_FLOAT}
    dtype = "float32" if array.dtype.kind in "fb" else array.dtype.name
    if dtype not in types:
        raise InvalidError(f"pixels must be uint8, uint16 or floats, not {dtype}")
    address = pointer_to(kept, "pixels", array, dtype, None, None, None)
    height, width, channels = array.shape
    return api.photic_image_data(width, height, channels, types[dtype], address)
