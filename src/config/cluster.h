/* The config's "cluster" group, and the database that it needs. */
#pragma once

#include <glib.h>
#include <turnhost/settings.h>

typedef struct th_cluster_settings {
    char *name; /* NULL outside a cluster */
    char *address, *listen;
    int port, weight;
    int64_t lease_ms;
} th_cluster_settings;

extern const th_setting th_cluster_table[];

/* Completes settings that were read from root, which was checked against the tables. */
void th_cluster_settings_check(th_cluster_settings *settings, const json_t *root, th_check *check);
void th_cluster_settings_clear(th_cluster_settings *settings);

/* Leaves out what belongs to one machine. For g_free. */
char *th_cluster_digest(const json_t *settings, const json_t *presets, const GString *games);

bool th_is_database_uri(const char *text);
