/* Whoever is awaited and offline is told, once.
 *
 * This compares whom the game waits for with whom it waited for a step ago, so it does not matter
 * what brought a wait about. The news is stored whether or not the player is online, since they may
 * leave while the game is not loaded. The senders hold it back while they are there. */
#include "instance/internal.h"
#include "store/push.h"

/* The waits of the players' seats, by number; for g_free. */
static th_wait *list_waits(const th_instance *instance)
{
    const th_game *game = instance->game;
    const th_roster *roster = th_game_roster(game);
    th_wait *waits = g_new0(th_wait, roster->player_seats + 1);
    json_auto_t *proposals = th_game_proposals(game, instance->now);
    size_t index;
    json_t *proposal;

    for (int number = 1; number <= roster->player_seats; number++)
        waits[number] = (th_wait){roster->seats[number].player, roster->seats[number].stand_in,
                                  th_game_is_turn_of(game, number) ? th_game_turn(game) : 0};
    json_array_foreach(proposals, index, proposal) {
        const json_t *waiting = json_object_get(proposal, "waiting");
        for (size_t i = 0; i < json_array_size(waiting); i++) {
            th_wait *wait = &waits[json_integer_value(json_array_get(waiting, i))];
            wait->proposal = MAX(wait->proposal, th_get_integer(proposal, "proposal"));
        }
    }
    return waits;
}

/* A sender sees in a game's row that a turn has been played, but not that a vote is in. */
static void withdraw_vote(th_instance *instance, int64_t player)
{
    th_db_withdraw_news(th_append_db(instance->append), instance->key, player, TH_MAIL_VOTE);
    th_db_withdraw_push(th_append_db(instance->append), instance->key, player, TH_MAIL_VOTE);
}

static void tell_of_change(th_instance *instance, th_wait before, th_wait now)
{
    bool is_same_player = now.player == before.player;

    if (now.turn && (now.turn != before.turn || !is_same_player))
        th_outbox_add_news(instance, now.player, TH_MAIL_TURN, NULL);
    if (now.turn && (now.turn != before.turn || now.stand_in != before.stand_in))
        th_outbox_add_news(instance, now.stand_in, TH_MAIL_TURN, NULL);
    if (before.proposal && (!now.proposal || !is_same_player))
        withdraw_vote(instance, before.player);
    if (now.proposal > (is_same_player ? before.proposal : 0))
        th_outbox_add_news(instance, now.player, TH_MAIL_VOTE, NULL);
}

void th_awaited_review(th_instance *instance)
{
    th_input due;

    /* Between two turns, the next one's seats are wanted under the last one's number. */
    if (!th_outbox_takes_news(instance) ||
        (th_game_due(instance->game, instance->now, &due) && due.type == TH_INPUT_BEGIN))
        return;

    g_autofree th_wait *before = instance->waits;
    instance->waits = list_waits(instance);
    for (int number = 1; number <= th_game_roster(instance->game)->player_seats; number++)
        tell_of_change(instance, before ? before[number] : (th_wait){0}, instance->waits[number]);
}

void th_awaited_assume(th_instance *instance)
{
    instance->waits = th_outbox_takes_news(instance) ? list_waits(instance) : NULL;
}

void th_awaited_withdraw(th_instance *instance)
{
    for (int number = 1; instance->waits && number <= th_game_roster(instance->game)->player_seats;
         number++)
        tell_of_change(instance, instance->waits[number], (th_wait){0});
}
