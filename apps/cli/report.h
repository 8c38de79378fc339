/* Everything that the program says on standard error. */
#pragma once
#include <photic.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Records the cause and gives `status`. A macro, so that analysers see the value. */
#define fail(error, status, ...) (record_failure(error, status, __VA_ARGS__), (status))
#define refuse(error, ...) fail(error, PHOTIC_INVALID, __VA_ARGS__)
#define out_of_memory(error) fail(error, PHOTIC_OUT_OF_MEMORY, "out of memory")
void record_failure(photic_error *error, photic_status status, const char *format, ...) PRINTF_LIKE(3);

/* Puts a place before the message of a failure. NULL is none. */
photic_status locate(photic_error *error, photic_status status, const char *place);

/* One line. Control characters, which names in files may hold, are written as escapes. */
void report(const char *format, ...) PRINTF_LIKE(1);

/* An engine's notice callback: reports each text once. */
void report_notice(void *user, const char *text);

/* Shows a line that the next output replaces, if standard error is a terminal. */
void report_status(const char *text);
int status_room(void); /* in columns; a longer line would wrap, and could not be taken back */
void clear_status(void);
bool reports_to_terminal(void);
