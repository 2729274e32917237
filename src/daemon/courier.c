/* Each webhook has one message on its way at a time, so they arrive in order; and a thread for it,
 * so that a receiver which hangs holds up nobody else. */
#include "base/workers.h"
#include "daemon/daemon.h"
#include "store/posts.h"

#include <string.h>
#ifdef HAVE_CURL
#include <curl/curl.h>
#endif

#define MAX_HOOKS 64
#define TIMEOUT_SECONDS 15L
#define MAX_REPLY_BYTES 4096
#define FIRST_RETRY_US G_USEC_PER_SEC
#define MAX_DOUBLINGS 9
#define MAX_RETRY_AFTER_SECONDS 3600
#define MAX_WAITING 10000

typedef struct {
    json_t *hook;
    int number; /* its place in the config, for the log, since a URL is a secret */
    bool busy, empty;
    int failures;
    int64_t next_us;
} route;

typedef struct {
    json_t *hook;
    int64_t id;
    char *body;
    const int *stopping;
    long status; /* 0 if there was no answer */
    const char *problem;
    double retry_after_seconds;
} parcel;

struct th_courier {
    th_world world;
    th_workers *workers;
    GHashTable *routes; /* by the hook's id */
    int64_t posts;
    int stopping;
};

#ifdef HAVE_CURL
static size_t take_reply(const char *bytes, size_t size, size_t count, void *reply)
{
    g_string_truncate(g_string_append_len(reply, bytes, (gssize)(size * count)), MAX_REPLY_BYTES);
    return size * count;
}

static int check_stopping(void *stopping, curl_off_t a G_GNUC_UNUSED, curl_off_t b G_GNUC_UNUSED,
                          curl_off_t c G_GNUC_UNUSED, curl_off_t d G_GNUC_UNUSED)
{
    return g_atomic_int_get((int *)stopping);
}

static struct curl_slist *make_headers(const parcel *p)
{
    const char *secret = th_get_text(p->hook, "secret");
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");

    if (!secret)
        return headers;
    g_autofree char *digest = g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)secret,
                                                        strlen(secret), p->body, -1);
    g_autofree char *line = g_strconcat("X-Turnhost-Signature: sha256=", digest, NULL);
    return curl_slist_append(headers, line);
}

static void deliver(void *data)
{
    parcel *p = data;
    CURL *curl = curl_easy_init();
    struct curl_slist *headers = make_headers(p);
    g_autoptr(GString) reply = g_string_new(NULL);
    curl_off_t retry_after = 0;

    curl_easy_setopt(curl, CURLOPT_URL, th_get_text(p->hook, "url"));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, p->body);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "turnhost/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_reply);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, reply);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_stopping);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, p->stopping);
    p->problem = curl_easy_strerror(curl_easy_perform(curl));
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &p->status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);

    /* Discord's body has the fraction of a second that the header lacks. */
    json_auto_t *said = json_loads(reply->str, 0, NULL);
    double exact = json_real_value(json_object_get(said, "retry_after"));
    p->retry_after_seconds = exact > 0 ? exact : (double)retry_after;
}
#else
/* No config can have a webhook. */
static void deliver(void *data G_GNUC_UNUSED)
{
}
#endif

static void free_parcel(void *data)
{
    json_decref(((parcel *)data)->hook);
    g_free(((parcel *)data)->body);
    g_free(data);
}

static void free_route(void *data)
{
    json_decref(((route *)data)->hook);
    g_free(data);
}

th_courier *th_courier_new(const th_world *world)
{
    th_courier *courier = g_new(th_courier, 1);

    *courier = (th_courier){
        *world, th_workers_new((th_crew){deliver, MAX_HOOKS, 5, world->wake, world->context}),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_route)};
    return courier;
}

void th_courier_free(th_courier *courier)
{
    g_atomic_int_set(&courier->stopping, 1);
    th_workers_free(courier->workers, free_parcel);
    g_hash_table_unref(courier->routes);
    g_free(courier);
}

static gboolean is_unlisted(void *id, void *route_ G_GNUC_UNUSED, void *ids)
{
    return !strstr(ids, id);
}

void th_courier_configure(th_courier *courier, json_t *webhooks)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    size_t index;
    json_t *hook;

#ifdef HAVE_CURL
    if (json_array_size(webhooks) > 0 && g_hash_table_size(courier->routes) == 0)
        curl_global_init(CURL_GLOBAL_DEFAULT);
#endif
    json_array_foreach(webhooks, index, hook) {
        route *r = g_hash_table_lookup(courier->routes, th_get_text(hook, "id"));
        if (!r)
            g_hash_table_insert(courier->routes, g_strdup(th_get_text(hook, "id")),
                                r = g_new0(route, 1));
        json_decref(r->hook);
        r->hook = json_incref(hook);
        r->number = (int)index;
        g_string_append_printf(ids, "%s ", th_get_text(hook, "id"));
    }
    g_hash_table_foreach_remove(courier->routes, is_unlisted, ids->str);
    th_store_keep_posts(courier->world.store, ids->str);
}

static void put_off(th_courier *courier, route *r, const parcel *p)
{
    const th_world *world = &courier->world;
    double asked_us = CLAMP(p->retry_after_seconds, 0, MAX_RETRY_AFTER_SECONDS) * G_USEC_PER_SEC;
    int64_t wait_us = asked_us > 0 ? MAX((int64_t)asked_us, FIRST_RETRY_US / 10)
                                   : (int64_t)FIRST_RETRY_US << MIN(r->failures, MAX_DOUBLINGS);
    int dropped = th_store_trim_posts(world->store, th_get_text(r->hook, "id"),
                                      g_get_real_time() / 1000 - TH_DAY_MS, MAX_WAITING);
    g_autofree char *why =
        p->status ? g_strdup_printf("status %ld", p->status) : g_strdup(p->problem);

    r->failures++;
    r->next_us = g_get_monotonic_time() + wait_us;
    th_log(&world->log, p->status == 429 ? TH_DEBUG : TH_WARNING,
           "webhooks[%d]: %s; trying again in %.0f s", r->number, why,
           (double)wait_us / G_USEC_PER_SEC);
    if (dropped > 0)
        th_log(&world->log, TH_WARNING, "webhooks[%d]: gave up on %d messages", r->number, dropped);
}

static void settle(th_courier *courier, const parcel *p)
{
    route *r = g_hash_table_lookup(courier->routes, th_get_text(p->hook, "id"));

    if (!r)
        return;
    r->busy = false;
    if (p->status == 0 || p->status == 408 || p->status == 429 || p->status >= 500) {
        put_off(courier, r, p);
        return;
    }
    if (p->status >= 300)
        th_log(&courier->world.log, TH_WARNING,
               "webhooks[%d]: a message was refused with status %ld; check its url and format",
               r->number, p->status);
    r->failures = 0;
    th_store_delete_post(courier->world.store, p->id);
}

static void dispatch(th_courier *courier, route *r)
{
    int64_t id;
    g_autofree char *stored =
        th_store_first_post(courier->world.store, th_get_text(r->hook, "id"), &id);
    json_auto_t *post = stored ? json_loads(stored, 0, NULL) : NULL;

    r->empty = !stored;
    r->busy = stored;
    if (!stored)
        return;
    parcel *p = g_new(parcel, 1);
    json_object_set_new(post, "id", json_integer(id));
    *p = (parcel){json_incref(r->hook), id, th_shape_post(r->hook, post), &courier->stopping};
    th_workers_submit(courier->workers, p);
}

int64_t th_courier_pass(th_courier *courier, int64_t posts)
{
    bool fresh = posts != courier->posts;
    int64_t idle_us = INT64_MAX;
    GHashTableIter routes;
    void *data;

    courier->posts = posts;
    for (parcel *p; (p = th_workers_collect(courier->workers)); free_parcel(p))
        settle(courier, p);
    g_hash_table_iter_init(&routes, courier->routes);
    while (g_hash_table_iter_next(&routes, NULL, &data)) {
        route *r = data;
        int64_t wait_us = r->next_us - g_get_monotonic_time();
        r->empty &= !fresh;
        if (!r->busy && !r->empty && wait_us > 0)
            idle_us = MIN(idle_us, wait_us);
        else if (!r->busy && !r->empty)
            dispatch(courier, r);
    }
    return idle_us;
}
