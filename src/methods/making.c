/* Making a game from a preset, for a player or for an admin. */
#include "config/choices.h"
#include "lobby/admission.h"
#include "lobby/guests.h"
#include "methods/methods.h"

json_t *th_call_find_preset(th_call *call)
{
    const char *name = th_get_text(call->params, "preset");
    json_t *preset = json_object_get(call->config->presets, name);

    if (!preset)
        th_call_fail(call, TH_NOT_FOUND, "There is no preset \"%.64s\"; %s lists them.", name,
                     call->method->access == TH_ADMINS ? "the config" : "server.info");
    return preset;
}

/* The preset with the call's title, options and setup, as a new reference; or NULL. */
static json_t *choose_entry(th_call *call)
{
    json_t *preset = th_call_find_preset(call);
    const char *title = th_get_text(call->params, "title");
    json_t *unlisted = json_object_get(call->params, "unlisted");
    json_t *setup = json_object_get(call->params, "setup");

    if (!preset)
        return NULL;
    if (title && !th_text_is_plain(title)) {
        th_fail_parameter(th_call_error(call), "title",
                          "must be one line, without control characters.");
        return NULL;
    }
    json_auto_t *chosen = th_choices_apply(call->batch->context.catalog, preset,
                                           json_object_get(call->params, "options"),
                                           call->now.wall_ms, th_call_error(call));
    bool has_own_title = chosen && title && strcmp(title, th_get_text(chosen, "title")) != 0;
    if (!chosen || (!has_own_title && !unlisted && !setup))
        return json_incref(chosen);
    if (has_own_title && !th_call_may_speak(call))
        return NULL;

    if (setup && th_get_boolean(chosen, "rated")) {
        th_call_fail(call, TH_FORBIDDEN, "A rated game takes no setup.");
        return NULL;
    }

    json_auto_t *entry = json_copy(chosen);
    json_object_update_new(
        entry, json_pack("{ss* sO* sO*}", "title", title, "unlisted", unlisted, "setup", setup));
    return th_entry_check_setup(call->batch->context.catalog, entry, th_call_error(call))
               ? json_incref(entry)
               : NULL;
}

void th_call_add_guest(th_call *call, int64_t player, bool is_seated)
{
    const th_record *record = th_call_record(call);
    bool is_news = player != call->who->player;

    th_guests_add(call->instance, (th_guest){player, is_seated},
                  is_news ? th_call_author(call) : NULL);
    if (is_news)
        th_call_tell(call, player, "game.invited",
                     json_pack("{ss ss ss sb}", "game", record->id, "title", record->title, "by",
                               call->who->name ? call->who->name : "admin", "seated", is_seated));
}

static json_t *add_guests(th_call *call, const GArray *guests)
{
    json_t *codes = th_get_integer(call->params, "links") ? json_array() : NULL;

    for (guint i = 0; i < guests->len; i++)
        th_call_add_guest(call, g_array_index(guests, th_guest, i).player,
                          g_array_index(guests, th_guest, i).is_seated);
    for (int64_t i = th_get_integer(call->params, "links"); i > 0; i--) {
        g_autofree char *code = th_invitations_add_code(call->instance, 0);
        json_array_append_new(codes, json_string(code));
    }
    return json_pack("{so*}", "codes", codes);
}

/* An invitation carries a title to somebody, so it counts as a line of chat. */
static bool may_make(th_call *call, const json_t *entry)
{
    return th_admission_may_make(entry, false, th_call_error(call)) &&
           (!json_object_get(call->params, "invite") ||
            (th_call_take_chat(call, "invitations", "chat_per_minute") && th_call_may_speak(call)));
}

json_t *th_call_make_game(th_call *call, int64_t creator, const char *id)
{
    const char *password = th_get_text(call->params, "password");
    json_auto_t *entry = choose_entry(call);

    if (!entry || (creator && !may_make(call, entry)))
        return NULL;
    g_autoptr(GArray) guests =
        th_guests_list(call->batch, entry, creator, call->params, th_call_error(call));
    if (!guests ||
        (creator && !th_admission_has_room(call->batch, creator, 0, th_call_error(call))))
        return NULL;
    if (th_instance_create(call->instance,
                           (th_new_game){id, entry,
                                         password ? password : th_get_text(entry, "password"),
                                         creator, creator ? NULL : th_call_author(call)}))
        return add_guests(call, guests);
    th_call_fail(call, TH_CONFLICT, "There is a game \"%s\" already.", id);
    return NULL;
}
