/* Cryptomatte 1.2 (Friedman and Jones 2015): for each pixel, the hashed names of what covers it, largest share first.
 */
#pragma once
#include "render/film.h"

enum { MATTE_OF_OBJECTS, MATTE_OF_MATERIALS, MATTE_TYPES };
enum { MATTE_LAYERS = 3 }; /* of each type; a layer holds two ranks, each a hash and a share */

/* MurmurHash3 of 32 bits, bent so that its bits are an ordinary float. */
uint32_t matte_hash(const char *name);

/* Fills MATTE_TYPES × MATTE_LAYERS planes from a film that has read mattes. */
photic_status resolve_mattes(const Scene *scene, const Film *film, Quad *planes, photic_error *error);

/* Each name with its hash, as JSON, to be freed with memory_free. NULL when out of memory. */
char *matte_manifest(const Scene *scene, const FlatScene *flat, int type);
