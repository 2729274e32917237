#include "protocol/messages.h"

#include "base/buffer.h"
#include "base/json.h"

json_t *th_read_message(const char *text, size_t length, int most_depth, int most_requests,
                        th_error *error)
{
    json_error_t problem;

    if (most_depth && th_json_is_deeper(text, length, most_depth)) {
        th_fail(error, TH_TOO_LARGE, "A message nests at most %d deep.", most_depth);
        return NULL;
    }
    json_t *message = th_json_read(text, length, &problem);
    if (!message)
        th_fail(error, TH_PARSE_ERROR, "That is not JSON that the server can read: %s, at byte %d.",
                json_error_code(&problem) == json_error_null_character ? "a string has U+0000"
                                                                       : problem.text,
                problem.position);
    else if (json_is_array(message) && json_array_size(message) == 0)
        th_fail(error, TH_INVALID_REQUEST, "A batch holds at least one request.");
    else if (most_requests && json_array_size(message) > (size_t)most_requests)
        th_fail(error, TH_TOO_LARGE, "A batch holds at most %d requests.", most_requests);
    else
        return message;
    json_decref(message);
    return NULL;
}

/* The length of the string, the number or the single character that text begins with. */
static size_t token_length(const char *text, const char *end)
{
    const char *at = text + 1;

    if (*text == '"') {
        while (at < end && *at != '"')
            at += *at == '\\' && at + 1 < end ? 2 : 1;
        return (size_t)(at - text) + (at < end);
    }
    while ((*text == '-' || g_ascii_isdigit(*text)) && at < end && *at &&
           strchr("0123456789+-.eE", *at))
        at++;
    return (size_t)(at - text);
}

/* The message's outline: all that is deeper than its requests' own members is left out, and any of
 * their values that jansson refuses is null. */
static json_t *read_outline(const char *text, size_t length)
{
    g_autoptr(GString) outline = g_string_new(NULL);
    int kept_depth = 1;
    int depth = 0;

    for (const char *end = text + length; text < end; text += length) {
        length = token_length(text, end);
        kept_depth += depth == 0 && *text == '[';
        depth -= *text == '}' || *text == ']';
        if (depth <= kept_depth) {
            json_auto_t *value =
                length > 1 ? json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL)
                           : NULL;
            if (value || length == 1)
                th_put_bytes(outline, text, length);
            else
                th_put(outline, "null");
        }
        depth += *text == '{' || *text == '[';
    }
    return json_loadb(outline->str, outline->len, JSON_ALLOW_NUL, NULL);
}

static const json_t *id_of(const json_t *request)
{
    const json_t *id = json_object_get(request, "id");

    return th_is_fit_id(id) ? id : NULL;
}

void th_write_unread(GString *out, const char *text, size_t length, const th_error *error)
{
    json_auto_t *outline = read_outline(text, length);
    bool any = false;

    for (size_t i = 0; error->reason == TH_PARSE_ERROR && i < json_array_size(outline); i++) {
        if (!id_of(json_array_get(outline, i)))
            continue;
        th_write_error(g_string_append_c(out, any ? ',' : '['), id_of(json_array_get(outline, i)),
                       error);
        any = true;
    }
    if (!any)
        th_write_error(out, id_of(outline), error);
    th_put(out, any ? "]\n" : "\n");
}

bool th_is_fit_id(const json_t *id)
{
    return !id || json_is_null(id) || json_is_string(id) || json_is_number(id);
}

static GString *write_head(GString *out, const json_t *id)
{
    th_json_append(th_put(out, "{\"jsonrpc\":\"2.0\",\"id\":"), id ? id : json_null());
    return out;
}

void th_write_answer(GString *out, const json_t *id, const GString *result)
{
    th_put(write_head(out, id), ",\"result\":");
    if (result->len > 0)
        th_put_bytes(out, result->str, result->len);
    else
        th_put(out, "{}");
    g_string_append_c(out, '}');
}

void th_write_error(GString *out, const json_t *id, const th_error *error)
{
    json_t *data = json_pack("{ss}", "reason", th_reason_word(error->reason));
    json_auto_t *body =
        json_pack("{si ss so}", "code", error->reason, "message", error->message, "data", data);

    if (error->reason == TH_STALE_TURN || error->reason == TH_RATE_LIMITED)
        json_object_set_new(data, error->reason == TH_STALE_TURN ? "turn" : "retry_after_ms",
                            json_integer(error->detail));
    if (error->cause[0])
        json_object_set_new(data, "cause", json_string(error->cause));
    if (error->parameter[0])
        json_object_update_new(data, json_pack("{ss ss}", "parameter", error->parameter, "problem",
                                               th_error_problem(error)));
    th_json_append(th_put(write_head(out, id), ",\"error\":"), body);
    g_string_append_c(out, '}');
}
