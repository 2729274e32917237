/* Keeps the fighters, and saves them. */
#include "rules/arena/internal.h"

static const th_setting order_fields[] = {
    {"type", TH_CHOICE, TH_MEMBER(arena_order, move), .required = true,
     .choices = arena_move_names},
    {"actor", TH_TEXT, .min = 1, .max = ARENA_MAX_NAME},
    {"target", TH_TEXT, .min = 1, .max = ARENA_MAX_NAME},
    {0},
};

static const th_setting fighter_fields[] = {
    {TH_FIELD(arena_fighter, name, TH_TEXT), .required = true, .min = 1, .max = ARENA_MAX_NAME},
    {TH_FIELD(arena_fighter, seat, TH_INTEGER), .required = true, .min = 1, .max = INT32_MAX},
    {TH_FIELD(arena_fighter, actor, TH_INTEGER), .max = INT32_MAX},
    {TH_FIELD(arena_fighter, hp, TH_INTEGER), .required = true, .max = ARENA_MAX_POINTS},
    {TH_FIELD(arena_fighter, max_hp, TH_INTEGER), .required = true, .min = 1,
     .max = ARENA_MAX_POINTS},
    {TH_FIELD(arena_fighter, speed, TH_INTEGER), .required = true, .max = ARENA_MAX_SPEED},
    {TH_FIELD(arena_fighter, attack, TH_INTEGER), .required = true, .max = ARENA_MAX_POINTS},
    {TH_FIELD(arena_fighter, haste, TH_INTEGER), .max = ARENA_SPELL_ROUNDS + 1},
    {TH_FIELD(arena_fighter, slow, TH_INTEGER), .max = ARENA_SPELL_ROUNDS + 1},
    {TH_FIELD(arena_fighter, heals, TH_INTEGER), .max = ARENA_HEALS},
    {TH_FIELD(arena_fighter, summons, TH_INTEGER), .max = ARENA_SUMMONS},
    {TH_FIELD(arena_fighter, helper, TH_BOOLEAN), .fallback = "false"},
    {TH_FIELD(arena_fighter, guarding, TH_BOOLEAN), .fallback = "false"},
    {TH_FIELD(arena_fighter, acted, TH_BOOLEAN), .fallback = "false"},
    {TH_FIELD(arena_fighter, quickened, TH_BOOLEAN), .fallback = "false"},
    {TH_FIELD(arena_fighter, planned, TH_BOOLEAN), .fallback = "false"},
    {"orders", TH_GROUP, .list = ARENA_MAX_ORDERS, .members = order_fields},
    {0},
};

static const th_setting state_fields[] = {
    {"fighters", TH_GROUP, .list = (size_t)ARENA_MAX_FIGHTERS * (1 + ARENA_SUMMONS),
     .members = fighter_fields},
    {0},
};

static void free_fighter(void *data)
{
    arena_fighter *fighter = data;

    g_free(fighter->name);
    g_array_unref(fighter->orders);
    g_free(fighter);
}

void *arena_create(th_game *game, const json_t *options)
{
    arena *a = g_new0(arena, 1);

    a->game = game;
    a->options = options;
    a->fighters = g_ptr_array_new_with_free_func(free_fighter);
    a->sides = g_new0(GPtrArray *, th_seat_count(game) + 1);
    a->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    a->by_actor = g_hash_table_new(NULL, NULL);
    return a;
}

void arena_destroy(void *state)
{
    arena *a = state;

    for (int seat = 1; seat <= th_seat_count(a->game); seat++)
        g_clear_pointer(&a->sides[seat], g_ptr_array_unref);
    g_free(a->sides);
    g_hash_table_unref(a->by_name);
    g_hash_table_unref(a->by_actor);
    g_ptr_array_unref(a->fighters);
    g_free(a);
}

arena_fighter *arena_find(const arena *a, const char *name)
{
    g_autofree char *key = g_utf8_casefold(name, -1);

    return g_hash_table_lookup(a->by_name, key);
}

arena_fighter *arena_of_actor(const arena *a, th_actor actor)
{
    return g_hash_table_lookup(a->by_actor, GINT_TO_POINTER(actor));
}

char *arena_free_name(const arena *a, const char *stem, int first)
{
    for (int number = first;; number++) {
        char *name = number == 1 ? g_strdup(stem) : g_strdup_printf("%s %d", stem, number);
        if (!arena_find(a, name))
            return name;
        g_free(name);
    }
}

static arena_fighter *enrol(arena *a, arena_fighter values)
{
    arena_fighter *fighter = g_memdup2(&values, sizeof values);
    g_autofree char *key = g_utf8_casefold(fighter->name, -1);

    fighter->orders = g_array_new(FALSE, FALSE, sizeof(arena_order));
    if (!a->sides[fighter->seat]) {
        a->sides[fighter->seat] = g_ptr_array_new();
        a->standing += th_seat_is_alive(a->game, fighter->seat);
    }
    g_ptr_array_add(a->fighters, fighter);
    g_ptr_array_add(a->sides[fighter->seat], fighter);
    /* GLib leaves a folded name in a far larger block than it needs. */
    g_hash_table_insert(a->by_name, g_strdup(key), fighter);
    if (fighter->actor)
        g_hash_table_insert(a->by_actor, GINT_TO_POINTER(fighter->actor), fighter);
    return fighter;
}

arena_fighter *arena_enter(arena *a, arena_fighter fighter)
{
    fighter.max_hp = fighter.hp;
    fighter.actor = th_actor_add(a->game, &(th_actor_spec){.name = fighter.name,
                                                           .seat = fighter.seat,
                                                           .automatic = fighter.helper,
                                                           .speed = fighter.speed});
    return enrol(a, fighter);
}

arena *arena_copy_for(const arena *a, int seat)
{
    arena *copy = arena_create(a->game, a->options);

    for (guint i = 0; i < a->fighters->len; i++) {
        arena_fighter values = *(const arena_fighter *)a->fighters->pdata[i];
        values.name = g_strdup(values.name);
        enrol(copy, values);
    }
    for (guint i = 0; a->sides[seat] && i < a->sides[seat]->len; i++) {
        const arena_fighter *original = a->sides[seat]->pdata[i];
        arena_fighter *fighter = copy->sides[seat]->pdata[i];
        for (guint j = 0; j < original->orders->len; j++) {
            arena_order order = g_array_index(original->orders, arena_order, j);
            order.target = order.target ? arena_find(copy, order.target->name) : NULL;
            g_array_append_val(fighter->orders, order);
        }
    }
    return copy;
}

int arena_speed(const arena_fighter *fighter)
{
    int speed = fighter->haste > 0 ? fighter->speed * 3 / 2 : fighter->speed;

    return fighter->slow > 0 ? (speed * 2 + 2) / 3 : speed;
}

void arena_plan_speeds(const arena *a, const arena_fighter *fighter)
{
    arena_fighter later = *fighter;

    for (int rounds = 1; later.haste > 0 || later.slow > 0; rounds++) {
        int speed = arena_speed(&later);
        later.haste -= later.haste > 0;
        later.slow -= later.slow > 0;
        if (arena_speed(&later) != speed)
            th_actor_set_speed_after(a->game, fighter->actor, arena_speed(&later), rounds);
    }
}

bool arena_is_commanded(const arena_fighter *fighter)
{
    return fighter->hp > 0 && !fighter->helper;
}

json_t *arena_order_json(const arena_fighter *fighter, arena_order order)
{
    return json_pack("{ss ss ss*}", "type", arena_move_names[order.move], "actor", fighter->name,
                     "target", order.target ? order.target->name : NULL);
}

json_t *arena_save(const void *state)
{
    const arena *a = state;
    json_t *fighters = json_array();

    for (guint i = 0; i < a->fighters->len; i++) {
        const arena_fighter *fighter = a->fighters->pdata[i];
        json_t *saved = th_settings_write(fighter_fields, fighter);
        json_t *orders = json_array();
        for (guint j = 0; j < fighter->orders->len; j++)
            json_array_append_new(
                orders, arena_order_json(fighter, g_array_index(fighter->orders, arena_order, j)));
        json_object_set_new(saved, "orders", orders);
        json_array_append_new(fighters, saved);
    }
    return json_pack("{so}", "fighters", fighters);
}

static void load_fighter(arena *a, const json_t *saved, th_check *check)
{
    arena_fighter fighter = {0};

    th_settings_read(fighter_fields, saved, &fighter);
    g_autofree char *name = fighter.name;
    bool has_actor =
        th_actor_seat(a->game, fighter.actor) == fighter.seat && !arena_of_actor(a, fighter.actor);
    if (!th_seat_name(a->game, fighter.seat))
        th_check_fail(check, "seat", "must be a seat that is taken");
    else if (arena_find(a, name))
        th_check_fail(check, "name", "belongs to another fighter already");
    else if (fighter.hp > fighter.max_hp)
        th_check_fail(check, "hp", "must be at most max_hp");
    else if (fighter.hp > 0 ? !has_actor : fighter.actor != 0)
        th_check_fail(check, "actor",
                      "must be an actor of its seat while hp is above 0, and then 0");
    else
        enrol(a, fighter)->name = g_steal_pointer(&name);
}

static void load_orders(arena *a, arena_fighter *fighter, const json_t *saved, th_check *check)
{
    size_t index;
    json_t *item;

    json_array_foreach(json_object_get(saved, "orders"), index, item) {
        const char *target = th_get_text(item, "target");
        arena_order order = {.target = target ? arena_find(a, target) : NULL};
        th_settings_read(order_fields, item, &order);
        if (order.move == ARENA_CLEAR || arena_needs_target(order.move) != (order.target != NULL))
            th_check_fail(check, "orders",
                          "must be moves, each with a fighter as its target if it takes one");
        g_array_append_val(fighter->orders, order);
    }
}

void arena_load(void *state, json_t *saved, th_check *check)
{
    arena *a = state;
    size_t before = th_check_count(check);
    size_t index;
    json_t *item;

    if (!th_check_settings(check, state_fields, saved))
        return;
    const json_t *fighters = json_object_get(saved, "fighters");
    json_array_foreach(fighters, index, item) {
        th_check_enter(check, "fighters[%zu]", index);
        load_fighter(a, item, check);
        th_check_leave(check);
    }
    for (guint i = 0; th_check_count(check) == before && i < a->fighters->len; i++) {
        th_check_enter(check, "fighters[%u]", i);
        load_orders(a, a->fighters->pdata[i], json_array_get(fighters, i), check);
        /* The scheduler of a save from 0.1.0 has none planned. */
        arena_plan_speeds(a, a->fighters->pdata[i]);
        th_check_leave(check);
    }
}
