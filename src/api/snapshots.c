/* Copies of what a display needs of a render, so that another thread can finish them while sampling goes on. */
#include <string.h>

#include "api/display.h"

typedef struct Copier {
    Memory *memory;
    photic_snapshot *snapshot;
    bool has_failed;
} Copier;

static void *copy(Copier *copier, const void *source, size_t size) {
    if (!source) return NULL;
    photic_snapshot *snapshot = copier->snapshot;
    void **block = memory_push(copier->memory, &snapshot->blocks.items, &snapshot->blocks.count, sizeof *block);
    if (block && (*block = memory_allocate_plane(copier->memory, size, 1))) return memcpy(*block, source, size);
    copier->has_failed = true;
    return NULL;
}

static void copy_picture(Copier *copier, Picture *picture) {
    size_t size = sizeof(Quad) * picture->width * picture->height;
    picture->radiance = copy(copier, picture->radiance, size);
    picture->transparency = copy(copier, picture->transparency, size);
    picture->albedo = copy(copier, picture->albedo, size);
    picture->normal = copy(copier, picture->normal, size);
    for (const Quad **output = picture->outputs; output < picture->outputs + PHOTIC_OUTPUT_COUNT; output++)
        *output = copy(copier, *output, memory_size(*output));
    for (GuidePlanes *guides = picture->detail; guides < picture->detail + 2; guides++)
        guides->planes = copy(copier, guides->planes, guide_planes_size(guides));
    Image *backdrop = copy(copier, picture->backdrop.image, sizeof *backdrop);
    if (backdrop) backdrop->pixels = copy(copier, backdrop->pixels, image_row_size(backdrop) * backdrop->height);
    picture->backdrop.image = backdrop;
}

static void copy_outputs(Copier *copier, OutputSet *outputs) {
    for (photic_output_image *image = outputs->images; image < outputs->images + PHOTIC_OUTPUT_COUNT; image++) {
        image->pixels = copy(copier, image->pixels, memory_size(image->pixels));
        const char **groups = copy(copier, image->groups, (image->layer_count - 1) * sizeof *groups);
        for (uint32_t i = 0; groups && i + 1 < image->layer_count; i++)
            groups[i] = copy(copier, groups[i], strlen(groups[i]) + 1);
        image->groups = groups;
    }
}

static photic_status fill(photic_display *display, photic_render *render, const char *path, photic_snapshot *snapshot,
                          photic_error *error) {
    TRY(gather_subject(display, render, path, &snapshot->subject, error));
    Copier copier = {&display->engine->memory, snapshot, false};
    copy_picture(&copier, &snapshot->subject.picture);
    copy_outputs(&copier, &snapshot->subject.outputs);
    return copier.has_failed ? out_of_memory(error) : PHOTIC_OK;
}

photic_status photic_display_take_snapshot(photic_display *display, photic_render *render, const char *path,
                                           photic_snapshot **snapshot, photic_error *error) {
    REQUIRE(snapshot);
    *snapshot = NULL;
    REQUIRE(display);
    REQUIRE(render);
    photic_snapshot *taken = allocate(&display->engine->memory, photic_snapshot, 1);
    photic_status status = taken ? fill(display, render, path, taken, error) : out_of_memory(error);
    if (status == PHOTIC_OK)
        *snapshot = taken;
    else
        photic_snapshot_destroy(taken);
    return memory_explain(&display->engine->memory, status, error);
}

void photic_snapshot_destroy(photic_snapshot *snapshot) {
    if (!snapshot) return;
    for (size_t i = 0; i < snapshot->blocks.count; i++) memory_free(snapshot->blocks.items[i]);
    memory_free(snapshot->blocks.items);
    output_set_release(&snapshot->subject.outputs);
    memory_free(snapshot);
}
