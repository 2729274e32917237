/* The functions of th_backend, which says what each does. */
#pragma once

#include "store/sqlite/connection.h"

bool th_sqlite_backup(th_db *db, const char *path, th_error *error);
void th_sqlite_append(th_db *db, const th_append *append);
int64_t th_sqlite_last_key(th_db *db);
int64_t th_sqlite_find_game(th_db *db, const char *id);
bool th_sqlite_get_game(th_db *db, int64_t key, th_record *record);
int64_t th_sqlite_count_games(th_db *db, int status);
int th_sqlite_count_games_of(th_db *db, int64_t player, int64_t except);
void th_sqlite_list_games(th_db *db, const th_game_filter *filter, th_each_game *each,
                          void *context);
void th_sqlite_list_alarms(th_db *db, th_each_alarm *each, void *context);
bool th_sqlite_is_any_game_charging(th_db *db);
bool th_sqlite_purge(th_db *db);
void th_sqlite_read_snapshot(th_db *db, int64_t key, th_each_page *each, void *context);
void th_sqlite_read_inputs(th_db *db, int64_t key, int64_t after, th_each_page *each,
                           void *context);
void th_sqlite_read_events(th_db *db, int64_t key, int64_t after, int seat, th_each_event *each,
                           void *context);
void th_sqlite_read_scripts(th_db *db, int64_t key, th_each_text *each, void *context);
void th_sqlite_read_undone(th_db *db, int64_t key, int64_t after, th_each_range *each,
                           void *context);
char *th_sqlite_find_waypoint(th_db *db, int64_t key, th_waypoint_query query, th_page *page,
                              int64_t *next);
void th_sqlite_put_result(th_db *db, int64_t key, const char *body, const char *summary);
void th_sqlite_list_results(th_db *db, int64_t player, int64_t before, th_each_result *each,
                            void *context);
char *th_sqlite_get_save(th_db *db, int64_t owner, const char *name);
void th_sqlite_list_saves(th_db *db, int64_t owner, th_each_save *each, void *context);
void th_sqlite_delete_save(th_db *db, int64_t owner, const char *name);
char *th_sqlite_get_entry(th_db *db, const char *name, bool *applied);
void th_sqlite_list_entries(th_db *db, th_each_text *each, void *context);
void th_sqlite_delete_entry(th_db *db, const char *name);
bool th_sqlite_player_by_id(th_db *db, int64_t id, th_player *player);
bool th_sqlite_player_by_name(th_db *db, const char *name, int64_t now_ms, th_player *player);
bool th_sqlite_player_by_token(th_db *db, const char *token, int64_t now_ms, th_player *player);
void th_sqlite_list_players(th_db *db, const char *after, int limit, th_each_player *each,
                            void *context);
void th_sqlite_put_player(th_db *db, th_player *player);
void th_sqlite_put_token(th_db *db, const char *token, int64_t player, int64_t expires_ms);
void th_sqlite_end_token(th_db *db, const char *token);
void th_sqlite_end_tokens(th_db *db, int64_t player, const char *keep);
bool th_sqlite_prune_tokens(th_db *db, int64_t now_ms);
char *th_sqlite_first_delivery(th_db *db, const char *hook, int64_t *id);
void th_sqlite_delete_delivery(th_db *db, int64_t id);
int th_sqlite_trim_deliveries(th_db *db, const char *hook, int64_t before_ms, int keep);
void th_sqlite_keep_deliveries(th_db *db, const char *hooks);
