/* Long texts are stored compressed, on one line, so that the commit which has one stays short. */
#pragma once

#include <glib.h>

/* Replaces a long JSON text with its compressed form, and leaves a short one as it is. */
void th_compress(GString *text);

/* The text that th_compress was given, for g_free; or NULL if stored is damaged. */
char *th_uncompress(const char *stored);
