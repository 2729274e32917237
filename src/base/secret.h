/* Unguessable strings, and their hashes. A char * result is the caller's to free. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* That many bytes from the operating system, at most 64, in hexadecimal. */
char *th_secret_new(size_t bytes);

/* From 1 to TH_MAX_EXACT. */
int64_t th_secret_number(void);

/* SHA-256, in hexadecimal: how a token is stored. */
char *th_secret_hash(const char *text);

/* A salted, fast hash, for a game's shared password. Accounts use Argon2id instead. */
char *th_secret_seal(const char *text);
bool th_secret_matches(const char *sealed, const char *text);
