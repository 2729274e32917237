/* The parts of turnhostd. */
#pragma once

#include "net/net.h"
#include "rpc/server.h"

typedef struct th_options {
    const char *config, *state_dir; /* the second may be NULL */
    int log_level;                  /* a th_level, or -1 for the config's */
} th_options;

/* log.c */
typedef struct th_log_sink {
    th_level level, least; /* of what is written, and of what is looked at */
    th_log_target target;
    bool journal;   /* standard error goes to journald */
    json_t *report; /* if set, lines are also added to its "changed" and "unchanged" */
} th_log_sink;

th_logger th_log_open(th_log_sink *sink);
void th_log_configure(th_log_sink *sink, const th_options *options, const th_config *config);

/* Begins or, with NULL, ends the copying of lines into a report. */
void th_log_report(th_log_sink *sink, json_t *report);

/* state_dir.c: makes the directory, private, and locks it. Returns the lock's descriptor, or -1. */
int th_state_dir_claim(const char *path, const th_logger *log, th_error *error);

/* Gives up root for a user, who gets the state directory if it is new. */
bool th_become_user(const char *name, const char *state_dir, th_error *error);

/* sessions.c: a network on which each connection is one of the server's sessions. */
th_net *th_sessions_open(struct event_base *base, th_server *server, const th_logger *log);

/* doors.c: a config's listeners, with all that can fail about them done beforehand. */
typedef struct th_doors th_doors;

/* With bind, it also gets the sockets, sharing those that old, which may be NULL, has already. An
 * error's detail is the index of its listener, or -1. */
th_doors *th_doors_prepare(const th_config *config, bool bind, const th_doors *old,
                           th_error *error);

/* Needs the state directory, and so cannot be part of the above. */
bool th_doors_sign(th_doors *doors, const th_config *config, th_error *error);

/* Puts them in place of old, which it frees. Returns the list for admin.status. */
json_t *th_doors_open(th_doors *doors, th_doors *old, th_net *net, const th_config *config,
                      const th_logger *log);
void th_doors_free(th_doors *doors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_doors, th_doors_free)

/* announce.c: tells the admin how players reach a listener. fingerprint is NULL without TLS. */
void th_announce(const th_logger *log, const th_listen_settings *settings, int port,
                 const char *fingerprint);

/* discovery.c: publishes listeners, as admin.status lists them, through Avahi; or gives NULL. */
typedef struct th_discovery th_discovery;
th_discovery *th_discovery_start(const char *name, const json_t *listeners, const th_logger *log);
void th_discovery_stop(th_discovery *discovery);

/* courier.c: delivers the messages that wait in the store. Its times are monotonic. */
typedef struct th_courier th_courier;
th_courier *th_courier_new(const th_world *world);
void th_courier_free(th_courier *courier);
void th_courier_configure(th_courier *courier, json_t *webhooks);

/* After a commit. Returns how long the next call can wait, unless posts grows. */
int64_t th_courier_pass(th_courier *courier, int64_t posts);

/* shape.c: the body for a webhook, for g_free. */
char *th_shape_post(const json_t *hook, const json_t *post);

/* service.c: tells a service manager, if there is one. */
void th_service_tell(const char *state);

/* How often it wants to hear that the loop runs, or 0. */
int64_t th_service_watchdog_us(void);

typedef struct th_daemon {
    th_options options;
    th_config *config;
    th_catalog *catalog; /* the first config's, which the games hold on to */
    th_log_sink sink;
    th_world world;
    th_server *server;
    th_net *net;
    th_doors *doors;
    th_discovery *discovery;
    th_courier *courier;

    struct event_base *base;
    GPtrArray *events;
    struct event *timer;
    int lock, bell[2], step_watch;
    int signal; /* that asked it to stop */
    bool hung_up;
} th_daemon;

/* reload.c: NULL, with a line for each mistake added to them. */
th_config *th_daemon_read_config(const th_options *options, const th_catalog *catalog,
                                 GString *mistakes);

/* Puts the daemon's config into effect, apart from its games. Takes doors. */
void th_daemon_take_doors(th_daemon *d, th_doors *doors);

/* As th_world's reload; context is the daemon. */
json_t *th_daemon_reload(void *context, th_error *error);

/* loop.c: runs the server until SIGTERM or SIGINT. Takes config. */
bool th_daemon_run(const th_options *options, th_config *config);
