/* An author plays every seat of a game from one terminal. */
#include "base/duration.h"
#include "base/secret.h"
#include "base/text.h"
#include "ctl/ctl.h"
#include "ctl/screen.h"

#include <string.h>

#define MAX_UNDOS 1000

typedef struct {
    th_offline *offline;
    int seat;
    json_t *offers; /* as last shown */
    json_t *saves;  /* one from before each move */
    int64_t *told;  /* by seat: the seq of the last event that it was shown */
    th_error error;
} session;

static th_game *game_of(const session *s)
{
    return th_offline_game(s->offline);
}

static void show_offers(session *s, const json_t *prefix)
{
    json_decref(s->offers);
    s->offers = th_game_actions(game_of(s), s->seat, prefix, &s->error);
    th_screen_show_offers(s->offers);
    if (!prefix && th_game_may_finish(game_of(s), s->seat))
        puts("   f  Finish");
}

static bool look(session *s, const char *unused G_GNUC_UNUSED)
{
    th_game *game = game_of(s);
    json_auto_t *events = th_offline_events(s->offline, s->seat, s->told[s->seat]);
    json_auto_t *view = th_game_failure(game) ? NULL : th_offline_view(game, s->seat);

    s->told[s->seat] = th_game_seq(game);
    th_screen_show_events(events);
    if (th_game_failure(game)) {
        th_print_lines(stdout, th_game_failure(game));
        puts("The rules have failed; undo takes the move back.");
        return true;
    }
    th_screen_show_turn(game, s->seat);
    th_screen_show_object(view);
    show_offers(s, NULL);
    return true;
}

/* It stays with the seat while that is awaited. */
static bool move_on(session *s)
{
    int count = th_seat_count(game_of(s));

    for (int i = 0; i < count; i++) {
        int seat = (s->seat - 1 + i) % count + 1;
        if (th_game_is_turn_of(game_of(s), seat)) {
            s->seat = seat;
            break;
        }
    }
    return look(s, NULL);
}

static void keep(session *s)
{
    if (json_array_size(s->saves) == MAX_UNDOS)
        json_array_remove(s->saves, 0);
    json_array_append_new(s->saves, th_game_save(game_of(s)));
}

static bool apply(session *s, th_input input)
{
    input.seat = s->seat;
    keep(s);
    if (th_offline_apply(s->offline, input, &s->error) || th_game_failure(game_of(s)))
        return move_on(s);
    json_array_remove(s->saves, json_array_size(s->saves) - 1);
    return false;
}

static bool take_offer(session *s, const char *text)
{
    json_auto_t *offer =
        json_incref(json_array_get(s->offers, g_ascii_strtoull(text, NULL, 10) - 1));

    if (!offer)
        return th_fail(&s->error, TH_NOT_FOUND, "No action has that number.");
    if (th_get_boolean(offer, "complete"))
        return apply(s, (th_input){TH_INPUT_ACT, .act.action = json_object_get(offer, "action")});
    show_offers(s, json_object_get(offer, "action"));
    return s->offers != NULL;
}

static bool act(session *s, const char *text)
{
    json_error_t problem;
    json_auto_t *action = json_loads(text, 0, &problem);

    return action ? apply(s, (th_input){TH_INPUT_ACT, .act.action = action})
                  : th_fail(&s->error, TH_PARSE_ERROR, "That is not JSON: %s.", problem.text);
}

static bool finish(session *s, const char *unused G_GNUC_UNUSED)
{
    return apply(s, (th_input){TH_INPUT_FINISH, .finish.on = true});
}

static bool resign(session *s, const char *unused G_GNUC_UNUSED)
{
    return apply(s, (th_input){.type = TH_INPUT_RESIGN});
}

static bool time_out(session *s, const char *unused G_GNUC_UNUSED)
{
    return apply(s, (th_input){.type = TH_INPUT_END_TURN});
}

static bool wait_for(session *s, const char *text)
{
    int64_t ms;

    if (!th_duration_parse(text, &ms, NULL))
        return th_fail(&s->error, TH_INVALID_PARAMS, "Say how long, as in: wait 10s");
    keep(s);
    th_offline_wait(s->offline, ms);
    return move_on(s);
}

static bool undo(session *s, const char *unused G_GNUC_UNUSED)
{
    size_t count = json_array_size(s->saves);

    if (count == 0)
        return th_fail(&s->error, TH_CONFLICT, "There is nothing to undo.");
    if (!th_offline_restore(s->offline, json_array_get(s->saves, count - 1), &s->error))
        return false;
    json_array_remove(s->saves, count - 1);
    for (int seat = 1; seat <= th_seat_count(game_of(s)); seat++)
        s->told[seat] = MIN(s->told[seat], th_game_seq(game_of(s)));
    return move_on(s);
}

static bool change_seat(session *s, const char *text)
{
    gint64 seat;

    if (!g_ascii_string_to_signed(text, 10, 1, th_seat_count(game_of(s)), &seat, NULL))
        return th_fail(&s->error, TH_INVALID_PARAMS, "The seats are 1 to %d.",
                       th_seat_count(game_of(s)));
    s->seat = (int)seat;
    return look(s, NULL);
}

static bool show_state(session *s, const char *unused G_GNUC_UNUSED)
{
    json_auto_t *saved = th_game_save(game_of(s));
    json_t *state = json_object_get(saved, "state");
    const json_t *tables = json_object_get(state, "tables");

    th_screen_show_object(json_array_size(tables) == 1 ? json_array_get(tables, 0) : state);
    return true;
}

static bool show_rules(session *s, const char *unused G_GNUC_UNUSED)
{
    th_print_lines(stdout, th_game_help(game_of(s)) ? th_game_help(game_of(s))
                                                    : "These rules have no help.");
    return true;
}

static const struct {
    const char *name, *usage;
    bool (*run)(session *s, const char *argument);
    bool moves;
} commands[] = {
    {"finish", "end this seat's turn", finish, true},
    {"undo", "take the last move back", undo},
    {"seat", "N: see and play another seat", change_seat},
    {"look", "show the game again", look},
    {"timeout", "end the turn, with those who have not finished", time_out, true},
    {"wait", "DURATION: let time pass", wait_for, true},
    {"resign", "give up this seat", resign, true},
    {"state", "show the state, with its secrets", show_state},
    {"rules", "show how to play", show_rules},
};

static bool list_commands(void)
{
    puts("Type an action's number, or an action as JSON; or the beginning of one of these:");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        printf("  %-8s %s\n", commands[i].name, commands[i].usage);
    puts("  quit");
    return true;
}

static bool may_move(session *s)
{
    return !th_game_failure(game_of(s)) ||
           th_fail(&s->error, TH_CONFLICT, "The rules have failed; undo takes the move back.");
}

static bool obey(session *s, char *line)
{
    size_t length = strcspn(line, " \t");

    if (g_ascii_isdigit(line[0]) || line[0] == '{')
        return may_move(s) && (line[0] == '{' ? act : take_offer)(s, line);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (length > 0 && g_ascii_strncasecmp(line, commands[i].name, length) == 0)
            return (!commands[i].moves || may_move(s)) &&
                   commands[i].run(s, g_strstrip(line + length));
    }
    return length > 0 ? list_commands() : look(s, NULL);
}

static void converse(session *s)
{
    g_autofree char *line = NULL;
    size_t size = 0;

    for (;;) {
        g_autofree char *trace = th_game_take_trace(game_of(s));
        if (trace)
            th_print_lines(stdout, trace);
        printf("seat %d> ", s->seat);
        fflush(stdout);
        if (getline(&line, &size, stdin) < 0 ||
            (*g_strstrip(line) && g_ascii_strncasecmp(line, "quit", strlen(line)) == 0))
            break;
        if (!obey(s, line))
            th_print_lines(stdout, s->error.message);
    }
    putchar('\n');
}

static bool play(th_ctl *ctl)
{
    json_auto_t *found = th_ctl_find_entry(ctl, ctl->args[0]);
    json_auto_t *entry = json_copy(found);
    g_autofree char *fresh = th_secret_new(4);
    const char *seed = entry ? th_ctl_seed(ctl, entry, fresh) : NULL;
    int seats = th_entry_seat_count(entry);

    if (!seed || ctl->json)
        return seed && th_ctl_run_gym(ctl, entry, seed);
    json_object_update_new(entry,
                           json_pack("{si si si}", "seats", seats, "bots", 0, "missed_turns", 0));

    g_autoptr(th_offline) offline = th_offline_new(ctl->loaded->catalog, entry, seed, seats);
    g_autofree int64_t *told = g_new0(int64_t, seats + 1);
    json_auto_t *saves = json_array();
    session s = {offline, 1, NULL, saves, told};
    printf("The seed is %s. Type help for the commands.\n", seed);
    move_on(&s);
    converse(&s);
    json_decref(s.offers);
    return true;
}

const th_command th_play_commands[] = {
    {"play", "NAME", "play every seat of a game or preset, with no daemon", 1, 1,
     " seed choose setup ", play},
    {0},
};
