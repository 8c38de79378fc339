"""Images on the GPU, on the stand-in driver, whose memory the CPU can read."""

import os
from pathlib import Path

import pytest

import photic

START = """
    import ctypes, gc, numpy as np, photic
    from photic._arrays import view
    from photic.pictures import capsule_pointer

    class Tensor(ctypes.Structure):
        _fields_ = [("data", ctypes.c_void_p), ("device", ctypes.c_int32 * 2), ("rank", ctypes.c_int32),
                    ("dtype", ctypes.c_uint8 * 4), ("shape", ctypes.POINTER(ctypes.c_int64))]

    def pixels(image):
        return view(image.address, image.dtype, *image.shape)

    engine = photic.Engine(device="cuda")
    scene = photic.Scene(engine)
    scene.add_object(scene.add_shape("cube"))
    scene.commit()
    render = photic.Render(scene, size=(6, 4), samples=1).converge()
"""


@pytest.fixture
def on_gpu(run_script):
    if "no CUDA kernels" in (photic.devices()[-1].problem or ""):
        pytest.skip("built with PHOTIC_CUDA=OFF")
    driver = Path(os.environ["PHOTIC_PROGRAM"]).parent / "tests/fake_cuda"
    return lambda code: run_script(START + code, LD_LIBRARY_PATH=str(driver))


def test_dlpack_lends_the_radiance_and_outlasts_the_render(on_gpu):
    code = """
    expected = render.radiance()
    capsule = render.cuda_radiance().__dlpack__(stream=1, max_version=(1, 0))
    render.set_options(size=(60, 40))
    try:
        render.cuda_radiance()
    except BufferError:
        print("refused")
    engine.close()
    del render, scene
    gc.collect()
    tensor = Tensor.from_address(capsule_pointer(capsule, b"dltensor"))
    print(tensor.device[:], tensor.dtype[:], tensor.shape[:tensor.rank])
    print(np.allclose(view(tensor.data, np.float32, 4, 6, 4), expected))

    counts = ctypes.CDLL("libcuda.so.1").fake_cuda
    counts.restype = ctypes.POINTER(ctypes.c_long * 10)
    contexts = lambda: counts().contents[9]
    print(contexts())
    del capsule
    print(contexts())
    """
    assert on_gpu(code).splitlines() == ["refused", "[2, 0] [2, 32, 1, 0] [4, 6, 4]", "True", "1", "0"]


def test_a_lent_output_holds_the_render_still(on_gpu):
    code = """
    render.set_options(aov=["mask"])
    mask = render.cuda_output("mask")
    print(mask.dtype, np.array_equal(pixels(mask)[..., 0], render.output("mask")), pixels(mask).max() > 0)
    try:
        render.set_options(seed=1)
    except BufferError:
        print("refused")
    del mask
    render.set_options(seed=1)
    """
    assert on_gpu(code).splitlines() == ["uint32 True True", "refused"]


def test_a_picture_passes_through_callbacks_into_gpu_memory(on_gpu):
    code = """
    def paint(source, output):
        pixels(output)[...] = (0, 0, 1, 1)

    render.display.set_options(denoise="none", dither=False)
    render.display.use_cuda_callbacks()
    render.display.set_passes([photic.Pass(paint)])
    other = photic.Render(scene, size=(6, 4), samples=1).converge()
    out = photic.CudaImage(other.cuda_radiance().address, np.uint8, 4, 6, 4)
    render.display.read_cuda(render, out)
    print(pixels(out)[2, 3])
    try:
        render.display.read_cuda(render, other.cuda_radiance())
    except photic.InvalidError:
        print("refused")
    """
    assert on_gpu(code).splitlines() == ["[  0   0 255 255]", "refused"]


def test_the_cpu_lends_no_gpu_image():
    scene = photic.Scene(photic.Engine(device="cpu"))
    scene.commit()
    with pytest.raises(photic.UnavailableError):
        photic.Render(scene, size=(2, 2), samples=1).converge().cuda_radiance()
