/* Time, and all that goes wrong in it. */
#include "../support/disk.h"
#include "base/check.h"
#include "seasons.h"
#include "sim.h"

#include <glib/gstdio.h>

#define LEDGER "'seats': 12, 'start': 'now', "

/* In a timer, each @ is its length. The ledgers always have a free seat, and so never end; the
 * others repeat. */
const sim_game sim_games[GAMES] = {
    {"l0", LEDGER "'ruleset': 'ledger', 'bots': 1, 'missed_turns': 4",
     "'type': 'basic', 'length': '@'", BY_LENGTH, 3},
    {"l1", LEDGER "'ruleset': 'ledger', 'scheduler': {'order': 'meter', 'ties': 'coin'}",
     "'type': 'threshold', 'percent': 50, 'grace': '30s', 'max_length': '@', 'warnings': '20s'",
     BY_LENGTH, 5, true},
    {"l2", LEDGER "'ruleset': 'ledger', 'mode': 'sequential', 'away_after': '1h'",
     "'max_length': '@'", BY_LENGTH, 2, true},
    {"l3", LEDGER "'ruleset': 'ledger', 'scheduler': {'order': 'ranked'}",
     "'type': 'calendar', 'at': ['02:30', '12:00'], 'timezone': 'Europe/Berlin'", BY_SLOT},
    {"arena", "'ruleset': 'arena', 'bots': 1",
     "'type': 'bank', 'initial': '5m', 'increment': '10s'", BY_OTHER, 4, true},
    {"tactics", "'ruleset': 'tactics', 'seats': 1, 'missed_turns': 2", "'max_length': '@'",
     BY_LENGTH, 40, true},
    {"tictactoe", "'ruleset': 'tictactoe.lua'",
     "'max_length': '@', 'quiet': {'from': '23:00', 'to': '08:00', 'timezone': 'America/New_York'}",
     BY_OTHER, 12, true},
    {"conquest", "'ruleset': 'conquest.lua', 'bots': 1, 'options': {'turns': 6}",
     "'type': 'basic', 'length': '@'", BY_LENGTH, 60},
};

/* For tournaments, and for the contestants. @ and # stand for these numbers of units. */
#define CONTEST_UNITS 4
#define ABANDON_UNITS 40
static const char presets[] =
    "{'name': 't', 'ruleset': 'tictactoe.lua', 'timer': {'max_length': '#'}, 'season': {'every': "
    "'#'}},"
    "{'name': 'r', 'ruleset': 'ledger', 'seats': 12, 'min_reliability': " G_STRINGIFY(
        MEMBERS_RELIABILITY) "},"
                             "{'name': 'c-tictactoe', 'ruleset': 'tictactoe.lua', 'away_after': "
                             "'@', 'remove_after': '1s', "
                             "'abandon_after': '#'},"
                             "{'name': 'c-bluff', 'ruleset': 'bluff.lua', 'bots': 1, 'bot_delay': "
                             "'1s', 'missed_turns': 2, "
                             "'timer': {'max_length': '@'}, 'timers': {'challenge': {'max_length': "
                             "'@'}}, "
                             "'options': {'goal': 8}, 'abandon_after': '#'},"
                             "{'name': 'c-connect4', 'ruleset': 'connect4.lua', 'options': "
                             "{'columns': 4}, 'bot': {'type': "
                             "'search', 'playouts': 3}, 'timer': {'type': 'bank', 'initial': '#'}, "
                             "'abandon_after': '#'},"
                             "{'name': 'c-spades', 'ruleset': 'spades', 'seats': 3, 'bots': 1, "
                             "'options': {'goal': 50}, "
                             "'missed_turns': 2, 'on_lapse': 'resign', 'timer': {'max_length': "
                             "'@'}, 'abandon_after': '#'},"
                             "{'name': 'c-werewolf', 'ruleset': 'werewolf', 'seats': 3, 'bots': 4, "
                             "'seating': 'random', "
                             "'missed_turns': 2, 'timer': {'max_length': '@'}, 'timers': {'night': "
                             "{'max_length': '@'}}, "
                             "'abandon_after': '#'},"
                             "{'name': 'c-arena', 'ruleset': 'arena', 'mode': 'sequential', "
                             "'missed_turns': 2, "
                             "'on_lapse': 'resign', 'timer': {'max_length': '@'}, 'abandon_after': "
                             "'#'},"
                             "{'name': 'c-ledger', 'ruleset': 'ledger', 'seats': 3, 'away_after': "
                             "'@', 'on_away': 'resign', "
                             "'timer': {'type': 'basic', 'length': '@'}, 'play_on': false, "
                             "'abandon_after': '#'}";

static void put_length(GString *text, const char *mark, int64_t ms)
{
    g_autofree char *length = g_strdup_printf("%" G_GINT64_FORMAT "ms", ms);

    g_string_replace(text, mark, length, 0);
}

static th_clocks read_clocks(void *s, bool needs_wall G_GNUC_UNUSED)
{
    return ((sim *)s)->clocks;
}

static th_config *make_config(sim *s)
{
    g_autoptr(th_check) check = th_check_new(sim_now_ms(s));
    g_autoptr(GString) text =
        g_string_new("{'server': {'keep_finished': '30d'}, 'accounts': {'token_lifetime': "
                     "'3650d'}, 'limits': {'chat_per_minute': 0, 'sign_in_time': 0}, "
                     "'push': {'hosts': ['*.push.invalid']}, 'games': [");
    th_error error;

    for (const sim_game *game = sim_games; game < sim_games + GAMES; game++) {
        g_string_append_printf(
            text,
            "%s{'name': '%s', 'seed': %u, 'repeat': true, 'hosted': true, 'on_away': 'skip', "
            "'play_on': false, %s, 'timer': {%s}}",
            game > sim_games ? "," : "", game->name, s->seed, game->entry, game->timer);
        put_length(text, "@", game->units * s->unit_ms * s->stretch);
    }
    g_string_append_printf(text, "], 'presets': [%s", presets);
    put_length(text, "@", CONTEST_UNITS * s->unit_ms);
    put_length(text, "#", ABANDON_UNITS * s->unit_ms);
    json_auto_t *root =
        json_loads(g_strdelimit(g_string_append(text, "]}")->str, "'", '"'), 0, NULL);
    th_config *config = th_config_from_json(root, s->folder, sim_catalog(), check);
    if (!th_check_passed(check, TH_CONFLICT, &error))
        sim_fail(s, "%s", error.message);
    /* Set by hand, since a build without libcurl would refuse it. */
    json_object_set_new(config->settings, "webhooks",
                        config->webhooks = json_pack("[{ss}]", "id", "model"));
    return config;
}

/* Runs some of the jobs that wait, in any order. Any may be left waiting for many passes. */
static void run_jobs(sim *s)
{
    for (int count = sim_below(s, (int)s->jobs->len + 2); count > 0 && s->jobs->len > 0; count--)
        jobs_run(s->jobs, (guint)sim_below(s, (int)s->jobs->len));
}

static sim_club club_of(sim *s)
{
    return (sim_club){&s->tournament, s->chance, sim_now_ms(s)};
}

static void read_members(sim *s)
{
    for (int i = 0; i < MEMBERS; i++) {
        const char *fault = member_read(&s->members[i], club_of(s));
        if (fault)
            sim_fail(s, "%s", fault);
    }
}

static void pass(sim *s)
{
    run_jobs(s);
    th_server_pass(s->server);
    for (int i = 0; i < CLIENTS; i++)
        sim_read(&s->clients[i]);
    read_members(s);
    model_check(s, false);
}

static void move_clocks(sim *s, int64_t us)
{
    s->clocks = (th_clocks){s->clocks.wall_us + us, s->clocks.monotonic_us + us};
}

static void wait_ms(sim *s, int64_t ms)
{
    for (int64_t left_us = ms * 1000, passes = 0;; pass(s)) {
        int64_t idle_us = s->jobs->len > 0 ? 0 : th_server_idle_us(s->server);
        if (idle_us > 0)
            model_check(s, true);
        move_clocks(s, MIN(idle_us, left_us));
        if (idle_us > left_us)
            return;
        left_us -= idle_us;
        passes = idle_us > 0 ? 0 : passes + 1;
        if (passes > 5000)
            sim_fail(s, "the server spins");
    }
}

static void on_applied(void *s, const th_error *error G_GNUC_UNUSED)
{
    ((sim *)s)->is_applying = false;
}

static void apply_config(sim *s)
{
    s->is_applying = true;
    th_server_configure(s->server, s->config, (th_entries_request){NULL, on_applied, s});
}

static void start(sim *s)
{
    g_autofree char *path = g_build_filename(s->folder, TH_DATABASE_NAME, NULL);
    th_error error;

    s->environment = (th_environment){s->config,
                                      sim_catalog(),
                                      th_store_open(path, TH_DB_WRITER, &error),
                                      {model_log, s},
                                      read_clocks,
                                      s,
                                      jobs_executor(s->jobs)};
    s->server = s->environment.store ? th_server_new(&s->environment, &error) : NULL;
    if (!s->server)
        sim_fail(s, "it does not start: %s", error.message);
    model_restarted(s);
    contests_recover(s);
    for (apply_config(s); s->is_applying;)
        pass(s);
}

typedef enum { STOP, KILL, POWER_CUT } ending;

static void end(sim *s, ending how)
{
    if (how == STOP) {
        th_server_stop(s->server);
        jobs_run_all(s->jobs, s->server);
    } else {
        disk_break(1, true);
    }
    for (int i = 0; i < CLIENTS; i++) {
        sim_read(&s->clients[i]);
        sim_disconnect(&s->clients[i]);
    }
    read_members(s);
    for (int i = 0; i < MEMBERS; i++)
        member_disconnect(&s->members[i]);
    jobs_free_server(s->jobs, g_steal_pointer(&s->server));
    g_clear_pointer(&s->environment.store, th_store_close);
    if (how == POWER_CUT)
        disk_lose_unsynced();
    disk_mend();
    s->faulty = false;
}

static void stir(sim *s)
{
    for (int count = 1 + sim_below(s, 4); count > 0; count--)
        sim_stir(&s->clients[sim_below(s, 25) ? sim_below(s, PLAYERS) : PLAYERS]);
    sim_stir(&s->clients[CHEATER + MAX(sim_below(s, CONTESTANTS + 1) - 1, 0)]);
    if (sim_below(s, 3) == 0)
        member_stir(&s->members[sim_below(s, MEMBERS)], club_of(s), s->server);
}

/* With steps at any stage; and half of the time, in the middle of a commit. */
static void go_down(sim *s, ending how)
{
    stir(s);
    s->faulty = how != STOP && sim_below(s, 2);
    if (s->faulty)
        disk_break(1 + sim_below(s, 12), true);
    for (int passes = sim_below(s, 6); passes > 0; passes--)
        pass(s);
    run_jobs(s);
    end(s, how);

    int64_t down_ms = sim_below(s, 4) ? sim_below(s, 60000) : sim_below(s, 72) * TH_HOUR_MS;
    s->down_ms += down_ms;
    move_clocks(s, down_ms * 1000);
    start(s);
    if (sim_below(s, 2))
        wait_ms(s, 0);
}

static void fill_disk(sim *s)
{
    th_error error;

    s->faulty = true;
    disk_break(1 + sim_below(s, 30), sim_below(s, 2));
    for (int rounds = sim_below(s, 20); rounds > 0; rounds--) {
        stir(s);
        wait_ms(s, sim_below(s, 3000));
    }
    disk_mend();
    wait_ms(s, 1000);
    s->faulty = false;
    if (!th_server_is_healthy(s->server, &error))
        sim_fail(s, "it has not recovered from a full disk");
}

static void reload(sim *s)
{
    if (s->is_applying)
        return;
    s->stretch = 3 - s->stretch;

    g_autoptr(th_config) old = s->config;
    s->config = make_config(s);
    s->model->steered = true;
    apply_config(s);
}

static void step_clock(sim *s)
{
    int64_t by_ms = (sim_below(s, 2) ? 1 : -1) * (int64_t)(100 + sim_below(s, 3 * TH_HOUR_MS));

    wait_ms(s, 0);
    s->clocks.wall_us += by_ms * 1000;
    model_clock_stepped(s, by_ms);
}

static void mishap(sim *s)
{
    int kind = sim_below(s, 6);

    s->faults++;
    if (kind <= POWER_CUT)
        go_down(s, (ending)kind);
    else
        (kind == 3 ? fill_disk : kind == 4 ? reload : step_clock)(s);
}

static void audit_tournaments(sim *s)
{
    th_db *db = th_store_begin_read(s->environment.store);
    g_autofree char *fault = tournaments_audit(db, &s->rounds);
    th_error error;

    fault = fault ? fault : g_strdup(seasons_audit(db, "t", &s->seasons));
    if (!th_store_end(s->environment.store, db, &error) || fault)
        sim_fail(s, "%s", fault ? fault : error.message);
}

void sim_run(sim *s, int64_t span_ms)
{
    static const char *const suffixes[] = {"", "-wal", "-shm"};

    for (int i = 0; i < MEMBERS; i++)
        s->members[i].number = i;
    disk_plan(0, false);
    s->jobs = g_ptr_array_new();
    s->config = make_config(s);
    start(s);
    while (s->clocks.monotonic_us / 1000 < span_ms + s->down_ms) {
        if (sim_below(s, 150) == 0)
            mishap(s);
        stir(s);
        /* Often a request finds others under way; and now and then the server is late. */
        for (int passes = sim_below(s, 3); passes > 0; passes--)
            pass(s);
        if (sim_below(s, 40) == 0)
            move_clocks(s, sim_below(s, 1000) * s->unit_ms);
        else if (sim_below(s, 4))
            wait_ms(s,
                    sim_below(s, 3) ? sim_below(s, 2000) : sim_below(s, 3000) * s->unit_ms / 1000);
    }
    end(s, STOP);
    start(s);
    wait_ms(s, (2 * ABANDON_UNITS + 1) * s->unit_ms);
    s->model->contested = true;
    wait_ms(s, 0);
    wait_ms(s, 1000);
    contests_audit(s);
    audit_tournaments(s);
    model_audit(s);
    end(s, STOP);
    th_config_unref(s->config);
    g_ptr_array_unref(s->jobs);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *path = g_strconcat(s->folder, "/" TH_DATABASE_NAME, suffixes[i], NULL);
        g_remove(path);
    }
}
