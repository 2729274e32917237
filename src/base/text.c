#include "base/text.h"

#include <glib.h>
#include <pthread.h>
#include <string.h>

#define MAX_COMPARED 64
#define MAX_LISTED 24

/* It counts as an unseen letter of one direction, and so cannot turn other text round. */
static bool is_direction_mark(gunichar c)
{
    return c == 0x061c || c == 0x200e || c == 0x200f;
}

static bool is_direction_override(gunichar c)
{
    return c == 0x202d || c == 0x202e;
}

static bool is_direction_bracket(gunichar c)
{
    return (c >= 0x202a && c <= 0x202c) || (c >= 0x2066 && c <= 0x2069);
}

static bool is_plain(gunichar c)
{
    return !g_unichar_iscntrl(c) && c != 0x2028 && c != 0x2029 && !is_direction_mark(c) &&
           !is_direction_override(c) && !is_direction_bracket(c);
}

bool th_text_is_plain(const char *text)
{
    for (; *text; text = g_utf8_next_char(text)) {
        if (!g_ascii_isprint(*text) && !is_plain(g_utf8_get_char(text)))
            return false;
    }
    return true;
}

char *th_text_escape(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    if (th_text_is_plain(valid))
        return g_steal_pointer(&valid);
    GString *line = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (is_plain(c))
            g_string_append_unichar(line, c);
        else
            g_string_append_printf(line, "\\u%04x", c);
    }
    return g_string_free(line, FALSE);
}

bool th_same_word(const char *a, const char *b)
{
    if (strcmp(a, b) == 0)
        return true;
    for (;; a++, b++) {
        a += strspn(a, " _-");
        b += strspn(b, " _-");
        if (g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return false;
        if (!*a)
            return true;
    }
}

int th_word_index(const char *word, const char *const *known)
{
    for (int i = 0; known[i]; i++) {
        if (th_same_word(word, known[i]))
            return i;
    }
    return -1;
}

/* The edits that turn a into b, where swapping two neighbours is one. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = MIN(strlen(a), MAX_COMPARED);
    size_t columns = MIN(strlen(b), MAX_COMPARED);
    unsigned char cost[MAX_COMPARED + 1][MAX_COMPARED + 1] = {{0}};

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            int best = (int)(i + j);
            if (i > 0 && j > 0) {
                int differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + differs);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[rows][columns];
}

char *th_word_advice(const char *word, const char *const *known)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    size_t count = 0;

    for (; known[count]; count++) {
        size_t distance = edit_distance(word, known[count]);
        if (distance > 1 && strlen(word) > 2 && strstr(known[count], word))
            distance = 1;
        if (distance < least) {
            least = distance;
            nearest = known[count];
        }
    }
    if (!nearest)
        return g_strdup("there are none");
    if (least <= (strlen(word) + 2) / 3 || count > MAX_LISTED)
        return g_strdup_printf("did you mean \"%s\"?", nearest);
    g_autofree char *all = g_strjoinv(", ", (char **)known);
    return g_strdup_printf("use one of: %s", all);
}

bool th_is_id(const char *text)
{
    size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.");

    return g_ascii_isalnum(text[0]) && length <= TH_MAX_ID && !text[length];
}

/* Joiners and variation selectors: real names and emoji need them, but they draw nothing. */
static bool only_shapes(gunichar c)
{
    return c == 0x034f || (c >= 0x180b && c <= 0x180f) || c == 0x200c || c == 0x200d ||
           (c >= 0xfe00 && c <= 0xfe0f) || (c >= 0xe0100 && c <= 0xe01ef);
}

static bool is_blank(gunichar c)
{
    return c == 0x115f || c == 0x1160 || c == 0x2800 || c == 0x3164 || c == 0xffa0 ||
           (g_unichar_type(c) == G_UNICODE_FORMAT && !only_shapes(c));
}

char *th_line_clean(const char *text, th_error *error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    const char *end = text + strlen(text);
    bool shows = false;

    while (end > text && (end[-1] == '\n' || end[-1] == '\r'))
        end--;
    for (; text < end; text = g_utf8_next_char(text)) {
        gunichar c = *text == '\t' ? ' ' : g_utf8_get_char(text);
        if (is_direction_bracket(c))
            continue;
        if (!is_plain(c) && !is_direction_mark(c)) {
            th_fail_parameter(error, "text", "must be one line, without control characters.");
            return NULL;
        }
        shows |= !g_unichar_isspace(c) && !is_blank(c) && !only_shapes(c);
        g_string_append_unichar(line, c);
    }
    if (shows)
        return g_string_free(g_steal_pointer(&line), FALSE);
    th_fail_parameter(error, "text", "is blank.");
    return NULL;
}

/* Without spaces at either end, with each run of them as one, and perhaps without shapers. */
static char *tidy(const char *text, bool keep_shapers)
{
    GString *tidied = g_string_new(NULL);
    bool gap = false;

    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        if (g_unichar_isspace(c)) {
            gap = tidied->len > 0;
        } else if (keep_shapers || !only_shapes(c)) {
            if (gap)
                g_string_append_c(tidied, ' ');
            g_string_append_unichar(tidied, c);
            gap = false;
        }
    }
    return g_string_free(tidied, FALSE);
}

char *th_name_as_shown(const char *name)
{
    return tidy(name, false);
}

char *th_name_key(const char *name)
{
    g_autofree char *bare = tidy(name, false);
    g_autofree char *normal = g_utf8_normalize(bare, -1, G_NORMALIZE_NFKC);
    g_autofree char *folded = g_utf8_casefold(normal, -1);

    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
}

char *th_name_clean(const char *text, th_error *error)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (!is_plain(c) || is_blank(c)) {
            th_fail(error, TH_INVALID_PARAMS,
                    "A name cannot hold the control or invisible character U+%04X.", c);
            return NULL;
        }
    }
    /* Normalising is quadratic in a run of marks, so what is far too long is not normalised. */
    if (strlen(text) <= (size_t)16 * TH_MAX_NAME) {
        g_autofree char *tidied = tidy(text, true);
        g_autofree char *name = g_utf8_normalize(tidied, -1, G_NORMALIZE_NFC);
        g_autofree char *key = th_name_key(name);
        if (*key && g_utf8_strlen(name, -1) <= TH_MAX_NAME)
            return g_steal_pointer(&name);
    }
    th_fail(error, TH_INVALID_PARAMS, "A name has 1 to %d characters.", TH_MAX_NAME);
    return NULL;
}

/* GLib has a lock of its own, but ThreadSanitizer cannot see that one. */
const char *th_intern(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    const char *kept = g_intern_string(text);
    pthread_mutex_unlock(&lock);
    return kept;
}
