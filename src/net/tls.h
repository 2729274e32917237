/* Certificates, for listeners and for the links between nodes. */
#pragma once

#include "base/error.h"

#include <openssl/ssl.h>

/* TLS 1.2 and later, from PEM files, which may be one and the same. The first may hold a chain. */
SSL_CTX *th_tls_load(const char *certificate, const char *key, th_error *error);

/* Writes a new key and a certificate signed by it into one file, unless that exists. */
bool th_tls_make_self_signed(const char *path, th_error *error);

/* TLS 1.3 for either side, with a new key that is kept only in memory. */
SSL_CTX *th_tls_make_ephemeral(th_error *error);

/* The certificate's SHA-256, as "AB:CD:...", for g_free. */
char *th_certificate_fingerprint(const X509 *certificate);

/* When it runs out, in Unix milliseconds. */
int64_t th_certificate_expiry_ms(const X509 *certificate);
