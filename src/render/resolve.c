#include "render/resolve.h"

#define LANES 1
#include "kernel/lanes/vec3.h"

/* The backdrop is dimmed as the catcher is by the objects, and the light that they bounce onto it is added. Over a
 * picture of the bare catcher, that gives the picture of the lit one. */
static void add_catcher(const Film *film, const photic_backdrop_options *backdrop, size_t pixel, vec3 *radiance,
                        vec3 *transparency) {
    vec3 lit = xyz(film_plane(film, PLANE_CATCHER_LIT)[pixel]), bare = xyz(film_plane(film, PLANE_CATCHER_BARE)[pixel]);
    vec3 lost = max3(sub(bare, lit), grey(0)), shadow = divide(lost, max3(bare, grey(TINY)));
    /* One alpha cannot hold a coloured shadow, so it takes the deepest and the rest returns as light. */
    if (backdrop->type == PHOTIC_BACKDROP_TRANSPARENT) shadow = grey(largest(shadow));
    vec3 bounce = max3(sub(lit, mul(bare, complement(shadow))), grey(0));
    vec3 color = make3(backdrop->shadow_color[0], backdrop->shadow_color[1], backdrop->shadow_color[2]);
    float strength = (float)backdrop->shadow_strength;
    vec3 kept = complement(scale(mul(shadow, complement(color)), strength));
    *transparency = add(*transparency, mul(xyz(film_plane(film, PLANE_CATCHER_COVER)[pixel]), kept));
    *radiance =
        add(add_scaled(*radiance, bounce, strength), mul(xyz(film_plane(film, PLANE_CATCHER_BEHIND)[pixel]), kept));
}

void resolve_film(const Film *film, const photic_backdrop_options *backdrop, Quad *radiance, Quad *transparency) {
    uint32_t planes = film->view.plane_count;
    for (size_t i = 0; i < film_pixel_count(film); i++) {
        Quad mean = film_plane(film, PLANE_RADIANCE)[i];
        float variance = vmax(mean.w - square(luminance(xyz(mean))), 0) / vmax((float)film->host.counts[i] - 1, 1);
        vec3 light = xyz(mean),
             through = planes > PLANE_TRANSPARENCY ? xyz(film_plane(film, PLANE_TRANSPARENCY)[i]) : grey(0);
        if (planes > PLANE_CATCHER_BARE) add_catcher(film, backdrop, i, &light, &through);
        radiance[i] = with_w(light, variance);
        if (transparency) transparency[i] = with_w(through, 0);
    }
}
