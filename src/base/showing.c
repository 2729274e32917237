#include "base/showing.h"

#include <glib.h>

const char *th_showing_name(th_showing showing)
{
    static const char *const names[] = {"win", "draw", "loss"};

    return showing < TH_COUNTED_SHOWINGS ? names[showing] : NULL;
}

th_showing th_showing_at(const char *showings, size_t length, int seat)
{
    int digit = seat > 0 && (size_t)seat <= length ? g_ascii_digit_value(showings[seat - 1]) : -1;

    return digit >= 0 && digit < TH_COUNTED_SHOWINGS ? (th_showing)digit : TH_UNPLACED;
}

char *th_showings_of(const json_t *result, const char *stored)
{
    const json_t *seats = json_object_get(result, "seats");
    size_t index;
    json_t *seat;
    bool are_all_first = true;

    if (stored)
        return g_strdup(stored);
    json_array_foreach(seats, index, seat)
        are_all_first &= th_get_integer(seat, "rank") == 1;

    GString *showings = g_string_new(NULL);
    json_array_foreach(seats, index, seat) {
        int64_t rank = th_get_integer(seat, "rank");
        th_showing showing = !rank           ? TH_UNPLACED
                             : are_all_first ? TH_DREW
                             : rank == 1     ? TH_WON
                                             : TH_LOST;
        while ((int64_t)showings->len + 1 < MIN(th_get_integer(seat, "seat"), G_MAXUINT16))
            g_string_append_c(showings, '0' + TH_UNPLACED);
        g_string_append_c(showings, (char)('0' + showing));
    }
    return g_string_free(showings, FALSE);
}
