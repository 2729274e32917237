#include "base/check.h"
#include "config/push.h"
#include "notify/push_crypto.h"
#include "support.h"

#include <string.h>

#define BROWSERS_KEY                                                                               \
    "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4"

/* The values are those of RFC 8291, section 5. */
START_TEST(a_message_is_encrypted_as_in_the_rfcs_example)
{
    g_autoptr(GByteArray) body = th_push_encrypt(
        (th_push_keys){BROWSERS_KEY, "BTBZMqHH6r4Tts7J_aSIgg",
                       "yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw", "DGv6ra1nlYgDCS1FRnbzlw"},
        "When I grow up, I want to be a watermelon");
    g_autofree char *text = g_base64_encode(body->data, body->len);

    ck_assert_str_eq(
        g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_'),
        "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_"
        "c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A_"
        "yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN");
}
END_TEST

START_TEST(a_key_must_be_a_point_on_the_curve)
{
    char key[] = BROWSERS_KEY;

    ck_assert(th_push_is_public_key(key) && th_push_is_public_key(BROWSERS_KEY "="));
    key[20] = 'A';
    ck_assert(!th_push_is_public_key(key) && !th_push_is_public_key("") &&
              !th_push_is_public_key(BROWSERS_KEY "A"));
    ck_assert(th_push_is_secret("BTBZMqHH6r4Tts7J/aSIgg==") &&
              !th_push_is_secret("BTBZ MqHH6r4Tts7J_aSIg"));
}
END_TEST

static th_push_settings settings_of(const char *text)
{
    g_autoptr(th_check) check = th_check_new(0);
    json_auto_t *group = json_loads(text, 0, NULL);
    th_push_settings settings = {0};

    th_check_settings(check, th_push_table, group);
    th_push_settings_check(&settings, group, "/", check);
    ck_assert_int_eq(th_check_count(check), 0);
    return settings;
}

static void assert_endpoints(const th_push_settings *settings, const char *endpoints,
                             bool is_allowed)
{
    g_auto(GStrv) all = g_strsplit(endpoints, " ", -1);

    for (char **one = all; *one; one++)
        ck_assert_msg(th_push_allows_endpoint(settings, *one) == is_allowed, "%s", *one);
}

static void assert_addresses(const th_push_settings *settings, const char *addresses,
                             bool is_allowed)
{
    g_auto(GStrv) all = g_strsplit(addresses, " ", -1);
    struct in6_addr address;

    for (char **one = all; *one; one++)
        ck_assert_msg(th_address_parse(*one, &address) &&
                          th_push_allows_address(settings, address, 443) == is_allowed,
                      "%s", *one);
}

START_TEST(by_default_only_the_browsers_services_are_posted_to)
{
    th_push_settings settings = settings_of("{}");

    assert_endpoints(&settings,
                     "https://fcm.googleapis.com/fcm/send/a:b HTTPS://Web.Push.Apple.com:443/Q "
                     "https://updates.push.services.mozilla.com/wpush/v2/g "
                     "https://db5p.notify.windows.com/w/?token=a%2bb",
                     true);
    assert_endpoints(
        &settings,
        "http://fcm.googleapis.com/a https://fcm.googleapis.com.example.org/ "
        "https://xfcm.googleapis.com/ "
        "https://fcm.googleapis.com@example.org/ https://example.org@fcm.googleapis.com/ "
        "https://example.org\\.push.apple.com/ https://example.org#.push.apple.com/ "
        "https://example.org/.push.apple.com https://fcm.googleapis.com/a\n "
        "https://fcm.googleapis.com:99999/ "
        "https://localhost/ https://127.0.0.1/ https://[::1]/",
        false);
    assert_addresses(&settings, "192.0.2.1 2001:db8::1", true);
    assert_addresses(&settings,
                     "127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.0.1 169.254.1.1 "
                     "100.64.0.1 224.0.0.1 "
                     "255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::10.0.0.1 fe80::1 fd00::1 ff02::1 "
                     "64:ff9b::a00:1 2002:a00:1::",
                     false);
    th_push_settings_clear(&settings);
}
END_TEST

START_TEST(a_private_address_is_posted_to_only_if_the_list_names_it)
{
    th_push_settings settings =
        settings_of("{\"hosts\": [\"*\", \" 10.0.0.0/8\", \"[::1]:8443\"]}");

    assert_endpoints(&settings, "https://example.org/ https://10.1.2.3/ https://[::1]:8443/a",
                     true);
    assert_endpoints(&settings, "https://192.168.0.1/ https://[::1]/a https://[::ffff:7f00:1]/",
                     false);
    assert_addresses(&settings, "10.1.2.3", true);
    assert_addresses(&settings, "127.0.0.1 ::1 192.168.0.1", false);
    th_push_settings_clear(&settings);
}
END_TEST

void add_push_tests(TCase *tests)
{
    tcase_add_test(tests, a_message_is_encrypted_as_in_the_rfcs_example);
    tcase_add_test(tests, a_key_must_be_a_point_on_the_curve);
#ifdef HAVE_CURL
    tcase_add_test(tests, by_default_only_the_browsers_services_are_posted_to);
    tcase_add_test(tests, a_private_address_is_posted_to_only_if_the_list_names_it);
#else
    (void)by_default_only_the_browsers_services_are_posted_to;
    (void)a_private_address_is_posted_to_only_if_the_list_names_it;
#endif
}
