#include "protocol/seats.h"

#include "base/buffer.h"
#include "base/json.h"
#include "base/marker.h"

static void note_place(GString *out, int seat, th_seat_places *places)
{
    th_names_fill(places->namer, out, places->named, TH_JSON_TEXT);
    places->named = out->len;
    if (!places->by_seat)
        places->by_seat = g_array_new(FALSE, TRUE, sizeof(size_t));
    g_array_set_size(places->by_seat, MAX(places->by_seat->len, (guint)seat + 1));
    g_array_index(places->by_seat, size_t, seat) = out->len;
}

static void write_seat(GString *out, const th_game *game, int number, th_seat_places *places)
{
    const th_seat *seat = &th_game_roster(game)->seats[number];
    th_alarm away = {TH_NEVER, th_game_away_ms(game, seat)};

    th_put(out, out->str[out->len - 1] == '[' ? "{" : ",{");
    th_seat_write(seat, th_game_is_secret_turn(game) && !(places && places->viewer == number), out);
    if (seat->player)
        th_json_append_text(th_put(out, TH_PROGRAM_MEMBER), TH_MARKER(seat->player));
    if (away.steady_ms != TH_NEVER)
        th_json_append_integer(th_put(out, ",\"away_at\":"),
                               th_alarm_wall_ms(away, th_game_now(game)));
    th_put(out, ",\"yours\":");
    if (places)
        note_place(out, number, places);
    th_put(out, "false}");
}

void th_write_seats(GString *out, const th_game *game, th_seat_places *places)
{
    th_put(out, "[");
    for (int number = 1; number <= th_seat_count(game); number++) {
        if (th_roster_seat(th_game_roster(game), number))
            write_seat(out, game, number, places);
    }
    th_put(out, "]");
}

void th_write_some_seats(GString *out, const th_game *game, const GArray *numbers,
                         th_seat_places *places)
{
    th_put(out, "[");
    for (guint i = 0; i < numbers->len; i++)
        write_seat(out, game, g_array_index(numbers, int, i), places);
    th_put(out, "]");
}

void th_seat_places_clear(th_seat_places *places)
{
    g_clear_pointer(&places->by_seat, g_array_unref);
}

size_t th_seat_place_of(const th_seat_places *places, const th_game *game, int64_t player)
{
    const th_seat *seat = game && player ? th_roster_find(th_game_roster(game), player) : NULL;

    return seat && seat->player == player && places->by_seat &&
                   (guint)seat->number < places->by_seat->len
               ? g_array_index(places->by_seat, size_t, seat->number)
               : 0;
}
