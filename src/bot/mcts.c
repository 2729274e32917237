/* Monte Carlo tree search.
 *
 * Each playout begins at the root, with dice of its own and with what the seat cannot know dealt
 * afresh. It goes down the tree (walk.h, tree.h), and on from there as the rules' own bot plays, or
 * else as the search has learnt to (policy.h). The nth playout of each first move has the same
 * deal.
 *
 * Among positions, proven results are passed up the tree. If the root is no position, its moves are
 * raced (race.h). */
#include "base/hash.h"
#include "base/random.h"
#include "bot/method.h"
#include "bot/race.h"
#include "bot/walk.h"

/* A playout that is still going after so many turns of a seat counts as a draw. */
#define MAX_PLAYOUT_TURNS 2000
#define MAX_PATH 256

/* A descent that finds its result in the tree is cheap, and no playout. */
#define DESCENTS_PER_PLAYOUT 4

/* A node that is no position is worth its noise only after so many visits of the edge above it. */
#define VISITS_BEFORE_HIDDEN_NODE 20

typedef struct {
    th_tree_node *node;
    guint index;
    bool is_certain;
} step;

typedef struct {
    th_explorer *explorer;
    th_effort effort;
    uint64_t seed;
    th_random chance;
    th_tree tree;
    th_policy *policy;
    th_scale scale;
    th_tree_node *root;
    th_walk from_root;
    th_race *race; /* or NULL */
    guint probed;  /* of the root's edges, for a win at once */
    int descents;  /* that have been backed up */
    int playouts;  /* of those, how many went on past the tree */

    /* The playout that is under way. */
    bool is_playing;
    step path[MAX_PATH];
    int length;
    int seat, turns;
    bool is_new_turn;
    th_worth *worths; /* by seat */
    double *rewards;  /* likewise */
    int seats;
} search;

static void *begin(const th_search_task *task)
{
    search *s = g_new(search, 1);
    int seats = th_seat_count(task->explorer->root);

    *s = (search){task->explorer,
                  task->effort,
                  task->seed,
                  .tree = th_tree_new(task->memory),
                  th_policy_new(),
                  .from_root = th_walk_from_root(task->explorer),
                  .worths = g_new0(th_worth, seats + 1),
                  g_new0(double, seats + 1),
                  seats};
    th_random_init_quick(&s->chance, task->seed);
    return s;
}

static void end(void *data)
{
    search *s = data;

    th_tree_clear(&s->tree);
    th_policy_free(s->policy);
    g_clear_pointer(&s->race, th_race_free);
    g_free(s->worths);
    g_free(s->rewards);
    g_free(s);
}

static void deal(search *s, int number)
{
    uint64_t seed = th_hash_mix(th_hash_mix(s->seed) + (uint64_t)number);

    th_explorer_restart(s->explorer, seed);
    th_copy_resample(s->explorer->copy, s->explorer->seat);
    th_policy_begin(s->policy, s->explorer->copy, seed);
}

static int by_lean(const void *first, const void *second)
{
    const th_option *a = first;
    const th_option *b = second;

    return (a->lean < b->lean) - (a->lean > b->lean);
}

/* Puts first what the rules' own bot would do. False if that is not among them. */
static bool put_favourite_first(search *s, GArray *options)
{
    deal(s, -1);

    json_auto_t *chosen = th_copy_choose(s->explorer->copy, s->explorer->seat);
    for (guint i = 0; i < options->len; i++) {
        th_option option = g_array_index(options, th_option, i);
        if (option.action->is_complete &&
            (chosen == option.action->json || json_equal(chosen, option.action->json))) {
            g_array_prepend_val(g_array_remove_index(options, i), option);
            return true;
        }
    }
    return false;
}

/* Its offers are those that the seat is really shown, so they are listed before any deal. */
static void add_root(search *s)
{
    bool is_position = s->from_root.is_position;

    th_explorer_restart(s->explorer, s->seed);

    g_autoptr(GArray) options =
        g_array_copy((GArray *)th_explorer_list(s->explorer, s->explorer->seat, NULL, false));
    th_shuffle_options(options, &s->chance);
    g_array_sort(options, by_lean);

    bool has_favourite = !is_position && th_game_traits(s->explorer->root)->chooses &&
                         put_favourite_first(s, options);
    th_policy_begin(s->policy, s->explorer->copy, s->seed);
    s->root = th_tree_add(&s->tree, s->from_root.key, s->explorer->seat, is_position);
    th_tree_offer(&s->tree, s->root, options, s->policy);
    s->race = is_position ? NULL : th_race_new(options->len, has_favourite);
    s->probed = is_position ? 0 : options->len;
}

static void scale_rewards(search *s)
{
    for (int seat = 1; seat <= s->seats; seat++)
        s->rewards[seat] = th_reward_of(&s->scale, s->worths[seat]);
}

/* Alone, a seat is rewarded by a scale that changes, so nothing can be proven. */
static void prove(const search *s, th_edge *edge, const double *rewards)
{
    if (!edge->proven && s->seats > 1)
        edge->proven = g_memdup2(rewards, sizeof(double) * (size_t)(s->seats + 1));
}

/* However few its playouts, a search sees a move that ends the game. */
static void probe(search *s)
{
    th_edge *edge = th_tree_edge(s->root, s->probed++);
    th_walk w = s->from_root;

    deal(s, 0);
    if (th_walk_follow(&w, s->explorer, edge) && w.was_certain &&
        th_game_is_over(s->explorer->copy)) {
        th_worth_of_result(s->explorer->copy, &s->scale, s->worths);
        scale_rewards(s);
        prove(s, edge, s->rewards);
    }
}

static void note_later_moves(search *s, const th_tree_node *node, int since)
{
    for (guint i = 0; node->is_position && i < node->edges->len; i++) {
        th_edge *edge = th_tree_edge(node, i);
        if (th_policy_was_played(s->policy, edge->id, since)) {
            edge->later_visits++;
            edge->later_total += (float)s->rewards[node->seat];
        }
    }
}

/* is_proven: the rewards are certain to follow from the last edge of the path. */
static void back_up(search *s, bool is_proven)
{
    const double *proven = is_proven ? s->rewards : NULL;

    s->is_playing = false;
    scale_rewards(s);
    th_policy_learn(s->policy, s->rewards);
    for (int i = s->length - 1; i >= 0; i--) {
        const step *one = &s->path[i];
        th_edge *edge = th_tree_edge(one->node, one->index);
        edge->visits++;
        edge->total += (float)s->rewards[one->node->seat];
        note_later_moves(s, one->node, i);
        if (proven && one->is_certain)
            prove(s, edge, proven);

        const th_edge *best = edge->proven ? th_tree_proven_best(one->node) : NULL;
        proven = best ? best->proven : NULL;
    }
    if (s->race)
        th_race_record(s->race, &s->scale, s->worths[s->explorer->seat]);
    s->descents++;
}

/* The node where the walk is, with its offers; or NULL to leave the tree. It goes down to an edge
 * that is new. Among positions it goes on to the reply as well, which may refute that at once. */
static th_tree_node *enter(search *s, const th_walk *w, const th_edge *last, int *fresh, int moves)
{
    th_tree_node *node = w->seat ? th_tree_find(&s->tree, w->key) : NULL;
    bool is_full = th_tree_is_full(&s->tree) || th_explorer_is_full(s->explorer);

    *fresh += !w->prefix && !node && last->visits == 0;
    if (!w->seat || s->length == MAX_PATH)
        return NULL;
    if (!w->prefix && (moves >= s->effort.foresight || (is_full && !(node && node->is_position)) ||
                       (w->is_position ? *fresh > 1 : last->visits < VISITS_BEFORE_HIDDEN_NODE)))
        return NULL;
    if (node && node->is_position)
        return node;

    const GArray *options = th_explorer_list(s->explorer, w->seat, w->prefix, false);
    node = node ? node : th_tree_add(&s->tree, w->key, w->seat, w->is_position);
    th_tree_offer(&s->tree, node, options, s->policy);
    return node;
}

static guint select_edge(search *s, const th_tree_node *node)
{
    return th_tree_select(node, s->policy, th_random_below(&s->chance, UINT32_MAX));
}

static void end_in_tree(search *s, const double *rewards)
{
    for (int seat = 1; seat <= s->seats; seat++)
        s->worths[seat] = (th_worth){rewards ? rewards[seat] : 0};
    back_up(s, false);
}

static void descend(search *s)
{
    th_tree_node *node = s->root;
    th_walk w = s->from_root;
    int number = 0;
    guint index = s->race ? th_race_next(s->race, &number) : select_edge(s, node);

    deal(s, s->race ? number : th_tree_edge(node, index)->visits);
    s->length = 0;
    for (int fresh = 0, moves = 0; node; index = node ? select_edge(s, node) : 0) {
        th_edge *edge = th_tree_edge(node, index);
        s->path[s->length++] = (step){node, index};
        if (!edge->proven)
            th_policy_note(s->policy, w.seat, edge->action->key);
        if (edge->proven || !th_walk_follow(&w, s->explorer, edge)) {
            end_in_tree(s, edge->proven);
            return;
        }
        s->path[s->length - 1].is_certain = w.was_certain;
        moves += !w.prefix;
        node = enter(s, &w, edge, &fresh, moves);
    }
    s->is_playing = true;
    s->seat = w.seat;
    s->turns = 0;
    s->is_new_turn = w.own == 0 && w.unseen == 0;
    if (th_game_is_over(s->explorer->copy)) {
        th_worth_of_result(s->explorer->copy, &s->scale, s->worths);
        back_up(s, true);
    }
}

/* Plays one seat's turn, or else fills the worths and returns true. Orders have no effect until
 * their turn is over, so only then do the rules evaluate. */
static bool play_on(search *s)
{
    th_game *copy = s->explorer->copy;
    int64_t turn = th_game_turn(copy);

    if (!s->seat || s->turns++ == MAX_PLAYOUT_TURNS) {
        th_worth_of_result(copy, &s->scale, s->worths);
        return true;
    }
    if (th_game_traits(copy)->evaluates && (s->is_new_turn || !th_game_is_together(copy)) &&
        th_worth_of_position(copy, &s->scale, s->worths))
        return true;
    th_copy_play_turn(copy, s->seat, th_policy_picker(s->policy, s->seat));
    s->seat = th_copy_advance(copy, 0);
    s->is_new_turn = th_game_turn(copy) != turn;
    return false;
}

static bool is_decided(const search *s)
{
    const th_edge *best = NULL;

    if (s->race && th_race_is_decided(s->race))
        best = th_tree_edge(s->root, th_race_best(s->race, &s->scale));
    else if (s->root->edges->len == 1)
        best = th_tree_edge(s->root, 0);
    return best ? best->action->is_complete : th_tree_proven_best(s->root) != NULL;
}

static th_progress take_step(void *data)
{
    search *s = data;

    if (s->is_playing) {
        if (play_on(s)) {
            s->playouts++;
            back_up(s, false);
        }
    } else if (!s->root) {
        add_root(s);
    } else if (is_decided(s) || s->playouts >= s->effort.playouts ||
               s->descents >= DESCENTS_PER_PLAYOUT * s->effort.playouts) {
        return TH_SEARCHED;
    } else if (s->probed < s->root->edges->len) {
        probe(s);
    } else {
        descend(s);
    }
    return TH_SEARCHING;
}

static const th_edge *best_edge(const search *s)
{
    if (!s->root || (s->descents == 0 && !is_decided(s)))
        return NULL;

    const th_edge *edge =
        s->race ? th_tree_edge(s->root, th_race_best(s->race, &s->scale)) : th_tree_best(s->root);
    for (uint64_t key = s->root->key; edge && !edge->action->is_complete;) {
        const th_tree_node *node =
            th_tree_find(&s->tree, key = th_walk_key_after(key, edge->action));
        edge = node ? th_tree_best(node) : NULL;
    }
    return edge;
}

static const th_action *best(void *data)
{
    const th_edge *edge = best_edge(data);

    return edge ? edge->action : NULL;
}

static int count_playouts(const void *data)
{
    return ((const search *)data)->playouts;
}

/* Only hashes name the same positions in the next search, and only results are on the same scale.
 */
static GBytes *keep(void *data)
{
    search *s = data;
    const th_edge *edge = best_edge(s);
    bool is_lasting = edge && edge->next && !s->scale.is_set && th_copy_hash(s->explorer->root);

    return is_lasting ? th_tree_keep(&s->tree, edge->next) : NULL;
}

const th_search_method th_mcts = {begin, end, take_step, best, count_playouts, keep};
