#include "rpc/output.h"

#include "base/buffer.h"

/* Enough for a move's answer and notifications. */
#define FIRST_BYTES 1000

typedef struct {
    size_t place; /* in the text */
    GBytes *bytes;
} shared_chunk;

GString *th_output_text(th_output *output)
{
    if (!output->text)
        output->text = g_string_sized_new(FIRST_BYTES);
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
    th_string_clear(&output->text);
    g_clear_pointer(&output->chunks, g_array_unref);
}
