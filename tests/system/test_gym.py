"""People's own bots: the line protocol, the Python Env, and contests in simulate."""

import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile

from harness import BUILD, PATIENCE, SOURCE, run, wait_until
from manual import example
from scripts import ScriptCase
from test_python_client import install

LAN = SOURCE / "conf/lan.conf"

# Seat 1 picks a colour and then a size. It wins with a large red one.
MENU = """return { seats = 2, perfect_information = true,
  actions = function(_, _, prefix)
    if not prefix then
      return { { label = "Red", action = { colour = "red" }, complete = false } }
    end
    return { { label = "Small", action = { colour = "red", size = 1 } },
             { label = "Large", action = { colour = "red", size = 2 } } }
  end,
  act = function(_, seat, action) game.over(action.size == 2 and seat or 3 - seat) end }"""

STALL = """return { seats = 2, perfect_information = true, may_finish = function() end,
  actions = function()
    return { { label = "1", action = { n = 1 } }, { label = "2", action = { n = 2 } } }
  end,
  act = function(_, seat) %s end, %s }"""

LAST_OFFER = f"exec:{sys.executable} -B -c 'import turnhost; turnhost.serve(lambda shown: -1)'"


def converse(name, *requests):
    lines = [one if isinstance(one, str) else json.dumps(one) for one in requests]
    done = run("turnhostctl", "-c", LAN, "--json", "play", name, stdin="\r\n".join(lines))
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


class Gym(ScriptCase):
    def setUp(self):
        os.environ["PYTHONPATH"] = str(install())

    def env(self, name, config=LAN, **options):
        import turnhost
        env = turnhost.Env(config, name, program=BUILD / "turnhostctl", **options)
        self.addCleanup(env.close)
        return env

    def contest(self, name, bots, games, *options, config=LAN):
        done = run("turnhostctl", "-c", config, "--json", "simulate", name, "--games", games,
                   "--bot", bots, *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout), done.stderr

    def test_the_session_of_the_manual_steps_and_comes_back(self):
        began, clone, moved, back = converse("connect4",
                                             *example("turnhost-bots.7", "session").splitlines())
        self.assertEqual((began["seat"], began["turn"], len(began["actions"]), clone),
                         (1, 1, 7, {"clone": 1}))
        self.assertEqual([(event["seat"], event["type"]) for event in moved["events"]],
                         [(1, "drop"), (2, "drop")])
        self.assertEqual(back, began)

    def test_a_bad_request_is_refused_and_changes_nothing(self):
        bad = {"{": "parse_error", "[]": "invalid_request", '{"method": "x"}': "invalid_request",
               '{"method": "step"}': "invalid_params", "x" * (2 << 20): "invalid_request",
               '{"method": "step", "action": {"column": 9}}': "illegal_action",
               '{"method": "step", "finish": true}': "illegal_action",
               '{"method": "step", "seat": 2, "action": {"column": 1}}': "not_your_turn",
               '{"method": "observe", "seat": 3}': "invalid_params",
               '{"method": "restore", "clone": 1}': "not_found",
               '{"method": "reset", "sede": 1}': "invalid_params",
               '{"method": "reset", "seed": 5, "bots": {"3": "plain"}}': "invalid_params",
               '{"method": "reset", "bots": {"1": "level:9"}}': "invalid_request",
               '{"method": "reset", "bots": {"1": "exec:true"}}': "invalid_params"}
        early, began, *refusals, after = converse("connect4", {"method": "observe"},
                                                  {"method": "reset"}, *bad, {"method": "observe"})
        self.assertEqual([one["error"]["reason"] for one in (early, *refusals)],
                         ["conflict", *bad.values()])
        self.assertEqual(after, began)

    def play_out(self, env):
        shown, rewards = [], {}
        for agent in env.agent_iter():
            observation, rewards[agent], is_over, _, _ = env.last()
            shown.append(observation)
            env.step(None if is_over else 0)
        return shown, rewards

    def test_a_seed_or_a_clone_gives_the_same_game_and_no_seat_sees_a_secret(self):
        env = self.env("hearts", bots={2: "plain", 4: "search:4"}, choices={"goal": 26})
        env.reset(seed=3)
        clone = env.clone()
        shown, rewards = first = self.play_out(env)
        self.assertEqual(rewards, {f"seat_{seat}": 1 if seat in shown[-1]["winners"] else -1
                                   for seat in (1, 3)})
        self.assertEqual({(one["seat"], event["seat"]) for one in shown for event in one["events"]
                          if event["type"] == "passed"}, {(1, 1), (3, 3)})
        env.restore(clone)
        self.assertEqual(self.play_out(env), first)
        env.reset(seed=3)
        self.assertEqual(env.last()[0], shown[0])
        env.reset()
        self.assertNotEqual(env.last()[0]["view"]["hand"], shown[0]["view"]["hand"])

    def test_every_bundled_game_can_be_played_to_its_end(self):
        for name in ("lan", "bluff", "werewolf", "tictactoe", "tactics-duel"):
            env = self.env(name, bots={1: "plain"})
            env.reset(1)
            for _ in env.agent_iter(5000):
                shown, _, is_over, _, _ = env.last()
                env.step(None if is_over or shown["may_finish"] else 0)
            self.assertEqual(env.result["reason"], "rules", name)

    def test_offers_that_lead_to_others_are_asked_for_in_turn(self):
        import turnhost
        daemon = self.host(MENU)
        env = self.env("g", daemon.config)
        self.assertRaises(turnhost.Refusal, env.last)
        env.reset()
        env.step(0)
        self.assertEqual([offer["label"] for offer in env.last()[0]["actions"]], ["Small", "Large"])
        self.assertRaises(turnhost.Refusal, env.step, {"colour": "blue"})
        self.assertRaises(turnhost.Refusal, env.step, 2)
        env.step(1)
        self.assertEqual(env.rewards, {"seat_1": 1, "seat_2": -1})
        report, _ = self.contest("g", LAST_OFFER + ",search:10", 4, config=daemon.config)
        self.assertEqual((report["wins"], report["wins_by_seat"]), ([2, 2], [4, 0]))
        with turnhost.Connection(f"tcp://127.0.0.1:{daemon.ports[0]}") as connection:
            connection.sign_in("guest", name="Last")
            game = connection.follow("g", join=True)
            daemon.guest("Ann", "g")
            game.play(lambda shown: -1)
            self.assertEqual(game.state["winners"], [1])

    def test_the_bot_of_the_manual_trains_competes_and_takes_a_seat(self):
        daemon = self.daemon('''
            games = ( { name = "g"; ruleset = "connect4"; seats = 1; bots = 1; } );
            listen = ( { address = "127.0.0.1"; port = 0; protocol = "http"; } );''')

        def shell(text):
            return subprocess.run(
                text, shell=True, cwd=daemon.folder, text=True, check=True, timeout=PATIENCE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}).stdout

        for name in ("mybot.py", "train.py", "seat.py"):
            (daemon.folder / name).write_text(
                example("turnhost-bots.7", name).replace("lan.conf", str(LAN))
                .replace("localhost:6980", f"127.0.0.1:{daemon.ports[0]}"))
        self.assertRegex(shell("python3 train.py"), r"^(\d -?[01]\.0\n){10}$")
        report = shell(example("turnhost-bots.7", "contest").replace("lan.conf", str(LAN)))
        self.assertGreater(float(re.search(r"mybot.py +([\d.]+)%", report)[1]), 70)
        shell(example("turnhost-bots.7", "account").replace("lan.conf", str(daemon.config)))
        self.assertEqual(shell("python3 seat.py g").strip(),
                         str(daemon.ctl("show", "g")["winners"]))

    def test_seats_rotate_and_each_bot_gets_a_score_with_its_interval(self):
        report, _ = self.contest("tictactoe", "search:100,random", 20)
        self.assertEqual([[seat["bot"] for seat in one["seats"]] for one in report["results"][:2]],
                         [["search:100", "random"], ["random", "search:100"]])
        ours, theirs = report["bots"]
        self.assertAlmostEqual(ours["score"], (report["wins"][0] + report["no_winner"] / 2) / 20)
        self.assertAlmostEqual(ours["interval"][0], 1 - theirs["interval"][1])
        self.assertTrue(0.5 < ours["interval"][0] < ours["score"] <= ours["interval"][1])
        self.assertEqual(ours["elo_interval"][0], -theirs["elo_interval"][1])

    def test_searches_that_fail_are_counted_and_each_game_says_why_once(self):
        daemon = self.host(STALL % ('game.finish(seat) if game.turn() > 5 then game.over() end',
                                    'evaluate = function() error("oops") end'))
        report, said = self.contest("g", "level:3,random", 2, config=daemon.config)
        self.assertEqual((report["failed_searches"], said.count("oops")), (5, 2))

    def test_a_game_whose_turns_have_no_end_is_given_up_early_and_says_why(self):
        report, said = self.contest("g", "random", 1, config=self.host(STALL % ("", "")).config)
        self.assertEqual((report["unfinished"], said.count("call game.finish")), (1, 1))
        self.assertLess(report["rounds"]["max"], 100)

    def test_one_core_gives_the_same_report_as_all(self):
        cores = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cores)
        on_all = self.contest("connect4", "level:1,Search: 30", 6)
        os.sched_setaffinity(0, [min(cores)])
        self.assertEqual(self.contest("connect4", "level:1,Search: 30", 6), on_all)

    def test_a_program_that_misbehaves_forfeits_and_is_told_why(self):
        for command, phrase in (("false", "exited with status 1"),
                                ("no-such-program", "exited with status 127"),
                                ("kill -9 $$", "Killed"),
                                ("yes hello", '"hello", which is no JSON object'),
                                ("cat", "A move is"),
                                ("cat /dev/zero", "over 1 MiB"),
                                ("""yes '{"action": {"column": 8}}'""", "not one of the actions"),
                                ("""sed -u 's/.*/{"action": {}, "complete": false}/'""",
                                 "1000 times")):
            report, said = self.contest("connect4", f"exec:{command},random", 2,
                                        "--move-time", "1m")
            self.assertEqual((report["wins"], report["bots"][0]["forfeits"]), ([0, 2], 2), command)
            self.assertRegex(said, f"game 2, turn .* in seat 2 forfeits, since it .*{phrase}")

    def test_a_program_that_hangs_is_ended_with_its_children_and_then_given_up(self):
        with tempfile.TemporaryDirectory() as folder:
            children = pathlib.Path(folder) / "children"
            children.touch()
            report, said = self.contest("tictactoe", f"exec:sleep 100 & echo $! >>{children}; wait,"
                                        "random", 1000, "--move-time", "50ms")
            self.assertEqual(report["wins"], [0, 1000])
            self.assertIn("has not answered within 50ms", said)
            for child in children.read_text().split():
                status = pathlib.Path(f"/proc/{child}/stat")
                wait_until(lambda: not status.exists() or ") Z" in status.read_text())
