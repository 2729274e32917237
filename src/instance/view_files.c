#include "instance/view_files.h"

#include "base/json.h"
#include "base/view_files.h"

json_t *th_view_files_read(th_batch *batch, const char *hash)
{
    json_t *files = hash ? json_object_get(batch->context.config->views.files, hash) : NULL;

    if (files || !hash)
        return json_incref(files);

    th_db *db = th_batch_begin_read(batch);
    g_autofree char *body = th_db_get_view(db, hash);
    th_batch_end_read(batch);
    return body ? json_loads(body, 0, NULL) : NULL;
}

bool th_view_files_exist(th_batch *batch, const char *hash)
{
    TH_READ(db, batch);

    return th_db_has_view(db, hash);
}

bool th_view_files_take(th_instance *instance, const json_t *files, const char *hash,
                        th_error *error)
{
    if (!th_view_files_check(files, hash, error))
        return false;

    g_autofree char *body = th_json_text(files);
    th_db_put_view(th_append_db_uncounted(th_instance_append(instance)), hash, body);
    return true;
}

void th_view_files_store(th_db *db, const th_config *config)
{
    const char *hash;
    json_t *files;

    th_db_prune_views(db);
    json_object_foreach(config->views.files, hash, files) {
        g_autofree char *body = th_db_has_view(db, hash) ? NULL : th_json_text(files);
        if (body)
            th_db_put_view(db, hash, body);
        th_db_use_view(db, TH_CONFIG_KEY, hash);
    }
}
