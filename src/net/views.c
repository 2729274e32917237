/* Serves the files of games' folders, at /files/HASH/NAME. A set is fetched from the server when it
 * is first asked for, and the most recently used ones are kept. */
#include "base/view_files.h"
#include "net/internal.h"

#include <string.h>

#define PREFIX "/files/"
#define MAX_KEPT_BYTES (64 << 20)
#define MAX_KEPT_SETS 256

typedef struct {
    char hash[TH_VIEW_HASH_DIGITS + 1];
    th_site *site;
} kept_set;

static const char *hash_in(const th_request *request)
{
    return request->path + strlen(PREFIX);
}

bool th_views_have_path(const char *path)
{
    return g_str_has_prefix(path, PREFIX) && th_begins_with_view_hash(path + strlen(PREFIX)) &&
           path[strlen(PREFIX) + TH_VIEW_HASH_DIGITS] == '/';
}

static void answer(th_connection *connection, const th_site *site)
{
    const th_request *request = th_http_request(connection);
    g_autofree char *name = g_uri_unescape_string(hash_in(request) + TH_VIEW_HASH_DIGITS + 1, NULL);

    if (!site || !name ||
        !th_site_serve(site, name, "public, max-age=31536000, immutable", connection))
        th_http_reply_text(connection, 404, "There is no such file.\n");
}

static const th_site *find_kept(th_view_cache *cache, const char *hash)
{
    for (GList *link = cache->kept.head; link; link = link->next) {
        const kept_set *set = link->data;
        if (strncmp(set->hash, hash, TH_VIEW_HASH_DIGITS) != 0)
            continue;
        g_queue_unlink(&cache->kept, link);
        g_queue_push_tail_link(&cache->kept, link);
        return set->site;
    }
    return NULL;
}

static void drop_oldest(th_view_cache *cache)
{
    g_autofree kept_set *set = g_queue_pop_head(&cache->kept);

    cache->bytes -= th_site_size(set->site);
    th_site_free(set->site);
}

void th_views_serve(th_connection *connection)
{
    th_view_cache *cache = &connection->net->views;
    g_autofree char *hash = g_strndup(hash_in(th_http_request(connection)), TH_VIEW_HASH_DIGITS);
    const th_site *site = find_kept(cache, hash);

    if (site) {
        answer(connection, site);
        return;
    }
    GHashTable *waiting = g_hash_table_lookup(cache->waiting, hash);
    if (!waiting) {
        waiting = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(cache->waiting, g_strdup(hash), waiting);
        cache->source.fetch(cache->source.context, hash);
    }
    g_hash_table_add(waiting, connection);
    connection->awaited_view = waiting;
}

void th_views_forget(th_connection *connection)
{
    if (connection->awaited_view)
        g_hash_table_remove(connection->awaited_view, connection);
    connection->awaited_view = NULL;
}

void th_net_take_view(th_net *net, const char *hash, th_site *site, bool has_failed)
{
    th_view_cache *cache = &net->views;
    g_autoptr(GList) waiting = g_hash_table_get_keys(g_hash_table_lookup(cache->waiting, hash));

    for (const GList *link = waiting; link; link = link->next) {
        th_views_forget(link->data);
        if (has_failed)
            th_http_reply_text(link->data, 503, "The database cannot be read; try again.\n");
        else
            answer(link->data, site);
    }
    g_hash_table_remove(cache->waiting, hash);
    if (!site)
        return;

    kept_set *set = g_new(kept_set, 1);
    g_strlcpy(set->hash, hash, sizeof set->hash);
    set->site = site;
    g_queue_push_tail(&cache->kept, set);
    cache->bytes += th_site_size(site);
    while (cache->bytes > MAX_KEPT_BYTES || cache->kept.length > MAX_KEPT_SETS)
        drop_oldest(cache);
}

void th_net_set_view_source(th_net *net, th_view_source source)
{
    net->views.source = source;
    net->views.waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
}

void th_view_cache_clear(th_view_cache *cache)
{
    while (cache->kept.head)
        drop_oldest(cache);
    g_clear_pointer(&cache->waiting, g_hash_table_unref);
}
