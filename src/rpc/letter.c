#include "rpc/letter.h"

typedef struct {
    size_t place; /* in the text */
    GBytes *bytes;
} passage;

static void clear_passage(void *data)
{
    g_bytes_unref(((passage *)data)->bytes);
}

static void insert(th_letter *letter, size_t place, GBytes *bytes)
{
    passage added = {place, g_bytes_ref(bytes)};

    if (!letter->passages) {
        letter->passages = g_array_new(FALSE, FALSE, sizeof added);
        g_array_set_clear_func(letter->passages, clear_passage);
    }
    g_array_append_val(letter->passages, added);
}

void th_letter_add_passage(th_letter *letter, GBytes *bytes)
{
    insert(letter, letter->text->len, bytes);
}

void th_letter_drop_passages(th_letter *letter)
{
    g_clear_pointer(&letter->passages, g_array_unref);
}

void th_letter_clear(th_letter *letter)
{
    if (letter->text)
        g_string_free(g_steal_pointer(&letter->text), TRUE);
    th_letter_drop_passages(letter);
}

void th_letter_move(th_letter *to, th_letter *from)
{
    if (!to->text) {
        *to = *from;
        *from = (th_letter){g_string_new(NULL)};
        return;
    }
    for (guint i = 0; from->passages && i < from->passages->len; i++) {
        const passage *one = &g_array_index(from->passages, passage, i);
        insert(to, to->text->len + one->place, one->bytes);
    }
    g_string_append_len(to->text, from->text->str, (gssize)from->text->len);
    g_string_truncate(from->text, 0);
    th_letter_drop_passages(from);
}

const GString *th_letter_spell(const th_letter *letter, GString *scratch)
{
    const GString *text = letter->text;
    size_t written = 0;

    if (!letter->passages)
        return text;
    g_string_truncate(scratch, 0);
    for (guint i = 0; i < letter->passages->len; i++) {
        const passage *one = &g_array_index(letter->passages, passage, i);
        g_string_append_len(scratch, text->str + written, (gssize)(one->place - written));
        g_string_append_len(scratch, g_bytes_get_data(one->bytes, NULL),
                            (gssize)g_bytes_get_size(one->bytes));
        written = one->place;
    }
    return g_string_append_len(scratch, text->str + written, (gssize)(text->len - written));
}
