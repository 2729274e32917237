#include "base/json.h"
#include "base/view_files.h"
#include "net/internal.h"

#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#define MAX_DEPTH 4
#define TAG_DIGITS 20

/* A larger file would hold up a reload. */
#define MAX_DEFLATED (256 << 10)

typedef struct {
    GBytes *bytes;
    GBytes *deflated; /* or NULL */
    const char *type;
    char tag[TAG_DIGITS + 3];
} file;

struct th_site {
    GHashTable *files;
    size_t size;
};

static const char *type_of(const char *name)
{
    if (g_str_has_suffix(name, ".html"))
        return "text/html; charset=utf-8";
    return g_str_has_suffix(name, ".json") || !*name ? "application/json" : th_view_file_type(name);
}

static void free_file(void *data)
{
    g_bytes_unref(((file *)data)->bytes);
    g_bytes_unref(((file *)data)->deflated);
    g_free(data);
}

th_site *th_site_new(void)
{
    th_site *site = g_new0(th_site, 1);

    site->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file);
    return site;
}

void th_site_free(th_site *site)
{
    g_hash_table_unref(site->files);
    g_free(site);
}

static GBytes *deflate_bytes(GBytes *bytes)
{
    size_t length;
    const void *data = g_bytes_get_data(bytes, &length);
    uLongf size = compressBound(length);
    g_autofree Bytef *deflated = length <= MAX_DEFLATED ? g_malloc(size) : NULL;

    if (!deflated || compress2(deflated, &size, data, length, Z_BEST_SPEED) != Z_OK ||
        size >= length)
        return NULL;
    return g_bytes_new(deflated, size);
}

static void add(th_site *site, const char *name, GBytes *bytes)
{
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    file *f = g_new(file, 1);

    *f = (file){bytes, deflate_bytes(bytes), type_of(name)};
    g_snprintf(f->tag, sizeof f->tag, "\"%.*s\"", TAG_DIGITS, digest);
    site->size += g_bytes_get_size(bytes) + (f->deflated ? g_bytes_get_size(f->deflated) : 0);
    g_hash_table_insert(site->files, g_strdup(name), f);
}

void th_site_add_text(th_site *site, const char *name, const char *text)
{
    add(site, name, g_bytes_new(text, strlen(text)));
}

bool th_site_add_file(th_site *site, const char *name, const char *path, th_error *error)
{
    g_autoptr(GError) problem = NULL;
    struct stat status;
    char *text;
    size_t length;

    if (stat(path, &status) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_size > TH_MAX_VIEW_FILE_BYTES))
        return th_fail(error, TH_TOO_LARGE, "%s must be a file of at most %d MiB", path,
                       TH_MAX_VIEW_FILE_BYTES >> 20);
    if (!g_file_get_contents(path, &text, &length, &problem))
        return th_fail(error, TH_UNAVAILABLE, "%s", problem->message);
    add(site, name, g_bytes_new_take(text, length));
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static bool add_folder(th_site *site, const char *folder, const char *prefix, int depth,
                       th_error *error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &problem);
    bool added = entries ||
                 th_fail(error, TH_UNAVAILABLE, "cannot read the web client: %s", problem->message);

    for (const char *entry; added && (entry = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        g_autofree char *name = g_build_filename(prefix, entry, NULL);
        if (entry[0] == '.')
            continue;
        if (type_of(entry))
            added = th_site_add_file(site, name, path, error);
        else if (depth < MAX_DEPTH && g_file_test(path, G_FILE_TEST_IS_DIR))
            added = add_folder(site, path, name, depth + 1, error);
    }
    return added;
}

bool th_site_add_folder(th_site *site, const char *folder, th_error *error)
{
    return add_folder(site, folder, "", 0, error);
}

json_t *th_site_list(const th_site *site, const char *prefix)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(site->files), (GCompareFunc)strcmp);
    json_t *list = json_array();

    for (const GList *name = names; name; name = name->next) {
        if (g_str_has_prefix(name->data, prefix))
            json_array_append_new(list, json_string((char *)name->data + strlen(prefix)));
    }
    return list;
}

th_site *th_site_of_view(const json_t *files)
{
    th_site *site = th_site_new();
    const char *name;
    json_t *text;
    size_t length;

    json_object_foreach((json_t *)files, name, text) {
        if (!json_is_string(text) || !th_view_file_type(name))
            continue;
        guchar *bytes = g_base64_decode(json_string_value(text), &length);
        add(site, name, g_bytes_new_take(bytes, length));
    }

    json_auto_t *names = th_site_list(site, "");
    g_autofree char *list = th_json_text(names);
    th_site_add_text(site, "", list);
    return site;
}

size_t th_site_size(const th_site *site)
{
    return site->size;
}

bool th_site_serve(const th_site *site, const char *name, const char *caching,
                   th_connection *connection)
{
    const th_request *request = th_http_request(connection);
    const file *f = g_hash_table_lookup(site->files, name);
    const char *cached = th_header(request, "if-none-match");
    const char *accepted = th_header(request, "accept-encoding");

    if (!f)
        return false;

    bool deflates = f->deflated && accepted &&
                    g_regex_match_simple("\\bdeflate\\b(?!\\s*;\\s*q=0(\\.0*)?\\s*(,|$))", accepted,
                                         G_REGEX_CASELESS, 0);
    g_autofree char *tag = g_strconcat(deflates ? "W/" : "", f->tag, NULL);
    th_http_set_header(connection, "ETag", tag);
    th_http_set_header(connection, "Vary", "Accept-Encoding");
    th_http_set_header(connection, "Cache-Control", caching);
    /* Anywhere in it: it may be a list, and the tag of a compressed file is marked as weak. */
    if (cached && strstr(cached, f->tag)) {
        th_http_reply(connection, 304, NULL);
        return true;
    }
    th_http_set_header(connection, "Content-Type", f->type);
    if (deflates)
        th_http_set_header(connection, "Content-Encoding", "deflate");
    th_http_reply(connection, 200, deflates ? f->deflated : f->bytes);
    return true;
}
