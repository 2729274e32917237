"""The store's unit tests, on PostgreSQL."""

import os
import subprocess

import postgres
from harness import BUILD, Case


class Store(Case):
    def passes(self, suite):
        done = subprocess.run([BUILD / "tests/unit/unit"], text=True, capture_output=True,
                              check=False, env=os.environ | {
                                  "CK_RUN_CASE": suite,
                                  "TURNHOST_POSTGRES": postgres.shared().database()})
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("ok 3 ", done.stdout)

    def test_journals(self):
        self.passes("journal")

    def test_games_players_and_deliveries(self):
        self.passes("store")

    def test_leases(self):
        self.passes("lease")
