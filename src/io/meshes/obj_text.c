/* Threads count what is in each piece of the file, and then read it to its place. */
#include "io/meshes/obj_text.h"

#include "base/parallel.h"
#include "base/watch.h"

enum { PIECE_SIZE = 1 << 20 };

typedef struct Piece {
    const char *start, *end;
    ObjCounts counts; /* its own, and then of all before the line being read */
    bool has_colors;
    const char *failed_at;
    photic_error problem;
} Piece;

typedef struct Reader {
    const ModelLoad *load;
    ObjText *text;
    Piece *pieces;
    size_t piece_count;
} Reader;

/* ---- Lines. A backslash joins the next one. ---- */

static const char *skip_joints(const char *at) {
    while (*(at = skip_blanks(at)) == '\\' && (at[1] == '\n' || at[1] == '\r'))
        at += at[1] == '\r' && at[2] == '\n' ? 3 : 2;
    return at;
}

/* `at` follows a word. */
static const char *end_of_joined_lines(const char *at) {
    while (*(at = end_of_line(at)) && at[-1] == '\\') at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    return at;
}

static inline bool has_more(const char **at) {
    if (**at == ' ' && is_digit((*at)[1])) return ++*at;
    *at = skip_joints(*at);
    return is_in_word(**at) && **at != '#';
}

static ObjLine take_keyword(const char **at) {
    Word word = take_word(at);
    char first = word.text[0];
    if (word.length == 1)
        return first == 'f'   ? OBJ_FACE
               : first == 'v' ? OBJ_POSITION
               : first == 'o' ? OBJ_OBJECT
               : first == 'g' ? OBJ_GROUP
               : first == 'l' ? OBJ_POLYLINE
               : first == 'p' ? OBJ_POINTS
                              : OBJ_OTHER;
    if (word.length == 2 && first == 'v')
        return word.text[1] == 't' ? OBJ_UV : word.text[1] == 'n' ? OBJ_NORMAL : OBJ_OTHER;
    return word_is(word, "usemtl") ? OBJ_MATERIAL : word_is(word, "mtllib") ? OBJ_LIBRARY : OBJ_OTHER;
}

/* The path in a comment may end in a backslash, so only lines of numbers are joined. */
static const char *end_of_statement(ObjLine kind, const char *at) {
    return kind < OBJ_OTHER ? end_of_joined_lines(at) : end_of_line(at);
}

/* Eight bytes at a time, since faces are most of a file. `at` follows a word. */
static size_t count_words(const char *at, const char *end) {
    size_t count = 0;
    for (uint64_t before = 0; at < end; at += 8) {
        uint64_t bytes = eight_bytes(at);
        if (end - at < 8) bytes &= ~(UINT64_MAX << 8 * (end - at));
        uint64_t in_word = bytes_above(bytes, ' ') >> 7;
        count += (in_word & ~(in_word << 8 | before)) * EACH_BYTE(1) >> 56;
        before = in_word >> 56;
    }
    return count;
}

static void count_piece(void *context, size_t index, int worker) {
    (void)worker;
    Piece *piece = &((Reader *)context)->pieces[index];
    ObjCounts counts = {0};
    for (const char *at = piece->start; (at = skip_blank_lines(at, piece->end)) < piece->end;) {
        ObjLine kind = take_keyword(&at);
        const char *end = end_of_statement(kind, at);
        if (kind < OBJ_FACE) counts.vertices[kind]++;
        if (kind == OBJ_FACE) counts.corners += count_words(at, end);
        if (kind == OBJ_POINTS || kind == OBJ_POLYLINE)
            counts.skipped += (size_t)greater(1, (double)count_words(at, end) - (kind == OBJ_POLYLINE));
        counts.statements += kind > OBJ_OTHER;
        at = end;
    }
    piece->counts = counts;
}

/* ---- Reading ---- */

static photic_status read_vertex(ObjText *text, Piece *piece, ObjLine kind, const char **at) {
    enum { MOST_NUMBERS = 6 };
    float values[MOST_NUMBERS] = {0};
    size_t index = piece->counts.vertices[kind]++, count = 0, least = kind == OBJ_UV ? 1 : 3;
    for (double number; count < MOST_NUMBERS && has_more(at) && take_number(at, &number);)
        values[count++] = (float)number;
    if (count < least)
        return fail(&piece->problem, PHOTIC_INVALID, "%s", least == 1 ? "it needs a number" : "it needs three numbers");
    if (kind == OBJ_NORMAL) text->normals[index] = normal_pack(values);
    if (kind == OBJ_UV) text->uvs[index][0] = values[0], text->uvs[index][1] = 1 - values[1];
    if (kind != OBJ_POSITION) return PHOTIC_OK;
    for (int i = 0; i < 3; i++)
        text->positions[index][i] = count == 4 && values[3] != 0 ? values[i] / values[3] : values[i];
    if (count == MOST_NUMBERS)
        text->colors[index] = (Quad){values[3], values[4], values[5], 1}, piece->has_colors = true;
    return PHOTIC_OK;
}

static photic_status refuse_index(Piece *piece, ObjLine kind, int64_t written, size_t count) {
    if (!written)
        return fail(&piece->problem, PHOTIC_INVALID, "a face needs the numbers of vertices, which start at 1");
    return fail(&piece->problem, PHOTIC_INVALID, "a face names %s %lld, but there are only %zu",
                kind == OBJ_UV ? "texture coordinate" : "vertex", (long long)written, count);
}

/* A negative one counts back from the latest. Exporters name coordinates and normals that they do not write. */
static inline photic_status take_index(const ObjText *text, Piece *piece, ObjLine kind, const char **at,
                                       uint32_t *index) {
    bool is_relative = **at == '-';
    const char *next = *at + (is_relative || **at == '+');
    int64_t size = 0;
    for (; is_digit(*next) && size <= UINT32_MAX; next++) size = 10 * size + (*next - '0');
    *at = next;
    size_t count = (is_relative ? &piece->counts : &text->counts)->vertices[kind];
    if (size && (size_t)size <= count)
        *index = (uint32_t)(is_relative ? count + 1 - (size_t)size : (size_t)size);
    else if (kind == OBJ_POSITION || (kind == OBJ_UV && size && text->counts.vertices[OBJ_UV]))
        return refuse_index(piece, kind, is_relative ? -size : size, count);
    return PHOTIC_OK;
}

static photic_status read_face(ObjText *text, Piece *piece, const char **cursor) {
    ObjCorner *first = text->corners + piece->counts.corners, *corner = first;
    const char *at = *cursor;
    for (; has_more(&at); corner++) {
        TRY(take_index(text, piece, OBJ_POSITION, &at, &corner->position));
        if (*at == '/' && *++at != '/') TRY(take_index(text, piece, OBJ_UV, &at, &corner->uv));
        if (*at == '/' && *++at != '/') TRY(take_index(text, piece, OBJ_NORMAL, &at, &corner->normal));
        if (is_in_word(*at) && *at != '#' && skip_joints(at) == at)
            return fail(&piece->problem, PHOTIC_INVALID, "the corner of a face must be like 1, 1/2, 1//3 or 1/2/3");
    }
    *cursor = at;
    if (corner - first < 3) {
        memset(first, 0, (size_t)(corner - first) * sizeof *first);
        piece->counts.skipped++;
    } else {
        corner[-1].position |= OBJ_LAST_CORNER;
        piece->counts.corners += (size_t)(corner - first);
    }
    return PHOTIC_OK;
}

static photic_status read_lines(ObjText *text, Piece *piece, const char **at) {
    while ((*at = skip_blank_lines(*at, piece->end)) < piece->end) {
        ObjLine kind = take_keyword(at);
        if (kind < OBJ_FACE) TRY(read_vertex(text, piece, kind, at));
        if (kind == OBJ_FACE) TRY(read_face(text, piece, at));
        if (kind > OBJ_OTHER)
            text->statements[piece->counts.statements++] =
                (ObjStatement){kind, rest_of_line(*at), piece->counts.corners};
        *at = end_of_statement(kind, *at);
    }
    return PHOTIC_OK;
}

static void read_piece(void *context, size_t index, int worker) {
    (void)worker;
    const Reader *reader = context;
    Piece *piece = &reader->pieces[index];
    const char *at = piece->start;
    photic_status status =
        watch_advance(reader->load->scene->host.watch, 1 / (double)reader->piece_count, &piece->problem);
    if (status == PHOTIC_OK) status = read_lines(reader->text, piece, &at);
    if (status != PHOTIC_OK) piece->failed_at = at;
}

/* ---- The whole ---- */

static void cut_into_pieces(Reader *reader) {
    const char *at = text_start(reader->load->file),
               *end = (const char *)reader->load->file.data + reader->load->file.size;
    for (Piece *piece = reader->pieces; piece < reader->pieces + reader->piece_count; piece++) {
        piece->start = at;
        at = end - at > PIECE_SIZE ? at + PIECE_SIZE : end;
        piece->end = at = end_of_joined_lines(at - (at[-1] == '\r' && at[0] == '\n'));
    }
}

static photic_status make_room(Reader *reader, photic_error *error) {
    Memory *memory = reader->load->scene->host.memory;
    ObjText *text = reader->text;
    ObjCounts *total = &text->counts;
    for (Piece *piece = reader->pieces; piece < reader->pieces + reader->piece_count; piece++) {
        ObjCounts own = piece->counts;
        piece->counts = *total;
        piece->counts.skipped = own.skipped;
        for (int kind = 0; kind < OBJ_FACE; kind++) total->vertices[kind] += own.vertices[kind];
        total->corners += own.corners;
        total->statements += own.statements;
    }
    for (int kind = 0; kind < OBJ_FACE; kind++) TRY(mesh_check_counts(total->vertices[kind] + 1, 0, error));
    text->positions = memory_allocate(memory, total->vertices[OBJ_POSITION], sizeof *text->positions);
    text->colors = allocate(memory, Quad, total->vertices[OBJ_POSITION]);
    text->uvs = memory_allocate(memory, total->vertices[OBJ_UV], sizeof *text->uvs);
    text->normals = allocate(memory, uint32_t, total->vertices[OBJ_NORMAL]);
    text->corners = allocate(memory, ObjCorner, total->corners);
    text->statements = allocate(memory, ObjStatement, total->statements);
    bool has_all = text->positions && text->colors && text->uvs && text->normals && text->corners && text->statements;
    return has_all ? PHOTIC_OK : out_of_memory(error);
}

static photic_status read_pieces(Reader *reader, photic_error *error) {
    int threads = reader->load->scene->host.threads;
    cut_into_pieces(reader);
    parallel_for(threads, reader->piece_count, count_piece, reader);
    TRY(make_room(reader, error));
    parallel_for(threads, reader->piece_count, read_piece, reader);
    for (const Piece *piece = reader->pieces; piece < reader->pieces + reader->piece_count; piece++) {
        if (piece->failed_at)
            return locate_line(reader->load->file, piece->failed_at,
                               fail(error, piece->problem.status, "%s", piece->problem.message), error);
        reader->text->has_colors |= piece->has_colors;
        reader->text->counts.skipped += piece->counts.skipped;
    }
    return PHOTIC_OK;
}

photic_status obj_read_text(const ModelLoad *load, ObjText *text, photic_error *error) {
    *text = (ObjText){0};
    size_t count = load->file.size / (PIECE_SIZE - 1) + 1;
    Reader reader = {load, text, allocate(load->scene->host.memory, Piece, count), count};
    photic_status status = reader.pieces ? read_pieces(&reader, error) : out_of_memory(error);
    memory_free(reader.pieces);
    return status;
}

void obj_free_text(ObjText *text) {
    void *blocks[] = {text->positions, text->colors, text->uvs, text->normals, text->corners, text->statements};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) memory_free(blocks[i]);
}
