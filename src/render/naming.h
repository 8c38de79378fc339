/* The numbers and names by which outputs tell objects and materials apart. */
#pragma once
#include "scene/flat/flat_scene.h"

/* Copies of a mesh that follow a named object without names of their own are its instances. */
typedef struct Identity {
    uint32_t scene_object; /* NONE for the automatic floor */
    uint32_t copy;
    uint32_t named; /* the scene object whose instance it is */
    uint32_t object, instance;
    uint32_t mask; /* counts all copies of all objects from 1 */
} Identity;

/* One for each of the kernels' instances, to be freed with memory_free. NULL when out of memory. */
Identity *identify_instances(const Scene *scene, const FlatScene *flat);

uint32_t kernel_material_count(const Scene *scene);

enum { NAME_SIZE_MOST = 256 };

/* The name in UTF-8, or one such as "object 3". `identity` is that of one of the kernels' instances. */
void name_object(const Scene *scene, Identity identity, char name[NAME_SIZE_MOST]);
void name_material(const Scene *scene, uint32_t material, char name[NAME_SIZE_MOST]);

/* What the numbers of `id` and `mask` stand for, as JSON, to be freed with memory_free. NULL when out of memory. */
char *table_of_names(const Scene *scene, const FlatScene *flat);

/* Takes over `json`, which may be NULL. Free the text with memory_free. */
struct json_t;
char *text_of_json(Memory *memory, struct json_t *json);
