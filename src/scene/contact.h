/* Which solids touch something, and how far they must grow to overlap it instead. */
#pragma once
#include "scene/scene.h"

typedef struct Contacts {
    const Scene *scene;
    Box *boxes; /* of each object, in the world; free them with memory_free */
    double scene_size;
    size_t tests_left;
} Contacts;

photic_status contacts_create(const Scene *scene, Contacts *contacts, photic_error *error);

/* The distance along each of the mesh's axes; zero if the object stands clear. Each is a power of two, so that
 * instances of about the same size can share a grown mesh. */
Vector contact_growth(Contacts *contacts, size_t index);
