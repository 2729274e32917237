#include "bot/walk.h"

#include "base/hash.h"

static bool is_open(const th_game *copy)
{
    return !th_game_traits(copy)->resamples && !th_game_is_together(copy);
}

th_walk th_walk_from_root(const th_explorer *explorer)
{
    bool is_position = is_open(explorer->root);

    return (th_walk){explorer->seat,
                     .key = th_hash_mix(is_position ? th_copy_hash(explorer->root) : 0),
                     is_position};
}

uint64_t th_walk_key_after(uint64_t key, const th_action *action)
{
    return th_hash_mix(key + action->key + 1);
}

/* Without a hash, the moves make a position only for as long as no die is rolled. */
static void find_key(th_walk *w, const th_game *copy, th_edge *edge)
{
    bool may_be_position = w->seat && is_open(copy);
    uint64_t hash = may_be_position && !edge->next ? th_copy_hash(copy) : 0;

    w->is_position = may_be_position && (hash || w->was_certain);
    if (edge->next)
        w->key = edge->next;
    else if (hash)
        w->key = th_hash_mix(hash + (uint64_t)w->actions);
    else
        w->key =
            th_hash_mix(th_hash_mix(w->seen + 2 * (uint64_t)w->seat + w->is_position) + w->own);
    if (w->was_certain && w->is_position)
        edge->next = w->key;
}

bool th_walk_follow(th_walk *w, th_explorer *explorer, th_edge *edge)
{
    const th_game *copy = explorer->copy;
    int64_t turn = th_game_turn(copy);
    int64_t rolls = th_copy_rolls(copy);
    int mover = w->seat;

    w->key = w->own = th_walk_key_after(w->key, edge->action);
    w->prefix = edge->action->is_complete ? NULL : edge->action->json;
    if (!w->prefix && !th_explorer_play(explorer, &w->seat, edge->action))
        return false;
    w->was_certain = w->is_position && th_copy_rolls(copy) == rolls;
    if (w->prefix) {
        edge->next = w->is_position ? w->key : 0;
        return true;
    }
    w->actions++;
    if (w->seat != mover || th_game_turn(copy) != turn) {
        w->unseen += w->own;
        w->own = 0;
    }
    if (th_game_turn(copy) != turn) {
        w->seen = th_hash_mix(w->seen + w->unseen);
        w->unseen = 0;
        w->actions = 0;
    }
    find_key(w, copy, edge);
    return true;
}
