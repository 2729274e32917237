"""Who can reach a seat: invitations, lists, blocks, bans and kicks."""

from duel import ANN_WINS, DuelCase, Table, config
from harness import PASSWORD, Case, game


class Lobby(Case):
    def setUp(self):
        self.server = self.daemon(config("seats = 3;", ruleset="arena"))
        self.ann, self.ben, self.cat, self.eve = map(self.server.guest,
                                                     ("Ann", "Ben", "Cat", "Eve"))

    def create(self, **params):
        self.made = self.ann.call("game.create", preset="p", **params)
        return self.made["game"]

    def seating(self, one):
        state = self.server.ctl("show", one)
        return [seat["name"] for seat in state["seats"]], state["invited"], state["free"]

    def is_invited(self, player):
        return any(one["you_are_invited"] for one in player.call("game.list", mine=True)["games"])


class Invitations(Lobby):
    def test_a_declined_seat_can_be_offered_again_or_freed(self):
        one = self.create(invite=["Ben", "Cat"])
        for player in (self.ben, self.cat):
            player.call("game.decline", game=one)
        self.assertEqual(self.seating(one), ([], ["Ann"], 0))
        self.assertEqual(self.server.ctl("show", one)["kept"], 3)
        self.ann.call("game.invite", game=one, player="eve")
        self.assertEqual(self.eve.wait("game.invited")["game"], one)
        self.ann.call("game.uninvite", game=one, player="Cat")
        self.assertEqual(self.seating(one), ([], ["Ann", "Eve"], 1))

    def test_a_seat_stays_kept_for_one_who_sat_down_and_left(self):
        one = self.create(invite=["Ben"], links=1, password="secret")
        self.cat.call("game.join", game=one, code=self.made["codes"][0])
        self.cat.call("game.leave", game=one)
        self.refused("conflict", self.eve, "game.join", game=one, password="secret")
        self.assertEqual(self.cat.call("game.join", game=one)["seat"], 1)

    def test_a_code_can_be_withdrawn_and_another_issued(self):
        one = self.create(links=2)
        self.refused("conflict", self.ann, "game.invite", game=one)
        self.ann.call("game.uninvite", game=one, code=self.made["codes"][1])
        self.server.ctl("uninvite", one)
        code = self.server.ctl("invite", one)["code"]
        for old in self.made["codes"]:
            self.refused("forbidden", self.eve, "game.join", game=one, code=old)
        self.assertEqual(self.ben.call("game.join", game=one, code=code)["seat"], 1)
        self.assertRegex(self.server.ctl_text("invite", one).stdout, f"#/join/{one}/[0-9a-f]+")

    def test_a_withdrawn_invitation_opens_no_password(self):
        one = self.create(invite=["Ben"], password="secret")
        self.ann.call("game.uninvite", game=one, player="Ben")
        self.assertFalse(self.is_invited(self.ben))
        self.refused("forbidden", self.ben, "game.join", game=one)

    def test_one_who_loses_their_way_in_hears_no_more_of_a_game_with_a_password(self):
        one = self.create(invite=["Ben", "Cat"], password="secret")
        self.ann.call("game.join", game=one)
        self.ben.call("game.watch", game=one)
        self.cat.call("game.join", game=one)
        self.ann.call("game.uninvite", game=one, player="Ben")
        self.ann.call("game.kick", game=one, player="Cat")
        self.ann.call("game.chat", game=one, text="between us")
        for player in (self.ben, self.cat):
            self.refused("forbidden", player, "game.history", game=one)
            self.assertNotIn("between us", str(player.notes))

    def test_one_who_was_kicked_or_is_blocked_does_not_come_back_as_a_stand_in(self):
        one = self.create()
        self.eve.call("game.join", game=one)
        self.ann.call("game.kick", game=one, player="Eve")
        self.server.guest("Dan")
        self.ann.call("player.block", player="Dan", on=True)
        for player in (self.ann, self.ben, self.cat):
            player.call("game.join", game=one)
        for name in ("Eve", "Dan"):
            self.refused("forbidden", self.ben, "game.stand_in", game=one, player=name)

    def test_only_the_creator_invites_and_kicks(self):
        one = self.create()
        self.cat.call("game.join", game=one)
        for method in ("game.invite", "game.uninvite", "game.kick"):
            self.refused("forbidden", self.ben, method, game=one, player="Cat")

    def test_one_who_is_kicked_stays_out_until_invited(self):
        one = self.create()
        self.eve.call("game.join", game=one)
        self.ann.call("game.kick", game=one, player="Eve")
        self.assertIsNone(self.eve.wait("game.reset")["state"]["seat"])
        self.refused("forbidden", self.eve, "game.join", game=one)
        self.ann.call("game.invite", game=one, player="Eve")
        for player in (self.eve, self.ann, self.ben):
            player.call("game.join", game=one)
        self.refused("conflict", self.ann, "game.kick", game=one, player="Eve")

    def test_an_unlisted_games_id_has_80_random_bits(self):
        self.assertRegex(self.create(unlisted=True), "^p-[0-9a-f]{20}$")


class ShutOut(Lobby):
    def test_a_blocked_player_sits_neither_in_the_blockers_game_nor_beside_them(self):
        self.cat.call("player.block", player="Eve", on=True)
        self.refused("forbidden", self.eve, "game.join",
                     game=self.cat.call("game.create", preset="p")["game"])
        self.cat.call("game.join", game=self.create())
        self.refused("forbidden", self.eve, "game.join", game=self.made["game"])

    def test_but_a_block_keeps_nobody_out_of_the_servers_own_game(self):
        self.server.ctl("create", "p", "--as", "g", "--players", "Cat")
        self.cat.call("player.block", player="Eve", on=True)
        self.assertEqual(self.eve.call("game.join", game="g")["seat"], 2)

    def test_a_block_ends_the_invitations_of_either_to_the_other(self):
        one = self.create(invite=["Ben", "Eve"])
        self.ann.call("player.block", player="Eve", on=True)
        self.ben.call("player.block", player="Ann", on=True)
        self.assertEqual(self.seating(one), ([], ["Ann"], 0))
        self.assertFalse(self.is_invited(self.ben))
        self.eve.refusal("game.join", game=one)

    def test_the_invitations_of_one_who_is_deleted_or_banned_end(self):
        for name, command in (("Ann", "delete"), ("Cat", "ban")):
            creator = getattr(self, name.lower())
            made = creator.call("game.create", preset="p", invite=["Ben"], links=1)
            self.server.ctl("account", command, name)
            self.assertEqual(self.seating(made["game"]), ([], [], 0))
            self.assertFalse(self.is_invited(self.ben))
            self.eve.refusal("game.join", game=made["game"], code=made["codes"][0])

    def test_a_banned_player_gets_no_seat_by_any_way(self):
        one = self.server.ctl("create", "p", "--players", "Ann,Ben,Cat")["game"]
        self.server.ctl("account", "ban", "Eve")
        self.fails(self.server.ctl_text("seat", one, 1, "Eve"), "Eve is banned")
        self.refused("forbidden", self.ann, "game.stand_in", game=one, player="Eve")
        self.refused("forbidden", self.ann, "game.invite", game=self.create(), player="Eve")

    def test_a_guest_who_signs_out_for_good_leaves_no_ghost(self):
        daemon = self.daemon(config("seats = 3; hosted = true;", ruleset="arena"))
        for sits in (True, False):
            ann, ben = daemon.guest("Ann"), daemon.guest(f"Ben {sits}")
            one = ann.call("game.create", preset="p")["game"]
            for player in (ann, ben)[not sits:]:
                player.call("game.join", game=one)
            ann.call("auth.logout")
            state = ben.call("game.state", game=one)
            self.assertEqual([state["host"], state["starter"], len(state["seats"])],
                             [f"Ben {sits}", f"Ben {sits}", 1])

    def test_a_running_game_does_not_wait_for_a_guest_who_has_signed_out_for_good(self):
        daemon = self.daemon(game("seats = 2;"))
        ann, ben = daemon.players(2)
        daemon.resume(ann).call("game.join", game="g")
        ann.call("auth.logout")
        ben.call("game.finish", game="g", turn=1)
        self.assertEqual(ben.wait("turn.ended")["turn"], 1)


class Rematches(DuelCase):
    def test_there_is_none_across_a_block_or_with_one_who_is_gone(self):
        for part in (lambda table: table.players[0].call("player.block", player="Ben", on=True),
                     lambda table: table.daemon.ctl("account", "ban", "Ann"),
                     lambda table: table.daemon.ctl("account", "delete", "Ann")):
            table = self.table()
            table.mark(*ANN_WINS)
            part(table)
            self.assertEqual(table.refusal(2, "game.propose", kind="rematch"), "forbidden")

    def test_an_open_one_ends_with_its_proposer(self):
        daemon = self.daemon(config())
        ann, ben = daemon.guest("Ann"), daemon.guest("Ben")
        daemon.ctl("create", "p", "--as", "g", "--players", "Ann,Ben")
        ann.call("game.resign", game="g")
        ann.call("game.propose", game="g", kind="rematch")
        daemon.ctl("account", "delete", "Ann")
        self.assertEqual(ben.call("game.state", game="g")["proposals"], [])

    def test_after_an_abort_the_seats_stay_as_they_were(self):
        table = Table(self.daemon(config()))
        table.agree("abort")
        state = table.daemon.ctl("show", table.agree("rematch")["rematch"])
        self.assertEqual([seat["name"] for seat in state["seats"]], ["Ann", "Ben"])


class Lists(Case):
    def test_a_name_stands_for_one_account_through_renames_and_restarts(self):
        daemon = self.daemon(game('seats = 3; players = ["Ann", "Ben", "Cat"];'))
        ann, ben = daemon.account("Ann"), daemon.account("Ben")
        daemon.ctl("account", "rename", "Ann", "Anna")
        ben.call("account.delete", password=PASSWORD)
        daemon.stop()
        daemon.start()
        for namesake in (daemon.account("Ann"), daemon.account("Ben"), daemon.guest("Cat")):
            self.refused("forbidden", namesake, "game.join", game="g")
        self.assertEqual(daemon.resume(ann).call("game.join", game="g")["seat"], 1)

    def test_a_player_cannot_invite_past_a_presets_list(self):
        daemon = self.daemon(config('players = ["Ann", "Ben"];'))
        ann, eve = daemon.account("Ann"), daemon.account("Eve")
        self.refused("forbidden", eve, "game.create", preset="p", invite=["Eve"])
        self.refused("forbidden", ann, "game.create", preset="p", invite=["Eve"])
        made = ann.call("game.create", preset="p", links=1)
        self.refused("forbidden", eve, "game.join", game=made["game"], code=made["codes"][0])
        daemon.ctl("account", "rename", "Ann", "Anna")
        for player in (ann, daemon.account("Ben")):
            player.call("match.seek", preset="p")
        self.assertEqual(ann.wait("match.found")["preset"], "p")
