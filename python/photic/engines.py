"""Engines: a device and its memory."""

import warnings
from collections.abc import Callable
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _photic import api
from _photic.records import DeviceInfo, EngineOptions, EngineStats

from . import _options
from ._arrays import mesh_data
from ._calls import Path, callback, check, decode, encode, receive_text, record
from ._handles import Handle
from .errors import Notice


def devices() -> list[DeviceInfo]:
    """The CPU and each GPU, or the reason that there is none."""
    found: list[DeviceInfo] = []
    receive = callback(api.photic_device_receiver, lambda info: found.append(record(DeviceInfo, info.contents)))
    api.photic_list_devices(receive, None)
    return found


shown_notices: dict[Any, Any] = {}


def warn(text: str) -> None:
    """Each text once, and with no line of this package as its place."""
    warnings.warn_explicit(text, Notice, "photic", 0, "photic", shown_notices)


class Engine(Handle):
    """`notice` is told what was skipped, mended or moved. `cuda_context` is the address of a CUcontext of yours."""

    def __init__(
        self,
        *,
        notice: Callable[[str], object] = warn,
        cuda_context: int | None = None,
        **options: Unpack[EngineOptions],
    ) -> None:
        struct = _options.make(api.photic_engine_options, options)
        struct.notice = callback(api.photic_engine_options_notice, lambda text: notice(decode(text)))
        struct.cuda_context = cuda_context
        self._create(api.photic_engine_create, api.photic_engine_destroy, None, struct)
        self._live().kept["notice"] = struct

    @property
    def stats(self) -> EngineStats:
        return record(EngineStats, api.photic_engine_get_stats(self._live()))

    def set_cuda_context(self, context: int | None) -> None:
        """Returns to the GPU after a fault. Nothing else may use the engine meanwhile."""
        self._call(api.photic_engine_set_cuda_context, context)

    def read_note(self, checkpoint: Path) -> str:
        return receive_text(self._call, api.photic_checkpoint_read_note, encode(checkpoint))

    def make_normals(self, positions: ArrayLike, indices: ArrayLike | None = None) -> NDArray[np.float32]:
        """Smooth wherever triangles share a vertex."""
        kept: list[object] = []
        mesh = mesh_data(kept, positions, indices)
        normals = np.empty((mesh.vertex_count, 3), np.float32)
        check(api.photic_mesh_make_normals, self._live(), mesh, normals.ctypes)
        return normals

    def make_tangents(
        self, positions: ArrayLike, indices: ArrayLike | None = None, *, normals: ArrayLike, uvs: ArrayLike
    ) -> NDArray[np.float32]:
        kept: list[object] = []
        mesh = mesh_data(kept, positions, indices, normals, uvs)
        tangents = np.empty((mesh.vertex_count, 4), np.float32)
        check(api.photic_mesh_make_tangents, self._live(), mesh, tangents.ctypes)
        return tangents
