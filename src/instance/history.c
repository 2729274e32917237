#include "instance/history.h"

#include "base/buffer.h"
#include "base/json.h"
#include "instance/internal.h"
#include "store/chat.h"
#include "store/moderation.h"

/* A page stops at either of these. */
#define MAX_EVENTS_SCANNED 5000
#define MAX_PAGE_BYTES (1 << 20)

/* Stands for a seat that sees every event. */
#define ANY_SEAT (-1)

typedef struct {
    GArray *events;
    th_onlooker onlooker;
    guint limit, scanned;
    guint place; /* of the event that is next to be looked at */
    size_t bytes;
    int64_t last;
    bool is_full, has_text;
} page;

static th_past_event *event_at(const GArray *events, guint index)
{
    return &g_array_index(events, th_past_event, index);
}

static bool add_event(const th_line *line, void *context)
{
    page *p = context;
    th_event_header header = th_line_header(line);
    int seat = header.type == TH_EVENT_CHAT ? p->onlooker.own_seat : p->onlooker.seat;
    bool is_visible = seat == ANY_SEAT || th_line_is_for(line, seat);

    p->is_full = p->scanned++ == MAX_EVENTS_SCANNED ||
                 (is_visible && (p->events->len == p->limit || p->bytes > MAX_PAGE_BYTES));
    if (p->is_full)
        return false;
    p->last = line->number;
    if (!is_visible)
        return true;
    th_past_event event = {header, g_strdup(line->body)};
    g_array_append_val(p->events, event);
    p->bytes += strlen(event.body);
    p->has_text |= event.header.type == TH_EVENT_CHAT || event.header.type == TH_EVENT_ADMIN;
    return true;
}

static void add_text(const th_chat_line *line, const char *game G_GNUC_UNUSED, void *context)
{
    page *p = context;

    while (p->place + 1 < p->events->len && event_at(p->events, p->place)->header.seq < line->seq)
        p->place++;
    th_past_event *event = event_at(p->events, p->place);
    if (event->header.seq == line->seq) {
        g_free(event->body);
        *event = (th_past_event){event->header, g_strdup(line->body), true, line->author};
    }
}

static void clear_event(void *event)
{
    g_free(((th_past_event *)event)->body);
}

/* What the step itself has made due is not in the store yet. */
GArray *th_history_read(th_instance *instance, int64_t after, th_onlooker onlooker, guint limit,
                        int64_t *next)
{
    page p = {g_array_new(FALSE, FALSE, sizeof(th_past_event)), onlooker, limit, .last = after};
    TH_READ(db, instance->batch);

    g_array_set_clear_func(p.events, clear_event);
    th_db_read_lines(db, instance->key, TH_EVENTS, after, add_event, &p);
    if (!p.is_full)
        th_lines_read(instance->append->logs[TH_EVENTS]->str, p.last, add_event, &p);
    if (p.has_text)
        th_db_read_chat(db, instance->key, after + 1, p.last, add_text, &p);
    *next = p.is_full ? p.last : 0;
    return p.events;
}

static void add_range(int64_t first, int64_t last, void *ranges)
{
    g_array_append_vals(ranges, (int64_t[]){first, last}, 2);
}

/* What was said, and what admins and players decided, is not taken back with the play. */
static bool outlasts_undo(th_event_type type)
{
    return type == TH_EVENT_CHAT || type == TH_EVENT_ADMIN || type == TH_EVENT_STAND_IN ||
           type == TH_EVENT_PROPOSAL;
}

void th_history_write(th_instance *instance, int64_t after, th_onlooker onlooker, guint limit,
                      GString *out)
{
    int64_t next;
    TH_READ(db, instance->batch);
    g_autoptr(GArray) events = th_history_read(instance, after, onlooker, limit, &next);
    g_autoptr(GArray) undone = g_array_new(FALSE, FALSE, sizeof(int64_t));

    th_db_read_undone(db, instance->key, after, add_range, undone);
    th_put(out, "{\"events\":[");
    for (guint i = 0, range = 0; i < events->len; i++) {
        const th_event_header *header = &event_at(events, i)->header;

        th_put(th_put(out, i ? "," : ""), event_at(events, i)->body);
        while (range < undone->len && g_array_index(undone, int64_t, range + 1) < header->seq)
            range += 2;
        if (range < undone->len && g_array_index(undone, int64_t, range) <= header->seq &&
            !outlasts_undo(header->type))
            th_put(g_string_truncate(out, out->len - 1), ",\"undone\":true}");
    }
    th_json_append_integer(th_put(out, "],\"next\":"), next ? next : TH_NEVER);
    th_put(out, "}");
}

static bool begins_with_chat(const GArray *events, int64_t seq)
{
    return events->len > 0 && event_at(events, 0)->header.seq == seq &&
           event_at(events, 0)->header.type == TH_EVENT_CHAT;
}

char *th_history_find_line(th_instance *instance, int64_t seq, int seat, int64_t *author,
                           th_error *error)
{
    int64_t next;
    g_autoptr(GArray) events =
        th_history_read(instance, seq - 1, (th_onlooker){seat, seat}, 1, &next);

    if (!begins_with_chat(events, seq) || !event_at(events, 0)->has_text) {
        th_fail(error, TH_NOT_FOUND, "You can see no line of chat with that seq.");
        return NULL;
    }
    *author = event_at(events, 0)->author;
    return g_steal_pointer(&event_at(events, 0)->body);
}

bool th_history_redact(th_instance *instance, int64_t seq, th_error *error)
{
    int64_t next;
    g_autoptr(GArray) events =
        th_history_read(instance, seq - 1, (th_onlooker){ANY_SEAT, ANY_SEAT}, 1, &next);

    if (!begins_with_chat(events, seq))
        return th_fail(error, TH_NOT_FOUND, "This game has no line of chat with that seq.");
    th_db_delete_chat(th_append_db(instance->append), instance->key, seq);
    th_db_close_reports(th_append_db(instance->append), instance->key, seq);
    th_instance_reset_followers(instance);
    return true;
}
