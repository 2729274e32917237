#include "base/lookalike.h"

#include "base/text.h"

#include <unicode/uspoof.h>
#include <unicode/uversion.h>

/* To be raised with any change to what th_skeletons_of returns. */
#define RECIPE 1

/* A name's 32 characters cannot become more than this. */
#define MAX_SKELETON_BYTES 4096

static char *skeleton_of(const USpoofChecker *checker, const char *text)
{
    UErrorCode status = U_ZERO_ERROR;
    char skeleton[MAX_SKELETON_BYTES] = "";

    uspoof_getSkeletonUTF8(checker, 0, text, -1, skeleton, sizeof skeleton - 1, &status);
    return g_strdup(U_SUCCESS(status) ? skeleton : text);
}

/* Folding gives letters that have skeletons of their own: Cyrillic Em is M, which folds to m, which
 * is rn. */
static char *caseless_skeleton_of(const USpoofChecker *checker, const char *text)
{
    g_autofree char *first = skeleton_of(checker, text);
    g_autofree char *folded = th_name_key(first);
    g_autofree char *second = skeleton_of(checker, folded);

    return th_name_key(second);
}

th_skeletons th_skeletons_of(const char *name)
{
    UErrorCode status = U_ZERO_ERROR;
    USpoofChecker *checker = uspoof_open(&status);
    g_autofree char *shown = th_name_as_shown(name);
    g_autofree char *key = th_name_key(name);
    g_autofree char *capitals = g_utf8_strup(key, -1);
    th_skeletons skeletons = {caseless_skeleton_of(checker, shown),
                              caseless_skeleton_of(checker, key), skeleton_of(checker, shown),
                              skeleton_of(checker, capitals)};

    uspoof_close(checker);
    return skeletons;
}

void th_skeletons_clear(th_skeletons *skeletons)
{
    g_free(skeletons->written);
    g_free(skeletons->folded);
    g_free(skeletons->exact);
    g_free(skeletons->capitals);
}

/* ICU has the confusable characters, and GLib the cases. */
int64_t th_skeletons_version(void)
{
    UVersionInfo icu;

    u_getVersion(icu);
    return ((RECIPE * INT64_C(1000) + icu[0]) * 1000 + icu[1]) * 1000 + glib_minor_version;
}

/* Of the Latin letters, only I has another skeleton than its small form. */
static char *without_i(char *skeleton)
{
    return g_strdelimit(skeleton, "i", 'l');
}

gboolean th_name_imitates(const char *name, const char *word)
{
    g_auto(th_skeletons) own = th_skeletons_of(name);
    g_auto(th_skeletons) other = th_skeletons_of(word);

    without_i(other.folded);
    return g_str_equal(without_i(own.written), other.folded) ||
           g_str_equal(without_i(own.folded), other.folded);
}
