#include "instance/scripts.h"

#include "base/json.h"
#include "base/secret.h"

json_t *th_scripts_pack(const json_t *entry, th_append *append)
{
    json_t *packed = json_copy((json_t *)entry);
    const json_t *script = json_object_get(entry, "script");
    g_autofree char *text = script ? th_json_text(script) : NULL;
    g_autofree char *hash = script ? th_secret_hash(text) : NULL;

    if (script)
        json_object_set_new(packed, "script", json_string(hash));
    if (script && append)
        th_db_put_script(th_append_db_uncounted(append), append->key, hash, text);
    return packed;
}

static void add_script(const char *hash, const char *text, void *scripts)
{
    g_hash_table_insert(scripts, g_strdup(hash), g_strdup(text));
}

th_scripts *th_scripts_read(th_db *db, int64_t key)
{
    th_scripts *scripts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    th_db_read_scripts(db, key, add_script, scripts);
    return scripts;
}

void th_scripts_free(th_scripts *scripts)
{
    g_hash_table_unref(scripts);
}

bool th_scripts_unpack(const th_scripts *scripts, json_t *entry)
{
    const char *hash = th_get_text(entry, "script");
    const char *text = hash ? g_hash_table_lookup((th_scripts *)scripts, hash) : NULL;
    g_autofree char *found = text ? th_secret_hash(text) : NULL;

    return !hash || (g_strcmp0(found, hash) == 0 &&
                     json_object_set_new(entry, "script", json_loads(text, 0, NULL)) == 0);
}
