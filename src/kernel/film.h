/* The running means of the film. */
#pragma once
#include "kernel/data.h"
#include "kernel/lanes/vec3.h"

KERNEL vuint film_index(const KernelView *view, vuint pixel) { return (pixel >> 16) * view->width + (pixel & 0xffffu); }

KERNEL vaddress film_place(const Kernel *kernel, vmask mask, uint32_t plane, vuint index) {
    return locate(mask, kernel->film.planes + (size_t)plane * kernel->view.width * kernel->view.height, index);
}

KERNEL vquad film_mean(const Kernel *kernel, vmask mask, uint32_t plane, vuint index) {
    return load_quad(film_place(kernel, mask, plane, index), 0);
}

/* `sum` is over the batch's samples, which make up `share` of all that the pixel then has. */
KERNEL void blend_into_plane(const Kernel *kernel, vmask mask, uint32_t plane, vuint index, vquad sum, vfloat share) {
    Quad scrap;
    vaddress mean = film_place(kernel, mask, plane, index);
    float count = (float)kernel->batch.samples;
    store_quad(writable(mask, mean, &scrap), 0,
               mix4(load_quad(mean, 0), with_w(divide(xyz(sum), grey(count)), sum.w / count), share));
}
