/* JSON Patches, which are applied here to jansson's trees. */
#include "base/json.h"
#include "base/json_parts.h"
#include "base/json_patch.h"
#include "support.h"

static json_t *patch_between(const json_t *before, const json_t *after)
{
    g_autoptr(GString) old_text = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) ops = g_string_new(NULL);

    th_json_append_members(old_text, before);
    th_json_append_members(text, after);
    for (th_patch_pass pass = TH_PATCH_REMOVALS; pass <= TH_PATCH_THE_REST; pass++)
        th_json_patch_members(ops, old_text->str, old_text->len, text->str, text->len, pass);
    g_string_append_c(g_string_overwrite(ops, 0, "["), ']');
    return json_loads(ops->str, 0, NULL);
}

static void apply_at(json_t *parent, const char *key, const char *op, json_t *value)
{
    size_t index = g_ascii_strtoull(key, NULL, 10);

    if (json_is_object(parent)) {
        ck_assert(g_str_equal(op, "add") || json_object_get(parent, key));
        ck_assert_int_eq(value ? json_object_set(parent, key, value) : json_object_del(parent, key),
                         0);
    } else if (g_str_equal(op, "add")) {
        ck_assert_int_eq(json_array_insert(parent, index, value), 0);
    } else {
        ck_assert_int_eq(
            value ? json_array_set(parent, index, value) : json_array_remove(parent, index), 0);
    }
}

static void apply(json_t *target, const json_t *operation)
{
    g_auto(GStrv) steps = g_strsplit(th_get_text(operation, "path"), "/", -1);

    for (char **step = steps + 1; *step; step++) {
        g_autoptr(GString) key = g_string_new(*step);
        g_string_replace(key, "~1", "/", 0);
        g_string_replace(key, "~0", "~", 0);
        if (!step[1])
            apply_at(target, key->str, th_get_text(operation, "op"),
                     json_object_get(operation, "value"));
        else if (json_is_object(target))
            target = json_object_get(target, key->str);
        else
            target = json_array_get(target, g_ascii_strtoull(key->str, NULL, 10));
    }
}

/* Returns the patch, once it is known to work. */
static json_t *checked_patch(const json_t *before, const json_t *after)
{
    json_t *patch = patch_between(before, after);
    json_auto_t *patched = json_deep_copy(before);

    ck_assert(json_is_array(patch));
    for (size_t i = 0; i < json_array_size(patch); i++)
        apply(patched, json_array_get(patch, i));
    ck_assert(json_equal(patched, after));
    return patch;
}

static const char *random_text(GRand *chance)
{
    static const char *const texts[] = {
        "",
        "a",
        "-",
        "0",
        "~",
        "/",
        "~1",
        "\"",
        "\\",
        "\\\"",
        ",",
        "]}",
        "{[",
        ":",
        "é\n",
        "__proto__",
        "a text that is long enough to be worth leaving where it is, and patching around"};

    return texts[g_rand_int(chance) % G_N_ELEMENTS(texts)];
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than depth
static json_t *random_value(GRand *chance, int depth)
{
    int kind = g_rand_int_range(chance, 0, depth > 0 ? 6 : 3);

    if (kind < 3)
        return kind == 0   ? json_integer(g_rand_int_range(chance, 0, 3))
               : kind == 1 ? json_string(random_text(chance))
                           : json_null();
    json_t *value = kind == 3 ? json_object() : json_array();
    for (int count = g_rand_int_range(chance, 0, depth == 1 ? 60 : 12); count > 0; count--) {
        if (kind == 3)
            json_object_set_new(value, random_text(chance), random_value(chance, depth - 1));
        else
            json_array_append_new(value, random_value(chance, depth - 1));
    }
    return value;
}

/* Changes a container, or one that it holds. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than the value
static void mutate(GRand *chance, json_t *value)
{
    const char *key = random_text(chance);
    size_t index = g_rand_int(chance) % (json_array_size(value) + 1);
    json_t *child =
        json_is_object(value) ? json_object_get(value, key) : json_array_get(value, index);

    if ((json_is_object(child) || json_is_array(child)) && g_rand_int(chance) % 8) {
        mutate(chance, child);
        return;
    }
    if (g_rand_boolean(chance)) {
        json_object_del(value, key);
        json_array_remove(value, index);
    }
    if (g_rand_boolean(chance) && json_is_object(value))
        json_object_set_new(value, key, random_value(chance, 1));
    else if (g_rand_boolean(chance))
        json_array_insert_new(value, index, random_value(chance, 1));
}

START_TEST(a_patch_turns_one_random_view_into_the_next)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int i = 0; i < 1000; i++) {
        json_auto_t *before = json_object();
        for (int count = i % 12; count > 0; count--)
            json_object_set_new(before, random_text(chance), random_value(chance, 2));

        json_auto_t *after = json_deep_copy(before);
        for (int count = i % 7 ? i % 10 : 300; count > 0; count--)
            mutate(chance, after);
        json_decref(checked_patch(before, after));
    }
}
END_TEST

#define LONG "'a text that is long enough to be worth leaving where it is'"

START_TEST(a_patch_says_only_what_differs)
{
    static const char *const cases[][3] = {
        {"{'a': 1, 'b': {'x': 1, 'y': 2}}", "{'b': {'y': 2, 'x': 1}, 'a': 1}", "[]"},
        {"{}", "{'a/~': 1}", "[{'op': 'add', 'path': '/a~1~0', 'value': 1}]"},
        {"{'a': 1}", "{'b': 1}",
         "[{'op': 'remove', 'path': '/a'}, {'op': 'add', 'path': '/b', 'value': 1}]"},
        {"{'a': {'s': " LONG ", 'n': 1}}", "{'a': {'s': " LONG "}}",
         "[{'op': 'remove', 'path': '/a/n'}]"},
        {"{'a': [1, 2, 3]}", "{'a': [4, 5, 6]}",
         "[{'op': 'replace', 'path': '/a', 'value': [4, 5, 6]}]"},
        {"{'a': []}", "{'a': {}}", "[{'op': 'replace', 'path': '/a', 'value': {}}]"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_auto_t *before = parse("%s", cases[i][0]);
        json_auto_t *after = parse("%s", cases[i][1]);
        assert_json(checked_patch(before, after), cases[i][2]);
    }
}
END_TEST

START_TEST(the_first_pass_has_only_the_removals_of_the_top_keys)
{
    static const char before[] = "\"a\":1,\"b\":{\"c\":1}";
    static const char after[] = "\"b\":{},\"d\":1";
    g_autoptr(GString) ops = g_string_new(NULL);

    th_json_patch_members(ops, before, strlen(before), after, strlen(after), TH_PATCH_REMOVALS);
    ck_assert_str_eq(ops->str, ",{\"op\":\"remove\",\"path\":\"/a\"}");
}
END_TEST

/* Takes the list that the other has become. */
static size_t count_operations(json_t *before, json_t *after)
{
    json_auto_t *old_view = json_pack("{sO}", "list", before);
    json_auto_t *view = json_pack("{so}", "list", after);
    json_auto_t *patch = checked_patch(old_view, view);
    g_autofree char *text = th_json_text(patch);

    ck_assert_uint_lt(strlen(text), 60 * json_array_size(patch));
    return json_array_size(patch);
}

START_TEST(each_edit_of_a_long_list_is_one_short_operation)
{
    /* Items that all differ, that repeat, and that are all the same. */
    static const int periods[] = {5000, 2, 1};

    for (size_t i = 0; i < G_N_ELEMENTS(periods); i++) {
        json_auto_t *list = json_array();
        for (int item = 0; item < 5000; item++)
            json_array_append_new(list, json_integer(item % periods[i]));

        json_t *slid = json_copy(list);
        json_t *scattered = json_copy(list);
        json_t *cut = json_copy(list);
        json_t *changed = json_copy(list);
        for (int edit = 0; edit < 10; edit++) {
            json_array_remove(slid, 0);
            json_array_append_new(slid, json_integer(-1));
            json_array_insert_new(scattered, 400 * (size_t)edit, json_integer(-1));
        }
        for (int edit = 0; edit < 100; edit++) {
            json_array_remove(cut, 2000);
            json_array_set_new(changed, 40 * (size_t)edit, json_integer(-1));
        }
        ck_assert_uint_le(count_operations(list, slid), 20);
        ck_assert_uint_eq(count_operations(list, scattered), 10);
        ck_assert_uint_eq(count_operations(list, cut), 100);
        ck_assert_uint_eq(count_operations(list, changed), 100);
    }
}
END_TEST

START_TEST(a_long_key_is_not_repeated_and_deep_nesting_is_replaced)
{
    g_autofree char *key = g_strnfill(1 << 20, 'k');
    json_t *views[2];

    for (int i = 0; i < 2; i++) {
        json_t *list = json_array();
        json_t *deep = json_integer(i);
        for (int item = 0; item < 100000; item++)
            json_array_append_new(list, json_integer(i));
        for (int depth = 0; depth < 1000; depth++)
            deep = json_pack("[o]", deep);
        views[i] = json_pack("{so so}", key, list, "deep", deep);
    }
    json_auto_t *patch = checked_patch(views[0], views[1]);
    ck_assert_uint_eq(json_array_size(patch), 2);
    json_decref(views[0]);
    json_decref(views[1]);
}
END_TEST

START_TEST(members_absorb_others_only_if_they_share_a_key)
{
    static const char common[] = "\"a\":[1,2],\"b\":\",\",\"c\":{}";
    g_auto(th_members) base = th_members_of((th_span){common, strlen(common)});
    g_autoptr(GString) own = g_string_new("\"d\":{\"a\":1}");

    ck_assert(!th_members_absorb(own, &base));
    ck_assert(th_members_absorb(g_string_append(own, ",\"b\":0"), &base));
    ck_assert_str_eq(own->str, "\"d\":{\"a\":1},\"b\":0,\"a\":[1,2],\"c\":{}");
}
END_TEST

void add_patch_tests(TCase *tests)
{
    tcase_add_test(tests, a_patch_turns_one_random_view_into_the_next);
    tcase_add_test(tests, a_patch_says_only_what_differs);
    tcase_add_test(tests, the_first_pass_has_only_the_removals_of_the_top_keys);
    tcase_add_test(tests, each_edit_of_a_long_list_is_one_short_operation);
    tcase_add_test(tests, a_long_key_is_not_repeated_and_deep_nesting_is_replaced);
    tcase_add_test(tests, members_absorb_others_only_if_they_share_a_key);
}
