/* Proposals, and looking back. */
#include "base/json.h"
#include "base/text.h"
#include "protocol/state.h"
#include "rpc/method.h"
#include "runtime/rewind.h"
#include "runtime/seek.h"
#include "store/lobby.h"

static bool may_have_rematch(th_call *call)
{
    th_db *db = th_call_begin_read(call);
    bool may = th_db_may_meet_again(db, th_call_record(call)->key);

    return (th_call_end_read(call, db) && may) ||
           th_call_fail(call, TH_FORBIDDEN,
                        "Not all of this game's players can play together again.");
}

/* A stand-in may ask for time, and nothing that could change the result. */
static bool may_answer(th_call *call, th_proposal_kind kind, bool yes)
{
    if (kind == TH_PROPOSE_PAUSE || kind == TH_PROPOSE_EXTEND)
        return true;
    if (kind == TH_PROPOSE_UNDO && !th_call_is_unrated(call, "undo"))
        return false;
    if (kind == TH_PROPOSE_REMATCH &&
        !th_call_may_make(call, th_game_spec(th_call_game(call))->entry, false))
        return false;
    return th_call_is_owner(call) &&
           (kind != TH_PROPOSE_REMATCH || !yes || !call->seat ||
            (may_have_rematch(call) && th_call_has_room_for_a_game(call, 0)));
}

static bool reply_proposal(th_call *call, int64_t id, json_t *details)
{
    const th_game *game = th_call_game(call);
    json_t *reply = json_pack("{sI sb ss*}", "proposal", (json_int_t)id, "open",
                              game && th_game_proposal(game, id), "rematch",
                              game ? th_game_rematch(game) : NULL);

    json_object_update(reply, details);
    return th_reply(call, reply);
}

static bool check_params(th_call *call, int kind)
{
    if (kind < 0)
        return th_fail_parameter(&call->step.error, "kind", "must be " TH_PROPOSAL_KIND_LIST ".");
    if (kind != TH_PROPOSE_EXTEND && json_object_get(call->params, "by"))
        return th_fail_parameter(&call->step.error, "by", "goes only with extend.");
    return (kind == TH_PROPOSE_REMOVE) == (json_object_get(call->params, "seat") != NULL) ||
           th_fail_parameter(&call->step.error, "seat", "goes with remove, and only with that.");
}

/* What the proposal is to say beyond its kind; or NULL, with the error. */
static json_t *find_details(th_call *call, th_proposal_kind kind)
{
    const th_game *game = th_call_game(call);
    const th_seat *seat = th_roster_seat(th_game_roster(game), call->seat);

    if (kind == TH_PROPOSE_REMOVE)
        return json_pack("{sO}", "target", json_object_get(call->params, "seat"));
    if (kind == TH_PROPOSE_UNDO && seat && seat->last_action && th_game_status(game) == TH_RUNNING)
        return th_rewind_describe_undo(call->instance, call->seat, &call->step.error);
    return json_object();
}

static bool propose(th_call *call)
{
    int kind = th_word_index(th_get_text(call->params, "kind"), th_proposal_kind_names);
    th_input input = {TH_INPUT_PROPOSE, .seat = call->seat};

    if (!check_params(call, kind) ||
        (kind == TH_PROPOSE_EXTEND && !th_call_read_extension(call, &input)) ||
        !may_answer(call, kind, true))
        return false;

    int64_t id = th_game_proposal_id(th_call_game(call), kind);
    json_auto_t *details = find_details(call, kind);
    input.text = th_proposal_kind_names[kind];
    input.data = json_object_size(details) > 0 ? details : NULL;
    return details && th_call_submit(call, input) && reply_proposal(call, id, details);
}

static bool vote(th_call *call)
{
    th_input input = {TH_INPUT_VOTE, .seat = call->seat,
                      .turn = th_get_integer(call->params, "proposal"),
                      .on = th_get_boolean(call->params, "yes")};
    const th_proposal *open = th_game_proposal(th_call_game(call), input.turn);

    return (!open || may_answer(call, open->kind, input.on)) && th_call_submit(call, input) &&
           reply_proposal(call, input.turn, NULL);
}

/* Outside the game's queue, so that a long seek holds up no move. The call's number is the seat. */
static bool show_past(th_call *call)
{
    int64_t turn = th_get_integer(call->params, "turn");
    g_autoptr(th_game) past = th_seek_turn(call->batch, call->key, turn, &call->step.error);

    if (!past)
        return false;
    g_auto(th_views) views = {past};
    json_auto_t *head = json_pack("{ss sI}", "game", call->id, "turn", (json_int_t)turn);
    th_json_append(call->result, head);
    th_write_seat_and_view(call->result, &views,
                           th_seat_name(past, (int)call->number) ? (int)call->number : 0);
    return true;
}

bool th_call_check_past_turn(th_call *call)
{
    int64_t last = th_call_record(call)->progress.turn;

    return th_get_integer(call->params, "turn") <= last ||
           th_call_fail(call, TH_NOT_FOUND, "This game has only reached turn %" G_GINT64_FORMAT ".",
                        last);
}

bool th_call_may_see_as(th_call *call, int64_t seat)
{
    const th_game *game = th_call_game(call);

    if (!seat || seat == call->seat)
        return true;
    if (!game || !th_game_is_over(game))
        return th_call_fail(call, TH_FORBIDDEN,
                            "Until the game is over, you can see it only from your own seat.");
    return th_seat_name(game, (int)seat) ||
           th_call_fail(call, TH_NOT_FOUND, "Nobody has seat %d.", (int)seat);
}

static bool replay(th_call *call)
{
    call->number = th_call_integer(call, "seat", call->seat);
    return th_call_may_see_as(call, call->number) && th_call_check_past_turn(call) &&
           th_call_then(call, TH_ON_WORKER, show_past);
}

const th_method th_contest_methods[] = {
    {"game.propose", propose, .target = TH_LIVE_GAME, .waits_for_disk = true,
     .params = {{"kind"}, {"by", .optional = true}, {"seat", TH_P_INTEGER, true, 1, TH_MAX_SEATS}},
     .summary = "Proposes a draw, a pause, more time, an abort, an undo, a rematch or a removal."},
    {"game.vote", vote, .target = TH_LIVE_GAME,
     .params = {{"proposal", TH_P_INTEGER}, {"yes", TH_P_BOOLEAN}},
     .summary = "Answers a proposal."},
    {"game.replay", replay, .target = TH_LIVE_GAME, .shows = true,
     .params = {{"turn", TH_P_INTEGER, false, 1}, {"seat", TH_P_INTEGER, true, 0, TH_MAX_SEATS}},
     .summary = "The view as an earlier turn began."},
    {0},
};
