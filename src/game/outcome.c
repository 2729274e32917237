#include "base/buffer.h"
#include "base/hash.h"
#include "base/json.h"
#include "game/internal.h"

void th_event_clear(void *data)
{
    th_event *event = data;

    g_free(event->json);
    g_free(event->seqs);
    g_clear_pointer(&event->audience, g_array_unref);
}

/* The server's own member comes after any that is nested, and a string has no bare quote. */
void th_event_write(GString *out, const char *body, int64_t seq)
{
    static const char key[] = "\"seq\":";
    const char *found = g_strrstr(body, key);
    const char *digits = found ? found + strlen(key) : body + strlen(body);

    th_put_bytes(out, body, (size_t)(digits - body));
    if (found)
        th_json_append_integer(out, seq);
    th_put(out, digits + strspn(digits, "0123456789"));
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

/* The hidden events of an earlier release have no step to count on from. */
static th_event_header next_header(th_game *game, th_event_type type, int seat, bool is_hidden)
{
    int64_t last = MAX(game->spaced_seq, game->seq);
    bool counts_on =
        is_hidden && last == game->spaced_seq && last - th_seq_floor(last) < TH_SPECTATORS_SEQ - 1;

    if (game->revision > 1)
        game->spaced_seq = (counts_on ? last : th_seq_floor(last) + TH_SEQ_STEP) + is_hidden;
    return (th_event_header){++game->seq, game->outcome->turn, type, seat, game->spaced_seq};
}

static int64_t seq_in_body(th_event_header header)
{
    return header.spaced_seq ? header.spaced_seq : header.seq;
}

static int64_t *count_for_audience(th_game *game, const GArray *audience)
{
    int64_t *seqs = g_new(int64_t, audience->len);

    th_checkpoint_keep_seats(game);
    for (guint i = 0; i < audience->len; i++) {
        int seat = g_array_index(audience, int, i);
        int64_t *told = seat ? &game->roster.seats[seat].told_seq : &game->spectators_seq;
        int64_t first = th_seq_floor(game->spaced_seq) + (seat ? 0 : TH_SPECTATORS_SEQ);

        seqs[i] = *told = MAX(*told, first) + 1;
    }
    return seqs;
}

int64_t th_game_seq_for(const th_game *game, int seat)
{
    const th_seat *own = th_roster_seat(&game->roster, seat);
    int64_t told = own ? own->told_seq : seat == 0 ? game->spectators_seq : 0;

    return game->spaced_seq ? MAX(th_seq_floor(game->spaced_seq), told) : game->seq;
}

/* Takes body and audience. */
static void emit(th_game *game, th_event_type type, int seat, json_t *body, GArray *audience)
{
    if (game->outcome && !game->is_copy && json_is_object(body)) {
        th_event_header header = next_header(game, type, seat, audience);
        int64_t *seqs = audience && header.spaced_seq ? count_for_audience(game, audience) : NULL;

        if (seqs)
            json_object_del(body, "seq");
        json_object_set_new_nocheck(body, "seq", json_integer(seq_in_body(header)));
        json_object_set_new_nocheck(body, "turn", json_integer(header.turn));
        th_event event = {header, g_steal_pointer(&audience), th_json_text(body), seqs};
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

    th_event_header header = next_header(game, TH_EVENT_RULES, 0, false);
    GString *text = g_string_sized_new(members->len + 2 * (TH_INTEGER_BYTES + sizeof ",\"turn\":"));
    th_put_bytes(g_string_append_c(text, '{'), members->str, members->len);
    th_json_append_integer(th_put(text, ",\"seq\":"), seq_in_body(header));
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

void th_announce_to_spectators(th_game *game, th_event_type type, json_t *body)
{
    emit(game, type, 0, body,
         g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(int)), &(int){0}, 1));
}

void th_announce(th_game *game, th_event_type type, int seat, json_t *body)
{
    emit(game, type, seat, body, NULL);
}
