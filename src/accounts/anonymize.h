/* Taking a deleted player out of what the server has written: its events, inputs, snapshots and
 * results. What a ruleset has written is left as it is. names has those that the player had in the
 * game. Each returns whether it has changed anything. */
#pragma once

#include <glib.h>
#include <turnhost/settings.h>

/* What they said becomes empty. */
bool th_anonymize_event(json_t *event, GHashTable *names);

/* Leaves a line of chat as it is, since only its event says whose it was. */
bool th_anonymize_input(json_t *input, GHashTable *names);
bool th_anonymize_snapshot(json_t *snapshot, GHashTable *names);

/* A th_result_edit. */
char *th_rename_in_result(const char *text, int seat, const char *name);
