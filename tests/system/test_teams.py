"""Teams and seating, and what players bring to a game."""

from harness import PASSWORD, SOURCE, Case, run
from manual import example
from test_secrets import hosted

# Any seat can win, once all have moved. The winner keeps a count of their wins, and their setup.
RACE = """local rules = { mode = "simultaneous", seats = { 2, 4 }, %s }
    function rules.check_setup(setup, seat)
      if type(setup) ~= "string" then return (seat or "The game") .. " needs a word." end
    end
    function rules.actions() return { { label = "Win", action = { win = true } } } end
    function rules.choose() end
    function rules.act(_, seat)
      game.set_profile(seat, { wins = (game.profile(seat).wins or 0) + 1, with = game.setup(seat) })
      game.over(seat)
    end
    function rules.seat(_, seat) game.emit({ type = "seat", is = seat }, seat) end
    function rules.view(_, seat)
      return { map = game.setup(), own = seat and game.setup(seat),
        profile = seat and game.profile(seat).wins }
    end
    return rules"""
PAIRS = "teams = function(seats) return { { 1, 2 }, { 3, seats } } end"


def win(client, game):
    client.call("game.act", game=game, turn=client.call("game.state", game=game)["turn"],
                action={"win": True})


class Teams(Case):
    def test_partners_are_seated_ranked_and_rated_together(self):
        daemon = hosted(self, RACE % PAIRS,
                        'seats = 4; rated = true; timer = { max_length = "1h"; };')
        players = dict((name, daemon.account(name)) for name in ("Ann", "Ben", "Cat", "Dan", "Eve"))
        self.refused("invalid_params", players["Ann"], "match.seek", preset="p",
                     **{"with": ["Ben", "Cat"]})
        self.refused("invalid_params", players["Ann"], "match.seek", preset="p",
                     **{"with": ["Ann"]})
        for name, partners in [("Eve", ["Ann"]), ("Ann", ["Cat"]), ("Ben", None), ("Dan", None),
                               ("Cat", ["ann"])]:
            players[name].call("match.seek", preset="p", **{"with": partners})
        self.assertTrue(players.pop("Eve").call("match.cancel")["cancelled"])
        game = players["Ann"].wait("match.found")["game"]
        for client in players.values():
            state = client.call("game.join", game=game)
            client.call("game.finish", game=game, turn=1)
        teams = {seat["name"]: seat["team"] for seat in state["seats"]}
        self.assertEqual((teams["Ann"], teams["Ben"]), (teams["Cat"], teams["Dan"]))

        players["Cat"].call("game.resign", game=game)
        cat = next(seat for seat in players["Cat"].call("game.state", game=game)["seats"]
                   if seat["yours"])
        self.assertEqual((cat["alive"], cat["resigned"], cat["control"]), (True, True, "ruleset"))
        self.refused("not_your_turn", players["Cat"], "game.act", game=game, turn=2,
                     action={"win": True})
        win(players["Ann"], game)
        seats = players["Ann"].wait("game.over")["result"]["seats"]
        self.assertEqual({seat["name"]: (seat["rank"], seat["team"]) for seat in seats},
                         {name: (rank, teams[name]) for name, rank in
                          {"Ann": 1, "Ben": 2, "Dan": 2, "Cat": 4}.items()})
        rows = players["Ann"].call("standings.list", preset="p")["standings"]
        gains = {row["player"]: round(row["mu"] - 25, 3) for row in rows}
        self.assertGreater(gains["Ann"], 0)
        self.assertEqual([gains[name] for name in ("Ben", "Cat", "Dan")], [-gains["Ann"]] * 3)

    def test_seats_are_chosen_and_a_rematch_keeps_the_teams(self):
        daemon = hosted(self, RACE % PAIRS, "seats = 4;")
        ann, ben, cat = players = daemon.players(3, join=None)
        game = ann.call("game.create", preset="p")["game"]
        self.assertEqual(ann.call("game.join", game=game, seat=3, setup="axe")["seat"], 3)
        self.refused("conflict", ben, "game.join", game=game, seat=3)
        self.refused("invalid_params", ben, "game.join", game=game, seat=5)
        state = ann.call("game.join", game=game, seat=1)
        self.assertEqual((state["seat"], state["teams"]), (1, [[1, 2], [3, 4]]))
        ben.call("game.join", game=game, seat=4)
        cat.call("game.join", game=game)
        ann.call("game.start", game=game)
        win(cat, game)
        self.assertEqual(ann.wait("game.over")["winners"], [1, 2])
        for client in players:
            rematch = client.call("game.propose", game=game, kind="rematch").get("rematch")
        states = [client.call("game.join", game=rematch) for client in players]
        self.assertEqual([(state["seat"], state["view"]) for state in states],
                         [(3, {"own": "axe"}), (2, {}), (4, {"profile": 1})])

    def test_random_seating_takes_followers_and_setups_along(self):
        daemon = hosted(self, RACE % "", 'seats = 4; seating = "random"; seed = 1;')
        players = daemon.players(4, join=None)
        game = players[0].call("game.create", preset="p")["game"]
        self.refused("forbidden", players[0], "game.join", game=game, seat=2)
        for number, client in enumerate(players):
            client.call("game.join", game=game, setup=f"deck {number}")
        seats = []
        for number, client in enumerate(players):
            told = client.wait("game.events")["events"]
            state = client.wait("game.reset")["state"]
            self.assertEqual((state["view"]["own"], [event["is"] for event in told]),
                             (f"deck {number}", [state["seat"]]))
            seats.append(state["seat"])
        self.assertNotEqual(seats, sorted(seats))
        daemon.kill()
        self.assertEqual(daemon.start().resume(players[0]).call("game.state", game=game)["seat"],
                         seats[0])

    def test_bad_declarations_are_named(self):
        for declared, phrase in [("teams = { { 1 }, { 1, 2 } }", "each from 1 to 2 in one"),
                                 ("teams = { 1, 2 }", "must be lists of seats"),
                                 ("proposals = { 'tie' }", "each is draw, pause")]:
            daemon = self.daemon('presets = ( { name = "p"; ruleset = "p.lua"; } );', start=False)
            (daemon.folder / "p.lua").write_text(RACE % declared)
            self.fails(run("turnhostd", "--check", "--config", daemon.config), phrase)


class Brought(Case):
    def setUp(self):
        self.server = hosted(self, RACE % "proposals = { 'abort' }")
        self.ann, self.ben = self.server.account("Ann"), self.server.guest("Ben")

    def begin(self, setup=None):
        game = self.ann.call("game.create", preset="p", setup="hills")["game"]
        self.ann.call("game.join", game=game, setup=setup)
        self.ben.call("game.join", game=game)
        return game

    def kept(self):
        return [one["profile"] for one in self.ann.call("account.export")["profiles"]]

    def test_setups_are_checked_and_outlast_a_restart_and_a_save(self):
        error = self.refused("invalid_params", self.ann, "game.create", preset="p", setup=[1])
        self.assertEqual(error["message"], "The game needs a word.")
        self.refused("too_large", self.ann, "game.create", preset="p", setup="x" * 16384)
        game = self.ann.call("game.create", preset="p", setup="hills")["game"]
        error = self.refused("invalid_params", self.ann, "game.join", game=game, setup={})
        self.assertEqual(error["message"], "1 needs a word.")
        self.ann.call("game.join", game=game, setup="axe")
        self.ann.call("game.join", game=game, setup="bow")
        self.assertEqual(self.ben.call("game.join", game=game)["may_propose"], ["abort"])
        self.ann.call("game.join", game=game, setup="too late")
        self.refused("forbidden", self.ann, "game.propose", game=game, kind="draw")
        self.server.kill()
        self.server.start().ctl("save", game, "s")
        self.server.ctl("load", "s", "--as", "copy")
        self.assertEqual(self.server.resume(self.ann).call("game.state", game="copy")["view"],
                         {"map": "hills", "own": "bow"})

    def test_the_last_game_to_end_has_the_profile_until_it_is_put_back(self):
        win(self.ann, self.begin())
        first, second = self.begin("axe"), self.begin("bow")
        win(self.ann, second)
        win(self.ann, first)
        self.assertEqual(self.kept(), [{"wins": 2, "with": "axe"}])
        self.server.ctl("rollback", first, 1)
        self.assertEqual(self.kept(), [{"wins": 2, "with": "bow"}])
        self.server.ctl("delete", second)
        self.assertEqual(self.ann.call("game.state", game=self.begin())["view"]["profile"], 2)

    def test_a_profile_goes_neither_to_a_seats_next_player_nor_past_its_account(self):
        win(self.ann, self.begin())
        game, cat = self.begin(), self.server.guest("Cat")
        self.server.admin().call("admin.seat", game=game, seat=1, player="Cat")
        win(cat, game)
        self.assertEqual((self.kept(), cat.call("account.export")["profiles"]), ([{"wins": 1}], []))
        self.ann.call("account.delete", password=PASSWORD)
        self.ann = self.server.account("Ann")
        self.assertEqual(self.kept(), [])


class Authors(Case):
    def passes(self, rules, tests, **modules):
        folder = self.folder()
        for name, text in {"rules": rules, "rules_test": tests, **modules}.items():
            (folder / f"{name}.lua").write_text(text)
        done = run("turnhostctl", "test", folder)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_a_test_brings_setups_and_profiles_and_requires_modules(self):
        self.passes(example("turnhost-ruleset.7", "bring.lua"), """test("it", function()
            assert(not pcall(start, { setups = { "loaded" } }) and not pcall(start, { setup = 1 }))
            local g = start { setups = { "steady" }, profiles = { { wins = require "wins" } } }
            g:act(1, { roll = true })
            equal(g:profile(1), { wins = 18 })
            assert(not pcall(require, "missing") and not pcall(require, "../wins"))
        end)""", wins="return 17")

    def test_time_is_added_unless_the_action_is_refused_and_resign_has_its_reason(self):
        self.passes("""return { forbid = function() end,
            act = function(_, seat, action)
              game.add_time(action.to, action.ms)
              game.set_profile(seat, { ms = action.ms })
              game.emit({ type = "note" }, seat)
              if action.ms == 1 then game.refuse("No.") end
            end,
            resign = function(state, _, reason) state.reason = reason end }""",
                    """test("it", function()
            local g = start { timer = { type = "bank", initial = "1m", max = "2m" } }
            g:wait("10s")
            g:act(1, { to = 1, ms = 5000 })
            g:act(1, { to = 2, ms = 90000 })
            g:refusal(1, { to = 1, ms = 1 })
            equal({ g:time_left(1), g:time_left(2), g:profile(1).ms }, { 55000, 120000, 90000 })
            g:act(1, { to = 1, ms = -50000 })
            equal(g:events(1)[3].seq, 3)
            g:wait("5s")
            equal(g:state().reason, "timeout")
            g:resign(2)
            equal(g:state().reason, "resignation")
        end)""")

    def test_spades_and_werewolf_pass_verify(self):
        for name, choice in (("spades", "goal=100"), ("werewolf", "seats=5")):
            done = run("turnhostctl", "-c", SOURCE / "conf/lan.conf", "simulate", name, "--verify",
                       "--games", 1, "--choose", choice)
            self.assertIn("verified", done.stdout, done.stderr)

    def test_verify_finds_a_leak_to_a_seat_that_is_not_awaited_and_skips_empty_seats(self):
        rules = (SOURCE / "conf/games/werewolf/rules.lua").read_text()
        sound = rules.replace("local own, players =", "assert(not seat or state.roles[seat])\n"
                                                      "local own, players =")
        leaky = rules.replace("if is_own_side or state.fates[other]",
                              'if own == "villager" and state.phase == "night" or is_own_side')
        daemon = self.daemon('presets = ( { name = "p"; ruleset = "p.lua"; seats = 7; } );', False)
        (daemon.folder / "p.lua").write_text(sound)
        self.assertEqual(daemon.ctl("simulate", "p", "--verify", "--games", 3)["unfinished"], 0)
        (daemon.folder / "p.lua").write_text(leaky)
        done = daemon.ctl_text("simulate", "p", "--verify", "--games", 1)
        self.assertIn("shows a secret", done.stdout + done.stderr)
