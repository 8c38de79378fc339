/* A loaded scene with its render loop, and what the page has changed in it. One thread uses a stage at a time. */
#pragma once
#include "values.h"

/* What a group of controls changes. */
typedef struct Target {
    photic_group group;
    uint32_t number;
} Target;

static inline bool is_numbered(photic_group group) {
    return group == PHOTIC_GROUP_OBJECT || group == PHOTIC_GROUP_MATERIAL || group == PHOTIC_GROUP_LIGHT;
}

/* A target that has been edited. */
typedef struct Edited {
    Target target;
    Values loaded; /* whose strings are gone */
    json_t *loaded_json, *name;
    ObjectValues object;          /* as it is now */
    double matrix[12], middle[3]; /* of an object, as it was loaded */
    bool is_moved;
    struct Edited *next;
} Edited;

typedef struct Stage {
    photic_scene *scene;
    photic_loop *loop;
    photic_settings settings;
    char *file, *folder; /* NULL in an empty scene */
    bool is_dropped;
    json_t *document; /* the scene file, or one that holds just the model */
    json_t *files;    /* its keys are the paths that an edit may name; the strings below point at them */
    const char *environment_file, *backdrop_file;
    uint32_t default_material; /* the number of the one that stands in for it, or UINT32_MAX */
    uint32_t loaded_lights, lights;
    Edited *edited; /* in the order of their first edits */
} Stage;

static inline bool is_added(const Stage *stage, Target target) {
    return target.group == PHOTIC_GROUP_LIGHT && target.number >= stage->loaded_lights;
}

typedef struct StageSource {
    const char *file;
    bool is_dropped; /* then the flags that speak of a particular model do not apply */
    bool (*may_read)(void *user, const char *path);
    photic_scene_progress watch;
    void *user;
} StageSource;

/* Destroy the stage even after a failure. */
photic_status stage_load(photic_engine *engine, const ViewerOptions *options, StageSource source, Stage **made,
                         photic_error *error);
void stage_destroy(Stage *stage);
/* Commits, and refuses a scene of which there can be no picture. */
photic_status stage_check(Stage *stage, photic_error *error);
/* Lets edits name `path` from now on, and makes it absolute. NULL stays NULL. */
photic_status stage_allow_file(Stage *stage, const char **path, photic_error *error);
bool is_scene_file(const char *path);

/* ---- targets.c ---- */

Edited *find_edited(const Stage *stage, Target target); /* or NULL */
photic_light_id light_at(const Stage *stage, uint32_t number);
photic_status target_get(const Stage *stage, Target target, Values *values, photic_error *error);
json_t *target_to_json(const Stage *stage, Target target);
const char *target_name(const Stage *stage, Target target); /* or NULL */
uint32_t target_count(const Stage *stage, photic_group group);
/* `edited` may be NULL, except for an object. */
photic_status target_set(Stage *stage, Target target, Edited *edited, const Values *values, photic_error *error);

/* ---- edits.c ---- */

/* A failure leaves the scene as it was. The number after the last light's adds one, and a null takes that away. */
photic_status stage_edit(Stage *stage, Target target, json_t *changes, photic_error *error);
/* Repeats the edits of `old` wherever the file says what it said then, and tells how many it had to leave out. */
size_t stage_inherit(Stage *stage, const Stage *old);
void edited_destroy(Edited *edited);

/* ---- description.c ---- */

json_t *stage_describe(const Stage *stage);
json_t *target_describe(const Stage *stage, Target target); /* its values now and as loaded; null if it is gone */

/* ---- saving.c ---- */

/* A scene file that renders as the stage does, from whatever folder. */
photic_status stage_to_scene_file(Stage *stage, json_t **saved, photic_error *error);
