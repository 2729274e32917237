#include "instance/history.h"

#include "base/buffer.h"
#include "base/json.h"
#include "instance/internal.h"
#include "store/chat.h"
#include "store/moderation.h"

/* A page stops at either of these. */
#define MAX_EVENTS_SCANNED 50000
#define MAX_PAGE_BYTES (1 << 20)

/* Stands for a seat that sees every event, with the seq that is the same for all. */
#define ANY_SEAT (-2)

/* base/event.h says how the events are numbered. The log has no seat's own numbers, so a page
 * begins at a step and counts. */
typedef struct {
    th_onlooker onlooker;
    bool hears_spectators;
    int64_t after, after_place;
    guint limit;
    size_t most_bytes;
    guint most_scanned;

    GArray *events;
    GArray *comments; /* the spectators' lines of this step, which come last in it */
    int64_t step, own_count, comment_count;
    int64_t place, next;
    guint scanned;
    size_t bytes;
} page;

static th_past_event *event_at(const GArray *events, guint index)
{
    return &g_array_index(events, th_past_event, index);
}

static int64_t common_seq(const th_event_header *header)
{
    return header->spaced_seq ? header->spaced_seq : header->seq;
}

static void end_step(page *p, int64_t step)
{
    g_array_append_vals(p->events, p->comments->data, p->comments->len);
    g_array_set_size(p->comments, 0);
    p->step = step;
    p->own_count = p->comment_count = 0;
}

/* The seq that the onlooker is shown, or 0 if the event is hidden from them. */
static int64_t count_event(page *p, const th_line *line, const th_event_header *header)
{
    int seat = header->type == TH_EVENT_CHAT ? p->onlooker.own_seat : p->onlooker.seat;

    if (seat == ANY_SEAT)
        return common_seq(header);
    if (header->spaced_seq <= p->step)
        return th_line_is_for(line, seat) ? common_seq(header) : 0;
    if (th_line_is_for(line, 0))
        return p->hears_spectators ? p->step + TH_SPECTATORS_SEQ + ++p->comment_count : 0;
    return th_line_is_for(line, seat) ? p->step + ++p->own_count : 0;
}

/* It takes one event past the limit, to know that there are more. */
static bool add_event(const th_line *line, void *context)
{
    page *p = context;
    th_event_header header = th_line_header(line);
    int64_t step = header.spaced_seq ? th_seq_floor(header.spaced_seq) : header.seq;

    if (step != p->step) {
        end_step(p, step);
        p->next = p->scanned >= p->most_scanned && step - 1 > p->after ? step - 1 : 0;
    }
    if (p->next || p->events->len > p->limit)
        return false;
    p->scanned++;
    p->place = line->number;

    int64_t seq = count_event(p, line, &header);
    GArray *list = seq > step + TH_SPECTATORS_SEQ ? p->comments : p->events;
    if (seq <= p->after || line->number <= p->after_place || list->len > p->limit)
        return true;
    g_array_append_vals(list, &(th_past_event){header, g_strdup(line->body), .seq = seq}, 1);
    p->bytes += strlen(line->body);
    if (p->bytes > p->most_bytes)
        p->limit = MIN(p->limit, p->events->len + p->comments->len);
    return true;
}

/* What the step itself has made due is not in the store yet. */
static void read_lines(th_instance *instance, int64_t place, th_each_line *each, void *context)
{
    TH_READ(db, instance->batch);

    th_db_read_lines(db, instance->key, TH_EVENTS, place, each, context);
    th_lines_read(instance->append->logs[TH_EVENTS]->str, place, each, context);
}

static bool add_unless_seen(const th_line *line, void *context)
{
    return line->number <= ((const page *)context)->place || add_event(line, context);
}

static bool take_header(const th_line *line, void *context)
{
    th_event_header *header = context;

    if (!header->seq)
        *header = th_line_header(line);
    return false;
}

/* Its seq is 0 if there is none. */
static th_event_header header_after(th_instance *instance, int64_t place)
{
    th_event_header header = {0};

    read_lines(instance, place, take_header, &header);
    return header;
}

/* The place in the log after which the events have at least that seq in common. */
static int64_t find_place(th_instance *instance, int64_t seq)
{
    int64_t low = 0;
    int64_t high = MIN(instance->record.progress.seq, MAX(seq - 1, 0));

    /* The first guess is right if no event has been hidden. */
    for (int64_t guess = MAX(seq / TH_SEQ_STEP - 1, 0); low < high; guess = (low + high) / 2) {
        guess = MIN(guess, high - 1);

        th_event_header header = header_after(instance, guess);
        if (header.seq && common_seq(&header) == seq)
            return guess;
        if (header.seq && common_seq(&header) < seq)
            low = MIN(header.seq, high);
        else
            high = guess;
    }
    return low;
}

static void add_text(const th_chat_line *line, const char *game G_GNUC_UNUSED, void *by_place)
{
    th_past_event *event = g_hash_table_lookup(by_place, &line->seq);

    if (event) {
        g_free(event->body);
        *event =
            (th_past_event){event->header, g_strdup(line->body), true, line->author, event->seq};
    }
}

static void renumber(th_past_event *event, int64_t seq)
{
    g_autofree char *body = event->body;
    GString *text = g_string_new(NULL);

    th_event_write(text, body, seq);
    event->body = g_string_free(text, FALSE);
}

static void complete_events(th_instance *instance, const GArray *events)
{
    g_autoptr(GHashTable) by_place = g_hash_table_new(g_int64_hash, g_int64_equal);
    int64_t first = INT64_MAX;
    int64_t last = 0;
    TH_READ(db, instance->batch);

    for (guint i = 0; i < events->len; i++) {
        th_past_event *event = event_at(events, i);
        if (event->header.type != TH_EVENT_CHAT && event->header.type != TH_EVENT_ADMIN)
            continue;
        g_hash_table_insert(by_place, &event->header.seq, event);
        first = MIN(first, event->header.seq);
        last = MAX(last, event->header.seq);
    }
    if (last)
        th_db_read_chat(db, instance->key, first, last, add_text, by_place);
    for (guint i = 0; i < events->len; i++) {
        if (event_at(events, i)->header.spaced_seq % TH_SEQ_STEP != 0)
            renumber(event_at(events, i), event_at(events, i)->seq);
    }
}

static void clear_event(void *event)
{
    g_free(((th_past_event *)event)->body);
}

static GArray *read_page(th_instance *instance, page *p, int64_t place)
{
    g_autoptr(GArray) comments = g_array_new(FALSE, FALSE, sizeof(th_past_event));

    p->events = g_array_new(FALSE, FALSE, sizeof(th_past_event));
    p->comments = comments;
    p->step = -1;
    p->hears_spectators =
        p->onlooker.own_seat == 0 || (instance->game && th_game_is_over(instance->game));
    g_array_set_clear_func(p->events, clear_event);
    read_lines(instance, place, add_unless_seen, p);
    end_step(p, 0);
    if (p->events->len > p->limit) {
        g_array_set_size(p->events, p->limit);
        p->next = event_at(p->events, p->limit - 1)->seq;
    }
    complete_events(instance, p->events);
    return p->events;
}

/* Some of those after a seq. Gives the seq to go on after, or 0 at the end. */
static GArray *read_after(th_instance *instance, int64_t after, th_onlooker onlooker, guint limit,
                          int64_t *next)
{
    page p = {onlooker, .after = MIN(after, TH_MAX_EXACT), .limit = limit,
              .most_bytes = MAX_PAGE_BYTES, .most_scanned = MAX_EVENTS_SCANNED};
    g_autoptr(th_batch_reading) reading = instance->batch;

    th_batch_begin_read(reading);

    /* What an earlier release has stored needs no counting, and has its place as its seq. */
    th_event_header old = p.after > 0 && p.after < instance->record.progress.seq
                              ? header_after(instance, p.after)
                              : (th_event_header){0};
    bool is_old = !instance->record.progress.spaced_seq || (old.seq && !old.spaced_seq);
    GArray *events =
        read_page(instance, &p, is_old ? p.after : find_place(instance, th_seq_floor(p.after)));

    *next = p.next;
    return events;
}

GArray *th_history_since(th_instance *instance, int64_t place, int seat)
{
    page p = {{seat, seat},
              .after_place = place,
              .limit = G_MAXUINT,
              .most_bytes = SIZE_MAX,
              .most_scanned = G_MAXUINT};
    g_autoptr(th_batch_reading) reading = instance->batch;

    th_batch_begin_read(reading);

    int64_t seq = header_after(instance, place).spaced_seq;
    return read_page(instance, &p, seq ? find_place(instance, th_seq_floor(seq)) : place);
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
    g_autoptr(GArray) events = read_after(instance, after, onlooker, limit, &next);
    g_autoptr(GArray) undone = g_array_new(FALSE, FALSE, sizeof(int64_t));

    if (events->len > 0)
        th_db_read_undone(db, instance->key, event_at(events, 0)->header.seq - 1, add_range,
                          undone);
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

/* A list of the line of chat that the seat sees with that seq, or NULL. */
static GArray *find_chat(th_instance *instance, int64_t seq, int seat)
{
    int64_t next;
    g_autoptr(GArray) events = read_after(instance, seq - 1, (th_onlooker){seat, seat}, 1, &next);

    return events->len > 0 && event_at(events, 0)->seq == seq &&
                   event_at(events, 0)->header.type == TH_EVENT_CHAT
               ? g_steal_pointer(&events)
               : NULL;
}

char *th_history_find_line(th_instance *instance, int64_t *seq, int seat, int64_t *author,
                           th_error *error)
{
    g_autoptr(GArray) found = find_chat(instance, *seq, seat);
    th_past_event *line = found ? event_at(found, 0) : NULL;

    if (!line || !line->has_text) {
        th_fail(error, TH_NOT_FOUND, "You can see no line of chat with that seq.");
        return NULL;
    }
    *author = line->author;
    if (*seq != common_seq(&line->header))
        renumber(line, *seq = common_seq(&line->header));
    return g_steal_pointer(&line->body);
}

bool th_history_redact(th_instance *instance, int64_t seq, int seat, th_error *error)
{
    TH_READ(db, instance->batch);
    g_autoptr(GArray) found =
        th_db_is_reported(db, instance->key, seq) ? NULL : find_chat(instance, seq, seat);

    found = found ? found : find_chat(instance, seq, ANY_SEAT);
    if (!found)
        return th_fail(error, TH_NOT_FOUND, "This game has no line of chat with that seq.");
    th_db_delete_chat(th_append_db(instance->append), instance->key,
                      event_at(found, 0)->header.seq);
    th_db_close_reports(th_append_db(instance->append), instance->key,
                        common_seq(&event_at(found, 0)->header));
    th_instance_reset_followers(instance);
    return true;
}
