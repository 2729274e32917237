#include "lobby/entrants.h"

#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "lobby/admission.h"
#include "lobby/field.h"
#include "lobby/rating.h"
#include "lobby/ties.h"

#define MAX_UNFINISHED 1000
#define MAX_ENTRANTS 2000
#define MAX_ROUND_ROBIN_ENTRANTS 100

/* As for a game, an unlisted tournament's id is a secret. */
#define ID_BYTES 3
#define SECRET_ID_BYTES 10
#define MAX_ID_STEM (TH_MAX_ID - 2 * SECRET_ID_BYTES - 1)

const char *const th_format_names[] = {"round_robin", "swiss", "knockout", NULL};

static int count_sides(const json_t *preset)
{
    json_int_t seats = th_get_integer(preset, "seats");
    int sides = 0;
    size_t index;
    json_t *team;

    json_array_foreach(json_object_get(preset, "teams"), index, team) {
        bool has_player = false;
        for (size_t i = 0; i < json_array_size(team); i++)
            has_player |= json_integer_value(json_array_get(team, i)) <= seats;
        sides += has_player;
    }
    return sides ? sides : (int)seats;
}

bool th_tournament_check_preset(th_tournament *t, const json_t *preset, th_error *error)
{
    int seats = (int)th_get_integer(preset, "seats");

    if (!preset)
        return th_fail(error, TH_NOT_FOUND, "There is no preset \"%.64s\"; server.info lists them.",
                       t->preset);
    if (!th_entry_has_time_limit(preset))
        return th_fail(error, TH_CONFLICT,
                       "A tournament needs a preset with a time limit; give the timer of \"%s\" a "
                       "max_length, or use a bank.",
                       t->preset);
    if (count_sides(preset) < 2 || seats > TH_MAX_TABLE_SEATS)
        return th_fail(error, TH_CONFLICT,
                       "A tournament needs a preset with 2 to %d seats for players, who are not "
                       "all in one team.",
                       TH_MAX_TABLE_SEATS);
    if (t->seats && (t->seats != seats || t->sides != count_sides(preset)))
        return th_fail(error, TH_CONFLICT,
                       "The preset \"%s\" no longer has the %d seats or the teams that this "
                       "tournament was made for.",
                       t->preset, t->seats);
    t->seats = seats;
    t->sides = count_sides(preset);
    return true;
}

bool th_tournament_create(th_db *db, const th_config *config, th_tournament *t, th_error *error)
{
    const json_t *preset = json_object_get(config->presets, t->preset);

    if (!th_tournament_check_preset(t, preset, error))
        return false;
    if (th_db_count_unfinished_tournaments(db) >= MAX_UNFINISHED)
        return th_fail(error, TH_TOO_LARGE, "At most %d tournaments can be unfinished at once.",
                       MAX_UNFINISHED);
    t->is_unlisted = th_get_boolean(preset, "unlisted");
    t->title = t->title ? t->title : g_strdup(th_get_text(preset, "title"));
    t->rounds = t->last_round;
    while (!t->id || th_db_find_tournament(db, t->id)) {
        g_autofree char *suffix = th_secret_new(t->is_unlisted ? SECRET_ID_BYTES : ID_BYTES);
        g_free(t->id);
        t->id = g_strdup_printf("%.*s-%s", MAX_ID_STEM, t->preset, suffix);
    }
    th_db_put_tournament(db, t);
    th_db_add_review(db, t->key);
    return true;
}

static bool is_unfinished(const th_tournament *t, th_error *error)
{
    return t->status != TH_OVER || th_fail(error, TH_CONFLICT, "This tournament is over.");
}

static bool takes_entries(const th_tournament *t, th_error *error)
{
    if (t->status == TH_RUNNING && t->format == TH_KNOCKOUT)
        return th_fail(error, TH_CONFLICT, "This knockout has begun, so it takes no more players.");
    return t->status != TH_RUNNING || !t->last_round || t->round < t->last_round ||
           th_fail(error, TH_CONFLICT, "This tournament's last round has begun.");
}

bool th_tournament_has_room(const th_tournament *t, int players, th_error *error)
{
    int most = t->format == TH_ROUND_ROBIN ? MAX_ROUND_ROBIN_ENTRANTS : MAX_ENTRANTS;

    return players <= most || th_fail(error, TH_TOO_LARGE,
                                      "A tournament of this format has at most %d players.", most);
}

/* Only the boards tell whether they have been absent too often. */
static bool is_in(th_db *db, const th_tournament *t, const th_entrant *entrant)
{
    if (entrant->state != TH_ENTERED || t->status == TH_WAITING)
        return entrant->state == TH_ENTERED;

    g_autoptr(th_field) field = th_field_read(db, t->key);
    return field && th_competitor_is_in(th_field_find(field, entrant->player));
}

bool th_tournament_enter(th_db *db, const th_config *config, th_tournament *t,
                         const th_player *player, bool is_organisers, int64_t now_ms,
                         th_error *error)
{
    const json_t *preset = json_object_get(config->presets, t->preset);
    th_entrant entrant = {player->id};
    bool is_known = th_db_get_entrant(db, t->key, player->id, &entrant);

    if (!is_unfinished(t, error) || !th_admission_may_seat(preset, player, error))
        return false;
    if (is_known && is_in(db, t, &entrant))
        return true;
    if (entrant.state == TH_IS_REMOVED && !is_organisers)
        return th_fail(error, TH_FORBIDDEN, "You have been removed from this tournament.");
    if (!takes_entries(t, error) ||
        (!is_known && !th_tournament_has_room(t, th_db_count_entrants(db, t->key) + 1, error)) ||
        (!is_organisers && !th_admission_is_eligible(db, preset, player->id, now_ms, error)))
        return false;
    entrant.state = TH_ENTERED;
    entrant.since = t->round + 1;
    th_db_put_entrant(db, t->key, &entrant);
    /* Coming back does not count as a change, or one player could hold up a pairing for ever. */
    if (!is_known && t->status == TH_RUNNING)
        th_db_put_tournament(db, t);
    return true;
}

bool th_tournament_withdraw(th_db *db, const th_tournament *t, int64_t player, bool is_organisers,
                            th_error *error)
{
    th_entrant entrant;

    if (!is_unfinished(t, error))
        return false;
    if (!th_db_get_entrant(db, t->key, player, &entrant))
        return !is_organisers ||
               th_fail(error, TH_NOT_FOUND, "That player has not entered this tournament.");
    if (entrant.state == TH_IS_REMOVED)
        return true;
    entrant.state = is_organisers ? TH_IS_REMOVED : TH_HAS_LEFT;
    if (t->status == TH_WAITING && !is_organisers)
        th_db_delete_entrant(db, t->key, player);
    else
        th_db_put_entrant(db, t->key, &entrant);
    return true;
}

static int64_t rating_of(const th_competitor *c)
{
    return c->entrant.rating < 0 ? th_readable_rating(TH_FIRST_MU, TH_FIRST_SIGMA)
                                 : c->entrant.rating;
}

static int by_rating(const void *first, const void *second)
{
    int64_t a = rating_of(*(th_competitor *const *)first);
    int64_t b = rating_of(*(th_competitor *const *)second);

    return (a < b) - (a > b);
}

bool th_tournament_start(th_db *db, const th_config *config, th_tournament *t, th_error *error)
{
    if (t->status != TH_WAITING)
        return is_unfinished(t, error) &&
               th_fail(error, TH_CONFLICT, "This tournament has begun already.");
    if (!th_tournament_check_preset(t, json_object_get(config->presets, t->preset), error))
        return false;

    g_autoptr(th_field) field = th_field_read(db, t->key);
    g_autoptr(GPtrArray) players = field ? th_field_rank(field) : g_ptr_array_new();
    if ((int)players->len < t->seats)
        return th_fail(error, TH_CONFLICT, "This tournament needs %d players or more, and has %u.",
                       t->seats, players->len);
    g_ptr_array_sort(players, by_rating);
    for (guint i = 0; i < players->len; i++) {
        th_entrant *entrant = &((th_competitor *)players->pdata[i])->entrant;
        entrant->seed = (int)i + 1;
        th_db_put_entrant(db, t->key, entrant);
    }
    t->status = TH_RUNNING;
    t->last_round = MIN(t->last_round, th_most_rounds(t, (int)players->len));
    t->rounds = t->last_round ? t->last_round : th_expected_rounds(t, (int)players->len);
    t->last_round = t->format == TH_SWISS ? t->rounds : t->last_round;
    th_db_put_tournament(db, t);
    th_db_add_review(db, t->key);
    return true;
}

void th_tournament_tell(th_db *db, const th_config *config, const th_tournament *t, th_mail news)
{
    json_auto_t *details =
        json_pack("{ss ss si}", "tournament", t->id, "title", t->title, "round", t->round);
    g_autofree char *body = th_json_text(details);

    news.body = body;
    if (config->mail.relay)
        th_db_put_news(db, -t->key, &news, config->mail.gather_ms);
    th_db_put_push(db, -t->key, &news);
}

static void tell_of_cancellation(th_db *db, const th_config *config, const th_tournament *t,
                                 int64_t now_ms)
{
    g_autoptr(GArray) entrants = th_db_read_entrants(db, t);

    for (guint i = 0; i < entrants->len; i++) {
        const th_entrant *one = &g_array_index(entrants, th_entrant, i);
        if (one->state == TH_ENTERED)
            th_tournament_tell(db, config, t,
                               (th_mail){0, one->player, TH_MAIL_CANCELLATION, .at_ms = now_ms});
    }
}

bool th_tournament_cancel(th_db *db, const th_config *config, th_tournament *t, int64_t now_ms,
                          th_error *error)
{
    if (!t->is_cancelled && !t->has_open_boards && !is_unfinished(t, error))
        return false;
    if (!t->is_cancelled)
        tell_of_cancellation(db, config, t, now_ms);
    t->status = TH_OVER;
    t->is_cancelled = true;
    th_db_put_tournament(db, t);
    th_db_add_review(db, t->key);
    return true;
}
