/* Reads maps, and checks what is placed on them. */
#include "rules/tactics/data.h"

#include <string.h>

#define LEGEND ".#~%+/"

int tac_read_square(const map *m, const json_t *value)
{
    const json_t *x = json_array_get(value, 0);
    const json_t *y = json_array_get(value, 1);

    if (json_array_size(value) != 2 || !json_is_integer(x) || !json_is_integer(y) ||
        json_integer_value(x) < 0 || json_integer_value(x) >= m->width ||
        json_integer_value(y) < 0 || json_integer_value(y) >= m->height)
        return -1;
    return (int)(json_integer_value(y) * m->width + json_integer_value(x));
}

json_t *tac_square_json(const map *m, int square)
{
    return json_pack("[ii]", square % m->width, square / m->width);
}

void tac_read_map(const rules *r, map *m)
{
    const json_t *rows = json_object_get(m->is.json, "rows");

    m->height = (int)json_array_size(rows);
    m->width = (int)json_string_length(json_array_get(rows, 0));
    m->squares = g_strnfill((size_t)m->width * (size_t)m->height, '.');
    if (m->height == 0)
        tac_complain(r, "rows", "needs at least one row");
    for (int y = 0; y < m->height; y++) {
        const char *row = json_string_value(json_array_get(rows, (size_t)y));
        tac_enter(r, "rows[%d]", y);
        if (row && row[strspn(row, LEGEND)])
            tac_complain(r, NULL, "has an unknown square at x = %d; use one of %s",
                         (int)strspn(row, LEGEND), LEGEND);
        else if (row && (int)strlen(row) != m->width)
            tac_complain(r, NULL, "has %d squares, but the first row has %d; make them all as long",
                         (int)strlen(row), m->width);
        else if (row)
            memcpy(m->squares + (size_t)y * (size_t)m->width, row, (size_t)m->width);
        tac_leave(r);
    }
}

static void check_position(const rules *r, const map *m, const char *squares, const json_t *item)
{
    int square = tac_read_square(m, json_object_get(item, "position"));

    if (square < 0)
        tac_complain(r, "position", "must be [x, y] on the map, from [0, 0] to [%d, %d]",
                     m->width - 1, m->height - 1);
    else if (tac_is_solid(squares[square]))
        tac_complain(r, "position",
                     "is in a wall, barricade or closed door (\"%c\"); move it to open ground",
                     squares[square]);
}

static bool same(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static bool has_fallen(const json_t *item)
{
    return json_object_get(item, "hp") && th_get_integer(item, "hp") == 0;
}

static void check_against(const rules *r, const json_t *item, const json_t *earlier)
{
    const char *names[] = {th_get_text(item, "name"), th_get_text(earlier, "name")};

    if (names[0] && names[1] && g_ascii_strcasecmp(names[0], names[1]) == 0)
        tac_complain(r, "name", "is another combatant's already; choose another");
    if (same(item, earlier, "position") && !has_fallen(item) && !has_fallen(earlier))
        tac_complain(r, "position", "is taken by another combatant");
    if (th_get_integer(item, "seat") && same(item, earlier, "seat") &&
        !same(item, earlier, "allegiance"))
        tac_complain(r, "seat", "already plays for another allegiance");
}

void tac_check_combatants(const rules *r, const map *m, const char *squares, const json_t *list)
{
    size_t index;
    json_t *item;

    json_array_foreach(list, index, item) {
        tac_enter(r, "combatants[%zu]", index);
        tac_find(r, CREATURES, th_get_text(item, "creature"), "creature");
        tac_find(r, BEHAVIOURS, th_get_text(item, "behaviour"), "behaviour");
        if (m)
            check_position(r, m, squares, item);
        for (size_t earlier = 0; earlier < index; earlier++)
            check_against(r, item, json_array_get(list, earlier));
        tac_leave(r);
    }
}

static size_t count_allegiance(const json_t *combatants, const char *allegiance)
{
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(combatants); i++)
        count +=
            g_strcmp0(th_get_text(json_array_get(combatants, i), "allegiance"), allegiance) == 0;
    return count;
}

static void check_allegiance(const rules *r, const json_t *combatants, const json_t *object,
                             const char *key)
{
    if (th_get_text(object, key) && count_allegiance(combatants, th_get_text(object, key)) == 0)
        tac_complain(r, key, "must be the allegiance of one of the combatants");
}

void tac_check_scenario(const rules *r, const json_t *scenario)
{
    const map *m = tac_find(r, MAPS, th_get_text(scenario, "map"), "map");
    const json_t *combatants = json_object_get(scenario, "combatants");
    size_t index;
    json_t *trap;

    tac_check_combatants(r, m, m ? m->squares : NULL, combatants);
    if (count_allegiance(combatants, th_get_text(json_array_get(combatants, 0), "allegiance")) ==
        json_array_size(combatants))
        tac_complain(r, "combatants", "needs at least two allegiances");
    check_allegiance(r, combatants, scenario, "defender");
    json_array_foreach(json_object_get(scenario, "traps"), index, trap) {
        tac_enter(r, "traps[%zu]", index);
        if (m)
            check_position(r, m, m->squares, trap);
        tac_read_dice(r, trap, "damage");
        check_allegiance(r, combatants, trap, "allegiance");
        tac_leave(r);
    }
}
