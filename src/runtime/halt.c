/* Taking a game out of play. */
#include "runtime/worker.h"

void th_instance_drop_game(th_instance *instance)
{
    for (GList *link = instance->subscriptions.head; link; link = link->next) {
        th_subscription *subscription = link->data;
        subscription->in_seat = (GList){0};
        subscription->seat = 0;
        subscription->view_hash = 0;
    }
    g_clear_pointer(&instance->game, th_game_free);
    g_clear_pointer(&instance->by_seat, g_free);
    g_clear_pointer(&instance->stored_seats, g_free);
    g_clear_pointer(&instance->waits, g_free);
    instance->changed = instance->views_stale = false;
    instance->unsaved = instance->unsaved_us = instance->next_seats_ms = 0;
    instance->roster_mark = 0;
}

void th_instance_halt(th_instance *instance, const char *why)
{
    th_record *record = &instance->record;
    g_auto(GStrv) lines = g_strsplit(why, "\n", -1);

    th_instance_log(instance, TH_ERROR, "halted: %s", lines[0]);
    for (char **line = lines + 1; lines[0] && *line; line++)
        th_instance_log(instance, TH_ERROR, "%s", *line);
    th_instance_log(instance, TH_ERROR,
                    "\"turnhostctl resume %s\" goes on from what can be read, and \"upgrade\" with "
                    "a corrected script",
                    record->id);
    g_free(record->fault);
    record->fault = g_strdup(why);
    th_instance_drop_game(instance);
    instance->is_loaded = true;
    record->status = TH_HALTED;
    record->progress.free = 0;
    record->progress.is_charging = false;
    record->progress.alarm = record->progress.deadline = TH_NO_ALARM;
    th_append_record(instance->append, record);
    th_append_progress(instance->append, &record->progress, NULL, 0);
    th_notify_plain(instance, "game.halted");
    th_outbox_add_message(instance, "game_halted", NULL);
}
