"""Keeping the peace: reports, mutes, bans, names, and what is erased."""

from duel import config
from harness import PASSWORD, Case


def lines(client, one="g"):
    return [(event["name"], event["text"]) for event in client.history(one)
            if event["type"] == "chat"]


class PeaceCase(Case):
    def begin(self, top="", ben="Ben"):
        self.server = self.daemon(config("hosted = true;", top=top))
        self.ann, self.ben = self.server.account("Ann"), self.server.account(ben)
        self.server.ctl("create", "p", "--as", "g", "--players", f"Ann,{ben}")
        self.ann.call("game.join", game="g")

    def say(self, client, text, **params):
        client.call("game.chat", game="g", text=text, **params)
        return client.history("g")[-1]["seq"]

    def stored(self):
        """A backup, and once the daemon has stopped, the files that it ran on."""
        self.server.ctl("backup", self.server.folder / "copy")
        self.server.stop()
        files = [self.server.folder / "copy", *self.server.state.glob("*.db*")]
        contents = b"".join(path.read_bytes() for path in files)
        self.server.start()
        return contents


class Moderators(PeaceCase):
    def test_a_reported_private_line_is_read_redacted_and_gone(self):
        self.begin()
        moderator = self.server.account("Mo")
        self.server.ctl("account", "moderator", "Mo")
        self.say(self.ann, "harmless words")
        seq = self.say(self.ben, "horrible words", to=[1])
        self.server.ctl("save", "g", "s")
        self.refused("not_found", moderator, "game.report", game="g", seq=seq)
        self.ann.call("game.report", game="g", seq=seq, reason="rude")
        report, = moderator.call("moderation.reports")["reports"]
        self.assertEqual((report["by"], report["reason"], report["line"]["text"]),
                         ("Ann", "rude", "horrible words"))
        self.assertIn("horrible words", self.server.ctl_text("reports").stdout)
        self.refused("forbidden", moderator, "admin.status")
        moderator.call("moderation.redact", game="g", seq=seq)
        self.assertEqual(self.server.ctl("reports")["reports"], [])
        self.assertEqual(lines(self.ann), [("Ann", "harmless words"), ("Ben", "")])
        self.assertIn("the moderator Mo redacted", self.server.log())
        stored = self.stored()
        self.assertIn(b"harmless words", stored)
        self.assertNotIn(b"horrible", stored)
        self.server.ctl("verify", "g")

    def test_a_report_can_be_dismissed_and_is_not_made_twice(self):
        self.begin()
        self.ann.call("game.report", game="g", seq=(seq := self.say(self.ben, "fine")))
        self.refused("conflict", self.ann, "game.report", game="g", seq=seq)
        self.server.ctl("dismiss", self.server.ctl("reports")["reports"][0]["report"])
        self.refused("conflict", self.ann, "game.report", game="g", seq=seq)
        self.assertEqual((self.server.ctl("reports")["reports"], lines(self.ann)),
                         ([], [("Ben", "fine")]))

    def test_a_report_outlasts_its_reporter_but_not_their_words(self):
        self.begin()
        self.ann.call("game.report", game="g", seq=self.say(self.ben, "rude"), reason="it hurt")
        self.ann.call("account.delete", password=PASSWORD)
        report, = self.server.ctl("reports")["reports"]
        self.assertEqual((report["by"], report["reason"], report["author"], report["line"]["text"]),
                         (None, None, "Ben", "rude"))

    def test_a_report_is_of_the_writer_whoever_has_their_name_and_seat_now(self):
        self.begin()
        seq = self.say(self.ben, "rude")
        self.server.ctl("account", "rename", "Ben", "Benedict")
        namesake = self.server.account("Ben")
        self.server.ctl("seat", "g", 2, "Ben")
        self.ann.call("game.report", game="g", seq=seq)
        report, = self.server.ctl("reports")["reports"]
        self.assertEqual((report["author"], report["line"]["name"]), ("Benedict", "Benedict"))
        self.assertIn("Benedict: rude", self.server.ctl_text("reports").stdout)
        admin = self.server.admin()
        admin.call("moderation.redact", report=report["report"])
        self.assertEqual(lines(self.ann), [("Benedict", "")])
        muted = admin.call("moderation.mute", **{"report": report["report"], "for": "1h"})
        self.assertEqual(muted["name"], "Benedict")
        self.say(namesake, "not me")
        self.refused("invalid_params", admin, "moderation.mute", **{"for": "1h"})
        self.refused("invalid_params", admin, "moderation.redact", game="g")

    def test_a_line_is_redacted_after_its_game_has_gone_and_another_has_the_id(self):
        self.begin()
        seqs = [self.say(self.ben, f"horrible {number}") for number in range(2)]
        for seq in seqs:
            self.ann.call("game.report", game="g", seq=seq)
        self.server.ctl("delete", "g")
        self.server.admin().call("moderation.redact",
                                 report=self.server.ctl("reports")["reports"][1]["report"])
        self.server.ctl("create", "p", "--as", "g", "--players", "Ann,Ben")
        self.assertEqual(self.say(self.ann, "harmless"), seqs[0])
        self.server.ctl("redact", "g", seqs[0])
        self.assertEqual((self.server.ctl("reports")["reports"], lines(self.ann)),
                         ([], [("Ann", "harmless")]))

    def test_one_who_is_muted_plays_but_does_not_speak(self):
        self.begin()
        self.server.ctl("account", "mute", "ann", "2h")
        self.refused("forbidden", self.ann, "game.chat", game="g", text="hi")
        self.refused("forbidden", self.ann, "game.create", preset="p", invite=["Ben"])
        self.ann.call("game.act", game="g", turn=1, action={"row": 1, "column": 1})
        self.server.ctl("account", "moderator", "ann")
        self.refused("forbidden", self.ann, "moderation.mute", **{"player": "Ann", "for": "0"})
        self.server.ctl("account", "unmute", "ann")
        self.say(self.ann, "hi")

    def test_one_who_is_blocked_cannot_address_the_other(self):
        self.begin()
        self.ann.call("player.block", player="Ben", on=True)
        self.refused("forbidden", self.ben, "game.chat", game="g", text="psst", to=[1])
        self.assertEqual(self.ann.call("account.show")["blocked"], ["Ben"])
        self.ann.call("player.block", player="Ben", on=False)
        self.say(self.ben, "psst", to=[1])

    def test_an_address_is_shown_and_can_be_banned(self):
        self.begin()
        far = self.server.connect(source="127.0.0.9")
        far.call("auth.login", name="Ben", password=PASSWORD)
        self.assertIn("127.0.0.9", self.server.ctl_text("account", "show", "Ben").stdout)
        self.server.ctl("address", "ban", "127.0.0.8/30")
        self.assertEqual(far.wait("auth.ended")["reason"], "ban")
        self.refused("forbidden", far, "auth.guest", name="Other")
        self.refused("forbidden", far, "auth.resume", token=self.ben.token)
        self.say(self.ben, "still here")
        self.fails(self.server.ctl_text("address", "unban", "127.0.0.9"), "as a whole")
        self.server.ctl("address", "unban", "127.0.0.8/30")
        far.call("auth.guest", name="Other")
        self.fails(self.server.ctl_text("address", "ban", "example.org"), "IP address")

    def test_everybody_is_told_the_news_and_of_a_stop(self):
        self.begin('server = { motd = "Be kind."; stop_notice = "1m"; };')
        self.assertEqual(self.ann.call("server.info")["motd"], "Be kind.")
        self.server.ctl("say", "--all", "Finals at eight.")
        self.assertEqual(self.ben.wait("server.notice"), {"text": "Finals at eight."})
        self.server.process.terminate()
        notice = self.ben.wait("server.notice")
        self.assertIn("stops_at", notice)
        late = self.server.connect()
        late.send(late.request("auth.guest", name="Late"))
        self.assertEqual([late.read().get("params") for _ in range(2)], [None, notice])
        self.server.kill()


class Records(PeaceCase):
    def test_names_that_would_mislead_are_refused(self):
        daemon = self.daemon("")
        for name in ("Bob", "Bill", "mary", "Kai"):
            daemon.guest(name)
        for name in ("B\u043eb", "admin", "ADMIN", "\u0430dmin", "Former player", "ADMlN", "Adm1n",
                     "\u041coderator", "SYSTE\u041c", "ad\u200dmin", "BlLL", "Bl\u200dLL",
                     "\u041cary", "Bot 2"):
            self.refused("conflict", daemon.connect(), "auth.guest", name=name)
        for name in ("Борис", "Kal", "علی\u200cرضا", "ශ්\u200dරී", "Yuki 山田", "Maxим",
                     "\U0001f469\u200d\U0001f680"):
            daemon.guest(name)

    def test_an_act_has_its_role_and_a_remote_admin_a_name(self):
        self.begin()
        own = self.ann.call("game.create", preset="p")["game"]
        for player in (self.ann, self.ben):
            player.call("game.join", game=own)
        self.ann.call("game.pause", game=own)
        self.server.ctl("resume", own)
        self.assertEqual([(event["act"], event["role"]) for event in self.ann.history(own)[-2:]],
                         [("pause", "player"), ("resume", "admin")])
        self.server.ctl("account", "admin", "Ann")
        self.ann.call("admin.account_ban", name="Ben", on=True)
        self.assertIn("the admin Ann banned Ben", self.server.log())
        local = self.server.admin()
        local.call("auth.guest", name="Zoe")
        local.call("admin.account_rename", name="Ben", to="Benny")
        self.assertIn("the admin Zoe renamed Ben", self.server.log())

    def test_a_stand_in_speaks_as_themselves_and_goes_with_a_ban(self):
        self.begin()
        cat = self.server.guest("Cat")
        self.ben.call("game.stand_in", game="g", player="Cat")
        self.say(cat, "hello")
        line = self.ann.history("g")[-1]
        self.assertEqual((line["name"], line["seat"], line["stand_in"]), ("Cat", 2, True))
        cat.call("player.block", player="Ann", on=True)
        self.refused("forbidden", self.ann, "game.chat", game="g", text="psst", to=[2])
        self.server.ctl("account", "ban", "Ben")
        self.refused("not_your_turn", cat, "game.chat", game="g", text="still here", to=[1])

    def test_chat_takes_what_people_paste(self):
        self.begin()
        for text in ("שלום\u200f!", "a\tb"):
            self.say(self.ann, text)
        for text in ("  ", "\t", "\u200f"):
            self.refused("invalid_params", self.ann, "game.chat", game="g", text=text)
        self.assertEqual([text for _, text in lines(self.ann)], ["שלום\u200f!", "a b"])


class Accounts(PeaceCase):
    def test_a_new_name_is_in_the_games_and_the_standings(self):
        self.begin()
        self.fails(self.server.ctl_text("account", "rename", "Ben", "ann"), "taken")
        self.server.ctl("account", "rename", "Ben", "Benedict")
        self.say(self.ben, "hello")
        self.assertEqual(lines(self.ann), [("Benedict", "hello")])
        self.ann.call("game.resign", game="g")
        self.assertEqual(self.server.ctl("standings", "p")["standings"][0]["player"], "Benedict")
        self.server.connect().call("auth.login", name="Benedict", password=PASSWORD)
        self.server.ctl("verify", "g")

    def test_an_export_has_all_of_ones_own_and_nothing_of_others(self):
        self.begin()
        self.say(self.ann, "hers")
        for number in range(1100):
            self.ben.send(self.ben.request("game.chat", game="g", text=str(number)))
        for _ in range(1100):
            self.ben.answer()
        self.ann.call("game.resign", game="g")
        self.assertIsNotNone(self.ben.call("account.export")["next"])
        export = self.server.ctl("account", "export", "Ben")
        self.assertEqual([line["text"] for line in export["chat"]], list(map(str, range(1100))))
        self.assertEqual((export["account"]["name"], len(export["results"])), ("Ben", 1))

    def test_a_backup_has_nothing_from_the_unused_parts_of_pages(self):
        self.begin()
        self.server.stop()
        path = self.server.state / "turnhost.db"
        pages = bytearray(path.read_bytes())
        unused = pages.index(bytes(2000), 4096) + 1000
        pages[unused:unused + 5] = b"stray"
        path.write_bytes(pages)
        self.server.start().ctl("backup", self.server.folder / "copy")
        self.assertFalse(b"stray" in (self.server.folder / "copy").read_bytes())

    def test_a_deleted_player_leaves_no_name_and_no_word(self):
        self.begin(ben="Zebulon")
        over = self.server.ctl("create", "p", "--players", "Ann,Zebulon")["game"]
        self.ben.call("game.propose", game=over, kind="draw")
        self.ben.call("game.resign", game=over)
        self.ann.call("game.act", game="g", turn=1, action={"row": 1, "column": 1})
        self.ann.call("game.report", game="g", seq=self.say(self.ben, "private matters"))
        self.say(self.ann, "public matters")
        self.server.ctl("save", "g", "s")
        other = self.server.resume(self.ben)
        self.refused("unauthenticated", self.ben, "account.delete", password="wrong")
        self.ben.call("account.delete", password=PASSWORD)
        self.assertEqual(other.wait("auth.ended")["reason"], "deleted")
        stored = self.stored()
        self.assertIn(b"public matters", stored)
        for text in (b"zebulon", b"private matters"):
            self.assertFalse(text in stored.lower(), text)
        for one in ("g", over):
            self.server.ctl("verify", one)
        self.assertEqual(self.server.ctl("show", over)["result"]["seats"][1]["name"],
                         "Former player")
        self.server.ctl("load", "s", "--as", "again")
        self.assertIsNone(self.server.guest("Zebulon").call("game.state", game="g")["seat"])
