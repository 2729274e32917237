#include "base/json_patch.h"

#include "base/buffer.h"
#include "base/edits.h"
#include "base/json.h"

/* Each level reads its text once more, so a value that differs deeper than this is replaced. */
#define MAX_DEPTH 16

/* What an operation that replaces takes besides its path and its value. */
#define REPLACE_BYTES (sizeof ",{\"op\":\"replace\",\"path\":\"\",\"value\":}" - 1)

typedef struct {
    GString *ops;
    GString *path; /* a JSON pointer, escaped for a JSON string */
} patcher;

static void patch_value(const patcher *p, th_span before, th_span after, int depth);

/* value is NULL for a removal. */
static void put_op(const patcher *p, const char *op, const th_span *value)
{
    th_put(th_put(th_put(p->ops, ",{\"op\":\""), op), "\",\"path\":\"");
    th_put(th_put_bytes(p->ops, p->path->str, p->path->len), "\"");
    if (value)
        th_put_bytes(th_put(p->ops, ",\"value\":"), value->at, value->length);
    th_put(p->ops, "}");
}

/* Makes the path that of a member of the object whose own path has this length. */
static void point_to_key(const patcher *p, size_t parent, th_span key)
{
    th_put(g_string_truncate(p->path, parent), "/");
    for (size_t i = 0; i < key.length; i++) {
        if (key.at[i] == '~' || key.at[i] == '/')
            th_put(p->path, key.at[i] == '~' ? "~0" : "~1");
        else
            g_string_append_c(p->path, key.at[i]);
    }
}

/* This and the next two give up once the operations are as long as limit, since a long path that
 * was repeated for each of many changes would take quadratic time. */
static void remove_members(const patcher *p, const th_members *before, th_members *after,
                           size_t limit)
{
    size_t parent = p->path->len;

    for (guint place = 0; place < before->list->len && p->ops->len < limit; place++) {
        th_span key = th_member_at(before, place)->key;
        if (th_members_find(after, key, place))
            continue;
        point_to_key(p, parent, key);
        put_op(p, "remove", NULL);
    }
    g_string_truncate(p->path, parent);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static void patch_members(const patcher *p, th_members *before, const th_members *after,
                          size_t limit, int depth)
{
    size_t parent = p->path->len;

    for (guint place = 0; place < after->list->len && p->ops->len < limit; place++) {
        const th_member *member = th_member_at(after, place);
        const th_member *old = th_members_find(before, member->key, place);
        if (old && th_span_equal(old->value, member->value))
            continue;
        point_to_key(p, parent, member->key);
        if (old)
            patch_value(p, old->value, member->value, depth + 1);
        else
            put_op(p, "add", &member->value);
    }
    g_string_truncate(p->path, parent);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static void patch_items(const patcher *p, th_span before, th_span after, size_t limit, int depth)
{
    g_autoptr(GArray) old_items = th_json_items(before);
    g_autoptr(GArray) items = th_json_items(after);
    g_autoptr(GArray) edits = th_list_edits(old_items, items);
    size_t parent = p->path->len;

    for (guint i = 0; i < edits->len && p->ops->len < limit; i++) {
        th_list_edit edit = g_array_index(edits, th_list_edit, i);
        th_json_append_integer(th_put(g_string_truncate(p->path, parent), "/"), edit.place);
        if (edit.kind == TH_REMOVE_ITEM)
            put_op(p, "remove", NULL);
        else if (edit.kind == TH_INSERT_ITEM)
            put_op(p, "add", &g_array_index(items, th_span, edit.source));
        else
            patch_value(p, g_array_index(old_items, th_span, edit.place),
                        g_array_index(items, th_span, edit.source), depth + 1);
    }
    g_string_truncate(p->path, parent);
}

static th_span inside(th_span container)
{
    return (th_span){container.at + 1, container.length - 2};
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static void patch_value(const patcher *p, th_span before, th_span after, int depth)
{
    size_t begin = p->ops->len;
    size_t limit = begin + REPLACE_BYTES + p->path->len + after.length;
    bool may_enter =
        depth < MAX_DEPTH && *before.at == *after.at && (*after.at == '[' || *after.at == '{');

    if (may_enter && *after.at == '[') {
        patch_items(p, inside(before), inside(after), limit, depth);
    } else if (may_enter) {
        g_auto(th_members) old_members = th_members_of(inside(before));
        g_auto(th_members) members = th_members_of(inside(after));
        remove_members(p, &old_members, &members, limit);
        patch_members(p, &old_members, &members, limit, depth);
    }
    if (!may_enter || p->ops->len >= limit) {
        g_string_truncate(p->ops, begin);
        put_op(p, "replace", &after);
    }
}

void th_json_patch_members(GString *ops, const char *before, size_t before_length,
                           const char *after, size_t after_length, th_patch_pass pass)
{
    th_span old_text = {before_length ? before : "", before_length};
    th_span text = {after_length ? after : "", after_length};

    if (th_span_equal(old_text, text))
        return;

    g_auto(th_members) old_members = th_members_of(old_text);
    g_auto(th_members) members = th_members_of(text);
    g_autoptr(GString) path = g_string_new(NULL);
    if (pass == TH_PATCH_REMOVALS)
        remove_members(&(patcher){ops, path}, &old_members, &members, SIZE_MAX);
    else
        patch_members(&(patcher){ops, path}, &old_members, &members, SIZE_MAX, 0);
}
