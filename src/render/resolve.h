/* From a film's planes to radiance and transparency. The math is in kernel/image/resolve.h. */
#pragma once
#include "render/film.h"

Resolve resolve_settings(const Scene *scene, const FlatScene *flat, const KernelView *view);

/* Resolves the host's copy of the film. `transparency` may be NULL. */
photic_status resolve_on_host(const Film *film, const Resolve *settings, Quad *radiance, Quad *transparency,
                              photic_error *error);
