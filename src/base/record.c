/* Moves values between a checked object and C. */
#include "base/duration.h"
#include "base/text.h"

#include <glib.h>

bool th_get_boolean(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

int64_t th_get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

const char *th_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

int64_t th_get_duration_ms(const json_t *object, const char *key)
{
    const char *text = th_get_text(object, key);
    int64_t ms;

    return text && th_duration_parse(text, &ms, NULL) ? ms : 0;
}

static void put_number(const th_setting *row, void *member, int64_t value)
{
    if (row->width == sizeof(int64_t))
        *(int64_t *)member = value;
    else
        *(int *)member = (int)value;
}

static int64_t get_number(const th_setting *row, const void *member)
{
    return row->width == sizeof(int64_t) ? *(const int64_t *)member : *(const int *)member;
}

void th_settings_read(const th_setting *table, const json_t *object, void *record)
{
    for (const th_setting *row = table; row->name; row++) {
        const json_t *value = json_object_get(object, row->name);
        void *member = (char *)record + row->offset;
        if (!value || row->width == 0)
            continue;
        if (row->type == TH_BOOLEAN)
            *(bool *)member = json_is_true(value);
        else if (row->type == TH_INTEGER)
            put_number(row, member, json_integer_value(value));
        else if (row->type == TH_TEXT)
            *(char **)member = g_strdup(json_string_value(value));
        else if (row->type == TH_DURATION)
            put_number(row, member, th_get_duration_ms(object, row->name));
        else if (row->type == TH_CHOICE)
            put_number(row, member, th_word_index(json_string_value(value), row->choices));
        else if (row->type == TH_GROUP)
            th_settings_read(row->members, value, member);
    }
}

static json_t *write_member(const th_setting *row, const void *member)
{
    g_autofree char *duration = NULL;

    switch (row->type) {
    case TH_BOOLEAN:
        return json_boolean(*(const bool *)member);
    case TH_INTEGER:
        return json_integer(get_number(row, member));
    case TH_TEXT:
        return json_string(*(char *const *)member);
    case TH_DURATION:
        duration = th_duration_format(get_number(row, member));
        return json_string(duration);
    case TH_CHOICE:
        return json_string(row->choices[get_number(row, member)]);
    case TH_GROUP:
        return th_settings_write(row->members, member);
    default:
        return NULL;
    }
}

json_t *th_settings_write(const th_setting *table, const void *record)
{
    json_t *object = json_object();

    for (const th_setting *row = table; row->name; row++) {
        json_t *value = row->width ? write_member(row, (const char *)record + row->offset) : NULL;
        if (value)
            json_object_set_new_nocheck(object, row->name, value);
    }
    return object;
}
