/* The inside of the host, for the files of this folder. */
#pragma once

#include "base/queue.h"
#include "base/workers.h"
#include "host/alarms.h"
#include "host/room.h"

/* The least time between two game.seats of one game. */
#define COALESCE_MS 250

struct th_subscription {
    th_room *room;
    th_subscriber subscriber;
    int64_t player;
    int seat;
    uint64_t view_hash; /* of the last view that it was sent */
    bool moved;         /* to another seat, and has not been sent the state since */
    GList in_room, in_seat;
};

/* Who has a seat, as the store has it. */
typedef struct th_stored_seat {
    int64_t player, stand_in;
    bool alive;
} th_stored_seat;

/* The head of a larger struct, which is freed once it is done. */
typedef struct th_task {
    void (*work)(struct th_task *task);  /* on a worker */
    void (*done)(struct th_task *task);  /* on the loop; not if the commit has failed meanwhile */
    void (*clear)(struct th_task *task); /* optional */
    th_room *room;
    th_waiter *owner;
    th_answer answer;
} th_task;

struct th_room {
    th_host *host;
    th_record record;     /* only its key, while the host is down */
    th_game *game;        /* NULL while it is halted or the host is down */
    int64_t unsnapped;    /* inputs and events since the last snapshot */
    int64_t unsnapped_us; /* and the time that they took */

    th_task *task; /* while it is set, the game is a worker's */
    GQueue waiters;
    th_waiter *serving;  /* the one of them that is being resumed */
    th_time as_of;       /* when it came */
    int64_t strain_us;   /* by how much its inputs have lately been slow */
    bool unseated;       /* a subscription has changed while the room was busy */
    uint64_t trace_hash; /* of the last that was logged */

    GQueue subscriptions;
    GQueue *by_seat; /* the same, by seat; not spectators */
    th_stored_seat *stored_seats;
    uint64_t roster_mark; /* changes when stored_seats may have to */

    bool views_stale;
    int64_t told_ms, used_ms; /* on the steady clock: the last game.seats, and the last use */
    GList in_dirty, in_untold, in_hushed, in_idle, in_released;
};

struct th_host {
    th_world world;
    GHashTable *by_key, *by_id; /* the rooms */
    th_alarms *alarms;
    GQueue dirty;  /* rooms whose progress is not written */
    GQueue untold; /* rooms with changes that may be told now */
    GQueue hushed; /* rooms that told some lately, and must wait; the longest ago first */
    GQueue idle;   /* rooms without a subscription, least recently used first */

    th_workers *workers;
    GQueue answered; /* waiters */
    GQueue released; /* rooms whose task is done */
    GQueue overdue;  /* keys of games whose alarms rang while the workers were full */

    th_time now;
    int64_t clock_offset_us; /* wall less monotonic, when it was last seen to change */
    int64_t skew_ms;
    bool stepped; /* and nobody has been told */

    int64_t boot, up_since_ms;
    bool down, stopped;
    int64_t retry_ms;
    th_error fault;
    GArray *damaged; /* the keys of games to halt once the store can be written */

    th_timings timings;
    int64_t posts;

    int64_t sweep_ms;
    int sweep_stage;
    char *sweep_after;
};

#define th_room_log(room, level, format, ...)                                                      \
    th_log(&(room)->host->world.log, level, "%s: " format, (room)->record.id, __VA_ARGS__)

/* host.c: unloads idle rooms until there are only a few hundred. */
void th_host_trim(th_host *host);

/* task.c: whether calls on its ruleset go to a worker. */
bool th_room_is_heavy(const th_room *room);

/* Counts the time that an input took towards that. */
void th_room_weigh(th_room *room, int64_t took_us);
void th_task_work(void *task);

/* Both return false: with TH_UNDER_WAY, or with the reason that is given. */
bool th_task_start(th_room *room, th_task *task, th_error *error);
bool th_room_defer(const th_room *room, th_reason reason, th_error *error);

/* Blocks the loop until the room is free. */
void th_room_await(th_room *room);

/* The same, until it has caught up too. */
void th_room_settle(th_room *room);

/* Finishes one task if there is one, and resumes whoever can go on. */
bool th_tasks_collect(th_host *host);

/* Waits for every task. With a failure, their work is thrown away. */
void th_tasks_end(th_host *host, const th_error *failure);

/* load.c: the room may be busy loading. NULL if there is no such game. */
th_room *th_room_load(th_host *host, int64_t key);

/* lifecycle.c */
th_room *th_room_shell(th_host *host, int64_t key);
void th_room_take_loaded(th_room *room, th_game *game, int64_t replayed);

/* A room for a new game, which th_room_install must follow. */
th_room *th_room_add(th_host *host, const char *id);

/* Takes game, in place of any that the room has, and journals it as an origin. If by is not NULL,
 * its history says that they did act. */
void th_room_install(th_room *room, th_game *game, const char *act, const char *by);
void th_room_install_new(th_room *room, const json_t *entry);
void th_room_rename(th_room *room, const char *id);
void th_room_halt(th_room *room, const char *why);
void th_room_touch(th_room *room);

/* Drops all that was loaded, but not the subscriptions. */
void th_room_forget(th_room *room);
void th_room_free(th_room *room);

/* room.c: input has its time. */
bool th_room_apply(th_room *room, const th_input *input, th_error *error);

/* Does what had to wait for a room's task. */
void th_room_tidy(th_room *room);
void th_room_log_trace(th_room *room);

/* progress.c */
void th_room_write_progress(th_room *room);
bool th_room_needs_snapshot(const th_room *room, int64_t more, int64_t more_us);
void th_room_put_snapshot(th_room *room, const GString *body);
void th_room_snapshot(th_room *room);

/* The same, but for a heavy room as a task. */
void th_room_snapshot_soon(th_room *room);

/* subscription.c: gives each subscription its player's seat, and each seat its presence. */
void th_room_reseat(th_room *room);

/* view.c: draws the views of one moment, the common part of them only once. */
typedef struct th_views {
    const th_game *game;
    GString *common, *own; /* their members, without braces */
    uint64_t common_hash, hash;
    int seat;          /* whose own and hash are drawn */
    GHashTable *ahead; /* by seat: own views that were drawn ahead; or NULL */
    guint8 *followed;  /* by seat: whether it had a subscription when the task began */
} th_views;

/* For a task: notes on the loop who follows, and then on the worker draws what an outcome will
 * show them. */
void th_views_expect(th_views *views, const th_room *room);
void th_views_draw_ahead(th_views *views, const th_outcome *outcome);

void th_views_clear(th_views *views);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_views, th_views_clear)

/* Draws a seat's view and returns its hash; th_views_end then appends what follows its opening
 * brace and the common members. */
uint64_t th_views_draw(th_views *views, int seat);
void th_views_end(const th_views *views, GString *out);

/* Makes the description that ends out into the state for a seat. Returns the view's hash. */
uint64_t th_views_end_state(th_views *views, int seat, GString *out);

/* notify.c */
void th_notify_outcome(th_room *room, const th_outcome *outcome, th_views *views,
                       const char *kept_as);
void th_notify_deadline(th_room *room, const char *reason);
void th_notify_halted(th_room *room);
void th_notify_reset(th_room *room);
void th_notify_deleted(th_room *room);

/* A reset for those who have lost or gained a seat. */
void th_notify_moved(th_room *room);

/* Sees to it that the room's untold changes, if any, are told. */
void th_notify_soon(th_room *room);

/* Sends the coalesced changes that are due; the other says when the next will be. */
void th_notify_coalesced(th_host *host);
int64_t th_notify_next_ms(const th_host *host);

/* Drops the changes that the room has not told. */
void th_notify_cancel(th_room *room);

/* entries.c */
void th_entries_apply(th_host *host);

/* If a game that is over repeats: the id to keep it under, for g_free, and the deed itself. */
char *th_entries_retired_id(th_room *room);
void th_entries_repeat(th_room *room, const char *retired_id);

/* posts.c: event is one of a webhook's. */
void th_room_post(th_room *room, const char *event);

/* sweep.c: one slice of pruning, which sets the time for the next. */
void th_sweep(th_host *host);
