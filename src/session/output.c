#include "session/output.h"

#include "base/buffer.h"

/* Enough for a move's answer and notifications. */
#define FIRST_BYTES 1000
#define MAX_SPARES 256

typedef struct {
    size_t place; /* in the text */
    GBytes *bytes;
} shared_chunk;

static void free_text(void *text)
{
    g_string_free(text, TRUE);
}

GPtrArray *th_output_spares_new(void)
{
    return g_ptr_array_new_with_free_func(free_text);
}

GString *th_output_text(th_output *output)
{
    GPtrArray *spares = output->spares;

    if (!output->text)
        output->text = spares->len > 0 ? g_ptr_array_steal_index_fast(spares, spares->len - 1)
                                       : g_string_sized_new(FIRST_BYTES);
    return output->text;
}

static void clear_chunk(void *chunk)
{
    g_bytes_unref(((shared_chunk *)chunk)->bytes);
}

void th_output_share(th_output *output, GBytes *chunk)
{
    shared_chunk added = {th_output_text(output)->len, g_bytes_ref(chunk)};

    if (!output->chunks) {
        output->chunks = g_array_new(FALSE, FALSE, sizeof added);
        g_array_set_clear_func(output->chunks, clear_chunk);
    }
    g_array_append_val(output->chunks, added);
}

const GString *th_output_flatten(th_output *output, GString *scratch)
{
    const GString *text = th_output_text(output);
    size_t written = 0;

    if (!output->chunks)
        return text;
    g_string_truncate(scratch, 0);
    for (guint i = 0; i < output->chunks->len; i++) {
        const shared_chunk *chunk = &g_array_index(output->chunks, shared_chunk, i);
        th_put_bytes(scratch, text->str + written, chunk->place - written);
        th_put_bytes(scratch, g_bytes_get_data(chunk->bytes, NULL), g_bytes_get_size(chunk->bytes));
        written = chunk->place;
    }
    return th_put_bytes(scratch, text->str + written, text->len - written);
}

void th_output_clear(th_output *output)
{
    if (output->text && output->spares->len < MAX_SPARES)
        g_ptr_array_add(output->spares, th_string_recycle(g_steal_pointer(&output->text)));
    th_string_clear(&output->text);
    g_clear_pointer(&output->chunks, g_array_unref);
}
