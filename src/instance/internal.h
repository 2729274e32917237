/* The inside of an instance, for the files of this folder. They are listed so that each
 * calls only those above it. */
#pragma once

#include "base/queue.h"
#include "instance/instance.h"
#include "instance/run.h"
#include "store/mail.h"

/* Who has a seat, as the store has it. */
typedef struct th_stored_seat {
    int64_t player, stand_in;
    bool alive;
} th_stored_seat;

/* What the game waits for from a seat, and from whom. */
typedef struct th_wait {
    int64_t player, stand_in;
    int64_t turn;     /* in which it is to move, or 0 */
    int64_t proposal; /* the newest that waits for its vote, or 0 */
} th_wait;

/* What becomes of a game that is over. Both are NULL unless it repeats. */
typedef struct th_succession {
    json_t *entry; /* the next game's */
    char *kept_as; /* this game's new id, which is claimed */
} th_succession;

/* What the inputs so far call for, beyond the game itself. */
typedef struct th_owed {
    th_succession succession;
    int undo; /* as in th_outcome */
    bool rematch;
} th_owed;

struct th_instance {
    th_owner owner;
    th_batch *batch; /* these two while a worker has it */
    th_append *append;
    th_time now;          /* of the step, or of the game's last input if that is later */
    th_capacity capacity; /* of the step */

    int64_t key, tenure; /* the serial of that in which it was loaded */
    bool has_record;     /* it has been read; without an id, there is no such game */
    bool is_loaded;
    bool unloads; /* at the end of this batch */
    th_record record;
    th_game *game;        /* NULL unless it is loaded and not halted */
    json_t *config_entry; /* the config's, if that was set while it was loaded; or NULL */

    th_owed owed;
    struct {
        int64_t author;
        const char *text;
    } line; /* that the input which is being applied says; or without a text */

    bool changed;                /* since the progress was last appended */
    int64_t unsaved, unsaved_us; /* the inputs and events since the last snapshot, and their time */
    bool result_changed;
    bool needs_snapshot; /* th_game_needs_snapshot was true of an input in this batch */
    th_stored_seat *stored_seats;
    th_wait *waits;       /* by seat, as the outbox has them; NULL for none */
    uint64_t roster_mark; /* changes when stored_seats may have to */
    uint64_t trace_hash;  /* of the last that was logged */

    GQueue subscriptions;
    GQueue *by_seat;         /* the same, by seat; not spectators */
    int64_t host, standings; /* as last told, and the roster's count then */
    bool views_stale;
    bool sends_actions;    /* some subscriber has asked for them */
    int64_t next_seats_ms; /* on the steady clock: no game.seats is sent before this */
    bool is_settling;      /* a seat is online with nobody following, until its tenure settles */
    bool has_relays;
    th_position marked; /* as those were last told */
};

/* log.c */
void th_instance_log_trace(th_instance *instance);
void th_instance_log_outcome(const th_instance *instance, const th_input *input,
                             const th_outcome *outcome, int64_t took_us);

/* invitations.c: ends those that can no longer be used. */
void th_invitations_review(th_instance *instance);

/* progress.c: appends the record if it has changed, the progress, the seats, and a snapshot if one
 * is due. */
void th_progress_append(th_instance *instance);

/* Appends the progress, with an alarm no later than a time on the steady clock. */
void th_progress_append_alarm(th_instance *instance, int64_t steady_ms);

/* For a game that has just been aborted: who was the cause, if anybody, and who was not. */
void th_progress_append_abort(th_instance *instance);

/* Takes the seats of a game that has just been loaded to be those in the store. */
void th_progress_assume_seats(th_instance *instance);

/* Appends a snapshot, unless there has been no input since the last. */
void th_progress_snapshot(th_instance *instance);

/* events.c */
void th_notify_events(th_instance *instance, const th_outcome *outcome);

/* The seat from which a subscription follows. */
void th_subscription_move(th_instance *instance, th_subscription *subscription, int seat);

/* notify.c. kept_as is NULL unless the game is over and repeats. */
void th_notify_outcome(th_instance *instance, const th_outcome *outcome, const char *kept_as);
void th_notify_deadline(th_instance *instance, const char *reason);

/* A game.host, if the game has another. */
void th_notify_host(th_instance *instance);

/* A notification with the game's id and one value, which it takes. */
void th_notify_value(th_instance *instance, const char *method, const char *key, json_t *value);

/* A notification with only the game's id. */
void th_notify_plain(th_instance *instance, const char *method);

/* A game.reset for everybody, or for those who have lost or gained a seat. */
void th_notify_reset(th_instance *instance);
void th_notify_moved(th_instance *instance);

/* Sends the changes to seats and views that are gathered, if it is time to. Returns when to call
 * again, on the steady clock, or TH_NEVER. */
int64_t th_notify_gathered(th_instance *instance);

/* outbox.c: leaves a message for each webhook that wants the event, or news for a player who wants
 * mail or pushes. Each takes details, which may be NULL. */
void th_outbox_add_message(th_instance *instance, const char *event, json_t *details);
void th_outbox_add_news(th_instance *instance, int64_t player, th_mail_kind kind, json_t *details);

/* Whether the server sends mail or pushes. */
bool th_outbox_takes_news(const th_instance *instance);

/* All that an outcome calls for. kept_as is as in th_notify_outcome. */
void th_outbox_add_outcome(th_instance *instance, const th_outcome *outcome, const char *kept_as);

/* awaited.c: leaves news for each player whom the game has begun to wait for. The second takes the
 * waits of a game that has just been loaded to be in the outbox already, and the third is for a
 * game that is about to be replaced. */
void th_awaited_review(th_instance *instance);
void th_awaited_assume(th_instance *instance);
void th_awaited_withdraw(th_instance *instance);

/* halt.c: frees the game, and keeps the record and the subscriptions. */
void th_instance_drop_game(th_instance *instance);

/* Whether it is halted for lack of a time zone. Its alarm then has it loaded again now and then. */
bool th_instance_awaits_zone(const th_instance *instance);

/* repeat.c: gives an entry, which nothing else shares, the script of another. */
void th_entry_take_script(json_t *own, const json_t *entry, th_check *check);

/* The entry for another game like this one. */
json_t *th_succession_entry(th_instance *instance);
th_succession th_succession_plan(th_instance *instance);

/* apply.c: input has its time. th_instance_settle does what it leaves owed. */
bool th_instance_apply(th_instance *instance, const th_input *input, th_error *error);

/* The time for an input that does not catch up first: it comes just before whatever is due. */
th_time th_instance_time_before_due(const th_instance *instance);

/* The profile that a player has in the game's preset, or NULL. */
json_t *th_instance_read_profile(th_instance *instance, int64_t player);

/* followers.c: gives each subscription its player's seat, and each seat its presence. */
void th_followers_reseat(th_instance *instance);

/* lifecycle.c: drops all that was read from the store, but not the subscriptions. */
void th_instance_forget(th_instance *instance);

/* Reads what a step needs and the instance lacks. A game that does not replay is halted. */
void th_instance_load(th_instance *instance, th_needs needs);

/* Begins the record of a new game, whose id has been claimed. th_instance_install must follow. */
void th_instance_name(th_instance *instance, const char *id);

/* Takes game, in place of any that the instance has, and journals it as an origin. If by is not
 * NULL, its history says that they did act. */
void th_instance_install(th_instance *instance, th_game *game, const char *act, const char *by);
void th_instance_install_new(th_instance *instance, const json_t *entry);

/* Makes up an id for a game of that entry, and claims it. */
char *th_claim_new_id(th_batch *batch, const json_t *entry);

/* recover.c: the same game anew; with a checked entry, on that entry's script. NULL, with the
 * error, if that cannot be. */
th_game *th_recover_game(const th_instance *instance, const th_game *old, const json_t *entry,
                         th_error *error);

/* rewind.c: carries out an undo that the seats have agreed to. */
void th_rewind_undo(th_instance *instance, int number);

/* successors.c: renames the game and stores the next. Frees what the plan holds. */
void th_succession_carry_out(th_instance *instance, th_succession plan);

/* Stores the game that the seats have agreed to play next, and tells them. */
void th_succession_rematch(th_instance *instance);

/* play.c: does what is owed. That may rename the game. */
void th_instance_settle(th_instance *instance);

/* rejoin.c */
th_position th_instance_position(const th_instance *instance);

/* After a step, tells relays what has changed. */
void th_rejoin_mark(th_instance *instance, const th_step *step);

/* costs.c: whether the game is to leave what is due for later, in a step that is not metered. */
bool th_costs_must_rest(const th_instance *instance);

/* Says in the batch who pays for it. */
void th_costs_assign(th_instance *instance);
