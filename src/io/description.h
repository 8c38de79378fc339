/* What a scene holds, as JSON; docs/models.md lists the keys. */
#pragma once
#include "scene/scene.h"

/* Free `text` with memory_free. */
photic_status scene_describe(const Scene *scene, char **text, photic_error *error);
