/* What is kept for keeping the peace, and for taking a player out of the record. As in db.h. */
#pragma once

#include "base/address.h"
#include "store/db.h"

/* All of a player's sign-ins by one way from one address. */
typedef struct th_sign_in {
    const char *address, *way;
    int64_t first_ms, last_ms, count;
} th_sign_in;

/* A player's oldest go when there would be more. */
#define TH_MAX_SIGN_INS 50

typedef void th_each_sign_in(const th_sign_in *sign_in, void *context);

void th_db_add_sign_in(th_db *db, int64_t player, const char *address, const char *way,
                       int64_t now_ms);

/* Those since a time, the latest first. */
void th_db_list_sign_ins(th_db *db, int64_t player, int64_t since_ms, th_each_sign_in *each,
                         void *context);
void th_db_prune_sign_ins(th_db *db, int64_t before_ms);

/* name is the network's usual spelling. The list has only those. False if there was no such ban to
 * lift. */
bool th_db_set_address_ban(th_db *db, const char *name, const th_network *network, bool on,
                           int64_t now_ms);
void th_db_list_address_bans(th_db *db, th_each_text *each, void *context);

/* address is as from th_address_group. */
bool th_db_is_address_banned(th_db *db, const char *address);

/* One that is closed keeps only its numbers, so that its author can still be muted and its reporter
 * cannot make it again. */
typedef struct th_report {
    int64_t id, key;
    const char *game;
    int64_t seq, reporter, author, at_ms;
    const char *reason; /* or NULL */
    const char *line;   /* the event */

    /* Only read, and as they are now; NULL if that player is gone. */
    const char *reporter_name, *author_name;
} th_report;

typedef void th_each_report(const th_report *report, void *context);

/* False, and it adds nothing, if that player has reported that line before. */
bool th_db_add_report(th_db *db, const th_report *report);
bool th_db_is_reported(th_db *db, int64_t key, int64_t seq);

/* These two are of the open ones. */
int64_t th_db_count_reports_by(th_db *db, int64_t reporter);
void th_db_list_reports(th_db *db, int64_t after, int limit, th_each_report *each, void *context);

/* Gives each the report, open or closed. Its game is NULL if that has been deleted. */
void th_db_get_report(th_db *db, int64_t id, th_each_report *each, void *context);

/* An open report of a line in a deleted game that had this id, or 0. */
int64_t th_db_find_orphaned_report(th_db *db, const char *game, int64_t seq);

/* With all the others of the same line. False if there is no such report that is open. */
bool th_db_dismiss_report(th_db *db, int64_t id);
void th_db_close_reports(th_db *db, int64_t key, int64_t seq);

/* Drops the closed ones of deleted games, once they are a month old. */
void th_db_prune_reports(th_db *db, int64_t now_ms);

/* What a player's games have yet to hear of. The first is that they can no longer reach somebody,
 * or anybody: after a block, a ban, or a guest's last token. These numbers are stored. */
typedef enum th_update_kind { TH_UPDATE_ACCESS, TH_UPDATE_NAME, TH_UPDATE_DELETION } th_update_kind;

/* With a key of 0 it is for a deleted player's chat, and is listed first.
 */
typedef struct th_update {
    int64_t player, key;
    th_update_kind kind;
} th_update;

typedef void th_each_update(th_update update, const char *game, void *context);

/* One for each of the player's games in which anything is open. */
void th_db_add_updates(th_db *db, int64_t player, th_update_kind kind);

/* One for each game to which either has invited the other. */
void th_db_add_block_updates(th_db *db, int64_t player, int64_t blocked);

/* Some of those of the first player whose id is above after, with the id of the game if there is
 * one. */
void th_db_list_updates(th_db *db, int64_t after, int limit, th_each_update *each, void *context);
void th_db_finish_update(th_db *db, th_update update);

/* The first takes the account, and the second what is left once their games are updated. */
void th_db_delete_player(th_db *db, int64_t player);
void th_db_forget_player(th_db *db, int64_t player);
