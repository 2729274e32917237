#include "accounts/password.h"

#include <argon2.h>
#include <glib.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <string.h>

/* Each stored hash names its own costs, so these can be raised at any time. */
#define PASSES 2
#define MEMORY_KIB 19456
#define LANES 1
#define SALT_BYTES 16
#define HASH_BYTES 32

/* So that a password is the same from every keyboard. */
static char *normalize(const char *password)
{
    return password ? g_utf8_normalize(password, -1, G_NORMALIZE_NFKC) : NULL;
}

th_password_work th_password_prepare(const char *stored, const char *given, const char *wanted)
{
    return (th_password_work){g_strdup(stored), normalize(given), normalize(wanted)};
}

void th_password_run(th_password_work *work)
{
    unsigned char salt[SALT_BYTES];
    char encoded[256];

    work->matches = !work->stored ||
                    argon2id_verify(work->stored, work->given, strlen(work->given)) == ARGON2_OK;
    if (work->matches && work->wanted && RAND_bytes(salt, sizeof salt) == 1 &&
        argon2id_hash_encoded(PASSES, MEMORY_KIB, LANES, work->wanted, strlen(work->wanted), salt,
                              sizeof salt, HASH_BYTES, encoded, sizeof encoded) == ARGON2_OK)
        work->hash = g_strdup(encoded);
}

static void wipe(char *secret)
{
    if (secret)
        OPENSSL_cleanse(secret, strlen(secret));
    g_free(secret);
}

void th_password_clear(th_password_work *work)
{
    wipe(work->given);
    wipe(work->wanted);
    g_free(work->stored);
    g_free(work->hash);
}
