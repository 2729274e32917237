/* Fetches a view's files for the network, on a worker. */
#include "base/view_files.h"
#include "daemon/daemon.h"
#include "instance/view_files.h"

typedef struct {
    th_step step;
    th_daemon *daemon;
    char hash[TH_VIEW_HASH_DIGITS + 1];
    th_site *site;
} fetch;

static bool read_files(th_step *step, th_batch *batch)
{
    fetch *f = (fetch *)step;
    json_auto_t *files = th_view_files_read(batch, f->hash);

    f->site = files ? th_site_of_view(files) : NULL;
    return true;
}

static void on_read(th_step *step)
{
    g_autofree fetch *f = (fetch *)step;

    if (f->daemon->net)
        th_net_take_view(f->daemon->net, f->hash, f->site, !step->ok);
    else
        g_clear_pointer(&f->site, th_site_free);
}

void th_daemon_fetch_view(void *context, const char *hash)
{
    th_daemon *d = context;
    fetch *f = g_new(fetch, 1);

    *f = (fetch){{read_files, .done = on_read}, d};
    g_strlcpy(f->hash, hash, sizeof f->hash);
    th_runtime_submit(th_server_runtime(d->server), &f->step);
}
