"""Renders: samples of a committed scene, as radiance and surface outputs."""

import ctypes
import json
import weakref
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from _photic import api, records

from . import _options
from ._arrays import view
from ._calls import Path, callback, choose, decode, encode, plain, receive_text, record
from ._handles import Handle
from .displays import Display, output_dtype
from .pictures import CudaImage, Picture
from .progress import end_progress, show_progress
from .scenes import Scene

Progress = bool | Callable[[records.RenderStats], bool | None]

# Which of a pixel's four values count; the other outputs have three.
CHANNELS: dict[str, int | slice] = dict.fromkeys(("depth", "raw_depth", "coverage", "shadow", "mask"), 0)
CHANNELS |= {"id": slice(4), "cryptomatte": slice(4)}
LAYERED = ("light_groups", "cryptomatte")


class Render(Handle):
    """Its options start from those of the scene file, if the scene was loaded from one."""

    _cancel = api.photic_render_cancel

    def __init__(self, scene: Scene, **options: Unpack[records.RenderOptions]) -> None:
        self.scene = scene
        struct = _options.update(_options.copy(scene._settings.render), options)
        self._create(api.photic_render_create, api.photic_render_destroy, scene, struct, lock=scene._lock)

    def _change(self, call: Callable[..., None], function: Any, *arguments: object) -> None:
        with self._lock:
            self.scene._require_idle()
            self._require_outputs_back()
            self.scene._hold(call, function, *arguments)

    @property
    def options(self) -> records.RenderOptions:
        options: records.RenderOptions = _options.read(self._get(api.photic_render_get_options))
        return options

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        width, height = self._get(api.photic_render_get_options).size
        return width, height

    @property
    def stats(self) -> records.RenderStats:
        return record(records.RenderStats, self._get(api.photic_render_get_stats))

    def set_options(self, **options: Unpack[records.RenderOptions]) -> None:
        """Keeps those that are not given. A change of the budget or of the surface outputs keeps the samples too."""
        struct = _options.update(self._get(api.photic_render_get_options), options)
        self._change(self._call, api.photic_render_set_options, struct)

    def set_camera(self, **options: Unpack[records.CameraOptions]) -> None:
        """Starts afresh through a camera of its own, or with no options through the scene's."""
        camera = _options.make(api.photic_camera_options, options) if options else None
        self._change(self._call, api.photic_render_set_camera, camera)

    # ---- Sampling ----

    def converge(self, progress: Progress = False) -> Self:
        """Samples until the budget is spent. `progress` is True for a bar, or a function that cancels with False."""
        watch = show_progress if progress is True else progress or None

        def follow(stats: Any) -> bool:
            if watch and watch(record(records.RenderStats, stats.contents)) is False:
                self._was_signalled.value = False
                return False
            return True

        try:
            self._change(self._run, api.photic_render_converge, callback(api.photic_progress, watch and follow), None)
        finally:
            if progress is True and self._pointer:
                end_progress(self.stats)
        return self

    def refine(self, seconds: float) -> records.RenderState:
        """Samples for about so long. However a render is cut into such calls, it ends with the same bytes."""
        self._change(self._run, api.photic_render_refine, seconds, state := api.photic_render_state())
        name: records.RenderState = plain(state)
        return name

    def cancel(self) -> None:
        """Stops the running call, or the next one, from any thread."""
        self._stop()

    # ---- Reading ----

    def radiance(self) -> NDArray[np.float32]:
        """Height × width × premultiplied RGBA in cd/m², with no denoiser, exposure or tone curve."""
        with self._lock:
            rgba = np.empty((*self.size[::-1], 4), np.float32)
            self._call(api.photic_render_read, rgba.ctypes, rgba.size)
        return rgba

    @cached_property
    def _lent(self) -> weakref.WeakSet[CudaImage]:
        return weakref.WeakSet()

    @cached_property
    def _lent_outputs(self) -> weakref.WeakSet[CudaImage]:
        return weakref.WeakSet()

    def _require_outputs_back(self) -> None:
        if self._lent_outputs:
            raise BufferError("an output on the GPU is still in use, and its memory would be freed; keep a clone")

    def cuda_radiance(self) -> CudaImage:
        """The same on the GPU. The next call overwrites it, so clone what you keep."""
        with self._lock:
            shape, address = (*self.size[::-1], 4), ctypes.c_void_p()
            if any(image.shape != shape for image in self._lent):
                raise BufferError("an image of another size is still in use, and its memory would be freed")
            self._call(api.photic_render_borrow_cuda_image, ctypes.byref(address))
            self._lent.add(image := CudaImage(address.value or 0, np.float32, *shape, owner=self._live()))
        return image

    @cached_property
    def display(self) -> Display:
        """What picture() and save() go through. Its options start from those of the scene file."""
        display = Display(self.scene.engine, **_options.read(self.scene._settings.display))
        self._dependants.add(display)
        return display

    def picture(self) -> Picture:
        """Denoised, exposed and tone-mapped."""
        return self.display.read(self)

    def save(self, path: Path) -> None:
        """The picture as .png, .jpg or .webp, or the radiance as .exr or .pfm, with the surface outputs."""
        self.display.save(self, path)

    def _repr_png_(self) -> bytes | None:
        return self.picture()._repr_png_() if self._pointer and self.stats.samples >= 1 else None

    def _output(self, name: records.Output) -> tuple[Any, NDArray[Any]]:
        """Good only under the lock."""
        image = api.photic_output_image()
        self._run(api.photic_render_get_output, choose(api.photic_output, name), image)
        return image, view(image.pixels, output_dtype(name), image.layer_count, image.height, image.width, 4)

    def output(self, name: records.Output) -> NDArray[Any]:
        """One of those in `aov`: height × width, and × channels if it has several. Any layers come first."""
        with self._lock:
            layers = self._output(name)[1][..., CHANNELS.get(name, slice(3))]
            return (layers if name in LAYERED else layers[0]).copy()

    def cuda_output(self, name: records.Output) -> CudaImage:
        """The same on the GPU, with all four channels. Clone or drop it before the render next changes."""
        with self._lock:
            self.scene._require_idle()
            image = api.photic_output_image()
            self._run(api.photic_render_borrow_cuda_output, choose(api.photic_output, name), image)
            shape = *([image.layer_count] if name in LAYERED else []), image.height, image.width, 4
            self._lent_outputs.add(lent := CudaImage(image.pixels, output_dtype(name), *shape, owner=self._live()))
        return lent

    @property
    def light_groups(self) -> list[str]:
        """The name of each layer of that output but the last, which has all other light."""
        with self._lock:
            image = self._output("light_groups")[0]
            return [decode(name) for name in image.groups[: image.layer_count - 1]]

    def draw_output(self, name: records.Output, layer: int = 0) -> Picture:
        with self._lock:
            picture = Picture(self._output(name)[1].shape[1:], np.uint8)
            self._run(
                api.photic_render_draw_output, choose(api.photic_output, name), layer, picture.ctypes, picture.size
            )
        return picture

    def describe_ids(self) -> Any:
        """The names behind the numbers of the outputs `id` and `mask`."""
        return json.loads(receive_text(self._call, api.photic_render_describe_ids))

    # ---- Checkpoints, and the parts of a split render ----

    def save_checkpoint(self, path: Path, note: str | None = None) -> None:
        """At any point, also from a progress callback. Engine.read_note gives the note back."""
        self._call(api.photic_render_save_checkpoint, encode(path), None if note is None else encode(note))

    def resume(self, path: Path) -> None:
        """Takes up a checkpoint in place of its samples. The budget and the surface outputs may differ."""
        self._change(self._call, api.photic_render_resume, encode(path))

    def add_range(self, first: int, count: int) -> None:
        """Makes its goal these samples of every pixel, beside those that it has."""
        self._change(self._call, api.photic_render_add_range, first, count)

    def even_out(self) -> None:
        """Samples until every pixel has as many as the one with the most."""
        self._change(self._run, api.photic_render_even_out)

    def merge(self, path: Path) -> None:
        """Adds the samples of a part's checkpoint."""
        self._change(self._call, api.photic_render_merge, encode(path))

    @property
    def part(self) -> records.Part:
        self._call(api.photic_render_get_part, part := api.photic_part())
        return record(records.Part, part)

    def combine(self, add_up: Callable[[NDArray[Any]], NDArray[Any]], is_leader: bool, first: int = 0) -> None:
        """Merges into the leader, called by all parts at once. `add_up` sums over them, as mpi4py's allreduce does."""

        def add(address: int, count: int, kind: api.Choice) -> None:
            values = view(address, {"float": "float32"}.get(plain(kind), plain(kind)), count)
            values[...] = add_up(values.copy())

        team = api.photic_team(callback(api.photic_team_sum, add), None, is_leader)
        self._change(self._call, api.photic_render_combine, team, first)

    # ---- Queries: x and y run from 0 to 1 from the top left ----

    def pick(self, x: float, y: float) -> records.Hit | None:
        self._call(api.photic_render_pick, x, y, hit := api.photic_hit())
        return record(records.Hit, hit, self.scene._item) if hit.object.stamp else None

    def sample_depths(self, x: float, y: float, reach: float) -> NDArray[np.float32]:
        """7 × 7 depths over a square that reaches `reach` picture heights each way. A miss gives 0."""
        depths = np.empty((7, 7), np.float32)
        self._call(api.photic_render_sample_depths, x, y, reach, depths.ctypes)
        return depths
