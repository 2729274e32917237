/* Runs every suite, and reports in TAP for automake. CK_RUN_CASE picks one. */
#include "support.h"

int main(void)
{
    static const struct {
        const char *name;
        void (*add)(TCase *tests);
    } cases[] = {
        {"base", add_base_tests},
        {"patch", add_patch_tests},
        {"sched", add_sched_tests},
        {"sched_model", add_sched_model_tests},
        {"calendar", add_calendar_tests},
        {"timer", add_timer_tests},
        {"cycle", add_cycle_tests},
        {"arena", add_arena_tests},
        {"replay", add_replay_tests},
        {"tactics", add_tactics_tests},
        {"tactics_play", add_tactics_play_tests},
        {"long_games", add_long_game_tests},
        {"absence", add_absence_tests},
        {"config", add_config_tests},
        {"journal", add_journal_tests},
        {"store", add_store_tests},
        {"lease", add_lease_tests},
        {"balance", add_balance_tests},
        {"clock", add_clock_tests},
        {"cost", add_cost_tests},
        {"pool", add_pool_tests},
        {"isolation", add_isolation_tests},
        {"bank", add_bank_tests},
        {"lobby", add_lobby_tests},
        {"swiss", add_swiss_tests},
        {"push", add_push_tests},
        {"scripts", add_script_tests},
        {"search", add_search_tests},
        {"strength", add_strength_tests},
        {"fault", add_fault_tests},
        {"mail", add_mail_tests},
        {"shares", add_share_tests},
    };
    Suite *suite = suite_create("turnhost");

    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        TCase *tests = tcase_create(cases[i].name);
        tcase_set_timeout(tests, 300);
        cases[i].add(tests);
        suite_add_tcase(suite, tests);
    }
    SRunner *runner = srunner_create(suite);
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed > 0;
}
