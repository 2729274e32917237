#include "ctl/screen.h"

#include "base/json.h"
#include "ctl/ctl.h"

static char *text_of(const json_t *value)
{
    return json_is_string(value)
               ? g_strdup(json_string_length(value) ? json_string_value(value) : ".")
               : th_json_text(value);
}

static void add_line(GString *out, const json_t *value)
{
    for (size_t i = 0; i < (json_is_array(value) ? json_array_size(value) : 1); i++) {
        g_autofree char *text = text_of(json_is_array(value) ? json_array_get(value, i) : value);
        g_string_append_printf(out, " %s", text);
    }
}

void th_screen_show_object(json_t *object)
{
    const char *key;
    json_t *value;

    json_object_foreach(object, key, value) {
        g_autoptr(GString) out = g_string_new(NULL);
        const json_t *first = json_array_get(value, 0);
        g_string_printf(out, "  %s:", key);
        if (!json_is_array(first) && !json_is_object(first))
            add_line(out, value);
        for (size_t i = 0;
             (json_is_array(first) || json_is_object(first)) && i < json_array_size(value); i++)
            add_line(g_string_append(out, "\n   "), json_array_get(value, i));
        th_print_lines(stdout, out->str);
    }
}

void th_screen_show_events(json_t *events)
{
    size_t index;
    json_t *event;

    json_array_foreach(events, index, event) {
        g_autofree char *text =
            text_of(th_get_text(event, "text") ? json_object_get(event, "text") : event);
        g_autofree char *line = g_strconcat("* ", text, NULL);
        th_print_lines(stdout, line);
    }
}

void th_screen_show_offers(json_t *offers)
{
    size_t index;
    json_t *offer;

    json_array_foreach(offers, index, offer) {
        g_autofree char *line =
            g_strdup_printf("%4zu  %s%s", index + 1, th_get_text(offer, "label"),
                            th_get_boolean(offer, "complete") ? "" : " ...");
        th_print_lines(stdout, line);
    }
}

static void show_result(const th_game *game)
{
    json_auto_t *result = th_game_result(game, TH_MAX_SEATS);
    th_table *table = th_table_new();

    puts("The game is over.");
    th_table_add_result(table, result);
    th_table_print(table);
}

void th_screen_show_turn(const th_game *game, int seat)
{
    int64_t left_ms = th_seat_time_left_ms(game, seat);
    g_autofree char *left = left_ms < 0 ? NULL : th_format_span(left_ms);

    if (th_game_is_over(game)) {
        show_result(game);
        return;
    }
    printf("Turn %" G_GINT64_FORMAT "%s%s; awaited:", th_game_turn(game),
           th_game_is_extra_turn(game) ? ", an extra one" : "",
           th_game_is_secret_turn(game) ? ", in secret" : "");
    for (int number = 1; number <= th_seat_count(game); number++) {
        if (th_seat_is_waited_for(game, number))
            printf(" %d", number);
    }
    printf("%s. You are seat %d%s%s.\n",
           th_game_roster(game)->awaited > th_game_roster(game)->finished ? "" : " nobody", seat,
           left ? ", with " : "", left ? left : "");
}
