/* IP addresses and networks. IPv4 is held as IPv6 maps it, so that there is one kind. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

typedef struct th_network {
    struct in6_addr address;
    int bits;
} th_network;

bool th_address_parse(const char *text, struct in6_addr *address);
struct in6_addr th_address_of(const struct sockaddr *peer);

/* Whether it is of the internet: not loopback, link-local, or of a private or carrier's network. */
bool th_address_is_public(struct in6_addr address);
bool th_address_is_loopback(struct in6_addr address);

/* What limits count by, for g_free: an IPv4 address, or the /64 of an IPv6 one. */
char *th_address_group(struct in6_addr address);

/* "10.0.0.0/8", or an address alone. */
bool th_network_parse(const char *text, th_network *network);
bool th_network_holds(const th_network *network, struct in6_addr address);

/* What th_address_group gave, as the address with which its network begins. */
bool th_address_parse_group(const char *group, struct in6_addr *address);

/* The first or the last address of a network, as text that sorts as the addresses do. */
#define TH_SORTABLE_BYTES 33
void th_network_bound(const th_network *network, bool is_last, char text[TH_SORTABLE_BYTES]);

/* Reads an address or a network to ban. An IPv6 one is widened to a /64, as for the limits. Returns
 * its usual spelling for g_free, or NULL. */
char *th_network_read_group(const char *text, th_network *network);
