/* A hash of a packed state. The order of its keys and the numbers of its tables vary with
 * addresses, so it depends on neither.
 *
 * Each table first gets the sum of its plain members' hashes. Each round then mixes in the hashes
 * that its own tables had in the last, until the deepest has reached the state. */
#include "base/hash.h"
#include "script/internal.h"
#include "script/packed.h"

#include <string.h>

#define MAX_DEPTH 32

typedef struct {
    uint64_t plain, last, next;
    int depth;
} table;

typedef struct {
    uint32_t from, to;
    uint64_t key;
} nesting;

/* Of a table, it gives the number. */
static uint64_t read_value(const char **at)
{
    int kind = *(*at)++ & (PACKED_NEXT - 1);
    uint64_t hash = kind >= PACKED_INTEGER ? packed_count(at) : 0;
    uint64_t length = kind == PACKED_STRING ? hash : kind == PACKED_REAL ? sizeof(lua_Number) : 0;

    if (kind == PACKED_TABLE)
        return hash;
    for (; length > 0; length--)
        hash = th_hash_number(hash, (unsigned char)*(*at)++);
    return hash + ((uint64_t)kind << 58);
}

static const char *read_table(const char *at, table *tables, uint32_t number, GArray *nestings)
{
    uint64_t listed = 0;

    for (at += PACKED_ROOM_BYTES; *at != PACKED_END;) {
        uint64_t key = th_hash_mix(*at & PACKED_NEXT ? ++listed + ((uint64_t)PACKED_INTEGER << 58)
                                                     : read_value(&at));
        bool is_table = (*at & (PACKED_NEXT - 1)) == PACKED_TABLE;
        uint64_t value = read_value(&at);
        if (!is_table) {
            tables[number].plain += th_hash_mix(key ^ value);
            continue;
        }
        g_array_append_vals(nestings, &(nesting){number, (uint32_t)value, key}, 1);
        if (value > 0 && tables[value].depth == 0)
            tables[value].depth = tables[number].depth + 1;
    }
    tables[number].last = tables[number].next = tables[number].plain;
    return at + 1;
}

uint64_t scr_hash_packed(GBytes *packed)
{
    const char *at = g_bytes_get_data(packed, NULL);
    uint32_t count;

    memcpy(&count, at, sizeof count);
    at += PACKED_HEADER_BYTES;

    g_autofree table *tables = g_new0(table, count);
    g_autoptr(GArray) nestings = g_array_sized_new(FALSE, FALSE, sizeof(nesting), count);
    for (uint32_t number = 0; number < count; number++)
        at = read_table(at, tables, number, nestings);
    if (tables[count - 1].depth > MAX_DEPTH)
        return 0;
    for (int round = 0; round <= tables[count - 1].depth; round++) {
        for (guint i = 0; i < nestings->len; i++) {
            const nesting *one = &g_array_index(nestings, nesting, i);
            tables[one->from].next += th_hash_mix(one->key + tables[one->to].last);
        }
        for (uint32_t number = 0; number < count; number++) {
            tables[number].last = tables[number].next;
            tables[number].next = tables[number].plain;
        }
    }
    return th_hash_mix(tables[0].last + count);
}
