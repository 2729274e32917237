/* Lists of whole numbers: sorting them, and putting them at the beginning of a line. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* For qsort and g_array_sort. */
int th_compare_ints(const void *first, const void *second);

/* Each is followed by a space. */
GString *th_put_numbers(GString *out, const int64_t *numbers, size_t count);

/* Returns what follows them, or NULL if there are not so many. */
const char *th_read_numbers(const char *text, int64_t *numbers, size_t count);
