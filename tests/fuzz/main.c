/* Under libFuzzer, runs the target that TURNHOST_FUZZ names. Otherwise replays the corpus, as TAP.
 */
#include "fuzz.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#ifdef WITH_LIBFUZZER
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    const fuzz_target *target = fuzz_targets;
    g_autofree char *bytes = memcpy(g_malloc0(length + 1), data, length);

    while (g_strcmp0(target->name, g_getenv("TURNHOST_FUZZ")) != 0)
        target++;
    signal(SIGPIPE, SIG_IGN);
    target->run(bytes, length);
    return 0;
}
#else
static int replay(const fuzz_target *target)
{
    g_autofree char *folder = g_build_filename(SRCDIR, "tests/fuzz/corpus", target->name, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    int count = 0;

    for (const char *name; files && (name = g_dir_read_name(files)); count++) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *bytes = NULL;
        size_t length;
        printf("# %s\n", name);
        fflush(stdout);
        if (!g_file_get_contents(path, &bytes, &length, NULL))
            return 0;
        target->run(bytes, length);
    }
    return count;
}

int main(void)
{
    int number = 0;

    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);

    signal(SIGPIPE, SIG_IGN);
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        int count = replay(target);
        printf("%s %d - %s: %d inputs\n", count ? "ok" : "not ok", ++number, target->name, count);
    }
    printf("1..%d\n", number);
    return 0;
}
#endif
