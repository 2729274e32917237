/* Taking a game out of play. */
#include "instance/internal.h"
#include "instance/journal.h"

#define ZONE_RETRY_MS (10 * TH_SECOND_MS)

void th_instance_drop_game(th_instance *instance)
{
    for (GList *link = instance->subscriptions.head; link; link = link->next) {
        th_subscription *subscription = link->data;
        subscription->in_seat = (GList){0};
        subscription->seat = 0;
        subscription->view_hash = 0;
        th_shown_view_clear(&subscription->shown);
    }
    g_clear_pointer(&instance->game, th_game_free);
    g_clear_pointer(&instance->by_seat, g_free);
    g_clear_pointer(&instance->stored_seats, g_free);
    g_clear_pointer(&instance->waits, g_free);
    instance->changed = instance->views_stale = false;
    instance->unsaved = instance->unsaved_us = instance->next_seats_ms = 0;
    instance->roster_mark = 0;
}

bool th_instance_awaits_zone(const th_instance *instance)
{
    return instance->record.fault && g_str_has_prefix(instance->record.fault, TH_ZONE_FAULT);
}

static void log_halt(const th_instance *instance)
{
    g_auto(GStrv) lines = g_strsplit(instance->record.fault, "\n", -1);

    th_instance_log(instance, TH_ERROR, "halted: %s", lines[0]);
    for (char **line = lines + 1; lines[0] && *line; line++)
        th_instance_log(instance, TH_ERROR, "%s", *line);
    if (!th_instance_awaits_zone(instance))
        th_instance_log(
            instance, TH_ERROR,
            "\"turnhostctl resume %s\" goes on from what can be read, and \"upgrade\" with "
            "a corrected script",
            instance->record.id);
}

/* The alarm that is stored is due at once, so that the next start looks for the zone. */
static void record_halt(th_instance *instance, const char *why)
{
    th_record *record = &instance->record;

    g_free(record->fault);
    record->fault = g_strdup(why);
    log_halt(instance);
    th_instance_drop_game(instance);
    instance->is_loaded = true;
    record->status = TH_HALTED;
    record->progress.free = 0;
    record->progress.is_charging = false;
    record->progress.alarm = record->progress.deadline = TH_NO_ALARM;
    if (th_instance_awaits_zone(instance))
        record->progress.alarm.steady_ms = instance->now.steady_ms;
    th_append_record(instance->append, record);
    th_append_progress(instance->append, &record->progress, NULL, 0);
    th_notify_plain(instance, "game.halted");
    th_outbox_add_message(instance, "game_halted", NULL);
}

void th_instance_halt(th_instance *instance, const char *why)
{
    if (instance->game || !th_instance_awaits_zone(instance) ||
        !g_str_equal(why, instance->record.fault))
        record_halt(instance, why);
    if (th_instance_awaits_zone(instance))
        instance->record.progress.alarm.steady_ms = instance->now.steady_ms + ZONE_RETRY_MS;
}
