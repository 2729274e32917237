/* Keeps the games in step with the config's entries, and starts anew those that repeat. */
#include "base/check.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "host/internal.h"

#include <string.h>

/* Leaves room in an id for a dash and a number. */
#define MAX_ID_STEM (TH_MAX_ID - 20)

/* The entry for the game that follows this one, or NULL if none does. */
static json_t *next_entry(const th_room *room)
{
    const th_world *world = &room->host->world;
    g_autofree char *body = th_store_get_entry(world->store, room->record.id, NULL);
    g_autoptr(th_check) check = th_check_new(0);
    json_auto_t *entry = body ? json_loads(body, 0, NULL) : NULL;

    if (!body && room->record.creator)
        entry = json_deep_copy(th_game_spec(room->game)->entry);
    if (!th_get_boolean(entry, "repeat") ||
        !th_spec_check(world->catalog, entry, TH_FROM_STORE, check))
        return NULL;
    return json_incref(entry);
}

char *th_entries_retired_id(th_room *room)
{
    json_auto_t *entry = th_game_spec(room->game)->repeat ? next_entry(room) : NULL;

    for (int64_t number = room->record.key; entry; number++) {
        char *id = g_strdup_printf("%.*s-%" G_GINT64_FORMAT, MAX_ID_STEM, room->record.id, number);
        if (!th_store_game_key(room->host->world.store, id))
            return id;
        g_free(id);
    }
    return NULL;
}

void th_entries_repeat(th_room *room, const char *retired_id)
{
    json_auto_t *entry = next_entry(room);
    g_autofree char *id = g_strdup(room->record.id);

    if (!entry)
        return;
    th_room_log(room, TH_INFO, "kept as %s; a new game takes the name", retired_id);
    th_room_rename(room, retired_id);
    th_room *next = th_room_add(room->host, id);
    next->record.password = g_strdup(room->record.password);
    next->record.creator = room->record.creator;
    next->record.previous = room->record.key;
    /* Its alarm starts it, so that a game which ends as it starts cannot recurse. */
    th_room_install_new(next, entry);
}

static void set_password(th_room *room, const char *password)
{
    char *sealed = room->record.password;

    if (password ? sealed && th_secret_matches(sealed, password) : !sealed)
        return;
    g_free(sealed);
    room->record.password = password ? th_secret_seal(password) : NULL;
    th_store_put_game(room->host->world.store, &room->record);
    th_room_log(room, TH_INFO, "takes the config's new %s", "password");
}

/* Gives a game what it can take of a changed entry. True if that was all of it. */
static bool update(th_room *room, const json_t *entry)
{
    json_auto_t *own = json_incref(th_game_spec(room->game)->entry);
    g_autoptr(GString) taken = g_string_new(NULL);
    g_autoptr(GString) left = g_string_new(NULL);
    th_error error;

    for (const th_setting *row = th_spec_settings; row->name; row++) {
        GString *list = th_word_index(row->name, th_live_keys) >= 0 ? taken : left;
        if (th_json_differs(own, entry, row->name))
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", row->name);
    }
    if (left->len > 0 && th_game_roster(room->game)->joined == 0 && th_game_seq(room->game) == 0) {
        th_room_log(room, TH_INFO, "has not been played yet, so it takes the config's new %s",
                    left->str);
        th_room_install_new(room, entry);
        return true;
    }
    if (taken->len > 0) {
        th_room_log(room, TH_INFO, "takes the config's new %s", taken->str);
        th_room_apply(room, &(th_input){TH_INPUT_CONFIGURE, th_host_now(room->host), .data = entry},
                      &error);
    }
    if (th_json_differs(own, entry, "script") && json_object_get(own, "script"))
        th_room_log(
            room, TH_WARNING,
            "keeps the script that it has; \"turnhostctl upgrade %s\" moves it to the config's",
            room->record.id);
    if (left->len > 0 && strcmp(left->str, "script") != 0)
        th_room_log(room, TH_WARNING,
                    "cannot take the config's new %s, and keeps what it was created with; give the "
                    "entry another name for a new game",
                    left->str);
    return left->len == 0;
}

static void apply_entry(th_host *host, const char *name, json_t *given)
{
    th_store *store = host->world.store;
    const char *password = th_get_text(given, "password");
    json_auto_t *entry = json_copy(given);
    int64_t key = th_store_game_key(store, name);
    g_auto(th_record) record = {0};
    bool applied;

    json_object_del(entry, "password");
    g_autofree char *body = th_json_text(entry);
    g_autofree char *stored = th_store_get_entry(store, name, &applied);
    if (!key) {
        th_store_put_entry(store, name, body, true);
        th_room_create(host, name, entry, password, 0, NULL);
        /* Not at a start, where there may be thousands. */
        if (host->sweep_ms)
            th_log(&host->world.log, TH_INFO, "%s: created", name);
        return;
    }
    th_store_get_game(store, key, &record);
    if (applied && strcmp(stored, body) == 0 && !password && !record.password)
        return;

    th_room *room = th_room_load(host, key);
    if (!room)
        return;
    th_room_settle(room);
    set_password(room, password);
    th_store_put_entry(store, name, body, room->game && update(room, entry));
    th_room_await(room);
    g_autofree char *retired_id =
        room->game && th_game_is_over(room->game) ? th_entries_retired_id(room) : NULL;
    if (retired_id)
        th_entries_repeat(room, retired_id);
}

void th_entries_apply(th_host *host)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t offset = 0;

    for (json_t *entry; (entry = th_config_next_game(host->world.config, &offset));
         json_decref(entry)) {
        g_hash_table_add(names, g_strdup(th_get_text(entry, "name")));
        apply_entry(host, th_get_text(entry, "name"), entry);
        th_host_trim(host);
    }
    g_autoptr(GPtrArray) known = th_store_list_entries(host->world.store);
    for (guint i = 0; i < known->len; i++) {
        if (g_hash_table_contains(names, known->pdata[i]))
            continue;
        th_log(&host->world.log, TH_WARNING,
               "%s: is no longer in the config; the game is kept, but will not repeat",
               (char *)known->pdata[i]);
        th_store_delete_entry(host->world.store, known->pdata[i]);
    }
}
