/* The config file, checked and typed: turnhostd.conf(5). */
#pragma once

#include "base/log.h"
#include "config/cluster.h"
#include "config/data.h"
#include "config/listen.h"
#include "config/mail.h"
#include "config/providers.h"
#include "config/push.h"
#include "game/spec.h"

#include <stdatomic.h>

#define TH_DEFAULT_CONFIG SYSCONFDIR "/turnhostd.conf"

/* In the state directory. */
#define TH_ADMIN_SOCKET "admin.sock"
#define TH_LOCK_FILE "lock"
#define TH_DATABASE_NOTE "database" /* has the URI, if the database is not there itself */

typedef enum th_log_target { TH_LOG_STDERR, TH_LOG_SYSLOG } th_log_target;

typedef struct th_server_settings {
    char *name;
    char *state_dir; /* absolute */
    char *user;      /* or NULL */
    char *database;  /* a PostgreSQL URI, or NULL for SQLite */
    th_level log_level;
    th_log_target log;
    bool announce;
    int64_t restart_grace_ms, unload_after_ms, keep_finished_ms, keep_lobbies_ms;
    bool keeps_played; /* a finished game stays past that while any of its players exists */
    char *motd;        /* or NULL */
    int64_t stop_notice_ms;
} th_server_settings;

typedef struct th_account_settings {
    bool guests, registration, passwords;
    GArray *providers; /* th_provider */
    int64_t token_lifetime_ms, keep_addresses_ms;
} th_account_settings;

/* For each, 0 is no limit. */
typedef struct th_limits {
    int message_size, json_depth, batch_length, unsent_output;
    int requests_per_second, connections, connections_per_address;
    int64_t sign_in_time_ms, request_time_ms, ping_interval_ms;
    int signups_per_hour, failed_logins_per_hour, password_queue;
    int games_per_player, games_per_connection, orders_per_turn;
    int chat_length, chat_per_minute;
    int stored_per_hour;
} th_limits;

typedef struct th_config {
    atomic_int references;
    th_server_settings server;
    th_account_settings accounts;
    th_limits limits;
    th_cluster_settings cluster;
    th_mail_settings mail;
    th_push_settings push;
    char *digest;        /* of all that the nodes of a cluster should agree on; NULL outside one */
    GArray *listen;      /* th_listen_settings */
    th_catalog *catalog; /* the one that it was loaded with, and its plug-ins */
    json_t *settings;    /* all of it as it was checked, but for the entries */
    json_t *webhooks;    /* the list in that, or NULL */
    json_t *presets;     /* checked entries by name, in the file's order */
    GString *games; /* the same as text, a line each: as trees, a long list would take gigabytes */
    th_config_views views;
} th_config;

/* The one table behind the parsing, the defaults and the checks. */
extern const th_setting th_config_settings[];

/* NULL if check was told of any mistake. state_dir, if not NULL, overrides the file's. */
th_config *th_config_load(const char *path, const char *state_dir, const th_catalog *catalog,
                          th_check *check);

/* The same from the file's settings, which it rewrites; paths are relative to folder. */
th_config *th_config_from_json(json_t *root, const char *folder, const th_catalog *catalog,
                               th_check *check);

/* A config is shared by all the work that began while it was in force. */
th_config *th_config_ref(th_config *config);
void th_config_unref(th_config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_config, th_config_unref)

/* The game's entry at *offset, which starts at 0 and moves on to the next; NULL after the last. */
json_t *th_config_next_game(const th_config *config, size_t *offset);

/* For when the store has them: a long list would outweigh the games themselves. */
void th_config_drop_games(th_config *config);

/* Only the checked server group, with an absolute state_dir, so that a daemon can be reached while
 * its file is being corrected. */
json_t *th_config_find_server(const char *path, th_check *check);
