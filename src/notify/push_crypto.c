#include "notify/push_crypto.h"

#include "base/json.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/param_build.h>
#include <openssl/rand.h>
#include <string.h>

#define SCALAR_BYTES 32
#define POINT_BYTES (1 + 2 * SCALAR_BYTES)
#define SECRET_BYTES 16
#define SALT_BYTES 16
#define KEY_BYTES 16
#define NONCE_BYTES 12
#define TAG_BYTES 16
#define RECORD_BYTES 4096
#define LAST_RECORD 2

/* Half of the longest that is allowed, since the service's clock may differ. */
#define TOKEN_LIFETIME_MS (12 * TH_HOUR_MS)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIGNUM, BN_clear_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EC_GROUP, EC_GROUP_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EC_POINT, EC_POINT_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ECDSA_SIG, ECDSA_SIG_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_CIPHER_CTX, EVP_CIPHER_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY_CTX, EVP_PKEY_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OSSL_PARAM, OSSL_PARAM_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OSSL_PARAM_BLD, OSSL_PARAM_BLD_free)

static char *encode(const void *bytes, size_t size)
{
    char *text = g_strdelimit(g_strdelimit(g_base64_encode(bytes, size), "+", '-'), "/", '_');

    text[strcspn(text, "=")] = '\0';
    return text;
}

/* False unless the text has exactly so many bytes. Plain base64 and padding are taken too. */
static bool decode(const char *text, uint8_t *bytes, size_t size)
{
    size_t digits = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_+/");

    if (digits != (size * 4 + 2) / 3 || text[digits + strspn(text + digits, "=")])
        return false;

    g_autofree char *padded =
        g_strdup_printf("%.*s%.*s", (int)digits, text, (int)(-digits % 4), "==");
    gsize length;
    memcpy(bytes,
           g_base64_decode_inplace(g_strdelimit(g_strdelimit(padded, "-", '+'), "_", '/'), &length),
           size);
    return true;
}

/* scalar is NULL for a public key. NULL if the point is not on the curve. */
static EVP_PKEY *make_key(const uint8_t point[POINT_BYTES], const BIGNUM *scalar)
{
    g_autoptr(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_name(NULL, "EC", NULL);
    g_autoptr(OSSL_PARAM_BLD) builder = OSSL_PARAM_BLD_new();
    EVP_PKEY *key = NULL;

    OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME, SN_X9_62_prime256v1, 0);
    OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PUB_KEY, point, POINT_BYTES);
    if (scalar)
        OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_PRIV_KEY, scalar);

    g_autoptr(OSSL_PARAM) params = OSSL_PARAM_BLD_to_param(builder);
    EVP_PKEY_fromdata_init(context);
    EVP_PKEY_fromdata(context, &key, EVP_PKEY_KEYPAIR, params);
    /* What is left there would be taken for an error of this thread's next TLS connection. */
    ERR_clear_error();
    return key;
}

/* These two also fill point with the public key. */
static EVP_PKEY *read_public(const char *text, uint8_t point[POINT_BYTES])
{
    return decode(text, point, POINT_BYTES) && point[0] == POINT_CONVERSION_UNCOMPRESSED
               ? make_key(point, NULL)
               : NULL;
}

static EVP_PKEY *read_private(const char *text, uint8_t point[POINT_BYTES])
{
    uint8_t bytes[SCALAR_BYTES];
    g_autoptr(EC_GROUP) curve = EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1);
    g_autoptr(EC_POINT) product = EC_POINT_new(curve);
    g_autoptr(BIGNUM) scalar =
        decode(text, bytes, sizeof bytes) ? BN_bin2bn(bytes, sizeof bytes, NULL) : NULL;

    return scalar && EC_POINT_mul(curve, product, scalar, NULL, NULL, NULL) &&
                   EC_POINT_point2oct(curve, product, POINT_CONVERSION_UNCOMPRESSED, point,
                                      POINT_BYTES, NULL) == POINT_BYTES
               ? make_key(point, scalar)
               : NULL;
}

char *th_push_new_key(void)
{
    g_autoptr(EVP_PKEY) key = EVP_EC_gen(SN_X9_62_prime256v1);
    g_autoptr(BIGNUM) scalar = NULL;
    uint8_t bytes[SCALAR_BYTES];

    if (!key || !EVP_PKEY_get_bn_param(key, OSSL_PKEY_PARAM_PRIV_KEY, &scalar))
        g_error("OpenSSL cannot make a key");
    BN_bn2binpad(scalar, bytes, sizeof bytes);
    return encode(bytes, sizeof bytes);
}

char *th_push_public_key(const char *private_key)
{
    uint8_t point[POINT_BYTES];
    g_autoptr(EVP_PKEY) key = read_private(private_key, point);

    return key ? encode(point, sizeof point) : NULL;
}

bool th_push_is_public_key(const char *text)
{
    g_autoptr(EVP_PKEY) key = read_public(text, (uint8_t[POINT_BYTES]){0});

    return key;
}

bool th_push_is_secret(const char *text)
{
    return decode(text, (uint8_t[SECRET_BYTES]){0}, SECRET_BYTES);
}

/* HKDF with SHA-256, from 32 bytes and a salt of 16. */
static bool derive(const uint8_t *salt, const uint8_t *input, const void *info, size_t info_size,
                   uint8_t *output, size_t size)
{
    g_autoptr(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, NULL);

    return EVP_PKEY_derive_init(context) > 0 &&
           EVP_PKEY_CTX_set_hkdf_md(context, EVP_sha256()) > 0 &&
           EVP_PKEY_CTX_set1_hkdf_salt(context, salt, SALT_BYTES) > 0 &&
           EVP_PKEY_CTX_set1_hkdf_key(context, input, SCALAR_BYTES) > 0 &&
           EVP_PKEY_CTX_add1_hkdf_info(context, info, (int)info_size) > 0 &&
           EVP_PKEY_derive(context, output, &size) > 0;
}

/* What both ends know, and nobody between them. Also fills own_point. */
static bool agree(th_push_keys keys, uint8_t own_point[POINT_BYTES], uint8_t agreed[SCALAR_BYTES])
{
    static const char label[] = "WebPush: info";
    uint8_t info[sizeof label + POINT_BYTES + POINT_BYTES];
    uint8_t secret[SECRET_BYTES];
    uint8_t shared[SCALAR_BYTES];
    g_autofree char *fresh = keys.own_key ? NULL : th_push_new_key();
    g_autoptr(EVP_PKEY) theirs = read_public(keys.public_key, info + sizeof label);
    g_autoptr(EVP_PKEY) own = read_private(fresh ? fresh : keys.own_key, own_point);
    g_autoptr(EVP_PKEY_CTX) context = own && theirs ? EVP_PKEY_CTX_new(own, NULL) : NULL;

    if (!context)
        return false;
    memcpy(info, label, sizeof label);
    memcpy(info + sizeof label + POINT_BYTES, own_point, POINT_BYTES);
    return decode(keys.secret, secret, sizeof secret) && EVP_PKEY_derive_init(context) > 0 &&
           EVP_PKEY_derive_set_peer(context, theirs) > 0 &&
           EVP_PKEY_derive(context, shared, &(size_t){sizeof shared}) > 0 &&
           derive(secret, shared, info, sizeof info, agreed, SCALAR_BYTES);
}

/* The salt, the size of a record, the sender's key with its length, and one record. */
GByteArray *th_push_encrypt(th_push_keys keys, const char *text)
{
    static const char key_info[] = "Content-Encoding: aes128gcm";
    static const char nonce_info[] = "Content-Encoding: nonce";
    static const uint8_t sizes[] = {0, 0, RECORD_BYTES >> 8, 0, POINT_BYTES};
    int length = (int)strlen(text);
    g_autoptr(GByteArray) body = g_byte_array_set_size(
        g_byte_array_new(), SALT_BYTES + sizeof sizes + POINT_BYTES + length + 1 + TAG_BYTES);
    g_autoptr(EVP_CIPHER_CTX) cipher = EVP_CIPHER_CTX_new();
    uint8_t *salt = body->data;
    uint8_t *record = salt + SALT_BYTES + sizeof sizes + POINT_BYTES;
    uint8_t agreed[SCALAR_BYTES];
    uint8_t key[KEY_BYTES];
    uint8_t nonce[NONCE_BYTES];
    int unused;

    memcpy(salt + SALT_BYTES, sizes, sizeof sizes);
    memcpy(record, text, length + 1);
    record[length++] = LAST_RECORD;
    bool is_sealed =
        (keys.salt ? decode(keys.salt, salt, SALT_BYTES) : RAND_bytes(salt, SALT_BYTES) == 1) &&
        agree(keys, record - POINT_BYTES, agreed) &&
        derive(salt, agreed, key_info, sizeof key_info, key, sizeof key) &&
        derive(salt, agreed, nonce_info, sizeof nonce_info, nonce, sizeof nonce) &&
        EVP_EncryptInit(cipher, EVP_aes_128_gcm(), key, nonce) &&
        EVP_EncryptUpdate(cipher, record, &unused, record, length) &&
        EVP_EncryptFinal_ex(cipher, record + length, &unused) &&
        EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, TAG_BYTES, record + length);
    return is_sealed ? g_steal_pointer(&body) : NULL;
}

/* ES256 has the signature's two numbers side by side, where OpenSSL gives DER. */
static char *sign(EVP_PKEY *key, const char *text)
{
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    uint8_t der[4 * SCALAR_BYTES];
    uint8_t both[2 * SCALAR_BYTES];
    size_t size = sizeof der;

    if (!EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, key) ||
        !EVP_DigestSign(context, der, &size, (const uint8_t *)text, strlen(text)))
        return NULL;

    g_autoptr(ECDSA_SIG) signature = d2i_ECDSA_SIG(NULL, &(const uint8_t *){der}, (long)size);
    BN_bn2binpad(ECDSA_SIG_get0_r(signature), both, SCALAR_BYTES);
    BN_bn2binpad(ECDSA_SIG_get0_s(signature), both + SCALAR_BYTES, SCALAR_BYTES);
    return encode(both, sizeof both);
}

char *th_push_authorization(const char *private_key, const char *origin, const char *contact,
                            int64_t now_ms)
{
    static const char header[] = "{\"typ\":\"JWT\",\"alg\":\"ES256\"}";
    uint8_t point[POINT_BYTES];
    g_autoptr(EVP_PKEY) key = read_private(private_key, point);
    json_auto_t *claims =
        json_pack("{ss sI ss}", "aud", origin, "exp",
                  (json_int_t)(now_ms + TOKEN_LIFETIME_MS) / 1000, "sub", contact);
    g_autofree char *text = th_json_text(claims);
    g_autofree char *first = encode(header, strlen(header));
    g_autofree char *second = encode(text, strlen(text));
    g_autofree char *both = g_strconcat(first, ".", second, NULL);
    g_autofree char *signature = key ? sign(key, both) : NULL;
    g_autofree char *public_key = signature ? encode(point, sizeof point) : NULL;

    return signature ? g_strdup_printf("vapid t=%s.%s, k=%s", both, signature, public_key) : NULL;
}
