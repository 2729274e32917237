/* The config's "accounts.providers" list. */
#pragma once

#include <glib.h>
#include <turnhost/settings.h>

typedef struct th_provider {
    char *name;
    char *issuer; /* without a slash at its end */
    char *client_id, *secret_file, *secret;
} th_provider;

extern const th_setting th_provider_table[];

/* An array of th_provider, from a list that was checked against the table. */
GArray *th_providers_read(const json_t *list, const char *folder, th_check *check);

/* By its name in any case, and by its issuer; or NULL. */
const th_provider *th_provider_named(const GArray *providers, const char *name);
const th_provider *th_provider_of(const GArray *providers, const char *issuer);

/* Whether nobody on the way can read or change what goes there: it is https, or http on loopback.
 */
bool th_url_is_private(const char *url);
