/* A webhook's message as its receiver wants it. For a chat that is a sentence, in which what
 * players wrote can be neither a mention, nor a link, nor markup. */
#pragma once

#include <jansson.h>

/* The body to post, for g_free. */
char *th_webhook_format(const json_t *hook, const json_t *message);
