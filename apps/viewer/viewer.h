/* What `photic view` hands to the viewer. That is a module, since loading the web server's TLS libraries would slow
 * the start of every other command. */
#pragma once
#include <photic.h>

#define VIEWER_MODULE "libphotic-viewer.so"
#define VIEWER_ENTRY "viewer_run"

typedef struct ViewerOptions {
    const char *file; /* NULL starts with an empty scene */
    const char *host, *port;
    uint64_t upload_limit; /* in bytes, for all dropped files together */
    bool is_size_fixed;    /* if not, the picture follows the page */
    /* Writes the command line's flags of a group over its struct. */
    photic_status (*apply_flags)(const void *flags, photic_group group, void *options, photic_error *error);
    const void *flags;
} ViewerOptions;

/* Serves until SIGINT, SIGTERM or SIGHUP. */
typedef photic_status ViewerRun(const ViewerOptions *options, photic_error *error);
