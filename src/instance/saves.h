/* A game taken out of its server, as one readable document, and put back. All of these are for a
 * step, and may rewrite the document that they are given. */
#pragma once

#include "instance/instance.h"

/* Appends the document. The game must not be halted. */
void th_save_export(th_instance *instance, GString *out);

/* For a step that creates: makes a paused game. A NULL id is the document's. A seat whose player
 * this server does not know is left without one. */
bool th_save_import(th_instance *instance, json_t *document, const char *id, const char *by,
                    th_error *error);

/* Named saves have an owner, as in th_save. One of the same name is replaced. */
void th_save_keep(th_instance *instance, int64_t owner, const char *name);
json_t *th_save_read(th_batch *batch, int64_t owner, const char *name, th_error *error);
json_t *th_save_list(th_batch *batch, int64_t owner);

/* As th_rewind_to, for a player or with 0 an admin; after saving the game as it is for the admin
 * under keep_as, unless that is NULL. */
bool th_save_restore(th_instance *instance, json_t *document, const char *keep_as, int64_t player,
                     const char *by, th_error *error);
