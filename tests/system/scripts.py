"""A daemon with a script of the test's own."""

from harness import Case


class ScriptCase(Case):
    def host(self, script, settings="", start=True, kind="games", **options):
        daemon = self.daemon(f'{kind} = ( {{ name = "g"; ruleset = "t.lua"; {settings} }} );',
                             start=False)
        (daemon.folder / "t.lua").write_text(script)
        return daemon.start(**options) if start else daemon


def act(player, game="g", **action):
    turn = player.call("game.state", game=game)["turn"]
    return player.call("game.act", game=game, turn=turn, action=action)
