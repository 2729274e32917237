#include "bot/search.h"

#include "bot/method.h"

/* An unchecked copy is looked over after so many steps, after four times as many, and so on. */
#define FIRST_LOOK 64

struct th_searcher {
    th_explorer explorer;
    th_search_task task;
    const th_search_method *method;
    void *search; /* NULL if the game could not be copied */
    int spent;    /* playouts' worth, by a method that was given up */
    int64_t steps, next_look;
    bool is_done;
    char *failure;
};

static void begin(th_searcher *s, const th_search_method *method)
{
    if (s->search)
        s->method->end(s->search);
    s->method = method;
    s->search = method->begin(&s->task);
}

static void begin_afresh(th_searcher *s)
{
    s->task.effort.playouts += s->spent;
    s->spent = 0;
    begin(s, th_alphabeta_may_suit(s->explorer.root) ? &th_alphabeta : &th_mcts);
}

th_searcher *th_searcher_new(const th_search_request *request)
{
    th_searcher *s = g_new0(th_searcher, 1);

    s->task =
        (th_search_task){&s->explorer, th_effort_of(request->level, request->playouts),
                         request->seed, request->memory ? g_bytes_ref(request->memory) : NULL};
    s->next_look = FIRST_LOOK;
    s->is_done = !th_explorer_init(&s->explorer, request->game, request->seat, request->is_checked);
    if (s->is_done)
        s->failure = g_strdup("its save does not load");
    else
        begin_afresh(s);
    return s;
}

void th_searcher_free(th_searcher *searcher)
{
    if (searcher->search)
        searcher->method->end(searcher->search);
    th_explorer_clear(&searcher->explorer);
    g_bytes_unref(searcher->task.memory);
    g_free(searcher->failure);
    g_free(searcher);
}

static bool needs_checks(th_searcher *s, th_progress progress)
{
    th_game *copy = s->explorer.copy;
    bool looks = ++s->steps == s->next_look || progress != TH_SEARCHING;

    s->next_look *= s->steps == s->next_look ? 4 : 1;
    return th_game_is_unchecked(copy) &&
           (th_game_failure(copy) || (looks && !th_copy_is_sound(copy)));
}

static void take_step(th_searcher *s)
{
    th_progress progress = s->method->step(s->search);

    if (needs_checks(s, progress)) {
        th_explorer_check(&s->explorer);
        begin_afresh(s);
    } else if (th_game_failure(s->explorer.copy)) {
        s->failure = g_strdup(th_game_failure(s->explorer.copy));
        s->is_done = true;
    } else if (progress == TH_UNSUITED) {
        s->spent = MIN(s->method->playouts(s->search), s->task.effort.playouts / 2);
        s->task.effort.playouts -= s->spent;
        begin(s, &th_mcts);
    } else {
        s->is_done = progress == TH_SEARCHED;
    }
}

bool th_searcher_run(th_searcher *searcher, th_search_clock clock, int64_t until_us)
{
    while (!searcher->is_done) {
        take_step(searcher);
        if (clock.now_us && th_search_now_us(clock) >= until_us)
            break;
    }
    return searcher->is_done;
}

/* A search may not reach the end of a long turn, so chance has a try as well. */
static bool is_endless(const th_searcher *s, const json_t *action)
{
    const th_explorer *explorer = &s->explorer;
    g_autoptr(th_game) copy =
        explorer->has_finished ? NULL : th_game_copy(explorer->root, s->task.seed);

    if (!copy)
        return false;
    th_copy_resample(copy, explorer->seat);
    return th_copy_move(copy, explorer->seat, action) &&
           !th_copy_play_until_able_to_finish(copy, explorer->seat);
}

th_search_result th_searcher_result(th_searcher *searcher)
{
    const th_search_method *method = searcher->method;
    const th_action *best = searcher->failure ? NULL : method->best(searcher->search);

    if (!best)
        return (th_search_result){.failure = g_strdup(searcher->failure)};
    return (th_search_result){true, json_incref(best->json),
                              best->json && is_endless(searcher, best->json),
                              searcher->spent + method->playouts(searcher->search),
                              .memory = method->keep ? method->keep(searcher->search) : NULL};
}

void th_search_result_clear(th_search_result *result)
{
    json_decref(result->action);
    g_free(result->failure);
    g_bytes_unref(result->memory);
}

th_search_result th_search(const th_search_request *request)
{
    th_searcher *searcher = th_searcher_new(request);

    th_searcher_run(searcher, (th_search_clock){0}, 0);

    th_search_result result = th_searcher_result(searcher);
    th_searcher_free(searcher);
    return result;
}
