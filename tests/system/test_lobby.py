"""Finding a game, and the standings that it counts towards."""

import json

from duel import ANN_WINS, config, ranks
from harness import Case, game, run, wait_until

RATED = 'rated = true; timer = { type = "bank"; initial = "1h"; };'


def names(state):
    return [seat["name"] for seat in state["seats"]]


def play(daemon, one, players, cells=ANN_WINS):
    by_name = {player.call("auth.status")["player"]: player for player in players}
    for row, column in cells:
        state = daemon.ctl("show", one)
        by_name[names(state)[state["active"] - 1]].call(
            "game.act", game=one, turn=state["turn"], action={"row": row, "column": column})


class Invitations(Case):
    def setUp(self):
        self.server = self.daemon(config())
        self.ann, self.ben, self.eve = map(self.server.guest, ("Ann", "Ben", "Eve"))

    def create(self, **params):
        return self.ann.call("game.create", preset="p", **params)

    def test_seats_are_kept_for_the_invited_and_the_creator_also_over_a_crash(self):
        one = self.create(invite=[" ben "])["game"]
        self.assertEqual(self.ben.wait("game.invited", game=one)["by"], "Ann")
        self.server.kill()
        self.server.start()
        ann, ben, eve = map(self.server.resume, (self.ann, self.ben, self.eve))
        self.refused("conflict", eve, "game.join", game=one)
        listed, = ben.call("game.list", mine=True)["games"]
        self.assertEqual([listed[key] for key in ("game", "preset", "you_are_invited", "free")],
                         [one, "p", True, 0])
        ben.call("game.join", game=one)
        self.assertEqual(ann.call("game.join", game=one)["status"], "running")

    def test_declining_keeps_the_seat_and_tells_the_creator(self):
        one = self.create(invite=["Ben"])["game"]
        self.refused("not_found", self.eve, "game.decline", game=one)
        self.ben.call("game.decline", game=one)
        self.assertEqual(self.ann.wait("game.declined"), {"game": one, "player": "Ben"})
        self.refused("conflict", self.eve, "game.join", game=one)

    def test_in_an_admins_game_the_first_who_sat_down_hears_of_a_decline(self):
        self.server.ctl("create", "p", "--as", "g", "--players", "Ann", "--invite", "Ben")
        self.ben.call("game.decline", game="g")
        self.assertEqual(self.ann.wait("game.declined"), {"game": "g", "player": "Ben"})

    def test_a_banned_player_is_neither_seated_nor_invited(self):
        self.server.ctl("account", "ban", "Eve")
        self.refused("forbidden", self.ann, "game.create", preset="p", invite=["Eve"])
        self.fails(self.server.ctl_text("create", "p", "--players", "Ann,Eve"), "Eve is banned")

    def test_a_link_works_once_and_needs_no_password(self):
        made = self.create(links=1, password="secret")
        one, (code,) = made["game"], made["codes"]
        self.refused("forbidden", self.eve, "game.join", game=one, code=code + "x")
        self.assertEqual(self.ben.call("game.join", game=one, code=code)["seat"], 1)
        self.assertEqual(self.ben.call("game.join", game=one, code=code)["seat"], 1)
        self.refused("forbidden", self.eve, "game.join", game=one, code=code)

    def test_an_unlisted_game_is_listed_only_for_its_own(self):
        one = self.create(unlisted=True)["game"]
        self.assertEqual(self.eve.call("game.list")["games"], [])
        self.eve.call("game.join", game=one)
        for client in (self.ann, self.eve):
            self.assertEqual(len(client.call("game.list", mine=True)["games"]), 1)

    def test_bad_lists_make_no_game(self):
        self.ben.call("player.block", player="Ann", on=True)
        for reason, invite in (("not_found", ["Nobody"]), ("invalid_params", ["Eve", "EVE"]),
                               ("invalid_params", ["Ann", "Ben", "Eve"]), ("forbidden", ["Ben"]),
                               ("invalid_params", [1])):
            self.refused(reason, self.ann, "game.create", preset="p", invite=invite)
        self.assertEqual(self.server.ctl("games")["games"], [])

    def test_only_its_creator_starts_a_game_without_the_invited(self):
        one = self.create(invite=["Ben"])["game"]
        self.assertEqual(self.ben.call("game.join", game=one)["starter"], "Ann")
        self.refused("forbidden", self.ben, "game.start", game=one)
        self.assertRegex(self.server.ctl_text("show", one).stdout, "invited +Ann")
        other = self.create(invite=["Ben"])["game"]
        self.ann.call("game.join", game=other)
        self.ann.call("game.start", game=other)
        self.assertEqual(self.server.ctl("show", other)["invited"], [])

    def test_invitations_have_the_rate_of_chat(self):
        daemon = self.daemon(config(top="limits = { chat_per_minute = 2; };"))
        ann, _ = daemon.players(2, None)
        for _ in range(2):
            ann.call("game.create", preset="p", invite=["p2"])
        self.refused("rate_limited", ann, "game.create", preset="p", invite=["p2"])

    def test_an_admin_seats_players_at_once(self):
        state = self.server.ctl("create", "p", "--players", "ben, Ann")
        self.assertEqual((state["status"], names(state)), ("running", ["Ben", "Ann"]))
        self.assertTrue(self.ann.wait("game.invited")["seated"])

    def test_a_game_of_the_config_lists_who_may_join(self):
        daemon = self.daemon(game('players = ["ann", "Ben"];'))
        self.refused("forbidden", daemon.guest("Eve"), "game.join", game="g")
        self.assertEqual(daemon.account("Ann").call("game.join", game="g")["seat"], 1)

    def test_imported_seats_go_by_claim_codes_and_not_by_name(self):
        one = self.server.ctl("create", "p", "--players", "Ann,Ben")["game"]
        there = self.daemon(config())
        (there.folder / "save").write_text(json.dumps(self.server.ctl("export", one)))
        claims = there.ctl("import", there.folder / "save", "--as", "g", "--claim")["claims"]
        self.assertEqual([(claim["seat"], claim["name"]) for claim in claims],
                         [(1, "Ann"), (2, "Ben")])
        self.refused("conflict", there.guest("Ben"), "game.join", game="g")
        state = there.guest("Benjamin").call("game.join", game="g", code=claims[1]["code"])
        self.assertEqual((state["seat"], names(state)), (2, ["Ann", "Benjamin"]))


class Matches(Case):
    def meet(self, *players):
        for player in players:
            player.call("match.seek", preset="p")
        found, = {player.wait("match.found")["game"] for player in players}
        return found

    def test_two_meet_seated_and_in_either_order(self):
        daemon = self.daemon(config())
        ann, ben = daemon.guest("Ann"), daemon.guest("Ben")
        orders = set()
        for _ in range(40):
            state = ann.call("game.join", game=self.meet(ann, ben))
            self.assertEqual(state["status"], "running")
            orders.add(tuple(names(state)))
            if len(orders) == 2:
                break
        self.assertEqual(orders, {("Ann", "Ben"), ("Ben", "Ann")})

    def test_many_at_once_get_one_game_each(self):
        daemon = self.daemon(config())
        players = daemon.players(40, None)
        for player in players:
            player.call("match.seek", preset="p")
        found = [player.wait("match.found")["game"] for player in players]
        self.assertEqual({found.count(one) for one in found}, {2})
        self.assertEqual(len(daemon.ctl("games")["games"]), 20)

    def test_a_round_with_more_games_than_are_made_at_once_leaves_nobody_out(self):
        preset = 'presets = ( { name = "p"; ruleset = "arena"; seats = %d; } );'
        daemon = self.daemon(preset % 400)
        players = daemon.players(300, None)
        for player in players:
            player.call("match.seek", preset="p")
        daemon.configure(preset % 1)
        daemon.ctl("reload")
        self.assertEqual(len({player.wait("match.found")["game"] for player in players}), 300)

    def test_a_block_keeps_two_apart_and_a_seek_can_be_cancelled(self):
        daemon = self.daemon(config())
        ann, ben, cat, dan = daemon.players(4, None)
        ann.call("player.block", player="p2", on=True)
        ben.call("match.seek", preset="p")
        ann.call("match.seek", preset="p")
        cat.call("match.seek", preset="p")
        dan.call("match.seek", preset="p")
        self.assertNotEqual(ann.wait("match.found"), ben.wait("match.found"))
        ann.call("match.seek", preset="p")
        self.assertEqual([ann.call("match.cancel")["cancelled"] for _ in "12"], [True, False])

    def test_all_of_a_players_connections_hear_that_their_seek_has_ended(self):
        daemon = self.daemon("""presets = ( { name = "p"; ruleset = "tictactoe.lua"; },
                                            { name = "q"; ruleset = "tictactoe.lua"; } );""")
        ann = daemon.guest("Ann")
        again = daemon.resume(ann)
        ann.call("match.seek", preset="p")
        for preset in "pq":
            again.call("match.seek", preset=preset)
        again.call("match.cancel")
        self.assertEqual([ann.wait("match.ended") for _ in "pq"],
                         [{"preset": "p", "reason": "replaced"},
                          {"preset": "q", "reason": "cancelled"}])

    def test_a_seek_ends_when_a_reload_shuts_its_player_out(self):
        for settings in ('made_by = "admin";', RATED, 'players = ["Ben"];'):
            daemon = self.daemon(config())
            ann = daemon.guest("Ann")
            ann.call("match.seek", preset="p")
            daemon.configure(config(settings))
            daemon.ctl("reload")
            self.assertEqual(ann.wait("match.ended"), {"preset": "p", "reason": "withdrawn"})

    def test_a_seek_ends_with_the_last_connection(self):
        daemon = self.daemon(config())
        ann, ben, cat = daemon.players(3, None)
        again = daemon.resume(ann)
        ann.call("match.seek", preset="p")
        ann.close()
        ben.call("match.seek", preset="p")
        self.assertEqual(again.wait("match.found"), ben.wait("match.found"))
        again.call("match.seek", preset="p")
        before = daemon.ctl("status")["connections"]
        again.close()
        wait_until(lambda: daemon.ctl("status")["connections"] < before)
        self.assertCountEqual(names(daemon.ctl("show", self.meet(ben, cat))), ["p2", "p3"])

    def test_bots_come_after_a_wait(self):
        daemon = self.daemon(config('bots_after = "1s";'))
        state = daemon.ctl("show", self.meet(daemon.guest("Ann")))
        self.assertEqual([seat["bot"] for seat in state["seats"]], [False, True])

    def test_a_game_in_which_somebody_never_moves_is_aborted_and_not_rated(self):
        daemon = self.daemon(config(RATED.replace("1h", "1s")))
        ann, ben = daemon.account("Ann"), daemon.account("Ben")
        one = self.meet(ann, ben)
        self.assertEqual(ranks(wait_until(lambda: daemon.ctl("show", one)["result"])),
                         ("aborted", [None, None]))
        self.assertEqual(ann.call("standings.list", preset="p")["standings"], [])


class Standings(Case):
    def begin(self, settings=RATED):
        self.server = self.daemon(config(settings))
        self.players = [self.server.account(name) for name in ("Ann", "Ben")]
        return self.create()

    def create(self):
        return self.server.ctl("create", "p", "--players", "Ann,Ben")["game"]

    def table(self):
        return [(row["player"], round(row["mu"], 4), round(row["sigma"], 4), row["games"])
                for row in self.server.ctl("standings", "p")["standings"]]

    def test_ratings_change_once_with_the_result_and_can_be_voided(self):
        one = self.begin()
        play(self.server, one, self.players)
        self.server.kill()
        self.server.start()
        for _ in range(2):
            self.assertEqual(self.table(), [("Ann", 27.6354, 8.0659, 1),
                                            ("Ben", 22.3646, 8.0659, 1)])
        self.assertRegex(self.server.ctl_text("standings", "p").stdout, r"Ann +1138")
        ben = self.server.resume(self.players[1])
        page = ben.call("player.show", player="ann")
        self.assertEqual((page["standings"][0]["wins"], page["results"][0]["rated"]), (1, True))
        first = ben.call("standings.list", preset="p", limit=1)
        rest = ben.call("standings.list", preset="p", after=first["next"])
        self.assertEqual(([row["player"] for row in rest["standings"]], rest["next"]),
                         (["Ben"], None))
        self.server.ctl("void", one)
        self.assertEqual(self.table(), [])
        self.assertTrue(ben.call("game.results")["results"][0]["void"])

    def test_a_rollback_takes_the_rating_back(self):
        one = self.begin()
        play(self.server, one, self.players)
        self.assertEqual(len(self.table()), 2)
        self.server.ctl("rollback", one, 1)
        self.server.ctl("resume", one)
        play(self.server, one, self.players, ANN_WINS[:2])
        self.players[0].call("game.resign", game=one)
        self.assertEqual(self.table(), [("Ben", 27.6354, 8.0659, 1), ("Ann", 22.3646, 8.0659, 1)])

    def test_a_rated_game_is_for_accounts_and_has_no_ways_round(self):
        one = self.begin(RATED + 'made_by = "anybody";')
        ann, guest = self.players[0], self.server.guest("Eve")
        own = ann.call("game.create", preset="p")["game"]
        self.refused("forbidden", guest, "match.seek", preset="p")
        self.refused("forbidden", guest, "game.create", preset="p")
        self.refused("forbidden", guest, "game.join", game=own)
        for player in self.players:
            player.call("game.join", game=own)
        play(self.server, own, self.players, ANN_WINS[:2])
        self.players[1].refusal("game.agree", game=own, on=True)
        for method, params in (("game.pause", {}), ("game.save", {"name": "s"}),
                               ("game.propose", {"kind": "undo"}),
                               ("game.autopilot", {"on": True}),
                               ("game.chat", {"text": "Let me win", "to": [2]}),
                               ("game.stand_in", {"player": "Eve"})):
            self.refused("forbidden", ann, method, game=own, **params)
        self.fails(self.server.ctl_text("seat", one, 2, "Eve"), "is a guest")

    def test_no_bot_plays_on_for_one_who_walks_away_from_a_rated_game(self):
        daemon = self.daemon(config(RATED + 'away_after = "1s";',
                                    top="server = { restart_grace = 0; };"))
        ann, ben = daemon.account("Ann"), daemon.account("Ben")
        one = daemon.ctl("create", "p", "--players", "Ann,Ben")["game"]
        for player in (ann, ben):
            player.call("game.join", game=one)
        play(daemon, one, (ann, ben), ANN_WINS[:1])
        ben.close()
        self.assertEqual(ranks(ann.wait("game.over")["result"]), ("timeout", [1, 2]))

    def test_the_others_cannot_abort_a_rated_game_that_somebody_has_lost(self):
        daemon = self.daemon(config(RATED + "seats = 3;", ruleset="bluff.lua"))
        ann, ben, cat = map(daemon.account, ("Ann", "Ben", "Cat"))
        daemon.ctl("create", "p", "--as", "g", "--players", "Ann,Ben,Cat")
        proposal = ann.call("game.propose", game="g", kind="abort")["proposal"]
        cat.call("game.resign", game="g")
        self.refused("not_found", ben, "game.vote", game="g", proposal=proposal, yes=True)
        self.refused("conflict", ben, "game.propose", game="g", kind="abort")

    def test_a_players_results_come_in_pages(self):
        games = [self.begin(""), self.create(), self.create()]
        ann = self.players[0]
        for one in games:
            ann.call("game.resign", game=one)
        first = ann.call("player.show", player="Ben", limit=2)
        rest = ann.call("player.show", player="Ben", after=first["next"])
        self.assertEqual([result["game"] for result in first["results"] + rest["results"]],
                         games[::-1])
        self.assertIsNone(rest["next"])

    def test_an_unlisted_result_is_hidden_unless_it_is_rated(self):
        for settings, shown in (("", 0), (RATED, 1)):
            self.begin(settings)
            self.server.ctl("create", "p", "--as", "g", "--players", "Ann,Ben", "--unlisted")
            play(self.server, "g", self.players)
            page = self.server.guest("Eve").call("player.show", player="Ann")
            self.assertEqual(len(page["results"]), shown)

    def test_a_preset_can_keep_players_from_choosing_their_opponents(self):
        for maker, settings in (("match", 'made_by = "match";'), ("match", RATED),
                                ("admin", 'made_by = "admin";')):
            one = self.begin(settings)
            ann = self.players[0]
            ann.call("game.resign", game=one)
            self.refused("forbidden", ann, "game.create", preset="p")
            self.refused("forbidden", ann, "game.propose", game=one, kind="rematch")
            if maker == "match":
                ann.call("match.seek", preset="p")
            else:
                self.refused("forbidden", ann, "match.seek", preset="p")

    def test_a_rated_preset_needs_a_time_limit_and_takes_no_help(self):
        for settings, phrase in (("rated = true;", "time limit"),
                                 (RATED + "hosted = true;", "hosted: cannot"),
                                 (RATED + 'On-Away = "Bot";', "on_away: cannot")):
            daemon = self.daemon(config(settings), start=False)
            self.fails(run("turnhostd", "--check", "--config", daemon.config), phrase)

    def test_an_unrated_preset_has_the_counts_alone(self):
        one = self.begin("")
        play(self.server, one, self.players)
        self.players[0].call("game.resign", game=self.create())
        self.players[1].call("game.resign", game=self.create())
        self.assertEqual(self.server.ctl("standings", "p")["standings"],
                         [{"player": "Ann", "games": 3, "wins": 2, "draws": 0, "losses": 1,
                           "rank": 1},
                          {"player": "Ben", "games": 3, "wins": 1, "draws": 0, "losses": 2,
                           "rank": 2}])
