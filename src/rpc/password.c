#include "rpc/password.h"

#include "rpc/internal.h"

#include <argon2.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <string.h>

/* Each stored hash names its own costs, so these can be raised at any time. */
#define PASSES 2
#define MEMORY_KIB 19456
#define LANES 1
#define SALT_BYTES 16
#define HASH_BYTES 32

bool th_job_has_room(th_call *call)
{
    int most = call->server->world.config->limits.password_queue;
    bool full =
        most && call->session->address && th_workers_count(call->server->workers) >= (size_t)most;

    return !full || th_call_wait(call, TH_SECOND_MS, "sign-ins at once");
}

/* So that a password is the same from every keyboard. */
static char *normalize(const char *password)
{
    return password ? g_utf8_normalize(password, -1, G_NORMALIZE_NFKC) : NULL;
}

bool th_job_start(th_call *call, const char *stored, const char *given, const char *wanted)
{
    call->job = g_new(th_job, 1);
    *call->job = (th_job){.session = call->session,
                          .stored = g_strdup(stored),
                          .given = normalize(given),
                          .wanted = normalize(wanted)};
    th_workers_submit(call->server->workers, call->job);
    return true;
}

bool th_job_has_hash(th_call *call)
{
    return call->job->hash || th_fail(&call->error, TH_UNAVAILABLE,
                                      "The server is short of memory; try again shortly.");
}

void th_job_work(void *data)
{
    th_job *job = data;
    unsigned char salt[SALT_BYTES];
    char encoded[256];

    job->matches =
        !job->stored || argon2id_verify(job->stored, job->given, strlen(job->given)) == ARGON2_OK;
    if (job->matches && job->wanted && RAND_bytes(salt, sizeof salt) == 1 &&
        argon2id_hash_encoded(PASSES, MEMORY_KIB, LANES, job->wanted, strlen(job->wanted), salt,
                              sizeof salt, HASH_BYTES, encoded, sizeof encoded) == ARGON2_OK)
        job->hash = g_strdup(encoded);
}

static void wipe(char *secret)
{
    if (secret)
        OPENSSL_cleanse(secret, strlen(secret));
    g_free(secret);
}

void th_job_free(void *data)
{
    th_job *job = data;

    wipe(job->given);
    wipe(job->wanted);
    g_free(job->stored);
    g_free(job->hash);
    g_free(job);
}
