#!/usr/bin/env python3
"""Checks on a real GPU that torch shares Photic's images, and times that beside a copy through the host."""

import time
from collections.abc import Callable

import numpy as np
import torch

import photic


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    for _ in range(20):
        work()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1000 / 20


def paint_blue(source: photic.CudaImage, output: photic.CudaImage) -> None:
    torch.from_dlpack(output).copy_(torch.from_dlpack(source) * torch.tensor([0, 0, 1, 1], device="cuda"))
    torch.cuda.synchronize()


def main() -> None:
    scene = photic.Scene(photic.Engine(device="cuda"))
    scene.add_object(scene.add_shape("sphere"), scene.add_material(base_color=(0.8, 0.2, 0.1)))
    scene.commit()
    render = photic.Render(scene, size=(1920, 1080), samples=4).converge()
    expected, image = render.radiance(), render.cuda_radiance()
    tensor = torch.from_dlpack(image)
    assert tensor.is_cuda and tensor.data_ptr() == image.address
    assert torch.as_tensor(image, device="cuda").data_ptr() == image.address
    print(f"DLPack {milliseconds(lambda: torch.from_dlpack(render.cuda_radiance())):.2f} ms")
    print(f"Through the host {milliseconds(lambda: torch.from_numpy(render.radiance()).cuda()):.2f} ms")

    render.set_options(aov=["raw_depth"])
    depth = torch.from_dlpack(render.cuda_output("raw_depth"))[..., 0].cpu()
    assert np.array_equal(depth.numpy(), render.output("raw_depth"))

    picture = torch.empty(1080, 1920, 4, dtype=torch.uint8, device="cuda")
    torch.cuda.synchronize()
    render.display.set_options(denoise="none", dither=False)
    render.display.read_cuda(render, picture)
    assert np.abs(picture.cpu().numpy().astype(int) - render.picture()).max() <= 1
    render.display.use_cuda_callbacks()
    render.display.set_passes([photic.Pass(paint_blue)])
    render.display.read_cuda(render, picture)
    assert picture[..., :2].max() == 0 < picture[..., 2].max()

    scene.engine.close()
    del image
    assert np.allclose(tensor.cpu().numpy(), expected, 1e-4, 1e-6), "the tensor must outlast the render"
    print("passed")


if __name__ == "__main__":
    main()
