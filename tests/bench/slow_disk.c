/* For LD_PRELOAD: each sync first waits for SYNC_MS milliseconds. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) int fsync(int fd)
{
    const char *ms = getenv("SYNC_MS");

    usleep(ms ? (useconds_t)strtol(ms, NULL, 10) * 1000 : 0);
    return (int)syscall(SYS_fsync, fd);
}

__attribute__((visibility("default"))) int fdatasync(int fildes)
{
    return fsync(fildes);
}
