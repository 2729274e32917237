/* Bounds a script's work and memory. Work is counted in steps, so that a replay stops where the
 * first run did. A few single steps can be made very slow, and for those there is a clock. */
#include "script/internal.h"

#include <time.h>

#define STEPS_PER_HOOK 1000
#define BYTES_PER_STEP 32
#define MAX_STRING_BYTES (1 << 20)

/* Of events, views and menus, in one input or one question. */
#define MAX_OUTPUT_BYTES (64 << 20)

/* Ten times what a step takes on a slow machine. */
#define BACKSTOP_NS_PER_STEP 200
#define LEAST_BACKSTOP_US 2000000
#define UNTIMED_US 50000

static void on_hook(lua_State *lua, lua_Debug *where);

int scr_doom(lua_State *lua, const char *format, ...)
{
    lua_Debug frame;
    va_list args;
    int level = 0;

    while (lua_getstack(lua, level, &frame) && lua_getinfo(lua, "l", &frame) &&
           frame.currentline < 0)
        level++;
    scr_of(lua)->doomed = true;
    luaL_where(lua, level);
    va_start(args, format);
    lua_pushvfstring(lua, format, args);
    va_end(args);
    lua_concat(lua, 2);
    return lua_error(lua);
}

void scr_charge(lua_State *lua, double steps)
{
    scr_budget *budget = &scr_of(lua)->budget;

    if (budget->lifted)
        return;
    if (steps > (double)budget->steps_left)
        scr_doom(lua, "this would pass the budget of %I steps", (lua_Integer)budget->steps);
    budget->steps_left -= steps > 0 ? (int64_t)steps : 0;
}

/* Past the limit it only asks for the hook, which can collect garbage and name a line. */
static void *allocate(void *data, void *block, size_t old_size, size_t size)
{
    script *s = data;
    scr_budget *budget = &s->budget;
    size_t had = block ? old_size : 0;
    size_t memory = budget->memory * (size_t)budget->slack;

    if (size > had && s->lua && !budget->lifted) {
        if (size - had > 2 * memory - MIN(budget->used, 2 * memory))
            return NULL;
        budget->steps_left -= (int64_t)((size - had) / BYTES_PER_STEP);

        bool is_swollen = budget->used + size - had > memory;
        bool is_long = size > MAX_STRING_BYTES + 64 && !block && old_size == LUA_TSTRING;
        if (is_swollen || is_long || budget->steps_left < 0) {
            budget->swollen |= is_swollen;
            budget->long_string |= is_long;
            lua_sethook(s->lua, on_hook, LUA_MASKCOUNT, 1);
        }
    }
    budget->used += size - had;
    return s->pool ? scr_pool_resize(s->pool, block, had, size) : g_realloc(block, size);
}

static bool is_overtime(scr_budget *budget)
{
    struct timespec cpu;

    if (g_get_monotonic_time() - budget->began_us < UNTIMED_US)
        return false;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    int64_t cpu_us = (int64_t)cpu.tv_sec * G_USEC_PER_SEC + cpu.tv_nsec / 1000;
    budget->cpu_began_us = budget->cpu_began_us ? budget->cpu_began_us : cpu_us;
    return cpu_us - budget->cpu_began_us >
           budget->slack * MAX(budget->steps * BACKSTOP_NS_PER_STEP / 1000, LEAST_BACKSTOP_US);
}

static void on_hook(lua_State *lua, lua_Debug *where G_GNUC_UNUSED)
{
    scr_budget *budget = &scr_of(lua)->budget;

    scr_count_steps(lua);
    if (budget->lifted)
        return;
    scr_charge(lua, STEPS_PER_HOOK);
    if (budget->long_string)
        scr_doom(lua, "a string may have at most 1 MiB");
    if (budget->swollen) {
        scr_charge(lua, (double)budget->used / BYTES_PER_STEP);
        lua_gc(lua, LUA_GCCOLLECT);
        budget->swollen = false;
        if (budget->used > budget->memory * (size_t)budget->slack)
            scr_doom(lua, "this passes the budget of %d MiB of memory",
                     (int)(budget->memory >> 20));
    }
    if (is_overtime(budget))
        scr_doom(lua, "this has taken too long for its budget of %I steps",
                 (lua_Integer)budget->steps);
}

void scr_count_steps(lua_State *lua)
{
    lua_sethook(lua, on_hook, LUA_MASKCOUNT, STEPS_PER_HOOK);
}

void scr_refill(script *s, int slack)
{
    s->budget.slack = slack;
    s->budget.steps_left = s->budget.steps * slack;
    s->budget.output_left = MAX_OUTPUT_BYTES;
    s->budget.began_us = s->is_unchecked ? 0 : g_get_monotonic_time();
    s->budget.cpu_began_us = 0;
    s->budget.long_string = false;
    if (!s->is_unchecked)
        scr_count_steps(s->lua);
    else if (lua_gethookmask(s->lua))
        lua_sethook(s->lua, NULL, 0, 0);
}

lua_State *scr_new_lua(script *s)
{
    lua_State *lua = lua_newstate(allocate, s);

    *(script **)lua_getextraspace(lua) = s;
    return lua;
}
