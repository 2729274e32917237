/* The config's "listen" list. */
#pragma once

#include <glib.h>
#include <turnhost/settings.h>

typedef enum th_protocol { TH_PROTOCOL_LINES, TH_PROTOCOL_HTTP } th_protocol;
extern const char *const th_protocol_names[];

typedef struct th_listen_settings {
    th_protocol protocol;
    char *address; /* NULL for every interface */
    int port;      /* 0 for any that is free */
    bool tls, self_signed, metrics;
    char *certificate, *key; /* absolute */
    GPtrArray *allowed_origins;
    GArray *trusted_proxies; /* th_network */
    char *frame_ancestors;   /* origins with spaces between them, or NULL */
} th_listen_settings;

extern const th_setting th_listen_table[];

/* An array of th_listen_settings, from a list that was checked against the table. */
GArray *th_listen_read(const json_t *list, const char *folder, th_check *check);
