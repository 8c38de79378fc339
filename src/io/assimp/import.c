/* Running assimp. It takes longer to load than a small model to render, so it is loaded when first needed. */
#include "io/assimp/import.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "base/text.h"
#include "base/watch.h"
#include "io/meshes/words.h"

#define FUNCTIONS(X)         \
    X(aiApplyPostProcessing) \
    X(aiCreatePropertyStore) \
    X(aiGetErrorString)      \
    X(aiImportFileExWithProperties) X(aiReleaseImport) X(aiReleasePropertyStore) X(aiSetImportPropertyInteger)

typedef struct Assimp {
#define X(name) __typeof__(name) *(name);
    FUNCTIONS(X)
#undef X
} Assimp;

static photic_status load_assimp(Assimp *assimp, photic_error *error) {
    void *library = dlopen(PHOTIC_ASSIMP_LIBRARY, RTLD_NOW | RTLD_NODELETE);
    bool complete = library;
#define X(name) complete = complete && (assimp->name = (__typeof__(name) *)dlsym(library, #name));
    FUNCTIONS(X)
#undef X
    photic_status status =
        complete ? PHOTIC_OK : fail(error, PHOTIC_UNAVAILABLE, "this format needs assimp: %s", dlerror());
    if (library) dlclose(library);
    return status;
}

/* ---- assimp reads files only through these, so that it keeps to the model's folder ---- */

typedef struct Files {
    const ModelLoad *load;
    const char *name; /* under which assimp knows the model */
    Bytes model;
    json_t *mtl_notes;
    bool found_companion;
    photic_error problem; /* with the first file that could not be had */
} Files;

typedef struct Stream {
    struct aiFile file;
    Bytes bytes;
    size_t position;
    void *owned;
    Watch *watch;
} Stream;

/* assimp has no other way to be stopped than that its file ends. */
static size_t stream_read(struct aiFile *file, char *out, size_t size, size_t count) {
    Stream *stream = (Stream *)file;
    size_t available = size ? (stream->bytes.size - stream->position) / size : 0;
    if (count > available) count = available;
    if (!count || watch_advance(stream->watch, (double)(count * size) / (double)stream->bytes.size, NULL)) return 0;
    memcpy(out, stream->bytes.data + stream->position, count * size);
    stream->position += count * size;
    return count;
}

static size_t stream_tell(struct aiFile *file) { return ((Stream *)file)->position; }
static size_t stream_size(struct aiFile *file) { return ((Stream *)file)->bytes.size; }

static enum aiReturn stream_seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    Stream *stream = (Stream *)file;
    size_t position = offset + (origin == aiOrigin_SET   ? 0
                                : origin == aiOrigin_CUR ? stream->position
                                                         : stream->bytes.size);
    if (position > stream->bytes.size) return aiReturn_FAILURE;
    stream->position = position;
    return aiReturn_SUCCESS;
}

static photic_status read_companion(const ModelLoad *load, const char *name, Bytes *bytes, photic_error *error) {
    char *path = NULL;
    TRY(model_find_file(load->scene->host.memory, load->options, name, &path, error));
    photic_status status = file_read(load->scene->host.memory, path, bytes, error);
    memory_free(path);
    return status;
}

static struct aiFile *stream_open(struct aiFileIO *io, const char *name, const char *mode) {
    (void)mode;
    Files *files = (Files *)io->UserData;
    Stream *stream = allocate(files->load->scene->host.memory, Stream, 1);
    photic_error problem;
    photic_status status = stream ? PHOTIC_OK : out_of_memory(&problem);
    if (stream && strcmp(name, files->name) == 0) {
        stream->bytes = files->model;
    } else if (stream) {
        status = read_companion(files->load, name, &stream->bytes, &problem);
        stream->owned = stream->bytes.data;
        if (status == PHOTIC_OK && !mtl_survey(files->mtl_notes, stream->owned)) status = out_of_memory(&problem);
        files->found_companion |= status == PHOTIC_OK;
    }
    if (status != PHOTIC_OK) {
        if (files->problem.status == PHOTIC_OK || status == PHOTIC_OUT_OF_MEMORY) files->problem = problem;
        if (stream) memory_free(stream->owned);
        memory_free(stream);
        return NULL;
    }
    stream->watch = files->load->scene->host.watch;
    stream->file = (struct aiFile){
        .ReadProc = stream_read, .TellProc = stream_tell, .FileSizeProc = stream_size, .SeekProc = stream_seek};
    return &stream->file;
}

static void stream_close(struct aiFileIO *io, struct aiFile *file) {
    (void)io;
    if (file) memory_free(((Stream *)file)->owned);
    memory_free(file);
}

/* OBJ files often travel without their materials. Any other trouble with that file stops the load. */
static photic_status judge_companions(const Files *files, photic_error *error) {
    const photic_error *problem = &files->problem;
    if (problem->status == PHOTIC_OK || (problem->status == PHOTIC_INVALID && files->found_companion)) return PHOTIC_OK;
    if (!strstr(problem->message, MODEL_FILE_NOT_FOUND)) return fail(error, problem->status, "%s", problem->message);
    model_notify(files->load, "%s, so its materials are grey", problem->message);
    return PHOTIC_OK;
}

/* ---- Importing ---- */

static photic_status check_faces(const struct aiScene *source, photic_error *error) {
    for (unsigned m = 0; m < source->mNumMeshes; m++) {
        const struct aiMesh *mesh = source->mMeshes[m];
        for (unsigned f = 0; f < mesh->mNumFaces; f++) {
            const struct aiFace *face = &mesh->mFaces[f];
            for (unsigned i = 0; i < face->mNumIndices; i++)
                if (!mesh->mVertices || face->mIndices[i] >= mesh->mNumVertices)
                    return fail(error, PHOTIC_INVALID, "face %u names vertex %u, but there are only %u", f,
                                face->mIndices[i], mesh->mNumVertices);
        }
    }
    return PHOTIC_OK;
}

static photic_status run_assimp(const Assimp *assimp, Files *files, Import *import, photic_error *error) {
    struct aiFileIO io = {stream_open, stream_close, (char *)files};
    struct aiPropertyStore *settings = assimp->aiCreatePropertyStore();
    assimp->aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION, true);
    assimp->aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false);
    assimp->aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    import->release = assimp->aiReleaseImport;
    import->source = assimp->aiImportFileExWithProperties(files->name, 0, &io, settings);
    assimp->aiReleasePropertyStore(settings);
    TRY(watch_check(files->load->scene->host.watch, 0, error));
    TRY(judge_companions(files, error));
    import->has_mtl = files->found_companion;
    if (import->source) {
        TRY(check_faces(import->source, error)); /* before assimp follows the indices */
        import->source = assimp->aiApplyPostProcessing(import->source, aiProcess_Triangulate);
    }
    return import->source ? PHOTIC_OK : fail(error, PHOTIC_INVALID, "%s", assimp->aiGetErrorString());
}

photic_status import_open(const ModelLoad *load, ModelFormat format, Import *import, photic_error *error) {
    /* assimp keeps its last error in a global. */
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    *import = (Import){.load = load, .format = format, .mtl_notes = json_object()};
    if (!import->mtl_notes) return out_of_memory(error);
    const char *slash = strrchr(load->options->file, '/');
    Files files = {.load = load,
                   .name = slash ? slash + 1 : load->options->file,
                   .model = load->file,
                   .mtl_notes = import->mtl_notes};
    files.model.data = (uint8_t *)text_start(load->file);
    files.model.size -= (size_t)(files.model.data - load->file.data);
    /* Its code, and the most that it was seen to take for each byte of a file. */
    double bytes = 8 * MIB + 8 * (double)load->file.size;
    import->claim = memory_claim(load->scene->host.memory, bytes, bytes);
    if (!import->claim) return out_of_memory(error);
    Assimp assimp = {0};
    TRY(load_assimp(&assimp, error));
    pthread_mutex_lock(&turn);
    photic_status status = run_assimp(&assimp, &files, import, error);
    pthread_mutex_unlock(&turn);
    return status;
}

void import_close(Import *import) {
    if (import->source) import->release(import->source);
    json_decref(import->mtl_notes);
    memory_free(import->claim);
}
