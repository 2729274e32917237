/* A game's state moves between a machine and packed bytes. */
#include "script/internal.h"

/* Past these, packing and unpacking at each move would cost more than a machine's memory is worth.
 */
#define MAX_RESTING_TABLES 16
#define MAX_RESTING_BYTES 2048

/* Lua's stack holds a million values. A larger state is copied through a save. */
#define MAX_COPIED_TABLES 500000
#define MAX_COPIED_BYTES (256 << 20)

char *scr_unbudgeted(script *s, lua_CFunction body, void *data)
{
    s->budget.lifted = true;

    char *problem = scr_protect(s, SCR_WRITE, body, data);
    s->budget.lifted = false;
    return problem;
}

script *scr_machine_of(const void *state)
{
    scr_state *g = (scr_state *)state;

    if (!g->machine) {
        g_autoptr(GBytes) packed = g_steal_pointer(&g->packed);
        g->machine = scr_borrow(g->game);
        g_free(scr_unbudgeted(g->machine, scr_unpack_state, packed));
    }
    return g->machine;
}

void scr_destroy(void *state)
{
    scr_state *g = state;

    g_clear_pointer(&g->machine, scr_give_back);
    g_clear_pointer(&g->packed, g_bytes_unref);
    g_free(g);
}

/* NULL if it does not fit. */
static GBytes *pack(script *s, scr_packing room)
{
    g_free(scr_unbudgeted(s, scr_pack_state, &room));

    GBytes *packed = room.fits ? g_bytes_new(room.buffer, room.length) : NULL;
    g_free(room.buffer);
    return packed;
}

void scr_rest(void *state)
{
    scr_state *g = state;

    if (g->machine && scr_is_worth_sharing(g->machine))
        g->packed = pack(g->machine, (scr_packing){MAX_RESTING_TABLES, MAX_RESTING_BYTES});
    if (g->packed)
        g_clear_pointer(&g->machine, scr_give_back);
}

static GBytes *bytes_of(const scr_state *g)
{
    return g->packed ? g_bytes_ref(g->packed)
                     : pack(g->machine, (scr_packing){MAX_COPIED_TABLES, MAX_COPIED_BYTES});
}

void *scr_copy(const void *state, th_game *game)
{
    const scr_state *g = state;
    GBytes *packed = bytes_of(g);

    return packed ? g_memdup2(&(scr_state){game, NULL, packed, g->started}, sizeof *g) : NULL;
}

bool scr_assign(void *state, const void *from)
{
    scr_state *g = state;
    g_autoptr(GBytes) packed = bytes_of(from);

    if (packed && g->machine) {
        g_free(scr_unbudgeted(g->machine, scr_unpack_state, packed));
    } else if (packed) {
        g_bytes_unref(g->packed);
        g->packed = g_bytes_ref(packed);
    }
    return packed != NULL;
}

uint64_t scr_hash(const void *state)
{
    g_autoptr(GBytes) packed = bytes_of(state);

    return packed ? scr_hash_packed(packed) : 0;
}

bool scr_is_sound(void *state)
{
    script *s = ((scr_state *)state)->machine;

    return !s || !s->is_unchecked || s->broken || scr_is_intact(s);
}
