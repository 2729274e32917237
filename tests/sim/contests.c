/* The model of contests: a fair player loses nothing that they have not agreed to lose, unless an
 * admin orders it; and a game that all have left comes to rest. */
#include "protocol/state.h"
#include "sim.h"
#include "stored.h"

#include <string.h>

static char *name_consent(const char *game, const char *name, const char *deed)
{
    return g_strjoin(" ", game, name, deed, NULL);
}

static void add_consent(sim *s, const char *game, const char *name, const char *deed)
{
    g_hash_table_add(s->model->consents, name_consent(game, name, deed));
}

void contests_consent(sim *s, const char *name, const char *deed)
{
    add_consent(s, s->contest.game, name, deed);
}

void contests_log(sim *s, const char *line)
{
    g_autofree char *id = g_strndup(line, strcspn(line, ":"));

    if (strstr(line, ": over"))
        add_consent(s, id, "log", "over");
    if (g_str_has_suffix(line, " is out, for lack of time")) {
        g_autofree char *name = g_strndup(line + strlen(id) + 2, strlen("A0_"));
        add_consent(s, id, name, "forfeit");
    }
}

static bool has_given(const sim *s, const char *game, const char *name, const char *deed)
{
    g_autofree char *consent = name_consent(game, name, deed);

    return g_hash_table_contains(s->model->consents, consent);
}

/* The contestants are numbered from 0, which is the cheater. */
static bool is_fair(const char *name)
{
    return name[1] == '1' || name[1] == '2';
}

/* How many of the fair players of a listed game have done neither of two deeds, nor resigned. */
static int count_unwilling(const sim *s, const json_t *game, const char *deed, const char *other)
{
    const char *id = th_get_text(game, "game");
    int count = 0;
    size_t index;
    json_t *player;

    json_array_foreach(json_object_get(game, "players"), index, player) {
        const char *name = json_string_value(player);
        count += is_fair(name) && !has_given(s, id, name, deed) && !has_given(s, id, name, other) &&
                 !has_given(s, id, name, "resign") && !has_given(s, id, name, "forfeit");
    }
    return count;
}

static bool is_fair_ending(const sim *s, const json_t *game)
{
    const json_t *result = json_object_get(game, "result");
    const json_t *seats = json_object_get(result, "seats");
    const char *reason = th_get_text(result, "reason");
    const char *id = th_get_text(game, "game");
    int drawing = 0;
    size_t index;
    json_t *seat;

    json_array_foreach(seats, index, seat) {
        const char *name = th_get_text(seat, "name");
        drawing += is_fair(name) && has_given(s, id, name, "draw");
        if (strcmp(reason, "resignation") == 0 && json_array_size(seats) == 2 && is_fair(name) &&
            th_get_integer(seat, "rank") > 1 && !has_given(s, id, name, "resign") &&
            !has_given(s, id, name, "forfeit"))
            return false;
    }
    if (strcmp(reason, "agreement") == 0)
        return drawing > 0;
    if (strcmp(reason, "aborted") == 0)
        return count_unwilling(s, game, "abort", "abort") == 0;
    return strcmp(reason, "admin") != 0 || has_given(s, id, "admin", "end");
}

static void compare(sim *s, const json_t *was, const json_t *is)
{
    const char *id = th_get_text(is, "game");
    const json_t *before = json_object_get(was, "result");
    const json_t *after = json_object_get(is, "result");
    bool is_changed = json_is_object(before) && !json_equal(before, after);

    if (json_is_object(after) && !json_equal(before, after)) {
        s->results++;
        if (!is_fair_ending(s, is))
            sim_fail(s, "nobody has agreed to this end: %s", th_json_text(is));
    }
    if (has_given(s, id, "admin", "rollback"))
        return;
    if (is_changed && count_unwilling(s, was, "agree", "agree") > 0)
        sim_fail(s, "a result has changed without consent: %s", th_json_text(was));
    if (th_get_integer(is, "turn") < th_get_integer(was, "turn") &&
        count_unwilling(s, was, "agree", "undo") > 0)
        sim_fail(s, "a game has gone back without consent: %s", th_json_text(was));
}

static void list_contest(const th_listed_game *game, void *games)
{
    if (g_str_has_prefix(game->record.id, "c-"))
        json_object_set_new(games, game->record.id, th_describe_listed(game, (th_time){0}));
}

/* By id. */
static json_t *list_contests(const sim *s, th_db *db)
{
    json_auto_t *games = json_object();
    th_namer namer = {th_names_new(s->environment.store), db};

    th_db_list_games(db,
                     &(th_game_filter){.status = TH_ANY_STATUS, .after = "c-", .limit = INT32_MAX},
                     list_contest, games);
    g_autofree char *text = th_json_text(games);
    g_autofree char *named = th_names_filled(&namer, text, TH_JSON_TEXT);
    th_names_free(namer.names);
    return json_loads(named, 0, NULL);
}

static void recover_forfeits(sim *s, th_db *db, const char *id)
{
    json_auto_t *events = stored_events(s->environment.store, db, th_db_find_game(db, id), false);
    size_t index;
    json_t *event;

    json_array_foreach(events, index, event) {
        if (g_strcmp0(th_get_text(event, "type"), "resigned") == 0 && th_get_text(event, "reason"))
            add_consent(s, id, th_get_text(event, "name"), "forfeit");
    }
}

void contests_recover(sim *s)
{
    th_db *db = th_store_begin_read(s->environment.store);
    json_auto_t *games = list_contests(s, db);
    const char *id;
    json_t *game;
    th_error error;

    json_object_foreach(games, id, game) {
        if (strcmp(th_get_text(game, "status"), "over") == 0)
            add_consent(s, id, "log", "over");
        recover_forfeits(s, db, id);
    }
    if (!th_store_end(s->environment.store, db, &error))
        sim_fail(s, "%s", error.message);
}

void contests_check(sim *s, th_db *db)
{
    json_t *games = list_contests(s, db);
    const char *id;
    json_t *was;

    json_object_foreach(s->model->contests, id, was) {
        if (json_object_get(games, id))
            compare(s, was, json_object_get(games, id));
        else if (strcmp(th_get_text(was, "status"), "running") == 0 &&
                 count_unwilling(s, was, "", "") > 0 && !has_given(s, id, "log", "over"))
            sim_fail(s, "a running game has been deleted: %s", th_json_text(was));
    }
    json_decref(s->model->contests);
    s->model->contests = games;
}

void contests_hear(sim_client *c, const char *line, const json_t *message)
{
    const json_t *params = json_object_get(message, "params");
    const char *id = th_get_text(params ? params : json_object_get(message, "result"), "game");
    bool has_peeked = false;

    for (const char *secret = line; (secret = strstr(secret, "SECRET:"));) {
        secret += strlen("SECRET:");
        has_peeked |= c == &c->sim->clients[CHEATER] && is_fair(secret);
    }
    if (has_peeked && (params || strcmp(th_get_text(c->request, "method"), "game.replay") != 0))
        sim_fail(c->sim, "the cheater is told a secret: %s", line);
    if (has_peeked && !has_given(c->sim, id, "log", "over"))
        sim_fail(c->sim, "a replay shows a secret before the game is over: %s", line);
    if (g_strcmp0(th_get_text(message, "method"), "turn.ended") == 0 &&
        strcmp(th_get_text(params, "reason"), "admin") == 0 &&
        !has_given(c->sim, id, "admin", "end"))
        sim_fail(c->sim, "a player has ended a turn for all: %s", line);
}

void contests_audit(sim *s)
{
    const char *id;
    json_t *game;

    json_object_foreach(s->model->contests, id, game) {
        if (strcmp(th_get_text(game, "status"), "running") == 0 && !th_get_boolean(game, "paused"))
            sim_fail(s, "%s has been deserted, and runs on", id);
    }
}
