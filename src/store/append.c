#include "store/append.h"

#include "base/buffer.h"
#include "base/json.h"

#include <string.h>

th_append *th_append_new(void)
{
    th_append *append = g_new0(th_append, 1);

    append->pending = g_string_new(NULL);
    for (th_log_kind kind = 0; kind < TH_LOG_KINDS; kind++)
        append->logs[kind] = g_string_new(NULL);
    return append;
}

void th_append_reset(th_append *append, int64_t key)
{
    th_record_clear(&append->record);
    g_clear_pointer(&append->edits, g_array_unref);
    g_clear_pointer(&append->texts, g_string_chunk_free);
    *append = (th_append){key, .pending = append->pending,
                          .logs = {th_string_recycle(append->logs[TH_INPUTS]),
                                   th_string_recycle(append->logs[TH_EVENTS])}};
}

void th_append_free(th_append *append)
{
    th_append_reset(append, 0);
    g_string_free(append->pending, TRUE);
    for (th_log_kind kind = 0; kind < TH_LOG_KINDS; kind++)
        g_string_free(append->logs[kind], TRUE);
    g_free(append);
}

bool th_append_is_empty(const th_append *append)
{
    return !append->record.id && !append->has_progress && !append->edits && !append->is_deleted;
}

void th_append_line(th_append *append, th_log_kind kind, th_line line)
{
    GString *log = append->logs[kind];
    size_t before = log->len;

    th_json_append_integer(log, line.number);
    th_put(g_string_append_c(log, ' '), line.tag);
    th_put(g_string_append_c(log, ' '), line.body);
    g_string_append_c(log, '\n');
    append->size += log->len - before;
}

void th_append_input(th_append *append, th_page page)
{
    char digest[TH_INTEGER_BYTES];

    th_append_line(
        append, TH_INPUTS,
        (th_line){page.number, th_integer_text((int64_t)page.digest, digest), page.body});
}

void th_append_event(th_append *append, int64_t seq, const GArray *audience, const char *body)
{
    g_autoptr(GString) seats = audience ? g_string_new(",") : NULL;

    for (guint i = 0; audience && i < audience->len; i++) {
        th_json_append_integer(seats, g_array_index(audience, int, i));
        g_string_append_c(seats, ',');
    }
    th_append_line(append, TH_EVENTS, (th_line){seq, seats ? seats->str : TH_TAG_EVERYBODY, body});
}

void th_append_record(th_append *append, const th_record *record)
{
    th_record_clear(&append->record);
    append->record = th_record_copy(record);
}

void th_append_progress(th_append *append, const th_progress *progress, const void *pending,
                        size_t size)
{
    append->has_progress = true;
    append->record.progress = *progress;
    th_put_bytes(g_string_truncate(append->pending, 0), size ? pending : "", size);
}

static void keep(th_append *append, const char **text)
{
    if (*text)
        *text = g_string_chunk_insert(append->texts, *text);
}

void th_append_edit(th_append *append, th_edit edit)
{
    if (!append->edits) {
        append->edits = g_array_new(FALSE, FALSE, sizeof edit);
        append->texts = g_string_chunk_new(1024);
    }
    /* A snapshot replaces the last one, a script is stored only once, and a receipt not for long.
     */
    if (edit.body && edit.kind != TH_EDIT_SCRIPT && edit.kind != TH_EDIT_RECEIPT)
        append->size += strlen(edit.body);
    if (edit.kind == TH_EDIT_WAYPOINT && edit.page.body)
        append->size += strlen(edit.page.body);
    keep(append, &edit.name);
    keep(append, &edit.body);
    keep(append, &edit.showings);
    keep(append, &edit.page.body);
    keep(append, &edit.save.name);
    keep(append, &edit.save.game);
    g_array_append_val(append->edits, edit);
}

/* Ends text at its first separator, and returns what follows that. */
static char *cut(char *text, char separator)
{
    char *end = strchr(text, separator);

    if (!end)
        return text + strlen(text);
    *end = '\0';
    return end + 1;
}

bool th_lines_read(const char *lines, int64_t after, th_each_line *each, void *context)
{
    g_autofree char *copy = g_strdup(lines);

    for (char *text = copy, *rest; *text; text = rest) {
        rest = cut(text, '\n');
        char *tag = cut(text, ' ');
        th_line line = {g_ascii_strtoll(text, NULL, 10), tag, cut(tag, ' ')};
        if (line.number > after && !each(&line, context))
            return false;
    }
    return true;
}

th_event_reader th_event_reader_for(int seat, th_each_event *each, void *context)
{
    th_event_reader reader = {.each = each, .context = context};

    g_snprintf(reader.mark, sizeof reader.mark, ",%d,", seat);
    return reader;
}

bool th_event_reader_take(const th_line *line, void *context)
{
    const th_event_reader *r = context;

    return r->each(line->number, line->body,
                   strcmp(line->tag, TH_TAG_EVERYBODY) == 0 || strstr(line->tag, r->mark),
                   r->context);
}
