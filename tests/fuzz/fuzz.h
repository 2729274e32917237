/* Fuzz targets. Each takes any bytes, and aborts if it finds a fault. */
#pragma once

#include "base/check.h"
#include "rules/catalog.h"

#include <sqlite3.h>

typedef struct fuzz_target {
    const char *name;                              /* also that of its folder in corpus */
    void (*run)(const char *bytes, size_t length); /* a zero follows them */
} fuzz_target;

/* Ends with a row that has no name. */
extern const fuzz_target fuzz_targets[];

void fuzz_requests(const char *bytes, size_t length);
void fuzz_framing(const char *bytes, size_t length);
void fuzz_links(const char *bytes, size_t length);

/* "METHOD MEMBERS" is made a request, with the game "g" unless a "-" comes first; anything else
 * stays as it is. For g_free. */
char *fuzz_expand(const char *line);

#define FUZZ_DATABASE "file::memory:?cache=shared"

/* Makes FUZZ_DATABASE, with the schema and no data. It lasts until this and its stores are closed.
 */
sqlite3 *fuzz_database_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)

#define FUZZ_NOW_MS INT64_C(1799056800000)
