"""From a file to a picture in one call."""

from typing import Unpack

from _photic import api, records

from . import _options
from ._calls import Path
from .engines import Engine
from .pictures import Picture
from .renders import Progress, Render
from .scenes import Scene


class Options(records.EngineOptions, records.ModelOptions, records.RenderOptions, records.DisplayOptions, total=False):
    """Those whose flags stand alone on the command line."""


def render(
    path: Path,
    /,
    *,
    camera: records.CameraOptions | None = None,
    environment: records.EnvironmentOptions | None = None,
    backdrop: records.BackdropOptions | None = None,
    progress: Progress = False,
    **options: Unpack[Options],
) -> Picture:
    """Frames, lights, renders and denoises a model or a scene file, as `photic render` does."""
    kinds = api.photic_engine_options, api.photic_model_options, api.photic_render_options, api.photic_display_options
    for_engine, for_model, for_render, for_display = _options.divide(options, *kinds)
    with Engine(**for_engine) as engine:
        scene = Scene(engine)
        scene.load(path, **for_model)
        scene.set_camera(**camera or {})
        scene.set_environment(**environment or {})
        scene.set_backdrop(**backdrop or {})
        scene.commit()
        result = Render(scene, **for_render)
        result.display.set_options(**for_display)
        return result.converge(progress).picture()
