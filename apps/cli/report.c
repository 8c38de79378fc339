#include "report.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int status_width; /* of the line that is showing */
static void *notices_seen;

void record_failure(photic_error *error, photic_status status, const char *format, ...) {
    char message[sizeof error->message]; /* the old message may be one of the arguments */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(error->message, message, strlen(message) + 1);
    error->status = status;
}

photic_status locate(photic_error *error, photic_status status, const char *place) {
    return status == PHOTIC_OK || !place ? status : fail(error, status, "%s: %s", place, error->message);
}

void report(const char *format, ...) {
    char text[2 * sizeof(photic_error)], harmless[4 * sizeof text], *out = harmless;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool is_high_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;
        if (is_high_control) c++;
        if (is_high_control || *c < ' ' || *c == 0x7f)
            out += snprintf(out, sizeof "\\xff", "\\x%02x", *c);
        else
            *out++ = (char)*c;
    }
    *out = 0;
    clear_status();
    (void)fprintf(stderr, "photic: %s\n", harmless);
}

static int compare_texts(const void *a, const void *b) { return strcmp(a, b); }

void report_notice(void *user, const char *text) {
    (void)user;
    if (tfind(text, &notices_seen, compare_texts)) return;
    char *kept = strdup(text);
    if (kept && !tsearch(kept, &notices_seen, compare_texts)) free(kept);
    report("%s", text);
}

bool reports_to_terminal(void) { return isatty(STDERR_FILENO); }

int status_room(void) {
    struct winsize window = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col - 1 : 79;
}

void report_status(const char *text) {
    if (!reports_to_terminal()) return;
    int width = (int)strnlen(text, (size_t)status_room());
    if (width > status_width) status_width = width;
    (void)fprintf(stderr, "\r%-*.*s", status_width, width, text);
}

void clear_status(void) {
    if (status_width) (void)fprintf(stderr, "\r%*s\r", status_width, "");
    status_width = 0;
}
