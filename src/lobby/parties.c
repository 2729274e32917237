#include "lobby/parties.h"

#include <turnhost/settings.h>

static int by_id(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

char *th_party_name(GArray *players)
{
    GString *name = g_string_new(NULL);

    g_array_sort(players, by_id);
    for (guint i = 0; i < players->len; i++)
        g_string_append_printf(name, "%s%" G_GINT64_FORMAT, i ? "," : "",
                               g_array_index(players, int64_t, i));
    return g_string_free(name, FALSE);
}

guint th_party_size(const char *name)
{
    guint size = 1;

    for (; *name; name++)
        size += *name == ',';
    return size;
}

/* For each team, a GArray of its seats for players. */
static GPtrArray *list_free_seats(const json_t *entry)
{
    GPtrArray *teams = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    size_t index;
    json_t *team;

    json_array_foreach(json_object_get(entry, "teams"), index, team) {
        GArray *seats = g_array_new(FALSE, FALSE, sizeof(int));
        for (size_t i = 0; i < json_array_size(team); i++) {
            int seat = (int)json_integer_value(json_array_get(team, i));
            if (seat <= th_get_integer(entry, "seats"))
                g_array_append_val(seats, seat);
        }
        g_ptr_array_add(teams, seats);
    }
    return teams;
}

/* The one with the least room that is enough, or NULL. Chance decides only between equals, and for
 * single players, who come last; so it never changes whether all fit. */
static GArray *find_team(const GPtrArray *teams, guint size)
{
    guint first = teams->len ? (guint)g_random_int_range(0, (int)teams->len) : 0;
    GArray *best = NULL;

    for (guint i = 0; i < teams->len; i++) {
        GArray *team = teams->pdata[(first + i) % teams->len];
        if (team->len >= size && (!best || (size > 1 && team->len < best->len)))
            best = team;
    }
    return best;
}

static bool place(const GPtrArray *teams, guint size, int *seats)
{
    GArray *team = find_team(teams, size);

    for (guint i = 0; team && i < size; i++) {
        guint index = (guint)g_random_int_range(0, (int)team->len);
        if (seats)
            seats[i] = g_array_index(team, int, index);
        g_array_remove_index_fast(team, index);
    }
    return team != NULL;
}

/* The largest go first. */
bool th_parties_fit(const json_t *entry, const guint *sizes, guint count, int *seats)
{
    g_autoptr(GPtrArray) teams = list_free_seats(entry);

    for (guint size = TH_MAX_PARTY; size > 0; size--) {
        for (guint i = 0, before = 0; i < count; before += sizes[i++]) {
            if (sizes[i] == size && !place(teams, size, seats ? seats + before : NULL))
                return false;
        }
    }
    return true;
}
