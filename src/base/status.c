#include "base/status.h"

#include <stdarg.h>

#include "base/text.h"

void error_record(photic_error *error, photic_status status, const char *format, ...) {
    if (!error) return;
    va_list arguments;
    va_start(arguments, format);
    text_format_list(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

photic_status error_locate(photic_error *error, photic_status status, const char *format, ...) {
    if (!error || status == PHOTIC_OK) return status;
    photic_error cause = *error;
    char place[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    text_format_list(place, sizeof place, format, arguments);
    va_end(arguments);
    return fail(error, status, "%s: %s", place, cause.message);
}

void notify(const Notices *notices, const char *format, ...) {
    if (!notices->callback) return;
    char text[sizeof(photic_error)];
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, sizeof text, format, arguments);
    va_end(arguments);
    notices->callback(notices->user, text);
}
