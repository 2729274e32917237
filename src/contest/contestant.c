#include "contest/contestant.h"

#include "base/check.h"
#include "base/duration.h"

#include <string.h>

/* Puts what follows "search:" or "level:" into the bot's settings, which have yet to be checked. */
static bool read_effort(json_t *bot, const char *kind, const char *text, bool *is_timed,
                        th_error *error)
{
    bool is_level = g_str_equal(kind, "level");
    gint64 number;
    int64_t ms;

    json_object_del(bot, "level");
    json_object_del(bot, "playouts");
    if (g_ascii_string_to_signed(text, 10, INT32_MIN, INT32_MAX, &number, NULL))
        return json_object_set_new(bot, is_level ? "level" : "playouts", json_integer(number)) == 0;
    *is_timed = !is_level && th_duration_parse(text, &ms, NULL);
    if (*is_timed)
        return json_object_update_new(
                   bot, json_pack("{ss si}", "max_time", text, "playouts", TH_MAX_PLAYOUTS)) == 0;
    return th_fail(
        error, TH_INVALID_REQUEST,
        "a bot's effort is written as search:1000 for playouts, search:2s for time, or level:3");
}

static json_t *read_settings(const json_t *entry, const char *name, bool *is_timed, th_error *error)
{
    const json_t *named =
        json_object_get(json_object_get(json_object_get(entry, "choices"), "bot"), name);
    const json_t *own = json_object_get(entry, "bot");
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *lower = g_ascii_strdown(valid, -1);
    g_auto(GStrv) parts = g_strsplit(lower, ":", 2);
    const char *kind = parts[0] ? g_strstrip(parts[0]) : "";
    const char *type = g_str_equal(kind, "level") ? "search" : kind;
    json_auto_t *bot = own ? json_deep_copy(own) : json_object();

    if (named)
        return json_deep_copy(named);
    json_object_set_new(bot, "type", json_string(type));
    if (!g_str_equal(type, "search"))
        json_object_del(bot, "level");
    if ((type != kind || (parts[0] && parts[1])) &&
        !read_effort(bot, kind, parts[1] ? g_strstrip(parts[1]) : "", is_timed, error))
        return NULL;
    return json_incref(bot);
}

static int64_t now_us(void *unused G_GNUC_UNUSED)
{
    return g_get_monotonic_time();
}

bool th_contestant_read(const th_catalog *catalog, const json_t *entry, const char *name,
                        th_contestant *player, th_error *error)
{
    bool is_timed = false;

    *player = (th_contestant){name, .is_outside =
                                        g_ascii_strncasecmp(name, "exec:", strlen("exec:")) == 0};
    if (player->is_outside) {
        player->command = name + strlen("exec:");
        return *player->command ||
               th_fail(error, TH_INVALID_REQUEST, "exec: needs a command, as in exec:./mybot");
    }
    g_autoptr(th_check) check = th_check_new(0);
    json_auto_t *varied = json_deep_copy(entry);
    if (json_object_set_new(varied, "bot", read_settings(entry, name, &is_timed, error)) != 0)
        return false;
    th_spec_check(catalog, varied, TH_FROM_OUTSIDE, check);
    if (!th_check_passed(check, TH_INVALID_REQUEST, error))
        return false;
    th_settings_read(th_bot_settings, json_object_get(varied, "bot"), &player->bot);
    player->bot.now_us = is_timed ? now_us : NULL;
    /* It may think in the same turn as one that has a clock. */
    if (!is_timed)
        player->bot.max_time_ms = TH_DAY_MS;
    return true;
}
