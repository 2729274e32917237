"""What a client with a screen needs of the protocol, so that it never has to guess."""

from duel import ANN_WINS, DuelCase, Table, config
from harness import now_ms, wait_until

RATED = 'rated = true; timer = { type = "bank"; initial = "1h"; };'


class Refusals(DuelCase):
    def test_a_refusal_has_its_cause(self):
        daemon = self.daemon(config())
        ann, ben = daemon.guest("Ann"), daemon.guest("Ben")
        locked = ann.call("game.create", preset="p", password="x")["game"]
        kept = ann.call("game.create", preset="p", links=1)["game"]
        for cause, method, params in (("password_needed", "game.state", {"game": locked}),
                                      ("password_needed", "game.join", {"game": locked}),
                                      ("wrong_password", "game.watch",
                                       {"game": locked, "password": "y"}),
                                      ("bad_code", "game.join", {"game": kept, "code": "z"})):
            self.assertEqual(ben.refusal(method, **params).error["data"],
                             {"reason": "forbidden", "cause": cause})

    def test_a_guest_is_told_that_a_rated_game_needs_an_account(self):
        daemon = self.daemon(config(RATED))
        error = daemon.guest("Ann").refusal("match.seek", preset="p").error
        self.assertEqual(error["data"]["cause"], "account_needed")

    def test_a_bad_parameter_is_named(self):
        table = self.table()
        for text, problem in ((" ", "is blank."),
                              (1, "must be a string of at least 1 characters.")):
            error = table.players[0].refusal("game.chat", game=table.id, text=text).error
            self.assertEqual(error["data"], {"reason": "invalid_params", "parameter": "text",
                                             "problem": problem})


def yours(message):
    return [seat["seat"] for seat in message["seats"] if seat["yours"]]


def roles(state):
    return {role for role in ("creator", "starter", "invited") if state[f"you_are_{role}"]}


class Viewers(DuelCase):
    def test_a_seat_is_yours_in_every_list_also_after_a_rename(self):
        table = self.table()
        watching = table.daemon.resume(table.players[1])
        self.assertEqual(yours(watching.call("game.watch", game=table.id)), [2])
        table.daemon.ctl("account", "rename", "Ben", "Bea")
        for client, own in ((table.players[0], []), (table.players[1], [2]), (watching, [2])):
            note = client.wait("game.seats")
            while "Bea" not in [seat["name"] for seat in note["seats"]]:
                note = client.wait("game.seats")
            self.assertEqual([seat for seat in yours(note) if seat == 2], own)
        table.mark((1, 1))
        table.daemon.ctl("rollback", table.id, 1)
        for seat in (1, 2):
            state = table.wait(seat, "game.reset")["state"]
            self.assertEqual((yours(state), state["you_are_creator"]), ([seat], seat == 1))
        self.assertEqual(yours(table.show()), [])

    def test_a_stand_in_has_no_seat_of_their_own(self):
        table = self.table()
        cat = table.daemon.guest("Cat")
        table.call(1, "game.stand_in", player="Cat")
        state = cat.call("game.join", game=table.id)
        self.assertEqual((state["seat"], yours(state)), (1, []))

    def test_the_state_has_ones_roles_and_the_seat_of_the_host(self):
        daemon = self.daemon(config("hosted = true; seats = 3;", ruleset="arena"))
        ann, ben, cat = map(daemon.guest, ("Ann", "Ben", "Cat"))
        one = ann.call("game.create", preset="p", invite=["Ben"])["game"]
        self.assertIsNone(cat.call("game.join", game=one)["host_seat"])
        state = ann.call("game.join", game=one)
        self.assertEqual((roles(state), state["host_seat"]), ({"creator", "starter"}, 2))
        self.assertEqual([roles(other.call("game.state", game=one)) for other in (ben, cat)],
                         [{"invited"}, set()])
        ann.call("game.leave", game=one)
        self.assertEqual(cat.wait("game.host")["host_seat"], 1)

    def test_the_writer_of_a_line_is_blocked_and_not_their_namesake(self):
        table = self.table()
        table.call(2, "game.chat", text="rude")
        seq = table.history()[-1]["seq"]
        table.daemon.ctl("account", "rename", "Ben", "Bea")
        table.daemon.guest("Ben")
        self.assertEqual(table.call(1, "game.block_author", seq=seq), {"player": "Bea"})
        self.assertEqual(table.players[0].call("account.show")["blocked"], ["Bea"])
        self.assertEqual(table.refusal(1, "game.block_author", seq=seq + 1), "not_found")
        self.assertEqual(table.refusal(2, "game.block_author", seq=seq), "invalid_params")


class Repeats(DuelCase):
    def test_one_key_makes_one_game_for_each_player_also_after_a_crash(self):
        table = self.table()
        first = table.players[0].call("game.create", preset="p", links=1, key="k")
        self.assertEqual(len(first["codes"]), 1)
        table.restart()
        ann, ben = table.players
        self.assertEqual(ann.call("game.create", preset="p", links=1, key="k"),
                         {"game": first["game"]})
        self.assertNotEqual(ben.call("game.create", preset="p", key="k")["game"], first["game"])
        self.assertEqual(len(ann.call("game.list")["games"]), 3)

    def test_tries_that_race_make_one_game(self):
        daemon = self.daemon(config())
        ann = daemon.guest("Ann")
        tabs = [daemon.resume(ann) for _ in range(4)]
        for key in map(str, range(10)):
            for tab in tabs:
                tab.send(tab.request("game.create", preset="p", key=key))
            answers = [tab.answer() for tab in tabs]
            self.assertEqual(len({one["result"]["game"] for one in answers if "result" in one}), 1)
            self.assertLessEqual({one["error"]["data"]["reason"] for one in answers
                                  if "error" in one}, {"unavailable"})
        self.assertEqual(len(ann.call("game.list")["games"]), 10)

    def test_one_key_extends_once_also_after_a_restart(self):
        table = self.table('hosted = true; timer = { type = "basic"; length = "1h"; };')
        for kill in (True, False):
            table.call(1, "game.extend", by="1h", key="a")
            table.restart(kill)
        for key in "ab":
            table.call(1, "game.extend", by="1h", key=key)
        self.assertEqual([event.get("act") for event in table.history()].count("extend"), 2)


class Histories(DuelCase):
    def test_another_seats_events_are_shown_once_it_is_over_but_not_its_whispers(self):
        table = self.table("seats = 4;", ("Ann", "Ben", "Cat", "Dan"), ruleset="hearts.lua")
        table.daemon.ctl("end-turn", table.id)
        table.call(2, "game.chat", text="psst", to=[3])
        self.assertEqual(table.refusal(1, "game.history", seat=2), "forbidden")
        table.daemon.ctl("end", table.id, "--draw")

        def seen_as(seat):
            return table.call(1, "game.history", seat=seat)["events"]

        self.assertEqual(seen_as(2), [one for one in table.history(2) if one["type"] != "chat"])
        self.assertEqual([[one["type"] for one in seen_as(seat)].count("pass") for seat in (0, 2)],
                         [0, 1])


def listed(client, **params):
    return [one["game"] for one in client.call("game.list", **params)["games"]]


class Listings(DuelCase):
    def test_a_game_is_in_play_for_all_its_players_until_it_is_over_and_after_a_rollback(self):
        table = self.table("seats = 3;", ("Ann", "Ben", "Cat"), ruleset="arena")
        everybody = [*table.players, table.daemon.guest("Dan")]
        table.call(2, "game.stand_in", player="Dan")
        table.daemon.ctl("end-turn", table.id)
        table.call(3, "game.resign")

        def lists(status, players):
            return [listed(player, mine=True, status=status) for player in players]

        self.assertEqual(lists("running", everybody), [[table.id]] * 4)
        table.call(1, "game.resign")
        self.assertEqual((lists("running", everybody), lists("over", everybody)),
                         ([[]] * 4, [[table.id]] * 4))
        table.daemon.ctl("rollback", table.id, 1)
        self.assertEqual(lists("running", everybody), [[table.id]] * 4)

    def test_the_games_of_the_config_can_be_listed_alone(self):
        table = self.table(top='games = ( { name = "z"; ruleset = "arena"; } );')
        ann = table.players[0]
        self.assertEqual([listed(ann, configured=True, limit=1),
                          listed(ann, configured=True, status="running")], [["z"], []])
        self.refused("invalid_params", ann, "game.list", configured=True, mine=True)

    def test_a_presets_results_are_public_unless_they_are_unlisted(self):
        table = self.table()
        ann, ben = table.players
        table.mark(*ANN_WINS)
        secret = table.daemon.ctl("create", "p", "--players", "Ben,Ann", "--unlisted")["game"]
        table.daemon.ctl("end", secret, "--draw")

        def results(client, **params):
            page = client.call("standings.results", preset="p", **params)
            return [(one["game"], one["outcome"]) for one in page["results"]], page["next"]

        self.assertEqual(results(table.daemon.guest("Cat")), ([(table.id, None)], None))
        first, after = results(ben, limit=1)
        self.assertEqual((first, results(ben, after=after)),
                         ([(secret, "draw")], ([(table.id, "loss")], None)))
        self.assertEqual(ann.call("game.ratings", game=table.id), {"ratings": []})
        self.assertEqual([row.get("yours") for row in ben.call("standings.list",
                                                               preset="p")["standings"]],
                         [None, True])

    def test_a_rated_result_has_each_new_rating_and_its_change(self):
        daemon = self.daemon(config(RATED))
        ann, ben = daemon.account("Ann"), daemon.account("Ben")
        before = [1000, 1000]
        for _ in range(2):
            one = daemon.ctl("create", "p", "--players", "Ann,Ben")["game"]
            for turn, (row, column) in enumerate(ANN_WINS):
                (ann, ben)[turn % 2].call("game.act", game=one, turn=turn + 1,
                                          action={"row": row, "column": column})
            ratings = ben.call("game.ratings", game=one)["ratings"]
            after = [row["rating"] for row in ann.call("standings.list", preset="p")["standings"]]
            self.assertCountEqual(ratings, [
                {"seat": n + 1, "rating": after[n], "change": after[n] - before[n]}
                for n in (0, 1)])
            before = after
        self.assertEqual(ann.call("game.state", game=one)["preset"], "p")

    def test_a_code_names_its_game_to_a_stranger_until_it_is_used(self):
        daemon = self.daemon(config())
        made = daemon.guest("Ann").call("game.create", preset="p", title="Ours", links=1)
        link, stranger = {"game": made["game"], "code": made["codes"][0]}, daemon.connect()
        self.assertEqual(stranger.call("game.invitation", **link),
                         {"title": "Ours", "creator": "Ann"})
        daemon.guest("Ben").call("game.join", **link)
        for params in (link, {**link, "game": "none"}):
            error = stranger.refusal("game.invitation", **params).error
            self.assertEqual(error["data"]["cause"], "bad_code")


def of_type(events, kind):
    return [event["seat"] for event in events if event["type"] == kind]


class Absence(DuelCase):
    def test_only_the_late_seat_is_told_of_its_timeout_and_not_if_the_host_ends_the_turn(self):
        table = self.table('hosted = true; timer = { type = "basic"; length = "1h"; };',
                           ruleset="arena")
        table.call(1, "game.end_turn", turn=1)
        self.assertEqual(of_type(table.history(), "timed_out"), [])
        table = self.table('timer = { type = "basic"; length = "100ms"; };')
        table.wait(1, "game.over")
        self.assertEqual([of_type(table.history(seat), "timed_out") for seat in (1, 2)], [[1], []])

    def test_a_loss_on_time_is_no_resignation_also_after_a_crash(self):
        table = self.table('forfeit = true; timer = { type = "bank"; initial = "100ms"; };')
        table.wait(1, "game.over")
        table.restart()
        self.assertEqual([seat.get("timed_out") for seat in table.state()["seats"]], [True, None])

    def test_the_others_learn_when_a_bot_will_take_over_and_that_it_has(self):
        table = self.table('away_after = "1h"; on_away = "bot";', ruleset="arena")
        left = now_ms()
        table.call(2, "game.leave")
        while not (gone := [s for s in table.wait(1, "game.seats")["seats"] if not s["online"]]):
            pass
        self.assertAlmostEqual(gone[0]["away_at"], left + 3_600_000, delta=60_000)
        state = table.state()
        self.assertEqual((state["on_away"], "away_at" in state["seats"][0]), ("bot", False))

        table = self.table('away_after = "100ms"; on_away = "bot";', ruleset="arena")
        table.call(2, "game.leave")
        wait_until(lambda: 2 in of_type(table.history(), "replaced"))


SPRINT = """
local rules = { seats = 2, order = "meter" }
function rules.act(_, seat, action)
  for _, change in ipairs(action.speeds) do
    game.set_speed(game.actor_of(seat), change[1], change[2])
  end
  if action.next then game.put_next(game.actor_of(action.next)) end
  game.finish(seat)
end
function rules.forbid() end
function rules.may_finish() return true end
return rules
"""


class Forecasts(DuelCase):
    def sprint(self):
        daemon = self.daemon(config(ruleset="sprint.lua"), start=False)
        (daemon.folder / "sprint.lua").write_text(SPRINT)
        return Table(daemon.start())

    def comes_true(self, table):
        """Plays the forecast out, and gives it as text."""
        forecast = table.call(1, "game.forecast", count=24)["forecast"]
        for entry in filter(lambda entry: "seat" in entry, forecast):
            state = table.state()
            self.assertEqual(state["active"], entry["seat"])
            table.call(entry["seat"], "game.finish", turn=state["turn"])
        return "".join(entry.get("actor", "|")[0] for entry in forecast)

    def test_a_later_speed_holds_while_it_lasts_and_then_the_earlier_also_after_a_restart(self):
        table = self.sprint()
        table.call(1, "game.act", turn=1, action={"speeds": [[200, 4], [0, 2]]})
        table.restart(kill=False)
        self.assertEqual(self.comes_true(table), "B|B|AAB|AAB|AB|AB|AB|AB|")

    def test_a_speed_for_good_cancels_those_for_some_rounds(self):
        table = self.sprint()
        table.call(1, "game.act", turn=1, action={"speeds": [[0, 2], [200]]})
        self.assertEqual(self.comes_true(table)[:14], "B|AAB|AAB|AAB|")

    def test_a_round_that_is_passed_over_does_not_count(self):
        table = self.sprint()
        table.call(1, "game.act", turn=1, action={"speeds": [[200, 2]], "next": 1})
        self.assertEqual(self.comes_true(table)[:11], "AAB|AAB|AB|")

    def test_the_end_of_a_haste_is_foreseen(self):
        table = self.table("""mode = "sequential"; options = { fighters = (
            { name = "Knight"; speed = 100; }, { name = "Rogue"; speed = 140; } ); };""",
                           ruleset="arena")
        table.call(2, "game.finish", turn=1)
        table.call(1, "game.act", turn=2, action={"type": "haste"})
        self.assertEqual(table.state()["view"]["fighters"][0]["rounds_left"]["hasted"], 3)
        self.comes_true(table)
