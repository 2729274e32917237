#include "base/buffer.h"
#include "base/hash.h"
#include "base/json.h"
#include "game/internal.h"

void th_event_clear(void *data)
{
    th_event *event = data;

    g_free(event->json);
    g_clear_pointer(&event->audience, g_array_unref);
}

static GArray *events_of(th_outcome *outcome)
{
    if (!outcome->events) {
        outcome->events = g_array_new(FALSE, FALSE, sizeof(th_event));
        g_array_set_clear_func(outcome->events, th_event_clear);
    }
    return outcome->events;
}

void th_outcome_clear(th_outcome *outcome)
{
    g_clear_pointer(&outcome->events, g_array_unref);
}

void th_outcome_precede(th_outcome *outcome, th_outcome *action)
{
    gsize count;
    g_autofree th_event *events = g_array_steal(events_of(action), &count);

    g_array_prepend_vals(events_of(outcome), events, (guint)count);
    outcome->redraw = MAX(outcome->redraw, action->redraw);
    outcome->proposals |= action->proposals;
}

uint64_t th_outcome_digest(const th_outcome *outcome)
{
    uint64_t hash = th_hash_number(TH_HASH_START, outcome->turn);

    hash = th_hash_number(hash, outcome->seat * 4 + outcome->started * 2 + outcome->over);
    hash = th_hash_text(th_hash_text(hash, outcome->ended), outcome->deadline);
    for (guint i = 0; i < th_outcome_event_count(outcome); i++) {
        const th_event *event = th_outcome_event(outcome, i);
        hash = th_hash_text(hash, event->json);
        for (guint j = 0; event->audience && j < event->audience->len; j++)
            hash = th_hash_number(hash, g_array_index(event->audience, int, j));
    }
    return hash;
}

void th_game_redraw(th_game *game, th_redraw redraw)
{
    game->outcome->redraw = MAX(game->outcome->redraw, redraw);
}

void th_game_move_deadline(th_game *game, const char *reason)
{
    game->outcome->deadline = reason;
    g_free(game->timing.deadline_reason);
    game->timing.deadline_reason = game->revision > 0 ? g_strdup(reason) : NULL;
}

/* The seats that are taken, each once. */
static GArray *audience_of(const th_game *game, const int *seats, size_t count)
{
    GArray *audience = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);

    for (size_t i = 0; i < count; i++) {
        if (th_roster_seat(&game->roster, seats[i]) &&
            g_hash_table_add(listed, GINT_TO_POINTER(seats[i])))
            g_array_append_val(audience, seats[i]);
    }
    return audience;
}

/* Takes body and audience. */
static void emit(th_game *game, th_event_type type, int seat, json_t *body, GArray *audience)
{
    if (game->outcome && !game->is_copy && json_is_object(body)) {
        th_event_header header = {++game->seq, game->outcome->turn, type, seat};

        json_object_set_new_nocheck(body, "seq", json_integer(header.seq));
        json_object_set_new_nocheck(body, "turn", json_integer(header.turn));
        th_event event = {header, g_steal_pointer(&audience), th_json_text(body)};
        g_array_append_val(events_of(game->outcome), event);
    }
    json_decref(body);
    g_clear_pointer(&audience, g_array_unref);
}

void th_emit(th_game *game, json_t *event)
{
    emit(game, TH_EVENT_RULES, 0, event, NULL);
}

void th_emit_members(th_game *game, const GString *members)
{
    if (!game->outcome || game->is_copy)
        return;

    th_event_header header = {++game->seq, game->outcome->turn, TH_EVENT_RULES};
    GString *text = g_string_sized_new(members->len + 2 * (TH_INTEGER_BYTES + sizeof ",\"turn\":"));
    th_put_bytes(g_string_append_c(text, '{'), members->str, members->len);
    th_json_append_integer(th_put(text, ",\"seq\":"), header.seq);
    th_json_append_integer(th_put(text, ",\"turn\":"), header.turn);

    th_event event = {header, NULL, g_string_free(g_string_append_c(text, '}'), FALSE)};
    g_array_append_val(events_of(game->outcome), event);
}

void th_emit_to(th_game *game, json_t *event, const int *seats, size_t count)
{
    emit(game, TH_EVENT_RULES, 0, event, audience_of(game, seats, count));
}

void th_announce_to(th_game *game, th_event_type type, int seat, json_t *body, const GArray *seats)
{
    emit(game, type, seat, body,
         seats ? audience_of(game, (const void *)seats->data, seats->len) : NULL);
}

void th_announce(th_game *game, th_event_type type, int seat, json_t *body)
{
    emit(game, type, seat, body, NULL);
}
