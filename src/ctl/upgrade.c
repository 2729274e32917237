/* Moving games to a corrected script: one, or all of a preset's. */
#include "ctl/ctl.h"

#include <stdio.h>
#include <unistd.h>

#define BAR_WIDTH 30

/* The view's files are sent only if the daemon turns out not to have them. */
static json_t *move_game(th_ctl *ctl, const char *game, json_t *entry)
{
    const char *hash = th_get_text(entry, "files");
    json_t *moved =
        th_ctl_call(ctl, "admin.upgrade", json_pack("{ss sO}", "game", game, "entry", entry));

    if (moved || !hash || ctl->error.detail != TH_NOT_FOUND)
        return moved;
    return th_ctl_call(ctl, "admin.upgrade",
                       json_pack("{ss sO sO*}", "game", game, "entry", entry, "files",
                                 json_object_get(ctl->loaded->views.files, hash)));
}

/* The game or preset that it was made from. */
static char *name_entry(th_ctl *ctl)
{
    json_auto_t *game = th_ctl_call(ctl, "admin.show", json_pack("{ss}", "game", ctl->args[0]));

    return g_strdup(th_get_text(game, "entry"));
}

static bool upgrade_one(th_ctl *ctl)
{
    g_autofree char *name = ctl->args[1] ? g_strdup(ctl->args[1]) : name_entry(ctl);
    json_auto_t *entry = name ? th_ctl_find_entry(ctl, name) : NULL;

    if (!name && ctl->error.reason == TH_OK)
        return th_fail(&ctl->error, TH_INVALID_REQUEST,
                       "name the game or preset in the config whose script it is to have");
    return entry && th_ctl_print(ctl, move_game(ctl, ctl->args[0], entry), th_show_game);
}

/* The ids of the unfinished games that were made from an entry, as an object's keys; or NULL. */
static json_t *list_games(th_ctl *ctl, const char *name)
{
    static const char *const statuses[] = {"waiting", "running", "halted"};
    json_auto_t *ids = json_object();
    size_t index;
    json_t *game;

    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++) {
        json_auto_t *listed =
            th_ctl_call_pages(ctl, "admin.games",
                              json_pack("{si ss}", "limit", 1000, "status", statuses[i]), "games");
        if (!listed)
            return NULL;
        json_array_foreach(json_object_get(listed, "games"), index, game) {
            if (g_strcmp0(th_get_text(game, "preset"), name) == 0)
                json_object_set(ids, th_get_text(game, "game"), json_true());
        }
    }
    return json_incref(ids);
}

static void show_progress(size_t done, size_t count)
{
    g_autofree char *bar = g_strnfill(done * BAR_WIDTH / count, '#');

    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r[%-*s] %zu of %zu%s", BAR_WIDTH, bar, done, count,
                done == count ? "\n" : "");
}

static void show_upgraded(const json_t *result)
{
    th_show_tally(result, "upgraded", "failed");
}

static bool upgrade_all(th_ctl *ctl)
{
    json_auto_t *entry = th_ctl_find_entry(ctl, ctl->args[0]);
    json_auto_t *ids = entry ? list_games(ctl, ctl->args[0]) : NULL;
    json_auto_t *upgraded = json_array();
    json_auto_t *refused = json_object();
    size_t done = 0;
    const char *id;
    json_t *unused;

    json_object_foreach(ids, id, unused) {
        json_auto_t *moved = move_game(ctl, id, entry);
        if (moved)
            json_array_append_new(upgraded, json_string(id));
        else
            json_object_set_new(refused, id, json_string(ctl->error.message));
        show_progress(++done, json_object_size(ids));
    }
    if (!ids)
        return false;
    ctl->error.reason = TH_OK;
    th_ctl_print(ctl, json_pack("{sO sO}", "games", upgraded, "refused", refused), show_upgraded);
    return json_object_size(refused) == 0;
}

static bool upgrade(th_ctl *ctl)
{
    if (ctl->all && ctl->args[1])
        return th_fail(&ctl->error, TH_INVALID_REQUEST, "usage: turnhostctl upgrade --all NAME");
    return ctl->all ? upgrade_all(ctl) : upgrade_one(ctl);
}

const th_command th_upgrade_commands[] = {
    {"upgrade", "GAME [NAME]|--all NAME", "move games to the config's script, and resume them", 1,
     2, " all ", upgrade},
    {0},
};
