/* Checking and hashing passwords, which has a thread of its own. */
#include "accounts/players.h"
#include "methods/methods.h"
#include "session/state.h"

typedef struct {
    char *name;    /* whose password was given, or NULL */
    bool is_known; /* there is such a player */
    th_password_work work;
    th_password_handler *next;
} proof;

static void free_proof(void *state)
{
    g_autofree proof *p = state;

    g_free(p->name);
    th_password_clear(&p->work);
}

static const char *address_of(const th_call *call)
{
    return call->who->address ? call->who->address : "admin socket";
}

static bool refuse(th_call *call)
{
    const proof *p = call->state;

    /* An unknown name may be a password typed in the wrong place. */
    th_log(&call->server->log, TH_WARNING, "a wrong password for %s, from %s",
           p->is_known ? p->name : "an unknown name", address_of(call));
    return th_call_fail(call, TH_UNAUTHENTICATED,
                        th_get_text(call->params, "name") ? "The name or the password is wrong."
                                                          : "The password is wrong.");
}

/* The password may have changed while it was being checked. */
static bool use_proof(th_call *call)
{
    const proof *p = call->state;
    g_auto(th_player) player = {0};

    if (p->name && (!th_db_player_by_name(call->db, p->name, call->now.wall_ms, &player) ||
                    g_strcmp0(p->work.stored, player.password) != 0))
        return th_call_then(call, TH_ON_LOOP, refuse);
    return p->next(call, &player, p->work.hash);
}

static bool hash(th_call *call)
{
    proof *p = call->state;

    th_password_run(&p->work);
    if (p->name && !p->work.matches)
        return th_call_then(call, TH_ON_LOOP, refuse);
    if (p->name)
        th_guesses_refund(call->server->guesses, address_of(call), p->name);
    if (p->work.wanted && !p->work.hash)
        return th_call_fail(call, TH_UNAVAILABLE,
                            "The server is short of memory; try again shortly.");
    return th_call_then(call, TH_IN_COMMIT, use_proof);
}

bool th_call_may_hash(th_call *call)
{
    int most = call->config->limits.password_queue;

    return !most || !call->who->address || call->server->hasher.calls < most ||
           th_call_fail_for_now(call, TH_SECOND_MS, "sign-ins at once", "password_queue");
}

static void keep(th_call *call, proof p)
{
    th_call_keep(call, g_memdup2(&p, sizeof p), free_proof);
}

bool th_call_hash(th_call *call, const char *wanted, th_password_handler *next)
{
    keep(call, (proof){.work = th_password_prepare(NULL, NULL, wanted), next});
    return th_call_may_hash(call) && th_call_then(call, TH_ON_HASHER, hash);
}

/* The player has only a name if there is no such player. */
static bool try_password(th_call *call, const th_player *player, const char *given,
                         const char *wanted, th_password_handler *next)
{
    if (!th_call_may_hash(call))
        return false;
    int64_t wait_ms =
        th_guesses_take(call->server->guesses, address_of(call), player->name, call->now.steady_ms);
    if (wait_ms > 0)
        return th_call_fail_for_now(call, wait_ms, "failed sign-ins",
                                    call->who->address ? "failed_logins_per_hour" : NULL);
    keep(call, (proof){g_strdup(player->name), player->id != 0,
                       th_password_prepare(player->password, given, wanted), next});
    return player->password ? th_call_then(call, TH_ON_HASHER, hash)
                            : th_call_then(call, TH_ON_LOOP, refuse);
}

bool th_call_log_in(th_call *call, const char *name, const char *given, th_password_handler *next)
{
    g_auto(th_player) player = {0};

    if (!th_db_player_by_name(call->db, name, call->now.wall_ms, &player))
        player.name = g_strdup(name);
    return try_password(call, &player, given, NULL, next);
}

bool th_call_prove_caller(th_call *call, const char *given, const char *wanted,
                          th_password_handler *next)
{
    g_auto(th_player) player = {0};

    if (!th_players_read_caller(call->db, call->who->player, &player, th_call_error(call)))
        return false;
    if (th_player_is_guest(&player))
        return th_call_fail(call, TH_FORBIDDEN,
                            "A guest has no password; auth.register gives your name one.");
    if (!player.password)
        return th_call_fail(call, TH_FORBIDDEN,
                            "You sign in elsewhere, and have no password here.");
    return try_password(call, &player, given, wanted, next);
}

static bool go_on_unproved(th_call *call)
{
    g_auto(th_player) player = {0};

    return th_players_read_caller(call->db, call->who->player, &player, th_call_error(call)) &&
           ((const proof *)call->state)->next(call, &player, NULL);
}

bool th_call_confirm_caller(th_call *call, th_password_handler *next)
{
    const char *given = th_get_text(call->params, "password");
    g_auto(th_player) player = {0};

    if (!th_players_read_caller(call->db, call->who->player, &player, th_call_error(call)))
        return false;
    if (!th_player_uses_password(call->config, &player)) {
        keep(call, (proof){.next = next});
        return th_call_then(call, TH_IN_COMMIT, go_on_unproved);
    }
    return given ? try_password(call, &player, given, NULL, next)
                 : th_fail_parameter(th_call_error(call), "password",
                                     "is missing: your account has one.");
}
