#include "base/text.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

/* The C locale is built in, so asking for it allocates nothing and cannot fail. */
static locale_t enter_c_locale(void) { return uselocale(newlocale(LC_ALL_MASK, "C", NULL)); }
static void leave_c_locale(locale_t hosts) { freelocale(uselocale(hosts)); }

void text_format_list(char *text, size_t size, const char *format, va_list arguments) {
    locale_t hosts = enter_c_locale();
    (void)vsnprintf(text, size, format, arguments);
    leave_c_locale(hosts);
}

void text_format(char *text, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, size, format, arguments);
    va_end(arguments);
}

bool text_read_number(const char **cursor, double *number) {
    char *end = NULL;
    locale_t hosts = enter_c_locale();
    *number = strtod(*cursor, &end);
    leave_c_locale(hosts);
    if (end == *cursor || !isfinite(*number)) return false;
    *cursor = end;
    return true;
}

static int lower_case(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (unsigned char)c; }

int text_hex_value(char digit) {
    int c = lower_case(digit);
    return c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

int text_compare_ignoring_case(const char *a, const char *b, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (!a[i] || lower_case(a[i]) != lower_case(b[i])) return lower_case(a[i]) - lower_case(b[i]);
    return 0;
}
