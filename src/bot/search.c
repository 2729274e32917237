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

/* One playout's way down the tree, and on from there. */
typedef struct {
    th_game *copy;
    int seat;        /* to move, or 0 */
    uint64_t seen;   /* the moves of the turns that are over */
    uint64_t own;    /* the seat's in this turn */
    uint64_t unseen; /* and those of the seats before it */
    const json_t *prefix;
    bool is_certain;
    bool has_finished; /* the searching seat has */

    /* Past the tree. */
    int turns;
    bool is_new_turn;
} walk;

typedef struct th_searcher {
    th_search_request request;
    th_tree tree;
    th_random chance;
    th_scale scale;
    double *rewards; /* by seat */
    size_t rewards_size;
    walk walk; /* without a copy between two playouts */
    step path[MAX_PATH];
    int length;
    int descents; /* that have been backed up */
    int playouts; /* of those, how many went on past the tree */
    bool can_finish;
    char *failure;
} search;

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
        w->has_finished = true;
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

/* Plays one seat's turn, or else fills the rewards and returns true. Orders have no effect until
 * their turn is over, so only then do the rules evaluate. */
static bool play_on(search *s, walk *w)
{
    int64_t turn = th_game_turn(w->copy);

    if (!w->seat || w->turns++ == MAX_PLAYOUT_TURNS) {
        th_reward_result(w->copy, &s->scale, s->rewards);
        return true;
    }
    if ((w->is_new_turn || !th_game_is_together(w->copy)) && th_game_traits(w->copy)->evaluates &&
        th_reward_evaluation(w->copy, &s->scale, s->rewards))
        return true;
    th_copy_play_turn(w->copy, w->seat);
    w->seat = th_copy_advance(w->copy, 0);
    w->is_new_turn = th_game_turn(w->copy) != turn;
    return false;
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

static void end_playout(search *s, bool has_ended)
{
    back_up(s, has_ended);
    s->descents++;
    s->failure = g_strdup(th_game_failure(s->walk.copy));
    g_clear_pointer(&s->walk.copy, th_game_free);
}

/* A copy in which what the seat cannot know is dealt afresh; or NULL. */
static th_game *deal(search *s)
{
    th_game *copy = th_game_copy(s->request.game, th_random_below(&s->chance, UINT64_MAX));

    if (copy)
        th_copy_resample(copy, s->request.seat);
    return copy;
}

static void begin_playout(search *s)
{
    th_game *copy = deal(s);
    walk *w = &s->walk;

    if (!copy) {
        s->failure = g_strdup("its save does not load");
        return;
    }
    /* Alone, a seat is rewarded by a scale that changes, so nothing can be proven. */
    *w = (walk){copy, th_copy_advance(copy, s->request.seat),
                .is_certain = !th_game_traits(copy)->resamples && th_seat_count(copy) > 1};

    bool is_rewarded = descend(s, w);
    s->can_finish |= w->has_finished;
    w->is_new_turn = w->own == 0 && w->unseen == 0;
    if (is_rewarded) {
        end_playout(s, false);
    } else if (th_game_is_over(copy)) {
        th_reward_result(copy, &s->scale, s->rewards);
        end_playout(s, true);
    }
}

static bool is_decided(const th_tree_node *root, int seat)
{
    return root && (th_tree_proven_best(root, seat) ||
                    (root->edges->len == 1 && ((th_edge *)root->edges->pdata[0])->is_complete));
}

static bool is_done(const search *s)
{
    const th_search_request *request = &s->request;

    return !s->walk.copy &&
           (s->failure || s->playouts >= request->playouts ||
            s->descents >= DESCENTS_PER_PLAYOUT * request->playouts ||
            is_decided(th_tree_find(&s->tree, key_of(0, request->seat, 0)), request->seat));
}

th_searcher *th_searcher_new(const th_search_request *request)
{
    size_t size = sizeof(double) * (size_t)(th_seat_count(request->game) + 1);
    search *s = g_new(search, 1);

    *s = (search){*request, th_tree_new(), .rewards = g_malloc0(size), .rewards_size = size};
    th_random_init_quick(&s->chance, request->seed);
    return s;
}

void th_searcher_free(th_searcher *searcher)
{
    g_clear_pointer(&searcher->walk.copy, th_game_free);
    th_tree_clear(&searcher->tree);
    g_free(searcher->rewards);
    g_free(searcher->failure);
    g_free(searcher);
}

bool th_searcher_run(th_searcher *searcher, th_search_clock clock, int64_t until_us)
{
    while (!is_done(searcher)) {
        if (!searcher->walk.copy) {
            begin_playout(searcher);
        } else if (play_on(searcher, &searcher->walk)) {
            searcher->playouts++;
            end_playout(searcher, false);
        }
        if (clock.now_us && th_search_now_us(clock) >= until_us)
            break;
    }
    return is_done(searcher);
}

/* A small tree may not reach the end of a long turn, so chance has a try as well. */
static bool is_endless(search *s)
{
    g_autoptr(th_game) copy = s->can_finish ? NULL : deal(s);

    return copy && !th_copy_play_until_able_to_finish(copy, s->request.seat);
}

th_search_result th_searcher_result(th_searcher *searcher)
{
    int seat = searcher->request.seat;
    th_search_result result = {.playouts = searcher->playouts,
                               .failure = g_strdup(searcher->failure)};
    uint64_t key = key_of(0, seat, 0);

    for (const th_tree_node *node; !result.failure && searcher->descents > 0 && !result.is_found &&
                                   (node = th_tree_find(&searcher->tree, key));) {
        const th_edge *best = th_tree_best(node, seat);
        result.is_found = best->is_complete;
        result.action = best->is_complete ? json_incref(best->action) : NULL;
        key = key_of(0, seat, best->key);
    }
    result.is_endless = result.action && is_endless(searcher);
    return result;
}

th_search_result th_search(const th_search_request *request)
{
    th_searcher *searcher = th_searcher_new(request);

    th_searcher_run(searcher, (th_search_clock){0}, 0);

    th_search_result result = th_searcher_result(searcher);
    th_searcher_free(searcher);
    return result;
}
