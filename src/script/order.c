/* Order that is the same in every run: of a table's keys, and of a sort's ties. */
#include "script/internal.h"

#include <stdlib.h>
#include <string.h>

#define STEPS_PER_KEY 4
#define STEPS_PER_SORTED_KEY 30

/* Numbers come first, then strings byte by byte, then false and true. */
typedef struct {
    int rank;
    bool whole;
    lua_Integer integer;
    lua_Number number;
    const char *text; /* alive while the table holds the key */
    size_t length;
    lua_Integer place;
} key;

static key read_key(lua_State *lua, int index)
{
    key k = {0};

    if (lua_type(lua, index) == LUA_TNUMBER) {
        k = (key){0, lua_isinteger(lua, index), lua_tointeger(lua, index),
                  lua_tonumber(lua, index)};
    } else if (lua_type(lua, index) == LUA_TSTRING) {
        k.rank = 1;
        k.text = lua_tolstring(lua, index, &k.length);
    } else if (lua_isboolean(lua, index)) {
        k.rank = 2 + lua_toboolean(lua, index);
    } else {
        luaL_error(
            lua,
            "a table that has a %s for a key has no stable order; use a name or a number for it",
            luaL_typename(lua, index));
    }
    return k;
}

static int compare(const void *first, const void *second)
{
    const key *a = first;
    const key *b = second;

    if (a->rank != b->rank || a->rank > 1)
        return a->rank - b->rank;
    if (a->rank == 0 && a->whole && b->whole)
        return (a->integer > b->integer) - (a->integer < b->integer);
    if (a->rank == 0)
        return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                      : b->whole - a->whole;
    int order = a->text && b->text ? memcmp(a->text, b->text, MIN(a->length, b->length)) : 0;
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

lua_Integer scr_list_length(lua_State *lua, int contents)
{
    lua_Integer count = 0;
    lua_Integer highest = 0;

    contents = lua_absindex(lua, contents);
    for (lua_pushnil(lua); lua_next(lua, contents); count++) {
        lua_Integer index = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        lua_pop(lua, index > 0 ? 1 : 2);
        if (index <= 0)
            return -1;
        highest = MAX(highest, index);
    }
    scr_charge(lua, (double)count * STEPS_PER_KEY);
    return highest == count ? count : -1;
}

/* Puts each item of the list at the top where its key has been sorted to, a cycle at a time. */
static void permute(lua_State *lua, key *keys, lua_Integer count)
{
    for (lua_Integer first = 1; first <= count; first++) {
        lua_Integer to = first;
        if (keys[first - 1].place == first)
            continue;
        lua_rawgeti(lua, -1, first);
        for (lua_Integer from; (from = keys[to - 1].place) != first; to = from) {
            lua_rawgeti(lua, -2, from);
            lua_rawseti(lua, -3, to);
            keys[to - 1].place = to;
        }
        lua_rawseti(lua, -2, to);
        keys[to - 1].place = to;
    }
}

lua_Integer scr_push_keys(lua_State *lua, int contents)
{
    lua_Integer count = 0;
    key few[SCR_FEW_KEYS];

    contents = lua_absindex(lua, contents);
    for (lua_pushnil(lua); lua_next(lua, contents); lua_pop(lua, 1))
        count++;
    scr_charge(lua, (double)count * STEPS_PER_SORTED_KEY);

    key *keys =
        count <= SCR_FEW_KEYS ? few : lua_newuserdatauv(lua, (size_t)count * sizeof(key), 0);
    lua_createtable(lua, (int)count, 0);
    lua_pushnil(lua);
    for (lua_Integer i = 0; i < count && lua_next(lua, contents); i++) {
        lua_copy(lua, -2, -1);
        keys[i] = read_key(lua, -1);
        keys[i].place = i + 1;
        lua_rawseti(lua, -3, i + 1);
    }
    lua_pop(lua, 1);
    qsort(keys, (size_t)count, sizeof(key), compare);
    permute(lua, keys, count);
    if (keys != few)
        lua_remove(lua, -2);
    return count;
}

static bool precedes(const scr_field *a, const scr_field *b)
{
    int order = memcmp(a->name, b->name, MIN(a->length, b->length));

    return order ? order < 0 : a->length < b->length;
}

int scr_push_fields(lua_State *lua, int contents, scr_field fields[SCR_FEW_KEYS])
{
    int top = lua_gettop(lua);
    int count = 0;

    for (lua_pushnil(lua); lua_next(lua, contents); lua_pushvalue(lua, -2)) {
        if (count == SCR_FEW_KEYS || lua_type(lua, -2) != LUA_TSTRING) {
            lua_settop(lua, top);
            return 0;
        }
        int place = count++;
        scr_field field = {.value = top + 2 * count};
        field.name = lua_tolstring(lua, -2, &field.length);
        for (; place > 0 && precedes(&field, &fields[place - 1]); place--)
            fields[place] = fields[place - 1];
        fields[place] = field;
    }
    scr_charge(lua, count * STEPS_PER_SORTED_KEY);
    return count;
}

/* Its upvalues are the table, the keys, and how many of those it has given. */
static int iterate(lua_State *lua)
{
    lua_Integer given = lua_tointeger(lua, lua_upvalueindex(3));

    scr_push_contents(lua, lua_upvalueindex(1));
    while (lua_rawgeti(lua, lua_upvalueindex(2), ++given) != LUA_TNIL) {
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, -3) != LUA_TNIL) {
            lua_pushinteger(lua, given);
            lua_replace(lua, lua_upvalueindex(3));
            return 2;
        }
        lua_pop(lua, 2);
    }
    return 1;
}

int scr_pairs(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    scr_push_contents(lua, 1);
    scr_push_keys(lua, 2);
    lua_remove(lua, 2);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, iterate, 3);
    return 1;
}

int scr_next(lua_State *lua)
{
    bool first = lua_isnoneornil(lua, 2);
    key after = first ? (key){.rank = -1} : read_key(lua, 2);
    key least = {.rank = INT16_MAX};

    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    scr_push_contents(lua, 1);
    lua_settop(lua, 5);
    for (lua_pushnil(lua); lua_next(lua, 3); lua_pop(lua, 1)) {
        key k = read_key(lua, -2);
        scr_charge(lua, STEPS_PER_KEY);
        if (compare(&k, &after) > 0 && compare(&k, &least) < 0) {
            least = k;
            lua_copy(lua, -2, 4);
            lua_copy(lua, -1, 5);
        }
    }
    return 2;
}

/* Whether the value at the top goes before the one below it. The function, or nil, is at 2. */
static bool goes_before(lua_State *lua)
{
    scr_charge(lua, STEPS_PER_KEY);
    if (lua_isnil(lua, 2))
        return lua_compare(lua, -1, -2, LUA_OPLT);
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, -2);
    lua_pushvalue(lua, -4);
    lua_call(lua, 2, 1);

    bool before = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return before;
}

/* From the list at 3 to the one at 4. */
static void merge(lua_State *lua, lua_Integer left, lua_Integer middle, lua_Integer end)
{
    for (lua_Integer to = left, right = middle; to < end; to++) {
        lua_rawgeti(lua, 3, left);
        lua_rawgeti(lua, 3, right);
        bool from_right = left == middle || (right < end && goes_before(lua));
        lua_remove(lua, from_right ? -2 : -1);
        lua_rawseti(lua, 4, to);
        *(from_right ? &right : &left) += 1;
    }
}

/* Lua's own sort picks some of its pivots by the clock. */
int scr_sort(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argexpected(lua, lua_isnoneornil(lua, 2) || lua_isfunction(lua, 2), 2, "function");

    lua_Integer count = scr_length(lua, 1);
    scr_charge(lua, (double)count * STEPS_PER_KEY);
    lua_settop(lua, 2);
    lua_createtable(lua, (int)count, 0);
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_geti(lua, 1, i);
        lua_rawseti(lua, 3, i);
    }
    for (lua_Integer width = 1; width < count; width *= 2) {
        for (lua_Integer left = 1; left <= count; left += 2 * width)
            merge(lua, left, MIN(left + width, count + 1), MIN(left + 2 * width, count + 1));
        lua_rotate(lua, 3, 1);
    }
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, 3, i);
        lua_seti(lua, 1, i);
    }
    return 0;
}
