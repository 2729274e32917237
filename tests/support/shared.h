/* A database that nodes share, made of a SQLite file and a clock that the test moves. Its
 * transactions are whole jobs, so it has no locks to wait for. */
#pragma once

#include "store/store.h"

/* One node's way to it. */
typedef struct shared_access {
    const int64_t *wall_us; /* the database's */
    bool is_cut;
    GRand *chance;
    int doubt;      /* of 100 commits, so many lose their connection; half of those are made */
    int64_t doubts; /* that there have been */
} shared_access;

th_store *shared_open(const char *path, shared_access *access);
