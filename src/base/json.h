/* What jansson leaves to its callers. */
#pragma once

#include <glib.h>
#include <turnhost/settings.h>

/* As json_loadb with JSON_DECODE_ANY and JSON_REJECT_DUPLICATES, but quicker. */
json_t *th_json_read(const char *text, size_t length, json_error_t *problem);

/* Appends value as compact JSON. */
void th_json_append(GString *out, const json_t *value);

/* Appends an object's members, without its braces. Anything else has none. */
void th_json_append_members(GString *out, const json_t *object);

/* Appends UTF-8 as a JSON string, or null for NULL. */
void th_json_append_text(GString *out, const char *text);

/* Appends text as a JSON string if it is UTF-8 and needs no escapes; or else returns false. */
bool th_json_append_plain(GString *out, const char *text, size_t length);

/* value must be finite. */
void th_json_append_real(GString *out, double value);

/* Appends value in decimal, or null for TH_NEVER. */
void th_json_append_integer(GString *out, int64_t value);

/* Compact JSON, for g_free. */
char *th_json_text(const json_t *value);

/* An integer, or null when value is none. */
json_t *th_json_optional(int64_t value, int64_t none);

/* Whether two objects disagree about a key, which both may lack. */
bool th_json_differs(const json_t *a, const json_t *b, const char *key);

/* Whether sent is offered as a client would send it back, which may write 5.0 as 5. */
bool th_json_echoes(const json_t *sent, const json_t *offered);

/* Whether brackets nest deeper than limit in text, which need not be valid JSON. */
bool th_json_is_deeper(const char *text, size_t length, int limit);

/* In decimal, at the end of digits. */
#define TH_INTEGER_BYTES 21
const char *th_integer_text(int64_t value, char digits[TH_INTEGER_BYTES]);
