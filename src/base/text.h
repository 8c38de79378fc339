/* Numbers to and from text, whatever the host's locale. */
#pragma once
#include <stdarg.h>
#include <stddef.h>

#include "base/status.h"

void text_format(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3);
void text_format_list(char *text, size_t size, const char *format, va_list arguments);

/* Reads a finite number at *cursor and moves past it. */
bool text_read_number(const char **cursor, double *number);

int text_hex_value(char digit); /* -1 for any other character */

/* Like strncmp, with ASCII letters equal in either case. */
int text_compare_ignoring_case(const char *a, const char *b, size_t length);
