/* The scheduler's settings and state as JSON. */
#include "sched/internal.h"

#define MAX_SAVED_ACTORS 1000000

const char *const th_order_names[] = {"paced", "meter", "ranked", NULL};
static const char *const tie_names[] = {"added", "players", "coin", "alternate", NULL};

const th_setting th_sched_settings[] = {
    {TH_FIELD(th_sched_options, order, TH_CHOICE), .choices = th_order_names},
    {TH_FIELD(th_sched_options, ties, TH_CHOICE), .choices = tie_names, .fallback = "added"},
    {TH_FIELD(th_sched_options, threshold, TH_INTEGER), .min = 1, .max = TH_MAX_SPEED,
     .fallback = "100"},
    {TH_FIELD(th_sched_options, round_speed, TH_INTEGER), .min = 1, .max = TH_MAX_SPEED,
     .fallback = "100"},
    {TH_FIELD(th_sched_options, forecast, TH_INTEGER), .min = 1, .max = TH_MAX_FORECAST,
     .fallback = "12"},
    {0},
};

typedef struct {
    th_actor actor;
    int speed, actions, taken, priority;
    int64_t meter, last_win;
    bool player, done;
} saved_actor;

static const th_setting planned_fields[] = {
    {TH_FIELD(th_planned, round, TH_INTEGER), .required = true, .min = 1, .max = TH_MAX_EXACT},
    {TH_FIELD(th_planned, speed, TH_INTEGER), .required = true, .max = TH_MAX_SPEED},
    {0},
};

static const th_setting actor_fields[] = {
    {TH_FIELD(saved_actor, actor, TH_INTEGER), .required = true, .min = 1, .max = INT32_MAX},
    {TH_FIELD(saved_actor, speed, TH_INTEGER), .required = true, .max = TH_MAX_SPEED},
    {TH_FIELD(saved_actor, player, TH_BOOLEAN)},
    {TH_FIELD(saved_actor, meter, TH_INTEGER), .min = INT64_MIN, .max = INT64_MAX},
    {TH_FIELD(saved_actor, actions, TH_INTEGER), .required = true, .min = 1, .max = TH_MAX_ACTIONS},
    {TH_FIELD(saved_actor, taken, TH_INTEGER), .max = TH_MAX_ACTIONS},
    {TH_FIELD(saved_actor, done, TH_BOOLEAN)},
    {TH_FIELD(saved_actor, priority, TH_INTEGER), .min = -TH_MAX_PRIORITY, .max = TH_MAX_PRIORITY},
    {TH_FIELD(saved_actor, last_win, TH_INTEGER), .max = TH_MAX_EXACT},
    {"planned", TH_GROUP, .list = TH_MAX_ROUNDS, .members = planned_fields},
    {0},
};

typedef struct {
    int64_t seed, tick, round, wins, marker;
    bool mid_round;
} saved_frame;

static const th_setting frame_fields[] = {
    {TH_FIELD(saved_frame, seed, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(saved_frame, tick, TH_INTEGER), .min = INT64_MIN, .max = INT64_MAX},
    {TH_FIELD(saved_frame, round, TH_INTEGER), .required = true, .min = 1, .max = TH_MAX_EXACT},
    {TH_FIELD(saved_frame, mid_round, TH_BOOLEAN)},
    {TH_FIELD(saved_frame, wins, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(saved_frame, marker, TH_INTEGER), .max = TH_MAX_EXACT},
    {"actors", TH_GROUP, .list = MAX_SAVED_ACTORS, .members = actor_fields},
    {0},
};

static json_t *save_planned(const GArray *planned)
{
    json_t *list = json_array();

    for (guint i = 0; i < planned->len; i++)
        json_array_append_new(
            list, th_settings_write(planned_fields, &g_array_index(planned, th_planned, i)));
    return list;
}

static json_t *save_member(const th_sched *sched, const th_member *member)
{
    const th_node *node = &member->node;
    saved_actor saved = {
        .actor = member->actor,
        .speed = node->speed,
        .player = member->player,
        .actions = member->actions,
        .meter = th_sched_member_meter(sched, member),
        .last_win = node->tie & TIE_WON ? (int64_t)(node->tie & ~TIE_WON) : 0,
    };

    if (sched->options.order == TH_RANKED) {
        saved.done = node->due != sched->present.now;
        saved.taken = (int)th_rank_taken(node->rank);
        saved.priority = (int)(node->rank + saved.taken * RANK_PER_GO);
    }

    json_t *json = th_settings_write(actor_fields, &saved);
    if (th_planned_of(sched, member->actor))
        json_object_set_new(json, "planned", save_planned(th_planned_of(sched, member->actor)));
    return json;
}

json_t *th_sched_save(const th_sched *sched)
{
    saved_frame frame = {
        .seed = sched->seed,
        .tick = (int64_t)sched->present.now,
        .round = sched->present.round,
        .mid_round = sched->present.mid_round,
        .wins = sched->present.wins,
        .marker = th_sched_member_meter(sched, &sched->members[MARKER_SLOT]),
    };
    json_t *saved = th_settings_write(frame_fields, &frame);
    json_t *actors = json_array();

    for (uint32_t slot = 1; slot < sched->count; slot++)
        json_array_append_new(actors, save_member(sched, &sched->members[slot]));
    json_object_set_new(saved, "actors", actors);
    return saved;
}

static saved_actor read_actor(const json_t *actors, size_t index)
{
    saved_actor saved = {0};

    th_settings_read(actor_fields, json_array_get(actors, index), &saved);
    return saved;
}

static void load_planned(th_sched *sched, th_actor actor, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        th_planned change = {0};
        th_settings_read(planned_fields, json_array_get(list, i), &change);
        th_planned_add(sched, actor, change);
    }
}

static bool admit_all(th_sched *sched, const json_t *actors, th_check *check)
{
    for (size_t i = 0; i < json_array_size(actors); i++) {
        saved_actor saved = read_actor(actors, i);
        th_member member = {.node.speed = saved.speed,
                            .actor = saved.actor,
                            .actions = saved.actions,
                            .player = saved.player};
        if (th_sched_has(sched, saved.actor))
            return th_check_fail(check, "actors", "has actor %d twice", saved.actor);
        if (saved.last_win > 0 && sched->options.ties == TH_TIES_ALTERNATE)
            member.node.tie = TIE_WON | (uint64_t)saved.last_win;
        th_sched_admit(sched, member);
        load_planned(sched, saved.actor, json_object_get(json_array_get(actors, i), "planned"));
    }
    return true;
}

th_sched *th_sched_load(const th_sched_options *options, json_t *saved, th_check *check)
{
    saved_frame frame = {0};

    if (!th_check_settings(check, frame_fields, saved))
        return NULL;
    th_settings_read(frame_fields, saved, &frame);

    const json_t *actors = json_object_get(saved, "actors");
    g_autoptr(th_sched) sched = th_sched_new(options, frame.seed);
    uint64_t now = (uint64_t)frame.tick;
    sched->present = sched->future = (th_moment){now, frame.round, frame.wins, frame.mid_round};
    if (!admit_all(sched, actors, check))
        return NULL;
    sched->pace = th_sched_find_pace(sched);

    for (uint32_t slot = 0; slot < sched->count; slot++) {
        th_member *member = &sched->members[slot];
        saved_actor actor =
            slot ? read_actor(actors, slot - 1) : (saved_actor){.meter = frame.marker};
        if (options->order != TH_RANKED)
            th_sched_set_meter(sched, member, actor.meter);
        else if (slot == MARKER_SLOT)
            th_sched_set_rank(sched, member, now, INT64_MIN);
        else
            th_sched_set_rank(sched, member, now + actor.done,
                              actor.priority - actor.taken * RANK_PER_GO);
    }
    return g_steal_pointer(&sched);
}
