#include "support.h"

#include "base/json.h"
#include "config/data.h"
#include "rules/catalog.h"

#include <glib/gstdio.h>

json_t *parse(const char *format, ...)
{
    json_error_t error;
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdelimit(g_strdup_vprintf(format, args), "'", '"');
    va_end(args);
    json_t *value = json_loads(text, JSON_DECODE_ANY, &error);
    ck_assert_msg(value, "%s in %s", error.text, text);
    return value;
}

void assert_json_at(json_t *value, const char *expected, const char *file, int line)
{
    json_auto_t *wanted = parse("%s", expected);
    g_autofree char *text = th_json_text(value);

    ck_assert_msg(json_equal(value, wanted), "%s:%d: got %s", file, line, text);
    json_decref(value);
}

char *source_path(const char *relative)
{
    const char *root = g_getenv("TURNHOST_SOURCE");

    return g_build_filename(root ? root : ".", relative, NULL);
}

json_t *load_cases(const char *name)
{
    g_autofree char *folder = source_path("tests/cases");
    g_autofree char *path = g_build_filename(folder, name, NULL);
    json_t *cases = json_load_file(path, 0, NULL);

    ck_assert_uint_gt(json_array_size(cases), 0);
    return cases;
}

char *make_folder(void)
{
    return g_dir_make_tmp("turnhost-XXXXXX", NULL);
}

void remove_folder(char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(folder);
    g_free(folder);
}

static th_reason apply(table *t, th_input input)
{
    g_auto(th_outcome) outcome = {0};
    int64_t at_ms = t->now.wall_ms - EPOCH_MS;

    input.at = t->now;
    if (!th_game_apply(t->game, &input, &outcome, &t->error))
        return t->error.reason;
    if (outcome.ended)
        g_string_append_printf(t->told, "ended:%s@%" G_GINT64_FORMAT " ", outcome.ended, at_ms);
    if (outcome.deadline)
        g_string_append_printf(t->told, "%s@%" G_GINT64_FORMAT " ", outcome.deadline, at_ms);
    if (outcome.over)
        g_string_append(t->told, "over ");
    for (guint i = 0; i < th_outcome_event_count(&outcome); i++)
        json_array_append_new(t->events,
                              json_loads(g_array_index(outcome.events, th_event, i).json, 0, NULL));
    return TH_OK;
}

void wait_ms(table *t, int64_t ms)
{
    int64_t until_ms = t->now.wall_ms + ms;

    for (int rings = 0;; rings++) {
        int64_t next_ms = th_alarm_wall_ms(th_game_alarm(t->game), t->now);
        int64_t step_ms = CLAMP(next_ms, t->now.wall_ms, until_ms) - t->now.wall_ms;
        th_input due;
        t->now = (th_time){t->now.wall_ms + step_ms, t->now.steady_ms + step_ms};
        if (!th_game_due(t->game, t->now, &due))
            return;
        ck_assert_msg(rings < 10000, "the game spins");
        ck_assert_int_eq(apply(t, due), TH_OK);
    }
}

th_reason submit(table *t, th_input input)
{
    th_reason reason = apply(t, input);

    wait_ms(t, 0);
    return reason;
}

th_reason join(table *t, int player)
{
    g_autofree char *name = g_strdup_printf("p%d", player);

    return submit(t, (th_input){TH_INPUT_JOIN, .join.player = player, .join.name = name});
}

th_reason finish(table *t, int seat)
{
    return submit(t, (th_input){TH_INPUT_FINISH, .seat = seat, .finish.turn = th_game_turn(t->game),
                                .finish.on = true});
}

th_reason act(table *t, int seat, const char *action)
{
    json_auto_t *data = parse("%s", action);

    return submit(t, (th_input){TH_INPUT_ACT, .seat = seat, .act.turn = th_game_turn(t->game),
                                .act.action = data});
}

static json_t *read_shipped(const char *name, th_check *check, void *context G_GNUC_UNUSED)
{
    g_autofree char *folder = source_path("conf/games");
    g_auto(th_data_files) files = {folder};

    return th_data_read(name, check, &files);
}

table *table_with(const th_catalog *catalog, const char *settings, int players)
{
    json_auto_t *entry = parse("{'name': 'g', 'ruleset': '%s', 'seats': %d, %s}",
                               catalog->rulesets[0]->name, players, settings);
    g_autoptr(th_check) check = th_check_new(EPOCH_MS);
    table *t = g_new0(table, 1);

    th_check_set_reader(check, read_shipped, NULL);
    th_spec_check(catalog, entry, TH_FROM_OUTSIDE, check);
    ck_assert_msg(th_check_passed(check, TH_CONFLICT, &t->error), "%s", t->error.message);
    /* The two clocks differ, so that mixing them up shows. */
    t->now = (th_time){EPOCH_MS, EPOCH_MS - 777777};
    t->game = th_game_new(catalog, entry, "seed", t->now);
    t->told = g_string_new(NULL);
    t->events = json_array();
    wait_ms(t, 0);
    for (int player = 1; player <= players; player++)
        ck_assert_int_eq(join(t, player), TH_OK);
    return t;
}

table *table_new(const char *settings, int players)
{
    return table_with(&th_builtin_catalog, settings, players);
}

void table_free(table *t)
{
    th_game_free(t->game);
    g_string_free(t->told, TRUE);
    json_decref(t->events);
    g_free(t);
}

void assert_told_at(table *t, const char *expected, const char *file, int line)
{
    ck_assert_msg(strcmp(g_strchomp(t->told->str), expected) == 0, "%s:%d: told \"%s\"", file, line,
                  t->told->str);
    g_string_truncate(t->told, 0);
}

void assert_order_at(json_t *forecast, const char *expected, const char *file, int line)
{
    g_autoptr(GString) text = g_string_new(NULL);
    size_t index;
    json_t *entry;

    json_array_foreach(forecast, index, entry)
        g_string_append_printf(text, "%s%s", index ? " " : "",
                               th_get_text(entry, "actor") ? th_get_text(entry, "actor") : "|");
    ck_assert_msg(strcmp(text->str, expected) == 0, "%s:%d: the order is \"%s\"", file, line,
                  text->str);
    json_decref(forecast);
}

json_t *pick_action(table *t, int seat, GRand *chance)
{
    json_auto_t *action = NULL;

    for (;;) {
        json_auto_t *offers = th_game_actions(t->game, seat, action, &t->error);
        ck_assert_ptr_nonnull(offers);
        if (json_array_size(offers) == 0)
            return NULL;
        const json_t *offer = json_array_get(
            offers, (size_t)g_rand_int_range(chance, 0, (int)json_array_size(offers)));
        json_decref(action);
        action = json_incref(json_object_get(offer, "action"));
        if (th_get_boolean(offer, "complete"))
            return json_incref(action);
    }
}

void reload(table *t, const json_t *saved)
{
    g_autoptr(th_check) check = th_check_new(EPOCH_MS);
    json_auto_t *copy = json_deep_copy(saved);

    th_game_free(t->game);
    t->game = th_game_load(&th_builtin_catalog, copy, TH_FROM_OUTSIDE, check);
    ck_assert_msg(th_check_passed(check, TH_CONFLICT, &t->error), "%s", t->error.message);
}

void spoil(json_t *parent, GRand *chance)
{
    static const char *const wrong[] = {
        "0",      "1",         "2",  "-1", "9007199254740991", "null", "true", "false", "'Knight'",
        "'over'", "'waiting'", "[]", "{}", "['dead']"};
    size_t size = json_is_array(parent) ? json_array_size(parent) : json_object_size(parent);
    int index = g_rand_int_range(chance, 0, (int)size);
    void *member = json_object_iter(parent);

    for (int i = 0; member && i < index; i++)
        member = json_object_iter_next(parent, member);
    json_t *child = member ? json_object_iter_value(member) : json_array_get(parent, (size_t)index);
    if (json_array_size(child) + json_object_size(child) > 0 && g_rand_int_range(chance, 0, 10)) {
        spoil(child, chance);
        return;
    }
    json_t *value = parse("%s", wrong[g_rand_int_range(chance, 0, G_N_ELEMENTS(wrong))]);
    if (member)
        json_object_iter_set_new(parent, member, value);
    else
        json_array_set_new(parent, (size_t)index, value);
}

th_input input_of(th_input_type type, int seat, int64_t turn, int64_t ms, bool on)
{
    json_auto_t *stored = json_pack("{si si sI sI sb ss}", "seat", seat, "player", seat, "turn",
                                    (json_int_t)turn, "ms", (json_int_t)ms, "on", on, "text", "x");
#define NAME(constant, name, source) #name,
    static const char *const names[] = {TH_INPUT_KINDS(NAME)};
    static json_t *kept;
    th_input input;

    json_object_set_new(stored, "type", json_string(names[type]));
    ck_assert(th_input_read(stored, &input));
    json_decref(kept);
    kept = json_incref(stored);
    return input;
}
