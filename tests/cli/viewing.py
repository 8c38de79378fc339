"""What the viewer's tests share."""

import io

import numpy as np
from PIL import Image

from glb import Glb

MARKUP = "<img src=x onerror=\"document.title='taken'\"></script><b id=taken>&amp;"


def save_panels(path, names=("Left", "Middle", "Right"), colors=((0.8, 0.1, 0.1), (0.1, 0.8, 0.1), (0.1, 0.1, 0.8))):
    """Upright squares side by side. A name is both the node's and its material's, and may be None."""
    corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * 0.45
    square = corners, np.tile([0, 0, 1], (4, 1)), np.array([[0, 1, 2], [0, 2, 3]])
    glb = Glb()
    for place, (name, color) in enumerate(zip(names, colors, strict=False)):
        named = {"name": name} if name else {}
        glb.place(glb.mesh(square, glb.material(color, **named)), translation=[place - 1, 0, 0], **named)
    glb.save(path)
    return path


def png_of(pixels):
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(buffer, "PNG")
    return buffer.getvalue()


def pixels_of(content):
    return np.asarray(Image.open(io.BytesIO(content))).astype(int)


def picture_of(viewer):
    viewer.finish()
    return pixels_of(viewer.fetch("picture", format="png"))


def render_saved(photic, content):
    """From another folder than the scene's, as after a download."""
    path = photic.folder / "elsewhere" / "saved.json"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    result = photic.run(path, "saved.png")
    assert result.returncode == 0, result.stderr
    return pixels_of((photic.folder / "saved.png").read_bytes())
