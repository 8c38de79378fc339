/* A small scene that is described apart from the library, so that it can be both edited and built afresh. */
#pragma once
#include "gpu_app.h"

#define LANES 1
#include "kernel/sampler.h"

enum { TOYS = 8, PAINTS = 4, LAMPS = 3, MOST_PLACES = 6, SHEET_SIDE = 12, SHEET_VERTICES = SHEET_SIDE * SHEET_SIDE };
enum { MESH_SHEET, MESH_CUBE, MESH_WALL, MESHES };

typedef struct Toy {
    bool exists, is_hidden, is_blurred;
    uint32_t mesh, paint, place_count;
    double matrix[12];
    photic_instance places[MOST_PLACES];
} Toy;

typedef struct Playroom {
    Toy toys[TOYS];
    photic_material_options paints[PAINTS];
    photic_light_options lamps[LAMPS];
    bool has_lamp[LAMPS], has_section, is_sheet_blurred;
    photic_camera_options camera;
    photic_environment_options environment;
    photic_backdrop_options backdrop;
    float sheet[3 * SHEET_VERTICES], sheet_at_close[3 * SHEET_VERTICES];
    uint32_t random;

    /* Of the scene that was last built from it. */
    photic_object_id toy_ids[TOYS];
    photic_material_id paint_ids[PAINTS];
    photic_light_id lamp_ids[LAMPS];
    photic_mesh_id mesh_ids[MESHES];
    photic_texture_id texture;
} Playroom;

static inline double draw(Playroom *room, double low, double high) {
    return low + (high - low) * next_noise(&room->random);
}
static inline uint32_t pick(Playroom *room, uint32_t count) { return (uint32_t)draw(room, 0, count) % count; }

static inline void draw_place(Playroom *room, Toy *toy) {
    double angle = draw(room, 0, 6), size = draw(room, 0.2, 0.5), c = size * cos(angle), s = size * sin(angle);
    double x = draw(room, -1, 1), y = draw(room, 0, 1), z = draw(room, -1, 1);
    memcpy(toy->matrix, (double[]){c, 0, s, x, 0, size, 0, y, -s, 0, c, z}, sizeof toy->matrix);
}

static inline void draw_paint(Playroom *room, photic_material_options *paint) {
    *paint = photic_material_defaults();
    paint->base_color[pick(room, 3)] = draw(room, 0, 1);
    switch (pick(room, 8)) {
    case 0: paint->emission_luminance = draw(room, 1, 3); break;
    case 1: paint->geometry_opacity = 0.5; break;
    case 2: paint->transmission_weight = 1, paint->specular_roughness = 0; break;
    case 3: paint->base_metalness = paint->specular_roughness_anisotropy = 0.8; break;
    case 4:
        paint->displacement_map.stamp = 1, paint->displacement_triangles = 2000,
        paint->displacement_height = draw(room, 0, 0.2);
        break;
    case 5: paint->base_color_map.stamp = 1; break;
    default: break;
    }
}

static inline void draw_lamp(Playroom *room, photic_light_options *lamp) {
    *lamp = photic_light_defaults();
    lamp->type = pick(room, 4);
    lamp->position[0] = draw(room, -2, 2);
    lamp->position[1] = 3;
    lamp->intensity = draw(room, 1, 5);
}

static inline void draw_sheet(Playroom *room) {
    double phase = draw(room, 0, 6);
    for (int i = 0; i < SHEET_VERTICES; i++) {
        int column = i % SHEET_SIDE, row = i / SHEET_SIDE;
        vector_store(room->sheet + 3 * i, (Vector){0.2 * column - 1, 0.2 * sin(column + phase), 0.2 * row - 1});
        vector_store(room->sheet_at_close + 3 * i, (Vector){0.2 * column - 1, 0.3 * sin(row + phase), 0.2 * row - 1});
    }
}

static inline void furnish(Playroom *room, uint32_t seed) {
    *room = (Playroom){.random = seed, .has_lamp = {true}, .has_section = seed % 4 == 3};
    room->camera = photic_camera_defaults();
    room->environment = photic_environment_defaults();
    room->backdrop = photic_backdrop_defaults();
    for (int i = 0; i < TOYS; i++) {
        room->toys[i] = (Toy){.exists = i < TOYS - 2, .mesh = i % MESHES, .paint = pick(room, PAINTS)};
        draw_place(room, &room->toys[i]);
    }
    for (int i = 0; i < PAINTS; i++) draw_paint(room, &room->paints[i]);
    for (int i = 0; i < LAMPS; i++) draw_lamp(room, &room->lamps[i]);
    draw_sheet(room);
}

/* A map's stamp in the description only says that it has one. */
static inline photic_material_options paint_for(const Playroom *room, uint32_t index) {
    photic_material_options paint = room->paints[index];
    if (paint.displacement_map.stamp) paint.displacement_map = room->texture;
    if (paint.base_color_map.stamp) paint.base_color_map = room->texture;
    return paint;
}

static inline const double *end_of(const Toy *toy, double end[12]) {
    memcpy(end, toy->matrix, sizeof toy->matrix);
    end[3] += 0.2;
    return toy->is_blurred ? end : NULL;
}

static inline photic_status add_toy(App *app, Playroom *room, uint32_t index) {
    const Toy *toy = &room->toys[index];
    photic_object_options object = photic_object_defaults();
    double end[12];
    object.mesh = room->mesh_ids[toy->mesh];
    object.materials = &room->paint_ids[toy->paint];
    object.material_count = 1;
    object.matrix = toy->matrix;
    object.end_matrix = end_of(toy, end);
    TRY(photic_scene_add_object(app->scene, &object, &room->toy_ids[index], &app->error));
    TRY(photic_scene_set_visible(app->scene, room->toy_ids[index], !toy->is_hidden, &app->error));
    return photic_scene_set_instances(app->scene, room->toy_ids[index], 0, toy->place_count, toy->places, &app->error);
}

static inline photic_status blur_sheet(App *app, const Playroom *room) {
    return room->is_sheet_blurred
               ? photic_scene_blur_vertices(app->scene, room->mesh_ids[MESH_SHEET], room->sheet_at_close, &app->error)
               : PHOTIC_OK;
}

static inline photic_status add_parts(App *app, Playroom *room) {
    static const uint8_t TEXELS[] = {20, 250, 120, 60};
    photic_error *error = &app->error;
    photic_texture_options texture = photic_texture_defaults();
    TRY(photic_scene_add_image(app->scene, &(photic_image_data){2, 2, 1, PHOTIC_UINT8, TEXELS}, &texture.image, error));
    TRY(photic_scene_add_texture(app->scene, &texture, &room->texture, error));
    for (uint32_t i = 0; i < PAINTS; i++) {
        photic_material_options paint = paint_for(room, i);
        TRY(photic_scene_add_material(app->scene, &paint, &room->paint_ids[i], error));
    }
    uint32_t indices[6 * SHEET_VERTICES], count = 0;
    for (uint32_t i = 0; i < SHEET_VERTICES - SHEET_SIDE; i++)
        for (int k = 0; k < 6 && (i + 1) % SHEET_SIDE; k++)
            indices[count++] = i + (const uint32_t[]){0, SHEET_SIDE, 1, 1, SHEET_SIDE, SHEET_SIDE + 1}[k];
    photic_mesh_data sheet = {SHEET_VERTICES, count / 3, room->sheet, .indices = indices};
    TRY(photic_scene_add_mesh(app->scene, &sheet, &room->mesh_ids[MESH_SHEET], error));
    TRY(blur_sheet(app, room));
    photic_shape_options shape = photic_shape_defaults();
    shape.type = PHOTIC_SHAPE_CUBE;
    TRY(photic_scene_add_shape(app->scene, &shape, &room->mesh_ids[MESH_CUBE], error));
    shape.type = PHOTIC_SHAPE_CYCLORAMA;
    return photic_scene_add_shape(app->scene, &shape, &room->mesh_ids[MESH_WALL], error);
}

/* Objects and lamps are added in the order that they have in the edited scene, since random choices follow it. */
static inline photic_status build_playroom(App *app, Playroom *room) {
    const Playroom edited = *room;
    photic_error *error = &app->error;
    TRY(photic_scene_create(app->engine, &app->scene, error));
    TRY(add_parts(app, room));
    for (uint32_t place = 0; place < TOYS; place++)
        for (uint32_t i = 0; i < TOYS; i++) {
            if (room->toys[i].exists && edited.toy_ids[i].index == place) TRY(add_toy(app, room, i));
            if (i < LAMPS && room->has_lamp[i] && edited.lamp_ids[i].index == place)
                TRY(photic_scene_add_light(app->scene, &room->lamps[i], &room->lamp_ids[i], error));
        }
    if (room->has_section) TRY(photic_scene_add_section(app->scene, NULL, error));
    TRY(photic_scene_set_camera(app->scene, &room->camera, error));
    TRY(photic_scene_set_environment(app->scene, &room->environment, error));
    TRY(photic_scene_set_backdrop(app->scene, &room->backdrop, error));
    return photic_scene_commit(app->scene, NULL, error);
}

static inline photic_status edit_toy(App *app, Playroom *room) {
    uint32_t index = pick(room, TOYS);
    Toy *toy = &room->toys[index];
    photic_object_id id = room->toy_ids[index];
    photic_error *error = &app->error;
    double end[12];
    if (!toy->exists) return toy->exists = true, add_toy(app, room, index);
    switch (pick(room, 8)) {
    case 0: return toy->exists = false, photic_scene_remove_object(app->scene, id, error);
    case 1: return toy->is_hidden ^= true, photic_scene_set_visible(app->scene, id, !toy->is_hidden, error);
    case 2:
        return toy->paint = pick(room, PAINTS),
               photic_scene_set_slot(app->scene, id, 0, room->paint_ids[toy->paint], error);
    case 3: return toy->place_count /= 2, photic_scene_keep_instances(app->scene, id, toy->place_count, error);
    case 4: {
        uint32_t first = pick(room, toy->place_count < MOST_PLACES - 1 ? toy->place_count + 1 : MOST_PLACES - 1);
        /* Staggered, since rounding decides which of two faces in one plane is seen. */
        for (uint32_t i = first; i < first + 2; i++)

            toy->places[i] = (photic_instance){
                {draw(room, -2, 2), 0.1 * i, 0.03 * i}, {0, 0, 0, 1}, {0.5f, 0.6f, 0.7f}, {1, 0.2f * (float)i, 1}};
        if (toy->place_count < first + 2) toy->place_count = first + 2;
        return photic_scene_set_instances(app->scene, id, first, 2, toy->places + first, error);
    }
    default:
        draw_place(room, toy);
        toy->is_blurred = !pick(room, 6);
        return photic_scene_set_transform(app->scene, id, toy->matrix, end_of(toy, end), error);
    }
}

static inline photic_status edit_lamp(App *app, Playroom *room) {
    uint32_t i = pick(room, LAMPS);
    draw_lamp(room, &room->lamps[i]);
    if (room->has_lamp[i] && pick(room, 2))
        return photic_scene_set_light(app->scene, room->lamp_ids[i], &room->lamps[i], &app->error);
    room->has_lamp[i] ^= true;
    return room->has_lamp[i] ? photic_scene_add_light(app->scene, &room->lamps[i], &room->lamp_ids[i], &app->error)
                             : photic_scene_remove_light(app->scene, room->lamp_ids[i], &app->error);
}

static inline photic_status edit_at_random(App *app, Playroom *room) {
    photic_error *error = &app->error;
    uint32_t paint = pick(room, PAINTS);
    switch (pick(room, 10)) {
    case 0:
    case 1: {
        draw_paint(room, &room->paints[paint]);
        photic_material_options options = paint_for(room, paint);
        return photic_scene_set_material(app->scene, room->paint_ids[paint], &options, error);
    }
    case 2: return edit_lamp(app, room);
    case 3:
        draw_sheet(room);
        room->is_sheet_blurred = !pick(room, 3);
        TRY(photic_scene_move_vertices(app->scene, room->mesh_ids[MESH_SHEET], room->sheet, NULL, error));
        return blur_sheet(app, room);
    case 4:
        room->camera.orbit[0] = draw(room, 0, 360), room->camera.orbit[1] = 30;
        return photic_scene_set_camera(app->scene, &room->camera, error);
    case 5:
        room->environment.type = pick(room, 2), room->environment.intensity = draw(room, 0.5, 2);
        room->backdrop.floor = pick(room, 2), room->backdrop.blur = 20 * pick(room, 2);
        TRY(photic_scene_set_backdrop(app->scene, &room->backdrop, error));
        return photic_scene_set_environment(app->scene, &room->environment, error);
    default: return edit_toy(app, room);
    }
}

static inline void close_playroom(App *app) {
    photic_render_destroy(app->render);
    photic_scene_destroy(app->scene);
    app->render = NULL, app->scene = NULL;
}

/* Both apps have engines. A thing that has moved is traced as an instance, and so rounds in another way. */
static inline void assert_edits_match_fresh_scenes(App *live, App *fresh, uint32_t seed, int commits) {
    static Playroom room, twin;
    furnish(&room, seed);
    assert_works(live, build_playroom(live, &room));
    assert_works(live, start_render(live, 1, true));
    for (int commit = 0; commit < commits; commit++) {
        for (uint32_t edits = 1 + pick(&room, 3); edits; edits--) assert_works(live, edit_at_random(live, &room));
        assert_works(live, photic_scene_commit(live->scene, NULL, &live->error));
        assert_works(live, finish_render(live));
        if (commit % 2) continue;
        twin = room;
        assert_works(fresh, build_playroom(fresh, &twin));
        assert_works(fresh, start_render(fresh, 1, true));
        assert_works(fresh, finish_render(fresh));
        assert_alike(live->pixels, fresh->pixels);
        close_playroom(fresh);
    }
    close_playroom(live);
}

/* The sheet slides under a lamp: by its transform, and then by its vertices. */
static inline void assert_vertices_blur_as_objects_do(App *app) {
    static Playroom room;
    static float wanted[VALUES];
    for (int by_vertices = 0; by_vertices < 2; by_vertices++) {
        furnish(&room, 0);
        for (int i = 1; i < TOYS; i++) room.toys[i].exists = false;
        room.toys[0] = (Toy){true, .is_blurred = !by_vertices, .matrix = {1, [5] = 1, [10] = 1}};
        room.paints[0] = photic_material_defaults();
        room.is_sheet_blurred = by_vertices;
        for (int i = 0; i < 3 * SHEET_VERTICES; i++) room.sheet_at_close[i] = room.sheet[i] + (i % 3 ? 0 : 0.2f);
        for (int axis = 0; axis < 3; axis++) room.camera.position[axis] = 2.5, room.camera.target[axis] = 0;
        memcpy(wanted, app->pixels, sizeof wanted);
        assert_works(app, build_playroom(app, &room));
        assert_works(app, start_render(app, 2, true));
        assert_works(app, finish_render(app));
        close_playroom(app);
    }
    assert_alike(app->pixels, wanted);
}
