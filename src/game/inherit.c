/* Putting a game back to an earlier position, without taking back what is not part of the play. */
#include "game/internal.h"

static void inherit_seat(th_game *past, th_seat *seat, const th_seat *today)
{
    th_roster *roster = &past->roster;
    unsigned kept = TH_SEAT_AGREES | TH_SEAT_DISOWNED | TH_SEAT_CAME;

    if (seat->player != today->player || today->flags & TH_SEAT_DISOWNED) {
        kept |= TH_SEAT_AUTOPILOT | TH_SEAT_LAPSED;
        seat->last_action = 0;
    }
    th_roster_set(roster, seat, kept, false);
    th_roster_set(roster, seat, today->flags & kept, true);
    th_roster_assign(roster, seat, today->player);
    th_roster_rename(roster, seat, today->name);
    th_roster_name_stand_in(roster, seat, today->stand_in, today->stand_in_name);
    seat->arrival = today->arrival;
}

/* Nobody must have two seats, even for a moment. */
static void unseat_todays_players(th_game *past, const th_game *today)
{
    for (int number = 1; number <= past->roster.player_seats; number++) {
        th_seat *seat = th_roster_seat(&past->roster, number);
        const th_seat *now = seat ? th_roster_find(&today->roster, seat->player) : NULL;
        if (seat)
            th_roster_name_stand_in(&past->roster, seat, 0, NULL);
        if (seat && past->status == TH_WAITING) {
            th_roster_vacate(&past->roster, seat);
        } else if (now && (now->number != number || now->player != seat->player)) {
            th_roster_assign(&past->roster, seat, 0);
            th_roster_set(&past->roster, seat, TH_SEAT_AUTOPILOT | TH_SEAT_DISOWNED, true);
        }
    }
}

static void inherit_config(th_game *past, const th_game *today)
{
    json_t *timer = json_object_get(today->spec.entry, "timer");

    th_game_configure(past, today->spec.entry);
    if (past->timing.name[0] || th_timer_find(past->catalog, timer) != past->timing.timer ||
        json_equal(timer, past->timing.settings))
        return;
    th_game_set_timer(past, timer);
    /* A calendar finds its slot again. */
    json_object_del(past->timing.memory, "slot");
}

void th_game_inherit(th_game *past, const th_game *today)
{
    json_auto_t *proposals = th_proposals_save(today);

    inherit_config(past, today);
    unseat_todays_players(past, today);
    for (int number = 1; number <= past->roster.player_seats; number++) {
        th_seat *seat = th_roster_seat(&past->roster, number);
        const th_seat *now = th_roster_seat(&today->roster, number);
        if (seat && now && !((seat->flags | now->flags) & TH_SEAT_BOT))
            inherit_seat(past, seat, now);
        past->roster.seats[number].votes = 0;
    }
    past->roster.arrivals = MAX(past->roster.arrivals, today->roster.arrivals);
    th_game_set_origin(past, today->host.creator, today->host.is_named);
    past->spectators_seq = today->spectators_seq;
    past->host.creator_left = today->host.creator_left;
    past->timing.is_held = today->timing.is_held && past->clock.paused;
    th_proposals_clear(past);
    json_object_del(proposals, "open");
    th_proposals_load(past, proposals, NULL);
}

void th_game_skip_seq(th_game *game, int64_t seq, int64_t spaced_seq)
{
    game->spaced_seq = MAX(game->spaced_seq, spaced_seq);
    game->seq = MAX(game->seq, seq);
}

void th_game_forget_actions(th_game *game)
{
    for (int number = 1; number <= game->roster.count; number++)
        game->roster.seats[number].last_action = 0;
}

void th_game_use_consent(th_game *game)
{
    for (int number = 1; number <= game->roster.count; number++)
        th_roster_set(&game->roster, &game->roster.seats[number], TH_SEAT_AGREES, false);
}

void th_game_reseed(th_game *game, int64_t salt)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT "/%s", salt, game->random.seed);
    g_autofree char *seed = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);

    th_random_init(&game->random, seed, 0);
}
