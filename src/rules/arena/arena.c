/* Arena's options, and how a game of it begins. */
#include "rules/arena/arena.h"

#include "game/traits.h"
#include "rules/arena/internal.h"

#define MAX_DRAWS 100

static const th_setting fighter_options[] = {
    {"name", TH_TEXT, .required = true, .min = 1, .max = 32},
    {TH_FIELD(arena_fighter, speed, TH_INTEGER), .max = ARENA_MAX_SPEED, .fallback = "100"},
    {TH_FIELD(arena_fighter, hp, TH_INTEGER), .min = 1, .max = ARENA_MAX_POINTS, .fallback = "20"},
    {TH_FIELD(arena_fighter, attack, TH_INTEGER), .max = ARENA_MAX_POINTS, .fallback = "4"},
    {0},
};

#define DEFAULT_FIGHTERS                                                                           \
    "[{\"name\": \"Knight\", \"speed\": 100, \"hp\": 30, \"attack\": 6},"                          \
    " {\"name\": \"Rogue\", \"speed\": 140, \"hp\": 28, \"attack\": 4},"                           \
    " {\"name\": \"Ogre\", \"speed\": 60, \"hp\": 33, \"attack\": 9},"                             \
    " {\"name\": \"Witch\", \"speed\": 120, \"hp\": 30, \"attack\": 5},"                           \
    " {\"name\": \"Golem\", \"speed\": 80, \"hp\": 30, \"attack\": 7},"                            \
    " {\"name\": \"Sprite\", \"speed\": 200, \"hp\": 29, \"attack\": 3}]"

static const th_setting options[] = {
    {"fighters", TH_GROUP, .list = 10000, .members = fighter_options, .fallback = DEFAULT_FIGHTERS},
    {"party", TH_INTEGER, .min = 1, .max = 100, .fallback = "1"},
    {"shuffle", TH_BOOLEAN, .fallback = "false"},
    {0},
};

static void check_entry(json_t *entry, th_check *check)
{
    const json_t *given = json_object_get(entry, "options");
    int64_t seats = th_get_integer(entry, "seats") + th_get_integer(entry, "bots");

    if (json_array_size(json_object_get(given, "fighters")) == 0)
        th_check_fail(check, "options.fighters",
                      "needs at least one fighter; leave it out for the default list");
    if (seats * th_get_integer(given, "party") > ARENA_MAX_FIGHTERS)
        th_check_fail(check, "options.party",
                      "makes more than %d fighters in all; lower it, or the seats",
                      ARENA_MAX_FIGHTERS);
}

static void *create(th_game *game, const json_t *given)
{
    static const th_shortcuts shortcuts = {.write_view = arena_write_view};

    th_game_set_traits(game, *th_game_traits(game), &shortcuts);
    return arena_create(game, given);
}

/* Any entry of the list, and if it can be found soon, one that has not been dealt. */
static size_t draw_fighter(const arena *a, const json_t *list)
{
    size_t index = 0;

    for (int tries = 0; tries < MAX_DRAWS; tries++) {
        index = (size_t)th_roll(a->game, (int)json_array_size(list)) - 1;
        if (!arena_find(a, th_get_text(json_array_get(list, index), "name")))
            break;
    }
    return index;
}

static void seat_party(void *state, int seat)
{
    arena *a = state;
    const json_t *list = json_object_get(a->options, "fighters");
    size_t party = (size_t)th_get_integer(a->options, "party");

    for (size_t dealt = (size_t)(seat - 1) * party; dealt < (size_t)seat * party; dealt++) {
        const json_t *entry = json_array_get(list, th_get_boolean(a->options, "shuffle")
                                                       ? draw_fighter(a, list)
                                                       : dealt % json_array_size(list));
        arena_fighter fighter = {.seat = seat, .heals = ARENA_HEALS, .summons = ARENA_SUMMONS};
        th_settings_read(fighter_options, entry, &fighter);
        fighter.name = arena_free_name(a, th_get_text(entry, "name"),
                                       1 + (int)(dealt / json_array_size(list)));
        arena_enter(a, fighter);
    }
}

/* A fighter who is given no order guards. */
static bool may_finish(const void *state G_GNUC_UNUSED, int seat G_GNUC_UNUSED)
{
    return true;
}

static void resign(void *state, int seat)
{
    arena_knock_out(state, seat);
}

static int least_seats(const void *state G_GNUC_UNUSED)
{
    return 2;
}

const th_ruleset th_arena = {
    .abi = TH_RULESET_ABI,
    .name = "arena",
    .mode = TH_SIMULTANEOUS,
    .both_modes = true,
    .options = options,
    .check = check_entry,
    .create = create,
    .destroy = arena_destroy,
    .save = arena_save,
    .load = arena_load,
    .seat = seat_party,
    .resign = resign,
    .may_finish = may_finish,
    .least_seats = least_seats,
    .actions = arena_actions,
    .act = arena_act,
    .preview = arena_preview,
    .foresee = arena_foresee,
    .choose = arena_choose,
    .begin_round = arena_begin_round,
    .begin_go = arena_begin_go,
    .go = arena_go,
    .end_round = arena_end_round,
    .common_view = arena_common_view,
    .view = arena_view,
    .perfect_information = true,
    .help =
        "Be the last with a fighter standing. Faster fighters get more goes.\n"
        "Attack does a fighter's full damage, and Guard halves what it takes until its next go.\n"
        "A Quick attack does half, and brings the next go sooner. Haste, Slow and Delay change who "
        "goes when.\n"
        "A fighter can Heal twice a game, and Summon an imp once.\n"
        "If everybody gives orders at once, queue one for each of your goes in the round, and then "
        "finish the turn.",
};
