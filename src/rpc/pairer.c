/* Makes games for those who seek one; in a cluster, on the node that does the chores.
 *
 * Seeks are in the store. A round reads them all, and has a game made for each group. The commit
 * that makes the game also takes its players' seeks, and fails if one has gone. So nobody is paired
 * twice, or after cancelling.
 *
 * Only so many games are being made at once, and the other groups wait. Those that have waited for
 * a second are dropped, since blocks and presets change; the next round groups them afresh. */
#include "lobby/pairing.h"
#include "rpc/session.h"
#include "runtime/shards.h"
#include "store/lobby.h"

#define ROUND_EVERY_MS 1000
#define LEAST_GAP_MS 100
#define MAX_GAMES_AT_ONCE 256

typedef struct th_pairer {
    th_step step; /* reads the seeks */
    th_server *server;
    int64_t next_ms, began_ms, grouped_ms;
    int unfinished;
    GHashTable *seekers; /* players who may have a seek */

    /* The round's. */
    GStringChunk *texts;
    GArray *seeks;      /* th_seek */
    GHashTable *blocks; /* as from name_block */
    GQueue groups;      /* that wait for their game, each a GPtrArray of th_seek */
} th_pairer;

/* The node that makes the game tells of it, since its answer to the pairer may be lost. */
static void tell_of_game(th_call *call)
{
    const json_t *players = json_object_get(json_object_get(call->params, "match"), "players");

    for (size_t i = 0; i < json_array_size(players); i++)
        th_call_tell(call, th_get_integer(json_array_get(players, i), "player"), "match.found",
                     json_pack("{ss ss}", "game", th_call_record(call)->id, "preset",
                               th_get_text(call->params, "preset")));
}

static bool create(th_call *call)
{
    json_auto_t *players =
        json_deep_copy(json_object_get(json_object_get(call->params, "match"), "players"));
    json_auto_t *entry = json_copy(th_call_find_preset(call));

    if (!entry)
        return false;
    json_object_del(entry, "choices");
    json_object_update_new(entry, json_pack("{sb sb sb ss}", "abort_unplayed", true, "hosted",
                                            false, "repeat", false, "start", "full"));
    json_object_del(entry, "start_at");
    th_instance_create(call->instance, (th_new_game){NULL, entry, th_get_text(entry, "password")});
    for (size_t left = json_array_size(players); left > 0; left--) {
        size_t index = (size_t)g_random_int_range(0, (int)left);
        const json_t *one = json_array_get(players, index);
        int64_t player = th_get_integer(one, "player");
        if (th_get_text(one, "name"))
            th_call_submit(call, (th_input){TH_INPUT_JOIN, .player = player,
                                            .text = th_get_text(one, "name")});
        th_instance_add_edit(call->instance, (th_edit){TH_EDIT_MATCHED, .player = player,
                                                       .at_ms = th_get_integer(one, "since")});
        json_array_remove(players, index);
    }
    if (th_call_game(call) && th_game_free_seats(th_call_game(call)) > 0)
        th_call_submit(call, (th_input){TH_INPUT_OPEN, .on = true});
    tell_of_game(call);
    return th_reply(call, json_pack("{ss}", "game", th_call_record(call)->id));
}

const th_method th_pairer_methods[] = {
    {"match:create", create, TH_ADMINS, .place = TH_IN_NEW_GAME,
     .params = {{"preset"}, {"match", TH_P_OBJECT}}},
    {0},
};

th_pairer *th_pairer_new(th_server *server)
{
    return g_memdup2(
        &(th_pairer){.server = server,
                     .next_ms = TH_NEVER,
                     .seekers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                     .texts = g_string_chunk_new(4096),
                     .seeks = g_array_new(FALSE, FALSE, sizeof(th_seek)),
                     .blocks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)},
        sizeof(th_pairer));
}

static void clear_round(th_pairer *p)
{
    g_queue_clear_full(&p->groups, (GDestroyNotify)g_ptr_array_unref);
    g_array_set_size(p->seeks, 0);
    g_string_chunk_clear(p->texts);
    g_hash_table_remove_all(p->blocks);
}

void th_pairer_free(th_pairer *pairer)
{
    clear_round(pairer);
    g_hash_table_unref(pairer->seekers);
    g_string_chunk_free(pairer->texts);
    g_array_unref(pairer->seeks);
    g_hash_table_unref(pairer->blocks);
    g_free(pairer);
}

static bool is_in_charge(const th_server *server)
{
    th_error unused;

    return th_server_is_healthy(server, &unused) &&
           th_runtime_holds(server->runtime, TH_CHORES_SHARD);
}

void th_pairer_wake(th_server *server, int64_t player)
{
    th_pairer *p = server->pairer;

    if (player && is_in_charge(server))
        g_hash_table_add(p->seekers, g_memdup2(&player, sizeof player));
    p->next_ms = MIN(p->next_ms, p->began_ms + LEAST_GAP_MS);
}

typedef struct {
    th_step step;
    int64_t player;
} seek_ending;

static void write_ending(th_step *step, th_db *db)
{
    th_db_end_seek(db, ((seek_ending *)step)->player, step->arrived.steady_ms);
}

void th_pairer_lose(th_server *server, int64_t player)
{
    if (g_hash_table_remove(server->pairer->seekers, &player) && is_in_charge(server))
        th_runtime_submit(
            server->runtime,
            g_memdup2(&(seek_ending){{.write = write_ending, .done = th_step_free}, player},
                      sizeof(seek_ending)));
}

static char *name_block(int64_t a, int64_t b)
{
    return g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT, MIN(a, b), MAX(a, b));
}

static void add_block(int64_t player, int64_t blocked, void *pairer)
{
    g_hash_table_add(((th_pairer *)pairer)->blocks, name_block(player, blocked));
}

static bool is_blocked(int64_t player, int64_t other, void *pairer)
{
    GHashTable *blocks = ((th_pairer *)pairer)->blocks;
    g_autofree char *name = g_hash_table_size(blocks) > 0 ? name_block(player, other) : NULL;

    return name && g_hash_table_contains(blocks, name);
}

static void add_seek(const th_seek *seek, void *context)
{
    th_pairer *p = context;
    th_seek copy = *seek;

    copy.name = g_string_chunk_insert(p->texts, seek->name);
    copy.listed_as = g_string_chunk_insert_const(p->texts, seek->listed_as);
    copy.preset = g_string_chunk_insert_const(p->texts, seek->preset);
    g_array_append_val(p->seeks, copy);
}

static bool read_seeks(th_step *step, th_batch *batch)
{
    th_db *db = th_batch_begin_read(batch);

    th_db_list_seeks(db, add_seek, step);
    th_db_list_blocks_of_seekers(db, add_block, step);
    return th_batch_end_read(batch, db);
}

static void continue_round(th_pairer *p);

static void on_created(void *pairer, const json_t *result G_GNUC_UNUSED,
                       const th_error *error G_GNUC_UNUSED)
{
    ((th_pairer *)pairer)->unfinished--;
    continue_round(pairer);
}

static void ask_for_game(th_pairer *p, const GPtrArray *group)
{
    const th_seek *first = group->pdata[0];
    json_t *players = json_array();

    for (guint i = 0; i < group->len; i++) {
        const th_seek *seek = group->pdata[i];
        json_array_append_new(players,
                              json_pack("{sI ss sI}", "player", (json_int_t)seek->player, "name",
                                        seek->name, "since", (json_int_t)seek->since_ms));
    }
    p->unfinished++;
    th_server_ask(p->server, "match:create",
                  json_pack("{ss s{so}}", "preset", first->preset, "match", "players", players),
                  on_created, p);
}

static void continue_round(th_pairer *p)
{
    bool is_fresh = th_server_steady_ms(p->server) < p->grouped_ms + ROUND_EVERY_MS;

    while (is_fresh && is_in_charge(p->server) && p->groups.length > 0 &&
           p->unfinished < MAX_GAMES_AT_ONCE) {
        g_autoptr(GPtrArray) group = g_queue_pop_head(&p->groups);
        ask_for_game(p, group);
    }
    if (p->unfinished == 0)
        clear_round(p);
}

static void on_found(th_seeker *const *seekers, guint count, void *pairer)
{
    GPtrArray *group = g_ptr_array_sized_new(count);

    for (guint i = 0; i < count; i++)
        g_ptr_array_add(group, (th_seek *)seekers[i]->data);
    g_queue_push_tail(&((th_pairer *)pairer)->groups, group);
}

static void pair_preset(void *name, void *seekers, void *context)
{
    th_pairer *p = context;
    const json_t *preset =
        json_object_get(th_runtime_context(p->server->runtime)->config->presets, name);

    th_pair(seekers, &(th_pairing){(guint)th_get_integer(preset, "seats"),
                                   json_object_get(preset, "bots_after")
                                       ? th_get_duration_ms(preset, "bots_after")
                                       : TH_NEVER,
                                   is_blocked, on_found, p});
}

/* A reload may have changed or removed the preset since match.seek checked it. */
static bool takes_seeker(const json_t *preset, const th_seek *seek)
{
    return th_get_integer(preset, "seats") > 0 && !g_str_equal(th_entry_maker(preset), "admin") &&
           !(seek->is_guest && th_get_boolean(preset, "rated")) &&
           th_entry_admits(preset, seek->listed_as);
}

/* A player who is not known to be online may only be on a node to which there is no link. */
static bool may_be_paired(th_pairer *p, const th_seek *seek)
{
    th_server *server = p->server;
    const json_t *preset =
        json_object_get(th_runtime_context(server->runtime)->config->presets, seek->preset);
    bool is_offered = takes_seeker(preset, seek);
    bool is_online = th_server_is_online(server, seek->player);

    g_hash_table_add(p->seekers, g_memdup2(&seek->player, sizeof seek->player));
    if (!is_offered)
        th_server_tell(server, seek->player, "match.ended",
                       json_pack("{ss ss}", "preset", seek->preset, "reason", "withdrawn"));
    if (!is_offered || (!is_online && (!server->cluster || th_cluster_is_whole(server->cluster))))
        th_pairer_lose(server, seek->player);
    return is_offered && is_online;
}

static void on_read(th_step *step)
{
    th_pairer *p = (th_pairer *)step;
    g_autoptr(GHashTable) by_preset =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);

    if (!step->ok || p->seeks->len > 0)
        p->next_ms = MIN(p->next_ms, p->began_ms + ROUND_EVERY_MS);
    for (guint i = 0; step->ok && i < p->seeks->len; i++) {
        const th_seek *seek = &g_array_index(p->seeks, th_seek, i);
        GArray *seekers = g_hash_table_lookup(by_preset, seek->preset);
        int64_t waited_ms =
            MIN(MAX(p->began_ms - seek->since_ms, 0), step->arrived.wall_ms - seek->held_until_ms);
        if (!may_be_paired(p, seek) || waited_ms < 0)
            continue;
        if (!seekers)
            g_hash_table_insert(by_preset, (char *)seek->preset,
                                seekers = g_array_new(FALSE, FALSE, sizeof(th_seeker)));
        g_array_append_vals(
            seekers, &(th_seeker){seek->player, seek->mu, waited_ms, seek, seek->goes_first}, 1);
    }
    g_hash_table_foreach(by_preset, pair_preset, p);
    p->grouped_ms = th_server_steady_ms(p->server);
    p->unfinished--;
    continue_round(p);
}

int64_t th_pairer_next_ms(const th_server *server)
{
    const th_pairer *p = server->pairer;

    return p->next_ms != TH_NEVER && p->unfinished == 0 && is_in_charge(server) ? p->next_ms
                                                                                : TH_NEVER;
}

void th_pairer_pass(th_server *server)
{
    th_pairer *p = server->pairer;

    if (th_pairer_next_ms(server) > th_server_steady_ms(server))
        return;
    p->began_ms = th_server_steady_ms(server);
    p->next_ms = TH_NEVER;
    p->unfinished = 1;
    p->step = (th_step){read_seeks, .done = on_read};
    th_runtime_submit(server->runtime, &p->step);
}
