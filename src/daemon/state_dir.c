#include "daemon/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool make_private(const char *path, const th_logger *log, th_error *error)
{
    struct stat status;

    if (g_mkdir_with_parents(path, 0700) != 0 || stat(path, &status) != 0)
        return th_fail(error, TH_UNAVAILABLE, "cannot make the state directory %s: %s", path,
                       g_strerror(errno));
    if (status.st_uid != geteuid() || status.st_mode & S_ISVTX)
        return th_fail(error, TH_UNAVAILABLE,
                       "the state directory %s is shared, or another user's; run as its owner, or "
                       "name a directory of its own",
                       path);
    if ((status.st_mode & 0077) == 0)
        return true;
    if (chmod(path, status.st_mode & 0700) != 0)
        return th_fail(error, TH_UNAVAILABLE, "cannot make the state directory %s private: %s",
                       path, g_strerror(errno));
    th_log(log, TH_INFO, "made the state directory %s private", path);
    return true;
}

int th_state_dir_claim(const char *path, const th_logger *log, th_error *error)
{
    g_autofree char *lock_path = g_build_filename(path, TH_LOCK_FILE, NULL);

    if (!make_private(path, log, error))
        return -1;
    int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
        return lock;
    if (errno == EWOULDBLOCK)
        th_fail(error, TH_UNAVAILABLE,
                "another turnhostd is already running on the state directory %s; stop it, or give "
                "this one its own",
                path);
    else
        th_fail(error, TH_UNAVAILABLE, "cannot lock %s: %s", lock_path, g_strerror(errno));
    if (lock >= 0)
        close(lock);
    return -1;
}

bool th_state_dir_check_database(const th_server_settings *server, GString *mistakes)
{
    g_autofree char *note = g_build_filename(server->state_dir, TH_DATABASE_NOTE, NULL);

    if (server->database || access(note, F_OK) != 0)
        return true;
    g_string_append_printf(
        mistakes,
        "server.database is not set, but this server has moved to PostgreSQL, and its SQLite file "
        "has nothing that happened there. Set server.database to the URI in %s. Or, to go back to "
        "SQLite, put a backup in place of " TH_DATABASE_NAME " and delete %s.\n",
        note, note);
    return false;
}

th_store *th_state_dir_open_store(const th_server_settings *server, const th_logger *log,
                                  th_error *error)
{
    g_autofree char *file = g_build_filename(server->state_dir, TH_DATABASE_NAME, NULL);
    g_autofree char *note = g_build_filename(server->state_dir, TH_DATABASE_NOTE, NULL);
    g_autoptr(th_store) store =
        th_store_open(server->database ? server->database : file, TH_DB_WRITER, error);
    g_autoptr(GError) problem = NULL;

    if (store && server->database && access(file, F_OK) == 0)
        th_log(log, TH_WARNING,
               "%s is not used, since server.database is set; remove it once it has been migrated",
               file);
    if (store && server->database &&
        !g_file_set_contents_full(note, server->database, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                  &problem))
        th_fail(error, TH_UNAVAILABLE, "%s", problem->message);
    return problem ? NULL : g_steal_pointer(&store);
}

bool th_become_user(const char *name, const char *state_dir, th_error *error)
{
    const struct passwd *user = getpwnam(name);
    g_autofree char *parent = g_path_get_dirname(state_dir);

    if (user && user->pw_uid == geteuid())
        return true;
    if (!user || geteuid() != 0)
        return th_fail(error, TH_FORBIDDEN,
                       "only root can become server.user, \"%s\"; start it as root or as that user",
                       name);
    g_autofree char *home = g_strdup(user->pw_dir);
    mode_t mask = umask(0022);
    bool made = g_mkdir_with_parents(parent, 0755) == 0 && mkdir(state_dir, 0700) == 0;
    umask(mask);
    if ((made && lchown(state_dir, user->pw_uid, user->pw_gid) != 0) ||
        initgroups(name, user->pw_gid) != 0 || setgid(user->pw_gid) != 0 ||
        setuid(user->pw_uid) != 0)
        return th_fail(error, TH_FORBIDDEN, "cannot become the user %s: %s", name,
                       g_strerror(errno));
    /* libpq looks there for its passwords and certificates. */
    g_setenv("HOME", home, TRUE);
    return true;
}
