#include "tournaments.h"

#include "game/game.h"
#include "lobby/entrants.h"
#include "lobby/field.h"

#define ENOUGH_ENTRANTS 4

static const char *judge(const sim_tournament *t, GRand *chance, bool may_roll_back, json_t *params)
{
    int deed = g_rand_int_range(chance, 0, 20);

    json_object_set_new(params, "game", json_string(t->game));
    if (deed == 0)
        return "admin.void";
    if (deed == 1)
        return "admin.delete";
    if (deed == 2 && may_roll_back) {
        json_object_set_new(params, "turn", json_integer(1));
        return "admin.rollback";
    }
    json_object_update_new(params, deed < 7 ? json_pack("{sb}", "draw", true)
                                            : json_pack("{s[i]}", "winners", 1 + deed % 2));
    return "admin.end";
}

const char *tournaments_ask(const sim_tournament *t, GRand *chance, bool is_admin,
                            bool may_roll_back, json_t **params)
{
    int deed = g_rand_int_range(chance, 0, 100);

    *params = json_object();
    if (is_admin && (!t->id[0] || (t->is_over && deed < 60))) {
        json_object_update_new(
            *params, json_pack("{ss ss}", "preset", "t", "format", th_format_names[deed % 3]));
        return "tournament.create";
    }
    if (is_admin && t->game[0] && deed < 85)
        return judge(t, chance, may_roll_back, *params);
    json_object_set_new(*params, "tournament", json_string(t->id[0] ? t->id : "none"));
    if (is_admin && t->is_waiting && t->entrants >= ENOUGH_ENTRANTS)
        return "tournament.start";
    if (is_admin)
        return deed == 99 ? "tournament.cancel" : "tournament.show";
    if (deed < (t->is_waiting ? 70 : 10))
        return "tournament.join";
    return deed < 98 ? "tournament.show" : "tournament.leave";
}

static void take_view(sim_tournament *t, GRand *chance, const json_t *shown)
{
    int running = 0;
    size_t index;
    json_t *game;

    t->is_waiting = g_str_equal(th_get_text(shown, "status"), "waiting");
    t->is_over = g_str_equal(th_get_text(shown, "status"), "over");
    t->entrants = (int)th_get_integer(shown, "entrants");
    json_array_foreach(json_object_get(shown, "games"), index, game) {
        bool is_running = g_str_equal(th_get_text(game, "status"), "running");
        running += is_running;
        if (g_rand_int_range(chance, 0, is_running ? running : 30) == 0)
            g_strlcpy(t->game, th_get_text(game, "game"), sizeof t->game);
    }
}

bool tournaments_hear(sim_tournament *t, GRand *chance, const json_t *request, const json_t *answer)
{
    const char *method = th_get_text(request, "method");
    const char *game = th_get_text(json_object_get(request, "params"), "game");
    const json_t *result = json_object_get(answer, "result");

    if (game && g_str_has_prefix(game, "t-")) {
        t->game[0] = '\0';
        return true;
    }
    if (result && g_strcmp0(method, "tournament.create") == 0) {
        *t = (sim_tournament){.is_waiting = true};
        g_strlcpy(t->id, th_get_text(result, "tournament"), sizeof t->id);
    } else if (g_strcmp0(th_get_text(result, "tournament"), t->id) == 0) {
        take_view(t, chance, result);
    }
    return method && g_str_has_prefix(method, "tournament.");
}

static const char *check_pairing(const th_field *field, const th_board *board, GHashTable *seen)
{
    int64_t a = board->seats[0].player;
    int64_t b = board->seats[board->count - 1].player;
    int format = field->tournament.format;

    for (int seat = 0; seat < board->count; seat++) {
        if (!g_hash_table_add(seen, g_strdup_printf("%" G_GINT64_FORMAT " in %d.%d",
                                                    board->seats[seat].player, board->round,
                                                    board->replay)))
            return "somebody is paired twice in a round";
    }
    if ((format == TH_SWISS || (format == TH_ROUND_ROBIN && a != b)) &&
        !g_hash_table_add(
            seen, g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT, MIN(a, b), MAX(a, b))))
        return "two meet twice, or one has two byes";
    return NULL;
}

static const char *check_game(th_db *db, const th_field *field, const th_board *board,
                              GHashTable *games)
{
    g_auto(th_record) record = {0};
    bool is_running = th_db_get_game(db, board->key, &record) && record.status != TH_OVER;
    bool counts = !field->tournament.is_cancelled && !board->is_dropped;

    if (!board->game)
        return board->count > 1 && counts ? "a game is never made" : NULL;
    g_hash_table_remove(games, board->game);
    if (board->is_dropped && !board->is_void)
        return "a dropped game still counts";
    if (is_running && !counts)
        return "a game that no longer counts runs on";
    return is_running == board->has_ended ? "a board disagrees with its game" : NULL;
}

static const char *check_field(th_db *db, const th_field *field, GHashTable *games)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const th_tournament *t = &field->tournament;
    const char *fault = NULL;

    for (guint i = 0; !fault && i < field->boards->len; i++) {
        fault = check_pairing(field, th_field_board(field, i), seen);
        fault = fault ? fault : check_game(db, field, th_field_board(field, i), games);
    }
    for (guint i = 0; !fault && i < field->dropped->len; i++)
        fault = check_game(db, field, &g_array_index(field->dropped, th_board, i), games);
    if (!fault && !t->is_cancelled && (t->status == TH_RUNNING) != t->has_open_boards)
        return "it runs without a game, or is over with one";
    return fault;
}

static void add_game(const th_listed_game *game, void *games)
{
    if (g_strcmp0(game->record.entry, "t") == 0)
        g_hash_table_add(games, g_strdup(game->record.id));
}

char *tournaments_audit(th_db *db, int *rounds)
{
    g_autoptr(GHashTable) games = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) listed = g_array_new(FALSE, FALSE, sizeof(int64_t));

    th_db_list_games(db,
                     &(th_game_filter){.status = TH_ANY_STATUS, .after = "", .limit = INT32_MAX},
                     add_game, games);
    if (th_db_next_review(db, 0, listed))
        return g_strdup("a tournament is never reviewed");
    for (int64_t key = 1;; key++) {
        g_autoptr(th_field) field = th_field_read(db, key);
        if (!field)
            return g_hash_table_size(games) > 0 ? g_strdup("a tournament's game has no board")
                                                : NULL;

        const char *fault = check_field(db, field, games);
        if (fault)
            return g_strdup_printf("in the tournament %s, %s", field->tournament.id, fault);
        *rounds += field->tournament.round;
    }
}
