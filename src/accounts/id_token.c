#include "accounts/id_token.h"

#include "base/json.h"
#include "store/identities.h"

#include <string.h>

/* How far the provider's clock may be ahead of ours. */
#define SKEW_SECONDS 300

#ifdef HAVE_CJOSE
#include <cjose/cjose.h>

#define LEAST_RSA_BITS 2048

/* Only signatures by a private key count: not "none", and no HMAC, which a public key could make.
 */
static const char *key_type_for(const char *algorithm)
{
    if (!algorithm ||
        !g_regex_match_simple("^[RPE]S(256|384|512)$", algorithm, G_REGEX_DOLLAR_ENDONLY, 0))
        return NULL;
    return algorithm[0] == 'E' ? "EC" : "RSA";
}

static bool may_have_signed(const json_t *key, cjose_header_t *header)
{
    const char *algorithm = cjose_header_get(header, CJOSE_HDR_ALG, NULL);
    const char *wanted[][2] = {
        {"kid", cjose_header_get(header, CJOSE_HDR_KID, NULL)}, {"alg", algorithm}, {"use", "sig"}};

    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        const char *own = th_get_text(key, wanted[i][0]);
        if (own && wanted[i][1] && strcmp(own, wanted[i][1]) != 0)
            return false;
    }
    return key_type_for(algorithm) &&
           g_strcmp0(th_get_text(key, "kty"), key_type_for(algorithm)) == 0;
}

static json_t *read_with_key(const char *token, const json_t *key)
{
    cjose_jws_t *jws = cjose_jws_import(token, strlen(token), NULL);
    g_autofree char *text = th_json_text(key);
    cjose_jwk_t *jwk = jws && may_have_signed(key, cjose_jws_get_protected(jws))
                           ? cjose_jwk_import(text, strlen(text), NULL)
                           : NULL;
    bool is_strong = jwk && (cjose_jwk_get_kty(jwk, NULL) != CJOSE_JWK_KTY_RSA ||
                             cjose_jwk_get_keysize(jwk, NULL) >= LEAST_RSA_BITS);
    uint8_t *payload;
    size_t length;
    json_t *claims = is_strong && cjose_jws_verify(jws, jwk, NULL) &&
                             cjose_jws_get_plaintext(jws, &payload, &length, NULL)
                         ? json_loadb((const char *)payload, length, JSON_REJECT_DUPLICATES, NULL)
                         : NULL;

    g_clear_pointer(&jwk, cjose_jwk_release);
    g_clear_pointer(&jws, cjose_jws_release);
    return claims;
}
#else
/* No config can have a provider. */
static json_t *read_with_key(const char *token G_GNUC_UNUSED, const json_t *key G_GNUC_UNUSED)
{
    return NULL;
}
#endif

/* With others in its audience, it must say that it was given to us. */
static bool is_for(const json_t *claims, const char *client_id)
{
    const json_t *audience = json_object_get(claims, "aud");
    bool is_among = g_strcmp0(json_string_value(audience), client_id) == 0;

    for (size_t i = 0; i < json_array_size(audience); i++)
        is_among |= g_strcmp0(json_string_value(json_array_get(audience, i)), client_id) == 0;
    return is_among && (json_object_get(claims, "azp") || json_array_size(audience) > 1
                            ? g_strcmp0(th_get_text(claims, "azp"), client_id) == 0
                            : true);
}

static const char *find_fault(const json_t *claims, const th_id_expected *expected)
{
    const char *subject = th_get_text(claims, "sub");
    double now = (double)expected->now_ms / 1000;

    if (!claims)
        return "is not signed with one of the provider's keys";
    if (g_strcmp0(th_get_text(claims, "iss"), expected->issuer) != 0)
        return "is from another issuer";
    if (!is_for(claims, expected->client_id))
        return "is for another audience";
    if (json_number_value(json_object_get(claims, "exp")) <= now)
        return "has expired";
    if (json_number_value(json_object_get(claims, "nbf")) > now + SKEW_SECONDS ||
        json_number_value(json_object_get(claims, "iat")) > now + SKEW_SECONDS)
        return "is from the future";
    if (g_strcmp0(th_get_text(claims, "nonce"), expected->nonce) != 0)
        return "has the nonce of another sign-in";
    return subject && *subject && strlen(subject) <= TH_MAX_SUBJECT ? NULL : "names no subject";
}

json_t *th_id_token_read(const char *token, const th_id_expected *expected, th_error *error)
{
    const json_t *keys = json_object_get(expected->keys, "keys");
    json_auto_t *claims = NULL;

    for (size_t i = 0; token && !claims && i < json_array_size(keys); i++)
        claims = read_with_key(token, json_array_get(keys, i));

    const char *fault = find_fault(claims, expected);
    if (fault)
        th_fail(error, TH_UNAUTHENTICATED, "its ID token %s", fault);
    return fault ? NULL : json_incref(claims);
}
