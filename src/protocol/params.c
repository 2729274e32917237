#include "protocol/params.h"

#include "base/text.h"
#include "game/spec.h"

static const th_param game_param = {"game", TH_P_TEXT, .min = 1, .max = 256};

static bool is_within(const th_param *param, int64_t value)
{
    return value >= param->min && (param->max == 0 || value <= param->max);
}

static bool is_list_of(const json_t *value, json_type type)
{
    size_t index;
    json_t *item;

    json_array_foreach(value, index, item) {
        if (json_typeof(item) != type)
            return false;
    }
    return json_array_size(value) > 0 && json_array_size(value) <= TH_MAX_SEATS;
}

static bool fits(const th_param *param, const json_t *value)
{
    switch (param->type) {
    case TH_P_TEXT:
        return json_is_string(value) &&
               is_within(param, g_utf8_strlen(json_string_value(value), -1));
    case TH_P_INTEGER:
        return json_is_integer(value) && is_within(param, json_integer_value(value));
    case TH_P_BOOLEAN:
        return json_is_boolean(value);
    case TH_P_OBJECT:
        return json_is_object(value);
    case TH_P_ANY:
        return value != NULL;
    default:
        return is_list_of(value, param->type == TH_P_SEATS ? JSON_INTEGER : JSON_STRING);
    }
}

static bool check_param(const th_param *param, json_t *given, th_error *error)
{
    static const char *const kinds[] = {
        "a string", "a whole number",         "true or false",  "an object",
        "any JSON", "a list of seat numbers", "a list of names"};
    const json_t *value = json_object_get(given, param->name);
    const char *unit = param->type == TH_P_TEXT ? " characters" : "";
    char range[64] = "";

    if (param->optional && (!value || json_is_null(value))) {
        json_object_del(given, param->name);
        return true;
    }
    if (fits(param, value))
        return true;
    if (param->max)
        g_snprintf(range, sizeof range, " of %d to %d%s", (int)param->min, (int)param->max, unit);
    else if (param->min)
        g_snprintf(range, sizeof range, " of at least %d%s", (int)param->min, unit);

    g_autofree char *problem = g_strdup_printf("%s %s%s.", value ? "must be" : "is missing: it is",
                                               kinds[param->type], range);
    return th_fail_parameter(error, param->name, problem);
}

bool th_check_params(const char *method, const th_param params[TH_MAX_PARAMS], bool of_game,
                     json_t *given, th_error *error)
{
    const char *names[TH_MAX_PARAMS + 2] = {0};
    size_t count = 0;
    const char *key;
    json_t *value;

    for (; count < TH_MAX_PARAMS && params[count].name; count++)
        names[count] = params[count].name;
    names[count] = of_game ? game_param.name : NULL;
    json_object_foreach(given, key, value) {
        if (!g_strv_contains(names, key)) {
            g_autofree char *advice = th_word_advice(key, names);
            return th_fail(error, TH_INVALID_PARAMS, "%s has no parameter \"%.64s\"; %s", method,
                           key, advice);
        }
    }
    if (of_game && !check_param(&game_param, given, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!check_param(&params[i], given, error))
            return false;
    }
    return true;
}

static json_t *schema_of(const th_param *param)
{
    static const char *const types[] = {"string", "integer", "boolean", "object"};
    bool is_text = param->type == TH_P_TEXT;

    if (param->type == TH_P_ANY)
        return json_object();
    if (param->type >= TH_P_SEATS)
        return json_pack("{ss s{ss} si si}", "type", "array", "items", "type",
                         param->type == TH_P_SEATS ? "integer" : "string", "minItems", 1,
                         "maxItems", TH_MAX_SEATS);

    json_t *schema = json_pack("{ss}", "type", types[param->type]);
    if (param->type == TH_P_INTEGER || param->min)
        json_object_set_new(schema, is_text ? "minLength" : "minimum", json_integer(param->min));
    if (param->max)
        json_object_set_new(schema, is_text ? "maxLength" : "maximum", json_integer(param->max));
    return schema;
}

static void describe(json_t *list, const th_param *param)
{
    json_array_append_new(list, json_pack("{ss sb so}", "name", param->name, "required",
                                          !param->optional, "schema", schema_of(param)));
}

json_t *th_describe_params(const th_param params[TH_MAX_PARAMS], bool of_game)
{
    json_t *list = json_array();

    if (of_game)
        describe(list, &game_param);
    for (int optional = 0; optional < 2; optional++) {
        for (size_t i = 0; i < TH_MAX_PARAMS && params[i].name; i++) {
            if (params[i].optional == optional)
                describe(list, &params[i]);
        }
    }
    return list;
}
