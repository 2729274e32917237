/* Packing a state, and making it again. */
#include "script/internal.h"
#include "script/packed.h"

#include <string.h>

#define FIRST_BUFFER_BYTES 512
#define LONGEST_HEAD 11

/* The table at seen lists the tables that have been met, and maps each to its number. */
typedef struct {
    scr_packing *out;
    int seen, tables;
} packer;

static bool reserve(scr_packing *out, size_t bytes)
{
    if (bytes > out->size - out->length) {
        out->size = MAX(FIRST_BUFFER_BYTES, 2 * (out->length + bytes));
        out->buffer = g_realloc(out->buffer, out->size);
    }
    return out->length + bytes <= out->most_bytes;
}

static bool put(scr_packing *out, int kind, uint64_t count, const void *bytes, size_t length)
{
    if (!reserve(out, LONGEST_HEAD + length))
        return false;

    char *at = out->buffer + out->length;
    *at++ = (char)kind;
    if ((kind & ~PACKED_NEXT) >= PACKED_INTEGER) {
        for (; count >= 0x80; count >>= 7)
            *at++ = (char)(count | 0x80);
        *at++ = (char)count;
    }
    if (length > 0)
        memcpy(at, bytes, length);
    out->length = (size_t)(at - out->buffer) + length;
    return true;
}

/* An unchecked state may hold a constant. Each place gets its own copy, as in a guarded one. */
static int number_table(lua_State *lua, packer *p, int table)
{
    table = lua_absindex(lua, table);

    int contents = lua_gettop(lua) + 1;
    bool is_constant = scr_of(lua)->is_unchecked && scr_is_constant(lua, table);
    scr_push_contents(lua, table);
    lua_pushvalue(lua, table);

    bool is_new = lua_rawget(lua, p->seen) == LUA_TNIL;
    int number = is_new ? p->tables++ : (int)lua_tointeger(lua, -1);
    if (is_new && !is_constant) {
        lua_pushvalue(lua, table);
        lua_pushinteger(lua, number);
        lua_rawset(lua, p->seen);
    }
    lua_settop(lua, contents);
    if (is_new)
        lua_rawseti(lua, p->seen, number + 1);
    else
        lua_pop(lua, 1);
    return number;
}

static bool put_value(lua_State *lua, packer *p, int value, int flag)
{
    size_t length;

    if (lua_isinteger(lua, value)) {
        lua_Integer number = lua_tointeger(lua, value);
        return put(p->out, flag | (number < 0 ? PACKED_NEGATIVE : PACKED_INTEGER),
                   (uint64_t)(number < 0 ? ~number : number), NULL, 0);
    }
    switch (lua_type(lua, value)) {
    case LUA_TBOOLEAN:
        return put(p->out, flag | (lua_toboolean(lua, value) ? PACKED_TRUE : PACKED_FALSE), 0, NULL,
                   0);
    case LUA_TNUMBER:
        return put(p->out, flag | PACKED_REAL, 0, &(lua_Number){lua_tonumber(lua, value)},
                   sizeof(lua_Number));
    case LUA_TTABLE:
        return put(p->out, flag | PACKED_TABLE, (uint64_t)number_table(lua, p, value), NULL, 0) &&
               p->tables <= p->out->most_tables;
    case LUA_TSTRING: {
        const char *text = lua_tolstring(lua, value, &length);
        return put(p->out, flag | PACKED_STRING, length, text, length);
    }
    default:
        return false;
    }
}

static bool put_contents(lua_State *lua, packer *p)
{
    size_t room = p->out->length;
    lua_Integer listed = 0;
    int others = 0;

    if (!reserve(p->out, PACKED_ROOM_BYTES))
        return false;
    p->out->length += PACKED_ROOM_BYTES;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        bool is_next = lua_isinteger(lua, -2) && lua_tointeger(lua, -2) == listed + 1;
        if (!(is_next || put_value(lua, p, -2, 0)) ||
            !put_value(lua, p, -1, is_next ? PACKED_NEXT : 0))
            return false;
        listed += is_next;
        others += !is_next;
    }
    memcpy(p->out->buffer + room,
           (uint16_t[]){(uint16_t)MIN(listed, UINT16_MAX), (uint16_t)MIN(others, UINT16_MAX)},
           PACKED_ROOM_BYTES);
    return put(p->out, PACKED_END, 0, NULL, 0);
}

int scr_pack_state(lua_State *lua)
{
    packer p = {lua_touserdata(lua, 1), lua_gettop(lua) + 1};

    reserve(p.out, PACKED_HEADER_BYTES);
    p.out->length = PACKED_HEADER_BYTES;
    lua_createtable(lua, 4, 4);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_STATE);
    number_table(lua, &p, -1);
    for (int number = 1; number <= p.tables; number++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, p.seen, number);
        if (!put_contents(lua, &p))
            return 0;
    }
    memcpy(p.out->buffer, &(int32_t){p.tables}, PACKED_HEADER_BYTES);
    p.out->fits = true;
    return 0;
}

/* Returns what follows the value. */
static const char *push_value(lua_State *lua, const char *at, int first)
{
    int kind = *at++ & (PACKED_NEXT - 1);
    uint64_t count = kind >= PACKED_INTEGER ? packed_count(&at) : 0;
    lua_Number real;

    switch (kind) {
    case PACKED_INTEGER:
    case PACKED_NEGATIVE:
        lua_pushinteger(lua, (lua_Integer)(kind == PACKED_INTEGER ? count : ~count));
        return at;
    case PACKED_REAL:
        memcpy(&real, at, sizeof real);
        lua_pushnumber(lua, real);
        return at + sizeof real;
    case PACKED_STRING:
        lua_pushlstring(lua, at, count);
        return at + count;
    case PACKED_TABLE:
        lua_pushvalue(lua, first + (int)count);
        return at;
    default:
        lua_pushboolean(lua, kind == PACKED_TRUE);
        return at;
    }
}

/* Pushes the tables for a state. Guarding is most of what a small table costs, so they are if
 * possible those of the last state that was unpacked, which nothing else can hold. They are listed
 * weakly, so that one which a game has dropped does not count against its memory. */
static void push_tables(lua_State *lua, int count)
{
    if (lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_UNPACKED) == LUA_TNIL) {
        lua_newtable(lua);
        lua_createtable(lua, 0, 1);
        lua_pushliteral(lua, "v");
        lua_setfield(lua, -2, "__mode");
        lua_setmetatable(lua, -2);
        lua_copy(lua, -1, -2);
        lua_rawseti(lua, LUA_REGISTRYINDEX, SCR_UNPACKED);
    }
    int list = lua_gettop(lua);
    for (int number = 1; number <= count; number++) {
        if (lua_rawgeti(lua, list, number) != LUA_TNIL)
            continue;
        lua_newtable(lua);
        lua_copy(lua, -1, -2);
        lua_rawseti(lua, list, number);
    }
    lua_remove(lua, list);
}

static void push_with_room(lua_State *lua, const char *at)
{
    uint16_t room[2];

    memcpy(room, at, sizeof room);
    lua_createtable(lua, room[0], room[1]);
}

/* Returns what follows the table. */
static const char *skip_table(const char *at)
{
    for (at += PACKED_ROOM_BYTES; *at != PACKED_END;) {
        int kind = *at++ & (PACKED_NEXT - 1);
        uint64_t count = kind >= PACKED_INTEGER ? packed_count(&at) : 0;
        at += kind == PACKED_STRING ? count : kind == PACKED_REAL ? sizeof(lua_Number) : 0;
    }
    return at + 1;
}

/* Likewise. */
static const char *fill_table(lua_State *lua, const char *at, int table, int first)
{
    lua_Integer listed = 0;

    for (at += PACKED_ROOM_BYTES; *at != PACKED_END;) {
        if (*at & PACKED_NEXT) {
            at = push_value(lua, at, first);
            lua_rawseti(lua, table, ++listed);
        } else {
            at = push_value(lua, push_value(lua, at, first), first);
            lua_rawset(lua, table);
        }
    }
    return at + 1;
}

static void unpack_plain(lua_State *lua, const char *at, int tables)
{
    int first = lua_gettop(lua) + 1;
    const char *ahead = at;

    for (int number = 0; number < tables; number++, ahead = skip_table(ahead))
        push_with_room(lua, ahead);
    for (int number = 0; number < tables; number++)
        at = fill_table(lua, at, first + number, first);
}

static void unpack_guarded(lua_State *lua, const char *at, int tables)
{
    int first = lua_gettop(lua) + 1;

    push_tables(lua, tables);
    for (int number = 0; number < tables; number++) {
        push_with_room(lua, at);
        at = fill_table(lua, at, lua_gettop(lua), first);
        scr_fill_state_table(lua, first + number);
    }
}

int scr_unpack_state(lua_State *lua)
{
    static const char empty[PACKED_ROOM_BYTES + 1] = {0};
    const char *at = lua_touserdata(lua, 1) ? g_bytes_get_data(lua_touserdata(lua, 1), NULL) : NULL;
    int32_t tables = 1;
    int first = lua_gettop(lua) + 1;

    if (at)
        memcpy(&tables, at, sizeof tables);
    luaL_checkstack(lua, tables + LUA_MINSTACK, NULL);
    (scr_of(lua)->is_unchecked ? unpack_plain : unpack_guarded)(
        lua, at ? at + PACKED_HEADER_BYTES : empty, tables);
    lua_settop(lua, first);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SCR_STATE);
    return 0;
}
