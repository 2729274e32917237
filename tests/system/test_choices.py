"""What a preset lets its players choose."""

from harness import SOURCE, Case, run

PRESETS = (SOURCE / "conf/lan.conf").read_text().partition("\npresets")


class Choices(Case):
    def setUp(self):
        self.server = self.daemon("".join(PRESETS[1:]))
        self.ann = self.server.guest("Ann")

    def create(self, preset="connect4", **options):
        game = self.ann.call("game.create", preset=preset, options=options)["game"]
        return self.server.ctl("export", game)["snapshot"]["entry"]

    def test_they_are_described(self):
        preset, = (one for one in self.ann.call("server.info")["presets"]
                   if one["name"] == "connect4")
        choices = preset["choices"]
        self.assertEqual((preset["timer"]["initial"], preset["description"][:4]), ("5m", "Four"))
        self.assertEqual((choices["columns"], choices["bot"]),
                         ({"values": [7, 9], "default": 7},
                          {"values": ["easy", "normal", "hard"], "default": "normal"}))
        self.assertEqual(choices["timer"]["timers"]["blitz"]["initial"], "1m")

    def test_a_game_gets_them_and_the_preset_stays(self):
        entry = self.create(columns=9, timer="blitz", bot="easy", seats=1, bots=1)
        self.assertEqual((entry["options"], entry["timer"]["initial"], entry["bot"]["playouts"],
                          entry["seats"], entry["bots"]), ({"columns": 9}, "1m", 20, 1, 1))
        self.assertNotIn("choices", entry)
        self.assertEqual(self.create()["options"], {"columns": 7})
        game = self.server.ctl("create", "connect4", "--choose", "columns=9", "--choose",
                               "timer=blitz")["game"]
        self.assertEqual(self.server.ctl("export", game)["snapshot"]["entry"]["timer"]["initial"],
                         "1m")

    def test_seats_and_bots_make_up_what_the_rules_need(self):
        self.assertEqual((self.create(seats=1)["bots"], self.create(bots=1)["seats"]), (1, 1))

    def test_anything_else_is_refused_by_name(self):
        for preset, options, phrase in (
                ("connect4", {"columns": 8}, '"columns" must be one of [7,9]'),
                ("connect4", {"timer": {"type": "basic"}}, '"timer" must be one of'),
                ("connect4", {"seed": 1}, 'no choice of "seed"'),
                ("connect4", {"seats": 2, "bots": 1}, "seats and bots together"),
                ("duel", {"party": 2}, 'no choice of "party"')):
            error = self.refused("invalid_params", self.ann, "game.create", preset=preset,
                                 options=options)
            self.assertIn(phrase, error["message"])

    def test_one_choice_sets_the_pace_of_every_timer(self):
        self.server.configure("""presets = ( { name = "p"; ruleset = "bluff.lua"; choices = {
            timer = { post = { max_length = "1d";
                               timers = { challenge = { max_length = "8h"; }; }; };
                      calm = { timers = { challenge = { max_length = "1m"; }; }; }; }; };
            timer = { max_length = "2m"; }; } );""")
        self.server.ctl("reload")
        entry = self.create("p", timer="post")
        self.assertEqual((entry["timer"]["max_length"], entry["timers"]["challenge"]["max_length"]),
                         ("1d", "8h"))
        self.assertEqual(self.create("p", timer="calm")["timer"]["max_length"], "2m")

    def test_simulate_takes_them(self):
        report = self.server.ctl("simulate", "bluff", "--choose", "seats=6")
        self.assertEqual(len(report["wins"]), 6)

    def test_mistakes_in_them_are_found_by_check(self):
        for kind, choices, phrase in (
                ("presets", "colums = [7];", 'choices.colums: unknown key; did you mean "columns"'),
                ("presets", "columns = [7, 99];", "choices.columns[1]"),
                ("presets", "columns = [];", "1 to 64 alternatives"),
                ("presets", "seats = [3];", "seats and bots together"),
                ("presets", 'timer = { a = { type = "bank"; }; };', "initial: is missing"),
                ("games", "columns = [7];", "is only for a preset")):
            self.server.configure(f"""{kind} = ( {{ name = "p"; ruleset = "connect4.lua";
                                                   choices = {{ {choices} }}; }} );""")
            self.fails(run("turnhostd", "--check", "-c", self.server.config), phrase)
