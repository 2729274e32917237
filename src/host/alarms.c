#include "host/alarms.h"

#include <glib.h>

typedef struct {
    int64_t key;
    th_alarm alarm;
    GSequenceIter *place;
} entry;

struct th_alarms {
    GSequence *order;
    GHashTable *by_key; /* a set of entries, each of which begins with its key */
    int64_t skew_ms;
};

th_alarms *th_alarms_new(int64_t skew_ms)
{
    th_alarms *alarms = g_new(th_alarms, 1);

    *alarms =
        (th_alarms){g_sequence_new(g_free), g_hash_table_new(g_int64_hash, g_int64_equal), skew_ms};
    return alarms;
}

void th_alarms_free(th_alarms *alarms)
{
    g_hash_table_unref(alarms->by_key);
    g_sequence_free(alarms->order);
    g_free(alarms);
}

static int64_t due_ms(const th_alarms *alarms, th_alarm alarm)
{
    return alarm.wall_ms == TH_NEVER ? alarm.steady_ms
                                     : MIN(alarm.steady_ms, alarm.wall_ms - alarms->skew_ms);
}

static int by_due(const void *a, const void *b, void *alarms)
{
    const entry *x = a;
    const entry *y = b;
    int64_t x_ms = due_ms(alarms, x->alarm);
    int64_t y_ms = due_ms(alarms, y->alarm);

    return x_ms != y_ms ? (x_ms > y_ms) - (x_ms < y_ms) : (x->key > y->key) - (x->key < y->key);
}

void th_alarms_set_skew(th_alarms *alarms, int64_t skew_ms)
{
    alarms->skew_ms = skew_ms;
    g_sequence_sort(alarms->order, by_due, alarms);
}

void th_alarms_set(th_alarms *alarms, int64_t key, th_alarm alarm)
{
    entry *e = g_hash_table_lookup(alarms->by_key, &key);

    if (e && e->alarm.wall_ms == alarm.wall_ms && e->alarm.steady_ms == alarm.steady_ms)
        return;
    if (e) {
        g_hash_table_remove(alarms->by_key, e);
        g_sequence_remove(e->place);
    }
    if (due_ms(alarms, alarm) == TH_NEVER)
        return;
    e = g_new(entry, 1);
    *e = (entry){key, alarm, NULL};
    e->place = g_sequence_insert_sorted(alarms->order, e, by_due, alarms);
    g_hash_table_add(alarms->by_key, e);
}

static const entry *first(const th_alarms *alarms)
{
    return g_sequence_get(g_sequence_get_begin_iter(alarms->order));
}

int64_t th_alarms_first_ms(const th_alarms *alarms)
{
    return g_hash_table_size(alarms->by_key) > 0 ? due_ms(alarms, first(alarms)->alarm) : TH_NEVER;
}

int64_t th_alarms_take(th_alarms *alarms)
{
    int64_t key = first(alarms)->key;

    th_alarms_set(alarms, key, TH_NO_ALARM);
    return key;
}
