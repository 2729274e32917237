#include "instance/configure.h"

#include "base/duration.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "instance/internal.h"
#include "instance/scripts.h"
#include "timer/timers.h"

static void set_password(th_instance *instance, const char *password)
{
    char *sealed = instance->record.password;

    if (password ? sealed && th_secret_matches(sealed, password) : !sealed)
        return;
    g_free(sealed);
    instance->record.password = password ? th_secret_seal(password) : NULL;
    th_append_record(instance->append, &instance->record);
    th_instance_log(instance, TH_INFO, "takes the config's new %s", "password");
}

/* A new timer counts from the next turn, which may be a surprise if it would not end this one then.
 */
static void warn_of_kept_slot(th_instance *instance, const json_t *entry)
{
    const th_clock *clock = th_game_clock(instance->game);
    const json_t *settings = json_object_get(entry, "timer");
    json_auto_t *memory = json_object();

    if (clock->ends != TH_ENDS_AT ||
        th_timer_find(instance->batch->context.catalog, settings) != &th_calendar_timer)
        return;
    int64_t deadline_ms = clock->ends_ms + clock->added_ms;
    th_deadline slot = th_calendar_timer.decide(
        &(th_turn){settings, memory, th_game_turn(instance->game), .began_ms = clock->began.wall_ms,
                   .since_ms = MAX(clock->since_ms, instance->now.wall_ms)});
    if (slot.ends != TH_ENDS_AT || slot.ms == deadline_ms || slot.ms == clock->ends_ms)
        return;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(deadline_ms / TH_SECOND_MS);
    g_autofree char *when = g_date_time_format(time, "%F %R UTC");
    g_autofree char *by = th_duration_format(MAX(slot.ms - deadline_ms, 0));
    if (slot.ms > deadline_ms)
        th_instance_log(instance, TH_WARNING,
                        "this turn still ends at %s, since a new timer counts from the next; "
                        "\"turnhostctl extend %s %s\" moves it to the new slot",
                        when, instance->record.id, by);
    else
        th_instance_log(instance, TH_WARNING,
                        "this turn still ends at %s, since a new timer counts from the next; "
                        "\"turnhostctl end-turn %s\" ends it sooner",
                        when, instance->record.id);
}

/* A changed view goes with the script that the game has, if that has not changed too. */
static void take_view(th_instance *instance, const json_t *entry)
{
    const json_t *own = th_game_spec(instance->game)->entry;
    json_auto_t *changed = json_copy((json_t *)own);
    th_error error;

    if (!th_json_differs(own, entry, "files") || th_json_differs(own, entry, "script") ||
        th_game_is_over(instance->game) ||
        json_object_set(changed, "files", json_object_get(entry, "files")) != 0)
        return;

    th_game *game = th_recover_game(instance, instance->game, changed, &error);
    if (!game)
        return;
    th_instance_log(instance, TH_INFO, "takes the config's new %s", "view");
    th_instance_install(instance, game, NULL, NULL);
}

/* Gives a game what it can take of a changed entry. True if that was all of it. */
static bool update(th_instance *instance, const json_t *given)
{
    json_auto_t *entry = th_game_complete_entry(instance->game, given);
    json_auto_t *own = json_incref(th_game_spec(instance->game)->entry);
    g_autoptr(GString) taken = g_string_new(NULL);
    g_autoptr(GString) left = g_string_new(NULL);
    th_error error;

    for (const th_setting *row = th_spec_settings; row->name; row++) {
        GString *list = th_word_index(row->name, th_live_keys) >= 0 ? taken : left;
        if (th_json_differs(own, entry, row->name) && !g_str_equal(row->name, "files") &&
            !g_str_equal(row->name, "version"))
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", row->name);
    }
    if (left->len > 0 && th_game_roster(instance->game)->joined == 0 &&
        th_game_seq(instance->game) == 0) {
        th_instance_log(instance, TH_INFO,
                        "has not been played yet, so it takes the config's new %s", left->str);
        th_instance_install_new(instance, given);
        return true;
    }
    if (th_json_differs(own, entry, "timer"))
        warn_of_kept_slot(instance, entry);
    if (taken->len > 0) {
        th_instance_log(instance, TH_INFO, "takes the config's new %s", taken->str);
        th_instance_apply(instance,
                          &(th_input){TH_INPUT_CONFIGURE, th_instance_time_before_due(instance),
                                      .configure.entry = entry},
                          &error);
    }
    if (instance->game)
        take_view(instance, entry);
    if (th_json_differs(own, entry, "script") && json_object_get(own, "script"))
        th_instance_log(
            instance, TH_WARNING,
            "keeps the script that it has; \"turnhostctl upgrade %s\" moves it to the config's",
            instance->record.id);
    if (left->len > 0 && strcmp(left->str, "script") != 0)
        th_instance_log(
            instance, TH_WARNING,
            "cannot take the config's new %s, and keeps what it was created with; give the "
            "entry another name for a new game",
            left->str);
    return left->len == 0;
}

char *th_entry_text(const json_t *entry, th_append *append)
{
    json_auto_t *packed = th_scripts_pack(entry, append);

    json_object_del(packed, "password");
    return th_json_text(packed);
}

static void keep_entry(th_instance *instance, json_t *entry, bool applied)
{
    g_autofree char *text = th_entry_text(entry, instance->append);

    th_db_put_entry(th_append_db(instance->append), instance->record.id, text, applied);
    json_decref(instance->config_entry);
    instance->config_entry = json_incref(entry);
}

bool th_instance_configure(th_instance *instance, th_entry_change c)
{
    g_autofree char *password = g_strdup(th_get_text(c.entry, "password"));

    if (!c.entry) {
        g_clear_pointer(&instance->config_entry, json_decref);
        return false;
    }
    json_object_del(c.entry, "password");
    if (!c.creates) {
        set_password(instance, password);
        keep_entry(instance, c.entry, instance->game && update(instance, c.entry));
        if (instance->game && th_game_is_over(instance->game))
            th_succession_carry_out(instance, th_succession_plan(instance));
        return false;
    }
    bool is_created = th_instance_create(instance, (th_new_game){c.name, c.entry, password});
    if (is_created)
        keep_entry(instance, c.entry, true);
    return is_created;
}
