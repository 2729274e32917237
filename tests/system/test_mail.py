"""Mail, through a real SMTP server on loopback."""

import calendar
import http.client
import re
import time

from duel import config
from harness import PASSWORD, PATIENCE, Case, fetch, run, wait_until
from receivers import DIRECT
from relay import Relay

LISTEN = """listen = ( { address = "127.0.0.1"; port = 0; },
                       { address = "127.0.0.1"; port = 0; protocol = "http"; metrics = true; } );"""


def code_in(message, kind):
    return re.search(rf"https://games.example/#/{kind}/(\S+)", message.get_content())[1]


class MailCase(Case):
    def begin(self, relay=None, mail="tls = false;", settings="", gather="0s"):
        self.relay = relay or Relay(self).start()
        self.server = self.daemon(config(settings, top=LISTEN + f"""
            server = {{ name = "Café"; }};
            mail = {{ relay = "smtp://127.0.0.1:{self.relay.port}"; from = "games@example.org";
                      link = "https://games.example"; gather = "{gather}"; {mail} }};"""), **DIRECT)
        self.ann, self.ben = self.server.account("Ann"), self.server.account("Ben")

    def ask(self, address="ann@example.org"):
        self.ann.call("account.email", password=PASSWORD, address=address)

    def confirm(self, **choices):
        self.ask()
        self.ann.call("auth.confirm", code=code_in(self.relay.next(), "confirm"))
        self.ann.call("account.mail", **choices)

    def leave(self):
        before = self.server.ctl("status")["connections"]
        self.ann.close()
        wait_until(lambda: self.server.ctl("status")["connections"] < before)

    def backlog(self):
        metrics = fetch(self.server.ports[1], "/metrics")[1]
        return int(re.search(r"^turnhost_mail_backlog (\d+)", metrics, re.M)[1])

    def nothing_else_was_sent(self):
        """Mail goes in order, so anything else would come before this."""
        self.ben.call("account.email", password=PASSWORD, address="ben@example.org")
        self.assertEqual(self.relay.next()["Delivered-To"], "ben@example.org")


class Mail(MailCase):
    def test_an_address_counts_once_it_is_confirmed(self):
        self.begin()
        for address in ("ann", "a@b\r\nBcc: c@d", "a@b, c@d", "<a@b>"):
            self.refused("invalid_params", self.ann, "account.email", password=PASSWORD,
                         address=address)
        self.refused("unauthenticated", self.ann, "account.email", password="x", address="a@b.c")
        self.ask(" ann@example.org ")
        message = self.relay.next()
        self.assertEqual((message["Delivered-To"], message["Subject"], message.defects),
                         ("ann@example.org", "Café: Confirm your address", []))
        self.assertIsNone(self.ann.call("account.show")["email"])
        code = code_in(message, "confirm")
        self.server.connect().call("auth.confirm", code=code)
        self.assertEqual(self.ann.call("account.show")["email"], "ann@example.org")
        self.refused("not_found", self.ann, "auth.confirm", code=code)

    def test_strangers_cannot_flood_an_address_nor_keep_its_owner_from_it(self):
        self.begin()
        strangers = [self.ben, self.server.account("Cat"), self.server.account("Dan")]
        for stranger, allowed in zip(strangers, (2, 2, 1)):
            for address in ("ann@example.org", "A.nn+1@example.org")[:allowed]:
                stranger.call("account.email", password=PASSWORD, address=address)
                self.assertNotIn("Ben", self.relay.next().get_content().split())
            self.refused("rate_limited", stranger, "account.email", password=PASSWORD,
                         address="ann+2@EXAMPLE.org")
        self.ann = self.server.connect(source="127.0.0.9")
        self.ann.call("auth.login", name="Ann", password=PASSWORD)
        self.confirm()

    def test_an_invitation_a_turn_while_offline_and_a_result_are_told(self):
        self.begin()
        self.confirm()
        one = self.ben.call("game.create", preset="p", invite=["Ann"], title="To: x@y")["game"]
        message = self.relay.next()
        self.assertIn('invited by "Ben"', message.get_content())
        self.assertEqual(code_in(message, "game"), one)
        for player in (self.ben, self.ann):
            player.call("game.join", game=one)
        self.leave()
        wait_until(lambda: not self.server.ctl("show", one)["seats"][1]["online"])
        self.ben.call("game.act", game=one, turn=1, action={"row": 1, "column": 1})
        self.assertEqual(self.relay.next()["Subject"], "Café: It is your turn")
        self.ben.call("game.resign", game=one)
        self.assertIn("You have won. Your rank is 1 of 2", self.relay.next().get_content())

    def test_a_pairing_a_bye_and_a_cancellation_are_told_with_their_links(self):
        self.begin(settings='timer = { max_length = "1h"; };')
        self.confirm(turn=False, result=False)
        self.server.account("Cat")
        cup = self.server.ctl("tournament", "create", "p", "round_robin", "--title", "Cup",
                              "--players", "Ann,Ben,Cat")["tournament"]
        self.server.ctl("tournament", "start", cup)
        subjects = []
        for number in (1, 2, 3):
            message = self.relay.next()
            subjects.append(message["Subject"])
            game, = wait_until(lambda: [
                one["game"] for one in self.ann.call("tournament.show", tournament=cup)["games"]
                if (one["round"], one["status"]) == (number, "running")])
            if "bye" in message["Subject"]:
                self.assertIn(f'"Cup": You have a bye in round {number}.', message.get_content())
                self.assertEqual(code_in(message, "tournament"), cup)
            else:
                self.assertEqual(code_in(message, "game"), game)
            if number < 3:
                self.server.ctl("end", game, "--draw")
        self.assertEqual(sorted(subjects),
                         ["Café: You have a bye", *["Café: Your next round has begun"] * 2])
        self.server.ctl("tournament", "cancel", cup)
        message = self.relay.next()
        self.assertEqual((message["Subject"], code_in(message, "tournament")),
                         ("Café: A tournament is cancelled", cup))

    def test_a_near_deadline_and_a_lapse_are_told_and_only_what_was_chosen(self):
        self.begin(settings="""missed_turns = 1;
                               timer = { max_length = "1h"; warnings = "59m59s"; };""")
        self.confirm(turn=False, invitation=False)
        self.leave()
        self.server.ctl("create", "p", "--as", "g", "--players", "Ann,Ben")
        self.assertEqual(self.relay.next()["Subject"], "Café: A deadline is near")
        self.server.ctl("end-turn", "g")
        self.assertIn("a bot plays for you", self.relay.next().get_content())

    def test_mail_that_has_waited_gives_the_deadline_as_it_is_now(self):
        self.begin(settings='timer = { max_length = "1h"; };')
        self.confirm(invitation=False)
        self.leave()
        self.relay.answer("451 come back later")
        for one in ("extended", "paused"):
            self.server.ctl("create", "p", "--as", one, "--players", "Ann,Ben")
        deadline = self.server.ctl("extend", "extended", "2d")["deadline"]
        self.server.ctl("pause", "paused")
        tries = self.server.log().count("put off")
        wait_until(lambda: self.server.log().count("put off") > tries + 1)
        self.relay.answer("250 OK")
        text = self.relay.next().get_content()
        self.assertEqual(text.count("It is your turn"), 2)
        said, = re.findall(r"ends at (.*) UTC", text)
        self.assertAlmostEqual(calendar.timegm(time.strptime(said, "%Y-%m-%d %H:%M")),
                               deadline / 1000 - 30, delta=35)

    def test_news_is_gathered(self):
        self.begin(gather="2s")
        self.confirm()
        for _ in range(6):
            self.ben.call("game.create", preset="p", invite=["Ann"])
        counts = []
        while sum(counts) < 6:
            counts.append(self.relay.next().get_content().count("invited"))
        self.assertGreater(max(counts), 1)

    def test_one_click_unsubscribes_and_a_look_at_the_link_does_not(self):
        self.begin()
        self.confirm()
        self.ben.call("game.create", preset="p", invite=["Ann"])
        message = self.relay.next()
        self.assertEqual(message["List-Unsubscribe-Post"], "List-Unsubscribe=One-Click")
        path = re.fullmatch(r"<https://games.example(/.*)>", message["List-Unsubscribe"])[1]
        for method, body, status, wanted in (("GET", None, 302, True),
                                             ("POST", "List-Unsubscribe=One-Click", 200, False)):
            web = http.client.HTTPConnection("127.0.0.1", self.server.ports[1], timeout=PATIENCE)
            self.addCleanup(web.close)
            web.request(method, path, body, {"Content-Type": "application/x-www-form-urlencoded"})
            self.assertEqual(web.getresponse().status, status)
            self.assertEqual(set(self.ann.call("account.show")["mail"].values()), {wanted})
        self.ben.call("game.create", preset="p", invite=["Ann"])
        self.nothing_else_was_sent()

    def test_a_password_is_reset_once_and_nobody_learns_who_has_an_account(self):
        self.begin()
        self.confirm()
        client = self.server.connect()
        codes = []
        for name in (" ANN@example.org", "ann", "Ann", "ANN "):
            self.assertEqual(client.call("auth.forgot", name=name), {})
            codes.append(code_in(self.relay.next(), "reset"))
        for name in ("Nobody", "Ben", "nobody@example.org") * 3:
            self.assertEqual(client.call("auth.forgot", name=name), {})
        for name in ("Ann", "Nobody", "Ben", "nobody@example.org"):
            self.refused("rate_limited", client, "auth.forgot", name=name)
        self.nothing_else_was_sent()
        client.call("auth.reset", code=codes[-1], password="battery staple")
        self.assertEqual(self.ann.wait("auth.ended")["reason"], "password")
        for code in codes:
            self.refused("not_found", client, "auth.reset", code=code, password="yet another")
        client.call("auth.login", name="Ann", password="battery staple")


class Awaited(MailCase):
    def begin_game(self, players="Ann,Ben", settings=""):
        self.begin(settings=settings)
        self.confirm(invitation=False)
        self.server.ctl("create", "p", "--as", "g", "--players", players)

    def told(self, text="It is your turn"):
        self.assertEqual(self.relay.next().get_content().count(text), 1)
        wait_until(lambda: self.backlog() == 0)

    def come_back(self):
        self.ann = self.server.resume(self.ann)
        self.ann.call("game.join", game="g")

    def mark(self, player, turn):
        player.call("game.act", game="g", turn=turn, action={"row": 1, "column": turn})

    def test_one_who_leaves_without_moving_is_told_then_and_only_once(self):
        self.begin_game()
        self.ann.call("game.join", game="g")
        self.nothing_else_was_sent()
        self.leave()
        self.told()
        self.come_back()
        self.leave()
        self.ben.call("game.chat", game="g", text="Well?")
        self.server.stop()
        self.server.start(**DIRECT)
        self.server.ctl("say", "g", "Back again.")
        self.ben = self.server.resume(self.ben)
        self.nothing_else_was_sent()

    def test_one_who_was_there_until_a_crash_is_told(self):
        self.begin_game()
        self.ann.call("game.join", game="g")
        self.server.kill()
        self.server.start(**DIRECT)
        self.told()

    def test_a_replacement_and_one_whose_move_is_rolled_back_are_told(self):
        self.begin()
        self.confirm()
        self.server.account("Cat")
        self.server.ctl("create", "p", "--as", "g", "--players", "Cat,Ben")
        self.leave()
        self.server.ctl("seat", "g", 1, "Ann")
        self.told()
        self.come_back()
        self.mark(self.ann, 1)
        self.leave()
        self.server.ctl("rollback", "g", 1)
        self.told()

    def test_a_stand_in_is_told_of_the_turn_that_they_take_over(self):
        self.begin_game("Ben,Ann")
        self.server.account("Cat")
        self.server.ctl("seat", "g", 2, "Cat")
        self.leave()
        self.ben.call("game.stand_in", game="g", player="Ann")
        self.told()

    def test_a_vote_is_asked_for_unless_it_is_in_and_a_draw_is_told_as_one(self):
        self.begin_game("Ben,Ann")
        offer = self.ben.call("game.propose", game="g", kind="pause")
        self.ann.call("game.vote", game="g", proposal=offer["proposal"], yes=False)
        wait_until(lambda: self.backlog() == 0)
        self.nothing_else_was_sent()
        self.leave()
        offer = self.ben.call("game.propose", game="g", kind="draw")
        self.told("waiting for your vote")
        self.come_back()
        self.ann.call("game.vote", game="g", proposal=offer["proposal"], yes=True)
        self.told("ended in a draw")


class Relays(MailCase):
    def test_a_mail_is_in_seven_bits_and_the_greeting_has_a_domain(self):
        self.begin()
        self.confirm()
        title = "=3D " + "\U0001f3b2é" * 30
        self.ben.call("game.create", preset="p", invite=["Ann"], title=title)
        message = self.relay.next()
        self.assertEqual((message["Helo"], message.defects), ("games.example", []))
        self.assertIn(f'"{title}": You are invited', message.get_content())
        self.assertIn("-- ", message.get_content().splitlines())
        self.assertLessEqual(max(map(len, message.get_payload().splitlines())), 76)

    def test_a_slow_recipient_holds_up_nobody_and_is_sent_one_mail(self):
        self.begin()
        self.ask("slow@example.org")
        self.assertEqual(self.relay.next()["To"], "slow@example.org")
        self.nothing_else_was_sent()
        self.relay.answer("", "go")
        wait_until(lambda: self.backlog() == 0)
        self.assertEqual(len(list(self.relay.folder.glob("*.eml"))), 2)

    def test_a_mail_that_a_stop_cuts_short_comes_again_with_its_id(self):
        self.begin()
        self.ask("slow@example.org")
        first = self.relay.next()
        self.server.stop()
        self.server.start(**DIRECT)
        self.assertEqual(self.relay.next()["Message-ID"], first["Message-ID"])

    def test_a_mail_that_is_never_answered_is_sent_three_times_with_one_id(self):
        self.begin()
        self.relay.answer("", "verdict")
        self.ask()
        ids = {self.relay.next()["Message-ID"] for _ in range(3)}
        wait_until(lambda: "mail to Ann is dropped" in self.server.log())
        self.relay.answer("250 OK", "verdict")
        self.ask()
        self.assertEqual((len(ids), self.relay.next()["Message-ID"] in ids), (1, False))

    def test_only_a_refusal_of_the_address_drops_a_mail_and_none_costs_a_try(self):
        self.begin()
        for answer, fate in (("530 5.7.0 log in first", "put off"), ("530 log in", "put off"),
                             ("554 5.7.1 relay access denied", "put off"),
                             ("550 5.1.8 bad sender", "put off"), ("451 later", "put off"),
                             ("550 5.1.1 no such user", "dropped"), ("553 no such", "dropped")):
            self.relay.answer(answer)
            name = f"p{len(self.server.clients)}"
            player = self.server.account(name)
            player.call("account.email", password=PASSWORD, address=f"{name}@example.org")
            wait_until(lambda: f"mail to {name} is {fate}: the relay answered {answer}\n"
                       in self.server.log())
            player.call("account.email", password=PASSWORD)
        for tries in range(1, 4):
            self.ask()
            wait_until(lambda: self.server.log().count("mail to Ann is dropped") == tries)
            wait_until(lambda: self.backlog() == 0)
        self.assertIn("is dropped: its link no longer works", self.server.log())

    def test_a_password_goes_in_plain_text_only_to_loopback(self):
        for relay, is_taken in (("smtp://127.0.0.2", True), ("smtp://[::1]:25", True),
                                ("smtp://localhost", True), ("smtps://mail.example.org", True),
                                ("smtp://mail.example.org", False), ("smtp://192.0.2.1", False),
                                ("smtp://127.0.0.1.example.org", False)):
            daemon = self.daemon(f"""mail = {{ relay = "{relay}"; from = "a@example.org";
                link = "https://games.example"; tls = false; user = "games";
                password_file = "test.conf"; }};""", start=False)
            done = run("turnhostd", "--check", "-c", daemon.config)
            self.assertEqual((done.returncode == 0, "plain text" in done.stderr),
                             (is_taken, not is_taken), relay)

    def test_mail_outlasts_a_relay_that_is_down_and_a_crash(self):
        self.begin(Relay(self))
        self.ask()
        wait_until(lambda: "trying again in 1 s" in self.server.log())
        self.server.kill()
        self.relay.start()
        self.server.start(**DIRECT)
        self.assertEqual(self.relay.next()["To"], "ann@example.org")

    def test_a_refusal_for_now_is_tried_again_and_one_for_good_is_dropped(self):
        self.begin()
        self.relay.answer("550 no such user")
        self.ask("gone@example.org")
        wait_until(lambda: "mail to Ann is dropped" in self.server.log())
        self.relay.answer("451 come back later")
        self.ask()
        wait_until(lambda: "mail to Ann is put off" in self.server.log())
        self.relay.answer("250 OK")
        self.assertEqual(self.relay.next()["To"], "ann@example.org")

    def test_the_relay_is_verified_and_the_password_stays_out_of_the_log(self):
        relay = Relay(self, tls=True).start()
        (relay.folder / "password").write_bytes(b"secret\r\n")
        login = f'user = "games"; password_file = "{relay.folder}/password";'
        for other, mail in ((relay, login), (Relay(self).start(), "")):
            self.begin(other, mail)
            self.ask()
            wait_until(lambda: "trying again" in self.server.log())
            self.assertEqual(list(other.folder.glob("*.eml")), [])
        self.begin(relay, login + f'ca_file = "{relay.folder}/certificate";')
        self.ask()
        self.assertEqual(relay.next()["To"], "ann@example.org")
        self.assertNotIn("secret", self.server.log())
