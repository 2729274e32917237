#include "contest/series.h"

#include "contest/referee.h"
#include "contest/score.h"

/* No game begins so far ahead of one that is still being played. */
#define WINDOW 1024

typedef struct {
    const th_series *series;
    void (*take)(void *context, const th_played *game);
    void *context;
    int seats;
    int period;  /* games after which all players are back in their seats */
    int *firsts; /* for each player, the first that has its name */
    bool has_programs;

    GMutex lock;
    GCond moved;
    int64_t begun, taken, last; /* games; none is begun after the last */
    th_played *waiting[WINDOW];
} run;

static const th_contestant *player_of(const th_series *series, guint index)
{
    return &g_array_index(series->players, th_contestant, index);
}

guint th_series_place_at(const th_series *series, int shift, int seat)
{
    int seats = th_entry_seat_count(series->entry);

    return (guint)((seat - 1 - shift + seats) % seats);
}

static guint player_at(const th_series *series, int shift, int seat)
{
    return th_series_place_at(series, shift, seat) % series->players->len;
}

static void free_played(th_played *played)
{
    th_simulation_clear(&played->simulation);
    json_decref(played->winners);
    json_decref(played->result);
    json_decref(played->summary);
    json_decref(played->forfeits);
    g_free(played->bots);
    g_free(played->scores);
    g_free(played->trace);
    g_free(played);
}

static void sum_up(const run *r, th_played *played)
{
    g_autoptr(th_game) game = g_steal_pointer(&played->simulation.game);
    guint count = r->series->players->len;
    int *bots = played->bots = g_new0(int, r->seats + 1);

    played->winners = json_incref((json_t *)th_game_winners(game));
    played->result = th_game_result(game, TH_MAX_SEATS);
    played->summary = th_game_result(game, TH_SUMMARY_SEATS);
    played->trace = th_game_take_trace(game);
    played->scores = g_new(double, count);
    for (int seat = 1; count > 0 && seat <= r->seats; seat++)
        bots[seat] = r->firsts[player_at(r->series, played->shift, seat)];
    for (guint i = 0; i < count; i++)
        played->scores[i] = r->period > 1 ? th_score_of_game(game, bots, (int)i) : -1;
}

/* programs is by place. */
static th_played *play(const run *r, int64_t number, th_program *const *programs)
{
    const th_series *series = r->series;
    g_autofree char *seed = g_strdup_printf("%s/%d", series->seed, (int)(number / r->period));
    g_autofree th_contestant *players =
        series->players->len ? g_new0(th_contestant, r->seats + 1) : NULL;
    g_autofree th_program **seated = g_new0(th_program *, r->seats + 1);
    th_played *played = g_new(th_played, 1);

    *played = (th_played){{series->catalog, series->entry, seed, number, players},
                          (int)(number % r->period),
                          .forfeits = json_array()};
    for (int seat = 1; players && seat <= r->seats; seat++) {
        players[seat] = *player_of(series, player_at(series, played->shift, seat));
        seated[seat] = programs[th_series_place_at(series, played->shift, seat)];
    }
    if (r->has_programs)
        th_referee(&played->simulation, seated, played->forfeits);
    else
        (series->verifies ? th_simulate_verified : th_simulate)(&played->simulation);
    sum_up(r, played);
    played->simulation.seed = NULL;
    played->simulation.players = NULL;
    return played;
}

/* Hands in a game, if there is one, and returns the number of the next to play; or -1. */
static int64_t exchange(run *r, th_played *played)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&r->lock);

    if (played)
        r->waiting[played->simulation.number % WINDOW] = played;
    if (played && played->simulation.failure)
        r->last = MIN(r->last, played->simulation.number);
    for (; r->waiting[r->taken % WINDOW]; r->taken++) {
        if (r->taken <= r->last)
            r->take(r->context, r->waiting[r->taken % WINDOW]);
        g_clear_pointer(&r->waiting[r->taken % WINDOW], free_played);
    }
    g_cond_broadcast(&r->moved);
    while (r->begun - r->taken == WINDOW)
        g_cond_wait(&r->moved, &r->lock);
    return r->begun <= r->last ? r->begun++ : -1;
}

/* Each thread has a process of its own for each seat that a program plays. */
static void *work(void *data)
{
    run *r = data;
    g_autofree th_program **programs = g_new0(th_program *, r->seats);
    th_played *played = NULL;

    for (int place = 0; r->has_programs && place < r->seats; place++) {
        const char *command = player_of(r->series, (guint)place % r->series->players->len)->command;
        programs[place] = command ? th_program_new(command, r->series->patience_ms) : NULL;
    }
    for (int64_t number; (number = exchange(r, played)) >= 0;)
        played = play(r, number, programs);
    for (int place = 0; place < r->seats; place++)
        g_clear_pointer(&programs[place], th_program_free);
    return NULL;
}

static void survey_players(run *r)
{
    int count = (int)r->series->players->len;

    r->firsts = g_new0(int, count);
    for (int i = 0; i < count; i++) {
        while (!g_str_equal(player_of(r->series, (guint)r->firsts[i])->name,
                            player_of(r->series, (guint)i)->name))
            r->firsts[i]++;
        if (r->firsts[i] > 0)
            r->period = r->seats % count == 0 ? count : r->seats;
        r->has_programs |= player_of(r->series, (guint)i)->is_outside;
    }
}

void th_series_play(const th_series *series, void (*take)(void *context, const th_played *game),
                    void *context)
{
    run r = {
        series, take, context, th_entry_seat_count(series->entry), 1, .last = series->games - 1};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();

    survey_players(&r);
    g_mutex_init(&r.lock);
    g_cond_init(&r.moved);
    while (threads->len + 1 < MIN(g_get_num_processors(), series->games))
        g_ptr_array_add(threads, g_thread_new("simulate", work, &r));
    work(&r);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    g_cond_clear(&r.moved);
    g_mutex_clear(&r.lock);
    g_free(r.firsts);
}
