/* Saves and backups. The last two commands read the database themselves, so that however long
 * they take they hold up no game, and need no daemon. */
#include "ctl/ctl.h"
#include "instance/journal.h"
#include "rules/catalog.h"
#include "store/store.h"

#include <stdio.h>

static void show_saved(const json_t *save)
{
    printf("saved %s, at turn %" G_GINT64_FORMAT ", as %s\n", th_get_text(save, "game"),
           th_get_integer(save, "turn"), th_get_text(save, "name"));
}

static bool save(th_ctl *ctl)
{
    return th_ctl_print(
        ctl,
        th_ctl_call(ctl, "admin.save",
                    json_pack("{ss ss}", "game", ctl->args[0], "name", ctl->args[1])),
        show_saved);
}

static void show_saves(const json_t *result)
{
    th_table *table = th_table_new();
    size_t index;
    json_t *item;

    th_table_add(table, "NAME\tGAME\tTURN\tSAVED");
    json_array_foreach(json_object_get(result, "saves"), index, item) {
        g_autofree char *at = th_format_time(th_get_integer(item, "at"), NULL);
        th_table_add(table, "%s\t%s\t%" G_GINT64_FORMAT "\t%s", th_get_text(item, "name"),
                     th_get_text(item, "game"), th_get_integer(item, "turn"), at);
    }
    th_table_print(table);
}

static bool saves(th_ctl *ctl)
{
    return th_ctl_print(ctl, th_ctl_call(ctl, "admin.saves", json_object()), show_saves);
}

static void show_deleted(const json_t *save)
{
    printf("deleted the save %s\n", th_get_text(save, "name"));
}

static bool delete_save(th_ctl *ctl)
{
    return th_ctl_print(
        ctl, th_ctl_call(ctl, "admin.delete_save", json_pack("{ss}", "name", ctl->args[0])),
        show_deleted);
}

static void show_claims(const json_t *game)
{
    const json_t *claims = json_object_get(game, "claims");
    th_table *table = th_table_new();
    size_t index;
    json_t *claim;

    if (json_array_size(claims) > 0)
        puts("Send each player their link, after the server's URL:");
    json_array_foreach(claims, index, claim) {
        th_table_add(table, "%d\t%s\t#/join/%s/%s", (int)th_get_integer(claim, "seat"),
                     th_get_text(claim, "name"), th_get_text(game, "game"),
                     th_get_text(claim, "code"));
    }
    th_table_print(table);
}

static void show_loaded(const json_t *game)
{
    th_show_game(game);
    show_claims(game);
    if (th_get_text(game, "replaced"))
        printf("The position that this replaces is saved as %s.\n", th_get_text(game, "replaced"));
    if (th_get_boolean(game, "paused"))
        printf("\"resume %s\" starts its clock.\n", th_get_text(game, "game"));
}

static bool load(th_ctl *ctl)
{
    return th_ctl_print(
        ctl,
        th_ctl_call(ctl, "admin.load", json_pack("{ss ss?}", "name", ctl->args[0], "as", ctl->as)),
        show_loaded);
}

static bool export_game(th_ctl *ctl)
{
    return th_ctl_print(ctl,
                        th_ctl_call(ctl, "admin.export", json_pack("{ss}", "game", ctl->args[0])),
                        th_print_json);
}

static bool import_game(th_ctl *ctl)
{
    json_t *document = th_ctl_read_json(ctl, ctl->args[0]);

    return document &&
           th_ctl_print(ctl,
                        th_ctl_call(ctl, "admin.import",
                                    json_pack("{so ss?}", "save", document, "as", ctl->as)),
                        show_loaded);
}

/* Runs a command on one reading of the database. */
static bool with_database(th_ctl *ctl, bool (*run)(th_ctl *ctl, th_db *db))
{
    g_autofree char *path = th_ctl_database(ctl);
    g_autoptr(th_store) store = path ? th_store_open(path, TH_DB_READER, &ctl->error) : NULL;

    if (!store)
        return false;
    th_db *db = th_store_begin_read(store);
    bool done = run(ctl, db);
    th_error cause;
    return (th_store_end(store, db, &cause) ||
            th_fail(&ctl->error, TH_CONFLICT, "cannot read the database: %s", cause.message)) &&
           done;
}

static void show_backup(const json_t *result)
{
    th_table *table = th_table_new();

    th_table_add(table, "backed up to %s", th_get_text(result, "file"));
    th_table_print(table);
}

static bool copy_database(th_ctl *ctl, th_db *db)
{
    g_autofree char *path = g_canonicalize_filename(ctl->args[0], NULL);
    g_autofree char *shown = g_filename_display_name(path);

    return th_db_backup(db, path, &ctl->error) &&
           th_ctl_print(ctl, json_pack("{ss}", "file", shown), show_backup);
}

static bool backup(th_ctl *ctl)
{
    return with_database(ctl, copy_database);
}

static void show_verified(const json_t *result)
{
    printf("%s: a replay of its %" G_GINT64_FORMAT " inputs agrees with what was recorded\n",
           th_get_text(result, "game"), th_get_integer(result, "inputs"));
}

static bool replay_game(th_ctl *ctl, th_db *db)
{
    g_auto(th_record) record = {0};
    th_error cause;

    if (!th_db_get_game(db, th_db_find_game(db, ctl->args[0]), &record))
        return th_fail(&ctl->error, TH_NOT_FOUND, "There is no game \"%s\".", ctl->args[0]);
    /* The config is needed only for its plug-ins. */
    if (!th_journal_verify(db, &th_builtin_catalog, &record, &cause) &&
        (!(ctl->config || g_file_test(TH_DEFAULT_CONFIG, G_FILE_TEST_EXISTS)) ||
         !th_ctl_load_config(ctl) || !th_journal_verify(db, ctl->loaded->catalog, &record, &cause)))
        return th_fail(&ctl->error, TH_CONFLICT, "%s: %s", record.id, cause.message);
    return th_ctl_print(
        ctl, json_pack("{ss sI}", "game", record.id, "inputs", (json_int_t)record.progress.inputs),
        show_verified);
}

static bool verify(th_ctl *ctl)
{
    return with_database(ctl, replay_game);
}

const th_command th_save_commands[] = {
    {"save", "GAME NAME", "keep the game's position under a name", 2, 2, .run = save},
    {"saves", "", "list the saves", 0, 0, .run = saves},
    {"delete-save", "NAME", "delete a save", 1, 1, .run = delete_save},
    {"load", "NAME [--as GAME]", "put a save back, paused", 1, 1, " as ", load},
    {"export", "GAME", "print the game as JSON", 1, 1, .run = export_game},
    {"import", "FILE [--as GAME]", "make a paused game from an export", 1, 1, " as claim ",
     import_game},
    {"backup", "FILE", "copy the database, while games run", 1, 1, .run = backup},
    {"verify", "GAME", "replay the game's journal, and compare", 1, 1, .run = verify},
    {0},
};
