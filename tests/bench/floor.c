/* floor BYTES: the least that a libevent server does for a move. It prints its port on loopback,
 * and runs until its input ends. Connections are paired as they come, and each read is answered
 * with BYTES, shared between the two. But the first connection is sent a line every 50 ms instead,
 * with the time at which that was due. */
#include <arpa/inet.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <glib.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

#define TICK_US 50000

typedef struct peer {
    int socket;
    struct event *event;
    struct peer *other;
} peer;

static struct event_base *base;
static char *to_mover, *to_other;
static size_t half;
static int64_t due_us;

static void on_read(evutil_socket_t socket, short what G_GNUC_UNUSED, void *data)
{
    const peer *mover = data;
    char request[4096];

    if (recv(socket, request, sizeof request, 0) <= 0) {
        event_del(mover->event);
        return;
    }
    send(socket, to_mover, half, MSG_NOSIGNAL);
    send(mover->other->socket, to_other, half, MSG_NOSIGNAL);
}

static void on_tick(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    const peer *watcher = data;
    g_autofree char *line = g_strdup_printf("%" G_GINT64_FORMAT "\n", due_us);

    if (due_us)
        send(watcher->socket, line, strlen(line), MSG_NOSIGNAL);
    due_us = g_get_real_time() + TICK_US;
    event_base_update_cache_time(base);
    evtimer_add(watcher->event, (&(struct timeval){0, TICK_US}));
}

static void on_accept(struct evconnlistener *listener G_GNUC_UNUSED, evutil_socket_t socket,
                      struct sockaddr *address G_GNUC_UNUSED, int length G_GNUC_UNUSED, void *data)
{
    GPtrArray *peers = data;
    peer *new = g_new0(peer, 1);

    new->socket = socket;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    g_ptr_array_add(peers, new);
    if (peers->len == 1) {
        new->event = evtimer_new(base, on_tick, new);
        on_tick(socket, 0, new);
        return;
    }
    if (peers->len % 2) {
        new->other = peers->pdata[peers->len - 2];
        new->other->other = new;
    }
    new->event = event_new(base, socket, EV_READ | EV_PERSIST, on_read, new);
    event_add(new->event, NULL);
}

static void on_input(evutil_socket_t input G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                     void *data G_GNUC_UNUSED)
{
    event_base_loopbreak(base);
}

int main(int argc, char **argv)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    struct event_config *config = event_config_new();

    half = argc > 1 ? g_ascii_strtoull(argv[1], NULL, 10) / 2 : 1;
    to_mover = g_strnfill(half, '.');
    to_other = g_strnfill(half, '.');
    to_other[half - 1] = '!';
    event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER);
    base = event_base_new_with_config(config);

    struct evconnlistener *listener = evconnlistener_new_bind(
        base, on_accept, g_ptr_array_new(), 0, -1, (struct sockaddr *)&address, sizeof address);
    getsockname(evconnlistener_get_fd(listener), (struct sockaddr *)&address,
                &(socklen_t){sizeof address});
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    event_base_once(base, STDIN_FILENO, EV_READ, on_input, NULL, NULL);
    return event_base_dispatch(base);
}
