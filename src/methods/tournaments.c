/* Tournaments. lobby/director.h runs them. */
#include "accounts/players.h"
#include "base/check.h"
#include "lobby/admission.h"
#include "lobby/entrants.h"
#include "lobby/results.h"
#include "methods/methods.h"
#include "session/state.h"
#include "timer/schedule.h"

#define DEFAULT_PAGE 100

/* How long a start's answer waits for the first round's games. */
#define PATIENCE_MS 5000

static bool find(th_call *call, th_tournament *t)
{
    g_autofree char *id = g_strstrip(g_strdup(th_get_text(call->params, "tournament")));

    return th_db_get_tournament(call->db, th_db_find_tournament(call->db, id), t) ||
           th_call_fail(call, TH_NOT_FOUND,
                        "There is no tournament \"%.64s\"; tournament.list lists them.", id);
}

/* Unix milliseconds, or a date as a game's start_at has it. */
static bool read_start(th_call *call, int64_t *starts_ms)
{
    const json_t *given = json_object_get(call->params, "starts_at");
    g_autoptr(th_check) check = th_check_new(call->now.wall_ms);
    g_autofree char *exact = json_is_string(given)
                                 ? th_check_instant(check, "starts_at", json_string_value(given))
                                 : NULL;
    g_autoptr(GDateTime) time = exact ? g_date_time_new_from_iso8601(exact, NULL) : NULL;

    if (!given)
        return true;
    if (!th_check_passed(check, TH_INVALID_PARAMS, th_call_error(call)))
        return false;
    *starts_ms = time ? g_date_time_to_unix(time) * 1000 + g_date_time_get_microsecond(time) / 1000
                      : json_integer_value(given);
    return (*starts_ms >= call->now.wall_ms - TH_MINUTE_MS &&
            *starts_ms <= call->now.wall_ms + TH_MAX_DURATION_MS) ||
           th_fail_parameter(th_call_error(call), "starts_at",
                             "must be in the next ten years: Unix time in milliseconds, or a date "
                             "as \"2027-01-04 18:00 Europe/Berlin\".");
}

static bool read_settings(th_call *call, th_tournament *t)
{
    const char *title = th_get_text(call->params, "title");
    th_error *error = th_call_error(call);

    t->preset = g_strdup(th_get_text(call->params, "preset"));
    t->title = title ? g_strstrip(g_strdup(title)) : NULL;
    t->format = th_word_index(th_get_text(call->params, "format"), th_format_names);
    t->last_round = (int)th_get_integer(call->params, "rounds");
    if (t->format < 0)
        return th_fail_parameter(error, "format", "must be round_robin, swiss or knockout.");
    if (t->format == TH_KNOCKOUT && t->last_round)
        return th_fail_parameter(error, "rounds",
                                 "does not go with a knockout, which has as many as it needs.");
    if (title && (!*t->title || !th_text_is_plain(t->title)))
        return th_fail_parameter(error, "title",
                                 "must be one line that is not blank, without control characters.");
    return read_start(call, &t->starts_ms);
}

static void clear_player(void *player)
{
    th_player_clear(player);
}

/* A refusal does not undo a commit, so all are checked before anything is stored. */
static GArray *find_players(th_call *call, const th_tournament *t)
{
    const json_t *names = json_object_get(call->params, "players");
    g_autoptr(GArray) players = g_array_new(FALSE, TRUE, sizeof(th_player));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    th_error *error = th_call_error(call);

    if (!th_tournament_has_room(t, (int)json_array_size(names), error))
        return NULL;
    g_array_set_clear_func(g_array_set_size(players, (guint)json_array_size(names)), clear_player);
    for (guint i = 0; i < players->len; i++) {
        th_player *player = &g_array_index(players, th_player, i);
        if (!th_players_find(call->db, json_string_value(json_array_get(names, i)),
                             call->now.wall_ms, player, error) ||
            !th_admission_may_seat(json_object_get(call->config->presets, t->preset), player,
                                   error))
            return NULL;
        if (!g_hash_table_add(seen, &player->id)) {
            th_call_fail(call, TH_INVALID_PARAMS, "%s is named twice.", player->name);
            return NULL;
        }
    }
    return g_steal_pointer(&players);
}

static bool create(th_call *call)
{
    g_auto(th_tournament) t = {0};
    g_autoptr(GArray) players = read_settings(call, &t) ? find_players(call, &t) : NULL;

    if (!players || !th_tournament_create(call->db, call->config, &t, th_call_error(call)))
        return false;
    for (guint i = 0; i < players->len; i++)
        th_db_put_entrant(call->db, t.key,
                          &(th_entrant){g_array_index(players, th_player, i).id, .since = 1});
    th_call_log_staff(call, "made the tournament %s", t.id);
    return th_reply(call, json_pack("{ss}", "tournament", t.id)) &&
           th_call_then(call, TH_ON_LOOP, th_call_wake_director);
}

/* Whom the call is about: the one that an organiser names, or the caller. */
static bool find_player(th_call *call, th_player *player)
{
    const char *named = th_get_text(call->params, "player");

    return named ? th_players_find(call->db, named, call->now.wall_ms, player, th_call_error(call))
                 : th_players_read_caller(call->db, call->who->player, player, th_call_error(call));
}

static bool is_organisers(const th_call *call)
{
    return call->method->access == TH_MODERATORS;
}

static bool join(th_call *call)
{
    g_auto(th_tournament) t = {0};
    g_auto(th_player) player = {0};

    if (!find(call, &t) || !find_player(call, &player) ||
        !th_tournament_enter(call->db, call->config, &t, &player, is_organisers(call),
                             call->now.wall_ms, th_call_error(call)))
        return false;
    if (is_organisers(call))
        th_call_log_staff(call, "entered %s in the tournament %s", player.name, t.id);
    return true;
}

static bool leave(th_call *call)
{
    g_auto(th_tournament) t = {0};
    g_auto(th_player) player = {0};

    if (!find(call, &t) || !find_player(call, &player) ||
        !th_tournament_withdraw(call->db, &t, player.id, is_organisers(call), th_call_error(call)))
        return false;
    if (is_organisers(call))
        th_call_log_staff(call, "removed %s from the tournament %s", player.name, t.id);
    return true;
}

static bool wait_for_games(th_call *call);

/* The state is when to give up, on the steady clock. */
static bool look_for_games(th_call *call)
{
    g_auto(th_tournament) t = {0};

    if (find(call, &t) && t.status == TH_RUNNING && t.round - t.is_being_paired == 0 &&
        call->now.steady_ms < *(const int64_t *)call->state)
        th_call_then(call, TH_ON_LOOP, wait_for_games);
    return true;
}

/* The start is stored, so a server that is going down still says so. */
static void on_waited(void *context)
{
    th_call *call = context;
    th_error unused;

    if (th_server_is_healthy(call->server, &unused))
        th_call_then(call, TH_IN_READ, look_for_games);
    th_call_resume(call);
}

static bool wait_for_games(th_call *call)
{
    if (!call->state) {
        th_call_keep(call,
                     g_memdup2(&(int64_t){call->now.steady_ms + PATIENCE_MS}, sizeof(int64_t)),
                     g_free);
        th_server_wake_director(call->server);
    }
    th_call_suspend(call);
    th_director_wait(call->server->director, on_waited, call);
    return true;
}

static bool start(th_call *call)
{
    g_auto(th_tournament) t = {0};

    if (!find(call, &t) || !th_tournament_start(call->db, call->config, &t, th_call_error(call)))
        return false;
    th_call_log_staff(call, "started the tournament %s", t.id);
    return th_call_then(call, TH_ON_LOOP, wait_for_games);
}

static bool cancel(th_call *call)
{
    g_auto(th_tournament) t = {0};

    if (!find(call, &t) ||
        !th_tournament_cancel(call->db, call->config, &t, call->now.wall_ms, th_call_error(call)))
        return false;
    th_call_log_staff(call, "cancelled the tournament %s", t.id);
    return th_call_then(call, TH_ON_LOOP, th_call_wake_director);
}

typedef struct {
    json_t *list;
    size_t limit;
    int64_t last, next;
} page;

static void add_tournament(const th_tournament *t, void *context)
{
    page *p = context;

    if (json_array_size(p->list) == p->limit)
        p->next = p->last;
    else
        json_array_append_new(p->list, th_tournament_describe(t));
    p->last = t->key;
}

static bool list(th_call *call)
{
    const th_identity *who = call->who;
    const char *status = th_get_text(call->params, "status");
    page p = {.limit = (size_t)th_call_integer(call, "limit", DEFAULT_PAGE)};
    th_tournament_filter filter = {who->player,
                                   who->admin || who->moderator || !who->address,
                                   th_get_boolean(call->params, "mine"),
                                   status ? th_word_index(status, th_status_names) : TH_ANY_STATUS,
                                   th_call_integer(call, "after", INT64_MAX),
                                   (int)p.limit + 1};

    if (status && (filter.status < 0 || filter.status > TH_OVER))
        return th_fail_parameter(th_call_error(call), "status",
                                 "must be waiting, running or over.");
    p.list = json_array();
    th_db_list_tournaments(call->db, &filter, add_tournament, &p);
    return th_reply(
        call, json_pack("{so so}", "tournaments", p.list, "next", th_json_optional(p.next, 0)));
}

static bool show(th_call *call)
{
    g_auto(th_tournament) t = {0};
    g_autoptr(th_field) field = find(call, &t) ? th_field_read(call->db, t.key) : NULL;

    if (!field)
        return false;

    json_t *shown =
        th_tournament_show(field, (int)th_get_integer(call->params, "round"), call->who->player);
    const json_t *teams =
        json_object_get(json_object_get(call->config->presets, t.preset), "teams");
    if (teams)
        json_object_set_new(shown, "teams", json_deep_copy(teams));
    return th_reply(call, shown);
}

#define TOURNAMENT                                                                                 \
    {                                                                                              \
        "tournament", .min = 1, .max = 256                                                         \
    }

const th_method th_tournament_methods[] = {
    {"tournament.create", create, TH_MODERATORS, .place = TH_IN_COMMIT,
     .params = {{"preset", .max = 256},
                {"format", .max = 64},
                {"title", .optional = true, .min = 1, .max = TH_MAX_TITLE},
                {"rounds", TH_P_INTEGER, true, 1, TH_MAX_TOURNAMENT_ROUNDS},
                {"starts_at", TH_P_ANY, true},
                {"players", TH_P_NAMES, true}},
     .summary = "Makes a round robin, a Swiss or a knockout."},
    {"tournament.join", join, .place = TH_IN_COMMIT, .params = {TOURNAMENT},
     .summary = "Enters a tournament."},
    {"tournament.leave", leave, .place = TH_IN_COMMIT, .params = {TOURNAMENT},
     .summary = "Withdraws from a tournament's later rounds."},
    {"tournament.add", join, TH_MODERATORS, .place = TH_IN_COMMIT,
     .params = {TOURNAMENT, {"player"}}, .summary = "Enters a player."},
    {"tournament.remove", leave, TH_MODERATORS, .place = TH_IN_COMMIT,
     .params = {TOURNAMENT, {"player"}}, .summary = "Withdraws a player, who cannot enter again."},
    {"tournament.start", start, TH_MODERATORS, .place = TH_IN_COMMIT, .reads_standings = true,
     .params = {TOURNAMENT}, .summary = "Begins a tournament."},
    {"tournament.cancel", cancel, TH_MODERATORS, .place = TH_IN_COMMIT, .params = {TOURNAMENT},
     .summary = "Ends a tournament, and aborts its running games."},
    {"tournament.list", list, TH_ANYBODY, .place = TH_IN_READ,
     .params = {{"status", .optional = true},
                {"mine", TH_P_BOOLEAN, true},
                {"after", TH_P_INTEGER, true},
                {"limit", TH_P_INTEGER, true, 1, 1000}},
     .summary = "A page of tournaments, the newest first."},
    {"tournament.show", show, TH_ANYBODY, .place = TH_IN_READ,
     .params = {TOURNAMENT, {"round", TH_P_INTEGER, true, 1, INT16_MAX}},
     .summary = "A tournament's games and standings."},
    {0},
};
