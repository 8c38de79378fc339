"""Images as users get them: arrays that notebooks show, and memory on the GPU."""

import ctypes
import struct
import zlib
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .errors import Error, InvalidError


class Picture(np.ndarray[Any, np.dtype[np.uint8]]):
    """Height × width × RGBA, in 8-bit sRGB with straight alpha. It is an array like any other, which notebooks show."""

    def __array_wrap__(self, array: Any, context: object = None, return_scalar: bool = False, /) -> Any:
        """What is computed from a picture is a plain array or a number."""
        return array[()] if return_scalar else array.view(np.ndarray)

    def _repr_png_(self) -> bytes | None:
        if self.dtype != np.uint8 or self.ndim != 3 or self.shape[2] not in (3, 4) or not self.size:
            return None
        height, width, channels = self.shape
        chunks = (
            b"IHDR" + struct.pack(">IIBBxxx", width, height, 8, 6 if channels == 4 else 2),
            b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in self), 3),
            b"IEND",
        )
        return b"\x89PNG\r\n\x1a\n" + b"".join(
            struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
        )


DLPACK_CUDA = 2
capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@cache
def driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


class CudaImage:
    """Memory on the GPU, for torch.from_dlpack, cupy.from_dlpack and their like. Nothing is copied."""

    def __init__(self, address: int, dtype: DTypeLike, *shape: int, owner: object = None) -> None:
        self.address, self.dtype, self.shape, self._owner = address, np.dtype(dtype), shape, owner

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {"data": (self.address, False), "shape": self.shape, "typestr": self.dtype.str, "version": 3}

    def __dlpack_device__(self) -> tuple[int, int]:
        ordinal, attribute = ctypes.c_int(), 9  # CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
        if driver().cuPointerGetAttribute(ctypes.byref(ordinal), attribute, ctypes.c_uint64(self.address)):
            raise Error("the image is no longer on a GPU")
        return DLPACK_CUDA, ordinal.value

    def __dlpack__(
        self, *, stream: object = None, max_version: object = None, dl_device: object = None, copy: bool | None = None
    ) -> object:
        """The image is complete, so no stream has to wait."""
        device = self.__dlpack_device__()
        if copy or dl_device not in (None, device):
            raise BufferError("a CudaImage can be shared, but not copied or moved")
        # NumPy makes the capsule, which keeps us alive, without reading a pixel. Only the device in it is wrong.
        lender = SimpleNamespace(__array_interface__=self.__cuda_array_interface__, image=self)
        capsule = np.asarray(lender).__dlpack__()
        after_data = capsule_pointer(capsule, b"dltensor") + ctypes.sizeof(ctypes.c_void_p)
        (ctypes.c_int32 * 2).from_address(after_data)[:] = list(device)
        return capsule


def cuda_address(array: Any, shape: tuple[int, int, int]) -> int:
    """Of a GPU array of bytes that is to be filled."""
    interface = array.__cuda_array_interface__
    address, is_read_only = interface["data"]
    is_dense = interface.get("strides") in (None, (shape[1] * shape[2], shape[2], 1))
    if tuple(interface["shape"]) != shape or np.dtype(interface["typestr"]) != np.uint8 or is_read_only or not is_dense:
        raise InvalidError(f"the array must be contiguous, writable uint8 of the shape {shape}")
    return int(address)
