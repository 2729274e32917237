#include "game/spec.h"

#include "base/check.h"
#include "base/json.h"
#include "base/random.h"
#include "base/text.h"
#include "base/view_files.h"
#include "game/proposals.h"
#include "game/spec_timers.h"
#include "timer/schedule.h"

#include <string.h>

#define USUAL_SEATS 2

const char *const th_mode_names[] = {"simultaneous", "sequential", NULL};
const char *const th_live_keys[] = {
    "title",        "timer",           "away_after",    "repeat",      "missed_turns",
    "start_at",     "hosted",          "forfeit",       "on_lapse",    "on_away",
    "play_on",      "abandon_after",   "proposal_time", "description", "timers",
    "bot",          "bot_delay",       "players",       "unlisted",    "made_by",
    "remove_after", "min_reliability", "tournament",    NULL};
const char *const th_proposal_kind_names[] = {"draw", "pause",   "extend", "abort",
                                              "undo", "rematch", "remove", NULL};
const char *const th_seating_names[] = {"joined", "chosen", "random", NULL};
const char *const th_script_keys[] = {"script", "files", "version", "budget", NULL};
static const char *const maker_names[] = {"anybody", "match", "admin", NULL};
static const char *const lapse_names[] = {"bot", "resign", NULL};
static const char *const away_names[] = {"skip", "bot", "resign", NULL};
static const char *const start_names[] = {"full", "now", NULL};

static const th_setting budget_settings[] = {
    {"steps", TH_INTEGER, .min = 100000, .max = 2000000000, .fallback = "100000000"},
    {"memory", TH_INTEGER, .min = 1, .max = 4096, .fallback = "64"},
    {0},
};

static const char *const bot_names[] = {"plain", "random", "search", NULL};

const th_setting th_bot_settings[] = {
    {TH_FIELD(th_bot_spec, type, TH_CHOICE), .choices = bot_names, .fallback = "plain"},
    {TH_FIELD(th_bot_spec, playouts, TH_INTEGER), .min = 1, .max = TH_MAX_PLAYOUTS},
    {TH_FIELD(th_bot_spec, level, TH_INTEGER), .min = 1, .max = TH_MAX_LEVEL},
    {"max_time", TH_DURATION, TH_MEMBER(th_bot_spec, max_time_ms), .min = 10, .max = TH_MINUTE_MS,
     .fallback = "5s"},
    {0},
};

const th_setting th_spec_settings[] = {
    {"name", TH_TEXT, .required = true, .min = 1, .max = TH_MAX_ID},
    {"ruleset", TH_TEXT, .required = true, .min = 1, .max = 256},
    {"title", TH_TEXT, .min = 1, .max = TH_MAX_TITLE},
    {"description", TH_TEXT, .min = 1, .max = 500},
    {"password", TH_TEXT, .min = 1, .max = TH_MAX_PASSWORD},
    {TH_FIELD(th_spec, mode, TH_CHOICE), .choices = th_mode_names},
    {TH_FIELD(th_spec, seats, TH_INTEGER), .max = TH_MAX_SEATS},
    {TH_FIELD(th_spec, bots, TH_INTEGER), .max = TH_MAX_SEATS, .fallback = "0"},
    {TH_FIELD(th_spec, start, TH_CHOICE), .choices = start_names, .fallback = "full"},
    {TH_FIELD(th_spec, repeat, TH_BOOLEAN), .fallback = "false"},
    {"away_after", TH_DURATION, TH_MEMBER(th_spec, away_after_ms), .fallback = "0"},
    {TH_FIELD(th_spec, missed_turns, TH_INTEGER), .max = 1000000, .fallback = "0"},
    {TH_FIELD(th_spec, hosted, TH_BOOLEAN)}, /* these six have their defaults in defaults.c */
    {TH_FIELD(th_spec, forfeit, TH_BOOLEAN)},
    {TH_FIELD(th_spec, on_lapse, TH_CHOICE), .choices = lapse_names},
    {TH_FIELD(th_spec, on_away, TH_CHOICE), .choices = away_names},
    {TH_FIELD(th_spec, play_on, TH_BOOLEAN)},
    {"abandon_after", TH_DURATION, TH_MEMBER(th_spec, abandon_after_ms)},
    {"remove_after", TH_DURATION, TH_MEMBER(th_spec, remove_after_ms), .fallback = "3d"},
    {"proposal_time", TH_DURATION, TH_MEMBER(th_spec, proposal_time_ms), .min = TH_SECOND_MS,
     .fallback = "1d"},
    {"start_at", TH_TEXT, .min = 1, .max = 100},
    {"players", TH_TEXT, .min = 1, .max = TH_MAX_NAME, .list = TH_MAX_SEATS},
    {"unlisted", TH_BOOLEAN},
    {"made_by", TH_CHOICE, .choices = maker_names},
    {TH_FIELD(th_spec, rated, TH_BOOLEAN)},
    {TH_FIELD(th_spec, abort_unplayed, TH_BOOLEAN)},
    {"bots_after", TH_DURATION, .min = TH_SECOND_MS},
    {.name = "season", .type = TH_GROUP},
    {.name = "idle_after", .type = TH_DURATION},
    {.name = "min_reliability", .type = TH_ANY},
    {"tournament", TH_TEXT, .min = 1, .max = TH_MAX_ID},
    {"seating", TH_CHOICE, .choices = th_seating_names},
    {.name = "teams", .type = TH_ANY},
    {.name = "proposals", .type = TH_ANY},
    {.name = "setup", .type = TH_ANY},
    {"takes_setup", TH_BOOLEAN},
    {.name = "seed", .type = TH_ANY},
    {"timer", TH_GROUP, .fallback = "{}"},
    {.name = "timers", .type = TH_GROUP},
    {TH_FIELD(th_spec, bot, TH_GROUP), .members = th_bot_settings},
    {"bot_delay", TH_DURATION, TH_MEMBER(th_spec, bot_delay_ms), .max = TH_MINUTE_MS,
     .fallback = "0"},
    {.name = "choices", .type = TH_GROUP},
    {TH_FIELD(th_spec, scheduler, TH_GROUP), .members = th_sched_settings, .fallback = "{}"},
    {"options", TH_GROUP, .fallback = "{}"},
    {.name = "script", .type = TH_GROUP},
    {"files", TH_TEXT, .min = TH_VIEW_HASH_DIGITS, .max = TH_VIEW_HASH_DIGITS},
    {"version", TH_TEXT, .min = 1, .max = TH_MAX_VERSION},
    {"budget", TH_GROUP, .members = budget_settings},
    {0},
};

const th_ruleset *th_ruleset_find(const th_catalog *catalog, const char *name)
{
    const th_ruleset *const *ruleset = catalog->rulesets;

    while (*ruleset && !th_same_word((*ruleset)->name, name))
        ruleset++;
    return *ruleset;
}

bool th_catalog_has_plugin(const th_catalog *catalog, const void *ruleset_or_timer)
{
    const void *const *plugin = catalog->plugins;

    while (plugin && *plugin && *plugin != ruleset_or_timer)
        plugin++;
    return plugin && *plugin;
}

static void set_default(json_t *object, const char *key, const char *text)
{
    if (text && !json_object_get(object, key))
        json_object_set_new(object, key, json_string(text));
}

int th_entry_seat_count(const json_t *entry)
{
    return (int)(th_get_integer(entry, "seats") + th_get_integer(entry, "bots"));
}

static void check_bot(const th_ruleset *ruleset, const json_t *bot, th_check *check)
{
    if (g_strcmp0(th_get_text(bot, "type"), bot_names[TH_BOT_SEARCH]) != 0) {
        if (json_object_get(bot, "level"))
            th_check_fail(check, "bot", "only a search has a level; add type = \"search\"");
        return;
    }
    if (!ruleset->actions)
        th_check_fail(check, "bot", "a search needs a list of actions, and %s gives none",
                      ruleset->name);
    else if (!ruleset->perfect_information && !ruleset->resample)
        th_check_fail(check, "bot",
                      "a search would see the secrets of %s; its rules must have "
                      "perfect_information = true, or a function resample",
                      ruleset->name);
}

static json_t *list_teams(const th_ruleset *ruleset, int seats)
{
    json_t *teams = json_array();

    for (int seat = 1; seat <= seats && seats <= TH_MAX_SEATS; seat++) {
        int team = ruleset->team(seat, seats);
        while ((int)json_array_size(teams) < MIN(team, seats))
            json_array_append_new(teams, json_array());
        json_array_append_new(json_array_get(teams, (size_t)team - 1), json_integer(seat));
    }
    return teams;
}

/* The entry has these, so that they are known without a game. */
static void take_declarations(const th_ruleset *ruleset, json_t *entry)
{
    int seats = th_entry_seat_count(entry);

    if (ruleset->team)
        json_object_set_new(entry, "teams", list_teams(ruleset, seats));
    if (ruleset->proposals)
        json_object_set_new(entry, "proposals", json_loads(ruleset->proposals, 0, NULL));
    if (ruleset->check_setup)
        json_object_set_new(entry, "takes_setup", json_true());
    else
        json_object_del(entry, "takes_setup");
}

void th_spec_check_rules(const th_ruleset *ruleset, json_t *entry, th_check *check)
{
    static const th_setting no_options[] = {{0}};

    json_object_set_new(entry, "ruleset", json_string(ruleset->name));
    set_default(entry, "mode", th_mode_names[ruleset->mode]);
    set_default(json_object_get(entry, "scheduler"), "order", th_order_names[ruleset->order]);
    if (!ruleset->both_modes &&
        !th_same_word(th_get_text(entry, "mode"), th_mode_names[ruleset->mode]))
        th_check_fail(check, "mode", "must be \"%s\" for %s", th_mode_names[ruleset->mode],
                      ruleset->name);

    th_check_enter(check, "options");
    th_check_settings(check, ruleset->options ? ruleset->options : no_options,
                      json_object_get(entry, "options"));
    th_check_leave(check);
    th_spec_merge_timers(ruleset, entry, check);
    take_declarations(ruleset, entry);
    check_bot(ruleset, json_object_get(entry, "bot"), check);
}

static void check_script(const th_catalog *catalog, json_t *entry, th_origin origin,
                         th_check *check)
{
    if (!json_object_get(entry, "budget")) {
        json_object_set_new(entry, "budget", json_object());
        th_check_settings(check, budget_settings, json_object_get(entry, "budget"));
    }
    if (origin == TH_FROM_OUTSIDE)
        catalog->scripted->check(entry, check);
    if (th_ruleset_find(catalog, th_get_text(entry, "ruleset")) && origin == TH_FROM_OUTSIDE)
        th_check_fail(check, "ruleset",
                      "there is a ruleset of that name already; rename the script");
}

void th_entry_default_seats(json_t *entry, int64_t fixed)
{
    if (!json_object_get(entry, "seats"))
        json_object_set_new(
            entry, "seats",
            json_integer(fixed ? MAX(fixed - th_get_integer(entry, "bots"), 1) : USUAL_SEATS));
}

static void check_rules(const th_catalog *catalog, json_t *entry, th_origin origin, th_check *check)
{
    const char *name = th_get_text(entry, "ruleset");
    const th_ruleset *ruleset = th_ruleset_find(catalog, name);

    if (catalog->scripted && (json_object_get(entry, "script") || g_str_has_suffix(name, ".lua") ||
                              (!ruleset && th_check_has_reader(check)))) {
        check_script(catalog, entry, origin, check);
    } else if (ruleset) {
        th_entry_default_seats(entry, 0);
        th_spec_check_rules(ruleset, entry, check);
        if (ruleset->check && origin == TH_FROM_OUTSIDE)
            ruleset->check(entry, check);
        for (const char *const *key = th_script_keys; *key; key++) {
            if (json_object_get(entry, *key))
                th_check_fail(check, *key, "is only for a Lua script");
        }
    } else {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (const th_ruleset *const *known = catalog->rulesets; *known; known++)
            g_ptr_array_add(names, (char *)(*known)->name);
        g_ptr_array_add(names, "NAME.lua");
        g_ptr_array_add(names, NULL);
        th_check_unknown(check, "ruleset", name, (const char *const *)names->pdata);
    }
}

static void check_seed(json_t *entry, th_check *check)
{
    const json_t *seed = json_object_get(entry, "seed");

    if (json_is_integer(seed)) {
        g_autofree char *digits = th_json_text(seed);
        json_object_set_new(entry, "seed", json_string(digits));
    } else if (seed && (json_string_length(seed) == 0 || json_string_length(seed) > TH_MAX_SEED ||
                        !th_text_is_plain(json_string_value(seed)))) {
        th_check_fail(check, "seed", "must be a whole number, or a quoted line of 1 to %d bytes",
                      TH_MAX_SEED);
    }
}

static void check_seats(const json_t *entry, th_check *check)
{
    int64_t seats = th_get_integer(entry, "seats");
    int64_t all = seats + th_get_integer(entry, "bots");

    if (all < 1 || all > TH_MAX_SEATS)
        th_check_fail(check, "seats", "seats and bots together must be from 1 to %d", TH_MAX_SEATS);
    if (th_get_integer(json_object_get(entry, "timer"), "min_players") > MAX(seats, 1))
        th_check_fail(check, "timer.min_players", "must be at most %d, the number of seats",
                      (int)seats);
}

static void check_teams(const json_t *entry, th_check *check)
{
    const json_t *teams = json_object_get(entry, "teams");
    int seats = th_entry_seat_count(entry);
    g_autofree bool *is_placed = g_new0(bool, seats + 1);
    bool is_sound = true;
    int64_t placed = 0;
    size_t index;
    json_t *team;

    json_array_foreach(teams, index, team) {
        is_sound &= json_array_size(team) > 0;
        for (size_t i = 0; is_sound && i < json_array_size(team); i++, placed++) {
            json_int_t seat = json_integer_value(json_array_get(team, i));
            is_sound = seat >= 1 && seat <= seats && !is_placed[seat];
            is_placed[is_sound ? seat : 0] = true;
        }
    }
    if (teams && (!is_sound || placed != seats))
        th_check_fail(check, "teams", "must be lists of seats, with each from 1 to %d in one",
                      (int)seats);
}

static void check_proposals(const json_t *kinds, th_check *check)
{
    bool is_sound = !kinds || json_is_array(kinds);

    for (size_t i = 0; i < json_array_size(kinds); i++) {
        const char *kind = json_string_value(json_array_get(kinds, i));
        is_sound &= kind && g_strv_contains(th_proposal_kind_names, kind);
    }
    if (!is_sound)
        th_check_fail(check, "proposals",
                      "must be a list, of which each is " TH_PROPOSAL_KIND_LIST);
}

/* In a tournament, any other kind would hold up the round, or change who plays in it. */
bool th_entry_allows(const json_t *entry, const char *kind)
{
    const json_t *kinds = json_object_get(entry, "proposals");

    if (json_object_get(entry, "tournament") && strcmp(kind, "draw") != 0)
        return false;
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        if (g_strcmp0(json_string_value(json_array_get(kinds, i)), kind) == 0)
            return true;
    }
    return !kinds;
}

th_seating th_entry_seating(const json_t *entry)
{
    if (th_get_text(entry, "seating"))
        return (th_seating)th_word_index(th_get_text(entry, "seating"), th_seating_names);
    return json_object_get(entry, "teams") ? TH_SEATING_CHOSEN : TH_SEATING_JOINED;
}

/* The other timers always have a deadline. */
bool th_entry_has_time_limit(const json_t *entry)
{
    const json_t *timer = json_object_get(entry, "timer");
    const char *type = th_get_text(timer, "type");

    return (g_strcmp0(type, "players_finished") != 0 && g_strcmp0(type, "threshold") != 0) ||
           th_get_duration_ms(timer, "max_length") > 0;
}

static void check_rated(const json_t *entry, th_check *check)
{
    static const char *const policies[] = {"on_lapse", "on_away"};

    if (th_get_boolean(entry, "hosted"))
        th_check_fail(check, "hosted", "cannot be true in a rated game");
    for (size_t i = 0; i < G_N_ELEMENTS(policies); i++) {
        if (g_strcmp0(th_get_text(entry, policies[i]), "bot") == 0)
            th_check_fail(check, policies[i], "cannot be \"bot\" in a rated game");
    }
    if (!th_entry_has_time_limit(entry))
        th_check_fail(check, "rated",
                      "needs a time limit; give the timer a max_length, or use a bank");
    if (th_get_integer(entry, "seats") < 2 || th_get_integer(entry, "bots") > 0)
        th_check_fail(check, "rated", "needs two seats or more, and no bots");
}

const char *th_entry_maker(const json_t *entry)
{
    if (th_get_text(entry, "made_by"))
        return th_get_text(entry, "made_by");
    return th_get_boolean(entry, "rated") ? "match" : "anybody";
}

bool th_spec_check(const th_catalog *catalog, json_t *entry, th_origin origin, th_check *check)
{
    size_t before = th_check_count(check);

    th_check_settings(check, th_spec_settings, entry);
    if (!json_is_object(entry))
        return false;

    const char *name = th_get_text(entry, "name");
    if (name && !th_is_id(name))
        th_check_fail(check, "name", "must be " TH_ID_RULE "; anything else can go in \"title\"");
    set_default(entry, "title", name);
    check_seed(entry, check);
    g_autofree char *start_at =
        th_get_text(entry, "start_at")
            ? th_check_instant(check, "start_at", th_get_text(entry, "start_at"))
            : NULL;
    if (start_at)
        json_object_set_new(entry, "start_at", json_string(start_at));
    th_check_enter(check, "timer");
    th_timer_check(catalog, json_object_get(entry, "timer"), origin, check);
    th_check_leave(check);
    if (th_get_text(entry, "ruleset"))
        check_rules(catalog, entry, origin, check);
    th_entry_default_seats(entry, 0);
    th_spec_check_timers(catalog, json_object_get(entry, "timers"), origin, check);
    check_seats(entry, check);
    check_teams(entry, check);
    check_proposals(json_object_get(entry, "proposals"), check);
    if (th_get_boolean(entry, "rated") && origin == TH_FROM_OUTSIDE)
        check_rated(entry, check);
    return th_check_count(check) == before;
}

void th_spec_read(const th_catalog *catalog, json_t *entry, th_spec *spec)
{
    const th_ruleset *named = th_ruleset_find(catalog, th_get_text(entry, "ruleset"));

    *spec = (th_spec){.entry = entry,
                      .ruleset =
                          named && !json_object_get(entry, "script") ? named : catalog->scripted};
    th_settings_read(th_spec_settings, entry, spec);
    spec->is_in_tournament = json_object_get(entry, "tournament");
}
