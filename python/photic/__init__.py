"""Photic, a physically based path tracer.

    picture = photic.render("chair.glb")    # a NumPy array

An Engine is a device and its memory. A Scene is what you edit; a commit makes it ready to trace. A Render gathers
samples of a committed scene as radiance. A Display turns a render into a picture. Keyword arguments are the options of
the scene file and the command line; `photic.records` has their types, and those of results.
"""

from _photic import records
from _photic.api import VERSION

from .displays import DenoiseInput, Display, Pass, Snapshot
from .engines import Engine, devices
from .errors import CancelledError, Error, InvalidError, Notice, OutOfMemoryError, OverBudgetError, UnavailableError
from .items import Image, Light, Material, Mesh, Object, Texture
from .loops import Loop
from .one_call import render
from .pictures import CudaImage, Picture
from .renders import Render
from .scenes import Scene

__version__ = VERSION
__all__ = [
    "CancelledError", "CudaImage", "DenoiseInput", "Display", "Engine", "Error", "Image", "InvalidError", "Light",
    "Loop", "Material", "Mesh", "Notice", "Object", "OutOfMemoryError", "OverBudgetError", "Pass", "Picture", "Render",
    "Scene", "Snapshot", "Texture", "UnavailableError", "devices", "records", "render",
]  # fmt: skip
