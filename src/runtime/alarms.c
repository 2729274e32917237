/* A binary heap. With its index it takes about 50 bytes a game, which is all the memory that an
 * unloaded game costs. */
#include "runtime/alarms.h"

#include <glib.h>

typedef struct {
    th_alarm alarm;
    int64_t key : 63;
    bool slow : 1;
} item;

struct th_alarms {
    GArray *heap;       /* item */
    GHashTable *places; /* key -> one more than its place in the heap */
    int64_t skew_ms;
};

th_alarms *th_alarms_new(int64_t skew_ms)
{
    th_alarms *alarms = g_new(th_alarms, 1);

    *alarms =
        (th_alarms){g_array_new(FALSE, FALSE, sizeof(item)), g_hash_table_new(NULL, NULL), skew_ms};
    return alarms;
}

void th_alarms_free(th_alarms *alarms)
{
    g_hash_table_unref(alarms->places);
    g_array_unref(alarms->heap);
    g_free(alarms);
}

static int64_t due_ms(const th_alarms *alarms, th_alarm alarm)
{
    return alarm.wall_ms == TH_NEVER ? alarm.steady_ms
                                     : MIN(alarm.steady_ms, alarm.wall_ms - alarms->skew_ms);
}

static bool is_before(const th_alarms *alarms, item a, item b)
{
    int64_t a_ms = due_ms(alarms, a.alarm);
    int64_t b_ms = due_ms(alarms, b.alarm);

    return a_ms != b_ms ? a_ms < b_ms : a.key < b.key;
}

static item at(const th_alarms *alarms, guint place)
{
    return g_array_index(alarms->heap, item, place);
}

static void put(th_alarms *alarms, guint place, item one)
{
    g_array_index(alarms->heap, item, place) = one;
    g_hash_table_insert(alarms->places, GSIZE_TO_POINTER(one.key), GUINT_TO_POINTER(place + 1));
}

/* Puts an item at a place, or as far below it as it belongs. */
static void sink(th_alarms *alarms, guint place, item one)
{
    for (guint child; (child = 2 * place + 1) < alarms->heap->len; place = child) {
        child += child + 1 < alarms->heap->len &&
                 is_before(alarms, at(alarms, child + 1), at(alarms, child));
        if (!is_before(alarms, at(alarms, child), one))
            break;
        put(alarms, place, at(alarms, child));
    }
    put(alarms, place, one);
}

static void fill(th_alarms *alarms, guint place, item one)
{
    for (; place > 0 && is_before(alarms, one, at(alarms, (place - 1) / 2));
         place = (place - 1) / 2)
        put(alarms, place, at(alarms, (place - 1) / 2));
    sink(alarms, place, one);
}

void th_alarms_set_skew(th_alarms *alarms, int64_t skew_ms)
{
    if (skew_ms == alarms->skew_ms)
        return;
    alarms->skew_ms = skew_ms;
    for (guint place = alarms->heap->len / 2; place-- > 0;)
        sink(alarms, place, at(alarms, place));
}

void th_alarms_set(th_alarms *alarms, int64_t key, th_alarm alarm, bool slow)
{
    guint found = GPOINTER_TO_UINT(g_hash_table_lookup(alarms->places, GSIZE_TO_POINTER(key)));
    guint count = alarms->heap->len;

    if (due_ms(alarms, alarm) != TH_NEVER) {
        g_array_set_size(alarms->heap, count + !found);
        fill(alarms, found ? found - 1 : count, (item){alarm, key, slow});
    } else if (found) {
        item last = at(alarms, count - 1);
        g_array_set_size(alarms->heap, count - 1);
        g_hash_table_remove(alarms->places, GSIZE_TO_POINTER(key));
        if (found < count)
            fill(alarms, found - 1, last);
    }
}

int64_t th_alarms_first_ms(const th_alarms *alarms)
{
    return alarms->heap->len > 0 ? due_ms(alarms, at(alarms, 0).alarm) : TH_NEVER;
}

int64_t th_alarms_take(th_alarms *alarms, bool *slow)
{
    item first = at(alarms, 0);

    th_alarms_set(alarms, first.key, TH_NO_ALARM, false);
    *slow = first.slow;
    return first.key;
}
