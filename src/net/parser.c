#include "net/parser.h"

#include <string.h>

/* For the first line, the headers and the trailers together. */
#define MAX_HEAD_BYTES 16384
#define MAX_HEADERS 100

#define TOKEN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~"

th_request *th_request_new(size_t most_body)
{
    th_request *r = g_new(th_request, 1);

    *r = (th_request){.headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                      .body = g_string_new(NULL),
                      .most_body = most_body};
    return r;
}

void th_request_free(th_request *request)
{
    g_free(request->method);
    g_free(request->path);
    g_hash_table_unref(request->headers);
    g_string_free(request->body, TRUE);
    g_free(request);
}

const char *th_header(const th_request *request, const char *name)
{
    return g_hash_table_lookup(request->headers, name);
}

char **th_header_items(const th_request *request, const char *name)
{
    const char *list = th_header(request, name);
    char **items = g_strsplit(list ? list : "", ",", -1);

    for (char **item = items; *item; item++)
        g_strstrip(*item);
    return items;
}

bool th_header_lists(const th_request *request, const char *name, const char *item)
{
    g_auto(GStrv) items = th_header_items(request, name);

    for (char **one = items; *one; one++) {
        if (g_ascii_strcasecmp(*one, item) == 0)
            return true;
    }
    return false;
}

static void reject(th_request *r, int status, const char *why)
{
    r->defect_status = status;
    r->defect = why;
    r->part = TH_REQUEST_DONE;
}

static char *path_of(const char *target)
{
    char *path = NULL;

    if (*target == '/')
        return g_strndup(target, strcspn(target, "?#"));
    if (strstr(target, "://"))
        g_uri_split(target, G_URI_FLAGS_ENCODED, NULL, NULL, NULL, NULL, &path, NULL, NULL, NULL);
    return path;
}

static void take_request_line(th_request *r, const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 4);

    /* Some clients end a body with a line end that its length does not count. */
    if (!*line)
        return;
    if (g_strv_length(words) != 3 || !*words[0] || words[0][strspn(words[0], TOKEN_CHARACTERS)] ||
        !*words[1] || strchr(line, '\t')) {
        reject(r, 400, "A request begins with a method, a path and HTTP/1.1.\n");
    } else if (!g_str_has_prefix(words[2], "HTTP/1.") || strlen(words[2]) != strlen("HTTP/1.1") ||
               !g_ascii_isdigit(words[2][strlen("HTTP/1.")])) {
        reject(r, 505, "This server speaks HTTP/1.1.\n");
    } else {
        r->method = g_strdup(words[0]);
        r->path = path_of(words[1]);
        r->is_http_1_0 = g_str_equal(words[2], "HTTP/1.0");
        r->part = TH_REQUEST_HEADERS;
    }
}

static void take_header(th_request *r, char *line)
{
    size_t length = strspn(line, TOKEN_CHARACTERS);

    if (length == 0 || line[length] != ':') {
        reject(r, 400, "A header is a name, a colon and a value, on one line.\n");
    } else if (++r->header_count > MAX_HEADERS) {
        reject(r, 431, "A request has at most " G_STRINGIFY(MAX_HEADERS) " headers.\n");
    } else if (r->part == TH_REQUEST_HEADERS) {
        /* Trailers are dropped: a proxy passes them on unread, so they could forge its headers. */
        char *name = g_ascii_strdown(line, (gssize)length);
        const char *value = g_strstrip(line + length + 1);
        const char *earlier = th_header(r, name);
        g_hash_table_insert(r->headers, name,
                            earlier ? g_strconcat(earlier, ", ", value, NULL) : g_strdup(value));
    }
}

static void expect_bytes(th_request *r, th_request_part part, uint64_t count)
{
    r->is_too_long = r->most_body && count > r->most_body - r->body->len;
    r->part = r->is_too_long ? TH_REQUEST_DONE : part;
    r->left = count;
}

/* A doubled header has a comma by now, so it is neither a number nor "chunked". */
static void end_headers(th_request *r)
{
    const char *host = th_header(r, "host");
    const char *coding = th_header(r, "transfer-encoding");
    const char *length = th_header(r, "content-length");
    guint64 count = 0;

    if (host && strchr(host, ','))
        reject(r, 400, "A request has only one Host.\n");
    else if (coding && (length || r->is_http_1_0 || g_ascii_strcasecmp(coding, "chunked") != 0))
        reject(r, 400, "Transfer-Encoding must be chunked, in HTTP/1.1, with no Content-Length.\n");
    else if (coding)
        r->part = TH_REQUEST_CHUNK_SIZE;
    else if (length && !g_ascii_string_to_unsigned(length, 10, 0, G_MAXUINT64, &count, NULL))
        reject(r, 400, "Content-Length must be one number.\n");
    else
        expect_bytes(r, TH_REQUEST_BODY, count);
}

static void take_chunk_size(th_request *r, const char *line)
{
    size_t digits = strspn(line, G_CSET_DIGITS "abcdefABCDEF");
    const char *rest = line + digits;
    uint64_t count = g_ascii_strtoull(line, NULL, 16);

    if (digits == 0 || (*rest && rest[strspn(rest, " \t")] != ';'))
        reject(r, 400, "A chunk begins with its size, in hexadecimal.\n");
    else
        expect_bytes(r, count ? TH_REQUEST_CHUNK : TH_REQUEST_TRAILERS, count);
}

static void take_line(th_request *r, char *line)
{
    if (r->part == TH_REQUEST_LINE)
        take_request_line(r, line);
    else if (r->part == TH_REQUEST_CHUNK_SIZE)
        take_chunk_size(r, line);
    else if (r->part == TH_REQUEST_CHUNK_END && *line)
        reject(r, 400, "A chunk is longer than its size.\n");
    else if (r->part == TH_REQUEST_CHUNK_END)
        r->part = TH_REQUEST_CHUNK_SIZE;
    else if (*line)
        take_header(r, line);
    else if (r->part == TH_REQUEST_HEADERS)
        end_headers(r);
    else
        r->part = TH_REQUEST_DONE;
}

static bool has_control(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_iscntrl(text[i]) && text[i] != '\t')
            return true;
    }
    return false;
}

/* This and the next return false if they need more input. */
static bool read_line(th_request *r, struct evbuffer *input)
{
    ev_ssize_t end = evbuffer_search_eol(input, NULL, NULL, EVBUFFER_EOL_LF).pos;
    size_t length = end < 0 ? evbuffer_get_length(input) : (size_t)end + 1;

    if (length > MAX_HEAD_BYTES - r->head_bytes) {
        reject(r, 431, "The headers have at most " G_STRINGIFY(MAX_HEAD_BYTES) " bytes.\n");
        return true;
    }
    if (end < 0)
        return false;

    g_autofree char *line = g_malloc(length);
    evbuffer_remove(input, line, length);
    if (r->part != TH_REQUEST_CHUNK_SIZE && r->part != TH_REQUEST_CHUNK_END)
        r->head_bytes += length;
    if (length < 2 || line[length - 2] != '\r' || has_control(line, length - 2)) {
        reject(r, 400, "A line ends with CR LF, and has no other control character.\n");
        return true;
    }
    line[length - 2] = '\0';
    take_line(r, line);
    return true;
}

static bool read_bytes(th_request *r, struct evbuffer *input)
{
    size_t had = r->body->len;
    size_t more = (size_t)MIN(r->left, evbuffer_get_length(input));

    evbuffer_remove(input, g_string_set_size(r->body, had + more)->str + had, more);
    r->left -= more;
    if (r->left == 0)
        r->part = r->part == TH_REQUEST_CHUNK ? TH_REQUEST_CHUNK_END : TH_REQUEST_DONE;
    return r->left == 0;
}

bool th_request_read(th_request *request, struct evbuffer *input)
{
    while (request->part != TH_REQUEST_DONE) {
        bool is_bytes = request->part == TH_REQUEST_BODY || request->part == TH_REQUEST_CHUNK;
        if (!(is_bytes ? read_bytes : read_line)(request, input))
            return false;
    }
    return true;
}
