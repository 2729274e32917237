#include "store/sqlite/functions.h"

static int64_t get_number(th_db *db, const char *name)
{
    return th_sql_number(db, "SELECT value FROM numbers WHERE name = ?", "t", name);
}

static void set_number(th_db *db, const char *name, int64_t value)
{
    th_sql_write(db, "REPLACE INTO numbers VALUES (?, ?)", "tl", name, value);
}

const th_backend th_sqlite_backend = {
    .open = th_sqlite_open,
    .close = th_sqlite_close,
    .begin = th_sqlite_begin,
    .end = th_sqlite_end,
    .backup = th_sqlite_backup,
    .get_number = get_number,
    .set_number = set_number,
    .append = th_sqlite_append,
    .last_key = th_sqlite_last_key,
    .find_game = th_sqlite_find_game,
    .get_game = th_sqlite_get_game,
    .count_games = th_sqlite_count_games,
    .count_games_of = th_sqlite_count_games_of,
    .list_games = th_sqlite_list_games,
    .list_alarms = th_sqlite_list_alarms,
    .is_any_game_charging = th_sqlite_is_any_game_charging,
    .list_results = th_sqlite_list_results,
    .purge = th_sqlite_purge,
    .read_snapshot = th_sqlite_read_snapshot,
    .read_inputs = th_sqlite_read_inputs,
    .read_events = th_sqlite_read_events,
    .read_undone = th_sqlite_read_undone,
    .find_waypoint = th_sqlite_find_waypoint,
    .read_scripts = th_sqlite_read_scripts,
    .get_save = th_sqlite_get_save,
    .delete_save = th_sqlite_delete_save,
    .list_saves = th_sqlite_list_saves,
    .get_entry = th_sqlite_get_entry,
    .list_entries = th_sqlite_list_entries,
    .delete_entry = th_sqlite_delete_entry,
    .player_by_id = th_sqlite_player_by_id,
    .player_by_name = th_sqlite_player_by_name,
    .player_by_token = th_sqlite_player_by_token,
    .list_players = th_sqlite_list_players,
    .put_player = th_sqlite_put_player,
    .put_token = th_sqlite_put_token,
    .end_token = th_sqlite_end_token,
    .end_tokens = th_sqlite_end_tokens,
    .prune_tokens = th_sqlite_prune_tokens,
    .first_delivery = th_sqlite_first_delivery,
    .delete_delivery = th_sqlite_delete_delivery,
    .trim_deliveries = th_sqlite_trim_deliveries,
    .keep_deliveries = th_sqlite_keep_deliveries,
};
