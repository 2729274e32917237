#include "base/check.h"

#include "base/buffer.h"
#include "base/text.h"

#include <string.h>

typedef struct {
    const char *file;
    int line;
} place;

typedef struct {
    place where;
    char *path; /* empty for none */
    char *message;
} mistake;

struct th_check {
    int64_t now_ms;
    GString *path;
    GArray *marks;       /* the path's length before each th_check_enter */
    GHashTable *places;  /* place_key -> place; made on first use */
    GStringChunk *files; /* likewise */
    GPtrArray *mistakes;
    size_t count;
    th_file_reader *reader;
    void *reader_context;
};

static void free_mistake(void *data)
{
    mistake *m = data;

    g_free(m->path);
    g_free(m->message);
    g_free(m);
}

th_check *th_check_new(int64_t now_ms)
{
    th_check *check = g_new0(th_check, 1);

    check->now_ms = now_ms;
    check->path = g_string_new(NULL);
    check->marks = g_array_new(FALSE, FALSE, sizeof(size_t));
    check->mistakes = g_ptr_array_new_with_free_func(free_mistake);
    return check;
}

void th_check_free(th_check *check)
{
    g_string_free(check->path, TRUE);
    g_array_unref(check->marks);
    g_clear_pointer(&check->places, g_hash_table_unref);
    g_clear_pointer(&check->files, g_string_chunk_free);
    g_ptr_array_unref(check->mistakes);
    g_free(check);
}

size_t th_check_count(const th_check *check)
{
    return check->count;
}

int64_t th_check_now_ms(const th_check *check)
{
    return check->now_ms;
}

void th_check_set_reader(th_check *check, th_file_reader *reader, void *context)
{
    check->reader = reader;
    check->reader_context = context;
}

bool th_check_has_reader(const th_check *check)
{
    return check->reader != NULL;
}

json_t *th_check_read_file(th_check *check, const char *name)
{
    if (check->reader)
        return check->reader(name, check, check->reader_context);
    th_check_fail(check, NULL, "must be the data itself: only a config can name a file");
    return NULL;
}

static void begin_step(th_check *check, bool is_index)
{
    g_array_append_val(check->marks, check->path->len);
    if (check->path->len > 0 && !is_index)
        g_string_append_c(check->path, '.');
}

void th_check_enter(th_check *check, const char *format, ...)
{
    va_list args;

    begin_step(check, format[0] == '[');
    va_start(args, format);
    g_string_append_vprintf(check->path, format, args);
    va_end(args);
}

void th_check_enter_key(th_check *check, const char *key)
{
    begin_step(check, false);
    th_put(check->path, key);
}

void th_check_leave(th_check *check)
{
    guint last = check->marks->len - 1;

    g_string_truncate(check->path, g_array_index(check->marks, size_t, last));
    g_array_set_size(check->marks, last);
}

/* Checking respells keys and makes a lone value a list, so neither may change a path's key. */
static char *place_key(const char *path)
{
    GString *key = g_string_new(NULL);

    for (; *path; path++) {
        if (g_str_has_prefix(path, "[0]"))
            path += 2;
        else if (*path != '_' && *path != '-')
            g_string_append_c(key, g_ascii_tolower(*path));
    }
    return g_string_free(key, FALSE);
}

static place make_place(th_check *check, const char *file, int line)
{
    if (!check->files)
        check->files = g_string_chunk_new(256);
    return (place){g_string_chunk_insert_const(check->files, file), line};
}

void th_check_locate(th_check *check, const char *file, int line)
{
    place where = make_place(check, file, line);

    if (!check->places)
        check->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(check->places, place_key(check->path->str),
                        g_memdup2(&where, sizeof where));
}

/* Where the current path was written or, if it is missing, the nearest group around it. */
static place find_place(const th_check *check)
{
    g_autofree char *key = place_key(check->path->str);
    size_t length = strlen(key);

    while (check->places) {
        const place *where = g_hash_table_lookup(check->places, key);
        if (where)
            return *where;
        if (length == 0)
            break;
        do
            length--;
        while (length > 0 && key[length] != '.' && key[length] != '[');
        key[length] = '\0';
    }
    return (place){0};
}

/* Also one in a data file that is met again, because another game names the same file. */
static bool is_repeat(const mistake *old, place where, const char *path, const char *message)
{
    if (*path && strcmp(old->path, path) == 0)
        return true;
    return where.file && old->where.file == where.file && old->where.line == where.line &&
           strcmp(old->message, message) == 0 &&
           g_strcmp0(strchr(old->path, '.'), strchr(path, '.')) == 0;
}

TH_PRINTF(4, 0)
static void record(th_check *check, place where, const char *path, const char *format, va_list args)
{
    check->count++;
    if (check->mistakes->len == TH_MAX_MISTAKES)
        return;
    g_autofree char *message = g_strdup_vprintf(format, args);
    for (guint i = 0; i < check->mistakes->len; i++) {
        if (is_repeat(check->mistakes->pdata[i], where, path, message))
            return;
    }
    mistake *m = g_new(mistake, 1);
    *m = (mistake){where, g_strdup(path), g_steal_pointer(&message)};
    g_ptr_array_add(check->mistakes, m);
}

bool th_check_fail(th_check *check, const char *key, const char *format, ...)
{
    va_list args;

    if (key)
        th_check_enter(check, "%s", key);
    va_start(args, format);
    record(check, find_place(check), check->path->str, format, args);
    va_end(args);
    if (key)
        th_check_leave(check);
    return false;
}

bool th_check_fail_at(th_check *check, const char *file, int line, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    record(check, make_place(check, file, line), "", format, args);
    va_end(args);
    return false;
}

bool th_check_unknown(th_check *check, const char *key, const char *word, const char *const *known)
{
    g_autofree char *advice = th_word_advice(word, known);

    return th_check_fail(check, key, "\"%.64s\" is unknown; %s", word, advice);
}

static int by_place(const void *a, const void *b)
{
    const mistake *x = *(mistake *const *)a;
    const mistake *y = *(mistake *const *)b;
    int files = g_strcmp0(x->where.file, y->where.file);

    return files != 0 ? files : x->where.line - y->where.line;
}

char *th_check_report(th_check *check)
{
    GString *report = g_string_new(NULL);

    g_ptr_array_sort(check->mistakes, by_place);
    for (guint i = 0; i < check->mistakes->len; i++) {
        const mistake *m = check->mistakes->pdata[i];
        g_autoptr(GString) line = g_string_new(m->where.file);
        if (m->where.line > 0)
            g_string_append_printf(line, ":%d", m->where.line);
        g_string_append_printf(line, "%s%s%s%s", m->where.file ? ": " : "", m->path,
                               *m->path ? ": " : "", m->message);
        g_autofree char *safe = th_text_escape(line->str);
        g_string_append_printf(report, "%s\n", safe);
    }
    if (check->mistakes->len == TH_MAX_MISTAKES && check->count > TH_MAX_MISTAKES)
        g_string_append_printf(report, "and %zu more\n", check->count - TH_MAX_MISTAKES);
    return g_string_free(report, FALSE);
}

bool th_check_passed(th_check *check, th_reason reason, th_error *error)
{
    if (check->count == 0)
        return true;
    g_autofree char *report = th_check_report(check);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(report), "\n", -1);
    g_autofree char *joined = g_strjoinv(" / ", lines);
    return th_fail(error, reason, "%s", joined);
}
