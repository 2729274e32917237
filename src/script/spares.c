/* Machines that no game is using. Each thread keeps its own few, so taking one needs no lock.
 *
 * All that a script can reach is frozen but for the state, so any machine that has loaded the same
 * script with the same options is as good as another. */
#include "base/json.h"
#include "script/internal.h"

#define MAX_SPARES 8

/* A larger machine may hold a large state. Only threads that search have the unchecked ones. */
#define MAX_SHARED_BYTES (512 << 10)
#define MAX_UNCHECKED_BYTES (4 << 20)

static void free_machine(void *s)
{
    scr_close(s);
    g_free(s);
}

/* A GPtrArray, the most recently used last. */
static GPrivate spares = G_PRIVATE_INIT((GDestroyNotify)g_ptr_array_unref);

static GPtrArray *own_spares(void)
{
    if (!g_private_get(&spares))
        g_private_set(&spares, g_ptr_array_new_with_free_func(free_machine));
    return g_private_get(&spares);
}

static bool suits(const script *s, const json_t *entry, bool is_unchecked)
{
    static const char *const keys[] = {"ruleset", "script", "options", "budget"};

    for (size_t i = 0; s->entry != entry && i < G_N_ELEMENTS(keys); i++) {
        if (th_json_differs(s->entry, entry, keys[i]))
            return false;
    }
    return s->is_unchecked == is_unchecked;
}

script *scr_borrow(th_game *game)
{
    GPtrArray *list = own_spares();
    const json_t *entry = th_game_spec(game)->entry;
    script *s = NULL;

    for (guint i = list->len; !s && i-- > 0;)
        s = suits(list->pdata[i], entry, th_game_is_unchecked(game))
                ? g_ptr_array_steal_index(list, i)
                : NULL;
    if (!s) {
        s = g_new0(script, 1);
        s->entry = json_incref((json_t *)entry);
        s->is_unchecked = th_game_is_unchecked(game);
        scr_open(s, entry);
    }
    s->game = game;
    s->epoch = 0;
    return s;
}

bool scr_is_worth_sharing(const script *s)
{
    return !s->broken &&
           (s->is_unchecked ? s->budget.used + scr_pool_size(s->pool) < MAX_UNCHECKED_BYTES
                            : s->budget.used < MAX_SHARED_BYTES);
}

void scr_give_back(script *s)
{
    GPtrArray *list = own_spares();

    if (!scr_is_worth_sharing(s) || (s->is_unchecked && !scr_is_intact(s))) {
        free_machine(s);
        return;
    }
    s->game = NULL;
    g_ptr_array_add(list, s);
    if (list->len > MAX_SPARES)
        g_ptr_array_remove_index(list, 0);
}
