/* Numbering the groups that lights, emissive materials and the environment name. */
#include <string.h>

#include "scene/flat/parts.h"

enum { LONGEST_NAME = 64 };

/* A name becomes part of a layer's and of a file's. */
static photic_status check_name(const char *name, photic_error *error) {
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    if (!name[length] && length <= LONGEST_NAME) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "the group \"%.100s\" must be at most %d letters, digits, _ and -", name,
                LONGEST_NAME);
}

uint32_t light_group_number(const FlatScene *flat, const char *name) {
    for (uint32_t i = 0; name && i < flat->light_group_count; i++)
        if (!strcmp(flat->light_groups[i], name)) return i + 1;
    return 0;
}

static photic_status add_group(Flattener *flattener, const char *name) {
    FlatScene *flat = flattener->flat;
    if (!name || !*name || light_group_number(flat, name)) return PHOTIC_OK;
    TRY(check_name(name, flattener->error));
    if (flat->light_group_count == MOST_LIGHT_GROUPS)
        return fail(flattener->error, PHOTIC_INVALID, "the group \"%s\" is one more than the %d that a scene may have",
                    name, MOST_LIGHT_GROUPS);
    flat->light_groups[flat->light_group_count++] = name;
    return PHOTIC_OK;
}

photic_status number_light_groups(Flattener *flattener) {
    const Scene *scene = flattener->scene;
    FlatScene *flat = flattener->flat;
    for (size_t i = 0; i < scene->lights.count; i++) TRY(add_group(flattener, scene->lights.items[i].options.group));
    for (size_t i = 0; i < scene->materials.count; i++)
        TRY(add_group(flattener, scene->materials.items[i].options.group));
    TRY(add_group(flattener, scene->environment.group));
    flat->kernel.has_light_groups = flat->light_group_count > 0;
    flat->kernel.environment.light_group = light_group_number(flat, scene->environment.group);

    Quad *ambients = NULL;
    for (size_t i = 0; i < scene->lights.count; i++) {
        const SceneLight *light = &scene->lights.items[i];
        uint32_t group = light_group_number(flat, light->options.group);
        if (!group || light->options.type != PHOTIC_LIGHT_AMBIENT || !light_is_on(flattener, light)) continue;
        if (!ambients)
            ambients = flat_array(flattener, flat->kernel.environment.group_ambients, flat->light_group_count);
        if (!ambients) return PHOTIC_OUT_OF_MEMORY;
        ambients[group - 1] = quad_of(vector_add(vector_of_quad(ambients[group - 1]), light_color(&light->options)), 0);
    }
    return PHOTIC_OK;
}
