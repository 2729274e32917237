/* What a playout of a bundled game costs from its beginning, in microseconds of CPU:
 *   playouts bare GAME COUNT SOURCE    in plain Lua, driven by bare.lua
 *   playouts engine GAME COUNT SOURCE  the same moves on a search's copy
 *   playouts search GAME COUNT SOURCE  in whole searches, with their trees and their learning */
#include "base/check.h"
#include "bot/search.h"
#include "config/config.h"
#include "offline/offline.h"
#include "rules/catalog.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <time.h>

#define PLAYOUTS_PER_SEARCH 1000

static int play_bare(const char *source, const char *name, int count)
{
    g_autofree char *driver = g_build_filename(source, "tests/bench/bare.lua", NULL);
    g_autofree char *folder = g_build_filename(source, "conf/games", name, NULL);
    lua_State *lua = luaL_newstate();

    luaL_openlibs(lua);
    lua_gc(lua, LUA_GCGEN, 0, 0); /* as the lua command does */
    if (luaL_loadfile(lua, driver) != LUA_OK)
        g_error("%s", lua_tostring(lua, -1));
    lua_pushstring(lua, folder);
    lua_pushinteger(lua, count);
    lua_call(lua, 2, 0);
    lua_close(lua);
    return count;
}

static int play_on_copies(const th_game *root, int count)
{
    g_autoptr(th_game) copy = th_game_copy(root, 1);
    double worth;

    th_copy_begin_search(copy, false);
    for (int i = 0; i < count; i++) {
        th_copy_assign(copy, root);
        th_copy_resample(copy, 1);
        for (int seat = th_copy_advance(copy, 0); seat;) {
            th_copy_play_turn(copy, seat, (th_picker){0});
            seat = th_copy_evaluate(copy, 1, &worth) ? 0 : th_copy_advance(copy, 0);
        }
    }
    g_assert_null(th_game_failure(copy));
    return count;
}

static int play_in_searches(const th_game *root, int count)
{
    int played = 0;

    for (uint64_t seed = 0; played < count; seed++) {
        g_auto(th_search_result) found =
            th_search(&(th_search_request){root, th_game_active(root), PLAYOUTS_PER_SEARCH, seed});
        g_assert_true(found.playouts > 0);
        played += found.playouts;
    }
    return played;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return EXIT_FAILURE;

    json_auto_t *settings = json_pack("{s{ss ss}}", "presets", "name", "p", "ruleset", argv[2]);
    g_autoptr(th_check) check = th_check_new(0);
    g_autoptr(th_config) config = th_config_from_json(settings, "/", &th_builtin_catalog, check);
    const json_t *entry = json_object_get(config->presets, "p");
    g_autoptr(th_offline) offline =
        th_offline_new(config->catalog, entry, "1", th_entry_seat_count(entry));
    g_autoptr(th_game) root = th_game_copy(th_offline_game(offline), 0);
    int count = (int)g_ascii_strtoll(argv[3], NULL, 10);
    clock_t began = clock();

    if (g_str_equal(argv[1], "bare"))
        count = play_bare(argv[4], argv[2], count);
    else
        count = (g_str_equal(argv[1], "engine") ? play_on_copies : play_in_searches)(root, count);
    printf("%.2f\n", (double)(clock() - began) * 1e6 / CLOCKS_PER_SEC / count);
    return EXIT_SUCCESS;
}
