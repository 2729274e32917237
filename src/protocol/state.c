#include "protocol/state.h"

#include "base/json.h"
#include "base/text.h"

#include <string.h>

/* One page of history stops at either of these, with a "next" to go on from. */
#define MAX_EVENTS_SCANNED 5000
#define MAX_PAGE_BYTES (1 << 20)

th_status th_record_status(const th_record *record)
{
    return record->status >= TH_WAITING && record->status <= TH_HALTED ? (th_status)record->status
                                                                       : TH_HALTED;
}

const char *th_host_name(const th_record *record, const th_game *game)
{
    int64_t host = game ? th_game_host(game) : 0;

    if (!host)
        return NULL;
    const th_seat *seat = th_roster_find(th_game_roster(game), host);
    return seat && seat->player == host ? seat->name : record->creator_name;
}

json_t *th_record_invitations(const th_record *record)
{
    json_t *list = record->invitations ? json_loads(record->invitations, 0, NULL) : NULL;

    return list ? list : json_array();
}

int th_record_free_seats(const th_record *record, const th_game *game)
{
    json_auto_t *invitations = record->invitations ? th_record_invitations(record) : NULL;
    int free = th_game_free_seats(game);

    for (size_t i = 0; i < json_array_size(invitations); i++)
        free -= !th_get_integer(json_array_get(invitations, i), "seat");
    return MAX(free, 0);
}

static json_t *name_invited(const th_record *record)
{
    json_auto_t *invitations = th_record_invitations(record);
    json_t *names = json_array();

    for (size_t i = 0; i < json_array_size(invitations); i++) {
        if (!th_get_integer(json_array_get(invitations, i), "seat"))
            json_array_append_new(
                names, json_pack("s?", th_get_text(json_array_get(invitations, i), "name")));
    }
    return names;
}

/* All but the seats. */
static json_t *describe_turn(const th_record *record, const th_game *game, th_time now)
{
    if (!game)
        return json_pack("{ss ss ss ss? sn ss sb sI sn sn sn sI sn si si si sI sn}", "game",
                         record->id, "title", record->title, "ruleset", record->ruleset, "creator",
                         record->creator_name, "mode", "status", "halted", "paused", false, "turn",
                         (json_int_t)record->progress.turn, "began", "deadline", "left", "now",
                         (json_int_t)now.wall_ms, "active", "finished", 0, "awaited", 0, "free", 0,
                         "seq", (json_int_t)record->progress.seq, "winners");

    const th_spec *spec = th_game_spec(game);
    const th_clock *clock = th_game_clock(game);
    const th_roster *roster = th_game_roster(game);
    return json_pack(
        "{ss ss ss ss? ss ss sb sI so so so sI so si si si sI so?}", "game", record->id, "title",
        th_get_text(spec->entry, "title"), "ruleset", th_get_text(spec->entry, "ruleset"),
        "creator", record->creator_name, "mode", th_mode_names[spec->mode], "status",
        th_status_names[th_game_status(game)], "paused", clock->paused, "turn",
        (json_int_t)th_game_turn(game), "began", th_json_optional(clock->began.wall_ms, 0),
        "deadline", th_json_optional(th_alarm_wall_ms(th_clock_deadline(clock), now), TH_NEVER),
        "left", th_json_optional(MAX(th_clock_left_ms(clock, now), 0), TH_NEVER), "now",
        (json_int_t)now.wall_ms, "active", th_json_optional(th_game_active(game), 0), "finished",
        roster->finished, "awaited", roster->awaited, "free", th_record_free_seats(record, game),
        "seq", (json_int_t)th_game_seq(game), "winners", json_deep_copy(th_game_winners(game)));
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

static const char *name_starter(const th_record *record, const th_game *game)
{
    const th_seat *first =
        game && th_game_status(game) == TH_WAITING ? th_roster_first(th_game_roster(game)) : NULL;

    if (first && th_record_keeps_seats(record, game))
        return record->creator_name;
    return first ? first->name : NULL;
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

void th_write_description(GString *out, const th_record *record, const th_game *game, th_time now,
                          json_t *more)
{
    json_auto_t *description = describe_turn(record, game, now);

    json_object_update_new(
        description, json_pack("{ss? so so*}", "host", th_host_name(record, game), "starts_at",
                               th_json_optional(game ? th_game_start_ms(game) : TH_NEVER, TH_NEVER),
                               "clocks", game ? th_game_seat_clocks(game, now) : NULL));
    json_object_update_new(description, describe_contest(record, game, now));
    json_object_update_new(
        description,
        json_pack("{sb ss? sb ss? so}", "extra", game && th_game_is_extra_turn(game), "help",
                  game ? th_game_help(game) : NULL, "locked", record->password != NULL, "starter",
                  name_starter(record, game), "successor", name_successor(record, game)));
    json_object_update_new(
        description, json_pack("{so sb sb ss}", "invited", name_invited(record), "unlisted",
                               record->is_unlisted, "rated", game && th_game_is_rated(game),
                               "made_by", th_entry_maker(game ? th_game_spec(game)->entry : NULL)));
    json_object_update_new(description, more);
    th_json_append_members(g_string_append_c(out, '{'), description);
    g_string_append(out, ",\"seats\":");
    if (game)
        th_roster_write(th_game_roster(game), out);
    g_string_append(out, game ? "}" : "[]}");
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

json_t *th_listed_game(const th_record *record, int seat, bool pending, th_time now)
{
    const th_progress *progress = &record->progress;
    g_auto(GStrv) names = g_strsplit(record->players ? record->players : "", "\n", -1);
    json_t *players = json_array();

    for (char **name = names; *name; name++)
        json_array_append_new(players, json_string(*name));
    return json_pack("{ss ss ss ss sI so si sb so sb sb so so? sb ss?}", "game", record->id,
                     "title", record->title, "ruleset", record->ruleset, "status",
                     th_status_names[th_record_status(record)], "turn", (json_int_t)progress->turn,
                     "deadline",
                     th_json_optional(th_alarm_wall_ms(progress->deadline, now), TH_NEVER), "free",
                     progress->free, "your_turn", pending, "seat", th_json_optional(seat, 0),
                     "paused", progress->paused, "locked", record->password != NULL, "players",
                     players, "result", record->result ? json_loads(record->result, 0, NULL) : NULL,
                     "you_are_invited", record->is_invited, "preset", record->entry);
}

json_t *th_listed_result(const th_stored_result *result)
{
    return json_pack("{ss? ss? ss? sI sI si so? ss? sb sb}", "game", result->game, "title",
                     result->title, "ruleset", result->ruleset, "turn", (json_int_t)result->turn,
                     "at", (json_int_t)result->at_ms, "seat", result->seat, "result",
                     json_loads(result->body, 0, NULL), "preset", result->entry, "rated",
                     result->is_rated, "void", result->is_void);
}

th_history th_history_begin(GString *out, int limit)
{
    g_string_append(out, "{\"events\":[");
    return (th_history){out, out->len + MAX_PAGE_BYTES, limit, .next = TH_NEVER,
                        .undone = g_array_new(FALSE, FALSE, sizeof(int64_t))};
}

void th_history_add_undone(int64_t first, int64_t last, void *history)
{
    g_array_append_vals(((th_history *)history)->undone, (int64_t[]){first, last}, 2);
}

/* What was said, and what admins and players decided, is not taken back with the play. */
static bool is_undone(th_history *p, int64_t seq, const char *body)
{
    static const char *const lasting[] = {"{\"type\":\"chat\"", "{\"type\":\"admin\"",
                                          "{\"type\":\"stand_in\"",
                                          "{\"type\":\"proposal\",\"proposal\""};

    while (p->range < p->undone->len && g_array_index(p->undone, int64_t, p->range + 1) < seq)
        p->range += 2;
    if (p->range == p->undone->len || g_array_index(p->undone, int64_t, p->range) > seq)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(lasting); i++) {
        if (g_str_has_prefix(body, lasting[i]))
            return false;
    }
    return true;
}

bool th_history_add(int64_t seq, const char *body, bool visible, void *history)
{
    th_history *p = history;

    if (p->scanned++ == MAX_EVENTS_SCANNED ||
        (visible && (p->found == p->wanted || p->out->len > p->most_bytes))) {
        p->next = p->last;
        return false;
    }
    if (visible) {
        g_string_append(p->out, p->found++ ? "," : "");
        g_string_append(p->out, body);
        if (is_undone(p, seq, body))
            g_string_append(g_string_truncate(p->out, p->out->len - 1), ",\"undone\":true}");
    }
    p->last = seq;
    return true;
}

void th_history_end(th_history *history)
{
    g_array_unref(history->undone);
    th_json_append_integer(g_string_append(history->out, "],\"next\":"), history->next);
    g_string_append_c(history->out, '}');
}
