/* The part of a game that is its proposals. */
#include "game/internal.h"

#define SEAT_ROW(type)                                                                             \
    {                                                                                              \
        TH_FIELD(type, seat, TH_INTEGER), .required = true, .min = 1, .max = TH_MAX_SEATS          \
    }

static const th_setting open_fields[] = {
    {TH_FIELD(th_proposal, id, TH_INTEGER), .required = true, .min = 1, .max = TH_MAX_EXACT},
    {TH_FIELD(th_proposal, kind, TH_CHOICE), .required = true, .choices = th_proposal_kind_names},
    SEAT_ROW(th_proposal),
    {TH_FIELD(th_proposal, turn, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_proposal, expires_ms, TH_INTEGER), .min = -TH_MAX_EXACT, .max = TH_MAX_EXACT},
    {TH_FIELD(th_proposal, by_ms, TH_INTEGER), .max = TH_MAX_DURATION_MS},
    {TH_FIELD(th_proposal, in_days, TH_BOOLEAN)},
    {TH_FIELD(th_proposal, back_to, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_proposal, reveals_nothing, TH_BOOLEAN)},
    {TH_FIELD(th_proposal, target, TH_INTEGER), .max = TH_MAX_SEATS},
    {0},
};

static const th_setting cooldown_fields[] = {
    SEAT_ROW(th_cooldown),
    {TH_FIELD(th_cooldown, kind, TH_CHOICE), .required = true, .choices = th_proposal_kind_names},
    {TH_FIELD(th_cooldown, failures, TH_INTEGER), .max = 10},
    {TH_FIELD(th_cooldown, until_ms, TH_INTEGER), .min = -TH_MAX_EXACT, .max = TH_MAX_EXACT},
    {0},
};

static const th_setting proposals_fields[] = {
    {"last_id", TH_INTEGER, .max = TH_MAX_EXACT / 2},
    {"open", TH_GROUP, .list = TH_PROPOSAL_KINDS, .members = open_fields},
    {"cooldowns", TH_GROUP, .list = (size_t)TH_PROPOSAL_KINDS * TH_MAX_SEATS,
     .members = cooldown_fields},
    {0},
};

th_proposals *th_proposals_of(th_game *game)
{
    if (!game->proposals) {
        game->proposals = g_new0(th_proposals, 1);
        game->proposals->cooldowns = g_array_new(FALSE, FALSE, sizeof(th_cooldown));
    }
    return game->proposals;
}

void th_proposals_clear(th_game *game)
{
    if (game->proposals)
        g_array_unref(game->proposals->cooldowns);
    g_clear_pointer(&game->proposals, g_free);
}

json_t *th_proposals_save(const th_game *game)
{
    const th_proposals *all = game->proposals;

    if (!all)
        return NULL;
    json_t *open = json_array();
    json_t *cooldowns = json_array();
    for (th_proposal_kind kind = 0; kind < TH_PROPOSAL_KINDS; kind++) {
        if (all->open[kind].id)
            json_array_append_new(open, th_settings_write(open_fields, &all->open[kind]));
    }
    for (guint i = 0; i < all->cooldowns->len; i++)
        json_array_append_new(
            cooldowns,
            th_settings_write(cooldown_fields, &g_array_index(all->cooldowns, th_cooldown, i)));
    return json_pack("{sI so so}", "last_id", (json_int_t)all->last_id, "open", open, "cooldowns",
                     cooldowns);
}

void th_proposals_load(th_game *game, const json_t *saved, th_check *check)
{
    size_t index;
    json_t *item;

    if (!saved)
        return;
    th_proposals_of(game)->last_id = th_get_integer(saved, "last_id");
    json_array_foreach(json_object_get(saved, "open"), index, item) {
        th_proposal p = {0};
        th_settings_read(open_fields, item, &p);
        if (th_roster_seat(&game->roster, p.seat))
            game->proposals->open[p.kind] = p;
        else
            th_check_fail(check, "proposals", "must be from seats that are taken");
    }
    json_array_foreach(json_object_get(saved, "cooldowns"), index, item) {
        th_cooldown one = {0};
        th_settings_read(cooldown_fields, item, &one);
        g_array_append_val(game->proposals->cooldowns, one);
    }
}

static const th_setting fields[] = {
    {"proposals", TH_GROUP, .members = proposals_fields},
    {"rematch", TH_TEXT, .min = 1, .max = 256},
    {0},
};

static void save(const th_game *game, json_t *saved)
{
    json_object_update_new(saved, json_pack("{so* ss*}", "proposals", th_proposals_save(game),
                                            "rematch", game->rematch));
}

static void load(th_game *game, json_t *saved, th_check *check)
{
    th_proposals_load(game, json_object_get(saved, "proposals"), check);
    game->rematch = g_strdup(th_get_text(saved, "rematch"));
}

static void clear(th_game *game)
{
    th_proposals_clear(game);
    g_free(game->rematch);
}

const th_part th_proposals_part = {fields, save, load, .clear = clear};
