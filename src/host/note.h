/* Writing a notification. It is text from the start, so what several subscribers share is written
 * once. Ids, keys and words need no escaping. */
#pragma once

#include "host/internal.h"

/* Up to and with the game's id. */
GString *th_note_begin(const th_room *room, const char *method);

GString *th_note_key(GString *text, const char *key);
void th_note_number(GString *text, const char *key, int64_t value);
void th_note_word(GString *text, const char *key, const char *word);

/* Ends text, sends it to all who follow the room, and frees it. */
void th_note_broadcast(const th_room *room, GString *text);

/* Where to write one for a single subscriber. */
GString *th_note_outbox(const th_subscription *subscription);

/* Text that many are sent. If it is long they share one copy, made on first use. */
typedef struct th_passage {
    const char *text;
    size_t length;
    GBytes *bytes;
} th_passage;

/* out is the subscription's outbox. */
void th_note_passage(const th_subscription *subscription, GString *out, th_passage *p);
