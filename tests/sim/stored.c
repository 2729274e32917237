#include "stored.h"

#include "base/json.h"
#include "store/chat.h"

typedef struct {
    bool is_public;
    json_t *chat;   /* by seq */
    json_t *bodies; /* as text */
} reading;

static void keep_chat(const th_chat_line *line, const char *game G_GNUC_UNUSED, void *chat)
{
    g_autofree char *seq = g_strdup_printf("%d", (int)line->seq);

    json_object_set_new(chat, seq, json_string(line->body));
}

static bool keep_event(const th_line *line, void *context)
{
    reading *r = context;
    g_autofree char *seq = g_strdup_printf("%d", (int)line->number);
    const char *chat = th_get_text(r->chat, seq);

    if (!r->is_public || th_line_is_for(line, 0))
        json_array_append_new(r->bodies, json_string(chat ? chat : line->body));
    return true;
}

json_t *stored_events(th_store *store, th_db *db, int64_t key, bool is_public)
{
    reading r = {is_public, json_object(), json_array()};
    th_namer namer = {th_names_new(store), db};
    json_t *events = json_array();
    size_t index;
    json_t *body;

    th_db_read_chat(db, key, 0, INT64_MAX, keep_chat, r.chat);
    th_db_read_lines(db, key, TH_EVENTS, 0, keep_event, &r);
    json_array_foreach(r.bodies, index, body) {
        g_autofree char *named = th_names_filled(&namer, json_string_value(body), TH_JSON_TEXT);
        json_array_append_new(events, json_loads(named, 0, NULL));
    }
    th_names_free(namer.names);
    json_decref(r.chat);
    json_decref(r.bodies);
    return events;
}
