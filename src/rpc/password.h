/* Argon2id, off the event loop. A method that needs it runs twice: first with no call->job, to
 * check what it can and start one; then with the finished job, to check again, since the world
 * has moved on meanwhile, and to do the deed. Its session takes no other request in between. */
#pragma once

#include "rpc/method.h"

#define TH_MIN_PASSWORD 8

/* A parameter that holds a password to be set. */
#define TH_NEW_PASSWORD(name)                                                                      \
    {                                                                                              \
        name, TH_P_TEXT, .min = TH_MIN_PASSWORD, .max = TH_MAX_PASSWORD                            \
    }

struct th_job {
    th_session *session;  /* NULL once it has gone; the worker never reads it */
    char *stored, *given; /* a hash, and a password to try against it; or both NULL */
    char *wanted;         /* a password to hash if that matches; or NULL */
    bool matches;
    char *hash; /* of wanted */
};

/* False, with the error, if the queue is full. */
bool th_job_has_room(th_call *call);

/* Sets call->job. Returns true. */
bool th_job_start(th_call *call, const char *stored, const char *given, const char *wanted);

/* False, with the error, if wanted could not be hashed. */
bool th_job_has_hash(th_call *call);

/* For th_workers: data is a th_job. */
void th_job_work(void *data);
void th_job_free(void *data);
