/* Saving and loading games. */
#include "instance/saves.h"
#include "methods/methods.h"

#define MAX_SAVES_PER_GAME 20

static bool check_name(th_call *call)
{
    const char *name = th_get_text(call->params, "name");
    glong length = g_utf8_strlen(name, -1);

    if (call->method->access == TH_ADMINS)
        return th_is_id(name) ||
               th_call_fail(call, TH_INVALID_PARAMS, "A save's \"name\" is " TH_ID_RULE ".");
    return (length <= TH_MAX_ID && name[strspn(name, " ")] && th_text_is_plain(name)) ||
           th_call_fail(call, TH_INVALID_PARAMS, "A save's name is one line of 1 to %d characters.",
                        TH_MAX_ID);
}

static int64_t owner_of(const th_call *call)
{
    return call->method->access == TH_ADMINS ? 0 : -th_call_record(call)->key;
}

static bool save(th_call *call)
{
    const char *name = th_get_text(call->params, "name");
    const th_record *record = th_call_record(call);

    if (!check_name(call))
        return false;
    th_save_keep(call->instance, owner_of(call), name);
    return th_reply(call, json_pack("{ss ss sI}", "name", name, "game", record->id, "turn",
                                    (json_int_t)record->progress.turn));
}

static bool list(th_call *call)
{
    return th_reply(call, json_pack("{so}", "saves", th_save_list(call->batch, owner_of(call))));
}

static bool export_game(th_call *call)
{
    th_save_export(call->instance, call->result);
    return true;
}

/* A code for each seat that has neither a player here nor a code. */
static json_t *make_claims(th_call *call)
{
    const th_game *game = th_call_game(call);
    json_t *claims = json_array();

    for (int number = 1; game && number <= th_game_roster(game)->player_seats; number++) {
        const th_seat *seat = &th_game_roster(game)->seats[number];
        if (!th_seat_is_unclaimed(seat))
            continue;
        json_auto_t *earlier = th_invitations_find_by(th_call_record(call), "seat", number);
        g_autofree char *code = earlier ? NULL : th_invitations_add_code(call->instance, number);
        if (code)
            json_array_append_new(
                claims, json_pack("{si ss ss}", "seat", number, "name", seat->name, "code", code));
    }
    return claims;
}

/* replaced is the name of the save that has the position before, or NULL. */
static bool reply_loaded(th_call *call, const char *replaced)
{
    json_t *claims = make_claims(call);

    th_instance_catch_up(call->instance);
    th_instance_describe(call->instance,
                         json_pack("{ss? so*}", "replaced", replaced, "claims", claims),
                         call->result);
    return true;
}

static bool import_document(th_call *call, json_t *document)
{
    return th_save_import(call->instance, document, th_get_text(call->params, "as"),
                          th_call_author(call), th_call_error(call)) &&
           reply_loaded(call, NULL);
}

static bool import_game(th_call *call)
{
    return import_document(call, json_object_get(call->params, "save"));
}

typedef struct {
    char *game;
    json_t *document;
} loading;

static void free_loading(void *state)
{
    g_autofree loading *l = state;

    g_free(l->game);
    json_decref(l->document);
}

/* So that the worker frees it, and not the loop. */
static json_t *take_document(th_call *call)
{
    return g_steal_pointer(&((loading *)call->state)->document);
}

/* For these two, the state is the save. */
static bool load_as_new(th_call *call)
{
    json_auto_t *document = take_document(call);

    return import_document(call, document);
}

static bool load_over(th_call *call)
{
    json_auto_t *document = take_document(call);
    g_autofree char *kept =
        th_call_game(call) ? g_strdup_printf("%.50s.before-load", call->id) : NULL;

    return th_save_restore(call->instance, document, kept, 0, th_call_author(call),
                           th_call_error(call)) &&
           reply_loaded(call, kept);
}

static json_t *read_save(th_call *call)
{
    return th_save_read(call->batch, owner_of(call), th_get_text(call->params, "name"),
                        th_call_error(call));
}

/* A save goes back over the game that it came from, whose position is saved in turn. */
static bool load(th_call *call)
{
    const char *as = th_get_text(call->params, "as");
    json_t *document = check_name(call) ? read_save(call) : NULL;

    if (!document)
        return false;

    loading *l = th_call_keep(call, g_new(loading, 1), free_loading);
    *l = (loading){g_strdup(th_get_text(document, "game")), document};
    call->id = l->game;
    if (call->id && (!as || g_str_equal(as, call->id)) && th_db_find_game(call->db, call->id))
        return th_call_then(call, TH_IN_GAME, load_over);
    return th_call_then(call, TH_IN_NEW_GAME, load_as_new);
}

static bool is_creator(th_call *call)
{
    return th_call_record(call)->creator == call->who->player ||
           th_call_fail(call, TH_FORBIDDEN,
                        "Only the player who created this game can save and load it.");
}

/* One who has resigned has nothing to lose, unless they have outlasted the caller. */
static bool has_a_stake(const th_seat *seat, const th_seat *own)
{
    if (!seat || seat == own || seat->flags & (TH_SEAT_BOT | TH_SEAT_DISOWNED))
        return false;
    return !(seat->flags & TH_SEAT_RESIGNED) ||
           (own && own->flags & TH_SEAT_DEAD && own->lasted < seat->lasted);
}

static bool all_agree(th_call *call)
{
    const th_roster *roster = th_game_roster(th_call_game(call));
    const th_seat *found = th_roster_find(roster, call->who->player);
    const th_seat *own = found && found->player == call->who->player ? found : NULL;

    if (!th_call_is_unrated(call, "saves"))
        return false;
    for (int number = 1; number <= roster->player_seats; number++) {
        const th_seat *seat = th_roster_seat(roster, number);
        if (has_a_stake(seat, own) && !(seat->flags & TH_SEAT_AGREES))
            return th_call_fail(call, TH_CONFLICT, "%s has not agreed to saving and loading.",
                                seat->name);
    }
    return true;
}

static bool agree(th_call *call)
{
    return th_call_is_unrated(call, "saves") && th_call_is_owner(call) &&
           th_call_submit(call, (th_input){TH_INPUT_AGREE, .seat = call->seat,
                                           .agree.on = th_get_boolean(call->params, "on")});
}

static bool has_room_for(th_call *call, const char *name)
{
    json_auto_t *saves = th_save_list(call->batch, owner_of(call));
    size_t others = 0;

    for (size_t i = 0; i < json_array_size(saves); i++)
        others += strcmp(th_get_text(json_array_get(saves, i), "name"), name) != 0;
    return others < MAX_SAVES_PER_GAME ||
           th_call_fail(call, TH_CONFLICT,
                        "A game has at most %d saves; use one of their names again.",
                        MAX_SAVES_PER_GAME);
}

static bool save_own(th_call *call)
{
    if (!is_creator(call) || !check_name(call) || !all_agree(call) ||
        !has_room_for(call, th_get_text(call->params, "name")))
        return false;
    if (th_game_status(th_call_game(call)) != TH_RUNNING)
        return th_call_fail(call, TH_CONFLICT, "Only a running game can be saved.");
    return save(call);
}

static bool list_own(th_call *call)
{
    return is_creator(call) && list(call);
}

static bool load_own(th_call *call)
{
    if (!is_creator(call) || !check_name(call) || !all_agree(call))
        return false;
    json_auto_t *document = read_save(call);
    return document &&
           th_save_restore(call->instance, document, NULL, call->who->player, th_call_author(call),
                           th_call_error(call)) &&
           th_call_catch_up(call) && th_reply_state(call, call->seat);
}

static bool delete_save(th_call *call, th_db *reader, th_db *writer)
{
    const char *name = th_get_text(call->params, "name");
    g_autofree char *body = th_db_get_save(reader, owner_of(call), name);

    if (!body)
        return th_call_fail(call, TH_NOT_FOUND, "There is no save \"%.64s\".", name);
    th_db_delete_save(writer, owner_of(call), name);
    return th_reply(call, json_pack("{ss}", "name", name));
}

static bool delete_admins(th_call *call)
{
    return delete_save(call, call->db, call->db);
}

static bool delete_own(th_call *call)
{
    TH_READ(db, call->batch);

    return is_creator(call) &&
           delete_save(call, db, th_append_db_uncounted(th_instance_append(call->instance)));
}

static bool always(const th_limits *limits G_GNUC_UNUSED)
{
    return true;
}

const th_method th_save_methods[] = {
    {"game.agree", agree, .target = TH_LIVE_GAME, .params = {{"on", TH_P_BOOLEAN}},
     .summary = "Consents to the creator's saving and loading."},
    {"game.save", save_own, .target = TH_LIVE_GAME, .is_exclusive = always, .params = {{"name"}},
     .summary = "Saves a game that one has made."},
    {"game.saves", list_own, .target = TH_ANY_GAME, .read_only = true,
     .summary = "Lists its saves."},
    {"game.load", load_own, .target = TH_LIVE_GAME, .params = {{"name"}},
     .summary = "Puts the game back to a save."},
    {"game.delete_save", delete_own, .target = TH_ANY_GAME, .read_only = true, .params = {{"name"}},
     .summary = "Deletes one of its saves."},
    {"admin.delete_save", delete_admins, TH_ADMINS, .place = TH_IN_COMMIT, .params = {{"name"}},
     .summary = "Deletes a save."},
    {"admin.save", save, TH_ADMINS, TH_LIVE_GAME, .params = {{"name"}}, .summary = "Saves a game."},
    {"admin.saves", list, TH_ADMINS, .place = TH_ON_WORKER, .summary = "Lists the admins' saves."},
    {"admin.load", load, TH_ADMINS, .place = TH_IN_READ,
     .params = {{"name"}, {"as", .optional = true}},
     .summary = "Puts a game back to a save, or makes a new one of it."},
    {"admin.export", export_game, TH_ADMINS, TH_LIVE_GAME, .keeps_markers = true,
     .summary = "A game as a save."},
    {"admin.import", import_game, TH_ADMINS, .place = TH_IN_NEW_GAME,
     .params = {{"save", TH_P_OBJECT}, {"as", .optional = true}, {"claim", TH_P_BOOLEAN, true}},
     .summary = "Makes a game of a save."},
    {0},
};
