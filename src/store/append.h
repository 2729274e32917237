/* All that some steps of one game add to the store. A worker fills it, with no database at hand,
 * and the store's thread then writes it. It copies whatever it is given. */
#pragma once

#include "store/db.h"

typedef struct th_quota {
    int64_t player, most;
} th_quota;

typedef struct th_append {
    int64_t key;
    bool is_new, is_deleted, ends_game;
    th_record record; /* without an id, only its progress has changed */
    bool has_progress;
    GString *pending; /* bit n: seat n is awaited and has not finished */
    GString *logs[TH_LOG_KINDS];
    size_t size; /* the bytes by which it can make the store grow */

    GArray *quotas; /* th_quota; NULL while there are none */

    const struct th_backend *backend;
    struct th_recorder *recorder; /* NULL until th_append_db is called */
} th_append;

th_append *th_append_new(const struct th_backend *backend);
void th_append_free(th_append *append);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_append, th_append_free)

/* Empties it, for another use. */
void th_append_reset(th_append *append, int64_t key);
bool th_append_is_empty(const th_append *append);

/* An append that has a line or a new game must also be given the progress. */
void th_append_input(th_append *append, th_page page);
void th_append_line(th_append *append, th_log_kind kind, th_line line);
void th_append_event(th_append *append, const th_event_header *header, const GArray *audience,
                     const char *body);
void th_append_record(th_append *append, const th_record *record);
void th_append_progress(th_append *append, const th_progress *progress, const void *pending,
                        size_t size);

/* The commit fails as a clash if the player then has more unfinished games. */
void th_append_check_quota(th_append *append, int64_t player, int64_t most);

/* For any other change: a th_db that cannot read, and that keeps what is written to it for the
 * commit. That comes after the record and the progress. What is written to the second does not
 * count towards the size, since it replaces something, is shared, or does not last. */
th_db *th_append_db(th_append *append);
th_db *th_append_db_uncounted(th_append *append);

/* Runs those statements. */
void th_append_play_back(const th_append *append, th_db *db);

/* Writes all of it. Nothing in this reads, so a commit can be sent in one piece. */
void th_db_append(th_db *db, const th_append *append);
