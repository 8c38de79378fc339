"""beside_extension.py before|after PICTURE: an installed Photic and a C++ extension work, whichever loads first."""

import ctypes
import sys
from pathlib import Path


def use_extension():
    extension = ctypes.CDLL("programs/libextension.so", ctypes.RTLD_GLOBAL)
    extension.extension_works.restype = ctypes.c_bool
    assert extension.extension_works()


def use_photic():
    import photic

    scene = photic.Scene(photic.Engine(device="cpu"))
    scene.load("all.json")
    scene.commit()
    photic.Render(scene, size=(48, 32), samples=2).converge().save("python.png")
    assert Path("python.png").read_bytes() == Path(sys.argv[2]).read_bytes()
    assert photic.render("chair.glb", size=(48, 32), samples=2, denoise="oidn").std() > 10


if sys.argv[1] == "before":
    use_extension()
use_photic()
use_extension()
