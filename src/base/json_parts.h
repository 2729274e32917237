/* The members of an object or the items of an array, found in their text with no tree made. The
 * text is without its brackets, and must be as th_json_append writes it. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <string.h>

typedef struct th_span {
    const char *at;
    size_t length;
} th_span;

static inline bool th_span_equal(th_span a, th_span b)
{
    return a.length == b.length && memcmp(a.at, b.at, a.length) == 0;
}

/* Returns an array of th_span. */
GArray *th_json_items(th_span text);

typedef struct th_member {
    th_span key; /* without its quotes, but with its escapes */
    th_span value;
} th_member;

/* It points into the text. */
typedef struct th_members {
    GArray *list;   /* of th_member */
    json_t *places; /* key -> its place in the list; made on first use */
} th_members;

th_members th_members_of(th_span text);
void th_members_clear(th_members *members);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_members, th_members_clear)

static inline const th_member *th_member_at(const th_members *members, guint place)
{
    return &g_array_index(members->list, th_member, place);
}

/* NULL if there is none. It is quickest if the member is at the place that is guessed. */
const th_member *th_members_find(th_members *members, th_span key, guint guess);

/* If the members in text share a key with base, adds to text those of base that it lacks, and
 * returns true. */
bool th_members_absorb(GString *text, th_members *base);
