/* Why a file, packet or script was refused, in words for the person who can fix it. */
#pragma once

#include <stdbool.h>

#if defined(__GNUC__)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

typedef struct Error {
    char text[512];
} Error;

/* Both accept a NULL error. */
void error_set(Error *err, const char *format, ...) PRINTF_LIKE(2);
void error_prefix(Error *err, const char *format, ...) PRINTF_LIKE(2);

/* Sets the error and is false: `return fail(err, ...)`. */
#define fail(...) (error_set(__VA_ARGS__), false)
/* Puts the place before a cause that is already set, and is false. */
#define fail_in(...) (error_prefix(__VA_ARGS__), false)
