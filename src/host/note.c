#include "host/note.h"

#include "base/json.h"

#define MIN_SHARED_BYTES 1024

GString *th_note_begin(const th_room *room, const char *method)
{
    GString *text = g_string_sized_new(200);

    g_string_append(text, "{\"jsonrpc\":\"2.0\",\"method\":\"");
    g_string_append(text, method);
    g_string_append(text, "\",\"params\":{\"game\":\"");
    g_string_append(text, room->record.id);
    return g_string_append_c(text, '"');
}

GString *th_note_key(GString *text, const char *key)
{
    return g_string_append(g_string_append(g_string_append(text, ",\""), key), "\":");
}

void th_note_number(GString *text, const char *key, int64_t value)
{
    th_json_append_integer(th_note_key(text, key), value);
}

void th_note_word(GString *text, const char *key, const char *word)
{
    g_string_append_c(g_string_append(g_string_append_c(th_note_key(text, key), '"'), word), '"');
}

GString *th_note_outbox(const th_subscription *subscription)
{
    return subscription->subscriber.outbox(subscription->subscriber.context);
}

void th_note_passage(const th_subscription *subscription, GString *out, th_passage *p)
{
    if (p->length < MIN_SHARED_BYTES) {
        g_string_append_len(out, p->text, (gssize)p->length);
        return;
    }
    if (!p->bytes)
        p->bytes = g_bytes_new(p->text, p->length);
    subscription->subscriber.share(subscription->subscriber.context, p->bytes);
}

void th_note_broadcast(const th_room *room, GString *text)
{
    th_passage all = {text->str, text->len};

    for (const GList *link = room->subscriptions.head; link; link = link->next) {
        GString *out = th_note_outbox(link->data);
        th_note_passage(link->data, out, &all);
        g_string_append(out, "}}\n");
    }
    g_bytes_unref(all.bytes);
    g_string_free(text, TRUE);
}
