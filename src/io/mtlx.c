#include "io/mtlx.h"

#include <expat.h>
#include <string.h>

#include "base/image.h"
#include "base/option_input.h"
#include "base/transform.h"

enum { MAX_BYTES = 16 << 20 };
enum { DOCUMENT_DEPTH = 1, NODE_DEPTH, INPUT_DEPTH };

typedef enum { SPACE_REC709, SPACE_ACESCG, SPACE_SRGB, SPACE_GAMMA_22, SPACE_UNKNOWN } ColorSpace;
typedef enum { NODE_OTHER, NODE_SURFACE, NODE_MATERIAL } NodeKind;

typedef struct Document {
    XML_Parser parser;
    photic_material_options material;
    ColorSpace spaces[INPUT_DEPTH + 1]; /* by depth: an element inherits its parent's */
    int depth;
    NodeKind node;
    bool has_surface;
    photic_status status;
    photic_error *error;
} Document;

static const char *attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (!strcmp(attributes[0], name)) return attributes[1];
    return NULL;
}

static bool attribute_is(const char **attributes, const char *name, const char *value) {
    const char *found = attribute(attributes, name);
    return found && !strcmp(found, value);
}

static photic_status enter_color_space(Document *document, const char *name, photic_error *error) {
    static const struct {
        const char *name;
        ColorSpace space;
    } SPACES[] = {{"acescg", SPACE_ACESCG},           {"lin_ap1", SPACE_ACESCG},
                  {"lin_ap1_scene", SPACE_ACESCG},    {"lin_rec709", SPACE_REC709},
                  {"lin_rec709_scene", SPACE_REC709}, {"none", SPACE_REC709},
                  {"srgb_texture", SPACE_SRGB},       {"srgb_rec709_scene", SPACE_SRGB},
                  {"g22_rec709", SPACE_GAMMA_22},     {"g22_rec709_scene", SPACE_GAMMA_22}};
    ColorSpace *space = &document->spaces[document->depth];
    *space = name && *name ? SPACE_UNKNOWN : space[-1];
    for (size_t i = 0; name && i < sizeof SPACES / sizeof *SPACES; i++)
        if (!strcmp(SPACES[i].name, name)) *space = SPACES[i].space;
    if (*space != SPACE_UNKNOWN) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID,
                "the colorspace \"%.100s\" is none of acescg, lin_rec709, srgb_texture and g22_rec709", name);
}

static void to_rec709(ColorSpace space, double color[3]) {
    /* With the Bradford adaptation from the ACES white to D65. */
    static const double FROM_ACESCG[3][3] = {{1.705050992658, -0.621792120657, -0.083258872001},
                                             {-0.130256417507, 1.140804736575, -0.010548319068},
                                             {-0.024003356805, -0.128968976065, 1.152972332870}};
    Vector given = vector_of(color);
    for (int i = 0; i < 3; i++) {
        if (space == SPACE_ACESCG) color[i] = vector_dot(vector_of(FROM_ACESCG[i]), given);
        if (space == SPACE_SRGB) color[i] = srgb_decode((float)fmax(0, fmin(color[i], PHOTIC_BRIGHT)));
        if (space == SPACE_GAMMA_22) color[i] = pow(fmax(color[i], 0), 2.2);
    }
}

static photic_status read_value(Document *document, const photic_option *option, const char *text,
                                photic_error *error) {
    double numbers[OPTION_MAX_COUNT], largest = option->max;
    bool is_number = option->kind == PHOTIC_OPTION_NUMBER || option->kind == PHOTIC_OPTION_COLOR;
    if (!is_number || option_read_numbers(option, text, numbers) != option->count)
        return option_parse(option, &document->material, text, error);
    if (option->offset == offsetof(photic_material_options, subsurface_radius_scale)) {
        largest = PHOTIC_FAR; /* three lengths and no colour; normalise_radius brings them into range */
    } else if (option->kind == PHOTIC_OPTION_COLOR) {
        to_rec709(document->spaces[INPUT_DEPTH], numbers);
        if (option->offset != offsetof(photic_material_options, emission_color)) largest = 1;
    }
    for (uint32_t i = 0; i < option->count; i++)
        option_set(option, &document->material, i, fmin(fmax(numbers[i], option->min), largest));
    return PHOTIC_OK;
}

static photic_status refuse_connection(const char *input, const char **attributes, photic_error *error) {
    static const char *const CONNECTIONS[] = {"nodegraph", "nodename", "interfacename", "output"};
    for (size_t i = 0; i < sizeof CONNECTIONS / sizeof *CONNECTIONS; i++) {
        const char *source = attribute(attributes, CONNECTIONS[i]);
        if (source && *source)
            return fail(error, PHOTIC_INVALID,
                        "%.100s comes from \"%.100s\", but node graphs are not read; give it a value, or a map in the "
                        "scene file",
                        input, source);
    }
    return PHOTIC_OK;
}

static photic_status read_input(Document *document, const char **attributes, photic_error *error) {
    const char *name = attribute(attributes, "name"), *value = attribute(attributes, "value");
    if (!name) return fail(error, PHOTIC_INVALID, "an input has no name");
    if (document->node == NODE_MATERIAL)
        return strcmp(name, "surfaceshader") != 0 ? refuse_connection(name, attributes, error) : PHOTIC_OK;
    TRY(refuse_connection(name, attributes, error));
    if (!value) return PHOTIC_OK;
    const photic_option *option = option_find(PHOTIC_GROUP_MATERIAL, name);
    if (!option || !option->count) {
        Nearest nearest = {.word = name};
        options_offer(PHOTIC_GROUP_MATERIAL, &nearest);
        return refuse_unknown("input", &nearest, error);
    }
    if (attribute(attributes, "unit") && !attribute_is(attributes, "unit", "meter"))
        return fail(error, PHOTIC_INVALID, "%s has the unit \"%.100s\"; give it in OpenPBR's own unit", name,
                    attribute(attributes, "unit"));
    TRY(enter_color_space(document, attribute(attributes, "colorspace"), error));
    return read_value(document, option, value, error);
}

static photic_status read_node(Document *document, const char *element, const char **attributes, photic_error *error) {
    document->node = !strcmp(element, "surfacematerial") ? NODE_MATERIAL : NODE_OTHER;
    if (strcmp(element, "open_pbr_surface") != 0) {
        if (!attribute_is(attributes, "type", "surfaceshader")) return PHOTIC_OK;
        return fail(error, PHOTIC_INVALID, "the shader <%.100s> is not read, only <open_pbr_surface>", element);
    }
    if (document->has_surface)
        return fail(error, PHOTIC_INVALID, "there is a second <open_pbr_surface>; keep one material in each file");
    document->has_surface = true;
    document->node = NODE_SURFACE;
    return enter_color_space(document, attribute(attributes, "colorspace"), error);
}

static photic_status read_element(Document *document, const char *element, const char **attributes,
                                  photic_error *error) {
    if (document->depth == DOCUMENT_DEPTH) {
        if (strcmp(element, "materialx") != 0)
            return fail(error, PHOTIC_INVALID, "the document is <%.100s>, not <materialx>", element);
        return enter_color_space(document, attribute(attributes, "colorspace"), error);
    }
    if (document->depth == NODE_DEPTH) return read_node(document, element, attributes, error);
    bool is_input = document->depth == INPUT_DEPTH && document->node != NODE_OTHER && !strcmp(element, "input");
    return is_input ? read_input(document, attributes, error) : PHOTIC_OK;
}

static photic_status locate(const Document *document, photic_status status) {
    return error_locate(document->error, status, "line %lu", (unsigned long)XML_GetCurrentLineNumber(document->parser));
}

static void start_element(void *user, const char *element, const char **attributes) {
    Document *document = user;
    document->depth++;
    if (document->status != PHOTIC_OK) return;
    document->status = locate(document, read_element(document, element, attributes, document->error));
    if (document->status != PHOTIC_OK) XML_StopParser(document->parser, XML_FALSE);
}

static void end_element(void *user, const char *element) {
    (void)element;
    ((Document *)user)->depth--;
}

/* Only the products count, so the radius can take what the scales have above 1. */
static void normalise_radius(photic_material_options *material) {
    double *scale = material->subsurface_radius_scale, largest = fmax(fmax(scale[0], scale[1]), fmax(scale[2], 1));
    for (int i = 0; i < 3; i++) scale[i] /= largest;
    material->subsurface_radius = fmin(material->subsurface_radius * largest, PHOTIC_FAR);
}

static photic_status parse(Document *document, Bytes content, photic_error *error) {
    XML_SetUserData(document->parser, document);
    XML_SetElementHandler(document->parser, start_element, end_element);
    bool is_parsed =
        XML_Parse(document->parser, (const char *)content.data, (int)content.size, XML_TRUE) == XML_STATUS_OK;
    TRY(document->status);
    enum XML_Error code = XML_GetErrorCode(document->parser);
    if (code == XML_ERROR_NO_MEMORY) return out_of_memory(error);
    if (!is_parsed) return locate(document, fail(error, PHOTIC_INVALID, "%s", XML_ErrorString(code)));
    if (!document->has_surface) return fail(error, PHOTIC_INVALID, "the document has no <open_pbr_surface>");
    return PHOTIC_OK;
}

photic_status mtlx_read(Bytes content, photic_material_options *material, photic_error *error) {
    if (content.size > MAX_BYTES) return fail(error, PHOTIC_INVALID, "a MaterialX file may have at most 16 MiB");
    Document document = {.parser = XML_ParserCreate(NULL), .material = default_material(), .error = error};
    if (!document.parser) return out_of_memory(error);
    photic_status status = parse(&document, content, error);
    XML_ParserFree(document.parser);
    TRY(status);
    normalise_radius(&document.material);
    *material = document.material;
    return PHOTIC_OK;
}

photic_status mtlx_load(Memory *memory, const char *path, photic_material_options *material, photic_error *error) {
    Bytes content;
    TRY(file_read(memory, path, &content, error));
    photic_status status = mtlx_read(content, material, error);
    memory_free(content.data);
    return error_locate(error, status, "%s", path);
}
