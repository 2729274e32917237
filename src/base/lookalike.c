#include "base/lookalike.h"

#include "base/text.h"

#include <unicode/uspoof.h>

/* A name's 32 characters cannot become more than this. */
#define MAX_SKELETON_BYTES 4096

static char *skeleton_of(const char *text)
{
    UErrorCode status = U_ZERO_ERROR;
    USpoofChecker *checker = uspoof_open(&status);
    char skeleton[MAX_SKELETON_BYTES] = "";

    uspoof_getSkeletonUTF8(checker, 0, text, -1, skeleton, sizeof skeleton - 1, &status);
    uspoof_close(checker);
    return th_name_key(U_SUCCESS(status) ? skeleton : text);
}

th_skeletons th_skeletons_of(const char *name)
{
    g_autofree char *key = th_name_key(name);

    return (th_skeletons){skeleton_of(name), skeleton_of(key)};
}

void th_skeletons_clear(th_skeletons *skeletons)
{
    g_free(skeletons->written);
    g_free(skeletons->folded);
}

gboolean th_names_look_alike(const char *a, const char *b)
{
    g_auto(th_skeletons) first = th_skeletons_of(a);
    g_auto(th_skeletons) second = th_skeletons_of(b);

    return g_str_equal(first.written, second.written) || g_str_equal(first.folded, second.folded);
}
