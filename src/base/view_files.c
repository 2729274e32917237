#include "base/view_files.h"

#include <string.h>

const char *th_view_file_type(const char *name)
{
    static const char *const types[][2] = {
        {".js", "text/javascript; charset=utf-8"},
        {".mjs", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".jpg", "image/jpeg"},
        {".jpeg", "image/jpeg"},
        {".gif", "image/gif"},
        {".webp", "image/webp"},
        {".avif", "image/avif"},
        {".mp3", "audio/mpeg"},
        {".m4a", "audio/mp4"},
        {".ogg", "audio/ogg"},
        {".opus", "audio/ogg"},
        {".flac", "audio/flac"},
        {".wav", "audio/wav"},
        {".woff2", "font/woff2"},
        {".woff", "font/woff"},
        {".ttf", "font/ttf"},
        {".otf", "font/otf"},
    };
    const char *suffix = strrchr(name, '.');

    for (size_t i = 0; suffix && i < G_N_ELEMENTS(types); i++) {
        if (g_ascii_strcasecmp(suffix, types[i][0]) == 0)
            return types[i][1];
    }
    return NULL;
}

static int add_to_checksum(const char *bytes, size_t length, void *checksum)
{
    g_checksum_update(checksum, (const guchar *)bytes, (gssize)length);
    return 0;
}

char *th_view_files_hash(const json_t *files)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

    json_dump_callback(files, add_to_checksum, checksum, JSON_SORT_KEYS | JSON_COMPACT);
    return g_strndup(g_checksum_get_string(checksum), TH_VIEW_HASH_DIGITS);
}

bool th_begins_with_view_hash(const char *text)
{
    return strspn(text, "0123456789abcdef") == TH_VIEW_HASH_DIGITS;
}

bool th_view_files_check(const json_t *files, const char *hash, th_error *error)
{
    g_autofree char *found = th_view_files_hash(files);
    bool fits = json_object_size(files) <= TH_MAX_VIEW_FILES;
    size_t total = 0;
    const char *name;
    json_t *text;

    json_object_foreach((json_t *)files, name, text) {
        /* Up to two of these bytes are padding. */
        size_t size = MAX(json_string_length(text) / 4 * 3, 2) - 2;
        total += size;
        fits &= json_is_string(text) && th_view_file_type(name) && size <= TH_MAX_VIEW_FILE_BYTES;
    }
    return (fits && total <= TH_MAX_VIEW_BYTES && g_strcmp0(found, hash) == 0) ||
           th_fail(error, TH_INVALID_PARAMS, "The view's files are damaged, or not this game's.");
}
