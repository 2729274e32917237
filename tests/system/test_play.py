"""Games played over TCP, under each timer."""

import re

from harness import LOOPBACK, SOURCE, STURDY, Case, attack, game, now_ms, wait_until

DUEL = """mode = "sequential"; repeat = true; options = { fighters = (
    { name = "Ann"; hp = 4; attack = 4; }, { name = "Ben"; hp = 4; attack = 4; } ); };"""


class Timers(Case):
    def test_basic_gives_every_turn_its_full_length(self):
        daemon = self.daemon(game(STURDY + 'timer = { type = "basic"; length = "150ms"; };'))
        ann, _ = daemon.players(2)
        for turn in (1, 2, 3):
            started = ann.wait("turn.started", turn=turn)
            ended = ann.wait("turn.ended", turn=turn)
            self.assertEqual(started["deadline"] - started["began"], 150)
            self.assertEqual(ended["reason"], "deadline")
            self.assertGreaterEqual(ended["at"], started["deadline"])
            self.assertGreaterEqual(now_ms(), started["deadline"])
        self.assertRegex(daemon.log(), r"g: turn 2 ended \(deadline\); its EOT took [\d.]+ ms")
        self.assertIn("g: p1 joined, in seat 1", daemon.log())

    def test_players_finished_answers_and_then_tells_the_eot_in_order(self):
        ann, ben = self.daemon(game(STURDY + "bots = 1;")).players(2)
        ann.call("game.finish", game="g", turn=1)
        ben.wait("game.seats", finished=1, awaited=2)
        ben.send(ben.request("game.finish", game="g", turn=1))
        told = [ben.read() for _ in range(4)]
        self.assertEqual([message.get("method") for message in told],
                         [None, "turn.ended", "game.events", "turn.started"])
        self.assertEqual(told[1]["params"]["reason"], "all_finished")

    def test_threshold_counts_down_and_unfinished_orders_count(self):
        timer = 'timer = { type = "threshold"; percent = 50; grace = "200ms"; };'
        ann, ben = self.daemon(game(STURDY + timer)).players(2)
        ben.call("game.act", game="g", turn=1, action=attack("Ann"))
        ann.call("game.finish", game="g", turn=1)
        announced = ben.wait("turn.deadline", reason="threshold")
        self.assertGreaterEqual(ben.wait("turn.ended", reason="deadline")["at"],
                                announced["deadline"])
        events = ben.wait("game.events")["events"]
        self.assertEqual([(e["actor"], e["type"]) for e in events if e["type"] != "timed_out"],
                         [("Ann", "guard"), ("Ben", "attack")])
        late = self.refused("stale_turn", ben, "game.act", game="g", turn=1, action=attack("Ann"))
        self.assertEqual(late["data"]["turn"], 2)

    def test_calendar_deadlines_fall_on_its_slots(self):
        timer = 'timer = { type = "calendar"; every = "200ms"; offset = "30ms"; };'
        ann, _ = self.daemon(game(STURDY + timer)).players(2)
        for turn in (1, 2, 3):
            started = ann.wait("turn.started", turn=turn)
            self.assertEqual(started["deadline"] % 200, 30)
            self.assertIn(started["deadline"] - started["began"], range(1, 201))

    def test_one_who_drops_out_is_shown_offline_and_then_not_waited_for(self):
        ann, ben = self.daemon(game(STURDY + 'away_after = "300ms";')).players(2)
        ann.call("game.finish", game="g", turn=1)
        ben.close()
        self.assertEqual(ann.wait("turn.ended")["reason"], "all_finished")
        seat = ann.call("game.state", game="g")["seats"][1]
        self.assertEqual((seat["online"], seat["away"], seat["awaited"]), (False, True, False))


class Games(Case):
    def test_the_manuals_lines_play_the_lan_game_to_its_end(self):
        config = (SOURCE / "conf/lan.conf").read_text()
        daemon = self.daemon(re.sub(r"listen = .*", LOOPBACK, config))
        clients = {"1": daemon.connect(), "2": daemon.connect()}
        results = []
        manual = (SOURCE / "man/turnhost-protocol.7").read_text()
        for who, line in re.findall(r"^([12])> (.*)$", manual, re.M):
            clients[who].socket.sendall(line.encode() + b"\n")
            results.append(clients[who].answer()["result"])
        forecast = next(result["forecast"] for result in results if "forecast" in result)
        self.assertEqual(forecast[0], {"actor": "Rogue", "seat": 2})
        self.assertEqual(clients["2"].wait("turn.deadline")["reason"], "threshold")
        for _ in range(200):
            state = clients["1"].call("game.state", game="lan")
            if state["status"] != "running":
                break
            for seat, client in clients.items():
                if state["seats"][int(seat) - 1]["awaited"]:
                    first = client.call("game.actions", game="lan")["actions"][0]["action"]
                    client.call("game.act", game="lan", turn=state["turn"], action=first)
                    client.call("game.finish", game="lan", turn=state["turn"])
        self.assertEqual(len(clients["2"].wait("game.over")["winners"]), 1)

    def test_orders_and_whispers_reach_only_their_seats(self):
        daemon = self.daemon(game(STURDY + "seats = 3;"))
        ann, ben, cat = daemon.players(3)
        watcher = daemon.guest("watcher")
        self.assertIsNone(watcher.call("game.watch", game="g")["seat"])
        ann.call("game.act", game="g", turn=1, action={"type": "slow", "target": "Ben"})
        ann.call("game.chat", game="g", text="psst", to=[2])
        ann.call("game.chat", game="g", text="<b>hello</b>")
        self.assertEqual(len(ann.call("game.state", game="g")["view"]["orders"]), 1)
        for client, heard in ((ann, 2), (ben, 2), (cat, 1), (watcher, 1)):
            self.assertEqual([e["text"] for e in client.history("g")],
                             ["psst", "<b>hello</b>"][-heard:])
            self.assertEqual("psst" in str(client.notes), heard == 2)
            self.assertEqual("slow" in str(client.notes), client is ann)

    def test_history_gives_just_what_was_missed_in_pages(self):
        ann, _ = self.daemon(game(STURDY)).players(2)
        ann.call("game.chat", game="g", text="seen")
        seq = ann.call("game.state", game="g")["seq"]
        for text in "abc":
            ann.call("game.chat", game="g", text=text)
        page = ann.call("game.history", game="g", after=seq, limit=2)
        rest = ann.call("game.history", game="g", after=page["next"], limit=2)
        self.assertEqual([e["text"] for e in page["events"] + rest["events"]], list("abc"))
        self.assertIsNone(rest["next"])

    def test_a_repeating_game_is_kept_and_its_last_move_can_be_retried(self):
        ann, ben = self.daemon(game(DUEL)).players(2)
        move = {"game": "g", "turn": 1, "action": attack("Ben"), "key": "k"}
        self.assertEqual(ann.call("game.act", **move), {"turn": 1})
        over = ben.wait("game.over")
        self.assertEqual(over["winners"], [1])
        self.assertEqual(ann.call("game.act", **move), {"turn": 1})
        self.assertEqual(ben.call("game.state", game=over["kept_as"])["status"], "over")
        self.assertEqual(ben.call("game.join", game="g")["status"], "waiting")

    def test_a_lobby_from_a_preset(self):
        daemon = self.daemon('presets = ( { name = "trio"; ruleset = "arena"; seats = 3; } );')
        ann, ben, cat = daemon.players(3, join=None)
        self.refused("not_found", ann, "game.create", preset="quartet")
        made = ann.call("game.create", preset="trio", title="Ours", password="sesame")["game"]
        self.assertEqual(ann.call("game.join", game=made)["seat"], 1)
        self.refused("forbidden", ben, "game.join", game=made, password="barley")
        self.assertEqual(ben.call("game.join", game=made, password="sesame")["seat"], 2)
        ann.call("game.leave", game=made)
        self.assertEqual(cat.call("game.join", game=made, password="sesame")["seat"], 1)
        self.refused("forbidden", cat, "game.start", game=made)
        ben.call("game.start", game=made)
        self.refused("conflict", ann, "game.join", game=made)
        ben.call("game.finish", game=made, turn=1)
        for client, yours in ((ben, False), (cat, True)):
            (listed,) = client.call("game.list", mine=True)["games"]
            self.assertEqual((listed["title"], listed["your_turn"], listed["free"]),
                             ("Ours", yours, 0))

    def test_a_freed_seat_takes_its_secrets_from_all_of_its_connections(self):
        daemon = self.daemon(game(STURDY))
        ann = daemon.guest("ann", "g")
        second = daemon.resume(ann)
        second.call("game.join", game="g")
        ann.call("game.leave", game="g")
        ben, _ = daemon.players(2)
        ben.call("game.act", game="g", turn=1, action={"type": "slow", "target": "Ben"})
        second.call("server.info")
        self.assertNotIn("slow", str(second.notes))

    def test_game_list_pages_and_filters(self):
        entries = ", ".join(f'{{ name = "g{n}"; ruleset = "arena"; }}' for n in range(5))
        daemon = self.daemon(f"games = ( {entries} );")
        ann, _ = daemon.players(2, join="g3")
        page = ann.call("game.list", limit=3, status="waiting")
        rest = ann.call("game.list", limit=3, status="waiting", after=page["next"])
        self.assertEqual([g["game"] for g in page["games"] + rest["games"]],
                         ["g0", "g1", "g2", "g4"])
        self.assertIsNone(rest["next"])

    def test_finishes_are_coalesced_and_name_only_who_changed(self):
        players = self.daemon(game(STURDY + "seats = 60;")).players(60)
        last = players.pop()
        last.wait("game.seats", awaited=60)
        began = now_ms()
        for player in players:
            player.call("game.finish", game="g", turn=1)
        notes = [last.wait("game.seats")]
        while notes[-1]["finished"] < 59:
            notes.append(last.wait("game.seats"))
        self.assertEqual(sum(len(note["seats"]) for note in notes), 59)
        self.assertLessEqual(len(notes), 2 + (now_ms() - began) // 250)


class Admin(Case):
    def test_show_pause_extend_resume_and_end_turn(self):
        daemon = self.daemon(game(STURDY + 'timer = { max_length = "1h"; };'))
        ann, _ = daemon.players(2)
        ann.call("game.finish", game="g", turn=1)
        self.assertEqual(daemon.ctl("show", "g")["waiting_for"], ["p2"])
        self.assertRegex(daemon.ctl_text("show", "g").stdout, r"waiting for +p2")
        left = daemon.ctl("pause", "g")["left"]
        self.assertIsNone(ann.wait("turn.deadline", reason="paused")["deadline"])
        self.assertEqual(daemon.ctl("extend", "g", "10", "minutes")["left"], left + 600_000)
        self.assertFalse(daemon.ctl("resume", "g")["paused"])
        self.assertEqual(daemon.ctl("end-turn", "g")["turn"], 2)
        self.assertEqual(ann.wait("turn.ended")["reason"], "admin")
        self.assertEqual(daemon.ctl("status")["games"]["running"], 1)
        self.assertIn("1 running", daemon.ctl_text("status").stdout)
        self.assertRegex(daemon.ctl_text("games").stdout, r"g +arena +running +2")

    def test_mistakes_are_named(self):
        daemon = self.daemon(game())
        self.fails(daemon.ctl_text("show", "h"), 'no game "h"')
        self.fails(daemon.ctl_text("pause", "g"), "has not begun")
        self.fails(daemon.ctl_text("extend", "g", "soon"), "90s")
        self.fails(daemon.ctl_text("puase", "g"), 'did you mean "pause"', status=2)
        self.fails(daemon.ctl_text("show"), "usage:", status=2)
        self.fails(daemon.ctl_text("status", "--as", "x"), "takes no --as", status=2)
        daemon.stop()
        self.fails(daemon.ctl_text("status"), "is it running")

    def test_idle_games_unload_and_old_ones_are_pruned(self):
        daemon = self.daemon(game() + """
            server = { unload_after = "50ms"; keep_finished = "300ms"; keep_lobbies = "3s"; };
            presets = ( { name = "solo"; ruleset = "arena"; seats = 1; } );""")
        ann = daemon.guest("ann")
        over, running = (ann.call("game.create", preset="solo")["game"] for _ in range(2))
        ann.send([ann.request("game.join", game=over), ann.request("game.join", game=running),
                  ann.request("game.resign", game=over), ann.request("game.create", preset="solo")])
        self.assertFalse([answer for answer in ann.answer() if "error" in answer])
        ann.close()
        wait_until(lambda: len(daemon.ctl("games")["games"]) == 2)
        self.assertEqual([g["game"] for g in daemon.ctl("games")["games"]], ["g", running])
        wait_until(lambda: daemon.ctl("status")["loaded"] == 0)
