#include "bot/search.h"

#include "base/hash.h"
#include "base/random.h"
#include "bot/reward.h"
#include "bot/tree.h"

#include <string.h>

/* A playout that is still going after so many turns of a seat counts as a draw. */
#define MAX_PLAYOUT_TURNS 2000
#define MAX_PATH 256

/* A descent that finds its result in the tree is cheap, and no playout. */
#define DESCENTS_PER_PLAYOUT 4

typedef struct {
    const th_tree_node *node;
    th_edge *edge;
    int seat;
    bool is_certain; /* the node is one position, and the edge always leads to the same one */
} step;

typedef struct {
    const th_search_request *request;
    th_tree tree;
    th_random chance;
    th_scale scale;
    double *rewards; /* by seat */
    size_t rewards_size;
    step path[MAX_PATH];
    int length;
    int playouts; /* that have gone on past the tree */
} search;

/* One playout's way down the tree. */
typedef struct {
    th_game *copy;
    int seat;        /* to move, or 0 */
    uint64_t seen;   /* the moves of the turns that are over */
    uint64_t own;    /* the seat's in this turn */
    uint64_t unseen; /* and those of the seats before it */
    const json_t *prefix;
    bool is_certain;
} walk;

static bool is_out_of_time(const th_search_request *request)
{
    return request->clock.now_us &&
           request->clock.now_us(request->clock.context) >= request->until_us;
}

static uint64_t key_of(uint64_t seen, int seat, uint64_t own)
{
    return th_hash_mix(th_hash_mix(seen + (uint64_t)seat) + own);
}

/* False if the rules refuse what they have listed. */
static bool follow(walk *w, const th_edge *edge)
{
    int64_t turn = th_game_turn(w->copy);
    int seat = w->seat;

    w->own = edge->key;
    w->prefix = edge->is_complete ? NULL : edge->action;
    w->is_certain &= !th_game_is_together(w->copy);
    if (w->prefix)
        return true;
    if (!th_copy_move(w->copy, seat, edge->action))
        return false;
    w->seat = th_copy_advance(w->copy, seat);
    w->is_certain &= !th_copy_has_rolled(w->copy);
    if (w->seat != seat || th_game_turn(w->copy) != turn) {
        w->unseen += w->own;
        w->own = 0;
    }
    if (th_game_turn(w->copy) != turn) {
        w->seen = th_hash_mix(w->seen + w->unseen);
        w->unseen = 0;
    }
    return true;
}

/* Goes down to a move that is new; or where results can be proven, to its reply as well, which may
 * refute it at once. True if that has filled the rewards already. */
static bool descend(search *s, walk *w)
{
    int fresh = 0;

    for (s->length = 0;
         w->seat && s->length < MAX_PATH && (w->prefix || fresh < (w->is_certain ? 2 : 1));) {
        uint64_t key = key_of(w->seen, w->seat, w->own);
        const th_tree_node *node = th_tree_find(&s->tree, key);
        if (!node && !w->prefix && th_tree_is_full(&s->tree))
            break;
        if (!node || !w->is_certain)
            node = th_tree_list_moves(&s->tree, key, w->copy, w->seat, w->prefix);

        step *last = &s->path[s->length++];
        *last = (step){node, th_tree_select(node, w->seat, th_random_below(&s->chance, UINT32_MAX)),
                       w->seat};
        fresh += last->edge->visits == 0 && last->edge->is_complete;
        if (last->edge->proven) {
            memcpy(s->rewards, last->edge->proven, s->rewards_size);
            return true;
        }
        if (!follow(w, last->edge)) {
            memset(s->rewards, 0, s->rewards_size);
            return true;
        }
        last->is_certain = w->is_certain;
    }
    return false;
}

/* Orders have no effect until their turn is over, so only then do the rules evaluate. */
static void play_out(search *s, walk *w)
{
    bool is_new_turn = w->own == 0 && w->unseen == 0;

    for (int turns = 0; w->seat && turns < MAX_PLAYOUT_TURNS && !is_out_of_time(s->request);
         turns++) {
        int64_t turn = th_game_turn(w->copy);
        if ((is_new_turn || !th_game_is_together(w->copy)) && th_game_traits(w->copy)->evaluates &&
            th_reward_evaluation(w->copy, &s->scale, s->rewards))
            return;
        th_copy_play_turn(w->copy, w->seat);
        w->seat = th_copy_advance(w->copy, 0);
        is_new_turn = th_game_turn(w->copy) != turn;
    }
    th_reward_result(w->copy, &s->scale, s->rewards);
}

/* has_ended: the last move of the path has ended the game. */
static void back_up(search *s, bool has_ended)
{
    const double *proven = has_ended ? s->rewards : NULL;

    for (int i = s->length - 1; i >= 0; i--) {
        const step *one = &s->path[i];
        one->edge->visits++;
        one->edge->total += s->rewards[one->seat];
        if (proven && one->is_certain && !one->edge->proven)
            th_tree_prove(&s->tree, one->edge, one->seat, proven, s->rewards_size);

        const th_edge *best = one->edge->proven ? th_tree_proven_best(one->node, one->seat) : NULL;
        proven = best ? best->proven : NULL;
    }
}

/* Returns the rules' failure, if there is one. */
static char *run_playout(search *s)
{
    const th_search_request *request = s->request;
    g_autoptr(th_game) copy = th_game_copy(request->game, th_random_below(&s->chance, UINT64_MAX));

    if (!copy)
        return g_strdup("its save does not load");
    th_copy_resample(copy, request->seat);

    /* Alone, a seat is rewarded by a scale that changes, so nothing can be proven. */
    walk w = {copy, th_copy_advance(copy, request->seat),
              .is_certain = !th_game_traits(copy)->resamples && th_seat_count(copy) > 1};
    bool is_rewarded = descend(s, &w);
    bool has_ended = !is_rewarded && th_game_is_over(copy);
    s->playouts += !is_rewarded && !has_ended;
    if (!is_rewarded)
        play_out(s, &w);
    back_up(s, has_ended);
    return g_strdup(th_game_failure(copy));
}

static bool is_decided(const th_tree_node *root, int seat)
{
    return root && (th_tree_proven_best(root, seat) ||
                    (root->edges->len == 1 && ((th_edge *)root->edges->pdata[0])->is_complete));
}

th_search_result th_search(const th_search_request *request)
{
    size_t size = sizeof(double) * (size_t)(th_seat_count(request->game) + 1);
    g_autofree double *rewards = g_malloc0(size);
    search s = {request, th_tree_new(), .rewards = rewards, .rewards_size = size};
    th_search_result result = {0};
    uint64_t key = key_of(0, request->seat, 0);

    th_random_init_quick(&s.chance, request->seed);
    for (int descents = 0;
         s.playouts < request->playouts && descents < DESCENTS_PER_PLAYOUT * request->playouts &&
         !result.failure && !is_out_of_time(request) &&
         !is_decided(th_tree_find(&s.tree, key), request->seat);
         descents++)
        result.failure = run_playout(&s);
    for (const th_tree_node *node;
         !result.failure && !result.is_found && (node = th_tree_find(&s.tree, key));) {
        const th_edge *best = th_tree_best(node, request->seat);
        result.is_found = best->is_complete;
        result.action = best->is_complete ? json_incref(best->action) : NULL;
        key = key_of(0, request->seat, best->key);
    }
    result.playouts = s.playouts;
    th_tree_clear(&s.tree);
    return result;
}
