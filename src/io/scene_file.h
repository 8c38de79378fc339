/* Adding a scene file to a scene; docs/scene-file.md describes the format. */
#pragma once
#include "io/file.h"
#include "scene/scene.h"

/* `options` names the file; what else it gives, such as a variant, goes to each model of the file. After a failure,
 * the caller rolls the scene back, and `settings` and the camera, environment and backdrop are as they were. */
photic_status scene_file_load(Scene *scene, const photic_model_options *options, photic_settings *settings,
                              photic_error *error);

/* The same with the file's content at hand. */
photic_status scene_file_read(Scene *scene, const photic_model_options *options, Bytes content,
                              photic_settings *settings, photic_error *error);
