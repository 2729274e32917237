/* The owner's side of a th_check: making one, and reading what it found. */
#pragma once

#include "base/error.h"

#include <glib.h>

/* Past this many mistakes the rest are only counted. */
#define TH_MAX_MISTAKES 200

th_check *th_check_new(int64_t now_ms);
void th_check_free(th_check *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_check, th_check_free)

/* Reads the file that a TH_FILE setting names, or tells check why not and returns NULL. */
typedef json_t *th_file_reader(const char *name, th_check *check, void *context);
void th_check_set_reader(th_check *check, th_file_reader *reader, void *context);
bool th_check_has_reader(const th_check *check);
json_t *th_check_read_file(th_check *check, const char *name);

/* Says where the setting at the current path was written. */
void th_check_locate(th_check *check, const char *file, int line);

/* Records a mistake that belongs to no setting. A line of 0 is the whole file. Returns false. */
bool th_check_fail_at(th_check *check, const char *file, int line, const char *format, ...)
    TH_PRINTF(4, 5);

/* Every mistake, a line each, in file order: "file:line: path: message". The caller frees it. */
char *th_check_report(th_check *check);

/* True if there was no mistake; otherwise error has the first few. */
bool th_check_passed(th_check *check, th_reason reason, th_error *error);

/* The first part of th_check_settings: respells the object's keys, and removes the unknown ones,
 * whose errors end with the hint. */
void th_check_keys(th_check *check, const th_setting *table, json_t *object, const char *hint);

/* A table with the rows of both, for g_free. */
th_setting *th_settings_join(const th_setting *first, const th_setting *second);

/* As th_check_enter, with no format to read. */
void th_check_enter_key(th_check *check, const char *key);
