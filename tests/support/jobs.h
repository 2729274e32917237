/* A server without threads: its jobs wait in a list, and the test says when each one runs. */
#pragma once

#include "server/server.h"

th_executor jobs_executor(GPtrArray *jobs);

/* Runs one, and removes it from the list. */
void jobs_run(GPtrArray *jobs, guint index);

/* Runs passes and jobs, in order, until there is nothing left to do at this moment. */
void jobs_run_all(GPtrArray *jobs, th_server *server);

/* A server that has taken its config's games; or NULL, if the disk failed first. */
th_server *jobs_start_server(GPtrArray *jobs, th_environment environment);

/* Forgets the jobs that have not run, as a crash would. */
void jobs_free_server(GPtrArray *jobs, th_server *server);
