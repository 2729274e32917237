#include "base/address.h"

#include <arpa/inet.h>
#include <glib.h>
#include <string.h>

#define IPV4_AT 12

static const struct in6_addr mapped = {.s6_addr = {[10] = 0xff, [11] = 0xff}};

bool th_address_parse(const char *text, struct in6_addr *address)
{
    *address = mapped;
    return inet_pton(AF_INET, text, address->s6_addr + IPV4_AT) == 1 ||
           inet_pton(AF_INET6, text, address) == 1;
}

struct in6_addr th_address_of(const struct sockaddr *peer)
{
    struct in6_addr address = mapped;

    if (peer->sa_family == AF_INET6)
        return ((const struct sockaddr_in6 *)(const void *)peer)->sin6_addr;
    memcpy(address.s6_addr + IPV4_AT, &((const struct sockaddr_in *)(const void *)peer)->sin_addr,
           sizeof(struct in_addr));
    return address;
}

char *th_address_group(struct in6_addr address)
{
    char text[INET6_ADDRSTRLEN];

    if (IN6_IS_ADDR_V4MAPPED(&address))
        return g_strdup(inet_ntop(AF_INET, address.s6_addr + IPV4_AT, text, sizeof text));
    memset(address.s6_addr + 8, 0, 8);
    return g_strconcat(inet_ntop(AF_INET6, &address, text, sizeof text), "/64", NULL);
}

bool th_network_parse(const char *text, th_network *network)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    guint64 width = strchr(text, ':') ? 128 : 32;
    guint64 bits = width;

    if (!parts[0] || !th_address_parse(g_strstrip(parts[0]), &network->address) ||
        (parts[1] && !g_ascii_string_to_unsigned(g_strstrip(parts[1]), 10, 0, width, &bits, NULL)))
        return false;
    network->bits = (int)(128 - width + bits);
    return true;
}

bool th_network_holds(const th_network *network, struct in6_addr address)
{
    size_t whole = (size_t)network->bits / 8;
    int rest = network->bits % 8;

    return memcmp(network->address.s6_addr, address.s6_addr, whole) == 0 &&
           (rest == 0 ||
            (network->address.s6_addr[whole] ^ address.s6_addr[whole]) >> (8 - rest) == 0);
}

static bool is_within(const char *text, struct in6_addr address)
{
    th_network network;

    return th_network_parse(text, &network) && th_network_holds(&network, address);
}

bool th_address_is_loopback(struct in6_addr address)
{
    return IN6_IS_ADDR_LOOPBACK(&address) ||
           (IN6_IS_ADDR_V4MAPPED(&address) && address.s6_addr[IPV4_AT] == IN_LOOPBACKNET);
}

bool th_address_is_public(struct in6_addr address)
{
    static const char *const private[] = {"10.0.0.0/8",    "172.16.0.0/12",  "192.168.0.0/16",
                                          "100.64.0.0/10", "169.254.0.0/16", "fc00::/7",
                                          "fe80::/10"};
    bool is_public = !th_address_is_loopback(address);

    for (size_t i = 0; is_public && i < G_N_ELEMENTS(private); i++)
        is_public = !is_within(private[i], address);
    return is_public;
}

bool th_address_parse_group(const char *group, struct in6_addr *address)
{
    g_autofree char *bare = g_strndup(group, strcspn(group, "/"));

    return th_address_parse(bare, address);
}

static struct in6_addr bound_of(const th_network *network, bool is_last)
{
    struct in6_addr bound = network->address;

    for (int i = 0; i < 16; i++) {
        int free_bits = 0xff >> CLAMP(network->bits - 8 * i, 0, 8);
        bound.s6_addr[i] =
            (uint8_t)(is_last ? bound.s6_addr[i] | free_bits : bound.s6_addr[i] & ~free_bits);
    }
    return bound;
}

void th_network_bound(const th_network *network, bool is_last, char text[TH_SORTABLE_BYTES])
{
    struct in6_addr bound = bound_of(network, is_last);

    for (size_t i = 0; i < 16; i++)
        g_snprintf(text + 2 * i, 3, "%02x", bound.s6_addr[i]);
}

char *th_network_read_group(const char *text, th_network *network)
{
    char spelt[INET6_ADDRSTRLEN];

    if (!th_network_parse(text, network))
        return NULL;

    bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(&network->address);
    network->bits = is_ipv4 ? network->bits : MIN(network->bits, 64);
    network->address = bound_of(network, false);
    inet_ntop(is_ipv4 ? AF_INET : AF_INET6, network->address.s6_addr + (is_ipv4 ? IPV4_AT : 0),
              spelt, sizeof spelt);
    return network->bits == 128
               ? g_strdup(spelt)
               : g_strdup_printf("%s/%d", spelt, network->bits - (is_ipv4 ? 96 : 0));
}
