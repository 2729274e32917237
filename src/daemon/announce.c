/* What the host reads out to the room. */
#include "base/qr.h"
#include "daemon/daemon.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The address of the interface that other machines are likeliest to share, for g_free. Those of
 * containers, virtual machines and tunnels come last. */
static char *find_lan_address(void)
{
    struct ifaddrs *all = NULL;
    char text[INET_ADDRSTRLEN] = "localhost";
    int best = 0;

    getifaddrs(&all);
    for (const struct ifaddrs *one = all; one; one = one->ifa_next) {
        if (!one->ifa_addr || one->ifa_addr->sa_family != AF_INET ||
            !(one->ifa_flags & IFF_RUNNING) || one->ifa_flags & IFF_LOOPBACK)
            continue;
        bool virtual = one->ifa_flags & IFF_POINTOPOINT ||
                       g_regex_match_simple("^(docker|br-|virbr|veth|lxc|vbox|vmnet)",
                                            one->ifa_name, 0, 0);
        if ((virtual ? 1 : 2) > best) {
            best = virtual ? 1 : 2;
            inet_ntop(AF_INET, &((const struct sockaddr_in *)(const void *)one->ifa_addr)->sin_addr,
                      text, sizeof text);
        }
    }
    g_clear_pointer(&all, freeifaddrs);
    return g_strdup(text);
}

#define QUIET_ZONE 4

static bool is_dark(GStrv rows, int width, int x, int y)
{
    return x >= 0 && y >= 0 && x < width && y < width && rows[y][x] == '1';
}

/* Two rows to a line, in black on white whatever the terminal's own colours. */
static void show_qr_code(const char *url)
{
    static const char *const blocks[] = {" ", "\u2580", "\u2584", "\u2588"};
    g_auto(GStrv) rows = th_qr_rows(url);
    int width = rows ? (int)g_strv_length(rows) : 0;
    g_autoptr(GString) picture = g_string_new(NULL);

    for (int y = -QUIET_ZONE; rows && y < width + QUIET_ZONE; y += 2) {
        g_string_append(picture, "  \033[30;107m");
        for (int x = -QUIET_ZONE; x < width + QUIET_ZONE; x++)
            g_string_append(
                picture, blocks[is_dark(rows, width, x, y) + 2 * is_dark(rows, width, x, y + 1)]);
        g_string_append(picture, "\033[0m\n");
    }
    fputs(picture->str, stderr);
}

static char *write_way_in(const th_listen_settings *settings, const char *host, int port)
{
    if (settings->protocol == TH_PROTOCOL_HTTP)
        return g_uri_join(G_URI_FLAGS_NONE, settings->tls ? "https" : "http", NULL, host,
                          port == (settings->tls ? 443 : 80) ? -1 : port, "/", NULL, NULL);
    return settings->tls ? g_strdup_printf("openssl s_client -quiet -connect [%s]:%d", host, port)
                         : g_strdup_printf("nc %s %d", host, port);
}

void th_announce_listener(const th_logger *log, const th_listen_settings *settings, int port,
                          const char *fingerprint)
{
    const char *address = settings->address;
    bool everywhere = !address || strcmp(address, "0.0.0.0") == 0 || strcmp(address, "::") == 0;
    bool http = settings->protocol == TH_PROTOCOL_HTTP;
    g_autofree char *host = everywhere ? find_lan_address() : g_strdup(address);
    g_autofree char *way_in = write_way_in(settings, host, port);

    th_log(log, TH_INFO, "listening for %s%s on port %d of %s; %s %s",
           th_protocol_names[settings->protocol], fingerprint ? " over TLS" : "", port,
           address ? address : "every interface", http ? "play at" : "connect with:", way_in);
    if (fingerprint)
        th_log(log, TH_INFO, "the certificate on port %d has the SHA-256 fingerprint %s", port,
               fingerprint);
    if (http && isatty(STDERR_FILENO)) {
        th_log_flush(log);
        show_qr_code(way_in);
    }
}
