/* Whole numbers at the beginning of a line, each followed by a space. */
#pragma once

#include <glib.h>
#include <stdint.h>

GString *th_put_numbers(GString *out, const int64_t *numbers, size_t count);

/* Returns what follows them, or NULL if there are not so many. */
const char *th_read_numbers(const char *text, int64_t *numbers, size_t count);
