/* Appending to a GString on the path of every move. GLib's own functions go by way of a general
 * insert, and cannot be inlined. */
#pragma once

#include <glib.h>
#include <string.h>

/* A buffer that has grown past this is not kept for another use. */
#define TH_MAX_RECYCLED_BYTES 4096

static inline GString *th_put_bytes(GString *out, const char *bytes, size_t length)
{
    if (out->len + length >= out->allocated_len)
        return g_string_append_len(out, bytes, (gssize)length);
    memcpy(out->str + out->len, bytes, length);
    out->len += length;
    out->str[out->len] = '\0';
    return out;
}

static inline GString *th_put(GString *out, const char *text)
{
    return th_put_bytes(out, text, strlen(text));
}

/* Takes text, and returns an empty string: the same one, unless it has grown large. */
static inline GString *th_string_recycle(GString *text)
{
    if (text->allocated_len <= TH_MAX_RECYCLED_BYTES)
        return g_string_truncate(text, 0);
    g_string_free(text, TRUE);
    return g_string_new(NULL);
}

/* Frees a string that may be NULL, and leaves it so. */
static inline void th_string_clear(GString **text)
{
    if (*text)
        g_string_free(g_steal_pointer(text), TRUE);
}
