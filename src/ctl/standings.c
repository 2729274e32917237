/* A preset's table. */
#include "ctl/ctl.h"

static void show_standings(const json_t *result)
{
    bool is_rated = th_get_boolean(result, "rated");
    th_table *table = th_table_new();
    size_t index;
    json_t *row;

    th_table_add(table, "PLACE\tPLAYER\t%sGAMES\tWINS\tDRAWS\tLOSSES", is_rated ? "RATING\t" : "");
    json_array_foreach(json_object_get(result, "standings"), index, row) {
        g_autofree char *rating = g_strdup_printf("%d\t", (int)th_get_integer(row, "rating"));
        th_table_add(table, "%zu\t%s\t%s%d\t%d\t%d\t%d", index + 1, th_get_text(row, "player"),
                     is_rated ? rating : "", (int)th_get_integer(row, "games"),
                     (int)th_get_integer(row, "wins"), (int)th_get_integer(row, "draws"),
                     (int)th_get_integer(row, "losses"));
    }
    th_table_print(table);
}

static bool standings(th_ctl *ctl)
{
    return th_ctl_print(
        ctl,
        th_ctl_call_pages(ctl, "admin.standings",
                          json_pack("{ss si}", "preset", ctl->args[0], "limit", 1000), "standings"),
        show_standings);
}

static void show_voided(const json_t *result)
{
    printf("the result of %s no longer counts\n", th_get_text(result, "game"));
}

static bool void_result(th_ctl *ctl)
{
    return th_ctl_print(
        ctl, th_ctl_call(ctl, "admin.void", json_pack("{ss}", "game", ctl->args[0])), show_voided);
}

const th_command th_standings_commands[] = {
    {"standings", "PRESET", "print its table, the best first", 1, 1, .run = standings},
    {"void", "GAME", "take its result out of the standings", 1, 1, .run = void_result},
    {0},
};
