/* Only so many games are being made at once, and the other groups wait. Those that have waited for
 * a second are dropped, since blocks and presets change; the next pass groups them afresh. */
#include "lobby/matchmaker.h"
#include "lobby/admission.h"
#include "lobby/pairing.h"
#include "lobby/parties.h"
#include "runtime/shards.h"
#include "store/lobby.h"

#define PASS_EVERY_MS 1000
#define LEAST_GAP_MS 100
#define MAX_GAMES_AT_ONCE 256

/* Those who seek together, as far as they are there. The first stands for them all. */
typedef struct {
    guint count;
    const th_seek *seeks[TH_MAX_PARTY];
    th_seeker seeker;
} party;

struct th_matchmaker {
    th_step step; /* reads the seeks */
    th_runtime *runtime;
    th_matchmaker_hooks hooks;
    int64_t next_ms, began_ms, grouped_ms;
    int unfinished;
    GHashTable *seekers; /* players who may have a seek */

    /* The pass's. */
    GStringChunk *texts;
    GArray *seeks;       /* th_seek */
    GHashTable *blocks;  /* as from name_block */
    GHashTable *parties; /* by the id of its first: a party that is whole */
    GQueue groups;       /* that wait for their game, each a GPtrArray of th_seek */
};

th_matchmaker *th_matchmaker_new(th_runtime *runtime, th_matchmaker_hooks hooks)
{
    return g_memdup2(
        &(th_matchmaker){
            .runtime = runtime,
            .hooks = hooks,
            .next_ms = TH_NEVER,
            .seekers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
            .parties = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
            .texts = g_string_chunk_new(4096),
            .seeks = g_array_new(FALSE, FALSE, sizeof(th_seek)),
            .blocks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)},
        sizeof(th_matchmaker));
}

static void clear_pass(th_matchmaker *p)
{
    g_queue_clear_full(&p->groups, (GDestroyNotify)g_ptr_array_unref);
    g_hash_table_remove_all(p->parties);
    g_array_set_size(p->seeks, 0);
    g_string_chunk_clear(p->texts);
    g_hash_table_remove_all(p->blocks);
}

void th_matchmaker_free(th_matchmaker *matchmaker)
{
    clear_pass(matchmaker);
    g_hash_table_unref(matchmaker->seekers);
    g_string_chunk_free(matchmaker->texts);
    g_array_unref(matchmaker->seeks);
    g_hash_table_unref(matchmaker->blocks);
    g_hash_table_unref(matchmaker->parties);
    g_free(matchmaker);
}

static int64_t now_ms(const th_matchmaker *p)
{
    return th_runtime_context(p->runtime)->time.now.steady_ms;
}

static bool is_in_charge(const th_matchmaker *p)
{
    th_error unused;

    return th_context_is_up(th_runtime_context(p->runtime), &unused) &&
           th_runtime_holds(p->runtime, TH_CHORES_SHARD);
}

void th_matchmaker_wake(th_matchmaker *p, int64_t player)
{
    if (player && is_in_charge(p))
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

void th_matchmaker_lose(th_matchmaker *p, int64_t player)
{
    if (g_hash_table_remove(p->seekers, &player) && is_in_charge(p))
        th_runtime_submit(
            p->runtime,
            g_memdup2(&(seek_ending){{.write = write_ending, .done = th_step_free}, player},
                      sizeof(seek_ending)));
}

static char *name_block(int64_t a, int64_t b)
{
    return g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT, MIN(a, b), MAX(a, b));
}

static void add_block(int64_t player, int64_t blocked, void *matchmaker)
{
    g_hash_table_add(((th_matchmaker *)matchmaker)->blocks, name_block(player, blocked));
}

static bool is_blocked(int64_t player, int64_t other, void *matchmaker)
{
    const th_matchmaker *p = matchmaker;

    if (g_hash_table_size(p->blocks) == 0)
        return false;

    const party *a = g_hash_table_lookup(p->parties, &player);
    const party *b = g_hash_table_lookup(p->parties, &other);
    for (guint i = 0; i < (a ? a->count : 1); i++) {
        for (guint j = 0; j < (b ? b->count : 1); j++) {
            g_autofree char *name =
                name_block(a ? a->seeks[i]->player : player, b ? b->seeks[j]->player : other);
            if (g_hash_table_contains(p->blocks, name))
                return true;
        }
    }
    return false;
}

static void add_seek(const th_seek *seek, void *context)
{
    th_matchmaker *p = context;
    th_seek copy = *seek;

    copy.listed_as = g_string_chunk_insert_const(p->texts, seek->listed_as);
    copy.party = g_string_chunk_insert_const(p->texts, seek->party);
    copy.preset = g_string_chunk_insert_const(p->texts, seek->preset);
    g_array_append_val(p->seeks, copy);
}

static bool read_seeks(th_step *step, th_batch *batch)
{
    th_db *db = th_batch_begin_read(batch);

    th_db_list_seeks(db, add_seek, step);
    th_db_list_blocks_of_seekers(db, add_block, step);
    return th_batch_end_read(batch);
}

static void ask_for_game(th_matchmaker *p, const GPtrArray *group)
{
    const th_seek *first = group->pdata[0];
    json_t *players = json_array();

    for (guint i = 0; i < group->len; i++) {
        const th_seek *seek = group->pdata[i];
        json_array_append_new(players,
                              json_pack("{sI sb sI ss}", "player", (json_int_t)seek->player,
                                        "exists", seek->exists, "since", (json_int_t)seek->since_ms,
                                        "party", seek->party));
    }
    p->unfinished++;
    p->hooks.make(p->hooks.context,
                  json_pack("{ss so}", "preset", first->preset, "players", players));
}

static void continue_pass(th_matchmaker *p)
{
    bool is_fresh = now_ms(p) < p->grouped_ms + PASS_EVERY_MS;

    while (is_fresh && is_in_charge(p) && p->groups.length > 0 &&
           p->unfinished < MAX_GAMES_AT_ONCE) {
        g_autoptr(GPtrArray) group = g_queue_pop_head(&p->groups);
        ask_for_game(p, group);
    }
    if (p->unfinished == 0)
        clear_pass(p);
}

void th_matchmaker_made(th_matchmaker *p)
{
    p->unfinished--;
    continue_pass(p);
}

static void on_found(th_seeker *const *seekers, guint count, void *matchmaker)
{
    GPtrArray *group = g_ptr_array_sized_new(count);

    for (guint i = 0; i < count; i++) {
        const party *all =
            g_hash_table_lookup(((th_matchmaker *)matchmaker)->parties, &seekers[i]->player);
        for (guint j = 0; j <= seekers[i]->partners; j++)
            g_ptr_array_add(group, (th_seek *)(all ? all->seeks[j] : seekers[i]->data));
    }
    g_queue_push_tail(&((th_matchmaker *)matchmaker)->groups, group);
}

static void pair_preset(void *name, void *seekers, void *context)
{
    th_matchmaker *p = context;
    const json_t *preset = json_object_get(th_runtime_context(p->runtime)->config->presets, name);

    th_pair(seekers, &(th_pairing){(guint)th_get_integer(preset, "seats"),
                                   json_object_get(preset, "bots_after")
                                       ? th_get_duration_ms(preset, "bots_after")
                                       : TH_NEVER,
                                   is_blocked, on_found, p, preset});
}

/* A reload may have changed or removed the preset since match.seek checked it. */
static bool takes_seeker(const json_t *preset, const th_seek *seek)
{
    guint size = th_party_size(seek->party);

    return (size == 1 || (size <= TH_MAX_PARTY && th_parties_fit(preset, &size, 1, NULL))) &&
           th_get_integer(preset, "seats") > 0 && !g_str_equal(th_entry_maker(preset), "admin") &&
           !(seek->is_guest && th_get_boolean(preset, "rated")) &&
           th_entry_admits(preset, seek->listed_as);
}

static bool may_be_paired(th_matchmaker *p, const th_seek *seek)
{
    const json_t *preset =
        json_object_get(th_runtime_context(p->runtime)->config->presets, seek->preset);
    th_presence presence = p->hooks.find(p->hooks.context, seek->player);
    bool is_offered = takes_seeker(preset, seek);
    bool is_online = presence == TH_IS_ONLINE;

    g_hash_table_add(p->seekers, g_memdup2(&seek->player, sizeof seek->player));
    if (!is_offered)
        p->hooks.tell(p->hooks.context, seek->player, "match.ended",
                      json_pack("{ss ss}", "preset", seek->preset, "reason", "withdrawn"));
    if (!is_offered || presence == TH_IS_OFFLINE)
        th_matchmaker_lose(p, seek->player);
    return is_offered && is_online;
}

/* Adds a seeker to their party. If that makes it whole, the seeker then stands for all of it: with
 * the mean of their skills, and the shortest of their waits. */
static bool completes_party(th_matchmaker *p, GHashTable *forming, th_seeker *seeker)
{
    const th_seek *seek = seeker->data;
    guint size = th_party_size(seek->party);
    g_autofree char *key = g_strconcat(seek->preset, " ", seek->party, NULL);
    party *all = g_hash_table_lookup(forming, key);

    if (!all) {
        all = g_memdup2(&(party){.seeker = *seeker}, sizeof *all);
        all->seeker.mu = 0;
        g_hash_table_insert(forming, g_strdup(key), all);
    }
    all->seeker.mu += seeker->mu / size;
    all->seeker.waited_ms = MIN(all->seeker.waited_ms, seeker->waited_ms);
    all->seeker.goes_first |= seeker->goes_first;
    all->seeker.is_program |= seeker->is_program;
    all->seeker.takes_programs &= seeker->takes_programs;
    all->seeker.partners = all->count;
    all->seeks[all->count++] = seek;
    if (all->count < size)
        return false;
    *seeker = all->seeker;
    g_hash_table_insert(p->parties, (void *)&all->seeks[0]->player, g_memdup2(all, sizeof *all));
    return true;
}

static void on_read(th_step *step)
{
    th_matchmaker *p = (th_matchmaker *)step;
    g_autoptr(GHashTable) by_preset =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) forming = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    if (!step->ok || p->seeks->len > 0)
        p->next_ms = MIN(p->next_ms, p->began_ms + PASS_EVERY_MS);
    for (guint i = 0; step->ok && i < p->seeks->len; i++) {
        const th_seek *seek = &g_array_index(p->seeks, th_seek, i);
        GArray *seekers = g_hash_table_lookup(by_preset, seek->preset);
        int64_t waited_ms =
            MIN(MAX(p->began_ms - seek->since_ms, 0), step->arrived.wall_ms - seek->held_until_ms);
        th_seeker seeker = {seek->player,        seek->mu,
                            waited_ms,           seek,
                            seek->goes_first,    .is_program = seek->is_program,
                            seek->takes_programs};
        if (!may_be_paired(p, seek) || waited_ms < 0 ||
            (*seek->party && !completes_party(p, forming, &seeker)))
            continue;
        if (!seekers)
            g_hash_table_insert(by_preset, (char *)seek->preset,
                                seekers = g_array_new(FALSE, FALSE, sizeof(th_seeker)));
        g_array_append_val(seekers, seeker);
    }
    g_hash_table_foreach(by_preset, pair_preset, p);
    p->grouped_ms = now_ms(p);
    p->unfinished--;
    continue_pass(p);
}

int64_t th_matchmaker_next_ms(const th_matchmaker *p)
{
    return p->next_ms != TH_NEVER && p->unfinished == 0 && is_in_charge(p) ? p->next_ms : TH_NEVER;
}

void th_matchmaker_pass(th_matchmaker *p)
{
    if (th_matchmaker_next_ms(p) > now_ms(p))
        return;
    p->began_ms = now_ms(p);
    p->next_ms = TH_NEVER;
    p->unfinished = 1;
    p->step = (th_step){read_seeks, .done = on_read};
    th_runtime_submit(p->runtime, &p->step);
}

/* The seat of each of the players, among whom partners follow each other; for g_free. It is 0 for
 * the lowest that is free. NULL if they no longer fit. */
static int *choose_seats(const json_t *entry, const json_t *players)
{
    guint count = (guint)json_array_size(players);
    g_autofree int *seats = g_new0(int, count + 1);
    g_autofree guint *sizes = g_new0(guint, count + 1);
    guint parties = 0;

    for (guint i = 0; i < count; i += sizes[parties++]) {
        const char *name = th_get_text(json_array_get(players, i), "party");
        sizes[parties] = MIN(th_party_size(name ? name : ""), count - i);
    }
    bool needs_teams = json_object_get(entry, "teams") || parties < count;
    return !needs_teams || th_parties_fit(entry, sizes, parties, seats) ? g_steal_pointer(&seats)
                                                                        : NULL;
}

bool th_match_create(th_instance *instance, const json_t *match, th_error *error)
{
    const json_t *presets = th_instance_batch(instance)->context.config->presets;
    json_auto_t *players = json_copy(json_object_get(match, "players"));
    json_auto_t *entry = json_copy(json_object_get(presets, th_get_text(match, "preset")));

    if (!entry)
        return th_fail(error, TH_NOT_FOUND, "That preset is gone.");
    g_autofree int *seats = choose_seats(entry, players);
    if (!seats)
        return th_fail(error, TH_CONFLICT, "That preset's teams have changed.");
    json_object_set_new(entry, "seating", json_string("joined"));
    json_object_del(entry, "choices");
    json_object_del(entry, "start_at");
    json_object_update_new(entry, json_pack("{sb sb sb ss}", "abort_unplayed", true, "hosted",
                                            false, "repeat", false, "start", "full"));
    th_instance_create(instance, (th_new_game){NULL, entry, th_get_text(entry, "password")});
    for (size_t left = json_array_size(players); left > 0; left--) {
        size_t index = (size_t)g_random_int_range(0, (int)left);
        const json_t *one = json_array_get(players, index);

        if (th_get_boolean(one, "exists"))
            th_instance_seat(instance, th_get_integer(one, "player"), (th_seat_wish){seats[index]},
                             error);
        th_db_take_seek(th_append_db(th_instance_append(instance)), th_get_integer(one, "player"),
                        th_get_integer(one, "since"));
        json_array_remove(players, index);
        memmove(seats + index, seats + index + 1, (left - index) * sizeof *seats);
    }
    if (th_instance_game(instance) && th_game_free_seats(th_instance_game(instance)) > 0)
        th_instance_submit(instance, (th_input){TH_INPUT_OPEN, .open = {true}}, error);
    return true;
}
