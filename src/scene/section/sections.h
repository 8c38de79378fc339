/* Section planes, as geometry: what they cut gets a mesh of its own, with caps. */
#pragma once
#include "scene/prepare.h"

/* The last step of prepare_meshes. A cap with a colour has the slot after the object's own, plus its section's index.
 */
photic_status cut_by_sections(const Scene *scene, Prepared *prepared, photic_error *error);

bool is_cut_away(const Scene *scene, Vector point);
/* Stands for all in the scene that the cuts depend on. */
Key sections_key(const Scene *scene);
