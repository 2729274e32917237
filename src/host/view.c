/* A game as the protocol shows it: views, the state, and history. */
#include "base/hash.h"
#include "base/json.h"
#include "host/internal.h"
#include "store/journal.h"
#include "store/players.h"

#include <string.h>

/* One page of history stops at either of these, with a "next" to go on from. */
#define MAX_EVENTS_SCANNED 5000
#define MAX_PAGE_BYTES (1 << 20)

typedef struct {
    uint64_t hash;
    char text[];
} drawn;

void th_views_clear(th_views *views)
{
    if (views->common) {
        g_string_free(views->common, TRUE);
        g_string_free(views->own, TRUE);
    }
    g_clear_pointer(&views->ahead, g_hash_table_unref);
    g_free(views->followed);
}

/* Takes object. */
static void set_members(GString *text, json_t *object)
{
    g_string_truncate(text, 0);
    if (json_object_size(object) > 0) {
        th_json_append(text, object);
        g_string_truncate(text, text->len - 1);
        g_string_erase(text, 0, 1);
    }
    json_decref(object);
}

uint64_t th_views_draw(th_views *views, int seat)
{
    if (!views->common) {
        views->common = g_string_sized_new(512);
        views->own = g_string_new(NULL);
        set_members(views->common, th_game_common_view(views->game));
        views->common_hash = th_hash_text(TH_HASH_START, views->common->str);
    } else if (seat == views->seat) {
        return views->hash;
    }
    const drawn *ahead =
        views->ahead ? g_hash_table_lookup(views->ahead, GINT_TO_POINTER(seat)) : NULL;
    if (ahead)
        g_string_assign(views->own, ahead->text);
    else
        set_members(views->own, th_game_own_view(views->game, seat));
    views->seat = seat;
    views->hash = ahead ? ahead->hash : th_hash_text(views->common_hash, views->own->str);
    return views->hash;
}

void th_views_expect(th_views *views, const th_room *room)
{
    views->followed = g_new0(guint8, th_seat_count(room->game) + 1);
    for (const GList *link = room->subscriptions.head; link; link = link->next)
        views->followed[((const th_subscription *)link->data)->seat] = true;
}

static void draw_ahead(th_views *views, int seat)
{
    if (!views->followed[seat] || g_hash_table_contains(views->ahead, GINT_TO_POINTER(seat)))
        return;
    uint64_t hash = th_views_draw(views, seat);
    drawn *view = g_malloc(sizeof *view + views->own->len + 1);
    view->hash = hash;
    memcpy(view->text, views->own->str, views->own->len + 1);
    g_hash_table_insert(views->ahead, GINT_TO_POINTER(seat), view);
}

void th_views_draw_ahead(th_views *views, const th_outcome *outcome)
{
    bool all = outcome->redraw == TH_REDRAW_ALL;

    if (outcome->redraw == TH_REDRAW_NONE)
        return;
    views->ahead = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (outcome->seat)
        draw_ahead(views, outcome->seat);
    for (guint i = 0; !all && i < outcome->events->len; i++) {
        const GArray *audience = g_array_index(outcome->events, th_event, i).audience;
        all = !audience;
        for (guint j = 0; audience && j < audience->len; j++)
            draw_ahead(views, g_array_index(audience, int, j));
    }
    for (int seat = 0; all && seat <= th_seat_count(views->game); seat++)
        draw_ahead(views, seat);
}

void th_views_end(const th_views *views, GString *out)
{
    if (views->common->len > 0 && views->own->len > 0)
        g_string_append_c(out, ',');
    g_string_append_len(out, views->own->str, (gssize)views->own->len);
    g_string_append_c(out, '}');
}

/* All but the seats. */
static json_t *describe_turn(th_room *room)
{
    const th_record *record = &room->record;
    const th_game *game = room->game;
    th_time now = th_host_now(room->host);
    g_auto(th_player) creator = {0};

    if (record->creator)
        th_store_player_by_id(room->host->world.store, record->creator, &creator);
    if (!game)
        return json_pack("{ss ss ss ss? sn ss sb sI sn sn sn sI sn si si si sI sn}", "game",
                         record->id, "title", record->title, "ruleset", record->ruleset, "creator",
                         creator.name, "mode", "status", "halted", "paused", false, "turn",
                         (json_int_t)record->progress.turn, "began", "deadline", "left", "now",
                         (json_int_t)now.wall_ms, "active", "finished", 0, "awaited", 0, "free", 0,
                         "seq", (json_int_t)record->progress.seq, "winners");

    const th_spec *spec = th_game_spec(game);
    const th_clock *clock = th_game_clock(game);
    const th_roster *roster = th_game_roster(game);
    return json_pack(
        "{ss ss ss ss? ss ss sb sI so so so sI so si si si sI so?}", "game", record->id, "title",
        th_get_text(spec->entry, "title"), "ruleset", th_get_text(spec->entry, "ruleset"),
        "creator", creator.name, "mode", th_mode_names[spec->mode], "status",
        th_status_names[th_game_status(game)], "paused", clock->paused, "turn",
        (json_int_t)th_game_turn(game), "began", th_json_optional(clock->began.wall_ms, 0),
        "deadline", th_json_optional(th_alarm_wall_ms(th_clock_deadline(clock), now), TH_NEVER),
        "left", th_json_optional(MAX(th_clock_left_ms(clock, now), 0), TH_NEVER), "now",
        (json_int_t)now.wall_ms, "active", th_json_optional(th_game_active(game), 0), "finished",
        roster->finished, "awaited", roster->awaited, "free", th_game_free_seats(game), "seq",
        (json_int_t)th_game_seq(game), "winners", json_deep_copy(th_game_winners(game)));
}

static json_t *describe(th_room *room)
{
    json_t *description = describe_turn(room);
    int64_t host = th_room_host(room);
    const th_seat *seat = host ? th_roster_find(th_game_roster(room->game), host) : NULL;
    const char *name = host && host == room->record.creator ? th_get_text(description, "creator")
                       : seat                               ? seat->name
                                                            : NULL;

    json_object_update_new(
        description,
        json_pack("{ss? so so*}", "host", name, "starts_at",
                  th_json_optional(room->game ? th_game_start_ms(room->game) : TH_NEVER, TH_NEVER),
                  "clocks", room->game ? th_game_seat_clocks(room->game, room->host->now) : NULL));
    return description;
}

static void write_with_seats(const json_t *description, const th_game *game, GString *out)
{
    th_json_append(out, description);
    g_string_append(g_string_truncate(out, out->len - 1), ",\"seats\":");
    if (game)
        th_roster_write(th_game_roster(game), out);
    g_string_append(out, game ? "}" : "[]}");
}

void th_room_describe(th_room *room, json_t *more, GString *out)
{
    json_auto_t *description = describe(room);

    json_object_update_new(description, more);
    write_with_seats(description, room->game, out);
}

uint64_t th_views_end_state(th_views *views, int seat, GString *out)
{
    uint64_t hash = views->game ? th_views_draw(views, seat) : 0;

    g_string_truncate(out, out->len - 1);
    th_json_append_integer(g_string_append(out, ",\"seat\":"), seat ? seat : TH_NEVER);
    g_string_append(out, ",\"view\":{");
    if (views->game)
        th_views_end(views, g_string_append(out, views->common->str));
    g_string_append(out, views->game ? "}" : "}}");
    return hash;
}

static bool write_state(th_game *game, const th_question *question, th_answer *answer)
{
    g_auto(th_views) views = {.game = game};

    write_with_seats(question->params, game, answer->text);
    answer->seat = question->seat;
    answer->view_hash = th_views_end_state(&views, question->seat, answer->text);
    return true;
}

bool th_room_ask_state(th_room *room, int seat, th_answer *answer)
{
    json_auto_t *state = describe(room);

    return th_room_ask(room, (th_question){write_state, seat, state}, answer);
}

typedef struct {
    GString *out;
    size_t most_bytes;
    int wanted, found, scanned;
    int64_t last, next;
} page;

static bool add_to_page(int64_t seq, const char *body, bool visible, void *context)
{
    page *p = context;

    if (p->scanned++ == MAX_EVENTS_SCANNED ||
        (visible && (p->found == p->wanted || p->out->len > p->most_bytes))) {
        p->next = p->last;
        return false;
    }
    if (visible) {
        g_string_append(p->out, p->found++ ? "," : "");
        g_string_append(p->out, body);
    }
    p->last = seq;
    return true;
}

void th_room_write_history(th_room *room, int seat, int64_t after, int limit, GString *out)
{
    page p = {
        .out = out, .most_bytes = out->len + MAX_PAGE_BYTES, .wanted = limit, .next = TH_NEVER};

    g_string_append(out, "{\"events\":[");
    th_store_read_events(room->host->world.store, room->record.key, after, seat, add_to_page, &p);
    g_string_append(out, "],\"next\":");
    th_json_append_integer(out, p.next);
    g_string_append_c(out, '}');
}
