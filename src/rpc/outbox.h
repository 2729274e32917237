/* What has been said to one client and not yet sent. Each answer is written twice: as it is, and
 * as the "unavailable" that takes its place if the commit behind it fails. */
#pragma once

#include "base/error.h"
#include "rpc/letter.h"

typedef struct th_draft {
    GString *text, *fallback;
} th_draft;

typedef struct th_outbox {
    th_letter ready;
    GString *ready_fallback;
    th_draft answers, notes; /* of the message in hand, and the notifications held behind it */
    bool in_message;
} th_outbox;

th_outbox *th_outbox_new(void);
void th_outbox_free(th_outbox *outbox);

/* Between these two, notifications are held back, so that they follow the answers. */
void th_outbox_begin(th_outbox *outbox);
void th_outbox_end(th_outbox *outbox, bool batch);

/* id is JSON text. */
void th_outbox_answer(th_outbox *outbox, const char *id, const GString *result);
void th_outbox_refuse(th_outbox *outbox, const char *id, const th_error *error);

/* Where to append a notification and a line end. */
GString *th_outbox_notes(th_outbox *outbox);

/* Appends there a passage that others are sent too. */
void th_outbox_share(th_outbox *outbox, GBytes *passage);

/* Ends the pass. Returns what to send, which th_outbox_sent then drops. */
th_letter *th_outbox_settle(th_outbox *outbox, bool committed);
void th_outbox_sent(th_outbox *outbox);

/* Whether there is more to send than notifications. */
bool th_outbox_has_answers(const th_outbox *outbox);

void th_write_error(GString *out, const char *id, const th_error *error);
