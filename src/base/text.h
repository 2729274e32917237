/* Text that people type: words, names and lines. A char * result is the caller's to free. */
#pragma once

#include "base/error.h"

#define TH_MAX_NAME 32
#define TH_MAX_ID 64

/* Leaves room in an id for a dash and a number. */
#define TH_MAX_ID_STEM (TH_MAX_ID - 20)

/* Whether text is free of control, line-breaking and direction characters. */
bool th_text_is_plain(const char *text);

/* A line that somebody has typed or pasted, without the line end at its end. A tab becomes a space.
 * Direction marks stay, and embeddings and isolates go. NULL if it is blank, or has any other
 * control character. */
char *th_line_clean(const char *text, th_error *error);

/* Any bytes as one line that is safe on a terminal or in a log. */
char *th_text_escape(const char *text);

/* Whether two words differ only in case, spaces, '_' and '-'. */
bool th_same_word(const char *a, const char *b);

/* The index of word among known (ending with NULL) by th_same_word, or -1. */
int th_word_index(const char *word, const char *const *known);

/* "did you mean X?" where one of known is close to word, and otherwise a list of them. */
char *th_word_advice(const char *word, const char *const *known);

/* Whether text can name a game or an admin's save: it is safe in JSON, a URL and a command as it
 * stands. */
bool th_is_id(const char *text);
#define TH_ID_RULE                                                                                 \
    "1 to 64 of the letters a-z and A-Z, digits, '_', '-' and '.', beginning with a letter or a "  \
    "digit"

/* A copy that lasts as long as the process, and is the same one for equal texts. */
const char *th_intern(const char *text);

/* What a deleted player is called in their games. */
#define TH_FORMER_PLAYER "Former player"

/* A player's name as it is shown: composed, with spaces tidied. NULL if it is no fit name. */
char *th_name_clean(const char *text, th_error *error);

/* What is equal for two names that count as one. */
char *th_name_key(const char *name);

/* Without the characters that draw nothing, for g_free. */
char *th_name_as_shown(const char *name);
