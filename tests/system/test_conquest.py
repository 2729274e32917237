"""The rules of conquest, as its players meet them."""

from harness import SOURCE, Case, run


class Conquest(Case):
    def begin(self, players=2, settings=""):
        self.server = self.daemon(f"""games = ( {{ name = "g"; ruleset = "conquest.lua"; seats = 9;
            start = "now"; seed = 1; {settings} }} );""")
        self.players = self.server.players(players)
        return self.players

    def look(self, client):
        view = client.call("game.state", game="g")["view"]
        return view, {star["id"]: star for star in view["stars"]}

    def order(self, client, kind, start, to=None, **more):
        client.call("game.act", game="g", turn=self.server.ctl("show", "g")["turn"],
                    action={"type": kind, "from": start, "to": to, **more})

    def turns(self, count):
        for _ in range(count):
            shown = self.server.ctl("end-turn", "g")
        return shown

    def test_a_fleet_takes_a_star_and_only_its_owner_hears_of_it(self):
        ann, ben = self.begin()
        _, stars = self.look(ann)
        self.assertEqual((sorted(stars), stars[1]["ships"]), ([1, 2, 3, 4, 5], 20))
        self.order(ann, "send", 1, 2, ships=10)
        self.assertEqual(self.look(ben)[0]["orders"], [])
        self.turns(2)
        battle, = ann.deeds("g")
        self.assertEqual((battle["captured"], battle["defenders"]), (True, stars[2]["ships"]))
        _, stars = self.look(ann)
        self.assertEqual((stars[1]["ships"], stars[2]["owner"]), (20, 1))
        self.assertEqual(ben.deeds("g"), [])
        self.assertEqual({go.get("seat") for go in ben.call("game.forecast", game="g")["forecast"]},
                         {2, None})
        self.assertEqual(self.look(self.server.guest("watcher"))[1], {})

    def test_wrong_orders_are_refused(self):
        ann, _ = self.begin()
        self.order(ann, "send", 1, 2, ships=15)
        for action in ({"from": 1, "to": 3, "ships": 6}, {"from": 6, "to": 7, "ships": 1},
                       {"from": 1, "to": 7, "ships": 1}, {"from": 1, "to": 2, "ships": 0.5},
                       {"from": 1, "to": 2, "ships": -1}, {"from": [], "to": 2}, {"from": 1}):
            error = self.refused("illegal_action", ann, "game.act", game="g", turn=1,
                                 action={"type": "send", **action})
            self.assertNotIn("failed", error["message"])

    def test_a_standing_order_goes_on_until_it_is_cancelled(self):
        ann, _ = self.begin()
        self.order(ann, "route", 1, 2)
        self.turns(4)
        self.assertEqual(self.look(ann)[1][1]["ships"], 3 + 5)
        self.order(ann, "cancel", 1)
        self.turns(2)
        self.assertEqual(self.look(ann)[1][1]["ships"], 3 + 3 * 5)

    def test_one_order_is_changed_or_removed_and_the_others_stay(self):
        ann, _ = self.begin()
        self.order(ann, "send", 1, 2, ships=15)
        self.order(ann, "send", 1, 3, ships=2)
        self.order(ann, "route", 1, 4)
        self.order(ann, "change", 1, 2, ships=18)
        self.refused("illegal_action", ann, "game.act", game="g", turn=1,
                     action={"type": "change", "from": 1, "to": 2, "ships": 19})
        self.order(ann, "change", 1, 3, ships=0)
        self.order(ann, "unroute", 1)
        view, stars = self.look(ann)
        self.assertEqual([(order["to"], order["ships"]) for order in view["orders"]], [(2, 18)])
        self.assertNotIn("route", stars[1])

    def test_a_fleet_arrives_when_it_was_said_to_and_the_round_is_reported(self):
        ann, ben = self.begin(settings="options = { goal = 100; };")
        for wait, ships, goal in ((0, 9, 2), (0, 15, 3), (9, 45, 4)):
            for _ in range(wait):
                self.turns(1)
            self.order(ann, "send", 1, goal, ships=ships)
            for left in range(self.look(ann)[0]["orders"][0]["turns"] - 1, -1, -1):
                self.turns(1)
                view, stars = self.look(ann)
                self.assertEqual([fleet["turns"] for fleet in view["fleets"]], [left] * (left > 0))
            self.assertIn(("gain", stars[goal]["name"]),
                          [(item["type"], item.get("star")) for item in view["report"]])
        self.assertEqual(self.look(ben)[0]["report"], [{"type": "build", "ships": 5}])

    def test_a_latecomer_gets_a_sector_and_a_larger_fleet(self):
        self.begin()
        self.turns(5)
        view, stars = self.look(self.server.guest("late", "g"))
        self.assertEqual((view["galaxy"], stars[11]["owner"], stars[11]["ships"]), (15, 3, 60))

    def test_one_who_loses_every_star_is_out_and_the_other_wins(self):
        ann, ben = self.begin(settings="options = { goal = 100; };")
        self.order(ben, "route", 6, 8)
        ben.call("game.finish", game="g", turn=1)
        ann.call("game.autopilot", game="g", on=True)
        while self.turns(1)["status"] == "running":
            pass
        self.assertEqual(ben.wait("game.over")["winners"], [1])
        self.assertEqual(ben.deeds("g")[-1]["type"], "eliminated")

    def test_the_persistent_config_is_sound(self):
        done = run("turnhostd", "--check", "--config", SOURCE / "conf/persistent.conf")
        self.assertEqual(done.returncode, 0, done.stderr)
