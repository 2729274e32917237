/* What a monitor is told. */
#include "rpc/internal.h"

static const th_reason reasons[TH_REFUSAL_KINDS] = {
    TH_UNAUTHENTICATED, TH_FORBIDDEN,       TH_NOT_FOUND,        TH_CONFLICT,      TH_STALE_TURN,
    TH_NOT_YOUR_TURN,   TH_ILLEGAL_ACTION,  TH_RATE_LIMITED,     TH_TOO_LARGE,     TH_UNAVAILABLE,
    TH_PARSE_ERROR,     TH_INVALID_REQUEST, TH_METHOD_NOT_FOUND, TH_INVALID_PARAMS};

void th_server_count_refusal(th_server *server, th_reason reason)
{
    for (size_t i = 0; i < TH_REFUSAL_KINDS; i++)
        server->refusals[i] += reasons[i] == reason;
}

bool th_server_is_healthy(const th_server *server, th_error *error)
{
    return th_host_is_up(server->host, error);
}

static void write_one(GString *out, const char *name, const char *type, const char *help,
                      int64_t number)
{
    th_metric_begin(out, name, type, help);
    th_metric_sample(out, name, NULL, NULL, number);
}

void th_server_write_metrics(th_server *server, GString *out)
{
    const th_timings *timings = th_host_timings(server->host);
    th_error unused;
    bool up = th_host_is_up(server->host, &unused);

    write_one(out, "writable", "gauge", "Whether the database can be written.", up);
    th_metric_begin(out, "games", "gauge", "Games, by status.");
    th_host_sync(server->host);
    for (th_status status = TH_WAITING; up && status <= TH_HALTED; status++)
        th_metric_sample(out, "games", "status", th_status_names[status],
                         th_store_count_games(server->world.store, (int)status));
    write_one(out, "games_loaded", "gauge", "Games in memory.",
              (int64_t)th_host_loaded_count(server->host));
    write_one(out, "connections", "gauge", "Clients that are connected.", server->sessions.length);
    write_one(out, "requests_total", "counter", "Requests received.", server->requests);
    th_metric_begin(out, "refusals_total", "counter",
                    "Requests and connections refused, by reason.");
    for (size_t i = 0; i < TH_REFUSAL_KINDS; i++)
        th_metric_sample(out, "refusals_total", "reason", th_reason_word(reasons[i]),
                         server->refusals[i]);
    th_metric_histogram(out, "deadline_lateness_seconds",
                        "From a deadline to the start of its EOT.", &timings->lateness);
    th_metric_histogram(out, "eot_seconds", "The time that an end of turn takes.", &timings->eot);
    th_metric_histogram(out, "commit_seconds", "The time that a commit takes.", &timings->commit);
}
