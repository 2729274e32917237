AM_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/src/include -DSYSCONFDIR='"$(sysconfdir)"' \
	-DPKGDATADIR='"$(pkgdatadir)"' -DSRCDIR='"$(abs_srcdir)"' -DBUILDDIR='"$(abs_builddir)"' \
	$(DEPS_CFLAGS) $(LUA_CFLAGS) $(QRENCODE_CFLAGS) $(CURL_CFLAGS) $(CJOSE_CFLAGS) $(SYSTEMD_CFLAGS) \
	$(AVAHI_CFLAGS) $(POSTGRES_CFLAGS)
# Tables leave out the members that are zero. Plug-ins see only what the public headers declare.
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wno-missing-field-initializers -fvisibility=hidden
ARFLAGS = cr
LDADD = libturnhost.a $(DEPS_LIBS) $(LUA_LIBS) $(POSTGRES_LIBS) $(CURL_LIBS) $(CJOSE_LIBS) \
	$(QRENCODE_LIBS)

noinst_LIBRARIES = libturnhost.a
libturnhost_a_SOURCES = \
	src/accounts/email.c src/accounts/email.h src/accounts/export.c src/accounts/export.h \
	src/accounts/fetch.c src/accounts/fetch.h src/accounts/guesses.c src/accounts/guesses.h \
	src/accounts/id_token.c src/accounts/id_token.h src/accounts/identities.c \
	src/accounts/identities.h src/accounts/openid.c src/accounts/openid.h src/accounts/password.c \
	src/accounts/password.h src/accounts/players.c src/accounts/players.h src/accounts/tokens.c \
	src/accounts/tokens.h src/accounts/updates.c src/accounts/updates.h src/base/address.c \
	src/base/address.h src/base/bucket.c src/base/bucket.h src/base/buffer.h src/base/check.c \
	src/base/check.h src/base/compress.c src/base/compress.h src/base/duration.c \
	src/base/duration.h src/base/edits.c src/base/edits.h src/base/error.c src/base/error.h \
	src/base/event.h src/base/hash.h src/base/json.c src/base/json.h src/base/json_parts.c \
	src/base/json_parts.h src/base/json_patch.c src/base/json_patch.h src/base/json_read.c \
	src/base/json_write.c src/base/log.c src/base/log.h src/base/lookalike.c src/base/lookalike.h \
	src/base/marker.c src/base/marker.h src/base/metrics.c src/base/metrics.h src/base/numbers.c \
	src/base/numbers.h src/base/owner.h src/base/pool.c src/base/pool.h src/base/qr.c \
	src/base/qr.h src/base/queue.h src/base/random.c src/base/random.h src/base/record.c \
	src/base/secret.c src/base/secret.h src/base/settings.c src/base/showing.c src/base/showing.h \
	src/base/text.c src/base/text.h src/base/time.h src/base/timebase.c src/base/timebase.h \
	src/base/view_files.c src/base/view_files.h src/base/zone.c src/base/zone.h \
	src/bot/alphabeta.c src/bot/effort.c src/bot/effort.h src/bot/explorer.c src/bot/explorer.h \
	src/bot/judge.c src/bot/judge.h src/bot/line.c src/bot/line.h src/bot/mcts.c src/bot/method.h \
	src/bot/ordering.c src/bot/ordering.h src/bot/policy.c src/bot/policy.h src/bot/race.c \
	src/bot/race.h src/bot/reward.c src/bot/reward.h src/bot/search.c src/bot/search.h \
	src/bot/thought.c src/bot/thought.h src/bot/tree.c src/bot/tree.h src/bot/walk.c \
	src/bot/walk.h src/cluster/balance.c src/cluster/balance.h src/cluster/channels.c \
	src/cluster/cluster.c src/cluster/cluster.h src/cluster/following.c src/cluster/forward.c \
	src/cluster/internal.h src/cluster/links.c src/cluster/notices.c src/cluster/poll.c \
	src/cluster/poll.h src/cluster/presence.c src/cluster/relay.c src/cluster/remote.c \
	src/cluster/remote.h src/cluster/report.c src/cluster/seekers.c src/config/choices.c \
	src/config/choices.h src/config/cluster.c src/config/cluster.h src/config/config.c \
	src/config/config.h src/config/data.c src/config/data.h src/config/file.c src/config/file.h \
	src/config/folder.c src/config/folder.h src/config/listen.c src/config/listen.h \
	src/config/mail.c src/config/mail.h src/config/paths.c src/config/paths.h src/config/plugins.c \
	src/config/plugins.h src/config/providers.c src/config/providers.h src/config/push.c \
	src/config/push.h src/config/seasons.c src/config/seasons.h src/config/source.c \
	src/config/source.h src/config/webhooks.c src/config/webhooks.h src/contest/contestant.c \
	src/contest/contestant.h src/contest/program.c src/contest/program.h src/contest/referee.c \
	src/contest/referee.h src/contest/score.c src/contest/score.h src/contest/series.c \
	src/contest/series.h src/game/abort.c src/game/absence.c src/game/actors.c src/game/alarm.c \
	src/game/apply.c src/game/attendance.c src/game/bot.c src/game/chat.c src/game/checkpoint.c \
	src/game/checkpoint.h src/game/clock.c src/game/clock.h src/game/context.c src/game/copy.c \
	src/game/copy.h src/game/cycle.c src/game/defaults.c src/game/forecast.c src/game/game.c \
	src/game/game.h src/game/host.c src/game/inherit.c src/game/input.c src/game/input.h \
	src/game/internal.h src/game/menu.c src/game/menu.h src/game/offers.c src/game/orders.c \
	src/game/outcome.c src/game/outcome.h src/game/pace.c src/game/plan.c \
	src/game/proposal_rules.c src/game/proposals.c src/game/proposals.h src/game/proposals_save.c \
	src/game/query.c src/game/require.c src/game/result.c src/game/result.h src/game/revision.c \
	src/game/roles.c src/game/roster.c src/game/roster.h src/game/roster_save.c src/game/seating.c \
	src/game/setup.c src/game/snapshot.c src/game/spec.c src/game/spec.h \
	src/game/spec_timers.c src/game/spec_timers.h src/game/steer.c \
	src/game/teams.c src/game/timing.c src/game/timing_save.c src/game/traits.c src/game/traits.h \
	src/game/turn.c src/instance/apply.c src/instance/awaited.c src/instance/batch.c \
	src/instance/batch.h src/instance/chores.c src/instance/claims.c src/instance/claims.h \
	src/instance/configure.c src/instance/configure.h src/instance/convert.c \
	src/instance/convert.h src/instance/costs.c src/instance/events.c src/instance/followers.c \
	src/instance/halt.c src/instance/history.c src/instance/history.h src/instance/instance.c \
	src/instance/instance.h src/instance/internal.h src/instance/invitations.c \
	src/instance/invitations.h src/instance/journal.c src/instance/journal.h \
	src/instance/lifecycle.c src/instance/log.c src/instance/marks.c src/instance/marks.h \
	src/instance/notify.c src/instance/old_names.c src/instance/old_names.h src/instance/outbox.c \
	src/instance/past.c src/instance/past.h src/instance/play.c src/instance/progress.c \
	src/instance/recover.c src/instance/rejoin.c src/instance/repeat.c src/instance/rewind.c \
	src/instance/rewind.h src/instance/run.c src/instance/run.h src/instance/saves.c \
	src/instance/saves.h src/instance/scripts.c src/instance/scripts.h src/instance/step.h \
	src/instance/successors.c src/instance/view_files.c src/instance/view_files.h \
	src/lobby/admission.c src/lobby/admission.h src/lobby/board_games.c src/lobby/board_games.h \
	src/lobby/boards.c src/lobby/boards.h src/lobby/director.c src/lobby/director.h \
	src/lobby/entrants.c src/lobby/entrants.h src/lobby/field.c src/lobby/field.h \
	src/lobby/grouping.c src/lobby/grouping.h src/lobby/guests.c src/lobby/guests.h \
	src/lobby/knockout.c src/lobby/lookahead.c src/lobby/lookahead.h src/lobby/matching.c \
	src/lobby/matching.h src/lobby/matchmaker.c src/lobby/matchmaker.h src/lobby/pairing.c \
	src/lobby/pairing.h src/lobby/parties.c src/lobby/parties.h src/lobby/plan.c src/lobby/plan.h \
	src/lobby/rating.c src/lobby/rating.h src/lobby/reliability.c src/lobby/reliability.h \
	src/lobby/results.c src/lobby/results.h src/lobby/rounds.c src/lobby/scoring.c \
	src/lobby/scoring.h src/lobby/seasons.c src/lobby/seasons.h src/lobby/standings.c \
	src/lobby/standings.h src/lobby/swiss.c src/lobby/swiss.h src/lobby/tables.c \
	src/lobby/tables.h src/lobby/ties.c src/lobby/ties.h src/methods/accounts.c src/methods/auth.c \
	src/methods/identities.c src/methods/in_game.c src/methods/invite.c src/methods/lobby.c \
	src/methods/mail.c src/methods/making.c src/methods/match.c src/methods/methods.h \
	src/methods/metrics.c src/methods/moderation.c src/methods/passwords.c src/methods/play.c \
	src/methods/profile.c src/methods/proposals.c src/methods/push.c src/methods/saves.c \
	src/methods/server.c src/methods/standings.c src/methods/steer.c src/methods/tables.c \
	src/methods/tasks.c src/methods/tournaments.c src/net/admission.c src/net/connection.c \
	src/net/handshake.c src/net/headers.c src/net/http.c src/net/internal.h src/net/lines.c \
	src/net/listener.c src/net/mesh.c src/net/mesh.h src/net/net.h src/net/parser.c \
	src/net/parser.h src/net/proxy.c src/net/requests.c src/net/site.c src/net/site.h \
	src/net/sockets.c src/net/stream.c src/net/stream.h src/net/tls.c src/net/tls.h \
	src/net/views.c src/net/websocket.c src/notify/push_crypto.c src/notify/push_crypto.h \
	src/offline/checks.c src/offline/checks.h src/offline/match.c src/offline/match.h \
	src/offline/offline.c src/offline/offline.h src/offline/simulate.c src/offline/simulate.h \
	src/offline/verify.c src/protocol/messages.c src/protocol/messages.h \
	src/protocol/notifications.c src/protocol/notifications.h src/protocol/params.c \
	src/protocol/params.h src/protocol/seats.c src/protocol/seats.h src/protocol/state.c \
	src/protocol/state.h src/protocol/views.c src/protocol/views.h src/protocol/webhook.c \
	src/protocol/webhook.h src/rules/arena/arena.c src/rules/arena/arena.h src/rules/arena/bot.c \
	src/rules/arena/fighters.c src/rules/arena/internal.h src/rules/arena/moves.c \
	src/rules/arena/orders.c src/rules/arena/rehearsal.c src/rules/arena/round.c \
	src/rules/arena/show.c src/rules/catalog.c src/rules/catalog.h src/rules/tactics/attacks.c \
	src/rules/tactics/battle.c src/rules/tactics/battle.h src/rules/tactics/bot.c \
	src/rules/tactics/bot.h src/rules/tactics/data.c src/rules/tactics/data.h \
	src/rules/tactics/effects.c src/rules/tactics/feats.c src/rules/tactics/foretell.c \
	src/rules/tactics/handling.c src/rules/tactics/menu.c src/rules/tactics/movement.c \
	src/rules/tactics/orders.c src/rules/tactics/path.c src/rules/tactics/plan.c \
	src/rules/tactics/rolls.c src/rules/tactics/save.c src/rules/tactics/scenario.c \
	src/rules/tactics/schema.c src/rules/tactics/space.c src/rules/tactics/stealth.c \
	src/rules/tactics/survey.c src/rules/tactics/tactics.c src/rules/tactics/tactics.h \
	src/rules/tactics/view.c src/rules/tactics/worth.c src/runtime/alarms.c src/runtime/alarms.h \
	src/runtime/boot.c src/runtime/clock.c src/runtime/commit.c src/runtime/delivery.c \
	src/runtime/dispatch.c src/runtime/entries.c src/runtime/entries.h src/runtime/heartbeat.c \
	src/runtime/internal.h src/runtime/queues.c src/runtime/routing.c src/runtime/runtime.c \
	src/runtime/runtime.h src/runtime/searches.c src/runtime/shards.c src/runtime/shards.h \
	src/runtime/subscriptions.c src/runtime/sweep.c src/runtime/sweep.h src/sched/assign.c \
	src/sched/change.c src/sched/heap.c src/sched/internal.h src/sched/planned.c src/sched/save.c \
	src/sched/sched.c src/sched/sched.h src/sched/script.c src/sched/script.h src/script/api.c \
	src/script/arguments.c src/script/budget.c src/script/call.c src/script/codec.c \
	src/script/convert.c src/script/emit.c src/script/entry.c src/script/freeze.c \
	src/script/guard.c src/script/internal.h src/script/library.c src/script/listed.c \
	src/script/machine.c src/script/menu.c src/script/operators.c src/script/order.c \
	src/script/pack.c src/script/packed.h src/script/packed_hash.c src/script/pattern.c \
	src/script/pick.c src/script/players.c src/script/pool.c src/script/print.c \
	src/script/ruleset.c src/script/script.h src/script/spares.c src/script/state.c \
	src/script/tests.c src/script/turns.c src/script/watchdog.c src/script/write.c \
	src/server/server.c src/server/server.h src/session/answers.c src/session/call.c \
	src/session/call.h src/session/effects.c src/session/effects.h src/session/identity.c \
	src/session/intake.c src/session/method.h src/session/output.c src/session/output.h \
	src/session/presence.c src/session/reply.c src/session/request.c src/session/session.c \
	src/session/session.h src/session/share.c src/session/share.h src/session/shared.h \
	src/session/state.h src/session/tasks.c src/store/append.c src/store/append.h \
	src/store/backend.h src/store/chat.h src/store/copy.h src/store/db.h src/store/identities.h \
	src/store/lines.c src/store/lines.h src/store/lobby.h src/store/mail.h src/store/moderation.h \
	src/store/names.c src/store/names.h src/store/nodes.h src/store/old.h src/store/profiles.h \
	src/store/push.h src/store/records.c src/store/records.h src/store/seasons.h \
	src/store/sql/append.c src/store/sql/chat.c src/store/sql/copy.c src/store/sql/deliveries.c \
	src/store/sql/games.c src/store/sql/identities.c src/store/sql/journal.c src/store/sql/lobby.c \
	src/store/sql/mail.c src/store/sql/moderation.c src/store/sql/news.h src/store/sql/nodes.c \
	src/store/sql/old.c src/store/sql/players.c src/store/sql/profiles.c src/store/sql/push.c \
	src/store/sql/reports.c src/store/sql/results.c src/store/sql/row.c src/store/sql/schema.c \
	src/store/sql/schema.h src/store/sql/seasons.c src/store/sql/sql.c src/store/sql/sql.h \
	src/store/sql/standings.c src/store/sql/tables.c src/store/sql/tables.h \
	src/store/sql/tournaments.c src/store/sql/values.h src/store/sql/views.c \
	src/store/sqlite/backend.c src/store/sqlite/backup.c src/store/sqlite/bundles.c \
	src/store/sqlite/bundles.h src/store/sqlite/chunks.c src/store/sqlite/chunks.h \
	src/store/sqlite/connection.c src/store/sqlite/connection.h src/store/sqlite/schema.c \
	src/store/standings.h src/store/store.c src/store/store.h src/store/tournaments.h \
	src/timer/bank.c src/timer/bank.h src/timer/basic.c src/timer/calendar.c \
	src/timer/players_finished.c src/timer/quiet.c src/timer/quiet.h src/timer/schedule.c \
	src/timer/schedule.h src/timer/schedule_read.c src/timer/threshold.c src/timer/timers.h

if HAVE_POSTGRES
libturnhost_a_SOURCES += \
	src/store/postgres/backend.c src/store/postgres/connection.c src/store/postgres/connection.h \
	src/store/postgres/dial.c src/store/postgres/logs.c src/store/postgres/schema.c
endif

sbin_PROGRAMS = turnhostd
turnhostd_LDADD = $(LDADD) $(SYSTEMD_LIBS) $(AVAHI_LIBS)
turnhostd_SOURCES = \
	src/daemon/announce.c src/daemon/daemon.h src/daemon/discovery.c src/daemon/listeners.c \
	src/daemon/log.c src/daemon/loop.c src/daemon/main.c src/daemon/mesh.c src/daemon/reload.c \
	src/daemon/service.c src/daemon/sessions.c src/daemon/state_dir.c src/daemon/views.c \
	src/notify/compose.c src/notify/compose.h src/notify/format.c src/notify/format.h \
	src/notify/letter.c src/notify/letter.h src/notify/mailer.c src/notify/mailer.h \
	src/notify/news.c src/notify/news.h src/notify/post.c src/notify/post.h src/notify/push.c \
	src/notify/push.h src/notify/pusher.c src/notify/pusher.h src/notify/smtp.c src/notify/smtp.h \
	src/notify/webhooks.c src/notify/webhooks.h

bin_PROGRAMS = turnhostctl
turnhostctl_SOURCES = \
	src/ctl/accounts.c src/ctl/author.c src/ctl/calendar.c src/ctl/client.c src/ctl/cluster.c \
	src/ctl/ctl.h src/ctl/forecast.c src/ctl/games.c src/ctl/gym.c src/ctl/input.c \
	src/ctl/invitations.c src/ctl/main.c src/ctl/moderation.c src/ctl/output.c src/ctl/play.c \
	src/ctl/remote.c src/ctl/report.c src/ctl/report.h src/ctl/saves.c src/ctl/screen.c \
	src/ctl/screen.h src/ctl/simulate.c src/ctl/standings.c src/ctl/steer.c src/ctl/test.c \
	src/ctl/tournaments.c src/ctl/upgrade.c

dist_man_MANS = \
	man/turnhost-arena.6 man/turnhost-bots.7 man/turnhost-changes.7 man/turnhost-clients.7 \
	man/turnhost-cluster.7 man/turnhost-conquest.6 man/turnhost-games.6 man/turnhost-internals.7 \
	man/turnhost-league.7 man/turnhost-performance.7 man/turnhost-protocol.7 \
	man/turnhost-ruleset.7 man/turnhost-scheduler.7 man/turnhost-tactics.5 man/turnhost-tactics.6 \
	man/turnhost-timers.7 man/turnhost-web.7 man/turnhostctl.1 man/turnhostd.8 \
	man/turnhostd.conf.5

pkginclude_HEADERS = \
	src/include/turnhost/ruleset.h src/include/turnhost/settings.h \
	src/include/turnhost/timer.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = turnhost.pc

dist_pkgdata_DATA = conf/lan.conf conf/persistent.conf

bluffdir = $(pkgdatadir)/bluff
dist_bluff_DATA = \
	conf/games/bluff/rules.lua \
	conf/games/bluff/rules_test.lua \
	conf/games/bluff/view.css \
	conf/games/bluff/view.js

chessdir = $(pkgdatadir)/chess
dist_chess_DATA = \
	conf/games/chess/board.lua conf/games/chess/bot.lua conf/games/chess/capture.wav \
	conf/games/chess/evaluation.lua conf/games/chess/move.wav conf/games/chess/notation.lua \
	conf/games/chess/pieces.js conf/games/chess/record.js conf/games/chess/rules.lua \
	conf/games/chess/rules_test.lua conf/games/chess/view.css conf/games/chess/view.js

connect4dir = $(pkgdatadir)/connect4
dist_connect4_DATA = \
	conf/games/connect4/rules.lua \
	conf/games/connect4/rules_test.lua \
	conf/games/connect4/view.css \
	conf/games/connect4/view.js

conquestdir = $(pkgdatadir)/conquest
dist_conquest_DATA = \
	conf/games/conquest/rules.lua conf/games/conquest/view.css conf/games/conquest/view.js

heartsdir = $(pkgdatadir)/hearts
dist_hearts_DATA = \
	conf/games/hearts/bot.lua conf/games/hearts/redeal.lua conf/games/hearts/rules.lua \
	conf/games/hearts/rules_test.lua conf/games/hearts/view.css conf/games/hearts/view.js

spadesdir = $(pkgdatadir)/spades
dist_spades_DATA = \
	conf/games/spades/redeal.lua \
	conf/games/spades/rules.lua \
	conf/games/spades/rules_test.lua \
	conf/games/spades/view.css \
	conf/games/spades/view.js

werewolfdir = $(pkgdatadir)/werewolf
dist_werewolf_DATA = \
	conf/games/werewolf/roles.js \
	conf/games/werewolf/rules.lua \
	conf/games/werewolf/rules_test.lua \
	conf/games/werewolf/view.css \
	conf/games/werewolf/view.js

tictactoedir = $(pkgdatadir)/tictactoe
dist_tictactoe_DATA = \
	conf/games/tictactoe/rules.lua

systemdsystemunit_DATA = turnhostd.service
turnhostd.service: conf/turnhostd.service.in Makefile
	$(AM_V_GEN)sed -e 's|[@]sbindir@|$(sbindir)|' -e 's|[@]bindir@|$(bindir)|' \
		$(srcdir)/conf/turnhostd.service.in >$@

completiondir = $(datadir)/bash-completion/completions
completion_DATA = completions/turnhostd completions/turnhostctl
$(completion_DATA): conf/completion.bash
	$(AM_V_GEN)$(MKDIR_P) completions && cp -f $(srcdir)/conf/completion.bash $@

.PHONY: deb
deb: dist-gzip
	rm -rf .deb && mkdir .deb && tar -C .deb -xzf $(distdir).tar.gz
	cd .deb/$(distdir) && cp -R conf/debian debian && cp COPYING debian/copyright && \
		printf '%s\n\n  * %s\n\n -- %s  %s\n' 'turnhost ($(VERSION)) unstable; urgency=medium' \
			'Built from the source.' "$$(sed -n 's/^Maintainer: //p' debian/control)" \
			"$$(date -R)" >debian/changelog && \
		MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign
	mv .deb/turnhost_*.deb . && rm -rf .deb

authoringdir = $(pkgdatadir)/authoring
dist_authoring_DATA = \
	conf/authoring/template.conf conf/authoring/template.css conf/authoring/template.js \
	conf/authoring/template.lua conf/authoring/template_test.lua conf/authoring/testing.lua \
	conf/authoring/turnhost.d.lua

tacticsdir = $(pkgdatadir)/tactics
dist_tactics_DATA = \
	conf/games/tactics/actions.conf conf/games/tactics/creatures.conf \
	conf/games/tactics/scenarios.conf

webdir = $(pkgdatadir)/web
dist_web_DATA = \
	src/web/account.js src/web/app.js src/web/attention.js src/web/blocks.js src/web/boards.js \
	src/web/chatbox.js src/web/clock.js src/web/connection.js src/web/controls.js \
	src/web/creation.js src/web/dock.css src/web/dom.js src/web/entrance.js src/web/events.js \
	src/web/extras.js src/web/gestures.js src/web/graph.js src/web/guests.js src/web/hall.js \
	src/web/help.js src/web/history.js src/web/host.js src/web/hotseat.js src/web/icon-192.png \
	src/web/icon-512.png src/web/icon.svg src/web/index.html src/web/layouts.css src/web/lobby.js \
	src/web/log.css src/web/log.js src/web/mail.js src/web/menu.js src/web/news.js src/web/next.js \
	src/web/notices.js src/web/offers.js src/web/pages.css src/web/plain.css src/web/plain.js \
	src/web/playback.js src/web/player.js src/web/presets.js src/web/profile.js \
	src/web/proposals.js src/web/providers.js src/web/push.js src/web/remarks.js src/web/replay.js \
	src/web/report.js src/web/reports.js src/web/results.js src/web/saves.js src/web/screen.js \
	src/web/seats.js src/web/seek.js src/web/settings.js src/web/setup.js src/web/share.js \
	src/web/sheet.js src/web/sound.js src/web/stage.js src/web/standings.js src/web/standpoint.js \
	src/web/strip.js src/web/style.css src/web/table.css src/web/table.js src/web/tournament.css \
	src/web/tournament.js src/web/tournaments.js src/web/viewport.js src/web/words.js \
	src/web/worker.js

viewsdir = $(webdir)/views
dist_views_DATA = \
	src/web/views/arena.css \
	src/web/views/arena.js \
	src/web/views/tactics.css \
	src/web/views/tactics.js

tacticsviewdir = $(viewsdir)/tactics
dist_tacticsview_DATA = \
	src/web/views/tactics/choices.js src/web/views/tactics/map.js \
	src/web/views/tactics/words.js

clientsdir = $(pkgdatadir)/clients
dist_clients_DATA = src/clients/connection.js src/clients/package.json src/clients/pyproject.toml

pythonclientdir = $(clientsdir)/turnhost
dist_pythonclient_DATA = \
	src/clients/turnhost/__init__.py src/clients/turnhost/_transport.py \
	src/clients/turnhost/_views.py src/clients/turnhost/connection.py src/clients/turnhost/env.py \
	src/clients/turnhost/game.py src/clients/turnhost/policy.py src/clients/turnhost/py.typed \
	src/clients/turnhost/refusal.py

SYSTEM_TESTS = \
	tests/system/test_accounts.py tests/system/test_author_loop.py tests/system/test_authors.py \
	tests/system/test_choices.py tests/system/test_cluster.py tests/system/test_conquest.py \
	tests/system/test_database.py tests/system/test_defaults.py tests/system/test_discovery.py \
	tests/system/test_failover.py tests/system/test_fairness.py tests/system/test_folders.py \
	tests/system/test_gym.py tests/system/test_http.py tests/system/test_identities.py \
	tests/system/test_identity.py tests/system/test_install.py tests/system/test_isolation.py \
	tests/system/test_kills.py tests/system/test_lobby.py tests/system/test_lua.py \
	tests/system/test_mail.py tests/system/test_moderation.py tests/system/test_names.py \
	tests/system/test_package.py tests/system/test_passing.py tests/system/test_play.py \
	tests/system/test_postgres.py tests/system/test_proposals.py tests/system/test_protocol.py \
	tests/system/test_proxies.py tests/system/test_push.py tests/system/test_python_client.py \
	tests/system/test_released.py tests/system/test_results.py tests/system/test_rewind.py \
	tests/system/test_screens.py tests/system/test_search.py tests/system/test_seasons.py \
	tests/system/test_seats.py tests/system/test_second_thoughts.py tests/system/test_secrets.py \
	tests/system/test_service.py tests/system/test_steering.py tests/system/test_storage.py \
	tests/system/test_tables.py tests/system/test_tactics.py tests/system/test_teams.py \
	tests/system/test_threads.py tests/system/test_tools.py tests/system/test_tournaments.py \
	tests/system/test_turns.py tests/system/test_webhooks.py

WEB_TESTS = \
	tests/web/test_arena.js tests/web/test_chess.js tests/web/test_clients.js \
	tests/web/test_firefox.js tests/web/test_folders.js tests/web/test_gestures.js \
	tests/web/test_identity.js tests/web/test_intent.js tests/web/test_lan.js \
	tests/web/test_layout.js tests/web/test_league.js tests/web/test_patches.js \
	tests/web/test_providers.js tests/web/test_public.js tests/web/test_push.js \
	tests/web/test_reconnect.js tests/web/test_screens.js tests/web/test_scripts.js \
	tests/web/test_site.js tests/web/test_tables.js tests/web/test_tactics.js \
	tests/web/test_truth.js tests/web/test_views.js tests/web/test_ways.js

BROWSER_TESTS = $(WEB_TESTS)
DAEMON_TESTS = $(BROWSER_TESTS) $(SYSTEM_TESTS)
TESTS = tests/sim/sim tests/unit/unit $(DAEMON_TESTS)
TESTS += tests/clients/test_patches.js tests/fuzz/fuzz
TEST_EXTENSIONS = .py .js
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/.aux/tap-driver.sh
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(PYTHON) -B $(srcdir)/tests/system/tap.py
JS_LOG_DRIVER = $(LOG_DRIVER)
JS_LOG_COMPILER = node --test-reporter=tap
AM_TESTS_ENVIRONMENT = export TURNHOST_SOURCE='$(abs_srcdir)' TURNHOST_BUILD='$(abs_builddir)';

check_PROGRAMS = tests/sim/sim tests/fuzz/fuzz
tests_sim_sim_SOURCES = \
	tests/sim/audit.c tests/sim/cluster.h tests/sim/contestants.c tests/sim/contests.c \
	tests/sim/ledger.c tests/sim/main.c tests/sim/members.c tests/sim/members.h \
	tests/sim/messages.c tests/sim/mishaps.c tests/sim/model.c tests/sim/players.c \
	tests/sim/seasons.c tests/sim/seasons.h tests/sim/sim.h tests/sim/stored.c tests/sim/stored.h \
	tests/sim/tournaments.c tests/sim/tournaments.h tests/sim/visitors.c tests/sim/wires.c \
	tests/sim/world.c tests/support/disk.c tests/support/disk.h tests/support/jobs.c \
	tests/support/jobs.h tests/support/shared.c tests/support/shared.h
tests_fuzz_fuzz_SOURCES = \
	tests/fuzz/database.c tests/fuzz/files.c tests/fuzz/framing.c tests/fuzz/fuzz.h \
	tests/fuzz/links.c tests/fuzz/main.c tests/fuzz/requests.c tests/support/jobs.c \
	tests/support/jobs.h tests/support/shared.c tests/support/shared.h

.PHONY: fuzz
fuzz:
	$(srcdir)/tests/fuzz/run 600

SECONDS_OF_FAULTS = 60
.PHONY: faults
faults: all
	$(AM_TESTS_ENVIRONMENT) PYTHONPATH='$(srcdir)/tests/system' \
		$(PYTHON) -B $(srcdir)/tests/faults/faults.py $(SECONDS_OF_FAULTS) $(FAULTS)

if HAVE_CHECK
check_PROGRAMS += tests/unit/unit
tests_unit_unit_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_unit_unit_LDADD = $(LDADD) $(CHECK_LIBS)
tests_unit_unit_SOURCES = \
	src/notify/compose.c src/notify/letter.c src/notify/news.c src/notify/smtp.c \
	tests/support/disk.c tests/support/disk.h tests/support/jobs.c tests/support/jobs.h \
	tests/unit/database.c tests/unit/database.h tests/unit/field.c tests/unit/field.h \
	tests/unit/main.c tests/unit/rig.c tests/unit/rig.h tests/unit/searching.c \
	tests/unit/searching.h tests/unit/support.c tests/unit/support.h tests/unit/test_absence.c \
	tests/unit/test_arena.c tests/unit/test_balance.c tests/unit/test_bank.c \
	tests/unit/test_base.c tests/unit/test_calendar.c tests/unit/test_clock.c \
	tests/unit/test_config.c tests/unit/test_cost.c tests/unit/test_cycle.c \
	tests/unit/test_fault.c tests/unit/test_isolation.c tests/unit/test_journal.c \
	tests/unit/test_lease.c tests/unit/test_lobby.c tests/unit/test_long_games.c \
	tests/unit/test_mail.c tests/unit/test_patch.c tests/unit/test_pool.c tests/unit/test_push.c \
	tests/unit/test_replay.c tests/unit/test_sched.c tests/unit/test_sched_model.c \
	tests/unit/test_scripts.c tests/unit/test_search.c tests/unit/test_shares.c \
	tests/unit/test_store.c tests/unit/test_strength.c tests/unit/test_swiss.c \
	tests/unit/test_tactics.c tests/unit/test_tactics_play.c tests/unit/test_timer.c
else
tests/unit/unit:
	@echo 'The tests need Check: install it, and run configure again.' >&2; exit 1
endif

check_DATA = .node/installed stage

# An installed copy, for the tests that use one.
.PHONY: stage
stage: all
	$(AM_V_GEN)rm -rf .stage && $(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(abs_builddir)/.stage' >/dev/null

.node/installed: tests/web/package-lock.json
	$(AM_V_GEN)$(MKDIR_P) .node && cp -f $(srcdir)/tests/web/package*.json .node && \
		(cd .node && npm ci --silent --ignore-scripts) && touch $@

clean-local:
	rm -rf .node .stage .fuzz .peers

EXTRA_PROGRAMS = tests/bench/bench tests/bench/floor tests/bench/playouts tests/bench/uct
tests_bench_bench_SOURCES = tests/bench/bench.c tests/support/jobs.c tests/support/jobs.h
CLEANFILES = $(EXTRA_PROGRAMS) tests/bench/slow_disk.so $(systemdsystemunit_DATA) $(completion_DATA)

.PHONY: bench bench-cluster bench-peers
bench-cluster: all
	$(AM_TESTS_ENVIRONMENT) PYTHONPATH='$(srcdir)/tests/system' \
		$(PYTHON) -B $(srcdir)/tests/bench/cluster.py $(PARTS)

bench-peers: all $(EXTRA_PROGRAMS)
	$(AM_TESTS_ENVIRONMENT) PYTHONPATH='$(srcdir)/tests/system' \
		$(PYTHON) -B $(srcdir)/tests/bench/peers.py $(PARTS)

bench: all $(EXTRA_PROGRAMS)
	$(AM_TESTS_ENVIRONMENT) PYTHONPATH='$(abs_srcdir)/tests/system:$(abs_srcdir)/src/clients' \
		$(PYTHON) -B $(srcdir)/tests/bench/bench.py $(PARTS)

EXTRA_DIST = bootstrap $(SYSTEM_TESTS) $(WEB_TESTS)
EXTRA_DIST += \
	conf/completion.bash conf/debian/control conf/debian/postinst conf/debian/rules \
	conf/debian/turnhostd.conf conf/turnhostd.service.in tests/bench/bare.lua tests/bench/bench.py \
	tests/bench/board.lua tests/bench/bystander.py tests/bench/cluster.py tests/bench/conquest.py \
	tests/bench/duel.lua tests/bench/endless.lua tests/bench/measure.py tests/bench/mirrored.lua \
	tests/bench/named.lua tests/bench/peers.py tests/bench/peers/connect4.js \
	tests/bench/peers/duel.js tests/bench/peers/load.js tests/bench/peers/package.json \
	tests/bench/peers/players.js tests/bench/peers/rot.js tests/bench/peers/serve.js \
	tests/bench/released.py tests/bench/sizes.py tests/bench/slow.lua tests/bench/slow_disk.c \
	tests/bench/stockfish.py tests/bench/strength.py tests/bench/tactics.py \
	tests/bench/tournaments.py tests/bench/two_ply.lua tests/cases/calendar.json \
	tests/cases/patches.json tests/cases/scheduler.json tests/clients/package.json \
	tests/clients/test_patches.js tests/faults/faults.py tests/faults/rig.py \
	tests/fixtures/database-2-killed.tar.xz tests/fixtures/database-2-stopped.tar.xz \
	tests/fixtures/database-2.sql tests/fixtures/database-3-killed.tar.xz \
	tests/fixtures/database-4-killed.tar.xz tests/fixtures/database-4-names.tar.xz \
	tests/fixtures/database-4-results.tar.xz tests/fixtures/postgresql-1-killed.tar.xz \
	tests/fixtures/save-1-script.json tests/fixtures/save-1.json \
	tests/fuzz/corpus/config/bad-list-entry tests/fuzz/corpus/config/everything \
	tests/fuzz/corpus/config/script tests/fuzz/corpus/framing/http \
	tests/fuzz/corpus/framing/http-bodies tests/fuzz/corpus/framing/lines \
	tests/fuzz/corpus/framing/proxy-1 tests/fuzz/corpus/framing/proxy-2 \
	tests/fuzz/corpus/framing/websocket tests/fuzz/corpus/links/forwarding \
	tests/fuzz/corpus/requests/accounts tests/fuzz/corpus/requests/arena \
	tests/fuzz/corpus/requests/arena-sequential tests/fuzz/corpus/requests/conquest \
	tests/fuzz/corpus/requests/lobby tests/fuzz/corpus/requests/moderation \
	tests/fuzz/corpus/requests/rated tests/fuzz/corpus/requests/steering \
	tests/fuzz/corpus/requests/tactics tests/fuzz/corpus/requests/tictactoe \
	tests/fuzz/corpus/saves/arena tests/fuzz/corpus/saves/ranked tests/fuzz/corpus/saves/tactics \
	tests/fuzz/corpus/saves/tictactoe tests/fuzz/corpus/schedules/days \
	tests/fuzz/corpus/schedules/elapsed tests/fuzz/corpus/schedules/quiet \
	tests/fuzz/corpus/tactics/small tests/fuzz/run tests/games/ledger.lua \
	tests/games/length_test.lua tests/games/maze.lua tests/games/scribble.lua \
	tests/games/spoils.lua tests/games/turns_test.lua tests/leaks.supp tests/races.supp \
	tests/system/balancer.py tests/system/duel.py tests/system/harness.py tests/system/manual.py \
	tests/system/namespaces.py tests/system/nodes.py tests/system/postgres.py \
	tests/system/provider.py tests/system/proxy.py tests/system/receivers.py tests/system/relay.py \
	tests/system/scripts.py tests/system/tap.py tests/system/websocket.py tests/web/harness.js \
	tests/web/package-lock.json tests/web/package.json tests/web/players.js
