/* A state as a few bytes, which hold it while it has no machine. They are never stored.
 *
 * They begin with the number of tables, in four bytes. Each table in turn, the state first, is then
 * the room that it needs, its keys and values, and an end mark. The room is two counts of two
 * bytes: the keys that continue a list, and the others. A key or a value is its kind and its bytes.
 * A table among them is its number, and the tables are numbered breadth first. */
#pragma once

#include <stdint.h>

#define PACKED_HEADER_BYTES 4
#define PACKED_ROOM_BYTES 4

/* A key that continues a list is left out, and its value's kind has this bit. */
#define PACKED_NEXT 0x80

typedef enum {
    PACKED_END,
    PACKED_FALSE,
    PACKED_TRUE,
    PACKED_REAL,
    PACKED_INTEGER, /* from here on, a count follows: the number or its complement, a length, a
                       table */
    PACKED_NEGATIVE,
    PACKED_STRING,
    PACKED_TABLE
} packed_kind;

/* A count has seven bits in each byte, the lowest first. */
static inline uint64_t packed_count(const char **at)
{
    uint64_t count = 0;

    for (int shift = 0;; shift += 7) {
        uint8_t byte = (uint8_t) * (*at)++;
        count |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return count;
    }
}
