#include "protocol/seats.h"

#include "base/buffer.h"
#include "base/json.h"

static void write_seat(GString *out, const th_game *game, int number, GArray *places)
{
    const th_seat *seat = &th_game_roster(game)->seats[number];
    th_alarm away = {TH_NEVER, th_game_away_ms(game, seat)};

    th_put(out, out->str[out->len - 1] == '[' ? "{" : ",{");
    th_seat_write(seat, out);
    if (away.steady_ms != TH_NEVER)
        th_json_append_integer(th_put(out, ",\"away_at\":"),
                               th_alarm_wall_ms(away, th_game_now(game)));
    th_put(out, ",\"yours\":");
    if (places) {
        g_array_set_size(places, MAX(places->len, (guint)number + 1));
        g_array_index(places, size_t, number) = out->len;
    }
    th_put(out, "false}");
}

void th_write_seats(GString *out, const th_game *game, GArray *places)
{
    th_put(out, "[");
    for (int number = 1; number <= th_seat_count(game); number++) {
        if (th_roster_seat(th_game_roster(game), number))
            write_seat(out, game, number, places);
    }
    th_put(out, "]");
}

void th_write_changed_seats(GString *out, const th_game *game, GArray *places)
{
    const GArray *changed = th_game_roster(game)->changed;

    th_put(out, "[");
    for (guint i = 0; i < changed->len; i++)
        write_seat(out, game, g_array_index(changed, int, i), places);
    th_put(out, "]");
}

GArray *th_seat_places_new(void)
{
    return g_array_new(FALSE, TRUE, sizeof(size_t));
}

size_t th_seat_place_of(const GArray *places, const th_game *game, int64_t player)
{
    const th_seat *seat = game && player ? th_roster_find(th_game_roster(game), player) : NULL;

    return seat && seat->player == player && (guint)seat->number < places->len
               ? g_array_index(places, size_t, seat->number)
               : 0;
}
