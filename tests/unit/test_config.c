#include "config/config.h"
#include "rules/catalog.h"
#include "support.h"

/* ' stands for ". The report is for g_free. */
static th_config *load(const char *text, char **report)
{
    char *folder = make_folder();
    g_autofree char *path = g_build_filename(folder, "a.conf", NULL);
    g_autofree char *other = g_build_filename(folder, "b.conf", NULL);
    g_autofree char *content = g_strdelimit(g_strdup(text), "'", '"');
    g_autoptr(th_check) check = th_check_new(EPOCH_MS);

    g_file_set_contents(path, content, -1, NULL);
    g_file_set_contents(other, "\xef\xbb\xbf\nseats = 0; # no line end", -1, NULL);
    th_config *config = th_config_load(path, NULL, &th_builtin_catalog, check);
    *report = th_check_report(check);
    remove_folder(folder);
    return config;
}

#define GAME(settings) "games = ( { name = 'g'; ruleset = 'arena';\n" settings " } );"
#define CALENDAR(settings) GAME("timer = { type = 'calendar'; " settings " };")

#define DATA(lists)                                                                                \
    "games = ( { name = 'g'; ruleset = 'tactics'; seats = 1; options = { data = {\n" lists         \
    " }; }; } );"
#define COMPOSITE(steps) DATA("composites = ( { name = 'c'; cost = 1;\nsteps = ( " steps " ); } );")
#define PLACED(where)                                                                              \
    DATA("scenarios = { name = 's'; map = 'yard'; combatants = ( { name = 'a'; creature = "        \
         "'hound'; allegiance = 'a'; position = [1, 1]; },\n{ name = 'b'; creature = 'hound'; "    \
         "allegiance = 'b'; position = " where "; } ); };")

static const char *const mistakes[][2] = {
    {COMPOSITE("{ do = 'c'; }"),
     "a.conf:3: games[0].options.data[0].composites[0].steps[0].do: \"c\" contains itself"},
    {DATA("composites = ( { name = 'c'; cost = 1; steps = { do = 'd'; }; }, { name = 'd'; cost = "
          "1; steps = { do = 'c'; }; } );"),
     "contains itself"},
    {COMPOSITE("{ do = 'strke'; }"),
     "a.conf:3: games[0].options.data[0].composites[0].steps[0].do: \"strke\" is unknown; did you "
     "mean \"strike\"?"},
    {COMPOSITE("{ do = 'heal'; }"), "amount: is missing"},
    {COMPOSITE("{ do = 'heal'; amount = '2d'; }"), "must be dice"},
    {COMPOSITE("{ do = 'strike'; on = 'same'; }"), "needs an earlier step"},
    {DATA("maps = { name = 'm'; rows = ['...',\n'..',\n'...']; };"),
     "a.conf:3: games[0].options.data[0].maps[0].rows[1]: has 2 squares"},
    {DATA("creatures = { name = 'x'; hp = 1; ac = 1; weapons = ['sord']; };"),
     "\"sord\" is unknown"},
    {PLACED("[0, 0]"),
     "a.conf:3: games[0].options.data[0].scenarios[0].combatants[1].position: is in a wall"},
    {PLACED("[1, 1]"), "is taken by another"},
    {PLACED("[50, 1]"), "to [11, 8]"},
    {"games = { name = 'g'; ruleset = 'tactics'; options = { data = 'b.conf'; }; };",
     "b.conf:2: games[0].options.data[0].seats: unknown key"},
    {"games = { name = 'g'; ruleset = 'tactics'; options = { data = 'c.conf'; }; };",
     "there is no file \"c.conf\""},
    {"games = { name = 'g'; ruleset = 'tactics'; options = { scenario = 'fjord'; }; };",
     "did you mean \"ford\"?"},
    {"games = { name = 'g'; ruleset = 'tactics'; seats = 2; };", "at most 1"},
    {"sever = { };", "a.conf:1: sever: unknown key; did you mean \"server\"?"},
    {"\nlisten = ( { port = 4294967297; } );",
     "a.conf:2: listen[0].port: must be a whole number from 0 to 65535, not 4294967297"},
    {"listen = ( { port = 99999999999999999999; } );", "a.conf:1: this number is too large"},
    {"listen = ( { port = 1; address = 'example'; } );", "must be an IP address"},
    {"listen = ( { port = 1; },\n { port = 1; } );", "a.conf:2: listen[1].port: 1 is taken"},
    {"listen = ( { port = 1; tls = { }; } );", "needs either both certificate and key"},
    {"listen = ( { port = 1; },\n# last\n);",
     "a.conf:3: syntax error in `);`: a list cannot end with a comma"},
    {"listen = [ { port = 1; } ];", "round brackets"},
    {"listen = ( { port = 1; }\n{ port = 2; } );", "put a comma between"},
    {"server = { name = 'x';\n", "ends too soon"},
    {"server = { name = 'x; };", "closing quote"},
    {"server = { name = Friday; };", "text needs double quotes"},
    {"server = { name = \xe2\x80\x9cx\xe2\x80\x9d; };", "plain double quotes"},
    {"\nserver = { name = 'caf\xe9'; };", "a.conf:2: this is not UTF-8"},
    {"server = { name = 'a'; Name = 'b'; };", "repeats \"name\""},
    {"accounts = { guests = yes; };", "write true or false"},
    {"@include '.'", "a.conf:1: cannot read"},
    {"@include 'a.conf'", "does a file include itself?"},
    {"\n@include 'b.conf'\nx = 1;", "b.conf:2: seats: unknown key"},
    {"\n@include 'b.conf'\nx = 1;", "a.conf:3: x: unknown key"},
    {"x = ((((((((((((((((((((((((((((((((((", "nest more than 32"},
    {"games = ( { ruleset = 'arean'; } );", "games[0].name: is missing"},
    {"games = ( { ruleset = 'arean'; } );", "did you mean \"arena\"?"},
    {"games = ( 7, { name = 'a b'; ruleset = 'arena'; } );", "games[1].name: must be 1 to 64"},
    {"games = ( { name = 'g'; ruleset = 'arena'; }, { name = 'g'; ruleset = 'arena'; } );",
     "is taken by an earlier entry"},
    {GAME("password = 'hunter2'; away_after = 90s;"),
     "a.conf:2: syntax error in `password = \"...\"; away_after = 90s; } );`: a duration"},
    {GAME("timer = { type = 'threshold'; percent = 75%; };"), "without the %"},
    {GAME("timer = { type = 'treshold'; };"),
     "a.conf:2: games[0].timer.type: \"treshold\" is unknown; did you mean \"threshold\"?"},
    {GAME("timer = { type = 'basic'; };"), "a.conf:2: games[0].timer.length: is missing"},
    {GAME("timer = { max_length = 'soon'; };"), "such as \"90s\""},
    {GAME("timer = { min_players = 3; };"), "at most 2"},
    {GAME("seats = 0;"), "seats and bots together"},
    {GAME("options = { fighters = ( { name = 'a'; },\n { name = 'b'; hp = 0; } ); };"),
     "a.conf:3: games[0].options.fighters[1].hp"},
    {CALENDAR("timezone = 'UTC+2';"), "name a place"},
    {CALENDAR("timezone = 'Europe';"), "not an IANA time zone"},
    {CALENDAR("timezone = 'localtime';"), "not an IANA time zone"},
    {CALENDAR("timezone = 'Europe/Berln';"), "did you mean \"Europe/Berlin\"?"},
    {CALENDAR("at = '24:00';"), "timer.at[0]: must be a time of day"},
    {CALENDAR("every = '24h'; at = '08:00';"), "takes \"offset\""},
    {CALENDAR("offset = '1m';"), "takes \"at\""},
    {CALENDAR("skip = ['01/02/2027'];"), "month and day"},
    {CALENDAR("skip = ['02-30'];"), "month and day"},
    {CALENDAR("from = '2027-01-05 20:00';"), "set that too"},
    {CALENDAR("every = '1w'; days = ['mon'];"), "no slot in the next ten years"},
};

START_TEST(a_mistake_gets_its_place_and_its_remedy)
{
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *report = NULL;
        g_autoptr(th_config) config = load(mistakes[i][0], &report);
        assert_has(report, mistakes[i][1]);
        ck_assert_ptr_null(config);
    }
}
END_TEST

START_TEST(a_file_as_people_save_it_reads_like_a_clean_one)
{
    static const char *const spellings[] = {
        GAME("seed = '4294967297'; mode = 'sequential'; timer = { type = 'players_finished'; "
             "};") "\n",
        "\xef\xbb\xbf" GAME("seed = 4294967297; mode = 'sequential';") "\r\n# no line end",
        "# old\rGames : { Name = 'g', RULESET = 'Arena' seed = 4294967297L Mode = "
        "'Sequential'\r\ttimer = { Type = 'PlayersFinishedTurnTimer' } }",
    };
    json_auto_t *clean = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *report = NULL;
        g_autoptr(th_config) config = load(spellings[i], &report);
        ck_assert_msg(config, "%s", report);
        json_auto_t *entry = th_config_next_game(config, &(size_t){0});
        clean = clean ? clean : json_incref(entry);
        ck_assert(json_equal(entry, clean));
    }
}
END_TEST

/* Each key heads an item: ".It Ic key", and on that line "Pq" and its default, if it is plain. */
static void assert_documented(const th_setting *rows, const char *page)
{
    g_autofree char *path = source_path(page);
    g_autofree char *manual = NULL;

    ck_assert(g_file_get_contents(path, &manual, NULL, NULL));
    for (const th_setting *row = rows; row->name; row++) {
        bool plain = row->fallback && !strchr("[{", row->fallback[0]);
        g_autofree char *item = g_strdup_printf("\n.It Ic %s%s%s\n", row->name, plain ? " Pq " : "",
                                                plain ? row->fallback : "");
        ck_assert_msg(strstr(manual, item), "%s lacks%s", page, item);
        if (row->members)
            assert_documented(row->members, page);
    }
}

START_TEST(the_manual_has_every_setting_with_its_default)
{
    assert_documented(th_config_settings, "man/turnhostd.conf.5");
    assert_documented(th_spec_settings, "man/turnhostd.conf.5");
    assert_documented(th_timer_settings, "man/turnhost-timers.7");
    for (const th_timer *const *timer = th_builtin_catalog.timers; *timer; timer++)
        assert_documented((*timer)->settings, "man/turnhost-timers.7");
    assert_documented(th_builtin_catalog.rulesets[0]->options, "man/turnhost-arena.6");
    assert_documented(th_builtin_catalog.rulesets[1]->options, "man/turnhost-tactics.5");
}
END_TEST

void add_config_tests(TCase *tests)
{
    tcase_add_test(tests, a_mistake_gets_its_place_and_its_remedy);
    tcase_add_test(tests, a_file_as_people_save_it_reads_like_a_clean_one);
    tcase_add_test(tests, the_manual_has_every_setting_with_its_default);
}
