#include "drops.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

enum { ENTRY_SIZE = 4096, MAX_DEPTH = 16 }; /* what a file counts as besides its bytes, and its most folders */

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

void remove_folder(const char *path) { nftw(path, remove_entry, MAX_DEPTH, FTW_DEPTH | FTW_PHYS); }

static void make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

/* No temporary folder will do, since a saved scene goes on naming its dropped files. */
static photic_status make_folder(Drop *drop, photic_error *error) {
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    bool has_data = data && *data == '/';
    if (!has_data && !home) return fail(error, PHOTIC_FAILED, "dropped files need a folder, but HOME is not set");
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s%s/photic/dropped-XXXXXX", has_data ? data : home,
                   has_data ? "" : "/.local/share");
    make_parents(path);
    drop->folder = mkdtemp(path) ? realpath(path, NULL) : NULL;
    return drop->folder ? PHOTIC_OK : fail_on(error, path);
}

static photic_status add_drop(Drops *drops, double size, uint32_t *number, photic_error *error) {
    if (size > (double)drops->room)
        return refuse(error, "that is %.1f MiB, and there is room for %.1f; --upload-limit gives more", size / 0x1p20,
                      (double)drops->room / 0x1p20);
    Drop *drop = malloc(sizeof *drop);
    if (!drop) return no_memory(error);
    *drop = (Drop){.number = ++drops->count, .size = (uint64_t)size, .room = (uint64_t)size, .next = drops->first};
    photic_status status = make_folder(drop, error);
    if (status != PHOTIC_OK) {
        free(drop);
        return status;
    }
    drops->room -= drop->size;
    drops->first = drop;
    *number = drop->number;
    return PHOTIC_OK;
}

photic_status drop_begin(Drops *drops, double bytes, uint32_t file_count, uint32_t *number, photic_error *error) {
    if (bytes < 0 || !file_count) return refuse(error, "a drop needs files");
    pthread_mutex_lock(&drops->lock);
    photic_status status = add_drop(drops, bytes + (double)file_count * ENTRY_SIZE, number, error);
    pthread_mutex_unlock(&drops->lock);
    return status;
}

static Drop **link_to(Drops *drops, uint32_t number) {
    Drop **link = &drops->first;
    while (*link && (*link)->number != number) link = &(*link)->next;
    return link;
}

static bool stays_inside(const char *name) {
    for (int depth = 0; depth < MAX_DEPTH; depth++) {
        size_t length = strcspn(name, "/");
        if (strspn(name, ".") == length) return false;
        if (!name[length]) return true;
        name += length + 1;
    }
    return false;
}

static photic_status path_in(const Drop *drop, const char *name, char path[PATH_MAX], photic_error *error) {
    if (!drop) return refuse(error, "there is no such drop");
    if (!stays_inside(name) || strchr(name, '\\') || snprintf(path, PATH_MAX, "%s/%s", drop->folder, name) >= PATH_MAX)
        return refuse(error, "a dropped file cannot be called \"%s\"", name);
    return PHOTIC_OK;
}

photic_status drop_path(Drops *drops, uint32_t number, const char *name, char path[PATH_MAX], photic_error *error) {
    pthread_mutex_lock(&drops->lock);
    photic_status status = path_in(*link_to(drops, number), name, path, error);
    pthread_mutex_unlock(&drops->lock);
    return status;
}

static photic_status create_in(Drop *drop, const char *name, uint64_t size, int *file, photic_error *error) {
    char path[PATH_MAX];
    TRY(path_in(drop, name, path, error));
    if (drop->room < ENTRY_SIZE || size > drop->room - ENTRY_SIZE)
        return refuse(error, "%s is larger than the room that was reserved for it", name);
    drop->room -= size + ENTRY_SIZE;
    make_parents(path);
    *file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return *file >= 0 ? PHOTIC_OK : fail_on(error, name);
}

photic_status drop_create_file(Drops *drops, uint32_t number, const char *name, uint64_t size, int *file,
                               photic_error *error) {
    pthread_mutex_lock(&drops->lock);
    photic_status status = create_in(*link_to(drops, number), name, size, file, error);
    pthread_mutex_unlock(&drops->lock);
    return status;
}

static bool lies_in(const char *path, const Drop *drop) {
    size_t length = strlen(drop->folder);
    return !strncmp(path, drop->folder, length) && (path[length] == '/' || !path[length]);
}

bool drop_holds(Drops *drops, uint32_t number, const char *path) {
    char real[PATH_MAX];
    if (!realpath(path, real)) return false;
    pthread_mutex_lock(&drops->lock);
    const Drop *drop = *link_to(drops, number);
    bool holds = drop && lies_in(real, drop);
    pthread_mutex_unlock(&drops->lock);
    return holds;
}

void drop_keep(Drops *drops, const char *path) {
    pthread_mutex_lock(&drops->lock);
    Drop *drop = path ? drops->first : NULL;
    while (drop && !lies_in(path, drop)) drop = drop->next;
    if (drop) drop->is_kept = true;
    pthread_mutex_unlock(&drops->lock);
}

static void forget(Drops *drops, Drop **link) {
    Drop *drop = *link;
    *link = drop->next;
    if (!drop->is_kept) {
        remove_folder(drop->folder);
        drops->room += drop->size;
    }
    free(drop->folder);
    free(drop);
}

void drop_discard(Drops *drops, uint32_t number) {
    pthread_mutex_lock(&drops->lock);
    Drop **link = link_to(drops, number);
    if (*link && !(*link)->is_kept) forget(drops, link);
    pthread_mutex_unlock(&drops->lock);
}

void drops_release(Drops *drops) {
    while (drops->first) forget(drops, &drops->first);
}
