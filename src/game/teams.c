/* Seats that play together. */
#include "game/internal.h"

void th_teams_assign(th_game *game)
{
    size_t team;
    json_t *seats;

    json_array_foreach(json_object_get(game->spec.entry, "teams"), team, seats) {
        for (size_t i = 0; i < json_array_size(seats); i++) {
            json_int_t seat = json_integer_value(json_array_get(seats, i));
            if (seat >= 1 && seat <= game->roster.count)
                game->roster.seats[seat].team = (int)team + 1;
        }
    }
}

int th_seat_team(const th_game *game, int seat)
{
    return seat >= 1 && seat <= game->roster.count ? game->roster.seats[seat].team : 0;
}

GArray *th_teams_list_deserted(const th_game *game, const int *leavers, size_t count)
{
    const th_roster *roster = &game->roster;
    g_autofree bool *is_deserted = g_new0(bool, roster->count + 1);
    GArray *seats = g_array_new(FALSE, FALSE, sizeof(int));

    for (size_t i = 0; i < count; i++)
        is_deserted[roster->seats[leavers[i]].team] = true;
    for (int number = 1; number <= roster->player_seats; number++) {
        unsigned flags = TH_SEAT_TAKEN | TH_SEAT_BOT | TH_SEAT_RESIGNED | TH_SEAT_DISOWNED;
        if ((roster->seats[number].flags & flags) == TH_SEAT_TAKEN)
            is_deserted[roster->seats[number].team] = false;
    }
    for (int number = 1; number <= roster->count; number++) {
        if (is_deserted[roster->seats[number].team] && th_seat_is_alive(game, number))
            g_array_append_val(seats, number);
    }
    return seats;
}
