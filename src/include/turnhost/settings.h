/* Tables that describe a JSON object: a config group, an action, a saved state. One table gives
 * the checks, their messages, the defaults and, where its rows name members, the C struct. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

#define TH_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* Heads a plug-in's table. A turnhost loads only plug-ins that have its own version and size. */
typedef struct th_abi {
    uint32_t version, size;
} th_abi;

#define TH_SECOND_MS INT64_C(1000)
#define TH_MINUTE_MS (60 * TH_SECOND_MS)
#define TH_HOUR_MS (60 * TH_MINUTE_MS)
#define TH_DAY_MS (24 * TH_HOUR_MS)
#define TH_MAX_DURATION_MS (3650 * TH_DAY_MS)

/* The largest integer that every JSON reader keeps exact. */
#define TH_MAX_EXACT ((INT64_C(1) << 53) - 1)

typedef enum th_type {
    TH_BOOLEAN, /* bool */
    TH_INTEGER, /* int or int64_t, from min to max */
    TH_TEXT, /* char *, of min to max characters, none a control character; a seat's name counts as
                one */
    TH_DURATION, /* int64_t milliseconds, from min to max; a max of 0 is TH_MAX_DURATION_MS */
    TH_CHOICE,   /* an int or enum: the index into choices */
    TH_GROUP,    /* an object, checked against members if there are any */
    TH_ANY,      /* left to the table's owner to check */
    TH_FILE,     /* a group; in a config, also the name of a file, which is read in its place */
} th_type;

/* A row of a table. A row with no name ends the table. */
typedef struct th_setting {
    const char *name;
    th_type type;
    bool required;
    const char *fallback; /* the default as it would be typed, without quotes; "{}" for a group */
    int64_t min, max;
    size_t list;                /* if not 0, a list of at most this many; one alone is a list too */
    const char *const *choices; /* ends with NULL */
    const struct th_setting *members;
    size_t offset, width; /* set by TH_MEMBER */
    const void *reserved; /* so that a row can grow, though rows stand in arrays */
} th_setting;

/* Ties a row to a member of a struct, for th_settings_read and th_settings_write. */
#define TH_MEMBER(type, member)                                                                    \
    .offset = offsetof(type, member), .width = sizeof(((type *)0)->member)

/* Begins a row that has the name of its member. */
#define TH_FIELD(type, member, kind) #member, kind, TH_MEMBER(type, member)

/* Collects mistakes, each with the path of its setting and, for a file, its line. */
typedef struct th_check th_check;

/* Checks object against table, and rewrites it in place: keys and choices get the table's
 * spelling, defaults are filled in, and wrong values are dropped. True if nothing was wrong. */
bool th_check_settings(th_check *check, const th_setting *table, json_t *object);

/* Records a mistake in key, a path below the current one, or NULL for the current one itself.
 * Only the first for each path is kept. Returns false. */
bool th_check_fail(th_check *check, const char *key, const char *format, ...) TH_PRINTF(3, 4);

/* Records that word is none of known (ending with NULL), and names the nearest. Returns false. */
bool th_check_unknown(th_check *check, const char *key, const char *word, const char *const *known);

/* Moves the current path down, to "timer" or "fighters[2]", and back. */
void th_check_enter(th_check *check, const char *format, ...) TH_PRINTF(2, 3);
void th_check_leave(th_check *check);

size_t th_check_count(const th_check *check);

/* The time of the check, in Unix milliseconds. */
int64_t th_check_now_ms(const th_check *check);

/* Copies a checked object into a struct, and back. A text read is the caller's to free. Members
 * that the object lacks are left alone. */
void th_settings_read(const th_setting *table, const json_t *object, void *record);
json_t *th_settings_write(const th_setting *table, const void *record);

/* One value of a checked object: false, 0 or NULL when absent. */
bool th_get_boolean(const json_t *object, const char *key);
int64_t th_get_integer(const json_t *object, const char *key);
const char *th_get_text(const json_t *object, const char *key);
int64_t th_get_duration_ms(const json_t *object, const char *key);

#pragma GCC visibility pop
