/* The model of what clients are told: it is theirs to know, it is true, and it lasts. */
#include "instance/journal.h"
#include "sim.h"
#include "stored.h"

#include <string.h>

enum { MAYBE, KEPT, REFUSED };

static void check_seats(const sim *s, const json_t *told)
{
    const json_t *seats = json_object_get(told, "seats");
    int64_t awaited = 0;
    size_t index;
    json_t *seat;

    json_array_foreach(seats, index, seat) {
        awaited += th_get_boolean(seat, "awaited");
        if (th_get_boolean(seat, "awaited") &&
            (!th_get_boolean(seat, "alive") || th_get_boolean(seat, "away") ||
             strcmp(th_get_text(seat, "control"), "player") != 0))
            sim_fail(s, "%s waits for %s, who is not playing", th_get_text(told, "game"),
                     th_get_text(seat, "name"));
    }
    if (!json_object_get(told, "status"))
        return;
    if (awaited != th_get_integer(told, "awaited"))
        sim_fail(s, "%s counts others as awaited than its seats", th_get_text(told, "game"));
    for (const sim_game *game = sim_games; game < sim_games + GAMES; game++) {
        if (game->ends_early && strcmp(game->name, th_get_text(told, "game")) == 0 && awaited > 0 &&
            awaited == th_get_integer(told, "finished") && !th_get_boolean(told, "paused"))
            sim_fail(s, "%s goes on though all have finished", game->name);
    }
}

static bool is_ledger(const char *game)
{
    return game && game[0] == 'l' && strlen(game) == 2;
}

void model_hears(sim_client *client, const char *line, const json_t *message)
{
    sim *s = client->sim;
    const json_t *params = json_object_get(message, "params");
    const json_t *events = json_object_get(params, "events");

    if (!message)
        sim_fail(s, "this is not JSON: %s", line);
    for (const char *secret = line; (secret = strstr(secret, "SECRET:"));) {
        secret += strlen("SECRET:");
        if (!g_str_has_prefix(secret, client->name))
            sim_fail(s, "%s is told another's secret: %s", client->name, line);
    }
    const json_t *told = params ? params : json_object_get(message, "result");
    if (json_is_array(json_object_get(told, "seats")))
        check_seats(s, told);
    if (json_array_size(events) > 0 && is_ledger(th_get_text(params, "game")))
        json_array_append(s->model->told, json_array_get(events, json_array_size(events) - 1));
}

static void keep_forecast(sim_model *m, const json_t *answers)
{
    json_t *before = json_object_get(json_array_get(answers, 0), "result");
    json_t *foretold = json_object_get(json_array_get(answers, 1), "result");
    const json_t *after = json_object_get(json_array_get(answers, 2), "result");

    if (before && foretold && after && is_ledger(th_get_text(before, "game")) &&
        th_get_integer(before, "seq") == th_get_integer(after, "seq")) {
        json_object_update_new(foretold,
                               json_pack("{sO sO}", "game", json_object_get(before, "game"), "seq",
                                         json_object_get(before, "seq")));
        json_array_append(m->forecasts, foretold);
    }
}

/* Only a key makes a refusal final after a try whose answer was lost; but a key is forgotten two
 * used turns later, which a client that retries before all else never reaches. */
void model_answered(sim_client *client, const json_t *request, const json_t *answer)
{
    sim_model *m = client->sim->model;
    const char *method = th_get_text(request, "method");
    const json_t *params = json_object_get(request, "params");
    const json_t *result = json_object_get(answer, "result");
    const char *game = th_get_text(params, "game");
    const char *number =
        th_get_text(params, "key") ? th_get_text(params, "key") : th_get_text(params, "text");

    if (json_is_array(answer))
        keep_forecast(m, answer);
    if (!is_ledger(game) ||
        th_get_integer(json_object_get(answer, "error"), "code") == TH_UNAVAILABLE)
        return;
    if (number)
        g_hash_table_insert(m->fates, GINT_TO_POINTER(g_ascii_strtoll(number, NULL, 10)),
                            GINT_TO_POINTER(result ? KEPT : REFUSED));
    if (result && strcmp(method, "game.act") == 0)
        json_array_append_new(m->told,
                              json_pack("{ss sO sO}", "type", "order", "n",
                                        json_object_get(json_object_get(params, "action"), "n"),
                                        "turn", json_object_get(params, "turn")));
    if (result && strcmp(method, "game.resign") == 0)
        g_hash_table_insert(m->out, g_strdup_printf("%s %s", game, client->name),
                            g_hash_table_lookup(m->turns, game));
}

typedef struct {
    sim *s;
    th_db *db;
    GHashTable *numbers, *events; /* those that the store has */
} audit;

static char *identify(const json_t *event)
{
    if (g_strcmp0(th_get_text(event, "type"), "order") == 0)
        return g_strdup_printf("order %d in turn %d", (int)th_get_integer(event, "n"),
                               (int)th_get_integer(event, "turn"));

    /* A hidden event is stored with another seq than it is told with. */
    json_auto_t *copy = json_copy((json_t *)event);
    if (th_get_integer(event, "seq") % TH_SEQ_STEP != 0)
        json_object_del(copy, "seq");
    return th_json_text(copy);
}

static void audit_event(audit *a, const json_t *event)
{
    g_autofree char *body = th_json_text(event);
    const char *type = th_get_text(event, "type");
    int64_t number = strcmp(type, "chat") == 0
                         ? g_ascii_strtoll(th_get_text(event, "text"), NULL, 10)
                         : th_get_integer(event, "n");

    if (number && !g_hash_table_add(a->numbers, GINT_TO_POINTER(number)))
        sim_fail(a->s, "this took effect twice: %s", body);
    if (number && GPOINTER_TO_INT(
                      g_hash_table_lookup(a->s->model->fates, GINT_TO_POINTER(number))) == REFUSED)
        sim_fail(a->s, "this was refused, and took effect: %s", body);
    g_hash_table_add(a->events, identify(event));
}

/* The goes that follow the forecast's mark, until somebody joins or resigns. */
static void check_forecast(const sim *s, const json_t *foretold, const json_t *events)
{
    const json_t *forecast = json_object_get(foretold, "forecast");
    size_t next = 0;

    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const char *type = th_get_text(event, "type");
        if (th_get_integer(event, "seq") <= th_get_integer(foretold, "seq"))
            continue;
        while (json_object_get(json_array_get(forecast, next), "round"))
            next++;
        if (next == json_array_size(forecast) || strcmp(type, "joined") == 0 ||
            strcmp(type, "resigned") == 0)
            return;
        if (strcmp(type, "go") == 0 &&
            strcmp(th_get_text(event, "actor"),
                   th_get_text(json_array_get(forecast, next++), "actor")) != 0)
            sim_fail(s, "a forecast of %s at seq %d has not come true",
                     th_get_text(foretold, "game"), (int)th_get_integer(foretold, "seq"));
    }
}

static void collect_key(const th_listed_game *game, void *keys)
{
    g_array_append_val(keys, game->record.key);
}

static void audit_game(audit *a, int64_t key)
{
    sim *s = a->s;
    g_auto(th_record) record = {0};
    json_t *event;
    th_error error;
    size_t index;
    json_t *foretold;

    th_db_get_game(a->db, key, &record);
    if (!th_journal_verify(a->db, s->environment.catalog, &record, &error))
        sim_fail(s, "%s: %s", record.id, error.message);

    json_auto_t *events =
        record.id[0] == 'l' ? stored_events(s->environment.store, a->db, key, false) : json_array();
    json_array_foreach(events, index, event) {
        audit_event(a, event);
    }
    json_array_foreach(s->model->forecasts, index, foretold) {
        if (strcmp(th_get_text(foretold, "game"), record.id) == 0)
            check_forecast(s, foretold, events);
    }
}

void model_audit(sim *s)
{
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) events = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    audit a = {s, th_store_begin_read(s->environment.store), numbers, events};
    th_error error;
    GHashTableIter fates;
    size_t index;
    json_t *event;

    th_db_list_games(a.db,
                     &(th_game_filter){.status = TH_ANY_STATUS, .after = "", .limit = INT32_MAX},
                     collect_key, keys);
    for (guint i = 0; i < keys->len; i++)
        audit_game(&a, g_array_index(keys, int64_t, i));
    if (!th_store_end(s->environment.store, a.db, &error))
        sim_fail(s, "%s", error.message);
    g_hash_table_iter_init(&fates, s->model->fates);
    for (void *number, *fate; g_hash_table_iter_next(&fates, &number, &fate);) {
        if (GPOINTER_TO_INT(fate) == KEPT && !g_hash_table_contains(numbers, number))
            sim_fail(s, "number %d was acknowledged, and is lost", GPOINTER_TO_INT(number));
    }
    json_array_foreach(s->model->told, index, event) {
        g_autofree char *identity = identify(event);
        if (!g_hash_table_contains(events, identity))
            sim_fail(s, "this was told, and is not in the history: %s", identity);
    }
}
