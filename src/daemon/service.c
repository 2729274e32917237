#include "daemon/daemon.h"

#ifdef HAVE_SYSTEMD
#include <systemd/sd-daemon.h>

void th_service_tell(const char *state)
{
    sd_notify(0, state);
}

int64_t th_service_watchdog_us(void)
{
    uint64_t us;

    return sd_watchdog_enabled(0, &us) > 0 ? (int64_t)us / 3 : 0;
}
#else
void th_service_tell(const char *state G_GNUC_UNUSED)
{
}

int64_t th_service_watchdog_us(void)
{
    return 0;
}
#endif
