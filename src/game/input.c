#include "game/input.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"

/* These names are stored in journals. */
static const char *const type_names[] = {
    "tick",      "begin",   "join",      "leave",     "presence", "start",   "act",  "finish",
    "autopilot", "agree",   "resign",    "chat",      "stand_in", "propose", "vote", "end_turn",
    "pause",     "extend",  "open",      "hand_over", "relieve",  "note",    "end",  "bot",
    "rematch",   "upgrade", "configure", "restart",   "rename",   NULL};

static void write_number(GString *out, const char *key, int64_t value)
{
    if (value == 0)
        return;
    g_string_append(out, key);
    th_json_append_integer(out, value);
}

void th_input_write(const th_input *input, GString *out)
{
    g_string_append(out, "{\"type\":\"");
    g_string_append(out, type_names[input->type]);
    g_string_append_c(out, '"');
    write_number(out, ",\"at\":", input->at.wall_ms);
    write_number(out, ",\"skew\":", input->at.wall_ms - input->at.steady_ms);
    write_number(out, ",\"seat\":", input->seat);
    write_number(out, ",\"player\":", input->player);
    write_number(out, ",\"turn\":", input->turn);
    write_number(out, ",\"ms\":", input->ms);
    write_number(out, ",\"ago\":", input->ago_ms);
    write_number(out, ",\"down\":", input->down_ms);
    write_number(out, ",\"as\":", input->capacity);
    if (input->on)
        g_string_append(out, ",\"on\":true");
    if (input->text)
        th_json_append_text(g_string_append(out, ",\"text\":"), input->text);
    if (input->data) {
        g_string_append(out, ",\"data\":");
        th_json_append(out, input->data);
    }
    g_string_append_c(out, '}');
}

bool th_input_read(const json_t *object, th_input *input)
{
    const char *name = th_get_text(object, "type");
    int type = name ? th_word_index(name, type_names) : -1;
    int64_t wall_ms = th_get_integer(object, "at");

    if (type < 0)
        return false;
    *input = (th_input){
        .type = (th_input_type)type,
        .at = {wall_ms, wall_ms - th_get_integer(object, "skew")},
        .seat = (int)th_get_integer(object, "seat"),
        .player = th_get_integer(object, "player"),
        .turn = th_get_integer(object, "turn"),
        .ms = th_get_integer(object, "ms"),
        .ago_ms = th_get_integer(object, "ago"),
        .down_ms = th_get_integer(object, "down"),
        .on = th_get_boolean(object, "on"),
        .text = th_get_text(object, "text"),
        .data = json_object_get(object, "data"),
        .capacity = (th_capacity)CLAMP(th_get_integer(object, "as"), TH_AS_ANYBODY, TH_AS_ADMIN),
    };
    return true;
}

void th_event_clear(void *data)
{
    th_event *event = data;

    g_free(event->json);
    g_clear_pointer(&event->audience, g_array_unref);
}

void th_outcome_clear(th_outcome *outcome)
{
    g_clear_pointer(&outcome->events, g_array_unref);
}

void th_outcome_precede(th_outcome *outcome, th_outcome *action)
{
    gsize count;
    g_autofree th_event *events = g_array_steal(action->events, &count);

    g_array_prepend_vals(outcome->events, events, (guint)count);
    outcome->redraw = MAX(outcome->redraw, action->redraw);
    outcome->proposals |= action->proposals;
}

uint64_t th_outcome_digest(const th_outcome *outcome)
{
    uint64_t hash = th_hash_number(TH_HASH_START, outcome->turn);

    hash = th_hash_number(hash, outcome->seat * 4 + outcome->started * 2 + outcome->over);
    hash = th_hash_text(th_hash_text(hash, outcome->ended), outcome->deadline);
    for (guint i = 0; i < outcome->events->len; i++) {
        const th_event *event = &g_array_index(outcome->events, th_event, i);
        hash = th_hash_text(hash, event->json);
        for (guint j = 0; event->audience && j < event->audience->len; j++)
            hash = th_hash_number(hash, g_array_index(event->audience, int, j));
    }
    return hash;
}
