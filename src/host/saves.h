/* A game taken out of its host, as one readable document, and put back. */
#pragma once

#include "host/room.h"

/* Asks for the document. The room must not be halted. */
bool th_save_export(th_room *room, th_answer *answer);

/* Makes a new, paused game from a document, which it may rewrite. A NULL id is the document's. */
th_room *th_save_import(th_host *host, json_t *document, const char *id, const char *by,
                        th_error *error);

/* Named saves have an owner, as in th_save. One of the same name is replaced. */
void th_save_keep(th_room *room, int64_t owner, const char *name, const char *document);
json_t *th_save_read(th_host *host, int64_t owner, const char *name, th_error *error);
json_t *th_save_list(th_host *host, int64_t owner);

/* Puts the document's game in place of the room's, paused unless resume is set, after saving that
 * one for the admin under keep_as, unless it is NULL. The room keeps its id, password, history and
 * subscribers. The answer is the name of that save, or null. */
bool th_save_restore(th_room *room, json_t *document, const char *keep_as, bool resume,
                     const char *by, th_error *error);
