#include "jobs.h"

#define MAX_PASSES 100000

static void defer(void *jobs, th_job *job)
{
    g_ptr_array_add(jobs, job);
}

th_executor jobs_executor(GPtrArray *jobs)
{
    return (th_executor){.defer = defer, .context = jobs};
}

void jobs_run(GPtrArray *jobs, guint index)
{
    th_job_run(g_ptr_array_steal_index(jobs, index));
}

void jobs_run_all(GPtrArray *jobs, th_server *server)
{
    int passes = 0;

    do {
        if (++passes > MAX_PASSES)
            g_error("the server spins");
        while (jobs->len > 0)
            jobs_run(jobs, 0);
        th_server_pass(server);
    } while (jobs->len > 0 || th_server_idle_us(server) == 0);
}

static void on_applied(void *applied, const th_error *error)
{
    *(bool *)applied = !error;
}

th_server *jobs_start_server(GPtrArray *jobs, th_environment environment)
{
    th_error error;
    bool applied = false;

    environment.executor = jobs_executor(jobs);

    th_server *server = th_server_new(&environment, &error);
    if (!server)
        return NULL;
    th_server_configure(server, environment.config,
                        (th_entries_request){NULL, on_applied, &applied});
    jobs_run_all(jobs, server);
    if (applied)
        return server;
    jobs_free_server(jobs, server);
    return NULL;
}

void jobs_free_server(GPtrArray *jobs, th_server *server)
{
    th_server_free(server);
    g_ptr_array_set_size(jobs, 0);
}
