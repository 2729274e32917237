/* The stored form is "zlib LENGTH BASE64". */
#include "base/compress.h"

#include <string.h>
#include <zlib.h>

#define PREFIX "zlib "
#define MIN_BYTES 16384

/* Deflate can do no better than this. */
#define MAX_RATIO 1032

void th_compress(GString *text)
{
    if (text->len < MIN_BYTES)
        return;
    uLongf size = compressBound(text->len);
    g_autofree Bytef *bytes = g_malloc(size);
    if (compress2(bytes, &size, (const Bytef *)text->str, text->len, Z_BEST_SPEED) != Z_OK)
        g_error("out of memory");

    g_autofree char *encoded = g_base64_encode(bytes, size);
    g_string_printf(text, PREFIX "%zu %s", text->len, encoded);
}

char *th_uncompress(const char *stored)
{
    char *encoded;
    gsize size;

    if (!g_str_has_prefix(stored, PREFIX))
        return g_strdup(stored);
    uLongf length = g_ascii_strtoull(stored + strlen(PREFIX), &encoded, 10);
    g_autofree Bytef *bytes = g_base64_decode(encoded, &size);
    if (length / MAX_RATIO > size)
        return NULL;

    g_autofree char *text = g_malloc0(length + 1);
    return uncompress((Bytef *)text, &length, bytes, size) == Z_OK ? g_steal_pointer(&text) : NULL;
}
