/* LAN discovery. Avahi's client has a thread of its own, and waits there for its daemon. */
#include "daemon/daemon.h"

#ifdef HAVE_AVAHI
#include <avahi-client/publish.h>
#include <avahi-common/alternative.h>
#include <avahi-common/error.h>
#include <avahi-common/malloc.h>
#include <avahi-common/thread-watch.h>
#include <string.h>

#define MAX_NAME_BYTES 63
#define MAX_RENAMES 32

struct th_discovery {
    AvahiThreadedPoll *poll;
    AvahiClient *client;
    AvahiEntryGroup *group;
    char *name;
    json_t *listeners;
};

static const char *type_of(const json_t *listener)
{
    if (g_strcmp0(th_get_text(listener, "protocol"), "http") != 0)
        return "_turnhost._tcp";
    return th_get_boolean(listener, "tls") ? "_https._tcp" : "_http._tcp";
}

/* The first listener of each kind that other machines can reach. */
static int add_services(const th_discovery *d, AvahiEntryGroup *group)
{
    g_autoptr(GHashTable) added = g_hash_table_new(g_str_hash, g_str_equal);
    int result = 0;
    size_t index;
    json_t *listener;

    json_array_foreach(d->listeners, index, listener) {
        const char *address = th_get_text(listener, "address");
        bool loopback =
            address && (g_str_has_prefix(address, "127.") || strcmp(address, "::1") == 0);
        if (result == 0 && !loopback && g_hash_table_add(added, (char *)type_of(listener)))
            result = avahi_entry_group_add_service(
                group, AVAHI_IF_UNSPEC, AVAHI_PROTO_UNSPEC, 0, d->name, type_of(listener), NULL,
                NULL, (uint16_t)th_get_integer(listener, "port"),
                "turnhost=" G_STRINGIFY(TH_PROTOCOL_VERSION), "path=/",
                th_get_boolean(listener, "tls") ? "tls=1" : "tls=0", NULL);
    }
    return result;
}

static void rename_service(th_discovery *d, AvahiEntryGroup *group)
{
    char *other = avahi_alternative_service_name(d->name);

    avahi_free(d->name);
    d->name = other;
    avahi_entry_group_reset(group);
}

static void publish(th_discovery *d, AvahiEntryGroup *group)
{
    for (int i = 0; i < MAX_RENAMES && add_services(d, group) == AVAHI_ERR_COLLISION; i++)
        rename_service(d, group);
    avahi_entry_group_commit(group);
}

static void on_group(AvahiEntryGroup *group, AvahiEntryGroupState state, void *data)
{
    if (state == AVAHI_ENTRY_GROUP_COLLISION) {
        rename_service(data, group);
        publish(data, group);
    }
}

static void on_client(AvahiClient *client, AvahiClientState state, void *data);

static int connect_client(th_discovery *d)
{
    int problem = 0;

    d->group = NULL;
    d->client = avahi_client_new(avahi_threaded_poll_get(d->poll), AVAHI_CLIENT_NO_FAIL, on_client,
                                 d, &problem);
    return problem;
}

static void on_client(AvahiClient *client, AvahiClientState state, void *data)
{
    th_discovery *d = data;

    if (state == AVAHI_CLIENT_S_RUNNING) {
        d->group = d->group ? d->group : avahi_entry_group_new(client, on_group, d);
        if (d->group && avahi_entry_group_is_empty(d->group))
            publish(d, d->group);
    } else if (state == AVAHI_CLIENT_FAILURE && client == d->client &&
               avahi_client_errno(client) == AVAHI_ERR_DISCONNECTED) {
        avahi_client_free(g_steal_pointer(&d->client));
        connect_client(d);
    } else if (state != AVAHI_CLIENT_FAILURE && d->group) {
        avahi_entry_group_reset(d->group);
    }
}

th_discovery *th_discovery_start(const char *name, const json_t *listeners, const th_logger *log)
{
    th_discovery *d = g_new(th_discovery, 1);
    const char *end;

    g_utf8_validate(name, (gssize)MIN(strlen(name), MAX_NAME_BYTES), &end);
    *d =
        (th_discovery){avahi_threaded_poll_new(), .name = avahi_strndup(name, (size_t)(end - name)),
                       .listeners = json_deep_copy(listeners)};

    int problem = d->poll ? connect_client(d) : AVAHI_ERR_NO_MEMORY;
    if (!d->client) {
        th_log(log, TH_WARNING, "cannot announce the server (%s); carrying on without",
               avahi_strerror(problem));
        th_discovery_stop(d);
        return NULL;
    }
    if (avahi_client_get_state(d->client) == AVAHI_CLIENT_CONNECTING)
        th_log(log, TH_WARNING,
               "avahi-daemon is not running; the server will be announced once it is");
    avahi_threaded_poll_start(d->poll);
    return d;
}

void th_discovery_stop(th_discovery *discovery)
{
    if (discovery->poll)
        avahi_threaded_poll_stop(discovery->poll);
    g_clear_pointer(&discovery->client, avahi_client_free);
    g_clear_pointer(&discovery->poll, avahi_threaded_poll_free);
    avahi_free(discovery->name);
    json_decref(discovery->listeners);
    g_free(discovery);
}
#else
th_discovery *th_discovery_start(const char *name G_GNUC_UNUSED,
                                 const json_t *listeners G_GNUC_UNUSED, const th_logger *log)
{
    th_log(log, TH_WARNING,
           "cannot announce the server (it was built without Avahi); carrying on without");
    return NULL;
}

void th_discovery_stop(th_discovery *discovery G_GNUC_UNUSED)
{
}
#endif
