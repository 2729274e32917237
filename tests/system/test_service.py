"""The daemon as a service: reloading, logging, monitoring, and what it tells its manager."""

import configparser
import os
import pathlib
import pwd
import re
import signal
import socket
import ssl
import subprocess

from harness import BUILD, LOOPBACK, PATIENCE, SOURCE, STURDY, Case, fetch, game, run, wait_until
from postgres import free_port, uri


def timer(length):
    return f'timer = {{ type = "basic"; length = "{length}"; }};'


class Reloading(Case):
    def test_it_applies_what_it_can_reports_the_rest_and_drops_nobody(self):
        daemon = self.daemon(game(timer("1h")) +
                             'presets = ( { name = "a"; ruleset = "arena"; } );')
        ann, _ = daemon.players(2)
        self.assertEqual(daemon.ctl("reload"), {"changed": [], "unchanged": []})
        daemon.configure(
            game(
                timer("2h") +
                'seats = 3; }, { name = "h"; ruleset = "tictactoe.lua";') +
            """presets = ( { name = "b"; ruleset = "arena"; } );
            server = { state_dir = "elsewhere"; }; limits = { message_size = 500; };
            listen = ( { protocol = "http"; address = "127.0.0.1"; port = 0; },
                       { address = "127.0.0.2"; port = 0; } );""")
        report = daemon.ctl("--state-dir", daemon.state, "reload")
        for kind, phrases in [("changed", ["g: takes the config's new timer", "h: created",
                                           "presets.a: removed", "presets.b: added",
                                           "limits.message_size: changed", "of 127.0.0.2"]),
                              ("unchanged", ["g: cannot take the config's new seats",
                                             "server.state_dir cannot change"])]:
            for phrase in phrases:
                self.assertIn(phrase, "\n".join(report[kind]))
        self.assertEqual(fetch(daemon.ports[0], "/healthz"), (200, "ok\n"))
        ann.call("game.create", preset="b")
        daemon.admin().call("admin.end_turn", game="g")
        started = ann.wait("turn.started", turn=2)
        self.assertEqual(started["deadline"] - started["began"], 7200000)
        self.refused("too_large", ann, "game.chat", game="g", text="x" * 600)

    def test_a_bad_file_or_a_taken_port_changes_nothing(self):
        daemon = self.daemon(game())
        ann = daemon.guest("Ann")
        taken = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        more = game(name="h") + 'server = { name = "new"; };'
        for text, phrase in [
            ("limits = { conections = 1; };", 'did you mean "connections"'),
            ("x = ;", "test.conf:1"), ('\n@include "/"', "test.conf:2"),
            ('listen = ( { port = 0; tls = { certificate = "a"; key = "b"; }; } );', "cannot use"),
            (LOOPBACK.replace("0;", f"{taken.getsockname()[1]};"), "cannot listen"),
        ]:
            daemon.configure(more + text)
            self.fails(daemon.ctl_text("--state-dir", daemon.state, "reload"), "Nothing", phrase)
            self.assertEqual(daemon.connect().call("server.info")["name"], "turnhost")
            self.refused("not_found", ann, "game.state", game="h")

    def test_sighup_brings_a_new_certificate_and_old_connections_live_on(self):
        daemon = self.daemon("""listen = ( { address = "127.0.0.1"; port = 0;
            tls = { certificate = "c"; key = "k"; }; } );""", False)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE

        def issue():
            subprocess.run("openssl req -x509 -newkey ed25519 -nodes -subj /CN=x -keyout k -out c"
                           .split(), cwd=daemon.folder, check=True, capture_output=True)
            return ssl.PEM_cert_to_DER_cert((daemon.folder / "c").read_text())

        def connect():
            return daemon.adopt(context.wrap_socket(
                socket.create_connection(("127.0.0.1", daemon.ports[0]), PATIENCE)))

        issue()
        daemon.start()
        old, renewed = connect(), issue()
        daemon.process.send_signal(signal.SIGHUP)
        wait_until(lambda: "reloaded the config" in daemon.log())
        self.assertEqual(connect().socket.getpeercert(True), renewed)
        old.call("server.info")

    def test_a_listener_can_move_to_another_address_on_its_port(self):
        daemon = self.daemon("")
        ann = daemon.guest("Ann")
        for address in ("127.0.0.2", "127.0.0.1"):
            daemon.configure(
                f'listen = ( {{ address = "{address}"; port = {daemon.ports[0]}; }} );')
            self.assertIn("closed to new connections", daemon.ctl_text("reload").stdout)
            daemon.connect(host=address).call("server.info")
        ann.call("game.list")

    def test_mistakes_in_the_new_settings_are_named(self):
        daemon = self.daemon(game("""start_at = "2027-01-04 18:00"; missed_turns = -1;
            timer = { type = "bank"; initial = "1m"; max = "1s";
                      quiet = { from = "25:00"; to = "8 am"; timezone = "Berlin"; days = "x"; };
            }; },
            { name = "h"; ruleset = "arena";
              timer = { type = "calendar"; quiet = { from = "1:00"; to = "2:00"; }; };""") + """
            server = { user = "no such user"; log_level = "loud"; };
            webhooks = ( { url = "ftp://x/y"; events = "over"; } );""", start=False)
        self.fails(run("turnhostd", "--config", daemon.config), "start_at: must be a date",
                   "missed_turns: must be", "timer.max: must be at least", "quiet.from: must be",
                   "quiet.timezone:", "quiet.days: must be", "timer.quiet: is for timers",
                   "server.user: there is no user", "log_level", "webhooks[0].url: must be",
                   "webhooks[0].secret: is missing", "webhooks[0].events", status=78)


class Monitoring(Case):
    def test_metrics_count_what_happened_and_pass_promtool(self):
        daemon = self.daemon(game(STURDY + timer("20ms")) + """listen = (
            { address = "127.0.0.1"; port = 0; },
            { protocol = "http"; address = "127.0.0.1"; port = 0; },
            { protocol = "http"; address = "127.0.0.1"; port = 0; metrics = true; } );""")
        ann, _ = daemon.players(2)
        ann.wait("turn.started", turn=4)
        ended = daemon.ctl("pause", "g")["turn"] - 1
        ann.refusal("game.finish", game="g", turn=1)
        self.assertEqual(fetch(daemon.ports[1], "/metrics")[0], 404)
        for proxied in (("X-Forwarded-For", "192.0.2.1"), ("Forwarded", "for=192.0.2.1"),
                        ("X-Real-IP", "192.0.2.1"), ("Via", "1.1 proxy")):
            self.assertEqual(fetch(daemon.ports[2], "/metrics", proxied)[0], 404)
        text = fetch(daemon.ports[2], "/metrics")[1]
        subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
        for line in ('games{status="running"} 1', 'refusals_total{reason="stale_turn"} 1',
                     f"deadline_lateness_seconds_count {ended}", f"eot_seconds_count {ended}"):
            self.assertIn(f"\nturnhost_{line}\n", text)
        self.assertRegex(text, r"commit_seconds_count [1-9]")

    def test_metrics_tell_when_a_certificate_runs_out(self):
        daemon = self.daemon("""listen = (
            { protocol = "http"; address = "127.0.0.1"; port = 0; metrics = true; },
            { address = "127.0.0.1"; port = 0; tls = { self_signed = true; }; } );""")
        end = subprocess.check_output(["openssl", "x509", "-noout", "-enddate", "-in",
                                       daemon.state / "self-signed.pem"], text=True)
        seconds = ssl.cert_time_to_seconds(end.strip().removeprefix("notAfter="))
        self.assertIn(f'certificate_expiry_timestamp_seconds{{listener="1"}} {seconds}\n',
                      fetch(daemon.ports[0], "/metrics")[1])

    def test_the_level_picks_the_lines_and_journald_gets_priorities(self):
        daemon = self.daemon('server = { log_level = "debug"; };', start=False)
        daemon.log_path.touch()
        status = daemon.log_path.stat()
        daemon.start(env=os.environ | {"JOURNAL_STREAM": f"{status.st_dev}:{status.st_ino}"})
        daemon.connect().refusal("game.list")
        self.assertIn("\n<7>refused game.list of a stranger: unauthenticated\n", daemon.log())
        daemon.configure('server = { log_level = "warning"; };')
        self.assertEqual(daemon.ctl("reload")["changed"], ["server.log_level: changed"])
        daemon.guest("Ann").refusal("auth.login", name="x", password="y")
        self.assertNotIn("Ann", daemon.log())
        self.assertIn("\n<4>a wrong password", daemon.log())

    def managed(self, watchdog_us):
        """A daemon, and the socket on which its service manager listens."""
        daemon = self.daemon("", start=False)
        manager = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        manager.bind(str(daemon.folder / "notify"))
        manager.settimeout(PATIENCE)
        daemon.start(env=os.environ | {"NOTIFY_SOCKET": manager.getsockname(),
                                       "WATCHDOG_USEC": str(watchdog_us)})
        return daemon, manager

    def test_a_service_manager_hears_that_it_is_ready_alive_and_stopping(self):
        daemon, manager = self.managed(300_000)
        self.assertEqual([manager.recv(99) for _ in range(3)], [b"READY=1"] + [b"WATCHDOG=1"] * 2)
        daemon.process.terminate()
        wait_until(lambda: manager.recv(99) == b"STOPPING=1")

    def test_it_is_ready_before_it_is_alive_however_long_it_takes_to_start(self):
        _, manager = self.managed(300)
        self.assertEqual([manager.recv(99) for _ in range(2)], [b"READY=1", b"WATCHDOG=1"])

    def test_the_unit_tries_for_ever_while_the_database_is_down(self):
        unit = configparser.ConfigParser(strict=False, interpolation=None)
        unit.read(BUILD / "turnhostd.service")
        daemon = self.daemon(f'server = {{ database = "{uri("x", free_port())}"; }};', start=False)
        status = run("turnhostd", "--config", daemon.config).returncode
        self.assertEqual((status, unit["Service"]["Restart"]), (1, "on-failure"))
        self.assertNotIn(str(status), unit["Service"]["RestartPreventExitStatus"].split())
        self.assertEqual(unit["Unit"]["StartLimitIntervalSec"], "0")

    def test_root_is_given_up_once_the_ports_are_bound(self):
        daemon = self.daemon('server = { user = "nobody"; };', start=False)
        if os.geteuid() != 0:
            self.fails(run("turnhostd", "--config", daemon.config), "only root can become")
            return
        daemon.folder.chmod(0o755)
        # LeakSanitizer cannot trace a process that has changed its user.
        daemon.start(env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}).guest("Ann")
        nobody = pwd.getpwnam("nobody")
        for task in pathlib.Path(f"/proc/{daemon.process.pid}/task").iterdir():
            self.assertEqual(re.search(r"Uid:(.*)", (task / "status").read_text())[1].split(),
                             [str(nobody.pw_uid)] * 4)
        self.assertEqual((daemon.state / "turnhost.db").stat().st_uid, nobody.pw_uid)

    def test_bash_completes_commands_options_and_games(self):
        daemon = self.daemon(game(name="galaxy"))
        for line, expected in [("pa", "pause"), ("account b", "ban bot"), ("--fi", "--fingerprint"),
                               (f"-c {daemon.config} kick ga", "galaxy")]:
            script = f"""source {SOURCE}/conf/completion.bash
                COMP_WORDS=({BUILD}/turnhostctl {line})
                COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _turnhost; echo "${{COMPREPLY[*]}}" """
            self.assertEqual(subprocess.check_output(["bash", "-c", script], text=True).strip(),
                             expected)
