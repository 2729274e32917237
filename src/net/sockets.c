/* Making sockets. */
#include "net/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

/* A silent peer is probed after a minute, and given up after two. */
#define KEEPALIVE_IDLE_SECONDS 60
#define KEEPALIVE_INTERVAL_SECONDS 15
#define KEEPALIVE_PROBES 4

static void set_option(int socket, int level, int name, int value)
{
    setsockopt(socket, level, name, &value, sizeof value);
}

void th_net_tune(int socket)
{
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
#ifdef TCP_KEEPIDLE
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS);
    set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);
#endif
#ifdef TCP_USER_TIMEOUT
    /* Probes stop while there is output that the peer has not acknowledged. */
    set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT,
               1000 * (KEEPALIVE_IDLE_SECONDS + KEEPALIVE_INTERVAL_SECONDS * KEEPALIVE_PROBES));
#endif
}

/* A listening socket, or minus the errno. */
static int open_tcp(const char *address, int port, bool both_families)
{
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                             .ai_socktype = SOCK_STREAM};
    g_autofree char *service = g_strdup_printf("%d", port);
    struct addrinfo *found;

    if (getaddrinfo(address, service, &hints, &found) != 0)
        return -EAFNOSUPPORT;
    int fd = socket(found->ai_family, SOCK_STREAM, 0);
    int result = fd < 0 ? -errno : fd;
    if (fd >= 0) {
        set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
        if (found->ai_family == AF_INET6)
            set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, !both_families);
        if (bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0) {
            result = -errno;
            close(fd);
        }
    }
    freeaddrinfo(found);
    return result;
}

int th_tcp_listen(const char *address, int port, th_error *error)
{
    int fd = open_tcp(address ? address : "::", port, !address);

    if (!address && (fd == -EAFNOSUPPORT || fd == -EADDRNOTAVAIL))
        fd = open_tcp("0.0.0.0", port, false);
    if (fd < 0) {
        const char *advice =
            fd == -EADDRINUSE ? "; stop the program that has it, or choose another port"
            : fd == -EACCES   ? "; a port below 1024 needs root, with server.user to drop it"
                              : "";
        th_fail(error, TH_UNAVAILABLE, "cannot listen on port %d of %s: %s%s", port,
                address ? address : "every interface", g_strerror(-fd), advice);
    }
    return MAX(fd, -1);
}

int th_tcp_port(int socket)
{
    struct sockaddr_in6 bound = {0}; /* an IPv4 address has its port in the same place */
    socklen_t length = sizeof bound;

    getsockname(socket, (struct sockaddr *)&bound, &length);
    return ntohs(bound.sin6_port);
}

static int attach(int socket, const char *path, bool as_listener)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    if (as_listener)
        return bind(socket, (struct sockaddr *)&address, sizeof address);
    return connect(socket, (struct sockaddr *)&address, sizeof address);
}

int th_local_socket_attach(int socket, const char *path, bool as_listener)
{
    if (strlen(path) < sizeof((struct sockaddr_un *)NULL)->sun_path)
        return attach(socket, path, as_listener);

    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    int here = open(".", O_RDONLY | O_CLOEXEC);
    int result = here >= 0 && chdir(folder) == 0 ? attach(socket, name, as_listener) : -1;
    int cause = errno;
    if (here >= 0) {
        result = fchdir(here) == 0 ? result : -1;
        close(here);
    }
    errno = cause;
    return result;
}
