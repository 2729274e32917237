/* Reaching one of a URI's hosts. They are tried here one by one, and not by libpq, since each needs
 * its own sslmode, and since libpq would wait for a silent first host at every connection. */
#include "base/address.h"
#include "store/postgres/connection.h"

#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PQconninfoOption, PQconninfoFree)

/* Of two values for one key, libpq takes the later. */
typedef struct {
    GPtrArray *keys, *values;
} parameters;

/* libpq's own words for a URI that it cannot read would repeat it, password and all. */
bool th_postgres_reads_uri(const char *uri)
{
    g_autoptr(PQconninfoOption) options = PQconninfoParse(uri, NULL);

    return options != NULL;
}

static const char *value_of(const PQconninfoOption *option, const char *key)
{
    while (option->keyword && strcmp(option->keyword, key) != 0)
        option++;
    return option->val ? option->val : "";
}

static int count_items(const char *list)
{
    int count = 1;

    for (; *list; list++)
        count += *list == ',';
    return count;
}

static int count_hosts(const PQconninfoOption *options)
{
    return MAX(count_items(value_of(options, "host")), count_items(value_of(options, "hostaddr")));
}

/* For g_free. Only a list with an item for each host is cut up, so one port serves them all. */
static char *value_for_host(const PQconninfoOption *options, const char *key, int host)
{
    const char *value = value_of(options, key);
    bool is_list = g_strv_contains((const char *[]){"host", "hostaddr", "port", NULL}, key);
    g_auto(GStrv) items = g_strsplit(value, ",", -1);

    return g_strdup(is_list && (int)g_strv_length(items) == count_hosts(options) ? items[host]
                                                                                 : value);
}

/* A Unix socket need not be known here: libpq never uses TLS on one. */
static bool is_loopback(const PQconninfoOption *options, int host)
{
    g_autofree char *name = value_for_host(options, "host", host);
    g_autofree char *number = value_for_host(options, "hostaddr", host);
    struct in6_addr address;

    if (th_address_parse(*number ? number : name, &address))
        return th_address_is_loopback(address);
    return g_ascii_strcasecmp(name, "localhost") == 0;
}

static void set(parameters *p, const char *key, const char *value)
{
    g_ptr_array_add(p->keys, (char *)key);
    g_ptr_array_add(p->values, g_strdup(value));
}

static PGconn *dial_host(const PQconninfoOption *options, int host, const char *name)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    parameters p = {keys, values};

    set(&p, "connect_timeout", "2");
    set(&p, "keepalives_idle", "10");
    set(&p, "keepalives_interval", "5");
    if (!is_loopback(options, host))
        set(&p, "sslmode", "verify-full");
    for (const PQconninfoOption *option = options; option->keyword; option++) {
        g_autofree char *value = value_for_host(options, option->keyword, host);
        if (*value)
            set(&p, option->keyword, value);
    }
    /* A standby takes no writes, and a read from one could miss what has been committed. */
    if (count_hosts(options) > 1)
        set(&p, "target_session_attrs", "read-write");
    set(&p, "application_name", name);
    set(&p, "client_encoding", "UTF8");
    set(&p, NULL, NULL);
    return PQconnectdbParams((const char **)keys->pdata, (const char **)values->pdata, false);
}

PGconn *th_postgres_dial(const char *uri, const char *name, atomic_int *last_host, GString *why)
{
    g_autoptr(PQconninfoOption) options = PQconninfoParse(uri, NULL);
    int first = *last_host;

    if (!options)
        g_string_append(why, "its URI is not one that libpq can read");
    for (int i = 0; options && i < count_hosts(options); i++) {
        int host = (first + i) % count_hosts(options);
        PGconn *handle = dial_host(options, host, name);
        if (PQstatus(handle) == CONNECTION_OK) {
            *last_host = host;
            return handle;
        }
        g_string_append(why, PQerrorMessage(handle));
        PQfinish(handle);
    }
    return NULL;
}
