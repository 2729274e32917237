#include "runtime/erase.h"

#include "accounts/anonymize.h"
#include "base/compress.h"
#include "base/hash.h"
#include "base/json.h"
#include "runtime/journal.h"
#include "runtime/worker.h"
#include "store/moderation.h"

/* One pass over a game's past. */
typedef struct {
    th_instance *instance;
    GHashTable *names; /* the player's; NULL in a redaction */
    json_t *line;      /* in a redaction: the event */
    GHashTable
        *emptied; /* a line of chat, as by describe_chat -> the tags and bodies of its events */
    int64_t edited;
    bool breaks_digest;
} erasure;

/* What an event and its input have in common. */
static char *describe_chat(const json_t *chat)
{
    if (g_strcmp0(th_get_text(chat, "type"), "chat") != 0)
        return NULL;
    return g_strdup_printf("%d %" G_GINT64_FORMAT " %s", (int)th_get_integer(chat, "seat"),
                           th_get_integer(chat, "at"), th_get_text(chat, "text"));
}

static void replace_line(const erasure *e, th_log_kind kind, const th_line *line, const char *tag,
                         const char *body)
{
    g_autofree char *old =
        g_strdup_printf("%" G_GINT64_FORMAT " %s %s\n", line->number, line->tag, line->body);
    g_autofree char *new = g_strdup_printf("%" G_GINT64_FORMAT " %s %s\n", line->number, tag, body);

    th_append_edit(e->instance->append,
                   (th_edit){TH_EDIT_LINE, old, new, .first = kind, .last = line->number});
}

static void free_lines(void *lines)
{
    g_queue_free_full(lines, (GDestroyNotify)g_strfreev);
}

/* Takes chat. */
static void remember_emptied(const erasure *e, char *chat, const th_line *line, const char *body)
{
    GQueue *lines = g_hash_table_lookup(e->emptied, chat);

    if (lines)
        g_free(chat);
    else
        g_hash_table_insert(e->emptied, chat, lines = g_queue_new());
    g_queue_push_tail(
        lines, g_strdupv((char *[]){(char *)line->tag, (char *)line->body, (char *)body, NULL}));
    th_append_edit(e->instance->append, (th_edit){TH_EDIT_REDACTED, .last = line->number});
}

static bool edit_event(const th_line *line, void *context)
{
    const erasure *e = context;
    bool may_matter = e->names || g_str_has_prefix(line->body, "{\"type\":\"chat\"");
    json_auto_t *event = may_matter ? json_loads(line->body, 0, NULL) : NULL;
    g_autofree char *chat = describe_chat(event);
    g_autofree char *wanted = chat ? describe_chat(e->line) : NULL;

    if (wanted && g_str_equal(chat, wanted))
        json_object_set_new(event, "text", json_string(""));
    else if (!e->names || !th_anonymize_event(event, e->names))
        return true;

    g_autofree char *body = th_json_text(event);
    replace_line(e, TH_EVENTS, line, line->tag, body);
    if (chat)
        remember_emptied(e, g_steal_pointer(&chat), line, body);
    return true;
}

/* The digest of a line of chat that did nothing else. */
static int64_t digest_of_chat(const char *input, const char *event, const char *tag)
{
    json_auto_t *chat = json_loads(event, 0, NULL);
    g_auto(GStrv) seats = g_strsplit(tag, ",", -1);
    g_autoptr(GArray) audience = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(th_event));

    for (char **seat = seats; *seat; seat++) {
        if (g_ascii_isdigit(**seat))
            g_array_append_vals(audience, &(int){(int)g_ascii_strtoll(*seat, NULL, 10)}, 1);
    }
    g_array_append_vals(events, &(th_event){0, (char *)event, audience}, 1);
    return (int64_t)th_hash_text(
        th_outcome_digest(&(th_outcome){.seat = (int)th_get_integer(chat, "seat"),
                                        .turn = th_get_integer(chat, "turn"),
                                        .events = events}),
        input);
}

static void empty_chat(erasure *e, const th_line *line, json_t *input, GQueue *events)
{
    g_auto(GStrv) event = g_queue_pop_head(events);
    char digits[TH_INTEGER_BYTES];

    json_object_set_new(input, "text", json_string(""));

    g_autofree char *body = th_json_text(input);
    e->breaks_digest |=
        line->number >= e->edited &&
        digest_of_chat(line->body, event[1], event[0]) != g_ascii_strtoll(line->tag, NULL, 10);
    replace_line(e, TH_INPUTS, line,
                 th_integer_text(digest_of_chat(body, event[2], event[0]), digits), body);
}

/* A stored snapshot, or a save, without those names; for g_free. NULL if it has none of them. */
static char *anonymize_stored(const char *stored, const char *key, GHashTable *names)
{
    g_autofree char *text = th_uncompress(stored);
    json_auto_t *whole = text ? json_loads(text, 0, NULL) : NULL;

    if (!th_anonymize_snapshot(json_object_get(whole, key), names))
        return NULL;

    GString *edited = g_string_new(NULL);
    th_json_append(edited, whole);
    th_compress(edited);
    return g_string_free(edited, FALSE);
}

static bool edit_input(const th_line *line, void *context)
{
    erasure *e = context;
    bool is_input = g_str_has_prefix(line->body, "{\"type\":");
    json_auto_t *input = is_input ? json_loads(line->body, 0, NULL) : NULL;
    g_autofree char *chat = describe_chat(input);
    GQueue *events = chat ? g_hash_table_lookup(e->emptied, chat) : NULL;
    g_autofree char *body = NULL;
    char digits[TH_INTEGER_BYTES];

    if (events && events->head) {
        empty_chat(e, line, input, events);
    } else if (e->names && is_input && th_anonymize_input(input, e->names)) {
        body = th_json_text(input);
        replace_line(e, TH_INPUTS, line, line->tag, body);
    } else if (e->names && !is_input && (body = anonymize_stored(line->body, "origin", e->names))) {
        replace_line(e, TH_INPUTS, line,
                     th_integer_text((int64_t)th_hash_text(TH_HASH_START, body), digits), body);
    }
    return true;
}

static void edit_page(const erasure *e, const th_page *page, th_edit_kind kind)
{
    g_autofree char *body = anonymize_stored(page->body, "origin", e->names);

    if (body)
        th_append_edit(
            e->instance->append,
            (th_edit){kind, .page = {page->number, th_hash_text(TH_HASH_START, body), body}});
}

static bool edit_waypoint(const th_page *page, void *e)
{
    edit_page(e, page, TH_EDIT_WAYPOINT_BODY);
    return true;
}

static bool edit_snapshot(const th_page *page, void *e)
{
    edit_page(e, page, TH_EDIT_SNAPSHOT);
    return true;
}

/* What this batch has edited already cannot be read yet. */
static bool may_edit(const th_instance *instance, th_error *error)
{
    const GArray *edits = instance->append->edits;

    for (guint i = 0; edits && i < edits->len; i++) {
        if (g_array_index(edits, th_edit, i).kind == TH_EDIT_LINE)
            return th_fail(error, TH_UNAVAILABLE,
                           "This game's history is being edited; try again.");
    }
    return true;
}

static void edit_logs(erasure *e, th_db *db)
{
    g_autoptr(GHashTable) emptied = e->emptied =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_lines);

    e->edited = th_db_get_edited(db, e->instance->key);
    th_db_read_lines(db, e->instance->key, TH_EVENTS, edit_event, e);
    th_db_read_lines(db, e->instance->key, TH_INPUTS, edit_input, e);
}

/* A halted game gets its origin when it is revived. */
static void begin_anew(th_instance *instance)
{
    th_progress *progress = &instance->record.progress;

    if (!instance->game)
        return;
    th_progress_append(instance);
    th_journal_add_origin(instance->append, ++progress->inputs, instance->game);
    th_append_edit(instance->append, (th_edit){TH_EDIT_EDITED, .last = progress->inputs});
    instance->unsaved = 0;
    instance->changed = true;
}

static bool take_event(int64_t seq G_GNUC_UNUSED, const char *body, bool visible G_GNUC_UNUSED,
                       void *event)
{
    *(json_t **)event = json_loads(body, 0, NULL);
    return false;
}

bool th_erase_line(th_instance *instance, int64_t seq, th_error *error)
{
    json_auto_t *line = NULL;

    if (!may_edit(instance, error))
        return false;

    th_db *db = th_batch_begin_read(instance->batch);
    th_db_read_events(db, instance->key, seq - 1, 0, take_event, &line);

    erasure e = {instance, .line = line};
    g_autofree char *chat = th_get_integer(line, "seq") == seq ? describe_chat(line) : NULL;
    if (chat)
        edit_logs(&e, db);
    th_batch_end_read(instance->batch, db);
    if (e.breaks_digest)
        begin_anew(instance);
    if (chat && instance->game)
        th_notify_reset(instance);
    return chat || th_fail(error, TH_NOT_FOUND, "This game has no line of chat with that seq.");
}

static void add_name(const char *name, const char *body G_GNUC_UNUSED, void *names)
{
    g_hash_table_add(names, g_strdup(name));
}

static GHashTable *read_names(th_db *db, int64_t player, int64_t key)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    th_db_list_mentions(db, player, key, add_name, names);
    return names;
}

static void give_up_seat(th_instance *instance, int64_t player)
{
    const th_seat *seat = th_roster_find(th_game_roster(instance->game), player);
    int number = seat ? seat->number : 0;
    bool is_own = seat && seat->player == player;
    th_error unused;

    th_instance_submit(
        instance, (th_input){TH_INPUT_RENAME, .player = player, .text = TH_FORMER_PLAYER}, &unused);
    if (number && !is_own)
        th_instance_submit(instance, (th_input){TH_INPUT_STAND_IN, .seat = number}, &unused);
    if (is_own)
        th_instance_submit(instance, (th_input){TH_INPUT_RESIGN, .seat = number}, &unused);
}

void th_erase_retire(th_instance *instance, int64_t player)
{
    th_db *db = th_batch_begin_read(instance->batch);
    g_autoptr(GHashTable) names = read_names(db, player, instance->key);
    th_error unused;

    th_batch_end_read(instance->batch, db);
    th_instance_forget_creator(instance, player);
    /* A seat that was taken from them keeps their name. */
    for (int number = 1; instance->game && number <= th_seat_count(instance->game); number++) {
        const th_seat *seat = th_roster_seat(th_game_roster(instance->game), number);
        if (seat && seat->flags & TH_SEAT_DISOWNED && g_hash_table_contains(names, seat->name) &&
            th_instance_submit(
                instance, (th_input){TH_INPUT_RENAME, .seat = number, .text = TH_FORMER_PLAYER},
                &unused))
            instance->result_changed = th_game_is_over(instance->game);
    }
    if (instance->game)
        give_up_seat(instance, player);
    th_instance_catch_up(instance);
    begin_anew(instance);
}

static void keep_save(const th_save *save, void *saves)
{
    g_array_append_vals(saves,
                        &(th_save){save->owner, g_strdup(save->name), g_strdup(save->game),
                                   save->turn, save->at_ms},
                        1);
}

static void clear_save(void *save)
{
    g_free((char *)((th_save *)save)->name);
    g_free((char *)((th_save *)save)->game);
}

static GArray *list_saves(th_db *db, int64_t owner)
{
    GArray *saves = g_array_new(FALSE, FALSE, sizeof(th_save));

    g_array_set_clear_func(saves, clear_save);
    th_db_list_saves(db, owner, keep_save, saves);
    return saves;
}

/* Unless names are given, it takes the player's from the save itself. */
static char *anonymize_save(th_db *db, const th_save *save, int64_t player, GHashTable *names)
{
    g_autofree char *stored = th_db_get_save(db, save->owner, save->name);
    g_autofree char *text = stored && !names ? th_uncompress(stored) : NULL;
    json_auto_t *document = text ? json_loads(text, 0, NULL) : NULL;
    g_autoptr(GHashTable) found = read_names(db, player, th_get_integer(document, "key"));
    size_t index;
    json_t *seat;

    json_array_foreach(json_object_get(json_object_get(document, "snapshot"), "seats"), index,
                       seat) {
        if (th_get_integer(seat, "player") == player)
            add_name(th_get_text(seat, "name"), NULL, found);
    }
    return stored ? anonymize_stored(stored, "snapshot", names ? names : found) : NULL;
}

bool th_erase_player(th_instance *instance, int64_t player, th_error *error)
{
    if (!may_edit(instance, error))
        return false;

    th_db *db = th_batch_begin_read(instance->batch);
    g_autoptr(GHashTable) names = read_names(db, player, instance->key);
    g_autoptr(GArray) saves = list_saves(db, -instance->key);
    erasure e = {instance, names};

    edit_logs(&e, db);
    th_db_read_waypoints(db, instance->key, edit_waypoint, &e);
    if (!instance->game)
        th_db_read_snapshot(db, instance->key, edit_snapshot, &e);
    for (guint i = 0; i < saves->len; i++) {
        const th_save *save = &g_array_index(saves, th_save, i);
        g_autofree char *body = anonymize_save(db, save, player, names);
        if (body)
            th_append_edit(instance->append, (th_edit){TH_EDIT_SAVE, .body = body, .save = *save});
    }
    th_batch_end_read(instance->batch, db);
    if (instance->game)
        th_notify_reset(instance);
    return true;
}

void th_erase_from_saves(th_db *db, int64_t owner, int64_t player)
{
    g_autoptr(GArray) saves = list_saves(db, owner);

    for (guint i = 0; i < saves->len; i++) {
        g_autofree char *body = anonymize_save(db, &g_array_index(saves, th_save, i), player, NULL);
        if (body)
            th_db_put_save(db, &g_array_index(saves, th_save, i), body);
    }
}
