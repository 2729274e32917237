/* What every suite shares. */
#pragma once

#include "base/check.h"
#include "game/game.h"

#include <check.h>

/* Monday 2027-01-04 10:00 UTC. */
#define EPOCH_MS INT64_C(1799056800000)

void add_base_tests(TCase *tests);
void add_patch_tests(TCase *tests);
void add_sched_tests(TCase *tests);
void add_sched_model_tests(TCase *tests);
void add_search_tests(TCase *tests);
void add_strength_tests(TCase *tests);
void add_calendar_tests(TCase *tests);
void add_timer_tests(TCase *tests);
void add_long_game_tests(TCase *tests);
void add_absence_tests(TCase *tests);
void add_cycle_tests(TCase *tests);
void add_arena_tests(TCase *tests);
void add_replay_tests(TCase *tests);
void add_tactics_tests(TCase *tests);
void add_tactics_play_tests(TCase *tests);
void add_config_tests(TCase *tests);
void add_journal_tests(TCase *tests);
void add_store_tests(TCase *tests);
void add_lease_tests(TCase *tests);
void add_balance_tests(TCase *tests);
void add_clock_tests(TCase *tests);
void add_cost_tests(TCase *tests);
void add_bank_tests(TCase *tests);
void add_lobby_tests(TCase *tests);
void add_swiss_tests(TCase *tests);
void add_push_tests(TCase *tests);
void add_script_tests(TCase *tests);
void add_pool_tests(TCase *tests);
void add_isolation_tests(TCase *tests);
void add_fault_tests(TCase *tests);
void add_mail_tests(TCase *tests);
void add_share_tests(TCase *tests);

/* JSON in which ' stands for ". */
json_t *parse(const char *format, ...) TH_PRINTF(1, 2);

/* Takes value. */
void assert_json_at(json_t *value, const char *expected, const char *file, int line);
#define assert_json(value, expected) assert_json_at(value, expected, __FILE__, __LINE__)
#define assert_has(text, part) ck_assert_msg(strstr(text, part), "no \"%s\" in: %s", part, text)

char *source_path(const char *relative);
json_t *load_cases(const char *name);
char *make_folder(void);

/* Removes a folder of plain files, and frees its name. */
void remove_folder(char *folder);

/* A game on a clock that the test moves. Times are counted from EPOCH_MS. */
typedef struct table {
    th_game *game;
    th_time now;
    GString *told;  /* "ended:deadline@1000 ", "threshold@20 " and so on */
    json_t *events; /* all of them */
    th_error error;
} table;

/* settings are members of an entry, for arena unless they say otherwise. */
table *table_new(const char *settings, int players);
table *table_with(const th_catalog *catalog, const char *settings, int players);
void table_free(table *t);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table, table_free)

/* Applies an input, and whatever falls due with it. */
th_reason submit(table *t, th_input input);
void wait_ms(table *t, int64_t ms);
th_reason join(table *t, int player);
th_reason finish(table *t, int seat);
th_reason act(table *t, int seat, const char *action);

/* Checks what was told since the last such check. */
void assert_told_at(table *t, const char *expected, const char *file, int line);
#define assert_told(t, expected) assert_told_at(t, expected, __FILE__, __LINE__)

/* As "Ann Ben | ". Takes forecast. */
void assert_order_at(json_t *forecast, const char *expected, const char *file, int line);
#define assert_order(forecast, expected) assert_order_at(forecast, expected, __FILE__, __LINE__)

/* A complete action from the seat's menu, or NULL. */
json_t *pick_action(table *t, int seat, GRand *chance);

/* Replaces the game with one loaded from saved. */
void reload(table *t, const json_t *saved);

/* Puts a wrong value somewhere below parent. */
void spoil(json_t *parent, GRand *chance);

/* An input of any kind that has no JSON, with these in whichever members it has. Its text lasts
 * until the next call. */
th_input input_of(th_input_type type, int seat, int64_t turn, int64_t ms, bool on);
