/* Parsing an XML part of a 3MF package, and handing each element to its reader. */
#include <string.h>

#include "base/text.h"
#include "base/watch.h"
#include "io/3mf/part.h"

static photic_status check_extensions(const Part *part) {
    const char *prefixes = part_text(part, "requiredextensions", "");
    for (size_t length; (length = strcspn(prefixes += strspn(prefixes, " "), " ")); prefixes += length) {
        char prefix[64];
        text_format(prefix, sizeof prefix, "%.*s", (int)(length < sizeof prefix ? length : sizeof prefix), prefixes);
        const char *name = part_text(part, prefix, prefix);
        if (!strstr(name, "/material/") && !strstr(name, "/production/") && !strstr(name, "/core/"))
            return fail(part->error, PHOTIC_INVALID, "the model needs the extension %s, which Photic does not read",
                        name);
    }
    return PHOTIC_OK;
}

static photic_status on_model(Part *part) {
    static const struct {
        const char *name;
        double metres;
    } UNITS[] = {{"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2},
                 {"inch", 0.0254}, {"foot", 0.3048},     {"meter", 1}};
    TRY(check_extensions(part));
    const char *unit = part_text(part, "unit", "millimeter");
    for (size_t i = 0; i < sizeof UNITS / sizeof *UNITS; i++) {
        if (strcmp(unit, UNITS[i].name) != 0) continue;
        if (part->index == part->package->root_part) part->package->metres_per_unit = UNITS[i].metres;
        return PHOTIC_OK;
    }
    return fail(part->error, PHOTIC_INVALID, "\"%s\" is not a unit of 3MF", unit);
}

static photic_status on_relationship(Part *part) {
    const char *kind = strrchr(part_text(part, "Type", ""), '/');
    if (part->package->root_part != NONE || !kind || strcmp(kind, "/3dmodel") != 0) return PHOTIC_OK;
    return part_path(part, "Target", &part->package->root_part);
}

static void settle(Part *part, const char *element, photic_status status) {
    if (status == PHOTIC_OK) return;
    part->status = error_locate(part->error, status, "line %lu, <%s>",
                                (unsigned long)XML_GetCurrentLineNumber(part->parser), element);
    XML_StopParser(part->parser, XML_FALSE);
}

static void start_element(void *user, const char *name, const char **attributes) {
    static const struct {
        const char *name;
        ElementReader *read;
    } ELEMENTS[] = {{"triangle", part_on_triangle},
                    {"vertex", part_on_vertex},
                    {"tex2coord", part_on_coordinates},
                    {"color", part_on_color},
                    {"multi", part_on_layers},
                    {"base", part_on_base},
                    {"component", part_on_component},
                    {"item", part_on_item},
                    {"object", part_on_object},
                    {"basematerials", part_on_base_materials},
                    {"colorgroup", part_on_color_group},
                    {"texture2d", part_on_texture},
                    {"texture2dgroup", part_on_texture_group},
                    {"multiproperties", part_on_layered_group},
                    {"compositematerials", part_on_mixtures},
                    {"model", on_model},
                    {"Relationship", on_relationship}};
    Part *part = user;
    part->attributes = attributes;
    if (part->status != PHOTIC_OK || part->ignored_depth) {
        part->ignored_depth++;
        return;
    }
    /* The slice extension has vertices of its own. */
    part->ignored_depth = strcmp(xml_local_name(name), "slicestack") == 0;
    for (size_t i = 0; i < sizeof ELEMENTS / sizeof *ELEMENTS; i++) {
        if (strcmp(xml_local_name(name), ELEMENTS[i].name) != 0) continue;
        settle(part, name, ELEMENTS[i].read(part));
        return;
    }
}

static void end_element(void *user, const char *name) {
    Part *part = user;
    if (part->ignored_depth) {
        part->ignored_depth--;
        return;
    }
    Resource *object = part_resource(part, RESOURCE_OBJECT);
    if (part->status == PHOTIC_OK && object && !object->mesh.stamp && part->facets.count &&
        strcmp(xml_local_name(name), "mesh") == 0)
        settle(part, name, part_close_mesh(part, object));
}

static photic_status parse(Part *part, Bytes text) {
    enum { STEP = 1 << 20 };
    XML_SetUserData(part->parser, part);
    XML_SetElementHandler(part->parser, start_element, end_element);
    for (size_t at = 0; at <= text.size; at += STEP) {
        TRY(watch_advance(part->package->load->scene->host.watch, 0.01, part->error));
        bool is_last = text.size - at < STEP;
        if (XML_Parse(part->parser, (const char *)text.data + at, is_last ? (int)(text.size - at) : STEP, is_last))
            continue;
        TRY(part->status);
        return fail(part->error, PHOTIC_INVALID, "line %lu: %s", (unsigned long)XML_GetCurrentLineNumber(part->parser),
                    XML_ErrorString(XML_GetErrorCode(part->parser)));
    }
    return PHOTIC_OK;
}

photic_status package_read_part(Package *package, uint32_t index, photic_error *error) {
    if (package->parts_read[index]) return PHOTIC_OK;
    package->parts_read[index] = true;
    const ZipEntry *entry = &package->zip.entries.items[index];
    Part part = {
        .package = package, .index = index, .parser = XML_ParserCreate(NULL), .error = error, .resource = NONE};
    Bytes text = {0};
    photic_status status = part.parser ? zip_extract(&package->zip, entry, &text, error) : out_of_memory(error);
    if (status == PHOTIC_OK) status = parse(&part, text);
    XML_ParserFree(part.parser);
    memory_free(text.data);
    memory_free(part.points.items);
    memory_free(part.facets.items);
    return error_locate(error, status, "%.*s", (int)entry->name_length, entry->name);
}
