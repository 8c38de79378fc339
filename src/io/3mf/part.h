/* An XML part of a 3MF package while it is parsed. */
#pragma once
#include <expat.h>

#include "io/3mf/package.h"

typedef struct Point {
    float xyz[3];
} Point;

typedef struct Facet {
    uint32_t vertices[3], properties[3];
} Facet;

typedef struct Part {
    Package *package;
    uint32_t index;
    XML_Parser parser;
    const char **attributes; /* of the element at hand */
    photic_status status;
    photic_error *error;
    uint32_t resource;                     /* the one that is open, or NONE */
    uint32_t default_group, default_index; /* of the open object */
    uint32_t top_layer, layer_count;       /* of an open group of layered properties */
    size_t ignored_depth;
    ARRAY(Point) points;
    ARRAY(Facet) facets;
} Part;

enum { PLAIN = 0 }; /* the first property and the first finish of a package */

typedef photic_status ElementReader(Part *part);

/* attributes.c: those of the element at hand, by their names without a prefix */
const char *xml_local_name(const char *name);
const char *part_text(const Part *part, const char *name, const char *fallback);
photic_status part_numbers(const Part *part, const char *name, double *numbers, size_t count);
bool xml_parse_index(const char **cursor, uint32_t *index);
/* Leaves `index` as it is where the attribute is absent. */
photic_status part_index(const Part *part, const char *name, uint32_t *index);
photic_status part_path(const Part *part, const char *name, uint32_t *index);

/* resources.c */
Resource *part_resource(const Part *part, ResourceKind kind);
photic_status part_open_resource(Part *part, Resource resource);
photic_status part_misplaced(const Part *part);

/* properties.c */
photic_status part_find_property(const Part *part, uint32_t group_id, uint32_t index, uint32_t *property);
ElementReader part_on_base_materials, part_on_base, part_on_color_group, part_on_color, part_on_texture,
    part_on_texture_group, part_on_coordinates, part_on_layered_group, part_on_layers, part_on_mixtures;

/* objects.c */
photic_status part_close_mesh(Part *part, Resource *object);
ElementReader part_on_object, part_on_vertex, part_on_triangle, part_on_component, part_on_item;
