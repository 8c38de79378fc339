#include "io/meshes/ply_header.h"

enum { MAX_PROPERTIES = 256 };

/* The place of `word` in a list, where each entry has its spellings between blanks. `count` if it is not there. */
static unsigned find_spelling(Word word, const char *const *list, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        const char *at = list[i];
        for (Word known; (known = take_word(&at)).length;)
            if (known.length == word.length && text_compare_ignoring_case(known.text, word.text, word.length) == 0)
                return i;
    }
    return count;
}

static photic_status take_type(const char **at, PlyType *type, photic_error *error) {
    static const char *const NAMES[] = {"char int8", "uchar uint8", "short int16",   "ushort uint16",
                                        "int int32", "uint uint32", "float float32", "double float64"};
    Word word = take_word(at);
    *type = (PlyType)find_spelling(word, NAMES, PLY_NO_TYPE);
    if (*type != PLY_NO_TYPE) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "\"%.*s\" is not a type of PLY", (int)(word.length % 64), word.text);
}

static PlyRole role_of(Word name, bool is_list) {
    static const char *const NAMES[] = {"x",
                                        "y",
                                        "z",
                                        "nx normal_x",
                                        "ny normal_y",
                                        "nz normal_z",
                                        "red r diffuse_red",
                                        "green g diffuse_green",
                                        "blue b diffuse_blue",
                                        "u s tx texture_u texture_s",
                                        "v t ty texture_v texture_t",
                                        "texnumber",
                                        "vertex_indices vertex_index",
                                        "texcoord"};
    PlyRole role = (PlyRole)find_spelling(name, NAMES, PLY_IGNORED);
    return is_list == (role >= PLY_CORNERS) ? role : PLY_IGNORED;
}

static photic_status read_property(Memory *memory, const char *at, PlyHeader *header, photic_error *error) {
    if (!header->elements.count) return fail(error, PHOTIC_INVALID, "a property must follow an element");
    PlyElement *element = &header->elements.items[header->elements.count - 1];
    if (element->property_count++ == MAX_PROPERTIES)
        return fail(error, PHOTIC_INVALID, "an element may have at most %d properties", MAX_PROPERTIES);
    PlyProperty *property = array_push(memory, &header->properties);
    if (!property) return out_of_memory(error);
    const char *after = at;
    bool is_list = word_is(take_word(&after), "list");
    property->count_type = PLY_NO_TYPE;
    if (is_list) {
        at = after;
        TRY(take_type(&at, &property->count_type, error));
    }
    TRY(take_type(&at, &property->type, error));
    PlyRole role = role_of(take_word(&at), is_list);
    property->role = ply_has(element, role) ? PLY_IGNORED : role;
    element->roles |= 1u << role;
    return PHOTIC_OK;
}

static photic_status read_element(Memory *memory, const char *at, PlyHeader *header, photic_error *error) {
    Word name = take_word(&at);
    double count = 0;
    name.length %= 64; /* for messages */
    if (!take_number(&at, &count) || !(count >= 0 && count <= UINT32_MAX))
        return fail(error, PHOTIC_INVALID, "element %.*s needs a count below 2^32", (int)name.length, name.text);
    PlyElement *element = array_push(memory, &header->elements);
    if (!element) return out_of_memory(error);
    *element = (PlyElement){name, (size_t)count, .first_property = header->properties.count};
    return PHOTIC_OK;
}

static photic_status read_format(Word format, PlyHeader *header, photic_error *error) {
    header->is_text = word_is(format, "ascii");
    header->is_big_endian = word_is(format, "binary_big_endian");
    if (header->is_text || header->is_big_endian || word_is(format, "binary_little_endian")) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "the format must be ascii, binary_little_endian or binary_big_endian");
}

static photic_status read_line(Memory *memory, Word keyword, const char *at, PlyHeader *header, photic_error *error) {
    if (word_is(keyword, "format")) return read_format(take_word(&at), header, error);
    if (word_is(keyword, "element")) return read_element(memory, at, header, error);
    if (word_is(keyword, "property")) return read_property(memory, at, header, error);
    if (!word_is(keyword, "comment") || !word_is(take_word(&at), "TextureFile")) return PHOTIC_OK;
    Word *texture = array_push(memory, &header->textures);
    if (!texture) return out_of_memory(error);
    *texture = rest_of_line(at);
    return PHOTIC_OK;
}

photic_status ply_read_header(Memory *memory, Bytes file, PlyHeader *header, photic_error *error) {
    *header = (PlyHeader){.is_text = true};
    const char *end = (const char *)file.data + file.size, *at = skip_blank_lines(text_start(file), end);
    bool is_ply = word_is(take_word(&at), "ply");
    /* The body of a binary file may start with the byte of a line feed. */
    bool has_lone_returns = at[0] == '\r' && at[1] != '\n';
    while (is_ply && (at = skip_blank_lines(end_of_line(at), end)) < end) {
        Word keyword = take_word(&at);
        if (word_is(keyword, "end_header")) {
            at += strspn(at, " \t");
            at += *at == '\r';
            header->body = at + (*at == '\n' && !has_lone_returns);
            return PHOTIC_OK;
        }
        TRY(locate_line(file, at, read_line(memory, keyword, at, header, error), error));
    }
    return fail(error, PHOTIC_INVALID, "it has no PLY header, or nothing after it");
}

void ply_free_header(PlyHeader *header) {
    memory_free(header->elements.items);
    memory_free(header->properties.items);
    memory_free(header->textures.items);
}
