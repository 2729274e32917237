#include "searching.h"

#include "rules/catalog.h"
#include "support.h"

th_config *search_config(json_t *entry)
{
    g_autoptr(th_check) check = th_check_new(EPOCH_MS);
    json_auto_t *root = json_pack("{s[o]}", "presets", entry);
    th_error error;

    json_object_set_new(entry, "name", json_string("p"));

    th_config *config = th_config_from_json(root, "/", &th_builtin_catalog, check);
    ck_assert_msg(th_check_passed(check, TH_CONFLICT, &error), "%s", error.message);
    return config;
}

th_config *search_config_of(const char *script)
{
    return search_config(json_pack("{ss s{ss}}", "ruleset", "t", "script", "t", script));
}

th_offline *search_game(const th_config *config, const char *seed)
{
    const json_t *entry = json_object_get(config->presets, "p");

    return th_offline_new(config->catalog, entry, seed, (int)th_get_integer(entry, "seats"));
}

json_t *search_action(const th_offline *offline, th_search_request request)
{
    g_autoptr(th_game) copy = th_game_copy(th_offline_game(offline), 0);

    request.game = copy;

    g_auto(th_search_result) found = th_search(&request);
    ck_assert_msg(found.is_found, "%s", found.failure);
    return json_incref(found.action);
}
