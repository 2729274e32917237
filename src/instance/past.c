#include "instance/past.h"

#include "instance/journal.h"

/* The store is not held for longer than it takes to read so many inputs. */
#define INPUTS_AT_ONCE 512

typedef struct {
    th_batch *batch;
    int64_t key;
    th_replay replay;
} search;

/* Replays until the replay has stopped, or the journal ends. */
static void go_on(search *s, th_journal *first)
{
    for (th_journal *part = first; part;) {
        bool has_more = th_journal_length(part) == INPUTS_AT_ONCE;
        bool going = th_replay_continue(&s->replay, part);
        g_clear_pointer(&part, th_journal_free);
        if (!going || !has_more)
            return;
        th_db *db = th_batch_begin_read(s->batch);
        part = th_journal_read_part(db, s->key, NULL, s->replay.number, INPUTS_AT_ONCE);
        th_batch_end_read(s->batch);
    }
}

/* Returns the waypoint's number, or -1 if there is none. Past the waypoint at 0, which stands for
 * all that the first release played, it stops at the next. */
static int64_t start(search *s, th_waypoint_query query, bool stops_at_turn)
{
    th_db *db = th_batch_begin_read(s->batch);
    th_page page = {-1};
    int64_t next = 0;
    g_autofree char *body = th_db_find_waypoint(db, s->key, query, &page, &next);
    th_journal *first = NULL;

    page.body = body;
    s->replay.number = body ? page.number : MAX(page.number - 1, 0);
    if (page.number >= 0)
        first =
            th_journal_read_part(db, s->key, body ? &page : NULL, s->replay.number, INPUTS_AT_ONCE);
    th_batch_end_read(s->batch);
    s->replay.stops_at_turn = stops_at_turn && page.number > 0;
    if (page.number == 0 && next && query.turn)
        s->replay.last = next;
    go_on(s, first);
    return page.number;
}

static th_game *finish(search *s, bool has_arrived, th_error *error)
{
    if (has_arrived && s->replay.game && s->replay.error.reason == TH_OK) {
        g_free(th_game_take_trace(s->replay.game));
        return s->replay.game;
    }
    g_clear_pointer(&s->replay.game, th_game_free);
    th_fail(error, TH_NOT_FOUND, "That point of this game cannot be reached: %s.",
            s->replay.error.reason == TH_OK
                ? "it is in the future, or before a save that was loaded"
                : s->replay.error.message);
    return NULL;
}

th_game *th_past_input(th_batch *batch, int64_t key, int64_t number, th_time *at, th_error *error)
{
    search s = {batch, key, {batch->context.catalog, .last = number - 1}};

    start(&s, (th_waypoint_query){.number = number - 1}, false);
    *at = s.replay.next_at;
    return finish(&s, s.replay.number == number - 1, error);
}

th_game *th_past_turn(th_batch *batch, int64_t key, int64_t turn, th_error *error)
{
    search s = {batch, key, {batch->context.catalog, .last = INT64_MAX, .turn = turn}};
    th_time unused;

    if (start(&s, (th_waypoint_query){.turn = turn}, true) != 0 || !s.replay.turn_began)
        return finish(&s, s.replay.turn_began, error);
    /* A load may have had that turn played twice, so the last time was looked for first. */
    g_clear_pointer(&s.replay.game, th_game_free);
    return th_past_input(batch, key, s.replay.turn_began + 1, &unused, error);
}
