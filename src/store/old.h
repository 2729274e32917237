/* For taking the names out of what releases before 0.2 stored; instance/convert.h has the rest. As
 * in db.h. */
#pragma once

#include "store/append.h"

/* What is yet to be converted has an id: a game's key, minus a result's number, or 0 for the
 * admins' saves and the reports. False if nothing is left. */
bool th_db_next_unconverted(th_db *db, int64_t *id);
int64_t th_db_count_unconverted(th_db *db);
void th_db_set_converted(th_db *db, int64_t id);

/* The names that a game was known to have for its players. */
void th_db_list_mentions(th_db *db, int64_t key, th_each_name *each, void *context);

/* Gives the game the append's lines in place of its own. */
void th_db_replace_logs(th_db *db, const th_append *append);

/* Each returns what is to replace a text, for g_free; or NULL to leave it. */
typedef char *th_rewrite(const char *text, int64_t number, void *context);

/* The game's snapshot and waypoints, each with its input's number. */
void th_db_rewrite_snapshots(th_db *db, int64_t key, th_rewrite *rewrite, void *context);
void th_db_rewrite_saves(th_db *db, int64_t owner, th_rewrite *rewrite, void *context);

/* Each line that is reported, with its author. */
void th_db_rewrite_reports(th_db *db, th_rewrite *rewrite, void *context);

/* A result's body and summary. The second gives a table each seat's player, for g_free. */
void th_db_rewrite_result(th_db *db, int64_t number, th_rewrite *rewrite, void *context);
void th_db_list_result_players(th_db *db, int64_t number, GHashTable *by_seat);
