#include "lobby/board_games.h"

#include "lobby/entrants.h"

/* Unless the preset says otherwise; or a player who has left could hold up a round for ever. */
#define USUAL_MISSED_TURNS 3

#define MAX_TITLE_STEM (TH_MAX_TITLE - 20)

json_t *th_board_order(const th_field *field, const th_board *board)
{
    const th_tournament *t = &field->tournament;

    if (board->game)
        return json_pack("{ss sI}", "game", board->game, "key", (json_int_t)board->key);

    json_t *players = json_array();
    for (int seat = 0; seat < board->count; seat++) {
        const th_competitor *c = th_field_find(field, board->seats[seat].player);
        json_array_append_new(players, json_pack("{sI sb}", "player", (json_int_t)c->entrant.player,
                                                 "is_in", th_competitor_is_in(c)));
    }
    return json_pack("{ss sI si si sb so}", "tournament", t->id, "key", (json_int_t)t->key, "board",
                     board->number, "round", board->round, "is_replay", board->replay > 0,
                     "players", players);
}

/* As in a rated game, nobody is the host, and no bot plays for one who is gone. */
static json_t *make_entry(const json_t *preset, const th_tournament *t, const json_t *order)
{
    json_t *entry = json_copy((json_t *)preset);
    g_autofree char *stem =
        g_utf8_substring(t->title, 0, MIN(g_utf8_strlen(t->title, -1), MAX_TITLE_STEM));

    json_object_del(entry, "choices");
    json_object_del(entry, "start_at");
    if (!th_get_integer(entry, "missed_turns"))
        json_object_set_new(entry, "missed_turns", json_integer(USUAL_MISSED_TURNS));
    json_object_update_new(
        entry, json_pack("{so ss ss ss sb sb sb sb ss ss}", "title",
                         json_sprintf("%s, round %d%s", stem, (int)th_get_integer(order, "round"),
                                      th_get_boolean(order, "is_replay") ? ", replay" : ""),
                         "tournament", t->id, "seating", "joined", "start", "full", "hosted", false,
                         "repeat", false, "abort_unplayed", false, "forfeit", true, "on_lapse",
                         "resign", "on_away", "resign"));
    return entry;
}

static json_t *read_entry(th_batch *batch, const json_t *order, th_error *error)
{
    g_auto(th_tournament) t = {0};
    TH_READ(db, batch);

    if (!th_db_get_tournament(db, th_get_integer(order, "key"), &t) || t.is_cancelled ||
        !th_db_board_needs_game(db, t.key, (int)th_get_integer(order, "board"))) {
        th_fail(error, TH_CONFLICT, "That board needs no game any more.");
        return NULL;
    }

    const json_t *preset = json_object_get(batch->context.config->presets, t.preset);
    return th_tournament_check_preset(&t, preset, error) ? make_entry(preset, &t, order) : NULL;
}

/* Whoever has withdrawn since the pairing resigns at once. */
bool th_board_create_game(th_instance *instance, const json_t *order, th_error *error)
{
    json_auto_t *entry = read_entry(th_instance_batch(instance), order, error);
    const json_t *players = json_object_get(order, "players");
    th_error unused;
    size_t index;
    json_t *one;

    if (!entry)
        return false;
    th_instance_create(instance, (th_new_game){NULL, entry, th_get_text(entry, "password")});
    th_db_take_board(th_append_db(th_instance_append(instance)), th_get_integer(order, "key"),
                     (int)th_get_integer(order, "board"), th_instance_record(instance)->key,
                     th_instance_record(instance)->id);
    json_array_foreach(players, index, one)
        th_instance_seat(instance, th_get_integer(one, "player"), (th_seat_wish){0}, &unused);
    th_instance_submit(instance, (th_input){TH_INPUT_OPEN, .open = {true}}, &unused);
    th_instance_catch_up(instance);
    json_array_foreach(players, index, one) {
        if (th_get_boolean(one, "is_in"))
            th_instance_tell_of_pairing(instance, th_get_integer(one, "player"));
        else
            th_instance_submit(instance, (th_input){TH_INPUT_RESIGN, .seat = (int)index + 1},
                               &unused);
    }
    return true;
}

/* A halted game cannot be aborted, so its board is ended without it. */
bool th_board_abort_game(th_instance *instance, const json_t *order, th_error *error)
{
    th_error unused;

    if (th_instance_record(instance)->key != th_get_integer(order, "key"))
        return th_fail(error, TH_CONFLICT, "Another game has that id by now.");
    if (!th_instance_game(instance))
        th_db_end_board(th_append_db(th_instance_append(instance)), th_get_integer(order, "key"),
                        &(th_board_seat){0}, 0);
    th_instance_submit(instance, (th_input){.type = TH_INPUT_END}, &unused);
    return true;
}
