"""The Debian package's script, with stand-ins for the system's commands."""

import os
import subprocess

from harness import BUILD, PATIENCE, SOURCE, Case


class Upgrade(Case):
    def configure(self, config, *arguments):
        """What it asked of systemd, and what it told the admin."""
        daemon = self.daemon(config, start=False)
        asked = daemon.folder / "asked"
        asked.touch()
        for name, body in (("adduser", ""), ("chgrp", ""), ("runuser", 'shift 3; exec "$@"'),
                           ("deb-systemd-invoke", f'echo "$@" >>{asked}'),
                           ("turnhostd", f'exec {BUILD}/turnhostd -c {daemon.config} "$@"')):
            (daemon.folder / name).write_text(f"#!/bin/sh\n{body}\n")
            (daemon.folder / name).chmod(0o755)
        done = subprocess.run(["sh", SOURCE / "conf/debian/postinst", "configure", *arguments],
                              env=os.environ | {"PATH": f"{daemon.folder}:/usr/bin:/bin"},
                              text=True, capture_output=True, timeout=PATIENCE, check=True)
        return asked.read_text(), done.stderr

    def test_a_sound_config_restarts_the_daemon(self):
        self.assertEqual(self.configure("", "0.1.0"), ("try-restart turnhostd.service\n", ""))

    def test_another_leaves_the_old_daemon_running_and_says_why(self):
        asked, told = self.configure("edition = 2;", "0.1.0")
        self.assertEqual(asked, "")
        self.assertRegex(told, "(?s)edition: unknown key.*old daemon is left running")
