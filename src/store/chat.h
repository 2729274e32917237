/* What people have said in games. As in db.h.
 *
 * A game's log of events has each line without its text, and the whole event is here. So taking a
 * line or a player's chat out of the record leaves the logs as they are. */
#pragma once

#include "store/db.h"

typedef struct th_chat_line {
    int64_t key, seq;
    int64_t author; /* 0 for the admin socket, or if an earlier release does not say */
    const char *body;
} th_chat_line;

typedef void th_each_chat_line(const th_chat_line *line, const char *game, void *context);

/* Unless its author has been deleted. */
void th_db_put_chat(th_db *db, const th_chat_line *line);
void th_db_delete_chat(th_db *db, int64_t key, int64_t seq);

/* A game's, from one seq to another. The game's id is not given. */
void th_db_read_chat(th_db *db, int64_t key, int64_t first, int64_t last, th_each_chat_line *each,
                     void *context);

/* An author's, after the line with that key and seq. */
void th_db_list_chat_by(th_db *db, const th_chat_line *after, int limit, th_each_chat_line *each,
                        void *context);

/* Deletes some of an author's. False once there is no more. */
bool th_db_delete_chat_by(th_db *db, int64_t author);
