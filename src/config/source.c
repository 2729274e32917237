#include "config/source.h"

#include "base/check.h"
#include "config/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    th_source *source;
    th_check *check;
    int files, includes;               /* read so far, and open now */
    int depth;                         /* of brackets */
    int keys[TH_MAX_CONFIG_DEPTH + 1]; /* in the group at each depth */
} reader;

typedef struct {
    const char *at;
    th_source_line line;
} cursor;

static bool read_file(reader *r, const char *path, th_source_line from);

/* Copies length bytes through, keeping count of the lines. */
static void copy(reader *r, cursor *c, size_t length)
{
    for (const char *end = c->at + length; c->at < end; c->at++) {
        g_string_append_c(r->source->text, *c->at);
        if (*c->at == '\n') {
            g_array_append_val(r->source->lines, c->line);
            c->line.number++;
        }
    }
}

static bool fail(const reader *r, const cursor *c, const char *message)
{
    return th_check_fail_at(r->check, c->line.file, c->line.number, "%s", message);
}

/* The length with both quotes, or 0 if the line ends first. */
static size_t string_length(const char *text)
{
    size_t length = 1;

    while (text[length] != '"' && text[length] != '\n')
        length += text[length] == '\\' && text[length + 1] != '\n' ? 2 : 1;
    return text[length] == '"' ? length + 1 : 0;
}

static bool include(reader *r, cursor *c)
{
    const char *quote = c->at + strlen("@include");

    quote += strspn(quote, " \t");
    size_t length = *quote == '"' ? string_length(quote) : 0;
    if (length == 0)
        return fail(r, c, "@include takes a file's name in quotes");
    g_autofree char *name = g_strndup(quote + 1, length - 2);
    g_autofree char *folder = g_path_get_dirname(c->line.file);
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);

    g_string_append_c(r->source->text, '\n');
    g_array_append_val(r->source->lines, c->line);
    c->at = quote + length;
    return read_file(r, path, c->line);
}

/* Gives a number that is too large for an int its "L". Drops leading zeros, which some versions of
 * libconfig take for octal. */
static bool copy_word(reader *r, cursor *c)
{
    const char *word = c->at;
    size_t length = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+*.");
    char *end;

    errno = 0;
    int64_t value = g_ascii_strtoll(word, &end, g_ascii_strncasecmp(word, "0x", 2) == 0 ? 16 : 10);
    if (errno == ERANGE)
        return fail(r, c, "this number is too large; if it is a seed, put it in quotes");
    copy(r, c, *word == '-' || *word == '+');
    while (end > word && c->at[0] == '0' && g_ascii_isdigit(c->at[1]))
        c->at++;
    copy(r, c, (size_t)(word + length - c->at));
    if (end == word + length && (value > INT32_MAX || value < INT32_MIN))
        g_string_append_c(r->source->text, 'L');
    return true;
}

static bool copy_mark(reader *r, cursor *c)
{
    if (strchr("{([", *c->at)) {
        if (r->depth == TH_MAX_CONFIG_DEPTH)
            return fail(r, c, "brackets nest more than " G_STRINGIFY(TH_MAX_CONFIG_DEPTH) " deep");
        r->keys[++r->depth] = 0;
    } else if (strchr("})]", *c->at)) {
        r->depth -= r->depth > 0;
    } else if (strchr("=:", *c->at) && ++r->keys[r->depth] > TH_MAX_GROUP_KEYS) {
        return fail(r, c, "a group has more than " G_STRINGIFY(TH_MAX_GROUP_KEYS) " keys");
    }
    copy(r, c, 1);
    return true;
}

/* The text ends with a line end, so no token runs past it. */
static bool copy_token(reader *r, cursor *c)
{
    if (*c->at == '#' || strncmp(c->at, "//", 2) == 0) {
        copy(r, c, strcspn(c->at, "\n"));
    } else if (strncmp(c->at, "/*", 2) == 0) {
        const char *end = strstr(c->at + 2, "*/");
        if (!end)
            return fail(r, c, "this comment is never closed; end it with */");
        copy(r, c, (size_t)(end + 2 - c->at));
    } else if (*c->at == '"') {
        if (string_length(c->at) == 0)
            return fail(r, c, "a closing quote is missing on this line");
        copy(r, c, string_length(c->at));
    } else if (strncmp(c->at, "@include", strlen("@include")) == 0) {
        return include(r, c);
    } else {
        return g_ascii_isalnum(*c->at) || strchr("-+*.", *c->at) ? copy_word(r, c)
                                                                 : copy_mark(r, c);
    }
    return true;
}

/* The file's bytes, or NULL and why not. */
static char *load(const reader *r, const char *path, size_t *length, const char **problem)
{
    g_autoptr(GError) error = NULL;
    struct stat status;
    char *bytes = NULL;

    if (r->includes > TH_MAX_INCLUDE_DEPTH)
        *problem = "includes nest more than " G_STRINGIFY(
            TH_MAX_INCLUDE_DEPTH) " deep; does a file include itself?";
    else if (r->files > TH_MAX_CONFIG_FILES)
        *problem = "there are more than " G_STRINGIFY(TH_MAX_CONFIG_FILES) " includes";
    else if (stat(path, &status) != 0)
        *problem = g_strerror(errno);
    else if (!S_ISREG(status.st_mode))
        *problem = "it is not an ordinary file";
    else if ((size_t)status.st_size + r->source->text->len > TH_MAX_CONFIG_BYTES)
        *problem = "a config is at most 32 MiB in all";
    else if (!g_file_get_contents(path, &bytes, length, &error))
        *problem = error->code == G_FILE_ERROR_ACCES ? g_strerror(EACCES) : g_strerror(EIO);
    return bytes;
}

static bool read_file(reader *r, const char *path, th_source_line from)
{
    const char *problem = NULL;
    const char *bad;
    size_t length;
    g_autofree char *bytes = load(r, path, &length, &problem);
    cursor c = {.line = {g_string_chunk_insert_const(r->source->files, path), 1}};

    if (!bytes)
        return th_check_fail_at(r->check, from.file, from.number, "cannot read %s: %s", path,
                                problem);
    if (!g_utf8_validate_len(bytes, length, &bad)) {
        for (const char *at = bytes; at < bad; at++)
            c.line.number += *at == '\n';
        return fail(r, &c, "this is not UTF-8 text; save the file as UTF-8");
    }
    g_autoptr(GString) text = g_string_sized_new(length + 1);
    for (const char *at = bytes + (g_str_has_prefix(bytes, "\xef\xbb\xbf") ? 3 : 0); *at; at++) {
        if (at[0] != '\r' || at[1] != '\n')
            g_string_append_c(text, *at == '\r' ? '\n' : *at);
    }
    if (!g_str_has_suffix(text->str, "\n"))
        g_string_append_c(text, '\n');

    bool sound = true;
    r->files++;
    r->includes++;
    for (c.at = text->str; sound && *c.at;)
        sound = copy_token(r, &c);
    r->includes--;
    return sound;
}

bool th_source_read(th_source *source, const char *path, th_check *check)
{
    reader r = {.source = source, .check = check};

    *source = (th_source){g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(th_source_line)),
                          g_string_chunk_new(256)};
    return read_file(&r, path, (th_source_line){path, 0});
}

void th_source_clear(th_source *source)
{
    g_string_free(source->text, TRUE);
    g_array_unref(source->lines);
    g_string_chunk_free(source->files);
}

th_source_line th_source_origin(const th_source *source, int line)
{
    return g_array_index(source->lines, th_source_line,
                         CLAMP(line, 1, (int)source->lines->len) - 1);
}
