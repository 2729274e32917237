#include "store/names.h"

#include "base/buffer.h"
#include "base/json.h"
#include "base/text.h"

/* Past this they are all forgotten, and read again as they are needed. */
#define MAX_REMEMBERED 100000

#define PROGRAM_OPENING TH_PROGRAM_MEMBER "\""

struct th_names {
    th_store *store;
    pthread_mutex_t lock;
    GHashTable *by_id;
    int64_t changes; /* a name that was read before one may be out of date */
};

typedef struct {
    int64_t player;
    bool is_program;
    char name[];
} entry;

static GHashTable *new_table(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static void put(int64_t player, const char *name, bool is_program, void *table)
{
    entry *e = g_malloc(sizeof *e + strlen(name) + 1);

    e->player = player;
    e->is_program = is_program;
    memcpy(e->name, name, strlen(name) + 1);
    g_hash_table_add(table, e);
}

th_names *th_names_new(th_store *store)
{
    th_names *names = g_new(th_names, 1);

    *names = (th_names){store, .by_id = new_table()};
    pthread_mutex_init(&names->lock, NULL);
    return names;
}

void th_names_free(th_names *names)
{
    pthread_mutex_destroy(&names->lock);
    g_hash_table_unref(names->by_id);
    g_free(names);
}

void th_names_learn(th_names *names, int64_t player, const char *name)
{
    pthread_mutex_lock(&names->lock);
    put(player, name, false, names->by_id);
    pthread_mutex_unlock(&names->lock);
}

void th_names_forget(th_names *names, int64_t player)
{
    pthread_mutex_lock(&names->lock);
    names->changes++;
    if (player)
        g_hash_table_remove(names->by_id, &player);
    else
        g_hash_table_remove_all(names->by_id);
    pthread_mutex_unlock(&names->lock);
}

static bool ends_in_program_key(const GString *out)
{
    size_t length = strlen(PROGRAM_OPENING);

    return out->len >= length && memcmp(out->str + out->len - length, PROGRAM_OPENING, length) == 0;
}

static void write_name(const char *name, th_text_form form, GString *out)
{
    for (const char *c = name; *c; c++)
        th_put_bytes(th_put(out, form == TH_JSON_TEXT && (*c == '"' || *c == '\\') ? "\\" : ""), c,
                     1);
}

/* Appends text with the names that are known. Each other player goes into missing. */
static void write_known(th_names *names, const char *text, th_text_form form, GString *out,
                        GHashTable **missing)
{
    for (th_found_marker m; th_marker_find(text, form, &m); text = m.end) {
        const entry *e = *missing ? g_hash_table_lookup(*missing, &m.player) : NULL;

        th_put_bytes(out, text, (size_t)(m.begin - text));
        pthread_mutex_lock(&names->lock);
        e = e ? e : g_hash_table_lookup(names->by_id, &m.player);
        if (form == TH_JSON_TEXT && *m.end == '"' && ends_in_program_key(out)) {
            g_string_truncate(out, out->len - strlen(PROGRAM_OPENING));
            th_put(out, e && e->is_program ? ",\"program\":true" : "");
            m.end++;
        } else {
            write_name(e ? e->name : "", form, out);
        }
        pthread_mutex_unlock(&names->lock);
        if (!e)
            put(m.player, TH_FORMER_PLAYER, false, *missing ? *missing : (*missing = new_table()));
    }
    th_put(out, text);
}

static void add_id(void *e, void *unused G_GNUC_UNUSED, void *ids)
{
    g_array_append_val(ids, ((entry *)e)->player);
}

static void remember(void *e, void *unused G_GNUC_UNUSED, void *table)
{
    put(((entry *)e)->player, ((entry *)e)->name, ((entry *)e)->is_program, table);
}

static bool read_missing(th_namer *namer, GHashTable *missing)
{
    th_names *names = namer->names;
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));

    g_hash_table_foreach(missing, add_id, ids);
    pthread_mutex_lock(&names->lock);
    int64_t changes = names->changes;
    pthread_mutex_unlock(&names->lock);
    th_db *db = namer->db ? namer->db : th_store_begin_read(names->store);
    th_db_read_names(db, ids, put, missing);
    if (namer->db ? db->failed : !th_store_end(names->store, db, &namer->failure))
        return false;
    pthread_mutex_lock(&names->lock);
    if (g_hash_table_size(names->by_id) > MAX_REMEMBERED)
        g_hash_table_remove_all(names->by_id);
    /* A read that was under way may have begun before a change. */
    if (changes == names->changes && !namer->db)
        g_hash_table_foreach(missing, remember, names->by_id);
    pthread_mutex_unlock(&names->lock);
    return true;
}

bool th_names_fill(th_namer *namer, GString *text, size_t from, th_text_form form)
{
    g_autoptr(GHashTable) missing = NULL;
    th_found_marker first;

    if (!th_marker_find(text->str + from, form, &first))
        return true;
    g_autofree char *rest = g_strdup(text->str + from);
    /* It goes round again only while another thread makes it forget a name that it had. */
    for (guint read = 0;; read = g_hash_table_size(missing)) {
        write_known(namer->names, rest, form, g_string_truncate(text, from), &missing);
        if (!missing || g_hash_table_size(missing) == read)
            return true;
        if (!read_missing(namer, missing))
            return false;
    }
}

char *th_names_filled(th_namer *namer, const char *text, th_text_form form)
{
    GString *filled = g_string_new(text);

    th_names_fill(namer, filled, 0, form);
    return g_string_free(filled, !text);
}
