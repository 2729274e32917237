"""A name is stored once, and is put in wherever a game shows it."""

import json

from harness import PASSWORD
from scripts import ScriptCase, act

# It uses a name in every way that it can.
SCRIPT = """
local rules = { mode = "sequential", seats = 2 }
function rules.setup(state)
  state.said, state.scores = {}, {}
  for seat = 1, 2 do
    state.scores[game.name(seat)] = 0
    game.add_actor { name = game.name(seat) .. "'s knight", seat = seat }
  end
end
function rules.view(state) return { said = state.said, scores = state.scores } end
function rules.actions(_, seat)
  local other = game.name(3 - seat)
  return { { label = "Praise " .. other, action = { praise = other } } }
end
function rules.act(state, seat, action)
  state.scores[action.praise] = state.scores[action.praise] + 1
  table.insert(state.said, ("%s: %s"):format(game.name(seat):upper(), action.praise:lower()))
  game.emit { type = "praise", text = game.name(seat) .. " praises " .. action.praise }
  game.finish(seat)
end
return rules
"""

ZEB = 'Zeb "Q" Ulon'


class Names(ScriptCase):
    def begin(self):
        self.server = self.host(SCRIPT)
        self.ann, self.zeb = self.server.account("Ann", "g"), self.server.account(ZEB, "g")

    def play(self):
        act(self.ann, praise=ZEB)
        act(self.zeb, praise="Ann")

    def texts(self, kind):
        return [event["text"] for event in self.ann.history("g") if event["type"] == kind]

    def test_clients_see_and_send_only_names(self):
        self.begin()
        offer, = self.ann.call("game.actions", game="g")["actions"]
        self.assertEqual((offer["label"], offer["action"]), (f"Praise {ZEB}", {"praise": ZEB}))
        self.play()
        state = self.ann.call("game.state", game="g")
        self.assertEqual(state["view"], {"said": [f"Ann: {ZEB}", f"{ZEB}: Ann"],
                                         "scores": {"Ann": 1, ZEB: 1}})
        self.assertIn("Ann's knight", str(self.ann.call("game.forecast", game="g")))
        self.assertNotIn("\\u0002", json.dumps([state, self.ann.notes, self.zeb.notes]))
        self.assertNotIn("\x02", self.server.log())

    def test_a_marker_cannot_be_sent(self):
        self.begin()
        self.refused("invalid_params", self.ann, "game.act", game="g", turn=1,
                     action={"praise": "\x021\x03"})

    def test_a_rename_shows_in_the_past_and_in_the_state(self):
        self.begin()
        self.play()
        self.server.ctl("account", "rename", ZEB, "Zoe")
        self.assertEqual(self.texts("praise"), ["Ann praises Zoe", "Zoe praises Ann"])
        self.assertEqual(self.ann.call("game.replay", game="g", turn=2)["view"]["scores"],
                         {"Ann": 0, "Zoe": 1})
        act(self.ann, praise="Zoe")
        self.server.ctl("verify", "g")

    def test_a_deleted_name_is_nowhere_whatever_the_script_did_with_it(self):
        self.begin()
        self.play()
        self.server.ctl("save", "g", "s")
        self.zeb.call("account.delete", password=PASSWORD)
        self.assertEqual(self.texts("praise")[0], "Ann praises Former player")
        self.server.ctl("verify", "g")
        self.server.ctl("backup", self.server.folder / "copy")
        self.assertNotIn("Ulon", json.dumps(self.server.ctl("export", "g")))
        self.server.stop()
        for path in (self.server.folder / "copy", *self.server.state.glob("*.db*")):
            self.assertFalse(b"ulon" in path.read_bytes().lower(), path)

    def test_a_namesake_in_the_seat_neither_exports_nor_erases_the_first_players_chat(self):
        self.begin()
        self.zeb.call("game.chat", game="g", text="mine", to=[1])
        self.server.ctl("account", "rename", ZEB, "Zoe")
        namesake = self.server.account(ZEB)
        self.server.ctl("seat", "g", 2, ZEB)
        namesake.call("game.chat", game="g", text="theirs")
        for name, text in ((ZEB, "theirs"), ("Zoe", "mine")):
            export = self.server.ctl("account", "export", name)
            self.assertEqual([line["text"] for line in export["chat"]], [text])
        namesake.call("account.delete", password=PASSWORD)
        self.assertEqual(self.texts("chat"), ["mine", ""])
        self.server.ctl("verify", "g")

    def test_an_export_brings_its_names_to_another_server(self):
        self.begin()
        self.play()
        other = self.daemon("")
        other.ctl("import", "-", stdin=self.server.ctl_text("export", "g").stdout)
        self.assertEqual(other.guest("Cat").call("game.watch", game="g")["view"]["scores"],
                         {"Ann": 1, ZEB: 1})
