"""Displays: from a render to a picture."""

import ctypes
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import DTypeLike

from _photic import api, records

from . import _options
from ._arrays import view
from ._calls import Path, callback, choose, encode
from ._handles import Handle
from .engines import Engine
from .pictures import CudaImage, Picture, cuda_address

if TYPE_CHECKING:
    from .renders import Render

Plane = Any  # height × width × 4: an array, or after use_cuda_callbacks a CudaImage that holds only during the call


class DenoiseInput(NamedTuple):
    color: Plane
    albedo: Plane | None
    normal: Plane | None
    outputs: dict[str, Plane]


class Pass(NamedTuple):
    run: Callable[[Plane, Plane], object]
    """Fills its second argument from the first: premultiplied linear RGBA, where 1 is the display's white."""
    resize: Callable[[int, int], tuple[int, int]] | None = None


def output_dtype(name: str) -> DTypeLike:
    return np.uint32 if name in ("id", "mask") else np.float32


class Planes:
    """Hands images to callbacks. Arrays are copies, so a callback may keep them."""

    uses_cuda = False

    def lend(self, address: int | None, image: Any, dtype: DTypeLike = np.float32) -> Plane | None:
        if not address:
            return None
        shape = image.height, image.width, 4
        return CudaImage(address, dtype, *shape) if self.uses_cuda else view(address, dtype, *shape).copy()

    def fill(self, function: Callable[[Any, Plane], object], given: object, address: int, image: Any) -> None:
        if self.uses_cuda:
            function(given, self.lend(address, image))
        else:
            function(given, output := np.zeros((image.height, image.width, 4), np.float32))
            view(address, np.float32, *output.shape)[...] = output

    def denoise(self, denoiser: Callable[[DenoiseInput, Plane], object], image: Any, output: int) -> None:
        guides = [self.lend(address, image) for address in (image.color, image.albedo, image.normal)]
        named = zip(api.photic_output.names, image.outputs, strict=True)
        outputs = {name: self.lend(address, image, output_dtype(name)) for name, address in named if address}
        self.fill(denoiser, DenoiseInput(guides[0], guides[1], guides[2], outputs), output, image)

    def wrap(self, step: Pass) -> api.photic_pass:
        def run(source: Any, target: Any) -> None:
            self.fill(step.run, self.lend(source[0].rgba, source[0]), target[0].rgba, target[0])

        def resize(address: int) -> None:
            size = (ctypes.c_uint32 * 2).from_address(address)
            if step.resize:
                size[0], size[1] = step.resize(*size)

        return api.photic_pass(callback(api.photic_pass_run, run), callback(api.photic_pass_resize, resize))


class Snapshot(Handle):
    """A copy of a render's picture. One thread can denoise it, with a display of its own, while another samples."""

    def __init__(self, display: "Display", render: "Render", path: Path | None = None) -> None:
        """Copies what the display needs to save the render to `path`, or with None to read it."""
        self.size = render.size
        target = None if path is None else encode(path)

        def take(_engine: object, *result: object) -> Any:
            with display._lock:
                return api.photic_display_take_snapshot(display._live(), render._live(), target, *result)

        render.scene._hold(self._create, take, api.photic_snapshot_destroy, display.engine)


class Display(Handle):
    """Denoises, exposes and tone-maps. An automatic exposure is measured once, so a sequence does not flicker."""

    _cancel = api.photic_display_cancel

    def __init__(self, engine: Engine, **options: Unpack[records.DisplayOptions]) -> None:
        self.engine = engine
        self._options = _options.make(api.photic_display_options, options)
        self._planes = Planes()
        self._create(api.photic_display_create, api.photic_display_destroy, engine, self._options)

    def _show(self, function: Any, render: "Render", *arguments: object) -> None:
        render.scene._hold(self._run, function, render._live(), *arguments)

    def _shape(self, render: "Render | Snapshot") -> tuple[int, int, int]:
        self._call(api.photic_display_get_size, size := (ctypes.c_uint32 * 2)(*render.size))
        return size[1], size[0], 4

    @property
    def exposure(self) -> float:
        """In stops, given or measured."""
        return float(self._get(api.photic_display_get_exposure))

    def set_options(self, **options: Unpack[records.DisplayOptions]) -> None:
        """Keeps those that are not given."""
        struct = _options.update(_options.copy(self._options), options)
        self._call(api.photic_display_set_options, struct)
        self._options = struct

    def meter(self, render: "Render") -> None:
        """Measures an automatic exposure anew, on a small render with this one's scene and options."""
        scene, options = render.scene, render._get(api.photic_render_get_options)
        scene._hold(self._run, api.photic_display_meter, scene._live(), options)

    def read(self, render: "Render | Snapshot") -> Picture:
        picture = Picture(self._shape(render), np.uint8)
        if isinstance(render, Snapshot):
            self._run(api.photic_display_read_snapshot, render._live(), picture.ctypes, picture.size)
        else:
            self._show(api.photic_display_read, render, picture.ctypes, picture.size)
        return picture

    def read_cuda(self, render: "Render", out: Any) -> None:
        """Fills a GPU array with no work pending on it, such as a torch tensor: height × width × 4 of uint8."""
        height, width, channels = shape = self._shape(render)
        self._show(api.photic_display_read_cuda, render, cuda_address(out, shape), height * width * channels)

    def save(self, render: "Render | Snapshot", path: Path) -> None:
        """A file is replaced whole or not at all."""
        if isinstance(render, Snapshot):
            self._run(api.photic_display_save_snapshot, render._live(), encode(path))
        else:
            self._show(api.photic_display_save, render, encode(path))

    def grade(self, radiance: Path, path: Path) -> None:
        """Makes a picture from radiance that was saved."""
        self._run(api.photic_display_grade, encode(radiance), encode(path))

    def check(self, path: Path) -> None:
        """Raises now what saving there would raise after a long render."""
        self._call(api.photic_display_check, encode(path))

    def cancel(self) -> None:
        """Stops the running denoiser, or the next one, from any thread."""
        self._stop()

    def set_denoiser(
        self, denoiser: Callable[[DenoiseInput, Plane], object] | None, outputs: Iterable[records.Output] = ()
    ) -> None:
        """Yours fills its second argument, wherever a built-in one would run. It also gets these surface outputs."""
        planes = self._planes
        run = callback(
            api.photic_denoise_callback, denoiser and (lambda image, output: planes.denoise(denoiser, image[0], output))
        )
        with self._lock:
            bits = sum(1 << choose(api.photic_output, name) for name in set(outputs))
            self._call(api.photic_display_set_denoiser_outputs, bits)
            self._get(api.photic_display_set_denoiser, run, None)
            self._live().kept["denoiser"] = run

    def set_passes(self, passes: Sequence[Pass]) -> None:
        """They run in order on pictures, after grading and upscaling."""
        chain = (api.photic_pass * len(passes))(*map(self._planes.wrap, passes))
        with self._lock:
            self._call(api.photic_display_set_passes, chain, len(passes))
            self._live().kept["passes"] = chain

    def use_cuda_callbacks(self, uses_cuda: bool = True) -> None:
        """Gives your denoiser and passes CudaImages. Their work must be complete when they return."""
        with self._lock:
            self._call(api.photic_display_use_cuda_callbacks, uses_cuda)
            self._planes.uses_cuda = uses_cuda
