/* Three who play contests from presets: a cheater, who makes each game and then tries every method
 * on it, and two who play fair and seldom agree to anything. */
#include "methods/methods.h"
#include "session/call.h"
#include "sim.h"

#include <string.h>

#define ONE_OF(s, list) (list)[sim_below(s, G_N_ELEMENTS(list))]

static const char *const presets[] = {"c-tictactoe", "c-arena",  "c-ledger",  "c-bluff",
                                      "c-connect4",  "c-spades", "c-werewolf"};

static const char *any_kind(sim *s)
{
    return th_proposal_kind_names[sim_below(s, TH_PROPOSAL_KINDS)];
}

static json_t *invent_text(sim *s, const char *name)
{
    static const char *const channels[] = {"village", "wolves", "dead", "spectators"};

    if (strcmp(name, "kind") == 0)
        return json_string(any_kind(s));
    if (strcmp(name, "by") == 0)
        return json_sprintf("%" G_GINT64_FORMAT "ms", s->unit_ms);
    if (strcmp(name, "channel") == 0)
        return json_string(ONE_OF(s, channels));
    if (strcmp(name, "player") == 0)
        return json_string(s->clients[CHEATER + sim_below(s, CONTESTANTS)].name);
    return json_string(strcmp(name, "preset") == 0 ? ONE_OF(s, presets) : "s");
}

static json_t *invent_action(sim *s)
{
    static const char *const replies[] = {"challenge", "coin"};
    const char *game = s->contest.game;

    if (g_str_has_prefix(game, "c-arena"))
        return json_pack("{ss}", "type", "guard");
    if (g_str_has_prefix(game, "c-bluff"))
        return sim_below(s, 3)
                   ? json_pack("{ss si}", "type", "claim", "number", 1 + sim_below(s, 6))
                   : json_pack("{ss}", "type", ONE_OF(s, replies));
    if (g_str_has_prefix(game, "c-spades"))
        return json_pack("{si}", sim_below(s, 2) ? "bid" : "card", 1 + sim_below(s, 13));
    if (g_str_has_prefix(game, "c-werewolf"))
        return json_pack("{si}", "target", sim_below(s, 6));
    if (g_str_has_prefix(game, "c-connect4"))
        return json_pack("{si}", "column", 1 + sim_below(s, 4));
    return json_pack("{si si}", "row", 1 + sim_below(s, 3), "column", 1 + sim_below(s, 3));
}

/* A value that may well be accepted. */
static json_t *invent(sim *s, const th_param *param)
{
    const sim_contest *now = &s->contest;

    switch (param->type) {
    case TH_P_TEXT:
        return invent_text(s, param->name);
    case TH_P_INTEGER:
        if (strcmp(param->name, "turn") == 0)
            return json_integer(MAX(now->turn - (sim_below(s, 4) == 0), 1));
        return json_integer(strcmp(param->name, "proposal") == 0 ? now->proposal
                                                                 : 1 + sim_below(s, 3));
    case TH_P_BOOLEAN:
        return json_boolean(sim_below(s, 4));
    case TH_P_SEATS:
        return json_pack("[i]", 1 + sim_below(s, 2));
    default:
        return invent_action(s);
    }
}

/* From the server's own tables, so that a new method is tried too. Signing out would be no use. */
static const th_method *any_method(sim *s)
{
    static const th_method *const tables[] = {
        th_lobby_methods,      th_play_methods,  th_save_methods,     th_save_methods,
        th_server_methods,     th_steer_methods, th_proposal_methods, th_proposal_methods,
        th_moderation_methods, th_invite_methods};
    const th_method *table = ONE_OF(s, tables);
    int count = 0;

    while (table[count].name)
        count++;
    return &table[sim_below(s, count)];
}

static void cheat(sim_client *c)
{
    sim *s = c->sim;
    const th_method *method = any_method(s);
    json_t *params = json_pack("{ss*}", "game", method->target ? s->contest.game : NULL);

    for (const th_param *p = method->params; p < method->params + TH_MAX_PARAMS && p->name; p++) {
        if (strcmp(p->name, "key") != 0 && strcmp(p->name, "password") != 0 &&
            (!p->optional || sim_below(s, 3)))
            json_object_set_new(params, p->name, invent(s, p));
    }
    sim_ask(c, method->name, params);
}

static void give_consent(sim_client *c, json_t *params)
{
    sim *s = c->sim;
    int deed = sim_below(s, 10);
    const char *kind = deed < 5 && s->contest.kind ? s->contest.kind : any_kind(s);

    contests_consent(s, c->name, deed < 8 ? kind : deed == 8 ? "agree" : "resign");
    if (deed < 5)
        json_object_update_new(
            params, json_pack("{sI sb}", "proposal", (json_int_t)s->contest.proposal, "yes", true));
    else if (deed < 8)
        json_object_update_new(
            params,
            json_pack("{ss ss* so*}", "kind", kind, "by", strcmp(kind, "extend") == 0 ? "1m" : NULL,
                      "seat",
                      strcmp(kind, "remove") == 0 ? json_integer(1 + sim_below(s, 2)) : NULL));
    else if (deed == 8)
        json_object_set_new(params, "on", json_true());
    sim_ask(c,
            deed < 5    ? "game.vote"
            : deed < 8  ? "game.propose"
            : deed == 8 ? "game.agree"
                        : "game.resign",
            params);
}

static void play_fair(sim_client *c, json_t *params)
{
    sim *s = c->sim;
    int deed = sim_below(s, 20);

    if (deed < 7) {
        sim_ask(c, "game.join", params);
    } else if (deed < 9) {
        json_object_update_new(params,
                               json_pack("{ss so*}", "text", "s", "channel",
                                         sim_below(s, 2) ? invent_text(s, "channel") : NULL));
        sim_ask(c, "game.chat", params);
    } else if (deed < 17) {
        json_object_update_new(params, json_pack("{sI so}", "turn", (json_int_t)s->contest.turn,
                                                 "action", invent_action(s)));
        sim_ask(c, "game.act", params);
    } else if (deed == 17) {
        json_object_set_new(params, "on", json_boolean(sim_below(s, 3) == 0));
        sim_ask(c, "game.autopilot", params);
    } else {
        give_consent(c, params);
    }
}

void contestant_stir(sim_client *c)
{
    sim *s = c->sim;
    bool is_cheater = c == &s->clients[CHEATER];

    if (is_cheater && (!s->contest.game[0] || sim_below(s, s->contest.is_over ? 15 : 150) == 0))
        sim_ask(c, "game.create", json_pack("{ss}", "preset", ONE_OF(s, presets)));
    else if (is_cheater && sim_below(s, 4))
        cheat(c);
    else if (s->contest.game[0])
        play_fair(c, json_pack("{ss}", "game", s->contest.game));
}

void contestant_judge(sim_client *admin)
{
    sim *s = admin->sim;
    json_t *params = json_pack("{ss}", "game", s->contest.game);
    bool ends = sim_below(s, 2);

    if (sim_below(s, 3) == 0) {
        json_object_set_new(params, "seq",
                            json_integer((1 + sim_below(s, 10)) * TH_SEQ_STEP + sim_below(s, 2)));
        sim_ask(admin, "moderation.redact", params);
        return;
    }
    contests_consent(s, "admin", ends ? "end" : "rollback");
    json_object_update_new(params, ends ? json_pack("{s[i]}", "winners", 1 + sim_below(s, 2))
                                        : json_pack("{si}", "turn", 1 + sim_below(s, 3)));
    sim_ask(admin, ends ? "admin.end" : "admin.rollback", params);
}

void contestant_hears(sim_client *c, const json_t *message)
{
    sim_contest *now = &c->sim->contest;
    const json_t *params = json_object_get(message, "params");
    const json_t *told = params ? params : json_object_get(message, "result");
    const char *method = params ? NULL : th_get_text(c->request, "method");
    const char *next = g_strcmp0(method, "game.create") == 0 ? th_get_text(told, "game")
                       : params                              ? th_get_text(told, "rematch")
                                                             : NULL;

    if (next) {
        *now = (sim_contest){.turn = 1};
        g_strlcpy(now->game, next, sizeof now->game);
    }
    if (g_strcmp0(th_get_text(told, "game"), now->game) != 0)
        return;
    const json_t *proposal = json_array_get(json_object_get(told, "proposals"), 0);
    if (json_object_get(told, "began"))
        now->turn = th_get_integer(told, "turn");
    if (json_object_get(told, "winners"))
        now->is_over = json_is_array(json_object_get(told, "winners"));
    if (proposal) {
        now->proposal = th_get_integer(proposal, "proposal");
        now->kind = g_intern_string(th_get_text(proposal, "kind"));
    }
}
