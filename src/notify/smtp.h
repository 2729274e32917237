/* One mail to the relay. It blocks, and needs th_post_init. */
#pragma once

#include "runtime/runtime.h"

typedef struct th_smtp_result {
    enum {
        TH_SMTP_SENT,
        TH_SMTP_REFUSED,    /* this mail, for good */
        TH_SMTP_DEFERRED,   /* this mail, until the relay or our settings change */
        TH_SMTP_UNANSWERED, /* the relay got the text and gave no answer, so it may deliver it */
        TH_SMTP_DOWN,       /* the relay takes none */
    } outcome;
    char problem[256];
} th_smtp_result;

/* message is ASCII, with its headers and lines that end in CRLF. It gives up soon after *stopping
 * is set. */
th_smtp_result th_smtp_send(const th_mail_settings *settings, const char *to, const char *message,
                            atomic_bool *stopping);
