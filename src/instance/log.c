/* What the admin's log says of a game. */
#include "base/duration.h"
#include "base/hash.h"
#include "base/json.h"
#include "instance/internal.h"

#define SLOW_EOT_US 10000

void th_instance_log(const th_instance *instance, th_level level, const char *format, ...)
{
    th_batch *batch = instance->batch;
    va_list args;

    if (batch->log.least && level < *batch->log.least)
        return;
    g_autoptr(GString) line = g_string_sized_new(120);
    va_start(args, format);
    g_string_append_vprintf(line, format, args);
    va_end(args);
    th_names_fill(&batch->namer, line, 0, TH_PLAIN_TEXT);
    th_log(&batch->log, level, "%s: %s", instance->record.id, line->str);
}

static void log_input(const th_instance *instance, const th_input *input, const th_outcome *outcome)
{
    const char *name = th_seat_name(instance->game, outcome->seat);

    if (input->type == TH_INPUT_JOIN) {
        th_instance_log(instance, TH_INFO, "%s joined, in seat %d", name, outcome->seat);
    } else if (input->type == TH_INPUT_LEAVE) {
        th_instance_log(instance, TH_INFO, "seat %d is free again", outcome->seat);
    } else if (input->type == TH_INPUT_RESIGN) {
        th_instance_log(instance, TH_INFO, "%s resigned", name);
    } else if (input->type == TH_INPUT_AUTOPILOT) {
        th_instance_log(instance, TH_INFO, "%s turned autopilot %s", name,
                        input->autopilot.on ? "on" : "off");
    } else if (input->by && th_outcome_event_count(outcome) > 0) {
        g_autofree char *event = th_names_filled(&instance->batch->namer,
                                                 th_outcome_event(outcome, 0)->json, TH_JSON_TEXT);
        th_instance_log(instance, TH_INFO, "%s", event);
    }
}

static bool is_routine(const th_outcome *outcome, int64_t took_us)
{
    return strcmp(outcome->ended, "all_finished") == 0 && took_us < SLOW_EOT_US;
}

void th_instance_log_outcome(const th_instance *instance, const th_input *input,
                             const th_outcome *outcome, int64_t took_us)
{
    const th_game *game = instance->game;

    log_input(instance, input, outcome);
    for (guint i = 0; i < th_outcome_event_count(outcome); i++) {
        const th_event_header *event = &th_outcome_event(outcome, i)->header;

        if (event->type == TH_EVENT_TIMED_OUT)
            th_instance_log(instance, TH_INFO, "%s is out, for lack of time",
                            th_seat_name(game, event->seat));
    }
    if (outcome->ended)
        th_instance_log(instance, is_routine(outcome, took_us) ? TH_DEBUG : TH_INFO,
                        "turn %" G_GINT64_FORMAT " ended (%s); its EOT took %d.%02d ms",
                        outcome->turn, outcome->ended, (int)(took_us / 1000),
                        (int)(took_us % 1000 / 10));
    if (outcome->started && outcome->turn == 0)
        th_instance_log(instance, TH_INFO, "began, with %d of %d seats taken",
                        th_game_roster(game)->joined, th_game_spec(game)->seats);
    if (outcome->deadline) {
        int64_t left_ms = th_clock_left_ms(th_game_clock(game), instance->now);
        g_autofree char *left =
            left_ms == TH_NEVER ? g_strdup("no limit") : th_duration_format(MAX(left_ms, 0));
        th_instance_log(instance, TH_INFO, "turn %" G_GINT64_FORMAT ": %s; time left: %s",
                        th_game_turn(game), outcome->deadline, left);
    }
    if (outcome->over) {
        g_autofree char *winners = th_json_text(th_game_winners(game));
        json_auto_t *result = th_game_result(game, 0);
        th_instance_log(instance, TH_INFO, "over; the winning seats: %s; the reason: %s", winners,
                        th_get_text(result, "reason"));
    }
}

void th_instance_log_trace(th_instance *instance)
{
    g_autofree char *trace = instance->game ? th_game_take_trace(instance->game) : NULL;

    /* A player can ask a question that fails as often as they like. */
    if (!trace || th_hash_text(TH_HASH_START, trace) == instance->trace_hash)
        return;
    instance->trace_hash = th_hash_text(TH_HASH_START, trace);
    g_auto(GStrv) lines = g_strsplit(trace, "\n", -1);
    for (char **line = lines; *line; line++)
        th_instance_log(instance, g_str_has_prefix(*line, "error: ") ? TH_WARNING : TH_INFO,
                        "rules: %s", *line);
}
