"""The render loop: a quick preview while things move, and the final render once they rest."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, Unpack

import numpy as np

from _photic import api, records

from . import _options
from ._arrays import view
from ._calls import callback, choose, record
from ._handles import Handle, Pointer
from .displays import Display, Planes
from .pictures import Picture
from .renders import Render
from .scenes import Scene

Part = TypeVar("Part", bound=Handle)


class Loop(Handle):
    """`render` and `display` are the options of the final render, over those of the scene file."""

    _cancel = api.photic_loop_interrupt
    picture: Picture | None = None
    """The latest."""

    def __init__(
        self,
        scene: Scene,
        *,
        render: records.RenderOptions | None = None,
        display: records.DisplayOptions | None = None,
        **options: Unpack[records.LoopOptions],
    ) -> None:
        self.scene = scene
        self._settings = _options.settings_over(scene._settings, render, display)
        struct = _options.make(api.photic_loop_options, options)
        self._create(api.photic_loop_create, api.photic_loop_destroy, scene, self._settings, struct, lock=scene._lock)

    def set_settings(
        self, *, render: records.RenderOptions | None = None, display: records.DisplayOptions | None = None
    ) -> None:
        """Keeps the options that are not given. A change of the budget or of the display keeps the samples too."""
        settings = _options.settings_over(self._settings, render, display)
        with self._lock:
            self.scene._require_idle()
            self.render._require_outputs_back()
            self._call(api.photic_loop_set_settings, settings)
        self._settings, self.display._options = settings, settings.display

    def show_output(self, name: records.Output | None) -> None:
        """Shows a surface output in place of the picture, or with None the picture again."""
        output = api.PHOTIC_OUTPUT_COUNT if name is None else choose(api.photic_output, name)
        self._call(api.photic_loop_show_output, output)

    def add_sync(self, sync: Callable[[Scene], bool | None]) -> None:
        """`sync` edits the scene at the start of each tick. Returning True holds the preview."""
        scene = self.scene
        with self._lock:
            kept = self._live().kept
            hook = kept.setdefault(sync, callback(api.photic_sync, lambda _: bool(sync(scene))))
            self._call(api.photic_loop_add_sync, hook, None)

    def remove_sync(self, sync: Callable[[Scene], bool | None]) -> None:
        """Its wrapper stays, since a hook may remove itself while it runs."""
        if sync in self._live().kept:
            self._get(api.photic_loop_remove_sync, self._live().kept[sync], None)

    def tick(self) -> records.Frame:
        """Syncs, commits, works for about frame_time, and renews `picture`."""
        with self._lock:
            self.scene._require_idle()
            self.render._require_outputs_back()
            self._run(api.photic_loop_tick, frame := api.photic_frame())
            if frame.rgba and frame.is_new:
                self.picture = view(frame.rgba, np.uint8, frame.height, frame.width, 4).copy().view(Picture)
        return record(records.Frame, frame)

    def interrupt(self) -> None:
        """Makes the running tick return soon, from any thread."""
        self._stop()

    def _lend(self, kind: type[Part], get: Any) -> Part:
        part, pointer = kind.__new__(kind), Pointer(self._get(get))
        pointer.owner, pointer.kept = self._live(), self._live().kept
        part._adopt(pointer, self, self._lock)
        return part

    @cached_property
    def render(self) -> Render:
        """The final one, for picking, reading and saving between ticks."""
        render = self._lend(Render, api.photic_loop_get_render)
        render.scene, render.display = self.scene, self.display
        return render

    @cached_property
    def display(self) -> Display:
        display = self._lend(Display, api.photic_loop_get_display)
        display.engine, display._options, display._planes = self.scene.engine, self._settings.display, Planes()
        return display
