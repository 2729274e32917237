/* What /healthz says. */
#include "rpc/session.h"
#include "runtime/shards.h"

/* A disk or a database that takes longer over a commit is as good as gone. */
#define HUNG_COMMIT_MS 10000

bool th_server_check_health(const th_server *server, th_error *error)
{
    return th_server_is_fit(server, error) &&
           (th_runtime_commit_age_ms(server->runtime) <= HUNG_COMMIT_MS ||
            th_fail(error, TH_UNAVAILABLE, "A write to the disk or database hangs."));
}
