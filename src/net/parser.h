/* An HTTP/1 request, and how one is read from a connection's bytes.
 *
 * A proxy sends many clients' requests over one connection, so it and the server must agree on
 * where each ends. Therefore only the strict grammar of RFC 9112 is read, and the method has no say
 * in whether there is a body. After anything else the connection must be closed. */
#pragma once

#include <event2/buffer.h>
#include <glib.h>
#include <stdbool.h>

typedef enum th_request_part {
    TH_REQUEST_LINE,
    TH_REQUEST_HEADERS,
    TH_REQUEST_BODY,
    TH_REQUEST_CHUNK_SIZE,
    TH_REQUEST_CHUNK,
    TH_REQUEST_CHUNK_END,
    TH_REQUEST_TRAILERS,
    TH_REQUEST_DONE,
} th_request_part;

typedef struct th_request {
    char *method;
    char *path; /* without the query, and not decoded; NULL if the target has none */
    bool is_http_1_0;
    GHashTable *headers;
    GString *body;
    bool is_too_long;   /* the rest of its body has not been read */
    const char *defect; /* why it cannot be read, for the client; or NULL */
    int defect_status;

    th_request_part part; /* that comes next */
    size_t most_body, head_bytes;
    uint64_t left; /* of the body or the chunk */
    int header_count;
} th_request;

/* most_body is in bytes; 0 is no limit. */
th_request *th_request_new(size_t most_body);
void th_request_free(th_request *request);

/* Takes no more of the input than is the request's. Returns whether it can be answered now: it is
 * whole, too long, or has a defect. */
bool th_request_read(th_request *request, struct evbuffer *input);

/* name is in lower case. Several headers of one name are joined with commas. NULL if it is absent.
 */
const char *th_header(const th_request *request, const char *name);

/* The items of a header that is a list, for g_strfreev. */
char **th_header_items(const th_request *request, const char *name);

/* Whether that has this item, in any case. */
bool th_header_lists(const th_request *request, const char *name, const char *item);
