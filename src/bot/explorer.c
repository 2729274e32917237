#include "bot/explorer.h"

/* These take some 60 MB. */
#define MAX_ACTIONS 100000

#define FINISH_KEY 0

typedef struct {
    th_explorer *explorer;
    bool only_sharp;
} listing;

static void free_action(void *action)
{
    json_decref(((th_action *)action)->json);
    g_free(action);
}

static bool make_copy(th_explorer *explorer, bool is_checked)
{
    g_clear_pointer(&explorer->copy, th_game_free);
    explorer->copy = explorer->root ? th_game_copy(explorer->root, 0) : NULL;
    if (explorer->copy)
        th_copy_begin_search(explorer->copy, is_checked);
    return explorer->copy != NULL;
}

bool th_explorer_init(th_explorer *explorer, const th_game *game, int seat, bool is_checked)
{
    *explorer = (th_explorer){th_game_copy(game, 0), NULL, seat,
                              g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_action),
                              g_array_new(FALSE, FALSE, sizeof(th_option))};
    return make_copy(explorer, is_checked);
}

void th_explorer_clear(th_explorer *explorer)
{
    g_clear_pointer(&explorer->copy, th_game_free);
    g_clear_pointer(&explorer->root, th_game_free);
    g_hash_table_unref(explorer->actions);
    g_array_unref(explorer->options);
}

void th_explorer_check(th_explorer *explorer)
{
    g_hash_table_remove_all(explorer->actions);
    explorer->has_finished = false;
    make_copy(explorer, true);
}

void th_explorer_restart(th_explorer *explorer, uint64_t seed)
{
    th_copy_assign(explorer->copy, explorer->root);
    th_copy_reseed(explorer->copy, seed);
}

/* An action becomes JSON only the first time that it is met. Without a menu it is to finish. */
static void add_option(th_explorer *explorer, const th_menu *menu, int index, bool is_sharp)
{
    th_menu_item item = menu ? menu->describe(menu->context, index)
                             : (th_menu_item){FINISH_KEY, .is_complete = true};
    uint64_t key = item.is_complete ? item.key : ~item.key;
    th_action *action = g_hash_table_lookup(explorer->actions, &key);

    if (!action) {
        json_t *json = menu ? menu->action(menu->context, index) : NULL;
        action = g_memdup2(
            &(th_action){key, json, g_hash_table_size(explorer->actions), item.is_complete},
            sizeof *action);
        g_hash_table_insert(explorer->actions, &action->key, action);
    }
    g_array_append_vals(explorer->options, &(th_option){action, item.lean, is_sharp}, 1);
}

static int add_options(void *context, const th_menu *menu)
{
    const listing *l = context;

    for (int i = 0; i < menu->count; i++) {
        bool is_sharp = menu->is_sharp(menu->context, i);
        if (is_sharp || !l->only_sharp)
            add_option(l->explorer, menu, i, is_sharp);
    }
    return -1;
}

const GArray *th_explorer_list(th_explorer *explorer, int seat, const json_t *prefix,
                               bool only_sharp)
{
    g_array_set_size(explorer->options, 0);
    th_copy_show_offers(explorer->copy, seat, prefix,
                        (th_picker){add_options, &(listing){explorer, only_sharp}});
    if (!only_sharp &&
        (explorer->options->len == 0 || (!prefix && th_copy_may_finish(explorer->copy, seat))))
        add_option(explorer, NULL, 0, false);
    return explorer->options;
}

bool th_explorer_play(th_explorer *explorer, int *seat, const th_action *action)
{
    int64_t turn = th_game_turn(explorer->copy);
    int mover = *seat;

    if (!th_copy_move(explorer->copy, mover, action->json))
        return false;
    *seat = th_copy_advance(explorer->copy, mover);
    explorer->has_finished |= *seat != mover || th_game_turn(explorer->copy) != turn;
    return true;
}

bool th_explorer_is_full(const th_explorer *explorer)
{
    return g_hash_table_size(explorer->actions) >= MAX_ACTIONS;
}

void th_shuffle_options(GArray *options, th_random *chance)
{
    for (guint left = options->len; left > 1; left--) {
        th_option *drawn = &g_array_index(options, th_option, th_random_below(chance, left));
        th_option last = g_array_index(options, th_option, left - 1);
        g_array_index(options, th_option, left - 1) = *drawn;
        *drawn = last;
    }
}

int th_side_of(const th_game *game, int seat)
{
    return th_seat_team(game, seat) ? th_seat_team(game, seat) : seat;
}
