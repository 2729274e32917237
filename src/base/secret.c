#include "base/secret.h"

#include <glib.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <string.h>
#include <turnhost/settings.h>

#define SALT_BYTES ((size_t)16)

char *th_secret_new(size_t bytes)
{
    unsigned char raw[64];
    GString *hex = g_string_new(NULL);

    g_assert(bytes <= sizeof raw);
    if (RAND_bytes(raw, (int)bytes) != 1)
        g_error("the operating system gives no random bytes");
    for (size_t i = 0; i < bytes; i++)
        g_string_append_printf(hex, "%02x", raw[i]);
    return g_string_free(hex, FALSE);
}

int64_t th_secret_number(void)
{
    g_autofree char *digits = th_secret_new(8);

    return (int64_t)(g_ascii_strtoull(digits, NULL, 16) % TH_MAX_EXACT) + 1;
}

char *th_secret_hash(const char *text)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

static char *seal_with(const char *salt, const char *text)
{
    g_autofree char *normal = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    g_autofree char *mac = g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)salt,
                                                     strlen(salt), normal, -1);

    return g_strconcat(salt, mac, NULL);
}

char *th_secret_seal(const char *text)
{
    g_autofree char *salt = th_secret_new(SALT_BYTES);

    return seal_with(salt, text);
}

bool th_secret_matches(const char *sealed, const char *text)
{
    g_autofree char *salt = g_strndup(sealed, 2 * SALT_BYTES);
    g_autofree char *again = seal_with(salt, text);

    return strlen(again) == strlen(sealed) && CRYPTO_memcmp(again, sealed, strlen(again)) == 0;
}
