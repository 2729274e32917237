/* The turns that wait for no player: those of bots, and those with nobody to await. */
#include "game/internal.h"

/* Past so many in a row, bots' turns slow down: rules that never ask a player must not spin. */
#define MAX_QUICK_TURNS 1000

/* A search that has not reported so long after its max_time is given up. */
#define SEARCH_SLACK_MS 10000

/* After so many actions in one turn, a search bot leaves the rest to the plain one. */
#define MAX_SEARCHED_ACTIONS 100

const th_bot_spec *th_game_bot(const th_game *game, int seat)
{
    return game->bots ? &game->bots[seat] : &game->spec.bot;
}

void th_game_set_bot(th_game *game, int seat, th_bot_spec bot)
{
    if (!game->bots)
        game->bots = g_new0(th_bot_spec, game->roster.count + 1);
    game->bots[seat] = bot;
    /* That of no seat is a search bot if any is. */
    if (bot.type == TH_BOT_SEARCH)
        game->bots[0] = bot;
}

GBytes *th_game_memory(const th_game *game, int seat)
{
    return game->memories ? g_hash_table_lookup(game->memories, GINT_TO_POINTER(seat)) : NULL;
}

void th_game_set_memory(th_game *game, int seat, GBytes *memory)
{
    if (!game->memories)
        game->memories = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    g_hash_table_insert(game->memories, GINT_TO_POINTER(seat), g_bytes_ref(memory));
}

static bool searches(const th_game *game)
{
    return th_game_bot(game, 0)->type == TH_BOT_SEARCH;
}

bool th_game_is_paced(const th_game *game)
{
    return game->is_copy || game->spec.bot_delay_ms > 0 || searches(game);
}

static bool is_bot_to_move(const th_seat *seat)
{
    return th_seat_is_to_move(seat) && th_seat_is_bot_played(seat);
}

bool th_game_is_thinking_for(const th_game *game, int seat)
{
    const th_seat *own = th_roster_seat(&game->roster, seat);

    return own && game->status == TH_RUNNING && !game->turn.between && is_bot_to_move(own) &&
           th_game_bot(game, seat)->type == TH_BOT_SEARCH && own->orders < MAX_SEARCHED_ACTIONS;
}

bool th_game_is_thinking(const th_game *game)
{
    return game->turn.is_thinking;
}

bool th_game_is_bots_turn(const th_game *game)
{
    return game->turn.bot_turns > 0;
}

/* A game of bots alone runs by itself, if it is paced to be watched. */
static bool is_exhibition(const th_game *game)
{
    return game->spec.seats == 0 && game->spec.bot_delay_ms > 0;
}

static bool awaits_only_bots(const th_game *game)
{
    if (is_exhibition(game))
        return true;
    if (game->revision == 0 || game->roster.is_secret || game->roster.playing == 0 ||
        game->roster.awaited > 0)
        return false;
    for (int number = 1; !game->turn.is_extra && number <= game->roster.count; number++) {
        if (is_bot_to_move(&game->roster.seats[number]))
            return true;
    }
    return game->turn.is_extra;
}

void th_pace_begin_turn(th_game *game)
{
    const th_roster *roster = &game->roster;

    game->turn.bot_turns =
        awaits_only_bots(game) ? MIN(game->turn.bot_turns, MAX_QUICK_TURNS) + 1 : 0;
    if (roster->is_secret) {
        game->turn.began_idle = game->turn.began_up = false;
        return;
    }
    game->turn.began_idle = roster->playing > 0 && roster->awaited == 0 && !game->turn.bot_turns;
    game->turn.began_up =
        (game->spec.mode == TH_SEQUENTIAL || game->turn.is_extra) && roster->awaited > 0;
}

void th_pace_review(th_game *game)
{
    bool is_thinking = false;

    for (int seat = 1; searches(game) && !is_thinking && seat <= game->roster.count; seat++)
        is_thinking = th_game_is_thinking_for(game, seat);
    if (!is_thinking || !game->turn.is_thinking)
        game->turn.thinking_ms = is_thinking ? game->now.steady_ms : 0;
    game->turn.is_thinking = is_thinking;
}

static bool keeps_its_pace(const th_game *game)
{
    return game->revision > 1 &&
           (game->timing.timer == &th_calendar_timer || game->timing.timer == &th_basic_timer);
}

/* Whether turns pass by themselves, for a player who only looks on. */
static bool plays_on(const th_game *game)
{
    return game->spec.play_on && game->roster.playing == 0 && game->roster.online > 0 &&
           game->roster.joined >= game->timing.min_players && !th_game_is_open_to_all(game) &&
           !keeps_its_pace(game);
}

/* How long the turn lasts at least, while it awaits nobody. */
static int64_t least_ms(const th_game *game)
{
    int64_t delay_ms = game->turn.bot_turns ? game->spec.bot_delay_ms : 0;

    if (game->turn.began_idle || plays_on(game))
        return IDLE_TURN_MS;
    return game->turn.bot_turns > MAX_QUICK_TURNS && delay_ms < TH_SECOND_MS / 10 ? IDLE_TURN_MS
                                                                                  : delay_ms;
}

bool th_pace_holds(const th_game *game, int64_t elapsed_ms)
{
    return (game->turn.is_thinking && !game->roster.is_secret) ||
           (game->roster.awaited == 0 && least_ms(game) > 0 && elapsed_ms < least_ms(game));
}

/* A simultaneous game's own turns keep to its timer, which may be a calendar. */
bool th_pace_ends_turn(const th_game *game, int64_t elapsed_ms)
{
    const th_roster *roster = &game->roster;
    bool is_bots_go = game->turn.bot_turns && (game->spec.mode == TH_SEQUENTIAL ||
                                               game->turn.is_extra || is_exhibition(game));
    /* Under no timer do the others sit out the go of one who died or handed over during it. */
    bool is_deserted =
        game->turn.began_up && roster->playing > 0 && roster->joined >= game->timing.min_players;

    return roster->awaited == 0 && (is_bots_go || is_deserted || plays_on(game)) &&
           !th_pace_holds(game, elapsed_ms);
}

int64_t th_pace_give_up_ms(const th_game *game)
{
    return game->turn.is_thinking
               ? game->turn.thinking_ms + th_game_bot(game, 0)->max_time_ms + SEARCH_SLACK_MS
               : TH_NEVER;
}

int64_t th_pace_next_ms(const th_game *game)
{
    int64_t ms = game->status == TH_RUNNING ? least_ms(game) : 0;
    bool is_held = ms > 0 && th_clock_elapsed_ms(&game->clock, game->now) < ms;

    return MIN(th_pace_give_up_ms(game), is_held ? th_clock_when_ms(&game->clock, ms) : TH_NEVER);
}
