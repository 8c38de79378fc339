#include "base/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "base/parallel.h"
#include "base/text.h"

enum { WATCH_NANOSECONDS = 1000000 };
#define DROPPING_SHARE 0.25 /* of the room; the rest is for what comes in while the watcher waits for a core */

/* Starts each file, so that the list needs no other memory. */
typedef struct Mapping {
    struct Mapping *next;
    size_t size;
} Mapping;

/* The window holds what the threads can touch in a few milliseconds. */
void pager_start(Pager *pager, PagerOwner owner, int threads) {
    pager->owner = owner;
    pager->window = (int64_t)(64 + 16 * (threads < 16 ? threads : 16)) << 20;
}

static bool is_in_memory(const char *folder) {
    struct statfs system;
    return statfs(folder, &system) == 0 && (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}

const char *scratch_folder(void) {
    const char *folder = secure_getenv("TMPDIR");
    return folder && *folder && !is_in_memory(folder) ? folder : "/var/tmp";
}

/* Of all files that the process maps. NaN if the system does not say. */
static double resident_file_bytes(int statm) {
    char text[128] = {0};
    const char *cursor = text;
    double pages = NAN;
    if (pread(statm, text, sizeof text - 1, 0) <= 0) return NAN;
    for (int field = 0; field < 3; field++, cursor++)
        if (!text_read_number(&cursor, &pages)) return NAN;
    return pages * (double)sysconf(_SC_PAGESIZE);
}

/* A shared mapping loses nothing by this, even while other threads write to it. */
static void drop_pages(const Pager *pager) {
    for (Mapping *mapping = pager->first, *next = NULL; mapping; mapping = next) {
        next = mapping->next;
        (void)madvise(mapping, mapping->size, MADV_DONTNEED);
    }
}

static void *watch(void *argument) {
    Pager *pager = argument;
    int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    double others = resident_file_bytes(statm);
    for (bool has_blocks = true; has_blocks; nanosleep(&(struct timespec){0, WATCH_NANOSECONDS}, NULL)) {
        pthread_mutex_lock(&pager->list_lock);
        has_blocks = pager->first;
        double now = resident_file_bytes(statm);
        double room =
            (double)__atomic_load_n(&pager->share, __ATOMIC_RELAXED) + pager->owner.room(pager->owner.context);
        others = fmin(others, now);
        if (!(now - others < DROPPING_SHARE * room)) drop_pages(pager);
        pthread_mutex_unlock(&pager->list_lock);
    }
    if (statm >= 0) close(statm);
    return NULL;
}

/* The file has no name, so it goes with the mapping however the process ends. Returns an errno value. */
static int map_new_file(size_t size, Mapping **mapping) {
    char path[PATH_MAX];
    text_format(path, sizeof path, "%s/photic-XXXXXX", scratch_folder());
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0) return errno;
    unlink(path);
    int cause = EINTR;
    while (cause == EINTR) cause = posix_fallocate(file, 0, (off_t)size); /* or a full disk would be a SIGBUS */
    if (!cause) *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (!cause && *mapping == MAP_FAILED) cause = errno;
    close(file);
    return cause;
}

/* The pages can take no more than there are. */
static bool resize(Pager *pager, int64_t added_bytes) {
    int64_t bytes = pager->bytes + added_bytes, share = bytes < pager->window ? bytes : pager->window;
    if (!pager->owner.take(pager->owner.context, share - pager->share)) return false;
    __atomic_store_n(&pager->share, share, __ATOMIC_RELAXED);
    pager->bytes = bytes;
    if (bytes > pager->peak_bytes) __atomic_store_n(&pager->peak_bytes, bytes, __ATOMIC_RELAXED);
    return true;
}

static void set_link(Pager *pager, Mapping **link, Mapping *target) {
    pthread_mutex_lock(&pager->list_lock);
    *link = target;
    pthread_mutex_unlock(&pager->list_lock);
}

static bool add(Pager *pager, Mapping *mapping, int *cause) {
    Mapping *next = mapping->next = pager->first;
    if (!resize(pager, (int64_t)mapping->size)) return false;
    set_link(pager, &pager->first, mapping);
    if (next || thread_start(&pager->thread, watch, pager)) return true;
    pager->first = NULL;
    resize(pager, -(int64_t)mapping->size);
    *cause = EAGAIN;
    return false;
}

void *pager_map(Pager *pager, size_t size, int *cause) {
    Mapping *mapping = NULL;
    size += sizeof *mapping;
    *cause = map_new_file(size, &mapping);
    if (*cause || !mapping) return NULL;
    mapping->size = size;
    pthread_mutex_lock(&pager->turn);
    bool is_added = add(pager, mapping, cause);
    pthread_mutex_unlock(&pager->turn);
    if (!is_added) munmap(mapping, size);
    return is_added ? mapping + 1 : NULL;
}

void pager_unmap(Pager *pager, void *block) {
    Mapping *mapping = (Mapping *)block - 1, **link = &pager->first;
    size_t size = mapping->size;
    pthread_mutex_lock(&pager->turn);
    while (*link != mapping) link = &(*link)->next;
    set_link(pager, link, mapping->next);
    munmap(mapping, size);
    resize(pager, -(int64_t)size);
    if (!pager->first) pthread_join(pager->thread, NULL);
    pthread_mutex_unlock(&pager->turn);
}
