/* The image files that a scene file names: each is decoded once, and several at a time. */
#include "base/parallel.h"
#include "io/image_file.h"
#include "io/scene_file/reader.h"

photic_status want_image(Reader *reader, const char *path, photic_image_id *id) {
    const json_t *known = json_object_get(reader->image_indices, path);
    if (known) {
        *id = reader->images.items[json_integer_value(known)].id;
        return PHOTIC_OK;
    }
    TRY(scene_add_image(reader->scene, &(Image){0}, id, reader->error));
    json_int_t index = (json_int_t)reader->images.count;
    WantedImage *wanted = array_push(reader->scene->host.memory, &reader->images);
    if (!wanted || json_object_set_new_nocheck(reader->image_indices, path, json_integer(index)))
        return out_of_memory(reader->error);
    *wanted = (WantedImage){.path = path, .id = *id, .place = reader->place};
    return PHOTIC_OK;
}

static void load_image(void *context, size_t index, int worker) {
    (void)worker;
    Reader *reader = context;
    WantedImage *wanted = &reader->images.items[index];
    Image image;
    wanted->error.status = image_read(&reader->scene->host, wanted->path, &image, &wanted->error);
    if (wanted->error.status == PHOTIC_OK) reader->scene->images.items[wanted->id.index].image = image;
}

photic_status load_wanted_images(Reader *reader) {
    parallel_for(reader->scene->host.threads, reader->images.count, load_image, reader);
    for (size_t i = 0; i < reader->images.count; i++) {
        const WantedImage *wanted = &reader->images.items[i];
        if (wanted->error.status == PHOTIC_OK) continue;
        reader->place = wanted->place;
        return fail(reader->error, wanted->error.status, "%s", wanted->error.message);
    }
    return PHOTIC_OK;
}
