/* What a request's headers say of who sent it. */
#include "net/internal.h"

#include <string.h>

bool th_listener_trusts(const th_listener_options *options, struct in6_addr address)
{
    for (guint i = 0; i < options->trusted_proxies->len; i++) {
        if (th_network_holds(&g_array_index(options->trusted_proxies, th_network, i), address))
            return true;
    }
    return false;
}

/* Some proxies add a port, as in 192.0.2.1:5000 and [2001:db8::1]:5000. */
static bool parse_hop(const char *hop, struct in6_addr *address)
{
    bool has_brackets = *hop == '[';
    g_autofree char *host =
        g_strndup(hop + has_brackets, strcspn(hop + has_brackets, has_brackets ? "]" : ":"));

    return th_address_parse(hop, address) || th_address_parse(host, address);
}

/* Each proxy appends the address that it saw. Whatever stands before the last address that is not a
 * trusted proxy is only that client's word. */
struct in6_addr th_request_client(const th_listener_options *options, const th_request *request,
                                  struct in6_addr peer)
{
    g_auto(GStrv) hops = th_header_items(request, "x-forwarded-for");
    struct in6_addr earlier;

    for (guint i = g_strv_length(hops);
         i-- > 0 && th_listener_trusts(options, peer) && parse_hop(hops[i], &earlier);)
        peer = earlier;
    return peer;
}

bool th_request_is_welcome(const th_listener_options *options, const th_request *request)
{
    const char *origin = th_header(request, "origin");
    const char *host = origin ? strstr(origin, "://") : NULL;

    /* A page cannot set Host; nor X-Forwarded-Host, which no preflight allows. */
    if (!origin || (host && (th_header_lists(request, "host", host + 3) ||
                             th_header_lists(request, "x-forwarded-host", host + 3))))
        return true;
    for (guint i = 0; i < options->allowed_origins->len; i++) {
        const char *allowed = options->allowed_origins->pdata[i];
        if (strcmp(allowed, "*") == 0 || g_ascii_strcasecmp(allowed, origin) == 0)
            return true;
    }
    return false;
}
