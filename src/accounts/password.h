/* Argon2id. One hash takes tens of milliseconds, so it is a job for a thread of its own. */
#pragma once

#include <stdbool.h>

#define TH_MIN_PASSWORD 8

typedef struct th_password_work {
    char *stored, *given; /* a hash, and a password to try against it; or both NULL */
    char *wanted;         /* a password to hash if that matches; or NULL */
    bool matches;
    char *hash; /* of wanted; NULL if memory ran out */
} th_password_work;

th_password_work th_password_prepare(const char *stored, const char *given, const char *wanted);
void th_password_run(th_password_work *work);

/* Wipes the passwords too. */
void th_password_clear(th_password_work *work);
