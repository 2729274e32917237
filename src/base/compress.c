/* The stored form is "zlib LENGTH BASE64". */
#include "base/compress.h"

#include <string.h>
#include <zlib.h>

#define PREFIX "zlib "
#define MIN_BYTES 16384

/* Deflate can do no better than this. */
#define MAX_RATIO 1032

char *th_deflate(const GString *text, size_t *size)
{
    uLongf length = compressBound(text->len);
    Bytef *bytes = g_malloc(length);

    if (compress2(bytes, &length, (const Bytef *)text->str, text->len, Z_BEST_SPEED) != Z_OK)
        g_error("out of memory");
    *size = length;
    return (char *)bytes;
}

char *th_inflate(const void *bytes, size_t size, size_t length)
{
    uLongf written = length;

    if (length / MAX_RATIO > size)
        return NULL;
    g_autofree char *text = g_malloc0(length + 1);
    return uncompress((Bytef *)text, &written, bytes, size) == Z_OK ? g_steal_pointer(&text) : NULL;
}

void th_compress(GString *text)
{
    size_t size;

    if (text->len < MIN_BYTES)
        return;
    g_autofree char *bytes = th_deflate(text, &size);
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes, size);
    g_string_printf(text, PREFIX "%zu %s", text->len, encoded);
}

char *th_uncompress(const char *stored)
{
    char *encoded;
    gsize size;

    if (!g_str_has_prefix(stored, PREFIX))
        return g_strdup(stored);
    size_t length = g_ascii_strtoull(stored + strlen(PREFIX), &encoded, 10);
    g_autofree guchar *bytes = g_base64_decode(encoded, &size);
    return th_inflate(bytes, size, length);
}
