/* What a request's headers say of who sent it. */
#include "net/internal.h"

#include <event2/keyvalq_struct.h>
#include <string.h>

const char *th_header(struct evhttp_request *request, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(request), name);
}

/* A list may be spread over several headers of one name. */
static GPtrArray *items_of(struct evhttp_request *request, const char *name)
{
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);

    for (const struct evkeyval *header = evhttp_request_get_input_headers(request)->tqh_first;
         header; header = header->next.tqe_next) {
        if (g_ascii_strcasecmp(header->key, name) != 0)
            continue;
        g_autofree char **parts = g_strsplit(header->value, ",", -1);
        for (char **part = parts; *part; part++)
            g_ptr_array_add(items, g_strstrip(*part));
    }
    return items;
}

bool th_header_lists(struct evhttp_request *request, const char *name, const char *item)
{
    g_autoptr(GPtrArray) items = items_of(request, name);

    for (guint i = 0; i < items->len; i++) {
        if (g_ascii_strcasecmp(items->pdata[i], item) == 0)
            return true;
    }
    return false;
}

bool th_listener_trusts(const th_listener_options *options, struct in6_addr address)
{
    for (guint i = 0; i < options->trusted_proxies->len; i++) {
        if (th_network_holds(&g_array_index(options->trusted_proxies, th_network, i), address))
            return true;
    }
    return false;
}

/* Each proxy appends the address that it saw. Whatever stands before the last address that is not a
 * trusted proxy is only that client's word. */
struct in6_addr th_request_client(const th_listener_options *options,
                                  struct evhttp_request *request, struct in6_addr peer)
{
    g_autoptr(GPtrArray) hops = items_of(request, "X-Forwarded-For");
    struct in6_addr earlier;

    for (guint i = hops->len; i-- > 0 && th_listener_trusts(options, peer) &&
                              th_address_parse(hops->pdata[i], &earlier);)
        peer = earlier;
    return peer;
}

bool th_request_is_welcome(const th_listener_options *options, struct evhttp_request *request)
{
    const char *origin = th_header(request, "Origin");
    const char *host = origin ? strstr(origin, "://") : NULL;

    /* A page cannot set Host; nor X-Forwarded-Host, which no preflight allows. */
    if (!origin || (host && (th_header_lists(request, "Host", host + 3) ||
                             th_header_lists(request, "X-Forwarded-Host", host + 3))))
        return true;
    for (guint i = 0; i < options->allowed_origins->len; i++) {
        const char *allowed = options->allowed_origins->pdata[i];
        if (strcmp(allowed, "*") == 0 || g_ascii_strcasecmp(allowed, origin) == 0)
            return true;
    }
    return false;
}
