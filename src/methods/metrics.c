/* What a monitor is told. */
#include "cluster/remote.h"
#include "methods/methods.h"
#include "store/mail.h"

json_t *th_count_games(th_batch *batch)
{
    th_error unused;

    if (!th_context_is_up(&batch->context, &unused))
        return json_null();
    TH_READ(db, batch);
    json_t *counts = json_object();
    for (th_status status = TH_WAITING; status <= TH_HALTED; status++)
        json_object_set_new(counts, th_status_names[status],
                            json_integer(th_db_count_games(db, (int)status)));
    return counts;
}

typedef struct {
    json_t *games;
    int64_t deliveries, mails;
} stored_counts;

static void free_counts(void *counts)
{
    json_decref(((stored_counts *)counts)->games);
    g_free(counts);
}

static void write_certificates(GString *out, const json_t *listeners)
{
    static const char name[] = "certificate_expiry_timestamp_seconds";
    size_t index;
    json_t *listener;

    th_metric_begin(out, name, "gauge",
                    "When a listener's certificate runs out, by its place in the config.");
    json_array_foreach(listeners, index, listener) {
        g_autofree char *place = g_strdup_printf("%zu", index);
        if (json_object_get(listener, "expires"))
            th_metric_sample(out, name, "listener", place,
                             th_get_integer(listener, "expires") / 1000);
    }
}

static bool write_metrics(th_call *call)
{
    const th_server *server = call->server;
    const th_timings *timings = th_runtime_timings(server->runtime);
    GString *out = call->result;
    const stored_counts *stored = call->state;
    json_t *games = stored->games;
    const char *status;
    json_t *count;

    th_metric(out, "writable", "gauge", "Whether the database can be written.",
              !json_is_null(games));
    th_metric_begin(out, "games", "gauge", "Games, by status.");
    json_object_foreach(games, status, count) {
        th_metric_sample(out, "games", "status", status, json_integer_value(count));
    }
    th_metric(out, "games_loaded", "gauge", "Games in memory.",
              (int64_t)th_runtime_loaded_count(server->runtime));
    th_metric(out, "connections", "gauge", "Clients that are connected.", server->sessions.length);
    th_metric(out, "requests_total", "counter", "Requests received.", server->requests);
    th_metric_begin(out, "refusals_total", "counter",
                    "Requests and connections refused, by reason.");
    for (size_t i = 0; i < TH_REFUSAL_KINDS; i++)
        th_metric_sample(out, "refusals_total", "reason", th_reason_word(th_refusal_kinds[i]),
                         server->refusals[i]);
    th_metric_histogram(out, "deadline_lateness_seconds",
                        "From a deadline to the start of its EOT.", &timings->lateness);
    th_metric_histogram(out, "eot_seconds", "The time that an end of turn takes.", &timings->eot);
    th_metric_histogram(out, "commit_seconds", "The time that a commit takes.", &timings->commit);
    th_metric(out, "bot_fallbacks_total", "counter",
              "Times that the plain bot has played a seat in place of a search.",
              timings->fallbacks);
    th_metric(out, "webhook_backlog", "gauge", "Messages that wait for a webhook.",
              stored->deliveries);
    th_metric(out, "mail_backlog", "gauge", "Mails, and pieces of news, that wait to be sent.",
              stored->mails);
    write_certificates(out, server->listeners);
    if (server->cluster) {
        th_cluster_write_metrics(server->cluster, out);
        th_forwarding_write_metrics(server, out);
    }
    return true;
}

static bool count_games(th_call *call)
{
    stored_counts *stored = th_call_keep(call, g_new0(stored_counts, 1), free_counts);

    stored->games = th_count_games(call->batch);
    if (!json_is_null(stored->games)) {
        TH_READ(db, call->batch);
        stored->deliveries = th_db_count_deliveries(db);
        stored->mails = th_db_count_mails(db);
    }
    return th_call_then(call, TH_ON_LOOP, write_metrics);
}

const th_method th_metrics_task = {"the metrics", count_games, TH_ANYBODY, .place = TH_ON_WORKER,
                                   .diskless = true};
