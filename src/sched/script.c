#include "sched/script.h"

#include "base/check.h"

#define MAX_STEPS 1000000

/* The first five are th_op. */
static const char *const ops[] = {"add", "remove", "speed", "priority", "shift", "next", NULL};
#define OP_NEXT 5

#define OP_ROW                                                                                     \
    {                                                                                              \
        "op", TH_CHOICE, .required = true, .choices = ops                                          \
    }
#define ACTOR_ROW                                                                                  \
    {                                                                                              \
        "actor", TH_TEXT, .required = true, .min = 1, .max = 64                                    \
    }
#define VALUE_ROW(key, least, most)                                                                \
    {                                                                                              \
        key, TH_INTEGER, TH_MEMBER(th_change, value), .required = true, .min = (least),            \
                                                      .max = (most)                                \
    }

static const th_setting step_tables[][6] = {
    {OP_ROW,
     ACTOR_ROW,
     VALUE_ROW("speed", 0, TH_MAX_SPEED),
     {TH_FIELD(th_change, player, TH_BOOLEAN)},
     {TH_FIELD(th_change, actions, TH_INTEGER), .min = 1, .max = TH_MAX_ACTIONS}},
    {OP_ROW, ACTOR_ROW},
    {OP_ROW,
     ACTOR_ROW,
     VALUE_ROW("value", 0, TH_MAX_SPEED),
     {TH_FIELD(th_change, rounds, TH_INTEGER), .min = 1, .max = TH_MAX_ROUNDS}},
    {OP_ROW, ACTOR_ROW, VALUE_ROW("value", -TH_MAX_PRIORITY, TH_MAX_PRIORITY)},
    {OP_ROW, ACTOR_ROW, VALUE_ROW("value", -TH_MAX_SHIFT, TH_MAX_SHIFT)},
    {OP_ROW,
     {"count", TH_INTEGER, TH_MEMBER(th_change, value), .max = TH_MAX_SCRIPT_ENTRIES,
      .fallback = "1"}},
};

typedef struct {
    GArray *steps;      /* th_change, whose op may be OP_NEXT */
    GPtrArray *names;   /* by actor */
    GHashTable *actors; /* name -> actor, for those present */
    int64_t entries;
} plan;

static void resolve_actor(plan *p, const char *name, th_change *change, th_check *check)
{
    change->actor = GPOINTER_TO_INT(g_hash_table_lookup(p->actors, name));
    if (change->op == TH_OP_ADD && change->actor) {
        th_check_fail(check, "actor", "\"%s\" is there already; give each a name of its own", name);
    } else if (change->op == TH_OP_ADD) {
        change->actor = (th_actor)p->names->len;
        g_ptr_array_add(p->names, (char *)name);
        g_hash_table_insert(p->actors, (char *)name, GINT_TO_POINTER(change->actor));
    } else if (!change->actor) {
        th_check_fail(check, "actor", "\"%s\" is not there at this step; add it first", name);
    } else if (change->op == TH_OP_REMOVE) {
        g_hash_table_remove(p->actors, name);
    }
}

static void plan_step(plan *p, json_t *step, th_check *check)
{
    static const th_setting op_table[] = {
        {TH_FIELD(th_change, op, TH_CHOICE), .required = true, .choices = ops}, {0}};
    json_auto_t *op = json_pack("{sO*}", "op", json_object_get(step, "op"));
    th_change change = {0};

    if (!th_check_settings(check, op_table, op))
        return;
    th_settings_read(op_table, op, &change);
    if (!th_check_settings(check, step_tables[change.op], step))
        return;
    th_settings_read(step_tables[change.op], step, &change);
    if (change.op != OP_NEXT)
        resolve_actor(p, th_get_text(step, "actor"), &change, check);
    else if ((p->entries += change.value) > TH_MAX_SCRIPT_ENTRIES)
        th_check_fail(check, "count", "a script gives at most %d entries", TH_MAX_SCRIPT_ENTRIES);
    g_array_append_val(p->steps, change);
}

/* A script is the scheduler's settings, with two keys more. */
static bool check_head(json_t *script, th_check *check)
{
    static const th_setting more[] = {
        {"seed", TH_INTEGER, .min = INT64_MIN, .max = INT64_MAX},
        {"steps", TH_GROUP, .required = true, .list = MAX_STEPS},
        {0},
    };
    g_autofree th_setting *table = th_settings_join(th_sched_settings, more);

    return th_check_settings(check, table, script);
}

bool th_script_run(json_t *script, th_check *check,
                   void (*report)(const th_script_step *step, void *context), void *context)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(th_change));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) actors = g_hash_table_new(g_str_hash, g_str_equal);
    plan p = {steps, names, actors, 0};
    th_sched_options options = {0};
    size_t index;
    json_t *step;

    g_ptr_array_add(names, NULL);
    check_head(script, check);
    json_array_foreach(json_object_get(script, "steps"), index, step) {
        th_check_enter(check, "steps[%zu]", index);
        plan_step(&p, step, check);
        th_check_leave(check);
    }
    if (th_check_count(check) > 0)
        return false;

    th_settings_read(th_sched_settings, script, &options);
    g_autoptr(th_sched) sched = th_sched_new(&options, th_get_integer(script, "seed"));
    for (guint i = 0; i < steps->len; i++) {
        th_change change = g_array_index(steps, th_change, i);
        if (change.op != OP_NEXT)
            th_sched_change(sched, change);
        for (int n = 0; change.op == OP_NEXT && n < change.value; n++) {
            th_entry entry = th_sched_next(sched);
            report(&(th_script_step){sched, entry, names->pdata[entry.actor]}, context);
        }
    }
    return true;
}
