#include "scene/shapes.h"

#include <string.h>

/* Every shape is one or more grids, each showing the whole image: seen from the front, u runs right and v down. */
typedef struct GridPoint {
    int face;
    double u, v;
} GridPoint;

typedef struct ShapeVertex {
    Vector position, normal;
    double image_v;
} ShapeVertex;

typedef struct Shape {
    ShapeVertex (*vertex)(GridPoint point);
    uint32_t faces, columns, rows;
    bool is_smooth;
} Shape;

/* The seam and the poles come out exact, so that the vertices repeated there leave no crack. */
static ShapeVertex sphere_vertex(GridPoint point) {
    double longitude = 2 * M_PI * (fmod(point.u, 1) - 0.5), ring = sin(M_PI * fmod(point.v, 1));
    Vector position = {ring * sin(longitude), cos(M_PI * point.v), ring * cos(longitude)};
    return (ShapeVertex){position, position, point.v};
}

static ShapeVertex square_vertex(GridPoint point, Vector centre, Vector right, Vector down) {
    Vector offset = vector_add(vector_scale(right, 2 * point.u - 1), vector_scale(down, 2 * point.v - 1));
    return (ShapeVertex){.position = vector_add(centre, offset), .image_v = point.v};
}

static ShapeVertex cube_vertex(GridPoint point) {
    static const Vector NORMALS[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    Vector normal = NORMALS[point.face], down = normal.y != 0 ? (Vector){0, 0, normal.y} : (Vector){0, -1, 0};
    return square_vertex(point, normal, vector_cross(normal, down), down);
}

static ShapeVertex plane_vertex(GridPoint point) {
    return square_vertex(point, (Vector){0, 0, 0}, (Vector){1, 0, 0}, (Vector){0, 0, 1});
}

enum { COVE_ROWS = 48, CYCLORAMA_ROWS = COVE_ROWS + 2 };

/* The first row is the wall and the last is the floor; those between bend from one to the other. */
static ShapeVertex cyclorama_vertex(GridPoint point) {
    const double radius = 0.5, flat = 2 - radius;
    double row = round(point.v * CYCLORAMA_ROWS), angle = M_PI_2 * fmin(fmax(row - 1, 0) / COVE_ROWS, 1);
    double wall = row == 0 ? flat : 0, floor = row == CYCLORAMA_ROWS ? flat : 0;
    Vector normal = {0, sin(angle), cos(angle)};
    Vector position = {2 * point.u - 1, radius * (1 - normal.y) + wall, radius * (1 - normal.z) - 1 + floor};
    return (ShapeVertex){position, normal, (flat - wall + radius * angle + floor) / (2 * flat + radius * M_PI_2)};
}

static const Shape SHAPES[SHAPE_TYPE_COUNT] = {
    [PHOTIC_SHAPE_SPHERE] = {sphere_vertex, 1, 128, 64, true},
    [PHOTIC_SHAPE_CUBE] = {cube_vertex, 6, 1, 1, false},
    [PHOTIC_SHAPE_PLANE] = {plane_vertex, 1, 1, 1, false},
    [PHOTIC_SHAPE_CYCLORAMA] = {cyclorama_vertex, 1, 1, CYCLORAMA_ROWS, true}};

static bool coincide(const Mesh *mesh, uint32_t a, uint32_t b) {
    const float *p = mesh->vertices[a].position, *q = mesh->vertices[b].position;
    return p[0] == q[0] && p[1] == q[1] && p[2] == q[2];
}

/* At a pole two corners of the cell are one point, and it has a single triangle. */
static void add_cell(Mesh *mesh, uint32_t top_left, uint32_t bottom_left) {
    if (!coincide(mesh, top_left, top_left + 1))
        mesh->triangles[mesh->triangle_count++] = (Triangle){{top_left, bottom_left + 1, top_left + 1}, 0};
    if (!coincide(mesh, bottom_left, bottom_left + 1))
        mesh->triangles[mesh->triangle_count++] = (Triangle){{top_left, bottom_left, bottom_left + 1}, 0};
}

static void add_face(Mesh *mesh, const Shape *shape, int face) {
    for (uint32_t row = 0; row <= shape->rows; row++) {
        for (uint32_t column = 0; column <= shape->columns; column++) {
            GridPoint point = {face, (double)column / shape->columns, (double)row / shape->rows};
            ShapeVertex vertex = shape->vertex(point);
            uint32_t index = mesh->vertex_count++;
            float normal[3], uv[2] = {(float)point.u, (float)vertex.image_v};
            vector_store(normal, vertex.normal);
            vector_store(mesh->vertices[index].position, vertex.position);
            mesh->vertices[index].normal = shape->is_smooth ? normal_pack(normal) : FLAT_NORMAL;
            memcpy(mesh->uvs[0] + 2 * (size_t)index, uv, sizeof uv);
            if (row && column) add_cell(mesh, index - shape->columns - 2, index - 1);
        }
    }
}

photic_status scene_add_shape(Scene *scene, photic_shape_type type, photic_mesh_id *id, photic_error *error) {
    const Shape *shape = &SHAPES[type];
    Memory *memory = scene->host.memory;
    size_t vertex_count = (size_t)shape->faces * (shape->rows + 1) * (shape->columns + 1);
    Mesh mesh = {.slot_count = 1,
                 .vertices = allocate(memory, Vertex, vertex_count),
                 .triangles = allocate(memory, Triangle, (size_t)2 * shape->faces * shape->rows * shape->columns),
                 .uvs = {allocate(memory, float, 2 * vertex_count)}};
    if (!mesh.vertices || !mesh.triangles || !mesh.uvs[0]) {
        mesh_free(&mesh);
        return out_of_memory(error);
    }
    for (uint32_t face = 0; face < shape->faces; face++) add_face(&mesh, shape, (int)face);
    mesh_update_bounds(&mesh);
    return scene_add_mesh(scene, &mesh, id, error);
}

/* Squares that grow outwards. Rays leave a triangle by a margin that grows with it, so those nearby are small. */
photic_status make_floor(Memory *memory, Mesh *mesh, photic_error *error) {
    static const float STOPS[] = {-4096, -256, -16, -1, 1, 16, 256, 4096};
    enum { SIDE = sizeof STOPS / sizeof *STOPS };
    float positions[SIDE * SIDE * 3];
    uint32_t indices[(SIDE - 1) * (SIDE - 1) * 6], count = 0;
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        vector_store(positions + 3 * i, (Vector){STOPS[i % SIDE], 0, STOPS[i / SIDE]});
        if (i % SIDE == SIDE - 1 || i / SIDE == SIDE - 1) continue;
        const uint32_t square[] = {i, i + SIDE, i + 1, i + 1, i + SIDE, i + SIDE + 1};
        for (int corner = 0; corner < 6; corner++) indices[count++] = square[corner];
    }
    photic_mesh_data data = {
        .vertex_count = SIDE * SIDE, .triangle_count = count / 3, .positions = positions, .indices = indices};
    return mesh_from_data(memory, &data, mesh, error);
}
