/* Proposals, and looking back. */
#include "instance/past.h"
#include "instance/rewind.h"
#include "lobby/admission.h"
#include "methods/methods.h"
#include "protocol/state.h"
#include "store/lobby.h"

static bool may_have_rematch(th_call *call)
{
    TH_READ(db, call->batch);

    return th_db_may_meet_again(db, th_call_record(call)->key) ||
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
        !th_admission_may_make(th_game_spec(th_call_game(call))->entry, false, th_call_error(call)))
        return false;
    return th_call_is_owner(call) &&
           (kind != TH_PROPOSE_REMATCH || !yes || !call->seat ||
            (may_have_rematch(call) &&
             th_admission_has_room(call->batch, call->who->player, 0, th_call_error(call))));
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
        return th_fail_parameter(th_call_error(call), "kind", "must be " TH_PROPOSAL_KIND_LIST ".");
    if (kind != TH_PROPOSE_EXTEND && json_object_get(call->params, "by"))
        return th_fail_parameter(th_call_error(call), "by", "goes only with extend.");
    return (kind == TH_PROPOSE_REMOVE) == (json_object_get(call->params, "seat") != NULL) ||
           th_fail_parameter(th_call_error(call), "seat", "goes with remove, and only with that.");
}

/* Gives the proposal what it says beyond its kind. Returns that for the answer; or NULL. */
static json_t *add_details(th_call *call, th_proposal_kind kind, th_input *input)
{
    const th_game *game = th_call_game(call);
    const th_seat *seat = th_roster_seat(th_game_roster(game), call->seat);

    input->propose.target = th_get_integer(call->params, "seat");
    if (kind == TH_PROPOSE_REMOVE)
        return json_pack("{sI}", "target", (json_int_t)input->propose.target);
    if (kind != TH_PROPOSE_UNDO || !seat || !seat->last_action ||
        th_game_status(game) != TH_RUNNING)
        return json_object();
    if (!th_rewind_describe_undo(call->instance, input, th_call_error(call)))
        return NULL;
    return json_pack("{sI sb}", "turn", (json_int_t)input->propose.back_to, "reveals",
                     !input->propose.reveals_nothing);
}

static bool propose(th_call *call)
{
    int kind = th_word_index(th_get_text(call->params, "kind"), th_proposal_kind_names);
    th_input input = {TH_INPUT_PROPOSE, .seat = call->seat};

    if (!check_params(call, kind) ||
        (kind == TH_PROPOSE_EXTEND &&
         !th_call_read_extension(call, &input.propose.by_ms, &input.propose.in_days)) ||
        !may_answer(call, kind, true))
        return false;

    int64_t id = th_game_proposal_id(th_call_game(call), kind);
    json_auto_t *details = add_details(call, kind, &input);
    input.propose.kind = th_proposal_kind_names[kind];
    return details && th_call_submit(call, input) && reply_proposal(call, id, details);
}

static bool vote(th_call *call)
{
    th_input input = {TH_INPUT_VOTE, .seat = call->seat,
                      .vote.proposal = th_get_integer(call->params, "proposal"),
                      .vote.yes = th_get_boolean(call->params, "yes")};
    const th_proposal *open = th_game_proposal(th_call_game(call), input.vote.proposal);

    return (!open || may_answer(call, open->kind, input.vote.yes)) && th_call_submit(call, input) &&
           reply_proposal(call, input.vote.proposal, NULL);
}

/* Outside the game's queue, so that a long replay holds up no move. The state is the seat. */
static bool show_past(th_call *call)
{
    int seat = *(const int *)call->state;
    int64_t turn = th_get_integer(call->params, "turn");
    g_autoptr(th_game) past = th_past_turn(call->batch, call->key, turn, th_call_error(call));

    if (!past)
        return false;
    g_auto(th_views) views = {past, &call->batch->namer};
    json_auto_t *head = json_pack("{ss sI}", "game", call->id, "turn", (json_int_t)turn);
    th_json_append(call->result, head);
    th_write_seat_and_view(call->result, &views, th_seat_name(past, seat) ? seat : 0);
    return true;
}

static bool replay(th_call *call)
{
    int seat = (int)th_call_integer(call, "seat", call->seat);

    th_call_keep(call, g_memdup2(&seat, sizeof seat), g_free);
    return th_call_may_see_as(call, seat) && th_call_check_past_turn(call) &&
           th_call_then(call, TH_ON_WORKER, show_past);
}

const th_method th_proposal_methods[] = {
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
