#include "net/tls.h"

#include <glib.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

/* Clients pin it by its fingerprint, so it has no reason to run out. */
#define SELF_SIGNED_DAYS 36500
#define SERIAL_BITS 127

/* For TLS 1.2: only authenticated encryption, as in TLS 1.3. */
#define CIPHERS "DEFAULT:!SHA1:!SHA256:!SHA384"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_CTX, SSL_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509_EXTENSION, X509_EXTENSION_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIGNUM, BN_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)

static const char *first_problem(void)
{
    unsigned long code = ERR_get_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);

    ERR_clear_error();
    return reason ? reason : "it is not in PEM form";
}

SSL_CTX *th_tls_load(const char *certificate, const char *key, th_error *error)
{
    g_autoptr(SSL_CTX) tls = SSL_CTX_new(TLS_server_method());

    SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(tls, CIPHERS);
    SSL_CTX_set_options(tls, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(tls, SSL_MODE_RELEASE_BUFFERS);
    /* An empty passphrase, so that an encrypted key fails instead of prompting. */
    SSL_CTX_set_default_passwd_cb_userdata(tls, "");

    /* The key goes first: a certificate that is not its own then silently displaces it. */
    if (SSL_CTX_use_PrivateKey_file(tls, key, SSL_FILETYPE_PEM) != 1)
        th_fail(error, TH_UNAVAILABLE,
                "cannot use the key %s (%s); it must be a PEM private key without a passphrase",
                key, first_problem());
    else if (SSL_CTX_use_certificate_chain_file(tls, certificate) != 1)
        th_fail(error, TH_UNAVAILABLE,
                "cannot use the certificate %s (%s); it must be PEM, the server's own first",
                certificate, first_problem());
    else if (SSL_CTX_check_private_key(tls) != 1)
        th_fail(
            error, TH_UNAVAILABLE,
            "the key %s does not belong to the certificate %s; name the key that it was issued for",
            key, certificate);
    else
        return g_steal_pointer(&tls);
    ERR_clear_error();
    return NULL;
}

static bool fill_certificate(X509 *certificate, EVP_PKEY *key)
{
    g_autoptr(BIGNUM) serial = BN_new();
    g_autoptr(X509_EXTENSION) names =
        X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1,IP:::1");
    X509_NAME *subject = X509_get_subject_name(certificate);

    return X509_set_version(certificate, X509_VERSION_3) &&
           BN_rand(serial, SERIAL_BITS, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
           BN_to_ASN1_INTEGER(serial, X509_get_serialNumber(certificate)) &&
           X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, NULL) &&
           X509_time_adj_ex(X509_getm_notAfter(certificate), SELF_SIGNED_DAYS, 0, NULL) &&
           X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC,
                                      (const unsigned char *)"turnhost", -1, -1, 0) &&
           X509_set_issuer_name(certificate, subject) && X509_set_pubkey(certificate, key) &&
           names && X509_add_ext(certificate, names, -1) &&
           X509_sign(certificate, key, EVP_sha256());
}

bool th_tls_make_self_signed(const char *path, th_error *error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;

    g_autoptr(EVP_PKEY) key = EVP_EC_gen("P-256");
    g_autoptr(X509) certificate = X509_new();
    g_autoptr(BIO) pem = BIO_new(BIO_s_mem());
    g_autoptr(GError) problem = NULL;
    char *bytes;

    if (!key || !fill_certificate(certificate, key) || !PEM_write_bio_X509(pem, certificate) ||
        !PEM_write_bio_PrivateKey(pem, key, NULL, NULL, 0, NULL, NULL))
        return th_fail(error, TH_UNAVAILABLE, "cannot make a certificate: %s", first_problem());
    long length = BIO_get_mem_data(pem, &bytes);
    return g_file_set_contents_full(path, bytes, length,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, &problem) ||
           th_fail(error, TH_UNAVAILABLE, "%s", problem->message);
}

SSL_CTX *th_tls_make_ephemeral(th_error *error)
{
    g_autoptr(EVP_PKEY) key = EVP_EC_gen("P-256");
    g_autoptr(X509) certificate = X509_new();
    g_autoptr(SSL_CTX) tls = SSL_CTX_new(TLS_method());

    if (!key || !tls || !fill_certificate(certificate, key) ||
        !SSL_CTX_use_certificate(tls, certificate) || !SSL_CTX_use_PrivateKey(tls, key)) {
        th_fail(error, TH_UNAVAILABLE, "cannot make a certificate: %s", first_problem());
        return NULL;
    }
    SSL_CTX_set_min_proto_version(tls, TLS1_3_VERSION);
    SSL_CTX_set_num_tickets(tls, 0);
    return g_steal_pointer(&tls);
}

char *th_certificate_fingerprint(const X509 *certificate)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    GString *text = g_string_new(NULL);

    X509_digest(certificate, EVP_sha256(), digest, &length);
    for (unsigned i = 0; i < length; i++)
        g_string_append_printf(text, "%s%02X", i ? ":" : "", digest[i]);
    return g_string_free(text, FALSE);
}

int64_t th_certificate_expiry_ms(const X509 *certificate)
{
    struct tm time = {0};

    ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &time);
    return (int64_t)timegm(&time) * 1000;
}
