/* The parts of turnhostd. */
#pragma once

#include "net/mesh.h"
#include "net/net.h"
#include "notify/mailer.h"
#include "notify/pusher.h"
#include "notify/webhooks.h"
#include "server/server.h"

typedef struct th_options {
    const char *config, *state_dir; /* the second may be NULL */
    int log_level;                  /* a th_level, or -1 for the config's */
} th_options;

/* log.c */
typedef struct th_log_sink {
    th_level level;
    th_log_target target;
    bool journal;   /* standard error goes to journald */
    time_t stamped; /* the second that stamp is for */
    char stamp[32];
    GString *unwritten; /* what standard error has not taken yet */
    size_t dropped;     /* lines that found that full */
} th_log_sink;

th_logger th_log_open(th_log_sink *sink);
void th_log_close(th_log_sink *sink);
void th_log_configure(th_log_sink *sink, const th_options *options, const th_config *config);

/* state_dir.c: makes the directory, private, and locks it. Returns the lock's descriptor, or -1. */
int th_state_dir_claim(const char *path, const th_logger *log, th_error *error);

/* False, with a line added to the mistakes, if the config has lost the database that is in use. */
bool th_state_dir_check_database(const th_server_settings *server, GString *mistakes);

/* Opens the database that the config names, and leaves word of where it is for turnhostctl. */
th_store *th_state_dir_open_store(const th_server_settings *server, const th_logger *log,
                                  th_error *error);

/* Gives up root for a user, who gets the state directory if it is new. No thread may run yet. */
bool th_become_user(const char *name, const char *state_dir, th_error *error);

/* sessions.c: a network on which each connection is one of the server's sessions. */
th_net *th_sessions_open(struct event_base *base, th_server *server,
                         const th_environment *environment);

/* listeners.c: a config's listeners, with all that can fail about them done beforehand. */
typedef struct th_listeners th_listeners;

/* With bind, it also gets the sockets, sharing those that old, which may be NULL, has already. An
 * error's detail is the index of its listener, or -1. */
th_listeners *th_listeners_prepare(const th_config *config, bool bind, const th_listeners *old,
                                   th_error *error);

/* Needs the state directory, and so cannot be part of the above. */
bool th_listeners_sign(th_listeners *listeners, const th_config *config, th_error *error);

/* Puts them in place of old, which it frees. Returns the list for admin.status. */
json_t *th_listeners_open(th_listeners *listeners, th_listeners *old, th_net *net,
                          const th_config *config, const th_logger *log);
void th_listeners_free(th_listeners *listeners);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_listeners, th_listeners_free)

/* announce.c: tells the admin how players reach a listener. fingerprint is NULL without TLS. */
void th_announce_listener(const th_logger *log, const th_listen_settings *settings, int port,
                          const char *fingerprint);

/* discovery.c: publishes listeners, as admin.status lists them, through Avahi; or gives NULL. */
typedef struct th_discovery th_discovery;
th_discovery *th_discovery_start(const char *name, const json_t *listeners, const th_logger *log);
void th_discovery_stop(th_discovery *discovery);

/* service.c: tells a service manager, if there is one. */
void th_service_tell(const char *state);

/* How often it wants to hear that the loop runs, or 0. */
int64_t th_service_watchdog_us(void);

typedef struct th_daemon {
    th_options options;
    th_config *config;
    th_catalog *catalog; /* the first config's, which the games hold on to */
    th_log_sink sink;
    th_environment environment;
    th_server *server;
    th_net *net;
    th_mesh *mesh; /* NULL outside a cluster */
    th_listeners *listeners;
    th_discovery *discovery;
    th_webhook_sender *webhooks;
    th_mailer *mailer;
    th_pusher *pusher;
    struct th_reload *reload, *next_reload; /* under way, and asked for since; or NULL */

    struct event_base *base;
    GPtrArray *events;
    struct event *timer;
    int lock, wakeup[2], step_watch;
    int node_socket; /* until the mesh takes it */
    int signal;      /* that asked it to stop */
    bool hung_up;    /* SIGHUP came before it was ready */
} th_daemon;

/* mesh.c: links the server to the other nodes. Takes a listening socket. */
th_mesh *th_daemon_open_mesh(th_daemon *d, int socket, th_error *error);

/* views.c: a th_view_source's fetch; context is the daemon. */
void th_daemon_fetch_view(void *context, const char *hash);

/* reload.c: NULL, with a line for each mistake added to them. */
th_config *th_daemon_read_config(const th_options *options, const th_catalog *catalog,
                                 GString *mistakes);

/* Puts the daemon's config into effect, apart from its games. Takes listeners. */
void th_daemon_take_listeners(th_daemon *d, th_listeners *listeners, const th_logger *log);

/* A th_reloader's start; context is the daemon. done may be NULL. */
void th_daemon_reload(void *context, th_reload_done *done, void *waiting);

/* loop.c: runs the server until SIGTERM or SIGINT. Takes config. */
bool th_daemon_run(const th_options *options, th_config *config);
