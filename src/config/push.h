/* The config's "push" group, and which endpoints and addresses it allows. */
#pragma once

#include "base/address.h"

#include <glib.h>
#include <turnhost/settings.h>

#define TH_MAX_ENDPOINT 2048

typedef struct th_push_settings {
    char *contact, *ca_file; /* either may be NULL */
    GArray *hosts;           /* empty if the server sends no pushes */
} th_push_settings;

extern const th_setting th_push_table[];

/* Completes settings that were read from the group; paths are relative to folder. */
void th_push_settings_check(th_push_settings *settings, const json_t *group, const char *folder,
                            th_check *check);
void th_push_settings_clear(th_push_settings *settings);

/* The origin of an endpoint, for g_free; or NULL unless it is a plain https URL. */
char *th_push_origin(const char *endpoint);

/* Whether an endpoint's host is on the list; and whether an address that it has may be posted to.
 */
bool th_push_allows_endpoint(const th_push_settings *settings, const char *endpoint);
bool th_push_allows_address(const th_push_settings *settings, struct in6_addr address, int port);
