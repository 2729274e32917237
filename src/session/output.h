/* Text that waits to be sent to one client. Long chunks of it may be shared with other clients'
 * buffers, so that a crowd which is told the same costs the memory of telling one. */
#pragma once

#include <glib.h>

/* With only spares set, it is empty. */
typedef struct th_output {
    GPtrArray *spares; /* GString: emptied texts, for any buffer to use again */
    GString *text;     /* NULL while it is empty */
    GArray *chunks;    /* NULL while there are none */
} th_output;

GPtrArray *th_output_spares_new(void);

/* Where to append. */
GString *th_output_text(th_output *output);
void th_output_share(th_output *output, GBytes *chunk);

/* All of it in one piece: its own text, or else scratch. */
const GString *th_output_flatten(th_output *output, GString *scratch);
void th_output_clear(th_output *output);
