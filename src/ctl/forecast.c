/* The scheduler on its own, for a designer who is balancing speeds. */
#include "ctl/ctl.h"
#include "sched/script.h"

#include <string.h>

#define DEFAULT_COUNT 20

/* With more actors than this, the table shows no meters. */
#define MAX_METERS 32

typedef struct {
    const json_t *script;
    json_t *sequence; /* NULL unless JSON is wanted */
    th_table *table;
    GPtrArray *names; /* of the actors whose meters are shown */
} report;

static void start_table(report *r)
{
    g_autoptr(GString) head = g_string_new("ROUND\tGO");
    size_t index;
    json_t *step;

    json_array_foreach(json_object_get(r->script, "steps"), index, step) {
        if (g_strcmp0(th_get_text(step, "op"), "add") == 0)
            g_ptr_array_add(r->names, (char *)th_get_text(step, "actor"));
    }
    if (r->names->len > MAX_METERS || g_strcmp0(th_get_text(r->script, "order"), "ranked") == 0)
        g_ptr_array_set_size(r->names, 0);
    for (guint i = 0; i < r->names->len; i++)
        g_string_append_printf(head, "\t%s", (char *)r->names->pdata[i]);
    r->table = th_table_new();
    th_table_add(r->table, "%s", head->str);
}

static void add_entry(const th_script_step *step, void *context)
{
    report *r = context;

    if (r->sequence) {
        json_array_append_new(r->sequence, step->name ? json_string(step->name) : json_null());
        return;
    }
    if (!r->table)
        start_table(r);
    g_autoptr(GString) meters = g_string_new(NULL);
    for (th_actor actor = 1; actor <= (int)r->names->len; actor++) {
        if (th_sched_has(step->sched, actor))
            g_string_append_printf(meters, "\t%.6g",
                                   (double)th_sched_meter(step->sched, actor) / TH_METER_UNIT);
        else
            g_string_append(meters, "\t-");
    }
    th_table_add(r->table, "%" G_GINT64_FORMAT "\t%s%s", step->entry.round,
                 step->name ? step->name : "(end of round)", meters->str);
}

static json_t *script_from_arguments(th_ctl *ctl)
{
    json_auto_t *steps = json_array();
    int64_t count = DEFAULT_COUNT;

    for (char **arg = ctl->args; *arg; arg++) {
        const char *equals = strrchr(*arg, '=');
        int64_t speed = 0;
        if (!equals || !g_utf8_validate(*arg, -1, NULL)) {
            th_fail(&ctl->error, TH_INVALID_REQUEST, "write each actor as NAME=SPEED, not \"%s\"",
                    *arg);
            return NULL;
        }
        if (!th_ctl_number(ctl, "a speed", equals + 1, 0, TH_MAX_SPEED, &speed))
            return NULL;
        json_array_append_new(steps, json_pack("{ss ss# sI}", "op", "add", "actor", *arg,
                                               (int)(equals - *arg), "speed", (json_int_t)speed));
    }
    if (!th_ctl_number(ctl, "--count", ctl->count, 1, TH_MAX_SCRIPT_ENTRIES, &count))
        return NULL;
    json_array_append_new(steps, json_pack("{ss sI}", "op", "next", "count", (json_int_t)count));
    return json_pack("{sO}", "steps", steps);
}

static bool set_number(th_ctl *ctl, json_t *script, const char *key, const char *text, int64_t min,
                       int64_t max)
{
    int64_t value = 0;

    if (!th_ctl_number(ctl, key, text, min, max, &value))
        return false;
    if (text)
        json_object_set_new(script, key, json_integer(value));
    return true;
}

static bool apply_options(th_ctl *ctl, json_t *script)
{
    json_object_update_new(script, json_pack("{ss* ss*}", "order", ctl->order, "ties", ctl->ties));
    return set_number(ctl, script, "threshold", ctl->threshold, 1, TH_MAX_SPEED) &&
           set_number(ctl, script, "round_speed", ctl->round_speed, 1, TH_MAX_SPEED) &&
           set_number(ctl, script, "seed", ctl->seed, INT64_MIN, INT64_MAX);
}

static bool forecast(th_ctl *ctl)
{
    if (ctl->script ? ctl->args[0] || ctl->count : !ctl->args[0])
        return th_fail(
            &ctl->error, TH_INVALID_REQUEST,
            "give either actors, as in: forecast Bob=100 Sally=50; or only --script FILE");

    json_auto_t *script =
        ctl->script ? th_ctl_read_json(ctl, ctl->script) : script_from_arguments(ctl);
    g_autoptr(th_check) check = th_check_new(0);
    if (ctl->script)
        th_check_locate(check, ctl->script, 0);
    if (!script || !apply_options(ctl, script))
        return false;

    json_auto_t *sequence = json_array();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    report r = {script, ctl->json ? sequence : NULL, NULL, names};
    if (!th_script_run(script, check, add_entry, &r))
        return th_ctl_passed(check);
    if (ctl->json)
        th_print_json(sequence);
    g_clear_pointer(&r.table, th_table_print);
    return true;
}

const th_command th_forecast_commands[] = {
    {"forecast", "NAME=SPEED...", "print an order of goes, with no daemon", 0, INT32_MAX,
     " count order ties threshold round-speed seed script ", forecast},
    {0},
};
