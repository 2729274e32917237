#include "instance/convert.h"

#include "base/compress.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/marker.h"
#include "base/text.h"
#include "instance/journal.h"
#include "instance/old_names.h"
#include "store/chat.h"
#include "store/old.h"

/* A commit takes games until it has so many, or so many bytes of their logs. */
#define GAMES_AT_ONCE 500
#define BYTES_AT_ONCE (8 << 20)

/* A name that has passed to a player. */
typedef struct {
    int64_t at_ms, player;
    char *name;
} naming;

typedef struct {
    th_old_names names;
    th_append *append; /* gets the new logs, and all else that is written while the old are read */
    GQueue namings;    /* in the order of the inputs */
} conversion;

static void keep_name(int64_t player, const char *name, void *append)
{
    th_db_keep_name(th_append_db(append), player, name);
}

/* Takes value. */
static char *to_stored(json_t *value)
{
    GString *text = g_string_new(NULL);

    th_json_append(text, value);
    json_decref(value);
    th_compress(text);
    return g_string_free(text, FALSE);
}

static json_t *from_stored(const char *stored)
{
    g_autofree char *text = th_uncompress(stored);

    return text ? json_loads(text, 0, NULL) : NULL;
}

static void note_state(th_old_names *names, const json_t *snapshot)
{
    if (json_object_get(snapshot, "state"))
        th_json_append(names->played, json_object_get(snapshot, "state"));
}

static bool note_action(const th_page *page, void *played)
{
    static const char key[] = "\"data\":";
    bool is_move = g_str_has_prefix(page->body, "{\"type\":\"act\"") ||
                   g_str_has_prefix(page->body, "{\"type\":\"bot\"");
    const char *data = is_move ? strstr(page->body, key) : NULL;

    if (data)
        g_string_append(played, data + strlen(key));
    return true;
}

void th_convert_save(json_t *document, th_each_name *keep, void *context)
{
    json_t *snapshot = json_object_get(document, "snapshot");
    g_auto(th_old_names) names =
        th_old_names_new(json_object_get(snapshot, "entry"), keep, context);

    note_state(&names, snapshot);
    th_old_names_mark_snapshot(&names, snapshot, th_get_integer(document, "turnhost_save") == 1);
    json_object_set_new(document, "turnhost_save", json_integer(2));
}

static char *convert_save(const char *stored, int64_t number G_GNUC_UNUSED, void *append)
{
    json_t *document = from_stored(stored);

    if (document)
        th_convert_save(document, keep_name, append);
    return document ? to_stored(document) : NULL;
}

static char *convert_snapshot(const char *stored, int64_t number G_GNUC_UNUSED, void *names)
{
    json_t *whole = from_stored(stored);

    th_old_names_mark_snapshot(names, json_object_get(whole, "origin"), true);
    return whole ? to_stored(whole) : NULL;
}

static void note_naming(conversion *c, const th_input *input, json_t *object, const char *key,
                        int64_t player)
{
    naming one = {input->at.wall_ms, player, g_strdup(th_get_text(object, key))};

    if (one.name)
        g_queue_push_tail(&c->namings, g_memdup2(&one, sizeof one));
    (input->type == TH_INPUT_STAND_IN ? th_old_names_take
                                      : th_old_names_take_seated)(&c->names, object, key, player);
}

static void convert_input(conversion *c, const th_input *input, json_t *object)
{
    json_t *data = json_object_get(object, "data");

    if (input->type == TH_INPUT_JOIN || input->type == TH_INPUT_STAND_IN ||
        input->type == TH_INPUT_RENAME)
        note_naming(c, input, object, "text", th_get_integer(object, "player"));
    else if (input->type == TH_INPUT_HAND_OVER)
        note_naming(c, input, data, "name", input->hand_over.player);
    else if (input->type == TH_INPUT_CHAT)
        json_object_set_new(object, "text", json_string(""));
    else if (input->type == TH_INPUT_NOTE && th_get_text(data, "text"))
        json_object_set_new(data, "text", json_string(""));
    else if ((input->type == TH_INPUT_ACT || input->type == TH_INPUT_BOT) && c->names.has_script)
        th_old_names_mark(c->names.safe, object, "data");
    if (input->by)
        th_old_names_take(&c->names, object, "text", 0);
}

/* What is damaged stays as it is. */
static bool convert_page(const th_page *page, void *context)
{
    conversion *c = context;
    json_auto_t *object = json_loads(page->body, 0, NULL);
    g_autofree char *body = NULL;
    th_input input;

    if (th_input_read(object, &input)) {
        convert_input(c, &input, object);
        body = th_json_text(object);
    } else if (th_hash_text(TH_HASH_START, page->body) == page->digest) {
        body = convert_snapshot(page->body, 0, &c->names);
    }
    th_append_input(
        c->append, body ? (th_page){page->number, th_hash_text(TH_HASH_START, body), body} : *page);
    return true;
}

/* A ruleset could have used the server's types, so each is known by a second member too. */
static th_event_type type_of(const json_t *event)
{
    static const struct {
        const char *name, *member;
        th_event_type type;
    } types[] = {{"chat", "at", TH_EVENT_CHAT},
                 {"admin", "by", TH_EVENT_ADMIN},
                 {"stand_in", "player", TH_EVENT_STAND_IN},
                 {"proposal", "proposal", TH_EVENT_PROPOSAL},
                 {"resigned", "reason", TH_EVENT_TIMED_OUT},
                 {"resigned", "name", TH_EVENT_RESIGNED},
                 {"lapsed", "missed", TH_EVENT_LAPSED}};

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_strcmp0(th_get_text(event, "type"), types[i].name) == 0 &&
            json_object_get(event, types[i].member))
            return types[i].type;
    }
    return TH_EVENT_RULES;
}

/* Each name goes back to the first who had it, and then passes on as the events' times go by. */
static void rewind_names(conversion *c)
{
    for (const GList *link = c->namings.tail; link; link = link->prev)
        th_old_names_learn(((naming *)link->data)->player, ((naming *)link->data)->name, &c->names);
}

static void pass_names(conversion *c, int64_t until_ms)
{
    for (naming *n; (n = g_queue_peek_head(&c->namings)) && n->at_ms <= until_ms;) {
        th_old_names_learn(n->player, n->name, &c->names);
        g_free(n->name);
        g_free(g_queue_pop_head(&c->namings));
    }
}

static void convert_servers_event(conversion *c, const th_event_header *header, json_t *event)
{
    static const char *const keys[] = {"name", "by", "to", "player"};

    pass_names(c, th_get_integer(event, "at"));
    int64_t author = th_old_names_find(
        &c->names, th_get_text(event, header->type == TH_EVENT_CHAT ? "name" : "by"));
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        th_old_names_take(&c->names, event, keys[i], 0);
    if (header->type == TH_EVENT_PROPOSAL) {
        th_old_names_mark(c->names.all, event, "text");
    } else if (json_string_length(json_object_get(event, "text")) > 0) {
        g_autofree char *whole = th_json_text(event);

        th_db_put_chat(th_append_db(c->append),
                       &(th_chat_line){c->append->key, header->seq, author, whole});
        json_object_set_new(event, "text", json_string(""));
    }
}

static bool convert_event(const th_line *line, void *context)
{
    conversion *c = context;
    json_auto_t *event = json_loads(line->body, 0, NULL);
    th_event_header header = {line->number, th_get_integer(event, "turn"), type_of(event)};
    const char *key;
    json_t *value;

    if (header.type != TH_EVENT_RULES)
        convert_servers_event(c, &header, event);
    json_object_foreach(header.type == TH_EVENT_RULES ? event : NULL, key, value) {
        if (!g_str_equal(key, "type"))
            th_old_names_mark(g_str_equal(key, "text") ? c->names.all : c->names.safe, event, key);
    }
    g_autofree char *body = event ? th_json_text(event) : g_strdup(line->body);
    g_autofree char *tag =
        g_strdup_printf("%c%" G_GINT64_FORMAT "%s", header.type, header.turn, line->tag);
    th_append_line(c->append, TH_EVENTS, (th_line){line->number, tag, body});
    return true;
}

static char *convert_invitations(const char *stored)
{
    json_auto_t *list = stored ? json_loads(stored, 0, NULL) : NULL;

    for (size_t i = 0; i < json_array_size(list); i++)
        json_object_del(json_array_get(list, i), "name");
    return list ? th_json_text(list) : NULL;
}

/* The game goes on from an origin that its old journal has led to, since the converted inputs can
 * no longer be held to what they did. */
static void add_origin(conversion *c, th_record *record, const th_game *game, json_t *saved)
{
    const th_roster *roster = th_game_roster(game);

    th_old_names_mark_snapshot(&c->names, saved, true);
    th_journal_add_saved(c->append, ++record->progress.inputs, saved);
    th_append_progress(c->append, &record->progress, roster->pending,
                       (size_t)roster->player_seats / 8 + 1);
}

/* Returns the size of its logs. */
static size_t convert_game(th_db *db, const th_catalog *catalog, th_append *append)
{
    g_auto(th_record) record = {0};
    th_error unused;

    if (!th_db_get_game(db, append->key, &record))
        return 0;
    g_autoptr(th_journal) journal = th_journal_read(db, &record, TH_FROM_SNAPSHOT);
    g_autoptr(th_game) game =
        record.status == TH_HALTED ? NULL : th_journal_replay(journal, catalog, &unused);
    json_auto_t *entry = th_journal_entry(journal);
    conversion c = {th_old_names_new(entry, keep_name, append), append};
    json_auto_t *saved = game ? th_game_save(game) : NULL;
    note_state(&c.names, saved);
    th_db_read_inputs(db, append->key, 0, note_action, c.names.played);
    th_db_list_mentions(db, append->key, th_old_names_learn, &c.names);
    th_db_read_inputs(db, append->key, 0, convert_page, &c);
    rewind_names(&c);
    th_db_read_lines(db, append->key, TH_EVENTS, 0, convert_event, &c);
    pass_names(&c, INT64_MAX);
    th_db_rewrite_snapshots(db, append->key, convert_snapshot, &c.names);
    th_db_rewrite_saves(db, -append->key, convert_save, append);
    th_db_replace_logs(db, append);
    size_t size = append->size;
    for (th_log_kind kind = 0; kind < TH_LOG_KINDS; kind++)
        g_string_truncate(append->logs[kind], 0);
    g_autofree char *invitations = record.invitations;
    record.invitations = convert_invitations(invitations);
    th_append_record(append, &record);
    if (game)
        add_origin(&c, &record, game, saved);
    th_old_names_clear(&c.names);
    return size;
}

typedef struct {
    th_append *append;
    GHashTable *players; /* by seat */
} result_conversion;

static char *convert_result(const char *stored, int64_t number G_GNUC_UNUSED, void *context)
{
    const result_conversion *c = context;
    g_auto(th_old_names) names = th_old_names_new(NULL, keep_name, c->append);
    json_auto_t *result = json_loads(stored, 0, NULL);
    size_t index;
    json_t *seat;

    json_array_foreach(json_object_get(result, "seats"), index, seat) {
        const int64_t *player =
            g_hash_table_lookup(c->players, GINT_TO_POINTER(th_get_integer(seat, "seat")));

        if (player)
            th_old_names_take(&names, seat, "name", *player);
    }
    return result ? th_json_text(result) : NULL;
}

static char *convert_report(const char *stored, int64_t author, void *unused G_GNUC_UNUSED)
{
    json_auto_t *line = json_loads(stored, 0, NULL);

    json_object_set_new(line, "name", json_string(TH_MARKER(author)));
    return line ? th_json_text(line) : NULL;
}

/* id is as from th_db_next_unconverted. Returns the size of any logs. */
static size_t convert(th_db *db, const th_catalog *catalog, int64_t id)
{
    g_autoptr(th_append) append = th_append_new(db->backend);
    g_autoptr(GHashTable) players = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    size_t size = 0;

    append->key = id;
    if (id > 0) {
        size = convert_game(db, catalog, append);
    } else if (id < 0) {
        th_db_list_result_players(db, -id, players);
        th_db_rewrite_result(db, -id, convert_result, &(result_conversion){append, players});
    } else {
        th_db_rewrite_saves(db, 0, convert_save, append);
        th_db_rewrite_reports(db, convert_report, NULL);
    }
    th_db_append(db, append);
    th_db_set_converted(db, id);
    return size;
}

bool th_convert_store(th_store *store, const th_catalog *catalog, const th_logger *log,
                      th_error *error)
{
    th_db *db = th_store_begin_read(store);
    int64_t total = th_db_count_unconverted(db);
    bool is_sound = th_store_end(store, db, error);

    for (int64_t done = 0; is_sound && done < total;) {
        size_t bytes = 0;
        int64_t id;

        th_log(log, TH_INFO,
               "upgrading the database: %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT
               " games and results are left",
               total - done, total);
        th_log_flush(log);
        db = th_store_begin_write(store, TH_WRITER_OTHER);
        /* Another node may have done the rest. */
        for (int count = 0; count < GAMES_AT_ONCE && bytes < BYTES_AT_ONCE && done < total;
             count++) {
            done = th_db_next_unconverted(db, &id) ? done + 1 : total + 1;
            bytes += done <= total ? convert(db, catalog, id) : 0;
        }
        db->rebuilds = done >= total;
        is_sound = th_store_end(store, db, error);
    }
    if (is_sound && total > 0)
        th_log(log, TH_INFO, "the database is upgraded");
    return is_sound;
}
