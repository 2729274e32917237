"""What an outsider cannot learn: whom a secret turn awaits, and how much was hidden from them."""

import itertools
import json
import random
import re

from harness import SOURCE, Case, Refused
from manual import example

TIMES = re.compile(r'"(at|now|began|deadline|left|away_at|expires)": \d+')
PROBES = [("game.state", {"actions": True}), ("game.history", {}), ("game.history", {"limit": 2}),
          ("game.forecast", {}), ("game.actions", {}), ("game.replay", {"turn": 1}),
          ("game.preview", {"action": {"target": 4}}), ("game.propose", {"kind": "undo"}),
          ("game.report", {"seq": 2}), ("game.block_author", {"seq": 100002})]


def hosted(case, script, settings=""):
    daemon = case.daemon(f'presets = ( {{ name = "p"; ruleset = "p.lua"; {settings} }} );',
                         start=False)
    (daemon.folder / "p.lua").write_text(script)
    return daemon.start()


class Village:
    """Werewolf, in which seats 1 to 3 are villagers and the others' roles are the secret."""

    def __init__(self, daemon, name, players, secrets):
        self.name, self.secrets, self.admin = name, secrets, daemon.admin()
        self.roles = ["villager"] * 3 + secrets.sample(
            ["wolf", "wolf", "seer", "doctor", "villager", "villager"], 6)
        self.admin.call("admin.create", preset="p", setup=self.roles, **{"as": name})
        *self.seats, watcher = map(daemon.resume, players)
        self.outsiders = [self.seats[0], watcher]
        self.seen = []
        self.protected = None
        watcher.call("game.watch", game=name)
        for client in self.seats:
            client.call("game.join", game=name, actions=True)

    def call(self, number, method, **params):
        return self.seats[number - 1].call(method, game=self.name, **params)

    def having(self, role):
        return [seat for seat, own in enumerate(self.roles, 1) if own == role]

    def look(self):
        for client in self.outsiders:
            for method, params in PROBES:
                try:
                    self.seen.append(client.call(method, game=self.name, **params))
                except Refused as refused:
                    self.seen.append(refused.error)
            self.seen.append([game for game in client.call("game.list")["games"]
                              if game["game"] == self.name])
            # By day, how game.seats is gathered depends on the time.
            self.seen.append([note for note in client.notes if note["method"] != "game.seats"
                              or note["params"]["turn"] % 2 == 1])
            client.notes.clear()
        self.seen.append([{**line, "game": None} for line in self.seats[0].call(
            "account.export")["chat"] if line["game"] == self.name])
        self.seen.append(self.admin.call("admin.show", game=self.name))

    def night(self, turn, victim):
        pick = self.secrets.choice
        for client in self.outsiders:
            while not any(note["method"] == "game.seats" and note["params"]["turn"] == turn
                          for note in client.notes):
                client.notes.append(client.read())
        wolves, (seer,), (doctor,) = map(self.having, ("wolf", "seer", "doctor"))
        moves = [(pick(wolves), None) for _ in range(self.secrets.randrange(4))]
        guard = pick([seat for seat in range(4, 10) if seat != self.protected])
        self.protected = guard if pick([True, False]) else None
        if self.protected:
            moves.append((doctor, guard))
        if victim or self.protected and guard not in wolves:
            moves += [(wolf, victim or guard) for wolf in wolves[:pick([1, 2])]]
        if pick([True, False]):
            offer = pick(self.call(seer, "game.actions")["actions"])
            moves.append((seer, offer["action"]["target"]))
        self.secrets.shuffle(moves)
        self.look()
        for seat, target in moves:
            if target:
                self.call(seat, "game.act", turn=turn, action={"target": target})
            else:
                self.call(seat, "game.chat", text="Who?", channel="wolves")
        self.look()
        self.admin.call("admin.end_turn", game=self.name)

    def day(self, turn, public, dead):
        for seat in public.sample([seat for seat in range(1, 10) if seat not in dead], 4):
            for _ in range(self.secrets.randrange(3)):
                speaker = self.secrets.choice(self.having("wolf") + dead)
                self.call(speaker, "game.chat", text="Psst",
                          channel="dead" if speaker in dead else "wolves")
            self.call(seat, "game.chat", text="Not me")
            self.call(seat, "game.act", turn=turn, action={"target": 0})
        self.look()
        self.admin.call("admin.end_turn", game=self.name)

    def play(self, public):
        dead = []
        for turn in (1, 3):
            victim = public.choice([None, 2 + len(dead)])
            self.night(turn, victim)
            dead += [victim] if victim else []
            if turn == 1:
                self.day(2, public, dead)
        self.look()
        return [TIMES.sub("", json.dumps(one)).replace(self.name, "") for one in self.seen]


class NonInterference(Case):
    def test_an_outsider_is_sent_the_same_whatever_werewolfs_secrets_are(self):
        rules = (SOURCE / "conf/games/werewolf/rules.lua").read_text()
        dealt = rules.replace("game.shuffle(deck)", "deck = game.setup()").replace(
            "\nreturn rules", "\nfunction rules.check_setup() end\nreturn rules")
        daemon = hosted(self, dealt, 'seats = 9; missed_turns = 2; timer = { max_length = "1h"; };'
                                     'timers = { night = { max_length = "1h"; }; };')
        players = daemon.players(10, join=None)
        for seed in range(4):
            first, second = (
                Village(daemon, f"village{seed}{side}", players,
                        random.Random(f"{seed}{side}")).play(random.Random(seed)) for side in "ab")
            for one, other in itertools.zip_longest(first, second):
                self.assertEqual(one, other, f"seed {seed}")


class SecretTurns(Case):
    SPY = """local rules = { seats = 3 }
        function rules.begin_go() game.hide_turn() end
        function rules.actions() return { { label = "Go", action = { go = 1 } } } end
        function rules.act(_, seat) game.finish(seat) end
        return rules"""

    def test_a_seat_sees_only_its_own_part_and_no_bank_runs(self):
        daemon = hosted(self, self.SPY, 'seats = 2; bots = 1; hosted = true; '
                                        'timer = { type = "bank"; initial = "1h"; };')
        ann, ben = daemon.players(2, join=None)
        game = ann.call("game.create", preset="p")["game"]
        ann.call("game.join", game=game)
        ben.call("game.join", game=game)
        for turn, expected in enumerate([(1, None), (None, 2), (None, None), (1, None)], 1):
            for client, active in zip((ann, ben), expected):
                note = client.wait("turn.started", turn=turn)
                self.assertEqual((note["secret"], note["active"], note["awaited"], note["clocks"]),
                                 (True, active, int(bool(active)), [3600000] * 2))
                self.assertEqual(note["deadline"] - note["began"], 30000)
            if turn == 1:
                ann.call("game.act", game=game, turn=1, action={"go": 1})
                self.assertTrue(ann.wait("game.seats", finished=1)["seats"][0]["finished"])
                self.refused("conflict", ben, "game.propose", game=game, kind="remove", seat=1)
            ann.call("game.end_turn", game=game, turn=turn)
        daemon.kill()
        state = daemon.start().resume(ann).call("game.state", game=game)
        self.assertEqual((state["secret"], state["active"], state["awaited"]), (True, None, 0))

    def test_neither_a_return_nor_an_undo_tells_that_somebody_has_acted(self):
        daemon = hosted(self, """
            local rules = { seats = 2, mode = "simultaneous" }
            function rules.act(_, seat) game.hide_turn() game.finish(seat) end
            function rules.choose() end
            return rules""", "hosted = true;")
        ann, ben = daemon.players(2, join=None)
        game = ann.call("game.create", preset="p")["game"]
        for player in (ann, ben):
            player.call("game.join", game=game)
        ann.call("game.act", game=game, turn=1, action={})
        ben.call("game.leave", game=game)
        ann.call("game.relieve", game=game, seat=2)
        ben.call("game.join", game=game)
        self.assertTrue(ann.wait("turn.started", turn=2)["secret"])
        ben.call("game.finish", game=game, turn=2)
        self.assertEqual(ann.call("game.state", game=game)["seats"][1]["control"], "ruleset")
        ann.call("game.end_turn", game=game, turn=2)
        self.assertEqual(ann.call("game.state", game=game)["seats"][1]["control"], "player")
        self.assertTrue(ann.call("game.propose", game=game, kind="undo")["reveals"])


class Seqs(Case):
    def test_each_is_numbered_by_what_its_reader_has_seen(self):
        daemon = hosted(self, "return { seats = 3 }", "seats = 3;")
        *seats, watcher = clients = daemon.players(4, join=None)
        game = watcher.call("game.create", preset="p")["game"]
        watcher.call("game.watch", game=game)
        for client in seats:
            client.call("game.join", game=game)
        chance, step, told = random.Random(1), 0, [[], [], [], []]
        for text in map(str, range(150)):
            speaker, to = chance.randrange(4), chance.sample([1, 2, 3], chance.randrange(3))
            clients[speaker].call("game.chat", game=game, text=text,
                                  to=to if to and speaker < 3 else None)
            is_public = speaker < 3 and not to
            step += 100000 * is_public
            for n in range(4) if is_public else [3] if speaker == 3 else {
                    speaker, *(seat - 1 for seat in to)}:
                last = max([step + 50000 * (n == 3)] + [seq for seq, _ in told[n]])
                told[n].append((step if is_public else last + 1, text))

        def lines(events):
            return [(event["seq"], event["text"]) for event in events if event["type"] == "chat"]

        def check_pages(client, expected):
            for _ in range(15):
                after = max(chance.choice(expected)[0] + chance.choice([-1, 0, 0, 1, 60000]), 0)
                limit, rest = chance.randint(1, 6), [one for one in expected if one[0] > after]
                page = client.call("game.history", game=game, after=after, limit=limit)
                self.assertEqual(lines(page["events"]), rest[:limit])
                self.assertEqual(page["next"], rest[limit - 1][0] if len(rest) > limit else None)

        for client, expected in zip(clients, told):
            self.assertEqual(client.call("game.state", game=game)["seq"], expected[-1][0])
            self.assertEqual(lines(event for note in client.notes
                                   for event in note["params"].get("events", [])), expected)
            check_pages(client, expected)
        daemon.ctl("end", game)
        seats[0].wait("game.reset")
        everything = sorted({*told[0], *told[3]})
        self.assertEqual(lines(seats[0].history(game)), everything)

        # A line that two seats know by different numbers is reported and redacted as one.
        seq, text = next(one for one in told[0] if one not in told[1]
                         and one[1] in dict(told[1]).values())
        seats[0].call("game.report", game=game, seq=seq)
        line = daemon.admin().call("moderation.reports")["reports"][0]["line"]
        self.assertEqual(line["text"], text)
        daemon.ctl("redact", game, line["seq"])
        self.assertEqual(lines(seats[0].history(game)),
                         [(n, "" if said == text else said) for n, said in everything])


class Channels(Case):
    def setUp(self):
        self.server = hosted(self, example("turnhost-ruleset.7", "channels.lua"), "seats = 5;")
        self.server.ctl("create", "p", "--as", "g")
        self.players = self.server.players(5)

    def said(self, client):
        return [(e["channel"], e["text"]) for e in client.history("g") if e["type"] == "chat"]

    def test_the_rules_say_who_speaks_and_who_hears(self):
        ann, ben, cat, dan, _ = self.players
        self.refused("forbidden", ann, "game.chat", game="g", text="x", to=[2])
        self.refused("forbidden", ann, "game.chat", game="g", text="x", channel="dead")
        for client in (ben, cat, dan):
            client.call("game.resign", game="g")
        ben.wait("game.channels", channels=[{"name": "dead", "seats": [2, 3, 4]}])
        self.refused("forbidden", ben, "game.chat", game="g", text="x")
        dan.call("player.block", player="p2", on=True)
        ben.call("game.chat", game="g", text="boo", channel="dead")
        ann.call("game.chat", game="g", text="hello")
        self.server.admin().call("moderation.mute", player="p3", **{"for": "1h"})
        self.refused("forbidden", cat, "game.chat", game="g", text="x", channel="dead")
        self.server.kill()
        self.server.start()
        hello = [("table", "hello")]
        self.assertEqual([self.said(self.server.resume(client)) for client in (ann, cat, dan)],
                         [hello, [("dead", "boo")] + hello, hello])

    def test_a_player_who_also_watches_does_not_hear_the_spectators(self):
        second, fan = self.server.resume(self.players[0]), self.server.guest("fan")
        self.assertEqual(fan.call("game.watch", game="g")["channels"], [{"name": "spectators"}])
        second.call("game.watch", game="g")
        fan.call("game.chat", game="g", text="He is bluffing")
        self.players[1].call("game.chat", game="g", text="hello")
        self.assertEqual(second.wait("game.events")["events"][0]["text"], "hello")
        self.assertEqual(self.said(second), [("table", "hello")])

    def test_the_end_shows_the_spectators_last_lines_within_the_states_seq(self):
        for client in self.players[1:4]:
            client.call("game.resign", game="g")
        self.server.guest("fan").call("game.chat", game="g", text="Nearly over")
        self.players[4].call("game.resign", game="g")
        state = self.players[0].wait("game.reset")["state"]
        self.assertEqual(self.said(self.players[0]), [("spectators", "Nearly over")])
        self.assertEqual(self.players[0].history("g", state["seq"]), [])
