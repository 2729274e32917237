/* One push's way through the pusher: read from the store, sorted, posted, and its outcome stored.
 */
#pragma once

#include "config/config.h"
#include "notify/post.h"
#include "store/names.h"
#include "store/push.h"

typedef struct th_push {
    th_config *config;
    th_time now;
    GStringChunk *texts;
    th_device device; /* without an endpoint if it is gone, or its player is banned */
    char *key;        /* the server's */
    GArray *news;     /* th_mail: of one game, the newest first */

    /* Once it is sorted. */
    bool is_online;
    const th_mail *sent; /* the newest that is to go now, or NULL */
    th_post_result result;
} th_push;

th_push th_push_new(th_config *config, th_time now);
void th_push_clear(th_push *push);

/* Takes the news that is due, if any. It has busy and returns a time as th_db_next_push does. */
int64_t th_push_read(th_push *push, th_namer *namer, const char *busy);
void th_push_sort(th_push *push, bool is_online);

/* For one that has something to send. It blocks. */
void th_push_send(th_push *push, atomic_bool *stopping);

void th_push_log(const th_push *push, const th_logger *log);
void th_push_store_outcome(const th_push *push, th_db *db, int64_t now_ms);
