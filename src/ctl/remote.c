/* The way to a daemon on another machine: a lines listener, over TLS. */
#include "base/address.h"
#include "ctl/ctl.h"
#include "net/tls.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_CTX, SSL_CTX_free)

static bool is_pinned(th_ctl *ctl, SSL *session)
{
    const X509 *certificate = SSL_get0_peer_certificate(session);
    g_autofree char *theirs =
        certificate ? th_certificate_fingerprint(certificate) : g_strdup("none");
    g_autoptr(GString) found = g_string_new(theirs);
    g_autoptr(GString) wanted = g_string_new(ctl->fingerprint);

    g_string_replace(found, ":", "", 0);
    g_string_replace(wanted, ":", "", 0);
    return (certificate && g_ascii_strcasecmp(found->str, g_strstrip(wanted->str)) == 0) ||
           th_fail(&ctl->error, TH_FORBIDDEN, "%s has another certificate, with the fingerprint %s",
                   ctl->server, theirs);
}

static bool shake_hands(th_ctl *ctl, BIO *link)
{
    SSL *session = NULL;
    struct in6_addr unused;

    BIO_get_ssl(link, &session);

    const char *host = BIO_get_conn_hostname(link);
    if (!host || !BIO_get_conn_port(link))
        return th_fail(&ctl->error, TH_INVALID_REQUEST, "--server takes HOST:PORT");
    if (!th_address_parse(host, &unused))
        SSL_set_tlsext_host_name(session, host);
    SSL_set1_host(session, host);
    SSL_set_verify(session, ctl->fingerprint ? SSL_VERIFY_NONE : SSL_VERIFY_PEER, NULL);
    if (BIO_do_connect(BIO_next(link)) <= 0)
        return th_fail(&ctl->error, TH_UNAVAILABLE,
                       "cannot connect to %s; is turnhostd listening there?", ctl->server);
    th_ctl_set_patience((int)BIO_get_fd(link, NULL), true);
    if (BIO_do_handshake(link) > 0)
        return !ctl->fingerprint || is_pinned(ctl, session);
    if (SSL_get_verify_result(session) != X509_V_OK && !ctl->fingerprint)
        return th_fail(&ctl->error, TH_FORBIDDEN,
                       "the certificate of %s is not trusted (%s); if it is the server's own, give "
                       "the --fingerprint from its log",
                       ctl->server, X509_verify_cert_error_string(SSL_get_verify_result(session)));
    return th_fail(&ctl->error, TH_UNAVAILABLE,
                   "%s does not speak TLS; it must be a lines listener with tls", ctl->server);
}

BIO *th_ctl_dial(th_ctl *ctl)
{
    g_autoptr(SSL_CTX) tls = SSL_CTX_new(TLS_client_method());

    SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
    SSL_CTX_set_default_verify_paths(tls);

    BIO *link = BIO_new_ssl_connect(tls);
    BIO_set_conn_hostname(link, ctl->server);
    if (shake_hands(ctl, link))
        return link;
    BIO_free_all(link);
    return NULL;
}
