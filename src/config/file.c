#include "config/file.h"

#include "base/check.h"
#include "config/source.h"

#include <libconfig.h>
#include <string.h>

/* libconfig says only "syntax error", so the likely cause is told from the lines themselves.
 * Each pattern is tried on the line before, a line end, and the line in question. */
static const struct {
    const char *pattern;
    const char *hint;
} hints[] = {
    {",\\s*[)\\]][^\\n]*$", "a list cannot end with a comma; remove the last one"},
    {"[=:]\\s*[0-9.]+\\s*%[^\\n]*$", "write a percentage as a bare number, without the %"},
    {"[=:]\\s*(yes|no|on|off)\\s*([;,}][^\\n]*)?$", "write true or false"},
    {"[=:\\[,]\\s*[0-9.]+ ?(?!x)[a-z:-][^\\n]*$",
     "a duration, date or time needs quotes, as in \"90s\""},
    {"['\\x{2018}\\x{2019}\\x{201c}\\x{201d}][^\\n]*$", "text goes in plain double quotes"},
    {"[^\\x00-\\x7f][^\\n]*$",
     "this line has a character from outside ASCII, perhaps a non-breaking space, outside quotes"},
    {"[=:]\\s*(?!(true|false)\\b)[a-z/][^\\n]*$", "text needs double quotes"},
    {"\\[\\s*\\{[^\\n]*$", "a list of groups goes in round brackets: ( { ... }, { ... } )"},
    {"\\}\\s*;?\\s*\\{[^\\n]*$", "put a comma between the entries of a list"},
};

/* A line of the source, without its comment. Quoted text may be a password, so it is left out. */
static char *bare_line(const th_source *source, int number)
{
    g_autoptr(GRegex) quoted = g_regex_new("(\")(?:[^\"\\\\]|\\\\.)*+\"|(?:#|//).*", 0, 0, NULL);
    g_autoptr(GRegex) emptied = g_regex_new("\"", 0, 0, NULL);
    const char *line = number >= 1 ? source->text->str : "";

    while (--number > 0 && strchr(line, '\n'))
        line = strchr(line, '\n') + 1;
    g_autofree char *text = g_utf8_make_valid(line, (gssize)MIN(strcspn(line, "\n"), 400));
    g_autofree char *marked = g_regex_replace(quoted, text, -1, 0, "\\1", 0, NULL);
    return g_strstrip(g_regex_replace_literal(emptied, marked, -1, 0, "\"...\"", 0, NULL));
}

static const char *find_hint(const th_source *source, int number, const char *line)
{
    g_autofree char *before = g_strdup("");

    for (int back = 1; !*before && back <= MIN(number - 1, 20); back++) {
        g_free(before);
        before = bare_line(source, number - back);
    }
    g_autofree char *both = g_strconcat(before, "\n", line, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++) {
        if (g_regex_match_simple(hints[i].pattern, both, G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY,
                                 0))
            return hints[i].hint;
    }
    return "check the brackets, and that each setting reads: name = value;";
}

static void explain(const config_t *parser, const th_source *source, th_check *check)
{
    int number = config_error_line(parser);
    th_source_line where = th_source_origin(source, number);
    g_autofree char *line = bare_line(source, number);
    const char *problem = config_error_text(parser);
    const char *hint = find_hint(source, number, line);

    if (number > (int)source->lines->len) {
        th_check_fail_at(check, where.file, where.number,
                         "the file ends too soon; close each { ( and [");
        return;
    }
    if (strstr(problem, "duplicate"))
        hint = "keep one of the two";
    else if (strstr(problem, "mismatched"))
        hint = "the items in [ ] must be alike; use ( ) for a mixed list";
    th_check_fail_at(check, where.file, where.number, "%s in `%s`: %s", problem, line, hint);
}

static json_t *convert_scalar(const config_setting_t *setting, th_check *check)
{
    json_t *value;

    switch (config_setting_type(setting)) {
    case CONFIG_TYPE_BOOL:
        return json_boolean(config_setting_get_bool(setting));
    case CONFIG_TYPE_FLOAT:
        value = json_real(config_setting_get_float(setting));
        break;
    case CONFIG_TYPE_STRING:
        value = json_string(config_setting_get_string(setting));
        break;
    default:
        return json_integer(config_setting_get_int64(setting));
    }
    if (!value)
        th_check_fail(check, NULL, "must be a finite number, or UTF-8 text");
    return value ? value : json_null();
}

static json_t *convert(const config_setting_t *setting, const th_source *source, th_check *check)
{
    th_source_line where = th_source_origin(source, (int)config_setting_source_line(setting));

    th_check_locate(check, where.file, where.number);
    if (!config_setting_is_aggregate(setting))
        return convert_scalar(setting, check);

    json_t *result = config_setting_is_group(setting) ? json_object() : json_array();
    for (int i = 0; i < config_setting_length(setting); i++) {
        const config_setting_t *child = config_setting_get_elem(setting, (unsigned)i);
        if (json_is_object(result)) {
            th_check_enter(check, "%s", config_setting_name(child));
            json_object_set_new(result, config_setting_name(child), convert(child, source, check));
        } else {
            th_check_enter(check, "[%d]", i);
            json_array_append_new(result, convert(child, source, check));
        }
        th_check_leave(check);
    }
    return result;
}

json_t *th_config_file_read(const char *path, th_check *check)
{
    g_auto(th_source) source;
    json_t *result = NULL;
    config_t parser;

    if (!th_source_read(&source, path, check))
        return NULL;
    config_init(&parser);
    if (config_read_string(&parser, source.text->str))
        result = convert(config_root_setting(&parser), &source, check);
    else
        explain(&parser, &source, check);
    config_destroy(&parser);
    return result;
}
