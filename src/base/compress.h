/* Long texts are stored compressed, on one line, so that the commit which has one stays short. */
#pragma once

#include <glib.h>

/* Replaces a long JSON text with its compressed form, and leaves a short one as it is. */
void th_compress(GString *text);

/* The text that th_compress was given, for g_free; or NULL if stored is damaged. */
char *th_uncompress(const char *stored);

/* The same as bare bytes. Each result is for g_free. The second takes the text's length. */
char *th_deflate(const GString *text, size_t *size);
char *th_inflate(const void *bytes, size_t size, size_t length);
