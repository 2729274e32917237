/* Text for one client. Its long passages may be shared with other clients' letters, so that a crowd
 * which is told the same costs the memory of telling one. */
#pragma once

#include <glib.h>

typedef struct th_letter {
    GString *text;
    GArray *passages; /* NULL while there are none */
} th_letter;

/* At the end of the text so far. */
void th_letter_add_passage(th_letter *letter, GBytes *bytes);
void th_letter_drop_passages(th_letter *letter);
void th_letter_clear(th_letter *letter);

/* Moves all of from to the end of to, which may have no text yet. */
void th_letter_move(th_letter *to, th_letter *from);

/* The whole letter: its own text, or else scratch. */
const GString *th_letter_spell(const th_letter *letter, GString *scratch);
