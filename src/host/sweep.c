/* Prunes what nobody needs any more, a slice at a time so that no request waits for it. */
#include "host/internal.h"
#include "store/players.h"

#define GAMES_PER_SLICE 200

enum { FINISHED, LOBBIES, JOURNALS, TOKENS, STAGES };

typedef struct {
    int64_t before_ms;
    GArray *old; /* keys */
    char *last;
    int seen;
} slice;

static void judge(const th_record *record, int seat G_GNUC_UNUSED, bool pending G_GNUC_UNUSED,
                  void *context)
{
    slice *s = context;

    if (record->progress.touched_ms <= s->before_ms)
        g_array_append_val(s->old, record->key);
    g_free(s->last);
    s->last = g_strdup(record->id);
    s->seen++;
}

/* Spares a game that somebody is following, and one that the config names. */
static void prune(th_host *host, int64_t key, const char *why)
{
    th_room *room = g_hash_table_lookup(host->by_key, &key);
    g_auto(th_record) record = {0};

    if ((room && !room->in_idle.data) || !th_store_get_game(host->world.store, key, &record))
        return;
    g_autofree char *entry = th_store_get_entry(host->world.store, record.id, NULL);
    if (entry)
        return;
    th_log(&host->world.log, TH_INFO, "%s: deleted, by server.%s", record.id, why);
    if (room)
        th_room_free(room);
    th_alarms_set(host->alarms, key, TH_NO_ALARM);
    th_store_delete_game(host->world.store, key);
}

static bool prune_games(th_host *host, th_status status, int64_t keep_ms, const char *why)
{
    g_autoptr(GArray) old = g_array_new(FALSE, FALSE, sizeof(int64_t));
    th_game_filter filter = {.status = (int)status,
                             .after = host->sweep_after ? host->sweep_after : "",
                             .limit = GAMES_PER_SLICE};
    slice s = {.before_ms = host->now.wall_ms - keep_ms, .old = old};

    if (keep_ms == 0)
        return false;
    th_host_sync(host);
    th_store_list_games(host->world.store, &filter, judge, &s);
    for (guint i = 0; i < old->len; i++)
        prune(host, g_array_index(old, int64_t, i), why);
    g_free(host->sweep_after);
    host->sweep_after = s.last;
    return s.seen == GAMES_PER_SLICE;
}

/* True if the stage has more to do. */
static bool run_stage(th_host *host)
{
    const th_server_settings *server = &host->world.config->server;

    switch (host->sweep_stage) {
    case FINISHED:
        return prune_games(host, TH_OVER, server->keep_finished_ms, "keep_finished");
    case LOBBIES:
        return prune_games(host, TH_WAITING, server->keep_lobbies_ms, "keep_lobbies");
    case JOURNALS:
        return th_store_purge(host->world.store);
    default:
        return th_store_prune_tokens(host->world.store, host->now.wall_ms);
    }
}

/* Hourly, or often enough that nothing outstays its time by more than a quarter. */
static int64_t interval_ms(const th_server_settings *server)
{
    int64_t interval = TH_HOUR_MS;

    if (server->keep_finished_ms)
        interval = MIN(interval, server->keep_finished_ms / 4);
    if (server->keep_lobbies_ms)
        interval = MIN(interval, server->keep_lobbies_ms / 4);
    return MAX(interval, TH_SECOND_MS / 4);
}

void th_sweep(th_host *host)
{
    if (run_stage(host))
        return;
    g_clear_pointer(&host->sweep_after, g_free);
    host->sweep_stage = (host->sweep_stage + 1) % STAGES;
    if (host->sweep_stage == 0)
        host->sweep_ms = host->now.steady_ms + interval_ms(&host->world.config->server);
}
