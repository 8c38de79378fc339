/* STL, as text or binary. The normals of its facets are not read. */
#include "base/watch.h"
#include "io/meshes/plain.h"

enum { COMMENT = 80, HEADER = 84, FACET = 50, NORMAL = 12, TAIL = 1024, WATCHED_FACETS = 1 << 16 };
enum { HAS_COLOR = 1 << 15 };

typedef struct Stl {
    const ModelLoad *load;
    photic_material_id material;
    Mesh mesh;
    char *name;
    photic_error *error;
} Stl;

/* Each corner is a vertex of its own. */
static photic_status create_facets(Stl *stl, size_t count, bool has_colors) {
    MeshLayout layout = {3 * count, count, .colors = has_colors};
    TRY(mesh_create(stl->load->scene->host.memory, &layout, &stl->mesh, stl->error));
    for (uint32_t i = 0; i < count; i++) stl->mesh.triangles[i] = (Triangle){{3 * i, 3 * i + 1, 3 * i + 2}, 0};
    return PHOTIC_OK;
}

static photic_status watch_facet(const Stl *stl, size_t facet) {
    return facet % WATCHED_FACETS ? PHOTIC_OK : watch_advance(stl->load->scene->host.watch, 0.01, stl->error);
}

/* ---- Binary ---- */

static unsigned attribute_of(const uint8_t *facet) { return facet[FACET - 2] | (unsigned)facet[FACET - 1] << 8; }

/* Five bits each. Red is lowest in files with a colour in their header, and blue in others. */
static Quad color_of(unsigned attribute, const uint8_t *usual) {
    if (!(attribute & HAS_COLOR))
        return usual ? (Quad){(float)usual[0] / 255, (float)usual[1] / 255, (float)usual[2] / 255, 1}
                     : (Quad){0.6f, 0.6f, 0.6f, 1};
    float low = (float)(attribute & 31) / 31, middle = (float)(attribute >> 5 & 31) / 31,
          high = (float)(attribute >> 10 & 31) / 31;
    return usual ? (Quad){low, middle, high, 1} : (Quad){high, middle, low, 1};
}

static photic_status read_binary(Stl *stl, size_t count) {
    const uint8_t *facets = stl->load->file.data + HEADER,
                  *usual = memmem(stl->load->file.data, COMMENT - 3, "COLOR=", 6);
    PlainLook look = {.name = PLAIN_MATERIAL_NAME};
    double color[3];
    if (usual) usual += 6;
    for (int i = 0; usual && i < 3; i++) color[i] = srgb_decode((float)usual[i] / 255);
    if (usual && (usual[0] & usual[1] & usual[2]) != 255) look.color = color; /* white stands for none */
    for (size_t i = 0; i < count; i++) look.has_vertex_colors |= (attribute_of(facets + FACET * i) & HAS_COLOR) != 0;
    TRY(plain_add_material(stl->load, &look, &stl->material, stl->error));
    TRY(create_facets(stl, count, look.has_vertex_colors));
    for (size_t i = 0; i < count; i++) {
        const uint8_t *facet = facets + FACET * i;
        TRY(watch_facet(stl, i));
        for (size_t corner = 0; corner < 3; corner++) {
            Vertex *vertex = &stl->mesh.vertices[3 * i + corner];
            memcpy(vertex->position, facet + NORMAL + corner * sizeof vertex->position, sizeof vertex->position);
            vertex->normal = FLAT_NORMAL;
            if (look.has_vertex_colors) stl->mesh.colors[3 * i + corner] = color_of(attribute_of(facet), usual);
        }
    }
    surface_decode_colors(&stl->mesh);
    return plain_add_object(stl->load, NULL, &stl->mesh, &stl->material, PHOTIC_UP_Z, stl->error);
}

/* ---- Text ---- */

static Word next_word(const Stl *stl, const char **at) {
    *at = skip_blank_lines(*at, (const char *)stl->load->file.data + stl->load->file.size);
    return take_word(at);
}

static photic_status read_vertex(Stl *stl, const char **at, size_t index) {
    if (index % 3 == 0) TRY(watch_facet(stl, index / 3));
    Vertex *vertex = &stl->mesh.vertices[index];
    vertex->normal = FLAT_NORMAL;
    for (int axis = 0; axis < 3; axis++) {
        double number;
        if (!take_number(at, &number)) return fail(stl->error, PHOTIC_INVALID, "a vertex needs three numbers");
        vertex->position[axis] = (float)number;
    }
    return PHOTIC_OK;
}

/* Goes to the end of a solid, and counts its vertices. They are read if the mesh is there. */
static photic_status pass_solid(Stl *stl, const char **at, size_t *count) {
    size_t facet_start = *count = 0;
    for (;;) {
        Word word = next_word(stl, at);
        bool ends = !word.length || word_is((Word){word.text, word.length < 8 ? word.length : 8}, "endsolid");
        if (word_is(word, "vertex")) {
            if (stl->mesh.vertices) TRY(read_vertex(stl, at, *count));
            ++*count;
        } else if (ends || word_is(word, "endfacet") || word_is(word, "facet")) {
            if (*count != facet_start && *count != facet_start + 3)
                return fail(stl->error, PHOTIC_INVALID, "a facet needs three vertices");
            facet_start = *count;
        }
        if (ends) return PHOTIC_OK;
    }
}

static photic_status read_solid(Stl *stl, const char **at) {
    memory_free(stl->name);
    stl->name = word_copy(stl->load->scene->host.memory, take_word(at));
    if (!stl->name) return out_of_memory(stl->error);
    const char *start = *at;
    size_t count = 0;
    TRY(pass_solid(stl, at, &count));
    TRY(create_facets(stl, count / 3, false));
    *at = start;
    TRY(pass_solid(stl, at, &count));
    *at = end_of_line(*at);
    uint32_t node = NONE;
    TRY(model_open_node(stl->load, stl->name, &node, stl->error));
    TRY(plain_add_object(stl->load, stl->name, &stl->mesh, &stl->material, PHOTIC_UP_Z, stl->error));
    model_close_node(stl->load, node);
    mesh_free(&stl->mesh);
    return PHOTIC_OK;
}

static bool has_ending(const Stl *stl, size_t tail) {
    const char *end = (const char *)stl->load->file.data + stl->load->file.size;
    for (const char *at = end - tail; at < end; at++)
        if (text_compare_ignoring_case(at, "endsolid", 8) == 0) return true;
    return false;
}

static photic_status read_text(Stl *stl, size_t tail) {
    if (!has_ending(stl, tail))
        return fail(stl->error, PHOTIC_INVALID, "the file is cut short, or is not STL: it does not end with endsolid");
    TRY(plain_add_material(stl->load, &(PlainLook){.name = PLAIN_MATERIAL_NAME}, &stl->material, stl->error));
    const char *at = text_start(stl->load->file);
    for (Word word; (word = next_word(stl, &at)).length;) {
        if (word.length < 5 || !word_is((Word){word.text, 5}, "solid")) continue;
        at = word.text + 5;
        photic_status status = read_solid(stl, &at);
        TRY(locate_line(stl->load->file, at, status, stl->error));
    }
    return PHOTIC_OK;
}

static photic_status read_either(Stl *stl) {
    Bytes file = stl->load->file;
    uint32_t count = 0;
    if (file.size >= HEADER) memcpy(&count, file.data + COMMENT, sizeof count);
    size_t binary_size = HEADER + FACET * (size_t)count, tail = file.size < TAIL ? file.size : TAIL;
    /* Binary files start with "solid" too, but only they hold zeros. */
    if (binary_size != file.size && !memchr(file.data, 0, tail)) return read_text(stl, tail);
    if (file.size < binary_size)
        return fail(stl->error, PHOTIC_INVALID, "the file is cut short: %u facets need %zu bytes", count, binary_size);
    if (file.size - binary_size >= FACET)
        return fail(stl->error, PHOTIC_INVALID, "its header counts %u facets, but more data follows them", count);
    return read_binary(stl, count);
}

photic_status stl_load(const ModelLoad *load, photic_error *error) {
    Stl stl = {.load = load, .error = error};
    photic_status status = read_either(&stl);
    mesh_free(&stl.mesh);
    memory_free(stl.name);
    return status;
}
