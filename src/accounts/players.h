/* Players: finding them, their names, and who may reach whom. Each function that returns false
 * fills the error for a client. Times are Unix times. */
#pragma once

#include "config/config.h"
#include "store/db.h"

/* These replace what player holds. The second takes a name as somebody typed it. */
bool th_players_read_caller(th_db *db, int64_t id, th_player *player, th_error *error);
bool th_players_find(th_db *db, const char *typed, int64_t now_ms, th_player *player,
                     th_error *error);

/* Whether a name, which has been cleaned, looks like no other player's than this one's. Only an
 * admin may give out the names that are kept for the server. */
bool th_players_check_name(th_db *db, const char *name, int64_t player, bool is_admins,
                           int64_t now_ms, th_error *error);

/* A name that is free, such as "Player 123456"; for g_free. */
char *th_players_make_up_name(th_db *db, int64_t now_ms);

/* Whether the player has a password that the server takes. */
bool th_player_uses_password(const th_config *config, const th_player *player);

/* False if the player is muted. */
bool th_player_may_speak(th_db *db, int64_t id, int64_t now_ms, th_error *error);

/* False if the second has blocked the first. name is what the error is to call the second. */
bool th_player_may_address(th_db *db, int64_t from, int64_t to, const char *name, th_error *error);

bool th_player_block(th_db *db, int64_t player, int64_t blocked, bool on, th_error *error);

/* As admin.accounts lists them; and all that account.show gives. */
json_t *th_player_describe(const th_player *player, int64_t now_ms);
json_t *th_player_describe_account(th_db *db, const th_config *config, const th_player *player,
                                   int64_t now_ms);

/* Whether they want each kind of news. The names of those end with NULL. */
json_t *th_player_describe_mail(const th_player *player);
extern const char *const th_news_names[];

/* A th_each_text that appends each name to a JSON array. */
void th_list_name(const char *name, const char *body, void *names);
