/* The part of a game that is its roster. */
#include "base/text.h"
#include "game/internal.h"
#include "game/spec.h"

#define MAX_KEYS 200000

/* In the order of the flags' bits, from TH_SEAT_DEAD on. */
static const char *const flag_names[] = {
    "dead",      "resigned",  "autopilot", "controlled", "away",   "online",      "wanted",
    "finished",  "spent",     "agrees",    "acted",      "lapsed", "disowned",    "covered",
    "forfeited", "asked",     "overdue",   "moved",      "had_go", "took_action", "replaced",
    "deserted",  "timed_out", "returns",   "came",       "late",   NULL};

static const th_setting seat_fields[] = {
    {"seat", TH_INTEGER, TH_MEMBER(th_seat, number), .required = true, .min = 1,
     .max = TH_MAX_SEATS},
    {TH_FIELD(th_seat, name, TH_TEXT), .required = true, .min = 1, .max = TH_MAX_NAME},
    {TH_FIELD(th_seat, player, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_seat, arrival, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_seat, seen_ms, TH_INTEGER), .min = -TH_MAX_EXACT, .max = TH_MAX_EXACT},
    {TH_FIELD(th_seat, orders, TH_INTEGER), .max = INT32_MAX / 2},
    {TH_FIELD(th_seat, missed, TH_INTEGER), .max = INT32_MAX / 2},
    {"stand_in", TH_INTEGER, .max = TH_MAX_EXACT},
    {"stand_in_name", TH_TEXT, .min = 1, .max = TH_MAX_NAME},
    {"bot", TH_BOOLEAN},
    {TH_FIELD(th_seat, votes, TH_INTEGER), .max = UINT8_MAX},
    {TH_FIELD(th_seat, last_action, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_seat, seated_ms, TH_INTEGER), .min = -TH_MAX_EXACT, .max = TH_MAX_EXACT},
    {TH_FIELD(th_seat, absent_ms, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_seat, lasted, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_seat, rank, TH_INTEGER), .max = TH_MAX_SEATS},
    {TH_FIELD(th_seat, told_seq, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_seat, first_player, TH_INTEGER), .max = TH_MAX_EXACT},
    {.name = "brought", .type = TH_GROUP},
    {"score", TH_ANY},
    {"flags", TH_CHOICE, .list = G_N_ELEMENTS(flag_names), .choices = flag_names},
    {"keys", TH_TEXT, .list = MAX_KEYS, .max = 200},
    {0},
};

static json_t *save_seat(const th_roster *roster, const th_seat *seat)
{
    json_t *saved = th_settings_write(seat_fields, seat);
    json_t *flags = json_array();
    json_t *keys = json_array();

    for (int i = 0; flag_names[i]; i++) {
        if (seat->flags & TH_SEAT_DEAD << i)
            json_array_append_new(flags, json_string(flag_names[i]));
    }
    for (guint i = 0; seat->keys && i < seat->keys->len; i++)
        json_array_append_new(keys, json_string(seat->keys->pdata[i]));
    if (seat->stand_in)
        json_object_update_new(saved, json_pack("{sI ss?}", "stand_in", (json_int_t)seat->stand_in,
                                                "stand_in_name", seat->stand_in_name));
    if (seat->flags & TH_SEAT_BOT && seat->number <= roster->player_seats)
        json_object_set_new(saved, "bot", json_true());
    if (seat->has_score)
        json_object_set_new(saved, "score", json_real(seat->score));
    json_object_set_new(saved, "brought", json_deep_copy(seat->brought));
    json_object_set_new(saved, "flags", flags);
    json_object_set_new(saved, "keys", keys);
    return saved;
}

static void save(const th_game *game, json_t *saved)
{
    json_t *list = json_array();

    for (int number = 1; number <= game->roster.count; number++) {
        if (th_roster_seat(&game->roster, number))
            json_array_append_new(list, save_seat(&game->roster, &game->roster.seats[number]));
    }
    json_object_set_new(saved, "seats", list);
}

static void load_seat(th_roster *roster, th_seat *seat, const json_t *saved)
{
    size_t index;
    json_t *item;

    g_free(seat->name);
    th_settings_read(seat_fields, saved, seat);
    seat->brought = json_deep_copy(json_object_get(saved, "brought"));
    seat->has_score = json_is_number(json_object_get(saved, "score"));
    seat->score = json_number_value(json_object_get(saved, "score"));
    if (th_get_boolean(saved, "bot"))
        th_roster_set(roster, seat, TH_SEAT_BOT, true);
    th_roster_assign(roster, seat, seat->flags & TH_SEAT_BOT ? 0 : seat->player);
    if (th_get_integer(saved, "stand_in") &&
        !th_roster_find(roster, th_get_integer(saved, "stand_in")))
        th_roster_name_stand_in(roster, seat, th_get_integer(saved, "stand_in"),
                                th_get_text(saved, "stand_in_name"));
    th_roster_set(roster, seat, TH_SEAT_TAKEN, true);
    json_array_foreach(json_object_get(saved, "flags"), index, item)
        th_roster_set(roster, seat,
                      TH_SEAT_DEAD << th_word_index(json_string_value(item), flag_names), true);
    seat->keys = g_ptr_array_new_with_free_func(g_free);
    json_array_foreach(json_object_get(saved, "keys"), index, item)
        g_ptr_array_add(seat->keys, g_strdup(json_string_value(item)));
    roster->arrivals = MAX(roster->arrivals, seat->arrival);
}

static int by_last_seen(const void *a, const void *b)
{
    int64_t x = (*(th_seat *const *)a)->seen_ms;
    int64_t y = (*(th_seat *const *)b)->seen_ms;

    return (x > y) - (x < y);
}

static void load(th_game *game, json_t *saved, th_check *check)
{
    th_roster *roster = &game->roster;
    g_autoptr(GPtrArray) present = g_ptr_array_new();
    int64_t last = 0;
    size_t index;
    json_t *item;

    json_array_foreach(json_object_get(saved, "seats"), index, item) {
        int64_t number = th_get_integer(item, "seat");
        th_check_enter(check, "seats[%zu]", index);
        if (number <= last || number > roster->count) {
            th_check_fail(check, "seat", "seats must be in order, from 1 to %d", roster->count);
        } else if (th_roster_find(roster, th_get_integer(item, "player"))) {
            th_check_fail(check, "player", "has another seat already");
        } else {
            load_seat(roster, &roster->seats[number], item);
            if (!(roster->seats[number].flags & TH_SEAT_AWAY))
                g_ptr_array_add(present, &roster->seats[number]);
            last = number;
        }
        th_check_leave(check);
    }
    g_ptr_array_sort(present, by_last_seen);
    for (guint i = 0; i < present->len; i++)
        th_roster_note_offline(roster, present->pdata[i]);
    th_roster_forget_changes(roster);
}

static void copy_roster(th_game *copy, const th_game *game)
{
    th_roster_copy(&copy->roster, &game->roster);
}

static void clear(th_game *game)
{
    th_roster_clear(&game->roster);
}

static const th_setting fields[] = {
    {"arrivals", TH_INTEGER, TH_MEMBER(th_game, roster.arrivals), .max = TH_MAX_EXACT},
    {"is_secret", TH_BOOLEAN, TH_MEMBER(th_game, roster.is_secret)},
    {"seats", TH_GROUP, .list = TH_MAX_SEATS, .members = seat_fields},
    {0},
};

const th_part th_roster_part = {fields, save, load, copy_roster, clear};
