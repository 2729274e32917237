/* Prunes what nobody needs any more, and gives its space back, a slice at a time. */
#pragma once

#include "runtime/runtime.h"

typedef struct th_sweep th_sweep;

/* The first sweep waits for th_sweep_soon. */
th_sweep *th_sweep_new(th_runtime *runtime);
void th_sweep_free(th_sweep *sweep);

/* Brings the next sweep forward to now; or only the freeing of deleted games. */
void th_sweep_soon(th_sweep *sweep);
void th_sweep_purge(th_sweep *sweep);

int64_t th_sweep_count(const th_sweep *sweep);

/* When to call th_sweep_run, on the steady clock. It is TH_NEVER while a slice is under way. */
int64_t th_sweep_next_ms(const th_sweep *sweep);
void th_sweep_run(th_sweep *sweep);
