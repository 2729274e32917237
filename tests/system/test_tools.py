"""The commands that need no daemon."""

import json

from harness import SOURCE, Case, game, run


class Tools(Case):
    def test_the_examples_pass_the_check(self):
        for name in ("lan.conf", "persistent.conf"):
            done = run("turnhostd", "--check", "--config", SOURCE / "conf" / name)
            self.assertEqual(done.returncode, 0, done.stderr)

    def test_every_mistake_is_listed_before_anything_starts(self):
        daemon = self.daemon('sever = {};\n' + game('seats = "two";\nmode = "async";'), False)
        done = run("turnhostd", "--config", daemon.config)
        self.fails(done, ":1: sever", ":2: games[0].seats", ":3: games[0].mode", status=78)
        self.assertFalse(daemon.state.exists())

    def test_forecast_prints_goes_with_meters(self):
        done = run("turnhostctl", "forecast", "Bob=100", "Sally=50", "--order", "meter")
        self.assertEqual([line.split() for line in done.stdout.splitlines()[:2]],
                         [["ROUND", "GO", "Bob", "Sally"], ["1", "Bob", "0", "50"]])
        self.fails(run("turnhostctl", "forecast", "Bob"), "NAME=SPEED", status=2)
        self.fails(run("turnhostctl", "forecast", "Bob=1", "--order", "metre"), '"meter"')

    def test_forecast_runs_a_script_or_names_its_mistake(self):
        case = json.loads((SOURCE / "tests/cases/scheduler.json").read_text())[-1]
        command = ("turnhostctl", "forecast", "--json", "--script", "-")
        self.assertEqual(json.loads(run(*command, stdin=json.dumps(case["script"])).stdout),
                         case["sequence"])
        self.fails(run(*command, stdin='{"steps": [{"op": "remove", "actor": "Bob"}]}'),
                   "steps[0].actor", "add it first")
        self.fails(run(*command, stdin="[]"), "must be a group")

    def test_calendar_prints_deadlines_in_both_zones(self):
        daemon = self.daemon(game('timer = { type = "calendar"; timezone = "Asia/Tokyo"; };'),
                             start=False)
        after = ("calendar", "g", "--after", "2027-01-04T10:00:00Z", "--count", "2")
        self.assertEqual(daemon.ctl(*after), [1799074800000, 1799161200000])
        self.assertRegex(daemon.ctl_text(*after).stdout,
                         "2027-01-05 00:00:00 JST +Mon 2027-01-04 15:00:00 UTC")
        self.fails(daemon.ctl_text("calendar", "g", "--after", "tomorrow"), "zone", status=2)
        self.fails(daemon.ctl_text("calendar", "h"), 'no game or preset "h"')
