"""Tactics through the daemon: an admin's own data, secrets, saves, and simulate."""

import json

from harness import SOURCE, Case, run

OWN_DATA = """
composites = ( { name = "lunge"; cost = 1;
                 steps = ( { do = "step"; }, { do = "strike"; check_bonus = 3; } ); } );
modifications = ( { name = "long_legs"; action = "stride"; speed_bonus = 15; } );
creatures = (
  { name = "fencer"; hp = 90; ac = 10; attack = 4; perception = 100; weapons = ["longsword"];
    feats = ["lunge", "long_legs"]; },
  { name = "ghost"; hp = 90; ac = 10; weapons = ["shortbow"]; } );
maps = ( { name = "piste"; rows = ["..........%...", "..........%..."]; } );
scenarios = ( { name = "bout"; map = "piste"; combatants = (
  { name = "Fencer"; creature = "fencer"; allegiance = "a"; position = [0, 0]; seat = 1; },
  { name = "Target"; creature = "ghost"; allegiance = "b"; position = [2, 0]; seat = 2; },
  { name = "Sneak"; creature = "ghost"; allegiance = "b"; position = [12, 0]; seat = 2;
    hidden = true; } ); } );
"""
PRESET = """presets = ( { name = "p"; ruleset = "tactics";
                          options = { scenario = "bout"; data = ["own.conf"]; }; } );"""
LUNGE = {"type": "lunge", "steps": [{"to": [1, 0]}, {"target": "Target"}]}


class Tactics(Case):
    def bout(self, data=OWN_DATA):
        daemon = self.daemon(PRESET, start=False)
        (daemon.folder / "own.conf").write_text(data)
        ann, ben = daemon.start().players(2, join=None)
        made = ann.call("game.create", preset="p")["game"]
        for client in (ann, ben):
            client.call("game.join", game=made)
        return daemon, ann, ben, made

    def test_every_square_of_a_charge_leads_on_to_its_strike(self):
        _, ann, _, made = self.bout(
            OWN_DATA.replace('"lunge", "long_legs"', '"sudden_charge"')
            .replace("position = [2, 0]", "position = [9, 0]"))

        def squares(prefix):
            offers = ann.call("game.actions", game=made, prefix=prefix)["actions"]
            self.assertTrue(offers, prefix)
            for offer in offers:
                if not offer["complete"]:
                    squares(offer["action"])
            return len(offers)

        strides = ann.call("game.actions", game=made, prefix={"type": "stride"})["actions"]
        self.assertLess(squares({"type": "sudden_charge"}), len(strides))

    def test_nobody_seems_to_be_up_while_the_hidden_are(self):
        daemon, ann, ben, made = self.bout()
        seen = set()
        for turn in range(1, 4):
            mover = (ann, ben)[daemon.ctl("show", made)["active"] - 1]
            own = mover.call("game.forecast", game=made)
            seen.add((own["forecast"][0]["actor"], own["up"],
                      ann.call("game.forecast", game=made)["up"]))
            mover.call("game.finish", game=made, turn=turn)
        self.assertEqual(seen, {("Fencer", True, True), ("Target", True, True),
                                ("Sneak", True, False)})

    def test_hiding_has_odds(self):
        _, ann, _, made = self.bout(OWN_DATA.replace('["..........%', '[".%........%'))
        hide, = (offer for offer in ann.call("game.actions", game=made)["actions"]
                 if offer["label"] == "Hide")
        ann.call("game.act", game=made, turn=1, action=hide["action"])
        rolled = ann.history(made)[-1]
        self.assertEqual((hide["modifier"], hide["dc"], sum(hide["odds"].values())),
                         (rolled["modifier"], rolled["dc"], 100))

    def test_a_file_of_its_own_brings_new_actions_and_the_game_keeps_them(self):
        daemon, ann, _, made = self.bout()
        daemon.kill()
        (daemon.folder / "own.conf").write_text(OWN_DATA.replace("bonus = 3", "bonus = 1"))
        ann = daemon.start().resume(ann)
        strides = ann.call("game.actions", game=made, prefix={"type": "stride"})["actions"]
        self.assertEqual(max(offer["cost"] for offer in strides), 40)
        ann.call("game.act", game=made, turn=1, action=LUNGE)
        self.assertEqual([(e["type"], e.get("modifier")) for e in ann.history(made)],
                         [("feat", None), ("step", None), ("strike", 7)])
        daemon.ctl("verify", made)

    def test_what_the_hidden_do_reaches_only_their_side(self):
        daemon, ann, ben, made = self.bout()
        watcher = daemon.guest("watcher")
        watcher.call("game.watch", game=made)
        while (up := ben.call("game.forecast", game=made)["forecast"][0])["actor"] != "Sneak":
            turn = ben.call("game.state", game=made)["turn"]
            (ann, ben)[up["seat"] - 1].call("game.finish", game=made, turn=turn)
        turn = ben.call("game.state", game=made)["turn"]
        ben.call("game.act", game=made, turn=turn, action={"type": "stride", "to": [13, 1]})
        self.assertEqual(ben.history(made)[-1]["actor"], "Sneak")
        for client in (ann, watcher):
            heard = [client.history(made), client.call("game.state", game=made),
                     client.call("game.forecast", game=made), client.notes]
            self.assertNotIn("Sneak", str(heard))
        ben.call("game.act", game=made, turn=turn, action={"type": "strike", "target": "Fencer"})
        self.assertEqual([e["type"] for e in ann.history(made)], ["revealed", "strike"])

    def test_the_creator_saves_in_mid_go_and_loads_once_the_others_agree(self):
        daemon, ann, ben, made = self.bout()
        ann.call("game.act", game=made, turn=1, action=LUNGE)
        refusal = self.refused("conflict", ann, "game.save", game=made, name="s")
        self.assertIn("p2", refusal["message"])
        ben.call("game.agree", game=made, on=True)
        self.refused("forbidden", ben, "game.save", game=made, name="s")
        ann.call("game.save", game=made, name="s")
        view = ann.call("game.state", game=made)["view"]
        saved = daemon.ctl("export", made)["snapshot"]["state"]
        self.assertEqual(saved["map"], "piste")
        self.assertLessEqual({"name": "Fencer", "allegiance": "a", "position": [1, 0], "up": True,
                              "action_points": 2}.items(), saved["combatants"][0].items())
        ben.call("game.agree", game=made, on=False)
        ann.call("game.resign", game=made)
        self.refused("conflict", ann, "game.load", game=made, name="s")
        ben.call("game.agree", game=made, on=True)
        self.refused("not_found", ann, "game.load", game=made, name="t")
        state = ann.call("game.load", game=made, name="s")
        self.assertEqual(state["view"], view)
        self.assertEqual((state["status"], state["paused"]), ("running", False))
        self.assertEqual(ben.wait("game.reset")["state"]["seat"], 2)
        self.assertEqual([s["name"] for s in ann.call("game.saves", game=made)["saves"]], ["s"])
        self.assertEqual(daemon.ctl("saves"), {"saves": []})
        daemon.ctl("verify", made)

    def test_a_hand_edited_save_is_checked_like_a_scenario(self):
        daemon, _, _, made = self.bout()
        save = daemon.ctl("export", made)
        save["snapshot"]["state"]["combatants"][0]["position"] = [10, 0]
        self.fails(daemon.ctl_text("import", "-", "--as", "h", stdin=json.dumps(save)),
                   "combatants[0].position: is in a wall")
        save["snapshot"]["entry"]["options"]["data"] = ["own.conf"]
        self.fails(daemon.ctl_text("import", "-", "--as", "h", stdin=json.dumps(save)),
                   "only a config can name a file")


class Simulate(Case):
    def simulate(self, name, *more):
        done = run("turnhostctl", "simulate", "--config", SOURCE / "conf/lan.conf", name, *more)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_a_seed_fixes_the_report(self):
        first, again, other = (self.simulate("lan", "--games", 30, "--seed", s) for s in "aab")
        self.assertEqual(first, again)
        self.assertNotEqual(first.splitlines()[1:], other.splitlines()[1:])

    def test_every_shipped_scenario_can_be_won(self):
        for name in ("tutorial", "skirmish", "vault", "tactics-duel"):
            report = json.loads(self.simulate(name, "--games", 8, "--json"))
            self.assertEqual(report["unfinished"], 0)
            self.assertGreater(min(report["wins"]), 0, name)
