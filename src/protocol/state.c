#include "protocol/state.h"

#include "base/json.h"
#include "base/marker.h"
#include "base/text.h"

#include <string.h>

th_status th_record_status(const th_record *record)
{
    return record->status >= TH_WAITING && record->status <= TH_HALTED ? (th_status)record->status
                                                                       : TH_HALTED;
}

static json_t *name_creator(const th_record *record)
{
    return record->has_creator ? json_string(TH_MARKER(record->creator)) : json_null();
}

json_t *th_name_host(const th_record *record, const th_game *game)
{
    int64_t host = game ? th_game_host(game) : 0;

    if (!host)
        return json_null();
    const th_seat *seat = th_roster_find(th_game_roster(game), host);
    return seat && seat->player == host ? json_string(seat->name) : name_creator(record);
}

int th_host_seat(const th_game *game)
{
    int64_t host = game ? th_game_host(game) : 0;
    const th_seat *seat = host ? th_roster_find(th_game_roster(game), host) : NULL;

    return seat && seat->player == host ? seat->number : 0;
}

json_t *th_record_invitations(const th_record *record)
{
    json_t *list = record->invitations ? json_loads(record->invitations, 0, NULL) : NULL;

    return list ? list : json_array();
}

bool th_invitation_keeps_seat(const json_t *invitation, const th_game *game)
{
    return !json_object_get(invitation, "seat") && !json_object_get(invitation, "kicked") &&
           !th_roster_find(th_game_roster(game), th_get_integer(invitation, "kept"));
}

int th_record_kept_seats(const th_record *record, const th_game *game)
{
    json_auto_t *invitations = game && record->invitations ? th_record_invitations(record) : NULL;
    int kept = 0;

    for (size_t i = 0; i < json_array_size(invitations); i++)
        kept += th_invitation_keeps_seat(json_array_get(invitations, i), game);
    return kept ? MIN(kept, th_game_free_seats(game)) : 0;
}

int th_record_free_seats(const th_record *record, const th_game *game)
{
    return th_game_free_seats(game) - th_record_kept_seats(record, game);
}

bool th_record_needs_creator(const th_record *record, const th_game *game)
{
    return th_record_kept_seats(record, game) > 0 && (!record->creator || record->has_creator);
}

static json_t *name_invited(const th_record *record)
{
    json_auto_t *invitations = th_record_invitations(record);
    json_t *names = json_array();
    size_t index;
    json_t *one;

    json_array_foreach(invitations, index, one) {
        if (th_get_integer(one, "player"))
            json_array_append_new(names, json_string(TH_MARKER(th_get_integer(one, "player"))));
        else if (th_get_text(one, "code") && !json_object_get(one, "seat"))
            json_array_append_new(names, json_null());
    }
    return names;
}

/* All but the seats. */
static json_t *describe_turn(const th_record *record, const th_game *game, th_time now, int viewer)
{
    if (!game)
        return json_pack("{ss ss ss so sn ss sb sI sn sn sn sI sn si si si sn}", "game", record->id,
                         "title", record->title, "ruleset", record->ruleset, "creator",
                         name_creator(record), "mode", "status", "halted", "paused", false, "turn",
                         (json_int_t)record->progress.turn, "began", "deadline", "left", "now",
                         (json_int_t)now.wall_ms, "active", "finished", 0, "awaited", 0, "free", 0,
                         "winners");

    const th_spec *spec = th_game_spec(game);
    const th_clock *clock = th_game_clock(game);
    th_awaiting awaiting = th_game_awaiting(game, viewer);
    return json_pack(
        "{ss ss ss so ss ss sb sI so so so sI so si si si so?}", "game", record->id, "title",
        th_get_text(spec->entry, "title"), "ruleset", th_get_text(spec->entry, "ruleset"),
        "creator", name_creator(record), "mode", th_mode_names[spec->mode], "status",
        th_status_names[th_game_status(game)], "paused", clock->paused, "turn",
        (json_int_t)th_game_turn(game), "began", th_json_optional(clock->began.wall_ms, 0),
        "deadline", th_json_optional(th_alarm_wall_ms(th_clock_deadline(clock), now), TH_NEVER),
        "left", th_json_optional(MAX(th_clock_left_ms(clock, now), 0), TH_NEVER), "now",
        (json_int_t)now.wall_ms, "active", th_json_optional(awaiting.active, 0), "finished",
        awaiting.finished, "awaited", awaiting.awaited, "free", th_record_free_seats(record, game),
        "winners", json_deep_copy(th_game_winners(game)));
}

/* A repeating game is kept as its successor's id, a dash, and a number from its own key on. */
static json_t *name_successor(const th_record *record, const th_game *game)
{
    const char *dash = strrchr(record->id, '-');

    if (!game || !th_game_is_over(game) || !th_game_spec(game)->repeat || !dash ||
        dash - record->id >= TH_MAX_ID_STEM ||
        !g_ascii_string_to_signed(dash + 1, 10, record->key, INT64_MAX, NULL, NULL))
        return json_null();
    return json_stringn(record->id, (size_t)(dash - record->id));
}

/* The player who may start a waiting game, or 0. */
static int64_t find_starter(const th_record *record, const th_game *game)
{
    const th_seat *first =
        game && th_game_status(game) == TH_WAITING ? th_roster_first(th_game_roster(game)) : NULL;

    if (!first)
        return 0;
    return th_record_needs_creator(record, game) ? record->creator : first->player;
}

static json_t *name_player(int64_t player)
{
    return player ? json_string(TH_MARKER(player)) : json_null();
}

/* What makes it a contest. */
static json_t *describe_contest(const th_record *record, const th_game *game, th_time now)
{
    static const char *const pausers[] = {NULL, "host", "players", "admin", "admin"};

    if (!game)
        return json_pack("{sn s[] sn sn sn ss?}", "result", "proposals", "rematch",
                         "deadline_reason", "paused_by", "previous", record->previous_id);
    return json_pack("{so? so ss? ss? ss? ss?}", "result", th_game_result(game, TH_MAX_SEATS),
                     "proposals", th_game_proposals(game, now), "rematch", th_game_rematch(game),
                     "deadline_reason", th_game_deadline_reason(game), "paused_by",
                     pausers[th_game_paused_by(game)], "previous", record->previous_id);
}

json_t *th_describe_seating(const json_t *entry)
{
    return json_pack("{ss so? sb}", "seating", th_seating_names[th_entry_seating(entry)], "teams",
                     json_deep_copy(json_object_get(entry, "teams")), "takes_setup",
                     th_get_boolean(entry, "takes_setup"));
}

static json_t *describe_rules(const th_game *game)
{
    const json_t *entry = game ? th_game_spec(game)->entry : NULL;
    json_t *rules = th_describe_seating(entry);
    json_t *kinds = json_array();

    for (const char *const *kind = th_proposal_kind_names; game && *kind; kind++) {
        if (th_entry_allows(entry, *kind))
            json_array_append_new(kinds, json_string(*kind));
    }
    json_object_update_new(rules, json_pack("{so sb}", "may_propose", kinds, "secret",
                                            game && th_game_is_secret_turn(game)));
    return rules;
}

int64_t th_record_seq_for(const th_record *record, const th_game *game, int seat)
{
    const th_progress *progress = &record->progress;

    if (game)
        return th_game_seq_for(game, seat);
    return progress->spaced_seq ? th_seq_floor(progress->spaced_seq) : progress->seq;
}

int th_hearer(const th_game *game, int seat, int64_t player)
{
    return !seat && game && player && th_roster_find(th_game_roster(game), player) ? -1 : seat;
}

void th_write_description(GString *out, const th_record *record, const th_game *game, th_time now,
                          json_t *more, th_seat_places *places)
{
    json_auto_t *description = describe_turn(record, game, now, places ? places->viewer : 0);

    json_object_update_new(
        description, json_pack("{so so so*}", "host", th_name_host(record, game), "starts_at",
                               th_json_optional(game ? th_game_start_ms(game) : TH_NEVER, TH_NEVER),
                               "clocks", game ? th_game_seat_clocks(game, now) : NULL));
    json_object_update_new(description, describe_contest(record, game, now));
    json_object_update_new(description, json_pack("{sb ss? sb so so}", "extra",
                                                  game && th_game_is_extra_turn(game), "help",
                                                  game ? th_game_help(game) : NULL, "locked",
                                                  record->password != NULL, "starter",
                                                  name_player(find_starter(record, game)),
                                                  "successor", name_successor(record, game)));
    json_object_update_new(
        description, json_pack("{so sb sb ss}", "invited", name_invited(record), "unlisted",
                               record->is_unlisted, "rated", game && th_game_moves_ratings(game),
                               "made_by", th_entry_maker(game ? th_game_spec(game)->entry : NULL)));
    json_object_update_new(
        description,
        json_pack("{ss? ss? si so so}", "preset", record->entry, "on_away",
                  game ? th_get_text(th_game_spec(game)->entry, "on_away") : NULL, "kept",
                  th_record_kept_seats(record, game), "host_seat",
                  th_json_optional(th_host_seat(game), 0), "remove_after",
                  th_json_optional(game ? th_game_spec(game)->remove_after_ms : 0, 0)));
    json_object_update_new(description, describe_rules(game));
    json_object_update_new(
        description,
        json_pack("{ss? ss* ss?}", "version", record->version, "tournament",
                  game ? th_get_text(th_game_spec(game)->entry, "tournament") : NULL, "files",
                  game ? th_get_text(th_game_spec(game)->entry, "files") : NULL));
    json_object_update_new(description, more);
    th_json_append_members(g_string_append_c(out, '{'), description);
    th_write_seats(g_string_append(out, ",\"seats\":"), game, places);
    g_string_append_c(out, '}');
}

static bool is_invited(const th_record *record, int64_t player)
{
    json_auto_t *invitations = record->invitations ? th_record_invitations(record) : NULL;

    for (size_t i = 0; i < json_array_size(invitations); i++) {
        if (th_get_integer(json_array_get(invitations, i), "player") == player)
            return true;
    }
    return false;
}

void th_write_roles(GString *out, const th_record *record, th_game *game, int seat, int64_t player)
{
    int hearer = th_hearer(game, seat, player);
    json_auto_t *roles =
        json_pack("{sI so? sb sb sb}", "seq", (json_int_t)th_record_seq_for(record, game, hearer),
                  "channels", game ? th_game_channels(game, hearer) : NULL, "you_are_creator",
                  player && player == record->creator, "you_are_starter",
                  player && player == find_starter(record, game), "you_are_invited",
                  player && is_invited(record, player));

    out->str[out->len - 1] = ',';
    th_json_append_members(out, roles);
    g_string_append_c(out, '}');
}

uint64_t th_write_seat_and_view(GString *out, th_views *views, int seat)
{
    uint64_t hash = views->game ? th_views_draw(views, seat) : 0;

    g_string_truncate(out, out->len - 1);
    th_json_append_integer(g_string_append(out, ",\"seat\":"), seat ? seat : TH_NEVER);
    g_string_append(out, ",\"view\":{");
    if (views->game)
        th_views_write_own(views, g_string_append(out, views->common->str));
    g_string_append(out, views->game ? "}" : "}}");
    return hash;
}

void th_write_options(GString *out, th_game *game, int seat, bool with_actions)
{
    th_error unused;
    bool is_turn = game && th_game_is_turn_of(game, seat);
    json_t *actions = game && with_actions ? th_game_actions(game, seat, NULL, &unused) : NULL;
    json_auto_t *options = json_pack("{sb sb so*}", "your_turn", is_turn, "may_finish",
                                     is_turn && th_game_may_finish(game, seat), "actions",
                                     actions || !with_actions ? actions : json_array());

    out->str[out->len - 1] = ',';
    th_json_append_members(out, options);
    g_string_append_c(out, '}');
}

static const char *name_showing(const json_t *result, const char *stored, int seat)
{
    g_autofree char *showings = th_showings_of(result, stored);

    return th_showing_name(th_showing_at(showings, strlen(showings), seat));
}

json_t *th_describe_listed(const th_listed_game *game, th_time now)
{
    const th_record *record = &game->record;
    const th_progress *progress = &record->progress;
    g_auto(GStrv) ids = g_strsplit(game->players ? game->players : "", ",", -1);
    json_t *players = json_array();
    json_t *result = game->result ? json_loads(game->result, 0, NULL) : NULL;

    for (char **id = ids; *id; id++)
        json_array_append_new(players, json_string(TH_MARKER(g_ascii_strtoll(*id, NULL, 10))));
    return json_pack(
        "{ss ss ss ss sI so si sb so sb sb so so? sb ss? ss? ss?}", "game", record->id, "title",
        record->title, "ruleset", record->ruleset, "status",
        th_status_names[th_record_status(record)], "turn", (json_int_t)progress->turn, "deadline",
        th_json_optional(th_alarm_wall_ms(progress->deadline, now), TH_NEVER), "free",
        progress->free, "your_turn", game->is_pending, "seat", th_json_optional(game->seat, 0),
        "paused", progress->paused, "locked", record->password != NULL, "players", players,
        "result", result, "you_are_invited", game->is_invited, "preset", record->entry, "outcome",
        name_showing(result, game->showings, game->seat), "version", record->version);
}

json_t *th_listed_result(const th_stored_result *result)
{
    json_t *body = json_loads(result->body, 0, NULL);

    return json_pack("{ss? ss? ss? sI sI so so? ss? sb sb sI ss?}", "game", result->game, "title",
                     result->title, "ruleset", result->ruleset, "turn", (json_int_t)result->turn,
                     "at", (json_int_t)result->at_ms, "seat", th_json_optional(result->seat, 0),
                     "result", body, "preset", result->entry, "rated", result->is_rated, "void",
                     result->is_void, "number", (json_int_t)result->number, "outcome",
                     name_showing(body, result->showings, result->seat));
}
