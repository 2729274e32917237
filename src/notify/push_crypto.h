/* Web Push's keys, its encryption (RFC 8291) and the server's signature (RFC 8292). Keys are texts
 * in base64url, and each text that is returned is for g_free. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A private key on the curve P-256, and its public one; NULL if it is none. */
char *th_push_new_key(void);
char *th_push_public_key(const char *private_key);

/* Whether they are a browser's "p256dh" and "auth". */
bool th_push_is_public_key(const char *text);
bool th_push_is_secret(const char *text);

typedef struct th_push_keys {
    const char *public_key, *secret; /* the browser's */
    const char *own_key, *salt;      /* for this one message; NULL to make them up */
} th_push_keys;

/* The body of a message; NULL if a key is bad. */
GByteArray *th_push_encrypt(th_push_keys keys, const char *text);

/* The value of the Authorization header, for a push service's origin; NULL if the key is bad. */
char *th_push_authorization(const char *private_key, const char *origin, const char *contact,
                            int64_t now_ms);
