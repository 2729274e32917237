/* When turns end. Each story is a timer, some players, what they do, and what they are told. */
#include "support.h"

/* The steps: a number waits that many ms; f1 finishes seat 1, u unfinishes, r resigns, a turns
 * autopilot on, o comes online, j joins as that player; P pauses, R resumes, E ends the turn, X5
 * extends by 5 ms; D5 is 5 ms of downtime, and a restart with a grace of 2 s. */
static const struct story {
    const char *name, *settings;
    int players;
    const char *steps, *told;
} stories[] = {
#define BASIC "'timer': {'type': 'BasicTurnTimer', 'length': 1}"
#define FINISHED "'timer': {'type': 'Players-Finished'}"
#define THRESHOLD "'timer': {'type': 'threshold', 'percent': 50, 'grace': 1, 'max_length': 10}"
#define CALENDAR "'timer': {'type': 'calendar', 'every': '5s'}"
    {"basic ignores finishing", BASIC, 2, "f1 f2 2500", "ended:deadline@1000 ended:deadline@2000"},
    {"all must finish", FINISHED, 2, "f1 99999 u1 f2 1 f1", "ended:all_finished@100000"},
    {"bots are not waited for", FINISHED ", 'bots': 2", 1, "f1", "ended:all_finished@0"},
    {"empty seats are not waited for", FINISHED ", 'seats': 5, 'start': 'now'", 2, "f1 f2",
     "ended:all_finished@0"},
    {"a resignation is judged at once, and for good", FINISHED, 3, "f1 f2 5 r3 5 f1 f2",
     "ended:all_finished@5 ended:all_finished@10"},
    {"so is autopilot", FINISHED, 2, "f1 5 a2", "ended:all_finished@5"},
    {"with nobody playing nothing ends early", FINISHED, 2, "a1 a2 99999", ""},
    {"bots alone follow the clock", "'bots': 2, 'timer': {'max_length': 3}", 0, "6000",
     "ended:deadline@3000 ended:deadline@6000"},
    {"the offline count until they are away", FINISHED ", 'away_after': 4", 2,
     "o1 f1 5000 f1 o2 f1 99999", "ended:all_finished@4000 ended:all_finished@5000"},
    {"min_players", "'seats': 3, 'start': 'now', 'timer': {'min_players': 2}", 1, "f1 5 j2 5 f2",
     "ended:all_finished@10"},
    {"the game is over when all players are dead", FINISHED ", 'bots': 2", 1, "r1",
     "ended:all_finished@0 over"},
    {"unless others can join", FINISHED ", 'bots': 2, 'seats': 2, 'start': 'now'", 1, "r1 j2 f2",
     "ended:all_finished@0"},
    {"threshold fires once, and holds", THRESHOLD ", 'seats': 5, 'start': 'now'", 4,
     "f1 100 f2 100 u1 u2 j5 f3 f4 f5 900", "threshold@100 ended:deadline@1100"},
    {"a death can reach the threshold", THRESHOLD, 3, "f1 7 r3 1000",
     "threshold@7 ended:deadline@1007"},
    {"threshold never lengthens a turn", THRESHOLD, 2, "9500 f1 500", "ended:deadline@10000"},
    {"threshold needs one finish", "'timer': {'type': 'threshold', 'percent': 0, 'grace': 1}", 3,
     "5000 f1 1000", "threshold@5000 ended:deadline@6000"},
    {"a countdown begun in a pause waits", THRESHOLD, 2, "P 50 f1 5000 R 1000",
     "paused@0 threshold@50 resumed@5050 ended:deadline@6050"},
    {"a countdown beats an extension", THRESHOLD, 2, "X60000 f1 1000",
     "extended@0 threshold@0 ended:deadline@1000"},
    {"pauses give nobody a fresh clock", BASIC, 2, "400 P 1000 R P P 1000 R R 600",
     "paused@400 resumed@1400 paused@1400 resumed@2400 ended:deadline@3000"},
    {"a pause holds the EOT", FINISHED, 2, "P f1 f2 50 R",
     "paused@0 resumed@50 ended:all_finished@50"},
    {"a turn ended in a pause begins paused", BASIC, 2, "P E 5000 R 1000",
     "paused@0 ended:admin@0 resumed@5000 ended:deadline@6000"},
    {"an extension is for one turn", BASIC, 2, "X500 2500",
     "extended@0 ended:deadline@1500 ended:deadline@2500"},
    {"calendar keeps its slots", CALENDAR, 2, "f1 f2 700 E 9300",
     "ended:admin@700 ended:deadline@5000 ended:deadline@10000"},
    {"calendar may end early", "'timer': {'type': 'calendar', 'end_early': true}", 2, "f1 3 f2",
     "ended:all_finished@3"},
    {"calendar resumes to its next slot", CALENDAR, 2, "P 1000 R P 11000 R 3000",
     "paused@0 resumed@1000 paused@1000 resumed@12000 ended:deadline@15000"},
    {"calendar can be extended", CALENDAR, 2, "X6000 15000",
     "extended@0 ended:deadline@11000 ended:deadline@15000"},
    {"warnings", "'timer': {'max_length': 10, 'warnings': [1, 60, 5]}", 2, "9500 X2000 2500",
     "warning@5000 warning@9000 extended@9500 warning@11000 ended:deadline@12000"},
    {"a countdown skips the warnings that it passes",
     "'timer': {'type': 'threshold', 'percent': 50, 'grace': 3, 'warnings': [5, 1]}", 2, "f1 3000",
     "threshold@0 warning@2000 ended:deadline@3000"},
    {"a far deadline survives a restart", THRESHOLD, 2, "D3000 7000", "ended:deadline@10000"},
    {"a near one moves to the end of the grace", THRESHOLD, 2, "D9000 2000",
     "restart@9000 ended:deadline@11000"},
    {"missed slots are one EOT", CALENDAR, 2, "D61000 4000",
     "restart@61000 ended:deadline@63000 ended:deadline@65000"},
    {"the grace is never more than the turn's length", BASIC, 2, "D50000 D500 1000",
     "restart@50000 restart@50500 ended:deadline@51500"},
    {"downtime makes nobody away", FINISHED ", 'away_after': 4", 2, "f1 D60000 o1 4000",
     "ended:all_finished@64000"},
};

static void take_step(table *t, const char *step)
{
    int number = (int)g_ascii_strtoll(step + !g_ascii_isdigit(*step), NULL, 10);
    const th_input inputs[] = {
        {TH_INPUT_FINISH, .seat = number, .finish.turn = th_game_turn(t->game), .finish.on = true},
        {TH_INPUT_FINISH, .seat = number, .finish.turn = th_game_turn(t->game)},
        {TH_INPUT_RESIGN, .seat = number},
        {TH_INPUT_AUTOPILOT, .seat = number, .autopilot.on = true},
        {TH_INPUT_PRESENCE, .seat = number, .presence.on = true},
        {TH_INPUT_JOIN, .join.player = number, .join.name = step},
        {TH_INPUT_PAUSE, .pause.on = true},
        {.type = TH_INPUT_PAUSE},
        {.type = TH_INPUT_END_TURN},
        {TH_INPUT_EXTEND, .extend.ms = number},
        {TH_INPUT_RESTART, .restart.grace_ms = 2000},
    };
    const char *letters = "furaojPREXD";

    if (*step == 'D')
        t->now = (th_time){t->now.wall_ms + number, t->now.steady_ms + number};
    if (g_ascii_isdigit(*step))
        wait_ms(t, number);
    else
        ck_assert_msg(submit(t, inputs[strchr(letters, *step) - letters]) == TH_OK, "%s: %s", step,
                      t->error.message);
}

START_TEST(each_story_is_told_as_written)
{
    const struct story *story = &stories[_i];
    g_autofree char *settings = g_strconcat(
        "'options': {'fighters': {'name': 'Ox', 'hp': 99999}}, ", story->settings, NULL);
    g_autoptr(table) t = table_new(settings, story->players);
    g_auto(GStrv) steps = g_strsplit(story->steps, " ", -1);

    for (char **step = steps; *step; step++)
        take_step(t, *step);
    ck_assert_msg(strcmp(g_strchomp(t->told->str), story->told) == 0, "%s: told \"%s\"",
                  story->name, t->told->str);
}
END_TEST

void add_timer_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_story_is_told_as_written, 0, G_N_ELEMENTS(stories));
}
