/* Webhook messages that are yet to be delivered, in order, for each hook. */
#pragma once

#include "store/store.h"

void th_store_add_post(th_store *store, const char *hook, int64_t at_ms, const char *body);

/* The oldest one's body, for g_free; or NULL. An id is never used twice. */
char *th_store_first_post(th_store *store, const char *hook, int64_t *id);
void th_store_delete_post(th_store *store, int64_t id);

/* Drops those from before a time, and all but the newest few. Returns how many went. */
int th_store_trim_posts(th_store *store, const char *hook, int64_t before_ms, int keep);

/* Drops those of any hook that is not named in the text. */
void th_store_keep_posts(th_store *store, const char *hooks);
